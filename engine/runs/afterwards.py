"""Work that a finished turn gives rise to."""

from pathlib import Path

from engine.events.recorder import Recorder
from engine.events.state import Run
from engine.events.types import LearnSkill, RunStarted
from engine.providers.client import Slots
from engine.runs.execute import execute
from engine.runs.store import RunStore
from engine.skills.learning import is_worth_a_skill


async def follow_up(turn: Run, vault: Path, state: Path, slots: Slots) -> None:
    """In a run of its own, so that the answer neither waits for it nor shares its failure."""
    if not is_worth_a_skill(turn):
        return
    store = RunStore(state)
    start = RunStarted(
        run_id=store.new_id(),
        request=LearnSkill(turn.id),
        model=turn.model,
        theme=turn.start.theme,
        roles=turn.roles,
        conversation=turn.start.conversation,
        locality=turn.start.locality,
    )
    with store.create(start) as journal:
        await execute(Recorder(store.run(start.run_id), journal.append), vault, state, slots)
