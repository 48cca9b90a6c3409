"""Checkbox tasks, in any note."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, tzinfo
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from vault.comments import BLANK, visible
from vault.dates import find_day, on_clock
from vault.document import Document
from vault.errors import VaultError
from vault.notes import Note, Problem
from vault.obsidian import TaskSettings
from vault.patterns import lazy
from vault.threads.base import Found, Thread, ThreadFile, add_item, unclear_date
from vault.threads.markers import PLANNED, Marked
from vault.wording import tr

_BULLET = r"(?:[-*+]|\d{1,9}[.)])[ \t\xa0]+"
CHECKBOX = lazy(
    rf"^(?:[ \t\xa0>]|\x1b\[[\d;]*m)*+(?:{_BULLET}(?:> *)*+)++\[([^\n\]\0])\](?=[ \t\xa0]|$)", re.M
)
_MAY_HOLD_ONE = lazy(r"[ \t]\[[^\n\]]\][ \t]")
_MAY_HOLD_CODE = lazy(r"```|~~~|\$\$|^[ >]*(?:\t| {4})", re.MULTILINE)

# The plugin takes a symbol that it does not know for a task still to do.
_TYPES = {"x": "DONE", "X": "DONE", "-": "CANCELLED", "/": "IN_PROGRESS"}
_STATUSES = {"DONE": "done", "CANCELLED": "cancelled", "IN_PROGRESS": "in-progress"}
_STATUSES |= {"ON_HOLD": "waiting", "NON_TASK": ""}
CLOSED = ("done", "cancelled")


class TaskLine(NamedTuple):
    """What a line says whatever the settings are, and so what the index keeps. Dates are ISO."""

    line: int
    symbol: str
    text: str
    title: str
    due: str
    scheduled: str
    start: str
    created: str
    completion: str
    priority: str
    repeat: str
    unclear: str


def task_lines(note: Note) -> Iterator[TaskLine]:
    if not _MAY_HOLD_ONE.search(note.body):
        return
    shown = visible(note.body)
    found = list(CHECKBOX.finditer(shown))
    code = _code_lines(note.body) if found and _MAY_HOLD_CODE.search(shown) else set()
    line, passed = 0, 0
    first = note.text.count("\n", 0, len(note.text) - len(note.body))
    for box in found:
        line, passed = line + shown.count("\n", passed, box.start()), box.start()
        end = shown.find("\n", box.end())
        rest = Marked(shown[box.end() : end if end >= 0 else None].replace(BLANK, "").strip())
        if line not in code and (title := rest.title):
            days = (rest.day(name) for name in (*PLANNED, "created", "completion"))
            due, scheduled, start, created, done = (it.isoformat() if it else "" for it in days)
            yield TaskLine(
                *(first + line, box[1], rest.text, title, due, scheduled, start, created, done),
                *(rest.value("priority").lower(), rest.value("repeat"), rest.unclear),
            )


def _code_lines(text: str) -> set[int]:
    """The parser is asked only for these, since Obsidian sees lists where CommonMark does not."""
    from vault.links import PARSER

    data, lines = text.encode(errors="replace"), set[int]()
    line = passed = 0
    for event, span in PARSER.events_with_range(text):
        tag = event.get("Start") if isinstance(event, dict) else None
        if isinstance(tag, dict) and "CodeBlock" in tag:
            line, passed = line + data.count(b"\n", passed, span["start"]), span["start"]
            lines.update(range(line, line + data.count(b"\n", passed, span["end"] - 1) + 1))
    # Obsidian reads a block of maths before its lines, where CommonMark would begin a list.
    fences = [n for n, each in enumerate(text.split("\n")) if each.strip("> \t") == "$$"]
    fences = [n for n in fences if n not in lines]
    return lines.union(*map(range, fences[::2], fences[1::2]))


@dataclass(frozen=True)
class Checkboxes(ThreadFile):
    plugin: TaskSettings | None = None
    zone: tzinfo | None = field(default=None, compare=False)
    is_checkbox = True

    @cached_property
    def statuses(self) -> dict[str, str]:
        """By symbol, for those that are not simply to do. One that is no task has no status."""
        types = _TYPES | (self.plugin.statuses if self.plugin else {})
        return {symbol: _STATUSES.get(kind, "todo") for symbol, kind in types.items()}

    @property
    def required(self) -> str:
        """What the plugin's global filter asks of every task."""
        return self.plugin.global_filter.strip() if self.plugin else ""

    def read(self, note: Note) -> Found:
        for task in task_lines(note):
            if self.statuses.get(task.symbol, "todo") and self.required in task.text:
                yield (thread := self.thread(note.path, task))
                if task.unclear and not thread.resolved:
                    yield self.problem(note.path, task)

    def thread(self, path: str, task: TaskLine) -> Thread:
        status, scheduled = self.statuses.get(task.symbol, "todo"), self._day(task.scheduled)
        has_time = status not in CLOSED and ("⏰" in task.text or "reminder" in task.text)
        return Thread(
            task.title,
            status,
            path,
            range(task.line, task.line + 1),
            self,
            opened=self._day(task.created),
            due=self._day(task.due) or scheduled,
            resolved=status in CLOSED,
            scheduled=scheduled,
            start=self._day(task.start),
            priority=task.priority,
            recurrence=task.repeat,
            done=self._day(task.completion),
            reminder=Marked(task.text).reminder(self.zone) if has_time else None,
        )

    def problem(self, path: str, task: TaskLine) -> Problem:
        return unclear_date(path, task.unclear, task.line)

    def resolve(self, document: Document, thread: Thread, now: datetime) -> str:
        number = thread.lines.start
        (old,) = document.read(thread.lines)
        line, plugin = Marked(old), self.plugin or TaskSettings()
        following = self._following(line, thread, now.date()) if thread.recurrence else None
        done = Marked(_with_symbol(old, "x"))
        # A bare line in a vault without the plugin has no notation for a date.
        if plugin.set_done_date and (self.plugin or line.marks):
            done = done.dated("completion", now.date(), as_field=self._as_field(line))
        document.replace(number, done.text)
        if not following:
            unread = tr(
                "Its rule “{rule}” cannot be read, so it will not come again.",
                rule=thread.recurrence,
            )
            return unread if thread.recurrence else ""
        document.insert(number + plugin.recurrence_on_next_line, [following.text])
        day = next(filter(None, map(following.day, PLANNED)), None)
        return tr("It comes again on {day}.", day=day) if day else ""

    def reopen(self, document: Document, thread: Thread, now: datetime) -> None:
        (old,) = document.read(thread.lines)
        line = Marked(_with_symbol(old, " ")).without("completion", "cancelled")
        document.replace(thread.lines.start, line.text)

    def reschedule(
        self, document: Document, thread: Thread, day: date | None, now: datetime
    ) -> None:
        (old,) = document.read(thread.lines)
        line = Marked(old)
        document.replace(thread.lines.start, line.moved(day, as_field=self._as_field(line)).text)

    def add(self, document: Document, text: str, day: date | None, after: int | None) -> None:
        """Beside another task, it takes that one's place in the list and its notation."""
        beside = "".join(document.read(range(after, after + 1))) if after is not None else ""
        line = Marked(text if self.required in text else f"{self.required} {text}")
        line = line.moved(day, as_field=self._as_field(Marked(beside))) if day else line
        if after is None or not (box := CHECKBOX.match(beside)):
            return add_item(document, f"- [ ] {line.text}")
        indent = re.match(r"[\s>]*", beside)
        deeper = re.compile(rf"{re.escape(indent[0] if indent else '')}[ \t]+\S")
        below = takewhile(deeper.match, document.read(range(after + 1, len(document))))
        return document.insert(
            after + 1 + len(list(below)), [f"{beside[: box.start(1)]} ] {line.text}"]
        )

    def _following(self, line: Marked, thread: Thread, today: date) -> Marked | None:
        from vault.threads.recurrence import next_day  # three libraries

        if line.unclear:
            raise VaultError(
                tr("“{text}” does not name one day.", text=line.unclear),
                hint=tr("The task recurs from that day, so give it a date first."),
            )
        plugin = self.plugin or TaskSettings()
        days = {name: day for name in PLANNED if (day := on_clock(line.day(name), self.zone))}
        planned = next(iter(days.values()), None)
        if not (coming := next_day(thread.recurrence, planned, today)):
            return None
        new = Marked(_with_symbol(line.text, " ")).without_block_id()
        for name, day in days.items():
            new = new.dated(name, coming + (day - (planned or day)))
        if planned and (alarm := find_day(line.value("reminder"))):
            new = new.dated("reminder", coming + (alarm - planned))
        dropped = ["completion", "cancelled", "id", "dependson"]
        if plugin.remove_scheduled_date_on_recurrence and days.keys() - {"scheduled"}:
            dropped.append("scheduled")
        if plugin.set_created_date:
            return new.without(*dropped).dated("created", today, as_field=self._as_field(line))
        return new.without(*dropped, "created")

    def _as_field(self, line: Marked) -> bool:
        usual = bool(self.plugin and self.plugin.task_format == "dataview")
        return usual if line.uses_fields is None else line.uses_fields

    def _day(self, iso: str) -> date | None:
        if "T" in iso:
            return on_clock(datetime.fromisoformat(iso), self.zone)
        return date.fromisoformat(iso) if iso else None


def _with_symbol(line: str, symbol: str) -> str:
    box = CHECKBOX.match(line)
    assert box
    return line[: box.start(1)] + symbol + line[box.end(1) :]
