"""The notes that bear on some words, cut down for a model to read."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from html import escape
from itertools import islice

from engine.memory import search
from engine.workspace import searching
from engine.workspace.guards.inbound import reads_as_instruction
from engine.workspace.guards.secrets import MASK, credentials
from engine.workspace.guards.spans import Span, replaced
from engine.workspace.settings import all_keys
from engine.workspace.text import printable
from engine.workspace.workspace import Workspace
from vault import sources
from vault.comments import blanked
from vault.index import words
from vault.index.days import day_of
from vault.index.ranking import SHORTLIST, RankingQuery
from vault.index.standing import NoteRank, standing
from vault.index.words import PIECE_CHARS, WINDOW, passage, pieces
from vault.notes import Note
from vault.tree import is_note

ITEMS = 3
ITEM_CHARS = WINDOW * PIECE_CHARS
FLOOR = 0.2
LONGEST_KEY = 8000  # characters
SHORTEST_MESSAGE = 12  # bytes, so that four CJK characters are enough
SECOND_LOOK = 10 * SHORTLIST  # matches, when those that cannot be served fill the first
NEIGHBOURS = 5
INDEX_LINKS = 15  # a note with more is a list, and its links say nothing of its subject
HOP = 0.5  # of the score of the note that links to it

_PLEASANTRY = re.compile(
    r"\b(?:hi|hello|hey|there|good|morning|afternoon|evening|night|thanks?|thank|you|very|so|much"
    r"|a|lot|ok|okay|yes|yeah|yep|no|nope|sure|please|great|fine|cool|perfect|sounds|that|it|got|go"
    r"|ahead|on|do|bye|goodbye|see|later|how|are|all|right|alright|makes|sense|understood)\b"
    r"|[你您]好|[早晚]上好|早安|晚安|非常|[谢感]谢你?|好的|没问题|明白了?|知道了|再见"
    r"|こんにちは|こんばんは|おはよう|おやすみ(?:なさい)?|ありがとう|ございま(?:す|した)|どうも"
    r"|はい|了解(?:です|しました)?|[わ分]かりました|よろしく|お願いします|[\W_]"
)


@dataclass(frozen=True, slots=True)
class Recalled:
    path: str
    text: str
    score: float  # 0 to 1: how much of the query it answers, and at most the score before it
    title: str = ""
    day: date | None = None
    is_part: bool = False  # of its note
    is_update: bool = False  # it was chosen as a later mention of something before it

    @property
    def cited(self) -> str:
        """Escaped, so that nothing in a note can pass for one of a prompt's tags."""
        about = ", ".join(filter(None, (self.title, str(self.day or ""), "part" * self.is_part)))
        return escape(f"{self.path} ({about})\n{self.text}", quote=False)


def is_worth_recalling(message: str) -> bool:
    """Not a command, a greeting or a bare yes."""
    text = printable(message).strip().casefold()
    is_long_enough = len(text.encode()) >= SHORTEST_MESSAGE
    return is_long_enough and text[0] not in "/!" and bool(_PLEASANTRY.sub("", text))


def recall(
    workspace: Workspace,
    query: str,
    *,
    limit: int = ITEMS,
    within: Sequence[str] = ("*",),
    skip: Callable[[Recalled], bool] = lambda _: False,
    catch_up: bool = True,
    by_meaning: bool = True,
) -> list[Recalled]:
    """Best first, and never a private or superseded note. `within` holds globs of paths."""
    if all(word in words.STOP_WORDS for word in words.subjects(query)):
        return []
    if catch_up:
        searching.catch_up(workspace)
        if by_meaning:
            search.embed_a_little(workspace)
    question = RankingQuery(query, workspace.today(), tuple(within), NoteRank.DERIVED)

    def served(items: Iterable[Recalled | None]) -> Iterator[Recalled]:
        return (item for item in items if item and not skip(item))

    for room in (max(limit, SHORTLIST), max(limit, SECOND_LOOK)):
        ranked = search.matches(workspace, question, room, by_meaning=by_meaning)
        strong = [match for match in ranked if match.strength >= FLOOR]
        items = (quoted(workspace, it.path, it.strength, it.at, query) for it in strong)
        found = list(islice(served(items), limit))
        if len(found) == limit or len(strong) < room // 2:
            break
    # Linked notes only fill what room is left: no link is better evidence than a match.
    if question.within == ("*",):
        found += islice(served(_linked(workspace, found[:])), limit - len(found))
    return [
        replace(each, score=min(it.score for it in found[: n + 1])) for n, each in enumerate(found)
    ]


