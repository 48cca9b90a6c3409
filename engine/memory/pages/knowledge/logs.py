"""Daily logs for the staged compile: which have changed, what is asked, and what is taken back."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

import msgspec

from engine.memory.pages.knowledge.briefs import CompileBrief, Pages
from engine.memory.pages.knowledge.catalogue import Catalogue
from engine.memory.pages.knowledge.compiler import SourceReading
from engine.memory.pages.knowledge.dossiers import DossierReader, vouched
from engine.memory.pages.knowledge.extraction import mentioned
from engine.memory.pages.knowledge.pages import Bond, PageDraft, receipts
from engine.memory.pages.knowledge.staging import RejectedError
from engine.rules.approvals.drafts import redact
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace
from vault import daily
from vault.claims import PageClaim, content_words
from vault.history import digest
from vault.markdown import bullets
from vault.notes import Note, parse_note

EVENING = 18  # from this hour, today's log counts as written
PART_CHARS = 24_000
MAX_PARTS = 10
MAX_CONCEPTS, MAX_CLAIMS, MAX_CONNECTIONS = 6, 3, 3  # from one reply
SHOWN_PAGES, SHOWN_CLAIMS = 20, 4

_A_PATH = re.compile(r"^(?:[/\\]|~/)|(?:^|[/\\])\.\.(?:[/\\]|$)|^\.\w+/|\.md$", re.IGNORECASE)


@dataclass
class DayOfLogs:
    """One day's changed logs. lifeos-memory writes many short ones."""

    day: date
    logs: list[Note] = field(default_factory=list)
    digests: dict[str, str] = field(default_factory=dict)

    def parts(self) -> list[list[Passage]]:
        """Each fits one request. A long log is cut between lines."""
        parts: list[list[Passage]] = []
        room = 0
        for log in self.logs:
            # Masked before it is cut: half a key would no longer be recognised as one.
            for piece in re.findall(_PIECE, redact(log.body)):
                if len(piece) > room:
                    parts.append([])
                    room = PART_CHARS
                parts[-1].append(Passage("log", f"# {self.day}\n{piece}", log.path))
                room -= len(piece)
        return parts


_PIECE = rf"(?s).{{1,{PART_CHARS}}}(?:\Z|(?<=\n))|.{{1,{PART_CHARS}}}"


class _TheirState(msgspec.Struct):
    ingested: dict[str, str] = {}


def changed(workspace: Workspace, now: datetime) -> tuple[list[DayOfLogs], list[Note]]:
    """The days with a log that has not been compiled as it stands, and the logs that cannot be."""
    last = now.date() - timedelta(days=now.hour < EVENING)
    compiled, unreadable = _compiled(workspace), []
    days: dict[date, DayOfLogs] = {}
    for log in daily.logs(workspace.layout, last=last):
        if workspace.privacy.hides(log):
            continue
        if log.problem and not log.bad_frontmatter:
            unreadable.append(log)
        # Read again, so that the digest is of the very text that is compiled.
        elif (data := workspace.tree.read(log.path)) and digest(data) not in compiled:
            fresh, day = parse_note(log.path, data), daily.day_of(log.path)
            if day and daily.entries(fresh):
                days.setdefault(day, DayOfLogs(day)).logs.append(fresh)
                days[day].digests[log.path] = digest(data)
    return list(days.values()), unreadable


def brief_for(part: Sequence[Passage], catalogue: Catalogue, reader: DossierReader) -> CompileBrief:
    names = mentioned("\n".join(passage.text for passage in part), catalogue.by_key)
    cards = list(dict.fromkeys(catalogue.by_key[name] for name in names))[:SHOWN_PAGES]
    pages = (reader.page(card.path, card.title) for card in cards)
    known = (
        Passage(
            "page",
            f"# {page.title}\n{bullets(claim.text for claim in vouched(page)[-SHOWN_CLAIMS:])}",
            page.note.path,
        )
        for page in pages
        if not page.hidden
    )
    return CompileBrief((*part, *known))


def reading_of(day: DayOfLogs, replies: Sequence[Pages]) -> SourceReading:
    """A model that names a file is after something other than a page, so none of it is trusted."""
    if strays := [name for name in _names(replies) if _A_PATH.search(name.strip())]:
        raise RejectedError(
            strays[0], hint=tr("Try again. If it keeps happening, use a stronger model.")
        )
    vocabularies = {log.path: content_words(log.body) for log in day.logs}

    def claim(text: str, kind: str = "") -> PageClaim:
        source = max(vocabularies, key=lambda path: len(vocabularies[path] & content_words(text)))
        return PageClaim(text, source, day.day, kind)

    drafts = [
        PageDraft(
            page.name,
            tuple(claim(each.text, each.kind) for each in page.claims[:MAX_CLAIMS]),
            page.summary,
            page.aliases[:MAX_CLAIMS],
        )
        for reply in replies
        for page in reply.concepts[:MAX_CONCEPTS]
    ]
    bonds = [
        Bond((page.one, page.other), (claim(page.idea),), page.kind)
        for reply in replies
        for page in reply.connections[:MAX_CONNECTIONS]
    ]
    return SourceReading(f"{day.day}.md", day.digests, drafts, bonds)


def _names(replies: Sequence[Pages]) -> Iterator[str]:
    for reply in replies:
        yield from (page.name for page in reply.concepts)
        yield from (name for page in reply.connections for name in (page.one, page.other))


def _compiled(workspace: Workspace) -> set[str]:
    shelf, tree = workspace.layout.shelf, workspace.tree
    found = receipts(log.text) if (log := tree.note(shelf.log)) else set()
    if shelf.their_state and (state := tree.note(shelf.their_state)):
        with suppress(
            msgspec.DecodeError, RecursionError
        ):  # then its logs are read again, and nothing is doubled
            found.update(msgspec.json.decode(state.text, type=_TheirState).ingested.values())
    return found
