"""Earlier turns as a model is told of them, and what privacy keeps out of that."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from engine.runs.requests import Ask, CarriedHandoff, Turn
from engine.runs.state import Run
from engine.runs.turns import as_turn, sources_of
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import counted, paragraphs, tr
from engine.workspace.workspace import Workspace
from vault.notes import Note


def whole_turn(run: Run) -> Turn | None:
    """With every word of the owner's, their answers to questions too."""
    if not (turn := as_turn(run)):
        return None
    answers = (step.answer for step in run.questions)
    return replace(turn, said=paragraphs(run.request.words, *answers))


def told(turn: Turn) -> str:
    return f"They: {turn.said}\nCabinet: {turn.answered}"


def shareable(workspace: Workspace, turns: Iterable[Turn]) -> list[Turn]:
    """An answer is as private as the notes that it drew on have since become."""
    turns = [turn for turn in turns if workspace.locality in ("", turn.locality)]
    privacy, sources = workspace.privacy, {path for turn in turns for path in turn.sources}
    hidden = {it for it in sources if privacy.hides_file(it) and not privacy.has_only_moved(it)}
    return [it for it in turns if hidden.isdisjoint(it.sources) and not privacy.hides_work(it.run)]


def quoted(label: str, turn: Turn) -> Passage:
    return Passage(label, told(turn), origins=(turn.run,))


def projects_of(workspace: Workspace, runs: Sequence[Run]) -> list[str]:
    """What is said in a project is as private as the project's own note."""
    ids = {run.request.project_id for run in runs} - {None}
    return [each.note.path for each in (workspace.projects() if ids else ()) if each.id in ids]


def drawn_from(workspace: Workspace, runs: Sequence[Run]) -> tuple[str, ...]:
    """The notes that were looked up for `runs`, or for the turns that they were shown."""
    earlier = (path for run in runs for before in _shown(run) for path in before.sources)
    own = (path for run in runs for path in sources_of(run))
    return tuple(sorted({*earlier, *own, *projects_of(workspace, runs)}))


def confines(workspace: Workspace, runs: Sequence[Run]) -> tuple[bool, tuple[str, ...]]:
    """Whether what is written of `runs` is private, and its localities."""
    privacy, notes = workspace.privacy, _notes(workspace, drawn_from(workspace, runs))
    places = {run.start.locality for run in runs}
    places.update(before.locality for run in runs for before in _shown(run))
    places.update(name for note in notes for name in privacy.localities(note))
    return any(map(privacy.is_private, notes)), tuple(sorted(places - {""}))


def _shown(run: Run) -> list[Turn | CarriedHandoff]:
    """An answer may be repeating any of these."""
    if not isinstance(ask := run.request, Ask):
        return []
    shown: list[Turn | CarriedHandoff] = [*ask.history, *([ask.handoff] if ask.handoff else [])]
    return [it for it in shown if run.start.locality in ("", it.locality)]


def usable(workspace: Workspace, handoff: CarriedHandoff | None) -> CarriedHandoff | None:
    if not handoff or workspace.locality not in ("", handoff.locality):
        return None
    privacy = workspace.privacy
    hidden = privacy.hides_source(*handoff.sources) or privacy.hides_work(handoff.run)
    return None if hidden else handoff


def _notes(workspace: Workspace, paths: Iterable[str]) -> list[Note]:
    """Unlike the gate, this lets a note go: moving one must not cost a whole handoff."""
    return [workspace.tree.note(path) or Note(path) for path in paths]


def earlier(workspace: Workspace, ask: Ask) -> Iterator[Passage]:
    if handoff := usable(workspace, ask.handoff):
        yield Passage("handoff", handoff.text, origins=(handoff.run,))
    for turn in shareable(workspace, ask.history):
        yield quoted("earlier_conversation", turn)


def missing(workspace: Workspace, ask: Ask) -> str:
    """What the model is not being shown of its conversation, for the user."""
    notices = []
    if ask.left_out:
        turns = counted(ask.left_out, "earlier turn")
        notices.append(tr("No room for {turns}. A handoff would carry them over.", turns=turns))
    if withheld := len(ask.history) - len(shareable(workspace, ask.history)):
        turns = counted(withheld, "earlier turn")
        notices.append(tr("Left out for privacy, or as a note has gone: {turns}.", turns=turns))
    if ask.handoff and not usable(workspace, ask.handoff):
        notices.append(tr("The handoff is left out for privacy. Its file stays as it is."))
    return " ".join(notices)
