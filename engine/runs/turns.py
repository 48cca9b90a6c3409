"""A run as one turn of a conversation: what was said, and what it came to."""

from engine.runs.requests import Turn
from engine.runs.stages import CLARIFY, DOMAINS, FRAMING, RECALL
from engine.runs.state import Run
from engine.workspace.text import one_line
from vault.markdown import unescaped

TURN_CHARS = 2000


def answer_of(run: Run) -> str:
    """What a completed run came to, in Markdown."""
    return run.report.summary if run.report else list(run.steps.values())[-1].text


def sources_of(run: Run) -> tuple[str, ...]:
    """A decision's note stands for its evidence, which is too much for all of it to stay put."""
    gathered = (FRAMING, CLARIFY, *DOMAINS) if run.report else ()
    own = (it for it in run.tools if it.tool != RECALL or it.step not in gathered)
    read = (path for used in own for path in used.paths)
    return tuple(
        dict.fromkeys([*read, *([run.report.path] if run.report and run.report.path else [])])
    )


def as_turn(run: Run) -> Turn | None:
    """What a later message needs to know of this one."""
    if not run.request.in_own_words or run.is_sample or run.status != "completed":
        return None
    answer = one_line(unescaped(answer_of(run)), TURN_CHARS)
    said = one_line(run.request.words, TURN_CHARS)
    return Turn(said, answer, sources_of(run), run.start.locality, run.start.at, run.id)
