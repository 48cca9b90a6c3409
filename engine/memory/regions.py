"""A prompt's regions: their order, their budgets, and saying nothing twice."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from engine.agents.providers.context_fit import CUT_MARK
from engine.workspace.guards.prompt import Passage
from engine.workspace.guards.secrets import mask
from engine.workspace.settings import all_keys
from engine.workspace.text import one_line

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
    lines = list(_lines(text)) if said else []
    repeated = sum(len(line) for line in lines if line in said)
    return bool(repeated) and repeated >= REPEATED * sum(map(len, lines))


def _lines(text: str) -> Iterator[str]:
    return map(one_line, text.splitlines())


def _within(text: str, room: int) -> str:
    if len(text) <= room:
        return text
    # Masked before it is cut: half a key would no longer be recognised as one.
    kept = mask(text[: room + max(BUDGETS.values()) * CHARS_PER_TOKEN], all_keys())[: room + 1]
    return (kept.rpartition("\n")[0] or kept[:room]) + CUT_MARK
