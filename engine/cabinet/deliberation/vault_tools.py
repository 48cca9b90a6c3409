"""What any agent may do in the vault: search, read and calculate."""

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
from engine.rules.approvals.drafts import redact
from engine.runs.events import ToolUsed
from engine.runs.stages import Domain
from engine.workspace.errors import UserError
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import counted, one_line, printable, series, tr
from vault.comments import uncommented
from vault.daily_notes import daily_notes
from vault.index.standing import NoteRank, standing
from vault.links import folded
from vault.notes import Note
from vault.tree import is_note

STEP = "triage"
RESULTS = 6
PAGE_CHARS = 12_000

TODAY = "today"  # in place of a path, the user's daily note

# What the model is given, what the user is told of it, and the id of any proposal that it made.
Used = tuple[Sequence[Passage], str] | tuple[Sequence[Passage], str, str]


class _Search(Struct):
    query: str


class _Read(Struct):
    path: str
    page: int = 1


class _Sum(Struct):
    expression: str


class VaultTools:
    def __init__(
        self, cabinet: Cabinet, step: str = STEP, admits: Callable[[Note], bool] = lambda _: True
    ) -> None:
        self.step, self._admits = step, admits
        self.workspace, self.recorder = cabinet.workspace, cabinet.recorder

    @classmethod
    def for_domain(cls, cabinet: Cabinet, domain: Domain) -> list[Tool]:
        """It can reach no more than its evidence could hold, so no colleague's report."""
        return cls(cabinet, domain, partial(is_for_domains, cabinet.workspace)).lookups()

    def lookups(self) -> list[Tool]:
        return [
            self.tool(
                "search_notes",
                "Search their notes for a few words, when you need a fact that you were not shown.",
                _Search,
                self._search,
            ),
            self.tool(
                "read_note",
                "Read a note by its path or [[link]]. Pages start at 1.",
                _Read,
                self._read,
            ),
            self.tool(
                "calculate",
                "Exact arithmetic, such as (4200 - 900) / 12, or the days in 2027-03-01 - "
                "2027-01-15. An amount that you work out without it is marked as unverified.",
                _Sum,
                _calculate,
            ),
        ]

    async def at_hand(self, about: str | None) -> Passages:
        """The saved report that a message may be asking about."""
        label = "the_decision_discussed"
        report = await asyncio.to_thread(self._page, about, 1, label) if about else None
        if not report:
            return ()
        self.recorder.emit(ToolUsed(step=STEP, tool="at_hand", paths=_sources([report])))
        return (report,)

    def tool(
        self, name: str, about: str, arguments: type[Struct], work: Callable[[Any], Used]
    ) -> Tool:
        async def use(given: Struct) -> Sequence[Passage]:
            return self.record(name, await asyncio.to_thread(work, given))

        return Tool(name, about, arguments, use)

    def record(self, name: str, used: Used) -> Sequence[Passage]:
        paths = tuple(dict.fromkeys(_sources(used[0])))
        event = ToolUsed(
            step=self.step, tool=name, told=used[1], paths=paths, proposal="".join(used[2:])
        )
        self.recorder.emit(event)
        return used[0]

    def _search(self, given: _Search) -> Used:
        def look(*, by_meaning: bool) -> list[Recalled]:
            return recall(
                self.workspace,
                given.query,
                limit=RESULTS,
                skip=lambda it: not self.public(it.path),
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
        note = self.find(given.path)
        path = note.path if note else self.path_typed(given.path)
        if note and standing(note, self.workspace.tree) is NoteRank.SUPERSEDED:
            stale = Passage("error", "That note is superseded. Search for what replaced it.")
            return [stale], tr("Asked for {path}, which is superseded", path=path)
        if page := self._page(path, given.page, "note"):
            return [page], tr("Read {path}", path=path)
        # The same answer for a private note, so that not even its existence is given away.
        missing = Passage("error", "There is no such note or page. Search for its path.")
        return [missing], tr("Asked for {path}, which is missing or private", path=path)

    def path_typed(self, written: str) -> str:
        """A wikilink is a path too."""
        path = printable(written).strip().lstrip("!").removeprefix("[[").removesuffix("]]")[:500]
        path = (re.split("[|#]", path)[0] if "[[" in written else path).strip()
        if path.lower() == TODAY:
            return daily_notes(self.workspace.tree).path(self.workspace.today())
        return path if is_note(path) else f"{path}.md"

    def find(self, written: str) -> Note | None:
        """Among the notes that may be shown, so that a private namesake changes nothing."""
        if note := self.public(path := self.path_typed(written)):
            return note
        if len(found := self._namesakes(path)) > 1:
            raise UserError(
                tr(
                    "{name} could be any of: {paths}",
                    name=path,
                    paths=series(it.path for it in found),
                ),
                hint=tr("Give the whole path."),
            )
        return next(iter(found), None)

    def _namesakes(self, path: str) -> list[Note]:
        ending, index = "/" + folded(path).lstrip("/"), self.workspace.index
        paths = [it for it in index.named(path) if f"/{folded(it)}".endswith(ending)]
        return list(filter(None, map(self.public, paths or index.aliased(path[:-3]))))

    def _page(self, path: str, page: int, label: str) -> Passage | None:
        text = redact(uncommented(note.text)) if (note := self.public(path)) else ""
        start, pages = (page - 1) * PAGE_CHARS, -(-len(text) // PAGE_CHARS)
        if not 1 <= page <= pages:
            return None
        heading = f"{path}, page {page} of {pages}"
        return Passage(label, f"{heading}\n{text[start : start + PAGE_CHARS]}", path)

    def public(self, path: str) -> Note | None:
        note = self.workspace.tree.note(path)
        if not note or note.deleted or self.workspace.privacy.hides(note):
            return None
        # Under its real path: `a/../SOUL.md` and a link both lead to what is not admitted.
        return note if self._admits(replace(note, path=self.workspace.tree.target(path))) else None


def _calculate(given: _Sum) -> Used:
    try:
        told = f"{one_line(given.expression)} = {calculate(given.expression)}"
    except ValueError as error:
        return [Passage("error", str(error))], ""
    return [Passage(CALCULATED, told)], told


def _sources(passages: Sequence[Passage]) -> tuple[str, ...]:
    return tuple(passage.source for passage in passages if passage.source)
