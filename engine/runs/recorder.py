"""How running code adds to its run."""

from collections.abc import Callable, Sequence

from engine.runs.events import Event, StageEntered, StepFailed
from engine.runs.stages import NEXT, IllegalStageError, Stage
from engine.runs.state import Run
from engine.workspace.errors import explain


class Recorder:
    """Writes events down, then folds them, so the code that runs sees what its watchers see."""

    def __init__(self, run: Run, write: Callable[[Sequence[Event]], None]) -> None:
        self.run = run
        self._write = write

    def emit(self, *events: Event) -> None:
        """Record events together: a crash does not come between them."""
        self._write(events)
        for event in events:
            self.run.apply(event)

    def enter(self, stage: Stage) -> None:
        if stage not in NEXT.get(self.run.stage, ()):
            raise IllegalStageError(f"{self.run.stage} cannot lead to {stage}")
        self.emit(StageEntered(stage=stage))

    def fail(self, step: str, error: Exception, *also: Event) -> None:
        reason, hint = explain(error)
        self.emit(StepFailed(step=step, reason=reason, hint=hint), *also)
