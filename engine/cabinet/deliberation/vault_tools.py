"""What an agent may do in the vault: look things up, calculate and propose. It changes nothing."""

import asyncio
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from msgspec import Struct

from engine.agents.brief import Passages
from engine.agents.cabinet import Cabinet
from engine.agents.providers.tools import Tool
from engine.cabinet.deliberation.calculator import calculate
from engine.cabinet.deliberation.checking import CALCULATED
from engine.cabinet.deliberation.gathering import is_for_domains
from engine.memory.recall import Recalled, recall
from engine.memory.skills import use as skills
from engine.rules.approvals.approval import Approval
from engine.rules.approvals.drafts import new_note, new_task, redact
from engine.rules.approvals.edits import AddThread
from engine.rules.approvals.queue import Approvals
from engine.runs.events import ToolUsed
from engine.runs.stages import Domain
from engine.workspace import threads
from engine.workspace.errors import UserError
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import counted, later, one_line, printable, tr
from vault.comments import uncommented
from vault.dates import find_day
from vault.index.standing import NoteRank, standing
from vault.markdown import contained
from vault.notes import Note
from vault.projects import Project
from vault.tree import is_note

STEP = "triage"
RESULTS = 6
PAGE_CHARS = 12_000

# What the model is given, and what the user is told of it.
Used = tuple[Sequence[Passage], str]


class _Search(Struct):
    query: str


class _Read(Struct):
    path: str
    page: int = 1


class _Sum(Struct):
    expression: str


class _Thread(Struct):
    text: str


class _Task(Struct):
    title: str
    due: str = ""


class _Note(Struct):
    title: str
    body: str


