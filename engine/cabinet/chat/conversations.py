"""A conversation is the runs that name it. Nothing else is stored, so nothing else can be lost."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING

from msgspec.structs import replace

from engine.cabinet.runner import Runner
from engine.memory.kinds import HandOff, Summarise
from engine.runs.events import RunStarted
from engine.runs.kinds import kind_of
from engine.runs.requests import Ask, UserRequest, of_type
from engine.runs.stages import DOMAINS
from engine.runs.state import Run
from engine.runs.store import RECENT, RunStore
from engine.runs.turns import answer_of, as_turn, sources_of
from engine.workspace.errors import UsageError, UserError
from engine.workspace.text import one_line, paragraphs, tr
from engine.workspace.workspace import Workspace
from themes import Theme
from vault.fields import as_word
from vault.markdown import callout, literal

if TYPE_CHECKING:
    from engine.memory.continuity.watchdog import Context

UNSUMMARISED = timedelta(days=7)  # how far back turns are still summarised
LOOK_BACK = 200  # turns; with handoffs turned on, a context never holds so many


@dataclass(frozen=True, slots=True)
class ConversationSummary:
    id: str
    title: str
    messages: int
    last: float


def listed(store: RunStore, limit: int | None = None) -> list[ConversationSummary]:
    """The one last spoken in comes first. `limit` is how many runs to look back over."""
    said: dict[str, list[tuple[RunStarted, UserRequest]]] = {}
    for start, request in of_type(UserRequest, store.starts(limit)):
        if kind_of(request).in_conversations:
            said.setdefault(start.conversation, []).append((start, request))
    return [
        ConversationSummary(id_, one_line(turns[-1][1].text, 80), len(turns), turns[0][0].at)
        for id_, turns in said.items()
    ]


def latest(store: RunStore) -> str | None:
    return next((each.id for each in listed(store, RECENT)), None)


def find(store: RunStore, text: str) -> str:
    """By its id, the end of its id, or `last`."""
    ids = [each.id for each in listed(store)]
    found = ids[:1] if text == "last" else [each for each in ids if text and each.endswith(text)]
    if len(found) != 1:
        raise UsageError(
            tr("{id!r} does not name one conversation.", id=text),
            hint=tr("See `lifeos-tui conversations list`."),
        )
    return found[0]


def runs_of(store: RunStore, id_: str | None, limit: int | None = None) -> list[Run]:
    """Newest first."""
    return store.read(each.run_id for each in store.starts(limit) if each.conversation == id_)


def context_of(store: RunStore, id_: str | None, without: str = "") -> "Context":
    from engine.memory.continuity.watchdog import Context  # not needed until something is said

    ids = store.ids()
    since = ids.index(id_) + 1 if id_ in ids else None  # its id is that of its first run
    starts = [start for start in store.starts(since) if start.conversation == id_]
    handoffs = store.read_type(HandOff, starts)
    safe = (it for run, it in of_type(HandOff, handoffs) if run.status == "completed")
    covered = {run_id for it in safe for run_id in it.runs}
    covered |= {without, *(ask.replaces for _, ask in of_type(Ask, starts))}
    said = [it.run_id for it in starts if it.request.in_own_words][:LOOK_BACK]
    turns = store.read(run_id for run_id in said if run_id not in covered)
    return Context(sorted(handoffs + turns, key=lambda run: run.id), starts[-1].at if starts else 0)


def in_context(ask: Ask, earlier: Sequence[Run], store: RunStore, theme: Theme) -> Ask:
    """`ask` with what it follows from. `earlier` is its conversation, newest first."""
    if earlier:
        ask = context_of(store, earlier[0].start.conversation, ask.replaces).given_to(ask)
    # "Why did finance give 4?" means the latest decision, even in a new conversation.
    candidates = [*earlier, *(store.recent() if _names_a_domain(ask.text, theme) else ())]
    about = next((run.report.path for run in candidates if run.report and run.scores), None)
    about = next((run.report.path for run in earlier[:1] if run.report), about)
    return replace(ask, about=about)


def watch(runner: Runner, id_: str) -> Run | None:
    """The watchdog: after a turn, start a handoff if the context is full."""
    context = context_of(runner.store, id_)
    if not (runner.workspace.settings.auto_summaries and context.is_full):
        return None
    if context.is_braked:
        raise UserError(
            tr("Automatic handoffs have stopped here: three in a row failed or filled at once."),
            hint=tr("Ask for a handoff, begin a new conversation, or use a larger model."),
        )
    return runner.start(context.handoff(automatic=True), id_)


def summary_due(workspace: Workspace, store: RunStore) -> Summarise | None:
    """For the turns, in any conversation, that the daily log does not have yet."""
    from engine.memory.continuity.checkpoints import Checkpoints

    starts = store.starts_since(workspace.now() - UNSUMMARISED)
    ids = [start.run_id for start in reversed(starts) if start.request.is_own]
    logged = Checkpoints(workspace).logged(ids)
    fresh = [run.id for run in store.read(it for it in ids if it not in logged) if as_turn(run)]
    return Summarise(tuple(fresh)) if fresh else None


def file_answer(workspace: Workspace, runs: Sequence[Run], title: str = "") -> str:
    """Save the latest answer among `runs` as a note. Returns its path."""
    run = next((run for run in runs if as_turn(run)), None)
    if not run or run.report:
        raise UserError(
            tr("It is saved already, as {path}.", path=run.report.path)
            if run and run.report
            else tr("There is no answer to file."),
            hint=tr("Ask something first."),
        )
    from engine.rules.approvals.drafts import new_note  # not at launch
    from engine.rules.approvals.edits import make_all

    owner = run.request.project_id
    note = new_note(
        workspace,
        title or run.title,
        paragraphs(
            callout("question", tr("The question"), literal(run.request.words)), answer_of(run)
        ),
        project=next((each for each in workspace.projects() if each.id == owner), None),
        quoting=sources_of(run),
    )
    return make_all(workspace, [note], label=tr("File: {title}", title=title or run.title))[0]


def _names_a_domain(text: str, theme: Theme) -> bool:
    said = f"-{as_word(text)}-"
    names = (name for it in DOMAINS for name in (it, theme.title(it), theme.short_title(it)))
    # Chinese and Japanese put no space around a word.
    return any(
        (f"-{as_word(name)}-" if name.isascii() else as_word(name)) in said for name in names
    )
