"""What a turn is told of what has been learned."""

from collections.abc import Iterator, Sequence

from engine.agents.brief import Passages
from engine.memory.claims import BELIEFS, Belief
from engine.memory.occasion import Occasion
from engine.memory.statements import reverses
from engine.workspace.errors import EXPLAINED
from engine.workspace.guards.prompt import Passage
from engine.workspace.workspace import Workspace
from vault import amending
from vault.document import Document
from vault.markdown import unescaped

SHOWN = 10
MIN_CONFIDENCE = 0.5
BUDGET = 1200  # characters
REGIONS = {"USER": "user_model", "SELF": "self_model", "MEMORY": "durable_memory"}


def in_prompt(held: Sequence[Belief]) -> list[Belief]:
    """What they said comes before any inference, and hides one that goes against it."""
    stated = [each for each in held if each.stands and each.source == "explicit"]

    def is_overruled(belief: Belief) -> bool:
        return belief.source == "inferred" and any(
            each.id in belief.lost_to or reverses(each.text, belief.text) for each in stated
        )

    sure = (each for each in held if each.stands and each.confidence >= MIN_CONFIDENCE)
    ranked = sorted(
        sure, key=lambda it: (it.source == "explicit", it.confidence, it.last_seen), reverse=True
    )
    chosen: list[Belief] = []
    room = BUDGET
    for belief in ranked:
        if len(chosen) < SHOWN and (size := len(_line(belief))) < room and not is_overruled(belief):
            chosen.append(belief)
            room -= size + 1
    return chosen


def for_turn(workspace: Workspace, _: Occasion) -> Passages:
    try:
        chosen = in_prompt(BELIEFS.public(workspace))
    except EXPLAINED:
        return ()  # the turn goes on without them; reflection and /beliefs say what is wrong
    text, origins = (
        "\n".join(map(_line, chosen)),
        tuple(it for each in chosen for it in each.origins),
    )
    return (Passage("beliefs", text, BELIEFS.path, origins=origins),) if chosen else ()


def amended(workspace: Workspace, _: Occasion) -> Passages:
    """The lines that amendments added, the latest first. Homie's files are sent whole anyway."""
    return () if workspace.layout.keeps_identity_at_root else tuple(_amended(workspace))


def _amended(workspace: Workspace) -> Iterator[Passage]:
    for target, region in REGIONS.items():
        note = workspace.tree.note(amending.path_of(workspace.layout, target))
        if note and not note.problem and amending.HEADING in note.text:
            items = reversed(amending.items(Document(note.path, note.text.encode())))
            ours = (it for it in items if it.section in (amending.HEADING, amending.EARLIER))
            yield Passage(region, "\n".join(f"- {unescaped(it.text)}" for it in ours), note.path)


def _line(belief: Belief) -> str:
    if belief.source == "explicit":
        return f"- They said, {belief.last_seen}: {belief.text}"
    return f"- Only inferred, in their voice: {belief.text}"
