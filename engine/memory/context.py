"""The context of a turn: all that it is told from memory, beside the user's words."""

from collections.abc import Callable

from engine.agents.brief import Passages
from engine.memory.continuity.opening import opening_context
from engine.memory.facts.beliefs import prompting
from engine.memory.occasion import Occasion
from engine.memory.pages.knowledge.dossiers import dossiers_for
from engine.memory.regions import budgeted
from engine.memory.skills import use as skills
from engine.workspace.guards.prompt import Passage
from engine.workspace.workspace import Workspace

# Each labels its passages with the name of their region.
SOURCES: tuple[Callable[[Workspace, Occasion], Passages], ...] = (
    opening_context,
    dossiers_for,
    skills.listing,
    prompting.for_turn,
    prompting.amended,
)


def gather(
    workspace: Workspace,
    occasion: Occasion,
    sent: Passages = (),
    failed: Callable[[Exception], None] | None = None,
) -> Passages:
    """Without what is `sent` anyway. Given `failed`, a source that raises is reported to it."""
    found: list[Passage] = []
    for source in SOURCES:
        try:
            found += source(workspace, occasion)
        except Exception as error:
            if not failed:
                raise
            failed(error)
    # The gate would drop private notes too, but only once they had used up a budget.
    hidden = set(filter(workspace.privacy.hides_file, {it.source for it in found if it.source}))
    return budgeted((each for each in found if each.source not in hidden), sent)
