"""The one step of a summary's run or of a handoff's."""

from collections.abc import Iterator
from contextlib import contextmanager

from engine.agents.providers.spending_caps import CapError
from engine.memory.kinds import CARRY
from engine.runs.events import StepQueued
from engine.runs.recorder import Recorder
from engine.workspace.errors import EXPLAINED, UserError, explain


@contextmanager
def carrying(recorder: Recorder, step: str, if_it_fails: str) -> Iterator[None]:
    """`if_it_fails` says what the failure means for the user, ahead of its cause."""
    recorder.enter(CARRY)
    recorder.emit(StepQueued(step=step, role="archiver"))
    try:
        yield
    except CapError as cap:
        raise CapError(f"{if_it_fails} {cap}", hint=cap.hint) from None
    except EXPLAINED as error:
        reason, hint = explain(error)
        recorder.fail(step, UserError(f"{if_it_fails} {reason}", hint=hint))
