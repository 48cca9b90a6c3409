"""A run as one turn of a conversation: what was said, and what it came to."""

from engine.runs.requests import Turn
from engine.runs.stages import CLARIFY, DOMAINS, FRAMING, RECALL
from engine.runs.state import Run
from engine.workspace.text import one_line
from vault.markdown import unescaped

TURN_CHARS = 2000
MIN_TOOL_CALLS = 5  # for a skill to be offered
USE_SKILL, ATTACH = "use_skill", "attach"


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
    files = tuple(it for used in run.tools if used.tool == ATTACH for it in used.files)
    proposals = tuple(used.proposal for used in run.tools if used.proposal)
    start = run.start
    return Turn(said, answer, sources_of(run), start.locality, start.at, run.id, files, proposals)


def is_worth_a_skill(turn: Run) -> bool:
    """Not one that followed a skill already."""
    # A repeat is no method, so it counts once. Our own look and refused calls are not told.
    calls = {used.told: used.tool for used in turn.tools if used.told and not used.failed}
    return turn.kind == "chat" and len(calls) >= MIN_TOOL_CALLS and USE_SKILL not in calls.values()