def _linked(workspace: Workspace, found: Sequence[Recalled]) -> Iterator[Recalled | None]:
    index, seen = workspace.index, {each.path for each in found}
    for each in found:
        edges = index.links_from(each.path)
        ends = (edge.destination for edge in edges if len(edges) <= INDEX_LINKS)
        for path in islice((it for it in ends if it and is_note(it)), NEIGHBOURS):
            note = None if path in seen else workspace.tree.note(path)
            seen.add(path)
            is_ordinary = (
                note and note.body.strip() and standing(note, workspace.tree) is NoteRank.ORDINARY
            )
            if is_ordinary and len(index.links_from(path)) <= INDEX_LINKS:
                yield quoted(workspace, path, HOP * each.score)


def linked_with(workspace: Workspace, path: str) -> list[str]:
    """The notes that it links to, and those that link to it, unless it is a list or a hub."""
    ends = [it.destination for it in workspace.index.links_from(path) if it.destination]
    starts = [it.source for it in workspace.index.links_to(path)]
    found = (it for each in (ends, starts) if len(each) <= INDEX_LINKS for it in each)
    return list(filter(is_note, found))


def quoted(
    workspace: Workspace, path: str, score: float, at: int = 0, query: str = ""
) -> Recalled | None:
    """The passage at piece `at`, if the file as it is now may be shown to a model."""
    if not (note := servable(workspace, path)):
        return None
    text = _extract(note, at, query)
    # All of it goes: what a planted order asks for is in the sentences around it.
    if not text or reads_as_instruction(f"{note.title}\n{text}"):
        return None
    return Recalled(note.path, text, score, note.title, day_of(note), len(note.body) > ITEM_CHARS)


def servable(workspace: Workspace, path: str) -> Note | None:
    note = workspace.tree.note(path)
    if (
        not (note and note.text)
        or note.deleted
        or standing(note, workspace.tree) < NoteRank.DERIVED
    ):
        return None
    return None if workspace.privacy.hides(note) else note


def _extract(note: Note, at: int, query: str) -> str:
    cut, subjects, whole = pieces(note.text), words.subjects(query), blanked(note.text)
    at, body = min(at, len(cut) - 1), len(note.text) - len(note.body)
    start = sum(map(len, cut[:at]))
    text = whole[start : start + len(passage(cut, at))]
    if len(note.body) <= ITEM_CHARS or start < body:
        opening = _opening(whole[body:])
        # The fields are shown only where they hold the match, as in a note that is a record.
        is_in_fields = words.snippet(text, subjects) and not words.snippet(opening, subjects)
        if opening.strip() and (sources.FIELD in note.fields or not is_in_fields):
            start, text = body, opening
    return printable(masked_part(whole, start, text)).strip()


def _opening(text: str) -> str:
    return text if len(text) <= ITEM_CHARS else passage(pieces(text[: 2 * ITEM_CHARS]), 0)


def masked_part(whole: str, start: int, text: str) -> str:
    """A secret is known only whole, or under its table's header. A part may have neither."""
    end = start + len(text)
    before, after = whole[max(0, start - LONGEST_KEY) : start], whole[end : end + LONGEST_KEY]
    if "|" in text or "|" in before.rpartition("\n")[2]:
        before = whole[max(0, whole.rfind("\n#", 0, start)) : start]
    elif "-----BEGIN" not in before + text:  # any other kind is on one line
        before, after = before.rpartition("\n")[2], after.partition("\n")[0]
    spans = (
        Span(max(0, first - len(before)), last - len(before), category)
        for first, last, category in credentials(before + text + after, all_keys())
        if first < len(before) + len(text) and last > len(before)
    )
    return replaced(text, spans, lambda _: MASK)
