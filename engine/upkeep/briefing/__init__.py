"""Where things stand today. It is counted from files, asks no model and writes nothing."""

from collections.abc import Sequence

from engine.memory.agenda import agenda
from engine.memory.closed_session import Part
from engine.memory.dream import seen
from engine.memory.soul import health
from engine.memory.strategy import overview
from engine.upkeep.briefing.parts import carried_over, compliance, focus, project_work
from engine.workspace import threads
from engine.workspace.text import paragraphs, tr
from engine.workspace.workspace import Workspace
from vault.markdown import bullets


def gather(workspace: Workspace, *news: Part) -> list[Part]:
    """The parts that have something to say, the most pressing first."""
    workspace.tree.check()
    found = threads.current(workspace)
    theirs = carried_over(workspace), project_work(workspace, found)
    parts = (
        *news,
        focus(workspace, found),
        *agenda.briefing(workspace),
        *theirs,
        *standing(workspace),
    )
    return [part for part in parts if part.lines]


def standing(workspace: Workspace) -> list[Part]:
    """The parts that the daily-briefing job files too."""
    return [
        *overview.briefing(workspace),
        compliance(workspace),
        seen.briefing(workspace),
        health.briefing(workspace),
    ]


def in_full(parts: Sequence[Part]) -> str:
    return paragraphs(*(f"## {part.heading}\n\n{bullets(part.lines)}" for part in parts))


def in_brief(parts: Sequence[Part]) -> str:
    """The first line of each part, for a chat pane that has eighteen."""

    def line(part: Part) -> str:
        more = f" *{tr('(+{n})', n=len(part.lines) - 1)}*" if len(part.lines) > 1 else ""
        return f"**{tr('{label}:', label=part.heading)}** {part.lines[0]}{more}"

    return bullets(map(line, parts))
