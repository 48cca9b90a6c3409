"""The chat's tools for whole answers: every note, task or event that fits, a page at a time."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import cache, partial
from itertools import islice
from typing import TypeVar

from msgspec import Struct

from engine.agents.providers.context_fit import fair_share
from engine.agents.providers.tools import Tool
from engine.cabinet.deliberation.vault_tools import Used, VaultTools
from engine.memory.agenda import agenda
from engine.rules.approvals.drafts import redact
from engine.workspace import threads
from engine.workspace.guards.entries import withheld_lines
from engine.workspace.guards.prompt import Passage
from engine.workspace.searching import filters_in, thread_test
from engine.workspace.text import counted, one_line, paragraphs, tr
from engine.workspace.threads import Thread
from vault.comments import uncommented
from vault.daily_notes import daily_notes
from vault.dates import day_meant
from vault.fields import caseless
from vault.index.filters import Filters
from vault.notes import Note

NOTES_A_PAGE, TASKS_A_PAGE = 25, 60
PAGE_CHARS = 24_000  # shared among its notes
MOST_COUNTED = 1000
LISTED = "listed"

T = TypeVar("T")


class _Notes(Struct):
    folder: str = ""
    tag: str = ""
    since: str = ""
    until: str = ""
    about: str = ""
    page: int = 1


class _Tasks(Struct):
    words: str = ""
    since: str = ""
    until: str = ""
    done: bool = False
    page: int = 1


class _Days(Struct):
    days: int = 7


def list_tools(tools: VaultTools) -> list[Tool]:
    offers: list[tuple[str, str, type[Struct], Callable[..., Used]]] = [
        (
            "list_notes",
            "List every note that fits, with its text, the latest first. Leave empty what does "
            "not matter. `since` and `until` are YYYY-MM-DD, and find daily notes too. `about` is "
            "a name or a [[link]]: its own note, its backlinks and all that mention it.",
            _Notes,
            _notes,
        ),
        (
            "list_tasks",
            "List their open tasks, the soonest first, or with `done` the finished ones. `since` "
            "and `until` are YYYY-MM-DD, or empty. For what is due, leave `since` empty.",
            _Tasks,
            _tasks,
        ),
        ("see_agenda", "Their calendar for the next `days` days.", _Days, _events),
    ]
    return [
        tools.tool(name, about, shape, partial(work, tools)) for name, about, shape, work in offers
    ]


def _notes(tools: VaultTools, given: _Notes) -> Used:
    workspace, folder = tools.workspace, caseless(given.folder.strip("/ "))
    first, last = _span(tools, given)
    query = [f"tag:{given.tag.strip()}"] * bool(given.tag.strip())
    filters = filters_in(workspace, "".join(query))
    if (first, last) != (date.min, date.max):
        dailies = daily_notes(workspace.tree).paths
        filters = replace(filters, span=(first, last)).with_dailies(dailies, workspace.today())
    paths = [path for _, path, _ in workspace.index.using(filters.files)]
    paths = [it for it in paths if not folder or f"/{folder}/" in f"/{caseless(it)}"]
    paths.sort(key=workspace.index.is_minor)
    names, own = _subject(tools, given.about)
    if names:
        related = _related(tools, names, own)
        paths = sorted((it for it in paths if it in related), key=lambda it: it != own)
    notes: Iterator[Note] = filter(None, map(tools.public, paths))
    if names:  # a match in a comment or a withheld entry is none
        notes = (it for it in notes if it.path == own or _mentions(_text(tools, it), names))
    with workspace.privacy.inheritance.one_look():
        page, heading = _paged(notes, given.page, NOTES_A_PAGE, "notes")
        texts = {it.path: _text(tools, it) for it in page}
    share = fair_share([len(it) for it in texts.values()], PAGE_CHARS)
    found = [
        Passage(LISTED, f"[[{path}]]\n{_within(text, share, () if path == own else names)}", path)
        for path, text in texts.items()
    ]
    return [heading, *found], tr("Listed {what}", what=counted(len(found), "note"))


def _subject(tools: VaultTools, about: str) -> tuple[list[str], str]:
    """The names that it goes by, and the path of its own note."""
    if not about.strip():
        return [], ""
    names = [tools.path_typed(about)[:-3].rpartition("/")[2]]
    note = tools.find(about)
    return ([*names, note.stem, *note.fields.items("aliases")], note.path) if note else (names, "")


def _related(tools: VaultTools, names: Sequence[str], own: str) -> set[str]:
    index = tools.workspace.index
    phrases = (Filters(f'"{it.replace(chr(34), " ")}"') for it in names)
    mentions = (hit.path for it in phrases for hit in index.search(it, 10 * MOST_COUNTED))
    return {own, *mentions, *(edge.source for edge in (index.links_to(own) if own else ()))}


def _mentions(text: str, names: Iterable[str]) -> bool:
    said = caseless(text.replace("%20", " "))
    return any(
        re.search(rf"(?<![a-z]){re.escape(caseless(it))}(?![a-rt-z])", said) for it in names if it
    )


def _text(tools: VaultTools, note: Note) -> str:
    hidden = withheld_lines(note, tools.workspace.privacy)
    lines = uncommented(note.text).split("\n")
    return redact("\n".join(it for it in lines if not it or it not in hidden)).strip()


def _within(text: str, room: int, names: Sequence[str]) -> str:
    if len(text) <= room:
        return text
    kept = "\n".join(it for it in text.split("\n") if not names or _mentions(it, names))
    return f"{kept[:room]}\n[This is a part. read_note gives all of it.]"


def _tasks(tools: VaultTools, given: _Tasks) -> Used:
    workspace, (first, last) = tools.workspace, _span(tools, given)
    found = threads.current(workspace, everything=True)
    fits = thread_test(workspace, given.words)

    def day(task: Thread) -> date | None:
        return (task.done or task.due) if given.done else task.day

    @cache
    def shown(path: str) -> tuple[list[str], set[str]]:
        note = tools.public(path)
        return (
            (note.text.split("\n"), withheld_lines(note, workspace.privacy))
            if note
            else ([], set())
        )

    def is_shown(task: Thread) -> bool:
        lines, hidden = shown(task.path)
        own = lines[task.lines.start : task.lines.stop] or lines[:1]
        return bool(lines) and hidden.isdisjoint(filter(None, own))

    is_any_day = (first, last) == (date.min, date.max)
    every = found.resolved if given.done else found.near + found.later
    tasks = [it for it in every if is_any_day or ((on := day(it)) and first <= on <= last)]
    tasks.sort(key=lambda it: day(it) or (date.min if given.done else date.max), reverse=given.done)
    with workspace.privacy.inheritance.one_look():
        page, heading = _paged(
            filter(is_shown, filter(fits, tasks)), given.page, TASKS_A_PAGE, "tasks"
        )
    lines = [Passage(LISTED, _task_line(it), it.path) for it in page]
    if not found.is_whole:
        lines.append(Passage("caution", "Not every note has been read for tasks yet. Say so."))
    return [heading, *lines], tr("Listed {what}", what=counted(len(page), "task"))


def _task_line(task: Thread) -> str:
    facts = {
        "due": task.due,
        "done": task.done,
        "priority": task.priority,
        "repeats": task.recurrence,
    }
    known = [task.status, *(f"{name} {value}" for name, value in facts.items() if value)]
    return (
        f"- {redact(task.title)} ({', '.join(known)}) [[{task.path}]] line {task.lines.start + 1}"
    )


def _events(tools: VaultTools, given: _Days) -> Used:
    found = agenda.read(tools.workspace, days := max(1, min(given.days, agenda.DAYS)))
    watched = [it for it in found.standings if not it.source.settings.private]
    states = (f"{it.source.id}: {it.state}" for it in watched)
    events = [
        one_line(f"- {event.start:%a %Y-%m-%d} ({found.when(event)}) {agenda.titled(event)}")
        for source, event in found.events
        if not source.settings.private
    ]
    heading = f"The next {days} days, as last fetched. Sources: {', '.join(states) or 'none'}."
    text = paragraphs(heading, "\n".join(events))
    return [Passage(LISTED, text)], tr("Listed {what}", what=counted(len(events), "event"))


def _span(tools: VaultTools, given: _Notes | _Tasks) -> tuple[date, date]:
    today = tools.workspace.today()
    first, last = (
        day_meant(it, today) if it.strip() else None for it in (given.since, given.until)
    )
    return first or date.min, last or date.max


def _paged(items: Iterator[T], page: int, size: int, what: str) -> tuple[list[T], Passage]:
    """Only what may be shown is counted."""
    page = max(1, min(page, 10_000))
    most = max(MOST_COUNTED, page * size + 1)
    found = list(islice(items, most))
    total = f"{'At least ' * (len(found) == most)}{len(found)} {what} fit."
    more = f" More follow on page {page + 1}." * (len(found) > page * size)
    return found[(page - 1) * size : page * size], Passage("result", total + more)
