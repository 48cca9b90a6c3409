"""How running code adds to its run."""

from collections.abc import Callable, Sequence

from engine.runs.events import Event, StageEntered, StepFailed
from engine.runs.stages import IllegalStageError, Stage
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
        if not self.run.spec.leads(self.run.stage, stage):
            raise IllegalStageError(f"{self.run.stage.name} cannot lead to {stage.name}")
        self.emit(StageEntered(stage=stage.name))

    def fail(self, step: str, error: Exception, *also: Event) -> None:
        reason, hint = explain(error)
        self.emit(StepFailed(step=step, reason=reason, hint=hint), *also)
