"""Messages that are read as one page: with citations to follow, headings, and words to find."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from rich.cells import cell_len
from textual.strip import Strip

from engine.runs.transcript import Message as Told
from screens.widgets.canvas import OnDemand, marked
from screens.widgets.messages import Messages
from screens.widgets.render import TASK

ABOVE = 2  # lines that are left in view over what is jumped to
SHORTEST = 12  # letters of a quotation that are enough to find it by

_LETTER = re.compile(r"[^\W_]")


class CitationSpan(NamedTuple):
    line: int
    start: int  # cells
    end: int


class Heading(NamedTuple):
    line: int
    level: int
    title: str


@dataclass(frozen=True)
class Citation:
    target: str
    quote: str
    spans: list[CitationSpan]


class DocumentView(Messages):
    _chosen: int | None = None  # of the citations
    _sought, _match = "", 0

    def draw(self, width: int) -> OnDemand:
        plain = super().draw(width)
        spans: dict[int, list[CitationSpan]] = {}
        citations, matches = self.citations(), self._matches()
        if self._chosen is None and citations and citations[0].spans[0].line < self.size.height:
            self._chosen = 0
        chosen = citations[self._chosen :][:1] if self._chosen is not None else []
        for span in (it for each in (*matches, *(it.spans for it in chosen)) for it in each):
            spans.setdefault(span.line, []).append(span)
        return OnDemand(len(plain), lambda y: _with_marks(plain[y], spans.get(y, [])))

    def _strips(self, message: Told, width: int) -> list[Strip]:
        """With no gap under a heading, so that more of a page fits the screen."""
        strips = super()._strips(message, width)
        return strips[:1] + [
            strip
            for above, strip in pairwise(strips)
            if strip.text.strip() or not _is_heading(above)
        ]

    def begin_again(self) -> None:
        self._chosen, self._sought = None, ""
        self.scroll_home(animate=False)

    def citations(self) -> list[Citation]:
        found: list[Citation] = []
        last = None
        for span, _, link in self._tagged("link"):
            if link != last or span.line > found[-1].spans[-1].line + 1:
                found.append(Citation(link[1], link[2], []))
            found[-1].spans.append(span)
            last = link
        return found

    def headings(self) -> list[Heading]:
        found: dict[int, Heading] = {}
        for span, text, level in self._tagged("heading"):
            earlier = found.get(span.line, Heading(span.line, level, ""))
            found[span.line] = earlier._replace(title=earlier.title + text)
        # One that is wrapped is known by its first line.
        return [each for line, each in found.items() if line - 1 not in found]

    def choose(self, step: int) -> bool:
        """Move on from the chosen citation, or if that is out of view, from what is in view."""
        if not (citations := self.citations()):
            return False
        lines = [each.spans[0].line for each in citations]
        if self._chosen is not None and self._is_in_view(lines[self._chosen % len(lines)]):
            self._chosen = (self._chosen + step) % len(lines)
        else:
            self._chosen = bisect_left(lines, self.scroll_offset.y) % len(lines)
        self.redraw()
        self._reveal(lines[self._chosen])
        return True

    @property
    def chosen_task(self) -> int | None:
        """The line in its note of the chosen task, if that is in view."""
        for each in self.citations()[self._chosen :][:1] if self._chosen is not None else ():
            if each.target.startswith(TASK) and self._is_in_view(each.spans[0].line):
                return int(each.target.removeprefix(TASK))
        return None

    def choose_task(self, line: int) -> None:
        for number, each in enumerate(self.citations()):
            if each.target == f"{TASK}{line}":
                self._chosen = number
                self.redraw()
                self._reveal(each.spans[0].line)

    def follow(self) -> bool:
        """The chosen citation, or else the first in view."""
        citations = self.citations()
        in_view = [it for it in citations if self._is_in_view(it.spans[0].line)]
        for each in [it for it in citations[self._chosen or 0 :][:1] if it in in_view] or in_view[
            :1
        ]:
            self.post_message(self.Followed(each.target, each.quote))
        return bool(in_view)

    def find(self, words: str) -> tuple[int, int]:
        """Mark them wherever they stand, and go to the next. Returns which that is, of how many."""
        self._sought = _letters(words)
        lines = [each[0].line for each in self._matches()]
        self._match = bisect_left(lines, self.scroll_offset.y) - 1
        return self.find_next()

    def find_next(self) -> tuple[int, int]:
        matches = self._matches()
        self.redraw()
        if not matches:
            return 0, 0
        self._match = (self._match + 1) % len(matches)
        self._reveal(matches[self._match][0].line)
        return self._match + 1, len(matches)

    def find_quotation(self, quote: str) -> bool:
        """A link's label or a table's columns may part it on the screen, so its start will do."""
        letters = _letters(quote)
        while not (found := self.find(letters)[1]) and len(letters) > SHORTEST:
            letters = letters[: max(SHORTEST, len(letters) * 2 // 3)]
        return bool(found)

    def go_to(self, line: int | None) -> None:
        self.scroll_to(y=line, animate=False, immediate=True)

    def _is_in_view(self, line: int) -> bool:
        return 0 <= line - self.scroll_offset.y < self.scrollable_content_region.height

    def _reveal(self, line: int) -> None:
        if not (self._is_in_view(line) and self._is_in_view(line + ABOVE)):
            self.go_to(max(0, line - ABOVE))

    def _tagged(self, key: str) -> Iterator[tuple[CitationSpan, str, Any]]:
        for y, line in enumerate(self.lines):
            for n, segment in enumerate(line):
                if segment.style and (value := segment.style.meta.get(key)):
                    x = sum(each.cell_length for each in line[:n])
                    yield CitationSpan(y, x, x + segment.cell_length), segment.text, value

    def _matches(self) -> list[list[CitationSpan]]:
        """By letters alone, so that neither a line's end nor Markdown's marks come between."""
        if not self._sought:
            return []
        texts = ["".join(each.text for each in line) for line in self.lines]
        places = [(y, it.start()) for y, text in enumerate(texts) for it in _LETTER.finditer(text)]
        found = []
        for match in re.finditer(re.escape(self._sought), _letters("".join(texts))):
            covered = places[match.start() : match.end()]
            first, last = dict(reversed(covered)), dict(covered)
            found.append(
                [
                    CitationSpan(y, cell_len(texts[y][: first[y]]), cell_len(texts[y][: x + 1]))
                    for y, x in last.items()
                ]
            )
        return found


def _letters(text: str) -> str:
    return "".join(letter.lower()[0] for letter in _LETTER.findall(text))


def _with_marks(strip: Strip, spans: list[CitationSpan]) -> Strip:
    for _, start, end in spans:
        strip = marked(strip, start, end)
    return strip


def _is_heading(strip: Strip) -> bool:
    return any(each.style and "heading" in each.style.meta for each in strip)
