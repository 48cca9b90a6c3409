"""A note being edited. Every byte that an edit does not aim at stays as it was."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

from vault import frontmatter
from vault.errors import VaultError
from vault.fields import Value
from vault.notes import Note, parse_note
from vault.splice import Route, SpliceError, with_value
from vault.wording import tr

_BOM = "\ufeff"
_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")


class Document:
    """Lines, each with its own line end. They are numbered from 0, as in `Note.text`."""

    def __init__(self, path: str, data: bytes) -> None:
        if problem := parse_note(path, data).problem:
            raise VaultError(
                tr(
                    "{path} was left untouched, because it cannot be read in full: {problem}.",
                    path=path,
                    problem=problem,
                ),
                hint=tr("Mend it in your editor, then try again."),
            )
        text = data.decode()
        self.path = path
        self._bom = _BOM if text.startswith(_BOM) else ""
        self._lines: list[tuple[str, str]] = _LINE.findall(text.removeprefix(_BOM))
        self._lines = [line for line in self._lines if any(line)]
        self._newline = (self._lines and self._lines[0][1]) or "\n"
        self._ends_open = bool(self._lines) and not self._lines[-1][1]

    def __bytes__(self) -> bytes:
        lines = [text + (end or self._newline) for text, end in self._lines]
        if self._ends_open and lines:
            lines[-1] = self._lines[-1][0]
        return (self._bom + "".join(lines)).encode()

    def __len__(self) -> int:
        return len(self._lines)

    @property
    def note(self) -> Note:
        return parse_note(self.path, bytes(self))

    @property
    def text(self) -> str:
        """Unlike the note's, with every character as it is. Each line ends in a line feed."""
        return "".join(f"{text}\n" for text, _ in self._lines)

    def read(self, lines: range) -> list[str]:
        return [text for text, _ in self._lines[lines.start : lines.stop]]

    def insert(self, at: int, lines: Iterable[str]) -> None:
        self._lines[at:at] = [(line, self._newline) for line in lines]

    def replace(self, number: int, line: str) -> None:
        self._lines[number] = line, self._lines[number][1]

    def splice(self, start: int, end: int, new: str) -> None:
        """Put `new` in place of that part of `text`."""
        text = self.text[:start] + new + self.text[end:]
        self._rewrite(range(len(self)), text.removesuffix("\n").split("\n") if text else [])

    def remove(self, lines: range) -> list[str]:
        removed = self.read(lines)
        del self._lines[lines.start : lines.stop]
        return removed

    def end_of_text(self, lines: range) -> int:
        """The line after the last one in `lines` that is not blank."""
        filled = (number for number in reversed(lines) if self._lines[number][0].strip())
        return next(filled, lines.start - 1) + 1

    def set_field(self, key: str | Route, value: Value, *, within: range | None = None) -> None:
        """Set a field of the frontmatter, or of the YAML mapping on the lines `within`.

        `key` may be the route to a nested field. None removes the field.
        """
        route = (key,) if isinstance(key, str) else key
        if within is None and (within := frontmatter.span(self.note.text)) is None:
            self.insert(0, ["---", "---"])
            within = range(1, 1)
        old = self.read(within)
        try:
            new = with_value("".join(f"{line}\n" for line in old), route, value).split("\n")[:-1]
        except SpliceError as error:
            raise VaultError(
                tr(
                    "{path} was left untouched: `{key}` cannot be set, because {error}.",
                    path=self.path,
                    key=".".join(step for step in route if isinstance(step, str)),
                    error=error,
                ),
                hint=tr("Set it in your editor."),
            ) from None
        self._rewrite(within, new)

    def _rewrite(self, lines: range, new: list[str]) -> None:
        """Only the lines that differ are replaced, so that the others keep their own line ends."""
        old = self.read(lines)
        head, tail = shared_ends(old, new)
        start, stop = lines.start + head, lines.stop - tail
        end = self._lines[stop - 1][1] if start < stop else self._newline
        self._lines[start:stop] = [(line, end) for line in new[head : len(new) - tail]]


def shared_ends(one: Sequence[object], other: Sequence[object]) -> tuple[int, int]:
    """How many items they share at the start, and how many more at the end."""

    def alike(first: Sequence[object], second: Sequence[object]) -> int:
        pairs = zip(first, second, strict=False)
        return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))

    head = alike(one, other)
    return head, alike(one[head:][::-1], other[head:][::-1])
