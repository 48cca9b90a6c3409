"""A turn's context: all that it is told from memory, in regions that have an order and a budget."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from engine.agents.brief import Passages
from engine.agents.providers.context_fit import CUT_MARK
from engine.memory.continuity.opening import opening_context
from engine.memory.facts.beliefs import prompting
from engine.memory.occasion import Occasion
from engine.memory.pages.knowledge.dossiers import dossiers_for
from engine.memory.skills import use as skills
from engine.workspace.guards.prompt import Passage
from engine.workspace.guards.secrets import mask
from engine.workspace.settings import all_keys
from engine.workspace.text import one_line
from engine.workspace.workspace import Workspace

CHARS_PER_TOKEN = 4
# In tokens, in the order that they are sent. Any other label comes first, and is never cut.
BUDGETS = {
    "identity": 1500,
    "self_model": 400,
    "user_model": 1000,
    "beliefs": 300,
    "durable_memory": 2000,
    "working_memory": 600,
    "continuity": 500,
    "dossier": 750,
    "skills": 500,
}
REPEATED = 0.8  # of a text. The rest may be a heading that only one of the two was given


def budgeted(passages: Iterable[Passage], sent: Iterable[Passage]) -> tuple[Passage, ...]:
    """Within a region the first passages are kept. What `sent` already says is left out."""
    order = {label: n for n, label in enumerate(BUDGETS)}
    room = {label: tokens * CHARS_PER_TOKEN for label, tokens in BUDGETS.items()}
    earlier, kept = list(sent), list[Passage]()
    for each in sorted(passages, key=lambda it: order.get(it.label, -1)):
        if each.label not in room or each.essential:
            kept.append(each)
        elif room[each.label] >= 0 and not is_repeat(each.source, each.text, [*earlier, *kept]):
            kept.append(replace(each, text=_within(each.text, room[each.label])))
            room[each.label] -= len(each.text)
    return tuple(kept)


def is_repeat(source: str | None, text: str, sent: Iterable[Passage]) -> bool:
    """By its text: two regions may well quote different parts of one note."""
    said = one_line(" ".join(each.text for each in sent if source and each.source == source))
    lines = [*map(one_line, text.splitlines())] if said else []
    repeated = sum(len(line) for line in lines if line in said)
    return bool(repeated) and repeated >= REPEATED * sum(map(len, lines))


def _within(text: str, room: int) -> str:
    if len(text) <= room:
        return text
    # Masked before it is cut: half a key would no longer be recognised as one.
    kept = mask(text[: room + max(BUDGETS.values()) * CHARS_PER_TOKEN], all_keys())[: room + 1]
    return (kept.rpartition("\n")[0] or kept[:room]) + CUT_MARK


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
