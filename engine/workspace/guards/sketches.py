"""Knowing a line again by a few hashes, and taking withheld lines out of whatever quotes them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import unescape
from zlib import crc32

from vault.fields import caseless
from vault.index.words import WORD

WITHHELD = "[private]"
RUN = 3  # words in a row that are hashed together
OPENING = 10  # words that a sketch is taken from, so that a shortened copy still has it
HASHES = 3
LINES_SAMPLED = 8

Sketch = tuple[int, ...]
Words = tuple[str, ...]

_ESCAPE = re.compile(r"&(?:amp|lt|gt|quot|#x27);")


def sketch(line: str) -> Sketch:
    """It outlives a ticked box, a new date, other markup, and words added at either end."""
    words = _lasting_words(line)[:OPENING]
    return tuple(sorted(set(map(_hashed, runs_of(words, min(RUN, len(words)) or 1))))[:HASHES])


def sample(text: str) -> tuple[Sketch, ...]:
    """Of the longest lines, which are the least likely to be in any other note."""
    lines = sorted(text.split("\n"), key=len, reverse=True)[:LINES_SAMPLED]
    return tuple(filter(None, map(sketch, lines)))


def hashes(text: str) -> set[int]:
    lines = map(_lasting_words, text.split("\n"))
    sizes = range(1, RUN + 1)
    return {_hashed(run) for words in lines for size in sizes for run in runs_of(words, size)}


def is_among(sketched: Sketch, found: set[int]) -> bool:
    return 2 * len(found.intersection(sketched)) > len(sketched)


def share_in(sampled: Sequence[Sketch], text: str) -> float:
    found = hashes(text)
    return sum(is_among(each, found) for each in sampled) / len(sampled) if sampled else 1


def without(text: str, withheld: Iterable[str], public: Iterable[str]) -> str:
    """`text` less what it has of the `withheld` lines, however they were joined, cut or escaped.

    Words in a row that the `public` lines of the same file have too give nothing away.
    """
    lines = [words for line in withheld if (words := words_of(unescape(line)))]
    secret = {run for words in lines for size in (2, 3) for run in runs_of(words, size)}
    secret |= {
        (word,) for words in map(_without_figures, lines) if len(words) < 3 for word in words
    }
    for words in map(words_of, public):
        secret.difference_update(*(runs_of(words, size) for size in (1, 2, 3)))
    return "\n".join(_excised(line, secret) for line in text.split("\n"))


def _excised(line: str, secret: set[Words]) -> str:
    found = list(WORD.finditer(_ESCAPE.sub(lambda it: " " * len(it[0]), line)))
    words = tuple(caseless(each[0]) for each in found)
    spans = [
        (start, start + size)
        for size in (1, 2, 3)
        for start, run in enumerate(runs_of(words, size))
        if run in secret
    ]
    if not spans:
        return line
    first, last = min(start for start, _ in spans), max(end for _, end in spans)
    if last < len(found) and line[found[last].end() :][:1] in ("", "…"):
        last += 1  # a word that was cut short
    return line[: found[first].start()] + WITHHELD + line[found[last - 1].end() :]


def words_of(line: str) -> Words:
    return tuple(WORD.findall(caseless(line)))


def _without_figures(words: Words) -> Words:
    return tuple(word for word in words if not word.isdecimal()) or words


def _lasting_words(line: str) -> Words:
    return _without_figures(words_of(line))


def runs_of(words: Words, size: int) -> Iterator[Words]:
    return (words[start : start + size] for start in range(len(words) - size + 1))


def _hashed(run: Words) -> int:
    return crc32(" ".join(run).encode(errors="replace"))
