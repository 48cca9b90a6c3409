"""Past decisions, sessions, concepts and values compete for the router's attention.

All of it is computed from the notes' own fields, so it takes no model call.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

from engine.memory.pages.wiki import counts
from engine.memory.recall import ITEM_CHARS, Recalled, quoted, recall
from engine.memory.similarity import likeness
from engine.rules.approvals.drafts import redact
from engine.workspace.text import one_line
from engine.workspace.workspace import Workspace
from vault import soul
from vault.notes import Note
from vault.records import CONCEPTS, SESSIONS, day_of, is_entry

FLOOR = 0.3
TOP = 5
DIRECT = 5  # matches of each kind
RELEVANT = 0.2  # nothing less is a signal, however urgent it is
# An edge of this weight, or more, brings this many sessions, at this share of the relevance.
ASSOCIATIONS = ((3, 3, 0.7), (1, 2, 0.4))
MAX_SESSIONS = 7
FRESH_DAYS, FORGOTTEN_DAYS = 14, 90  # half-lives, of urgency and of being remembered
CONCEPT_IMPORTANCE = {"canonical": 1.0, "confirmed": 0.6}


@dataclass(frozen=True, slots=True)
class Signal:
    item: Recalled  # its score is the relevance
    urgency: float
    novelty: float
    importance: float

    @property
    def salience(self) -> float:
        return 0.3 * (self.urgency + self.item.score) + 0.2 * (self.novelty + self.importance)


def salient(workspace: Workspace, text: str, *, by_meaning: bool = True) -> list[Recalled]:
    """The most salient first, each scored by its salience. The index must be up to date."""
    today = workspace.today()
    find = partial(recall, workspace, limit=DIRECT, catch_up=False, by_meaning=by_meaning)

    def entries(glob: str) -> list[tuple[Recalled, Note]]:
        found = find(text, within=[glob], skip=lambda it: not is_entry(Note(it.path)))
        return [(each, note) for each in found if (note := workspace.tree.note(each.path))]

    concepts = entries(f"{CONCEPTS}/*")
    sessions = {note.path: (each, note) for each, note in entries(f"{SESSIONS}/*")}
    for path, relevance in _associated(workspace, concepts):
        is_wanted = len(sessions) < MAX_SESSIONS and path not in sessions
        if is_wanted and (item := quoted(workspace, path, relevance)):
            sessions[path] = (item, workspace.tree.note(path) or Note(path))
    signals = [
        *(_decision(*each, today) for each in entries("*/decisions/*")),
        *(_dated(each, day_of(note), today, 0.5) for each, note in sessions.values()),
        *(_concept(*each, today) for each in concepts),
        *_values(workspace, text, by_meaning),
    ]
    contenders = (it for it in signals if it.item.score >= RELEVANT and it.salience >= FLOOR)
    winners = sorted(contenders, key=lambda it: -it.salience)[:TOP]
    return [replace(each.item, score=each.salience) for each in winners]


def _associated(
    workspace: Workspace, concepts: Sequence[tuple[Recalled, Note]]
) -> Iterator[tuple[str, float]]:
    """The latest sessions of the concepts that these are linked to, with their relevance."""
    today, tree = workspace.today(), workspace.tree
    edges = [
        (counts.strength(note, edge, today), edge.text("target", "to").strip("[]"), each.score)
        for each, note in concepts
        for edge in note.fields.children("outgoing_edges")
    ]
    reached: dict[str, float] = {}
    for least, count, share in ASSOCIATIONS:
        room = len(reached) + count
        for _, name, relevance in sorted((it for it in edges if it[0] >= least), reverse=True):
            paths = (
                it
                for it in workspace.index.named(name)
                if it.startswith(workspace.tree.own(f"{CONCEPTS}/"))
            )
            for note in filter(None, map(tree.note, paths)):
                for id_ in reversed(note.fields.child("provenance").items("source_sessions")):
                    if len(reached) < room and not workspace.privacy.hides(note):
                        reached.setdefault(
                            workspace.tree.own(f"{SESSIONS}/{id_}.md"), share * relevance
                        )
    yield from reached.items()


def _dated(item: Recalled, day: date | None, today: date, importance: float) -> Signal:
    """What is recent is pressing. What is old is news, since its owner may have forgotten it."""
    if not day:
        return Signal(item, 0, 0.5, importance)
    age = max(0, (today - day).days)
    return Signal(item, 0.5 ** (age / FRESH_DAYS), 1 - 0.5 ** (age / FORGOTTEN_DAYS), importance)


def _decision(item: Recalled, note: Note, today: date) -> Signal:
    fields = note.fields
    facts = (f"{it} {fields.text(it)}" for it in ("status", "score", "outcome") if fields.text(it))
    item = replace(item, title=", ".join([item.title, *facts]))
    is_settled = fields.word("outcome") not in ("", "tbd")
    signal = _dated(item, day_of(note), today, 1 if is_settled else 0.7)
    is_due = not is_settled and (fields.day("review_date") or date.max) <= today
    return replace(signal, urgency=1) if is_due else signal


def _concept(item: Recalled, note: Note, today: date) -> Signal:
    importance = CONCEPT_IMPORTANCE.get(note.fields.word("status"), 0.3)
    return _dated(item, note.fields.day("last_activated", "created"), today, importance)


def _values(workspace: Workspace, text: str, by_meaning: bool) -> Iterator[Signal]:
    note = workspace.tree.note(soul.SOUL) if "soul" in workspace.layout.keeps else None
    if not note or workspace.privacy.hides(note):
        return
    held = [each for each in soul.dimensions(note) if each.confidence >= soul.EMERGING]
    said = [one_line(f"{it.name}. {it.what_is} {it.should_be} {it.gap}") for it in held]
    (nearness,) = likeness(workspace, [text], said, by_meaning=by_meaning)
    for each, words, near in zip(held, said, nearness, strict=True):
        marks = f"{each.evidence_count} for, {each.challenges} against"
        item = Recalled(note.path, one_line(redact(words), ITEM_CHARS), near, f"a value: {marks}")
        # A value that their choices contradict is pressing, and one still forming is news.
        contested = each.challenges / max(1, each.challenges + each.evidence_count)
        yield Signal(item, contested, float(each.tier == "emerging"), each.confidence)
