"""A thread, and what a file of threads must be able to do."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal

from vault.comments import visible
from vault.document import Document
from vault.errors import VaultError
from vault.markdown import Section, find_section, prose_lines
from vault.notes import Note, Problem
from vault.patterns import lazy
from vault.wording import series, tr

ThreadKind = Literal["thread", "hypothesis", "question"]

_FILLER = lazy(r"#+ .*|[\W_]*|[_*]*\(.*\)[_*]*|([_*]).*\1|(?i:none|nothing|n/a|無|无)\.?")


@dataclass(frozen=True, slots=True)
class Thread:
    title: str
    status: str
    path: str
    # Not part of its identity: a thread is still itself after a line is added above it.
    lines: range = field(compare=False)
    holder: "ThreadFile" = field(compare=False, repr=False)
    opened: date | None = None
    due: date | None = None
    detail: str = ""
    kind: ThreadKind = "thread"
    resolved: bool = False
    scheduled: date | None = None  # it stands in for `due`, where there is no other
    start: date | None = None
    priority: str = ""
    recurrence: str = ""
    done: date | None = None
    reminder: datetime | None = None  # when to tell the user, on their wall clock

    @property
    def is_checkbox(self) -> bool:
        return self.holder.is_checkbox

    @property
    def day(self) -> date | None:
        """When it first asks for attention."""
        return min(self.due, self.scheduled) if self.due and self.scheduled else self.due

    @property
    def state(self) -> str:
        """Its status, unless all there is to say is what kind it is."""
        return self.kind if self.kind != "thread" and self.status == "open" else self.status


Found = Iterator[Thread | Problem]


class ThreadFile:
    is_checkbox = False

    def read(self, note: Note) -> Found:
        """Open and resolved threads alike."""
        raise NotImplementedError

    def resolve(self, document: Document, thread: Thread, now: datetime) -> str | None:
        """Returns anything more that the user should know."""
        raise NotImplementedError

    def reschedule(
        self, document: Document, thread: Thread, day: date | None, now: datetime
    ) -> None:
        raise VaultError(
            tr("{path} has no place for a date.", path=thread.path),
            hint=tr("Add a thread of your own for it."),
        )

    def reopen(self, document: Document, thread: Thread, now: datetime) -> None:
        raise NotImplementedError

    def threads(self, document: Document) -> list[Thread]:
        return [each for each in self.read(document.note) if isinstance(each, Thread)]

    def current(self, document: Document, thread: Thread) -> Thread:
        """`thread`, wherever in the file it has moved to since it was listed."""
        same = [each for each in self.threads(document) if each == thread]
        if not same:
            raise VaultError(
                tr(
                    "{path} no longer holds “{title}” as it was listed.",
                    path=thread.path,
                    title=thread.title,
                ),
                hint=tr("Look at the list again."),
            )
        return min(same, key=lambda each: abs(each.lines.start - thread.lines.start))


class ThreadList(ThreadFile):
    """A file that new threads can be added to."""

    template: str

    def add(self, document: Document, text: str, kind: ThreadKind, now: datetime) -> str:
        """Returns what happened, in a sentence."""
        raise NotImplementedError


def unclear_date(path: str, text: str, line: int | None = None) -> Problem:
    reason = tr("“{text}” does not name one day; write it like 2026-03-31", text=text)
    return Problem(
        path,
        reason if line is None else tr("line {line}: {problem}", line=line + 1, problem=reason),
    )


def stray_lines(note: Note, lines: Iterable[int], read: Iterable[range]) -> Iterator[Problem]:
    """Text that stands where threads do and is part of none, unless it only holds a place."""
    shown, taken = prose_lines(visible(note.text, "")), {n for each in read for n in each}
    stray = [n + 1 for n in lines if n not in taken and not _FILLER.fullmatch(shown[n].strip())]
    if stray:
        reason = tr("this is not written as a thread, so it is not listed")
        yield Problem(
            note.path,
            tr("line {line}: {problem}", line=series(map(str, stray[:9])), problem=reason),
        )


def ensured(document: Document, heading: str, *, before: str | None = None) -> Section:
    """The H2 called `heading`, made if the file lacks it. A gloss in brackets is optional."""
    key = heading.partition(" (")[0]
    if not (found := find_section(document.note.text, 2, key)):
        if before and (later := find_section(document.note.text, 2, before)):
            document.insert(later.lines.start, [f"## {heading}", ""])
        else:
            gap = [""] if document.end_of_text(range(len(document))) == len(document) > 0 else []
            document.insert(len(document), [*gap, f"## {heading}"])
        found = find_section(document.note.text, 2, key)
    if not found:
        raise VaultError(
            tr(
                "{path} ends inside a code block, so a section cannot be added.", path=document.path
            ),
            hint=tr("Close the block in your editor, then try again."),
        )
    return found


_ITEM = lazy(r"\s*(?:[-*+]|\d{1,9}[.)])\s")


def add_item(document: Document, text: str) -> None:
    """At the end, as an item of a list."""
    first, *rest = text.split("\n")
    lines = [first if _ITEM.match(first) else f"- {first}", *(f"  {it}".rstrip() for it in rest)]
    add_lines(document, lines)


def add_lines(document: Document, lines: list[str]) -> None:
    """At the end. They go on with a list or a table that is there, and otherwise stand apart."""
    if not prose_lines(visible(f"{document.note.text}\n.", ""))[-1]:
        raise VaultError(
            tr("{path} ends inside a code block or a comment.", path=document.path),
            hint=tr("Close it in your editor, then try again."),
        )
    end = document.end_of_text(range(len(document)))
    last = "".join(document.read(range(max(end - 1, 0), end)))
    is_item = _ITEM.match(lines[0]) and (_ITEM.match(last) or last.startswith((" ", "\t")))
    goes_on = is_item or lines[0][:1] == last[:1] == "|"
    document.insert(end, [""] * bool(last and not goes_on) + lines)
