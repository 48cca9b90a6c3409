"""Keeping the index fresh, and reading a query against this vault."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from engine.workspace.text import one_line
from engine.workspace.workspace import Workspace
from vault.comments import visible
from vault.daily_notes import daily_notes
from vault.errors import VaultError
from vault.fields import caseless
from vault.index import words
from vault.index.filters import Filters, as_period, read_query
from vault.index.index import Hit
from vault.index.refresh import Progress
from vault.notes import Note
from vault.tags import tags_in
from vault.threads.base import Thread


def filters_in(workspace: Workspace, query: str, *, strict: bool = False) -> Filters:
    """ "Last week" by itself means that week's notes, unless there are none."""
    today = workspace.today()

    def with_dailies(filters: Filters) -> Filters:
        with suppress(VaultError):  # `status` says that Obsidian's settings cannot be read
            return (
                filters.with_dailies(daily_notes(workspace.tree).paths, today)
                if filters.span
                else filters
            )
        return filters

    filters = with_dailies(read_query(query, today, strict=strict))
    if (period := as_period(filters, today)) and workspace.index.using(with_dailies(period).files):
        return with_dailies(period)
    return filters


def find(workspace: Workspace, query: str, limit: int) -> list[Hit]:
    """For a query that is still being typed. Each hit has the words that matched."""
    filters = filters_in(workspace, query)
    subjects = words.subjects(filters.words)

    def with_snippet(hit: Hit) -> Hit:
        note = workspace.tree.note(hit.path) or Note(hit.path)
        text = _MARKUP.sub("", visible(note.body[: words.MAX_SNIPPED], ""))
        found = words.snippet(text, subjects) or words.snippet(note.text, subjects)
        found = found or one_line(text[:400], words.SNIPPET_CHARS)
        return replace(hit, snippet=found, matched=tuple(words.found_in(found, subjects)))

    return list(map(with_snippet, workspace.index.search(filters, limit, typing=True)))


INDEX_PATIENCE = 3  # seconds

_MARKUP = re.compile(r"(?m)^#+ |!?\[\[|\]\]|==|\*\*")


def catch_up(workspace: Workspace, *, patience: int = 1) -> bool:
    """Index what has changed, for as long as somebody can wait. False if that was not all."""
    try:
        workspace.index.refresh(impatient(patience * INDEX_PATIENCE))
    except TimeoutError:
        return False
    return True


def impatient(seconds: float) -> Progress:
    began: list[float] = []  # at the first report, since loading a model is not work done

    def progress(*_: int) -> None:
        began[1:] = [now := time.monotonic()]
        if now - began[0] > seconds:
            raise TimeoutError

    return progress


def thread_test(workspace: Workspace, query: str) -> Callable[[Thread], bool]:
    """By its words, its tags, its note and its days."""
    filters = read_query(
        re.sub(r"(?<!\S)(-?)#(?=\w)", r"\1tag:", query), workspace.today(), ahead=True
    )
    wanted = caseless(words.unmarked(filters.words)).replace('"', "").split()

    def test(thread: Thread) -> bool:
        text = caseless(words.unmarked(f"{thread.title} {thread.path} {thread.due or ''}"))
        return all(word in text for word in wanted) and filters.passes(
            thread.path,
            # A tag that is half typed finds those that it begins.
            [tag[:n] for tag in tags_in(thread.title) for n in range(len(tag) + 1)]
            if filters.tags
            else [],
            (thread.due, thread.scheduled, thread.start),
        )

    return test
