"""The briefing, as the console shows it."""

from engine.memory.closed_session import Part
from engine.runs.store import RunStore
from engine.runs.transcript import Message
from engine.upkeep import briefing
from engine.upkeep.session import opening
from engine.workspace.text import paragraphs, tr
from engine.workspace.workspace import Workspace


def greeting(workspace: Workspace, since: float | None, key: str) -> Message | None:
    """In a few lines, if it has anything to say. `key` opens the whole of it."""
    if not (parts := briefed(workspace, since)):
        return None
    has_more = any(len(part.lines) > 1 for part in parts)
    more = f"*{tr('{key} has the rest.', key=key)}*" if has_more else ""
    return spoken(workspace, paragraphs(briefing.in_brief(parts), more))


def briefed(workspace: Workspace, since: float | None) -> list[Part]:
    # A store of its own, because this is read in a thread while the console polls its runs.
    return opening.brief(workspace, since, RunStore(workspace.state).recent())


def spoken(workspace: Workspace, markdown: str) -> Message:
    return Message(workspace.theme.title("retrospective"), markdown, markdown=True, wikilinks=True)
