"""What the vault has to say about a message, cut into passages that remember their source."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from engine.agents.brief import Passages
from engine.cabinet.deliberation.briefs import TREND_NEEDS
from engine.cabinet.deliberation.scoring import VETO_MEMORY
from engine.memory import dream
from engine.memory.budget.totals import Totals, totals
from engine.memory.pages.wiki import methods
from engine.memory.strategy import downstream
from engine.rules.approvals.drafts import redact
from engine.runs.requests import Ask
from engine.runs.stages import ADVICE
from engine.runs.state import Run
from engine.runs.store import RunStore
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import one_line, tr
from engine.workspace.workspace import Workspace
from vault import records, soul
from vault.comments import uncommented
from vault.index.words import long_tokens
from vault.notes import Note
from vault.projects import Project
from vault.wiki import wiki

OPENING_CHARS = 800  # of an earlier decision, whose verdict comes first
MAX_WIKI = 15
STRONG_VALUE = 0.6


@dataclass(frozen=True)
class Present:
    """Who the user is and what they are working on."""

    owner: Passages
    dimensions: tuple[soul.Dimension, ...]
    soul_prose: Passages
    patterns: Passages
    projects: Passages
    flows: Passages
    strategic_map: Passages
    salient: Passages = ()  # looked up for one decision
    record: Passages = ()  # likewise
    money: Totals = field(default_factory=Totals)

    def values(self, floor: float = soul.SECONDARY) -> Passages:
        held = (_value(each) for each in self.dimensions if each.confidence >= floor)
        return *held, *self.soul_prose

    @property
    def for_domains(self) -> Passages:
        return self.owner + self.projects + self.record

    @property
    def everything(self) -> Passages:
        parts = (self.values(), self.patterns, self.projects, self.flows, self.strategic_map)
        return sum(parts, self.owner) + self.money.passages + self.salient


@dataclass(frozen=True)
class Past:
    """What the user has decided, learned and been told. Slower to read than the present."""

    wiki: Passages
    decisions: Passages
    vetoes: tuple[int, ...]
    advice: Passages
    follow_through: str
    methods: Passages
    noticed: Mapping[str, Passages]  # by the last dreams, for each role that should know


def own_words(ask: Ask, run: Run) -> Passages:
    """What the user said, without the router's side of it."""
    added = (ask.context, *(step.answer or "" for step in run.questions))
    return (
        Passage("their_message", ask.text, essential=True),
        options(ask),
        *(Passage("they_added", text, essential=True) for text in added),
    )


def options(ask: Ask) -> Passage:
    lettered = (f"{letter}: {option}" for letter, option in zip("ABC", ask.options, strict=False))
    return Passage("their_options", "\n".join(lettered), essential=True)


def read_present(workspace: Workspace, project: Project | None) -> Present:
    def shared(*paths: str) -> list[Note]:
        return workspace.privacy.public(map(workspace.tree.note, paths))

    chosen = [project] if project else [each for each in workspace.projects() if each.active]
    projects = [each for each in chosen if not workspace.privacy.hides(each.note)]
    souls = shared(soul.SOUL) if "soul" in workspace.layout.keeps else []
    dimensions = tuple(each for note in souls for each in soul.dimensions(note))
    return Present(
        owner=_whole("about_them", shared(*workspace.layout.profile_paths())),
        dimensions=dimensions,
        soul_prose=() if dimensions else _whole("their_values", souls),
        patterns=tuple(
            Passage("their_patterns", note.body, note.path) for note in shared(records.PATTERNS)
        ),
        projects=tuple(Passage("projects", _project(each), each.note.path) for each in projects),
        flows=downstream(workspace, project),
        strategic_map=_whole("strategic_map", shared(records.STRATEGIC_MAP)),
        money=totals(workspace),
    )


def _advice_in_runs(workspace: Workspace, decisions: Iterable[Note]) -> Passages:
    """Where it is not filed apart, this machine's journals still have it."""
    if not workspace.layout.writes_little:
        return ()
    paths = {note.fields.text("run"): note.path for note in decisions}
    store = RunStore(workspace.state)
    runs = store.read(it for it in store.ids() if it in paths)
    steps = ((run, step) for run in runs for step in run.finished(ADVICE))
    return tuple(Passage("your_earlier_reports", step.text, paths[run.id]) for run, step in steps)


def read_past(workspace: Workspace, text: str, *, without_run: str) -> Past:
    tree, asked = workspace.tree, set(long_tokens(text))
    decided = records.decisions(tree)
    # Advice is filed apart from its decision, and is as private as that is.
    withheld = {note.fields.text("run") for note in decided if workspace.privacy.hides(note)}
    withheld = (withheld | {without_run}) - {""}

    def earlier(notes: Iterable[Note]) -> list[Note]:
        return [
            note
            for note in workspace.privacy.public(notes)
            if note.fields.text("run") not in withheld
        ]

    decisions = earlier(decided)[:VETO_MEMORY]
    trusted = (each.note for each in wiki(tree) if each.confidence in ("likely", "certain"))
    nearest = sorted(trusted, key=lambda note: -len(asked.intersection(long_tokens(note.title))))
    statuses = [
        task.fields.word("status") for task in workspace.privacy.public(records.tasks(tree))
    ]
    done = statuses.count("done")
    return Past(
        wiki=tuple(
            Passage("their_wiki", f"- {note.title}", note.path)
            for note in workspace.privacy.public(nearest[:MAX_WIKI])
        ),
        decisions=tuple(
            Passage("past_decisions", _decision(note), note.path) for note in decisions
        ),
        vetoes=tuple(int(note.fields.number("veto_count") or 0) for note in decisions),
        advice=_whole(
            "your_earlier_reports",
            earlier(records.advisor_reports(tree, limit=TREND_NEEDS + 1))[:TREND_NEEDS],
        )
        or _advice_in_runs(workspace, decisions[:TREND_NEEDS]),
        follow_through=tr(
            "{done} of {total} tasks are done ({share:.0%}).",
            done=done,
            total=len(statuses),
            share=done / len(statuses),
        )
        if statuses
        else "",
        methods=methods.confirmed(workspace),
        noticed={it: dream.for_roles(workspace, it) for it in ("advisor", "planner", "reviewer")},
    )


def _whole(label: str, notes: Iterable[Note]) -> Passages:
    return tuple(Passage(label, note.body, note.path) for note in notes)


def _value(dimension: soul.Dimension) -> Passage:
    parts = [f"- {dimension.name} ({dimension.tier}, confidence {dimension.confidence:g})."]
    for label, text in (("In practice", dimension.what_is), ("Their aim", dimension.should_be)):
        if text:
            parts.append(f"{label}: {one_line(text)}")
    return Passage("their_values", " ".join(parts), soul.SOUL)


def _project(project: Project) -> str:
    facts = filter(None, (project.note.fields.text("status"), project.role))
    return f"## {project.name} ({'; '.join(facts)})\n{project.note.body.strip()}"


def _decision(note: Note) -> str:
    facts = (f"{key} {note.fields.text(key)}" for key in ("status", "score", "outcome"))
    opening = one_line(redact(uncommented(note.body)), OPENING_CHARS)
    return f"- {records.day_of(note)} {note.title} ({', '.join(facts)}): {opening}"
