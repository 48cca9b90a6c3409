"""Finding the notes that another program has printed, as `cat` and `grep` do."""

from collections.abc import Iterable, Iterator

from vault.fields import caseless
from vault.index.words import WORD
from vault.tree import Tree

SHORTEST, LONGEST = 4, 8  # words at a line's end. A program may put a name or a number before it

Words = tuple[str, ...]


def printed_notes(tree: Tree, outputs: Iterable[str]) -> set[str]:
    return set().union(*printed_in_each(tree, ["\n".join(outputs)]))


def printed_in_each(tree: Tree, outputs: list[str]) -> list[set[str]]:
    """For each output, the notes that it has a line of. The vault is read once."""
    first: dict[Words, int] = {}
    for number, output in enumerate(outputs):
        for words in _lines(output):
            for size in range(1, min(len(words), LONGEST) + 1):
                first.setdefault(words[-size:], number)
    found: list[set[str]] = [set() for _ in outputs]
    for note in tree.notes("") if first else ():
        lines = list(_lines(note.body))
        # A shorter line could be anybody's, unless the note has none that is longer.
        for words in [it for it in lines if len(it) >= SHORTEST] or lines:
            if (at := first.get(words[-LONGEST:])) is not None:
                found[at].add(note.path)
    return found


def _lines(text: str) -> Iterator[Words]:
    return filter(None, (tuple(WORD.findall(line)) for line in caseless(text).split("\n")))
