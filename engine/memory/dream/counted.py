"""What DREAM finds by counting: its triggers, and in N1-N2 what has been left unfinished."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from itertools import islice
from statistics import mean
from typing import NamedTuple

from engine.memory.dream.journal import DreamTrigger, FiredTrigger, moment_of
from engine.memory.dream.material import Material, is_entry, is_own
from engine.memory.soul import recent
from engine.memory.soul.health import DORMANT_DAYS, idle_days
from engine.memory.statements import repeats
from engine.workspace.text import one_line, tr
from vault.fields import as_word
from vault.index.index import Index
from vault.layouts.base import TO_PROCESS
from vault.links import links_in
from vault.markdown import wikilink
from vault.notes import Note
from vault.records import day_of
from vault.soul import CORE, SOUL, Dimension, Mark, Side

SPELL_DAYS = 3  # for decisions against a driving force, and for emotional ones
SPELL_NEEDS = 2
DORMANT_CONFIDENCE = 0.5
FATIGUE_SPAN = timedelta(hours=24)
FATIGUE_NEEDS = 5
FATIGUE_DROP = 2
DRIFT_DAYS = 30
DRIFT_CHALLENGES = 3
DRIFT_EVIDENCE = 1
STALE_DAYS = 30
REPEATS = 3
MAX_HITS = 5  # of each trigger
QUOTE_CHARS = 120

_SIDES: tuple[Side, Side] = ("challenge", "support")


def hard_hits(material: Material) -> list[FiredTrigger]:
    rules = (_new_flows, _mismatch, _dormant, _fatigue, _drift, _stale, _repeated)
    return [hit for rule in rules for hit in islice(rule(material), MAX_HITS)]


def flows(material: Material) -> dict[str, str]:
    """Each declared flow as `source → target`, with the note that declares it."""
    found = {}
    for project in material.projects:
        strategic, own = project.note.fields.child("strategic"), as_word(project.id)
        for flow in strategic.children("flows_to"):
            found[f"{own} → {flow.word('target')}"] = project.note.path
        for flow in strategic.children("flows_from"):
            found[f"{flow.word('source')} → {own}"] = project.note.path
    return found


def known_flows(material: Material) -> list[str] | None:
    """None for the first dream, which only records what there is."""
    recorded = (each.note.fields for each in material.earlier if "flows" in each.note.fields)
    return next((fields.items("flows") for fields in recorded), None)


def drifting(material: Material) -> Iterator[Dimension]:
    for each in material.dimensions:
        against, for_ = (len(_marks(material, each, side, DRIFT_DAYS)) for side in _SIDES)
        if against >= DRIFT_CHALLENGES and for_ <= DRIFT_EVIDENCE:
            yield each


def _new_flows(material: Material) -> Iterator[FiredTrigger]:
    known = known_flows(material)
    for flow, path in flows(material).items():
        if known is not None and flow not in known:
            said = tr("{flow} was not there at the last dream.", flow=flow)
            yield FiredTrigger(DreamTrigger.RELATIONSHIP, said, (path,))


def _mismatch(material: Material) -> Iterator[FiredTrigger]:
    for each in material.dimensions:
        against = _marks(material, each, "challenge", SPELL_DAYS)
        # By where it stood before them, as two challenges can take a value out of the core.
        stood = max([each.confidence, *(mark.move[0] for mark in against if mark.move)])
        if len(against) >= SPELL_NEEDS and stood >= CORE:
            said = tr(
                "{n} decisions in {days} days went against {name}.",
                n=len(against),
                days=SPELL_DAYS,
                name=each.name,
            )
            yield FiredTrigger(DreamTrigger.MISMATCH, said, (SOUL,))


def _dormant(material: Material) -> Iterator[FiredTrigger]:
    for each in material.dimensions:
        idle = idle_days(each, material.today) or 0
        if idle > DORMANT_DAYS and each.confidence >= DORMANT_CONFIDENCE:
            said = tr("No decision has borne on {name} for {n} days.", name=each.name, n=idle)
            yield FiredTrigger(DreamTrigger.DORMANT, said, (SOUL,))


def _fatigue(material: Material) -> Iterator[FiredTrigger]:
    """Over the 24 hours up to the last decision, as a session may close the morning after."""
    scored = sorted(
        (moment_of(material.workspace, note, day_of(note) or material.today), note.path, score)
        for note in material.decided_within(SPELL_DAYS)
        if (score := note.fields.number("score")) is not None
    )
    spell = [each for each in scored if scored[-1][0] - each[0] <= FATIGUE_SPAN]
    if len(spell) < FATIGUE_NEEDS:
        return
    at, path, _ = spell[-1]
    is_ours = any(each.note.path == path for each in material.sitting.decisions)
    scores, half = [score for *_, score in spell], len(spell) // 2
    first, last = mean(scores[:half]), mean(scores[-half:])
    if round(first - last, 6) >= FATIGUE_DROP and (
        is_ours or material.sitting.closed - at <= FATIGUE_SPAN
    ):
        said = tr(
            "Over {n} decisions in a day, the average score fell from {first:.1f} to {last:.1f}.",
            n=len(spell),
            first=first,
            last=last,
        )
        yield FiredTrigger(DreamTrigger.FATIGUE, said, (path,))


def _drift(material: Material) -> Iterator[FiredTrigger]:
    for each in drifting(material):
        against, for_ = (len(_marks(material, each, side, DRIFT_DAYS)) for side in _SIDES)
        said = tr(
            "In {days} days, {against} decisions went against {name}, and {n} for it.",
            days=DRIFT_DAYS,
            against=against,
            name=each.name,
            n=for_,
        )
        yield FiredTrigger(DreamTrigger.DRIFT, said, (SOUL,))


def _stale(material: Material) -> Iterator[FiredTrigger]:
    for note, promise in _promises(material):
        said = tr(
            "“{promise}” dates from {day}, and nothing has followed.",
            promise=one_line(promise, QUOTE_CHARS),
            day=day_of(note),
        )
        yield FiredTrigger(DreamTrigger.STALE, said, (note.path,))


def _promises(material: Material) -> Iterator[tuple[Note, str]]:
    def is_old(note: Note) -> bool:
        return (material.today - (day_of(note) or material.today)).days >= STALE_DAYS

    for note in material.past_decisions:
        if (
            note.fields.word("status") == "decided"
            and is_old(note)
            and not _acted_on(material, note)
        ):
            yield note, note.title
    items = [
        (note, item) for note in material.sessions for item in note.fields.children("action_items")
    ]
    # A summary is never edited, so what became of its items is told by tasks and later summaries.
    told = [task.title for task in material.tasks if _is_taken_up(task)]
    told += (item.text("text") for _, item in items if item.word("status") not in ("pending", ""))
    for note, item in items:
        is_due = is_old(note) and (item.day("deadline") or material.today) <= material.today
        if (said := item.text("text")) and is_due and not any(repeats(said, it) for it in told):
            told.append(said)
            yield note, item.text("text")


def _repeated(material: Material) -> Iterator[FiredTrigger]:
    groups: list[tuple[str, list[Note]]] = []
    for note in material.past_decisions:
        subject = note.fields.text("question") or note.title
        if group := next((notes for known, notes in groups if repeats(subject, known)), None):
            group.append(note)
        else:
            groups.append((subject, [note]))
    for _, notes in groups:
        if len(notes) >= REPEATS and not any(_acted_on(material, note) for note in notes):
            said = tr(
                "“{subject}” has come up {n} times, and nothing has been done about it.",
                subject=one_line(notes[0].title, QUOTE_CHARS),
                n=len(notes),
            )
            yield FiredTrigger(
                DreamTrigger.REPEATED, said, tuple(note.path for note in notes[:REPEATS])
            )


def _acted_on(material: Material, decision: Note) -> bool:
    fields, name = decision.fields, decision.stem
    if fields.word("outcome") in ("good", "neutral", "bad") or fields.word("status") == "reversed":
        return True
    return any(
        _is_taken_up(task) and any(f"{name}{end}" in task.text for end in ("]]", "|", "#", ".md"))
        for task in material.tasks
        if name in task.text
    )


def _is_taken_up(task: Note) -> bool:
    return task.fields.word("status") not in ("todo", "")


def _marks(material: Material, dimension: Dimension, side: Side, days: int) -> Sequence[Mark]:
    return [
        mark
        for mark in dimension.marks
        if mark.side == side and recent.within(mark.day, material.today, days)
    ]


MAX_LINKED = 50  # wiki entries whose links are looked up
MAX_NAMED = 10


class LooseEnds(NamedTuple):
    number: int
    lines: list[str]  # one for each kind
    paths: list[str]  # of the notes that those name


def loose_ends(material: Material) -> LooseEnds:
    workspace, today = material.workspace, material.today
    inbox = workspace.privacy.public(
        recent.newest(workspace, [*{"inbox", workspace.layout.inbox(), TO_PROCESS}])
    )
    tasks = [
        each for each in material.tasks if each.fields.word("status") not in ("done", "cancelled")
    ]
    tasks = workspace.privacy.public(tasks)
    entries = [note for note in material.changed if is_entry(workspace.tree, note.path)][
        :MAX_LINKED
    ]
    kinds = {
        tr("Waiting in the inbox"): [
            note for note in inbox if (note.fields.day("defer_until") or today) <= today
        ],
        tr("Tasks past their date"): [
            note for note in tasks if (note.fields.day("due_date", "due") or today) < today
        ],
        tr("Notes with late tasks"): list(
            {it.path: note for it, note in material.pressing if (it.due or today) < today}.values()
        ),
        tr("Tasks with the same title"): _twins(tasks),
        tr("Wiki entries with no links"): [it for it in entries if _is_orphan(workspace.index, it)],
    }
    lines = [
        f"**{kind}** ({len(notes)}): "
        + ", ".join(wikilink(note.path) for note in notes[:MAX_NAMED])
        + "…" * (len(notes) > MAX_NAMED)
        for kind, notes in kinds.items()
        if notes
    ]
    named = [note.path for notes in kinds.values() for note in notes[:MAX_NAMED]]
    return LooseEnds(sum(map(len, kinds.values())), lines, named)


def _is_orphan(index: Index, note: Note) -> bool:
    """A report that lists it, such as the last dream, does not make it any less of one."""
    if links_in(note):
        return False
    return not any(is_own(index.tree, edge.source) for edge in index.links_to(note.path))


def _twins(tasks: Iterable[Note]) -> list[Note]:
    by_title = defaultdict(list)
    for task in tasks:
        by_title[as_word(task.title)].append(task)
    return [task for same in by_title.values() if len(same) > 1 for task in same]
