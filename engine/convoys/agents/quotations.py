"""Finding private notes' text in output that does not say where it came from, such as `cat`'s."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from engine.rules.approvals.drafts import redact
from engine.workspace.guards.sketches import runs_of, words_of
from engine.workspace.workspace import Workspace
from vault.fields import caseless
from vault.tree import is_note

RUN = 4  # words in a row that make a quotation

Words = tuple[str, ...]


class Quotations:
    """Doubt is settled in favour of hiding: a line that merely resembles a private one goes too."""

    def __init__(self, workspace: Workspace, texts: Iterable[str]) -> None:
        self.notes: set[str] = set()  # the private files that are quoted or named
        self._quoting: set[str] = set()
        self._lines = {line: words_of(line) for text in texts for line in text.split("\n")}
        self._runs: defaultdict[Words, set[str]] = defaultdict(set)
        self._endings: defaultdict[Words, set[str]] = defaultdict(set)
        self._short: defaultdict[Words, set[str]] = defaultdict(set)
        for line, words in self._lines.items():
            for run in runs_of(words, RUN):
                self._runs[run].add(line)
            # `grep -r` and `cat -n` put something before a line.
            for size in range(1, RUN):
                self._endings[words[-size:]].add(line)
            if 0 < len(words) < RUN:
                self._short[words].add(line)
        if any(self._lines.values()):
            for path, text in _private_files(workspace):
                if found := {*self._naming(path), *self._repeating(text)}:
                    self.notes.add(path)
                    self._quoting |= found

    def is_in(self, text: str) -> bool:
        return not self._quoting.isdisjoint(text.split("\n"))

    def _naming(self, path: str) -> Iterator[str]:
        name = caseless(PurePosixPath(path).name)
        return (line for line in self._lines if name in caseless(line))

    def _repeating(self, text: str) -> Iterator[str]:
        # Output is stored masked, which breaks up the words around a secret.
        for words in map(words_of, {*text.split("\n"), *redact(text).split("\n")}):
            if 0 < len(words) < RUN:
                yield from self._endings.get(words, ())
            for run in runs_of(words, RUN):
                yield from self._runs.get(run, ())
            # `grep -o` and `cut` leave only a part of a line.
            for size in range(2, RUN):
                for run in runs_of(words, size):
                    yield from self._short.get(run, ())


def _private_files(workspace: Workspace) -> Iterator[tuple[str, str]]:
    tree, privacy = workspace.tree, workspace.privacy
    for path, entry in tree.walk("", lambda *_: None):
        note = tree.note(path, entry) if is_note(path) or privacy.hides_path(path) else None
        if note and privacy.hides(note):
            yield path, note.text