class VaultTools:
    def __init__(
        self,
        cabinet: Cabinet,
        project: Project | None,
        step: str = STEP,
        admits: Callable[[Note], bool] = lambda _: True,
    ) -> None:
        self._step, self._project, self._admits = step, project, admits
        self._workspace, self._recorder = cabinet.workspace, cabinet.recorder

    @classmethod
    def for_domain(cls, cabinet: Cabinet, domain: Domain) -> list[Tool]:
        """It can reach no more than its evidence could hold, so no colleague's report."""
        return cls(cabinet, None, domain, partial(is_for_domains, cabinet.workspace)).lookups()

    def lookups(self) -> list[Tool]:
        return [
            self._tool(
                "search_notes",
                "Search their notes for a few words, when you need a fact that you were not shown.",
                _Search,
                self._search,
            ),
            self._tool(
                "read_note", "Read a note by its path. Pages start at 1.", _Read, self._read
            ),
            self._tool(
                "calculate",
                "Exact arithmetic, such as (4200 - 900) / 12, or the days in 2027-03-01 - "
                "2027-01-15. An amount that you work out without it is marked as unverified.",
                _Sum,
                _calculate,
            ),
        ]

    def offered(self) -> list[Tool]:
        return [
            *self.lookups(),
            self._tool(
                "propose_thread",
                "Propose a loose end to track, in one line.",
                _Thread,
                self._thread,
            ),
            self._tool(
                "propose_task", "Propose a task. `due` is YYYY-MM-DD, or empty.", _Task, self._task
            ),
            self._tool("propose_note", "Propose a new note, in Markdown.", _Note, self._note),
            *(self._tool(*offer) for offer in skills.tools(self._workspace)),
        ]

    async def at_hand(self, about: str | None) -> Passages:
        """The saved report that a message may be asking about."""
        label = "the_decision_discussed"
        report = await asyncio.to_thread(self._page, about, 1, label) if about else None
        if not report:
            return ()
        self._recorder.emit(ToolUsed(step=STEP, tool="at_hand", paths=_sources([report])))
        return (report,)

    def _tool(
        self, name: str, about: str, arguments: type[Struct], work: Callable[[Any], Used]
    ) -> Tool:
        async def use(given: Struct) -> Sequence[Passage]:
            result, told = await asyncio.to_thread(work, given)
            used = ToolUsed(step=self._step, tool=name, told=told, paths=_sources(result))
            self._recorder.emit(used)
            return result

        return Tool(name, about, arguments, use)

    def _search(self, given: _Search) -> Used:
        def look(*, by_meaning: bool) -> list[Recalled]:
            return recall(
                self._workspace,
                given.query,
                limit=RESULTS,
                skip=lambda it: not self._public(it.path),
                by_meaning=by_meaning,
            )

        try:
            recalled = look(by_meaning=True)
        except UserError:  # the model for vectors, which the turn's own recall reports
            recalled = look(by_meaning=False)
        found = [Passage("found_in_their_notes", each.cited, each.path) for each in recalled]
        query, notes = one_line(given.query, 60), counted(len(found), "note")
        return found, tr("Searched for “{query}”: {notes}", query=query, notes=notes)

    def _read(self, given: _Read) -> Used:
        path = printable(given.path).strip().removeprefix("[[").removesuffix("]]")[:500]
        path = re.split("[|#]", path)[0] if "[[" in given.path else path
        path = path if is_note(path) else f"{path}.md"
        note = self._public(path)
        if note and standing(note, self._workspace.tree) is NoteRank.SUPERSEDED:
            stale = Passage("error", "That note is superseded. Search for what replaced it.")
            return [stale], tr("Asked for {path}, which is superseded", path=path)
        if page := self._page(path, given.page, "note"):
            return [page], tr("Read {path}", path=path)
        # The same answer for a private note, so that not even its existence is given away.
        missing = Passage("error", "There is no such note or page. Search for its path.")
        return [missing], tr("Asked for {path}, which is missing or private", path=path)

    def _thread(self, given: _Thread) -> Used:
        line = threads.checked(self._workspace, redact(given.text))
        edit = AddThread(self._workspace.layout.thread_list()[0], line)
        return self._propose(later("Add thread: {title}"), line, edit)

    def _task(self, given: _Task) -> Used:
        due = find_day(given.due)
        if given.due.strip() and not due:
            return [Passage("error", "`due` must be a real date as YYYY-MM-DD, or empty.")], ""
        edit = new_task(self._workspace, given.title, due=due, project=self._project)
        return self._propose(later("Add task: {title}"), given.title, edit)

    def _note(self, given: _Note) -> Used:
        edit = new_note(self._workspace, given.title, contained(given.body), project=self._project)
        return self._propose(later("Add note: {title}"), given.title, edit)

    def _propose(self, phrase: str, subject: str, edit: Approval) -> Used:
        if not subject.strip():
            return [Passage("error", "It needs a title.")], ""
        title, run = tr(phrase, title=one_line(redact(subject), 100)), self._recorder.run
        # Keyed by the run: asked again another day, it is a new wish.
        key = f"{run.id} {title}"
        Approvals(self._workspace).propose(title, [edit], source="router", why=run.title, key=key)
        result = Passage("result", "Proposed. Nothing is written until they accept it.")
        return [result], tr("Waiting for your approval: {title}", title=title)

    def _page(self, path: str, page: int, label: str) -> Passage | None:
        text = redact(uncommented(note.text)) if (note := self._public(path)) else ""
        start, pages = (page - 1) * PAGE_CHARS, -(-len(text) // PAGE_CHARS)
        if not 1 <= page <= pages:
            return None
        heading = f"{path}, page {page} of {pages}"
        return Passage(label, f"{heading}\n{text[start : start + PAGE_CHARS]}", path)

    def _public(self, path: str) -> Note | None:
        note = self._workspace.tree.note(path)
        if not note or note.deleted or self._workspace.privacy.hides(note):
            return None
        # Under its real path: `a/../SOUL.md` and a link both lead to what is not admitted.
        return note if self._admits(replace(note, path=self._workspace.tree.target(path))) else None


def _calculate(given: _Sum) -> Used:
    try:
        told = f"{one_line(given.expression)} = {calculate(given.expression)}"
    except ValueError as error:
        return [Passage("error", str(error))], ""
    return [Passage(CALCULATED, told)], told


def _sources(passages: Sequence[Passage]) -> tuple[str, ...]:
    return tuple(passage.source for passage in passages if passage.source)
