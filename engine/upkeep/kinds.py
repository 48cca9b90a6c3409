"""Upkeep's kinds of run. Reading a journal imports this, so it imports no handler."""

from engine.memory.kinds import Period
from engine.runs.kinds import RunKind
from engine.runs.requests import Request
from engine.runs.stages import PROPOSE, UPKEEP, Stage
from engine.workspace.text import series, term, tr


class Upkeep(Request, frozen=True, tag="upkeep"):
    jobs: tuple[str, ...]

    @property
    def title(self) -> str:
        return tr("Upkeep: {jobs}", jobs=series(map(term, self.jobs)))


class ProcessInbox(Request, frozen=True, tag="inbox"):
    @property
    def title(self) -> str:
        return tr("Process the inbox")


class Close(Request, frozen=True, tag="close"):
    session: str
    runs: tuple[str, ...]  # oldest first

    @property
    def title(self) -> str:
        return tr("Close of {id}", id=self.session)


class PeriodReview(Request, frozen=True, tag="review"):
    period: Period

    @property
    def title(self) -> str:
        return tr("Review of the {period}", period=term(self.period))


SORT, LOOK_BACK = Stage("sort", stands_alone=True), Stage("look-back")
GATHER, EXTRACT, DREAM, CHECKLIST = map(Stage, ("gather", "extract", "dream", "checklist"))


JOBS = RunKind(
    "jobs",
    Upkeep,
    "engine.upkeep.jobs.batch:run_jobs",
    stages=(UPKEEP,),
    total=lambda run: len(run.asked(Upkeep).jobs),
)
INBOX = RunKind(
    "inbox", ProcessInbox, "engine.upkeep.inbox.process:process_inbox", stages=(SORT, PROPOSE)
)
CLOSE = RunKind(
    "close",
    Close,
    "engine.upkeep.session.closing:close",
    stages=(GATHER, EXTRACT, DREAM, CHECKLIST),
    expected={GATHER: 1, EXTRACT: 4, DREAM: 1},
    needs_steps="all",
    cites_notes=True,
    author="archiver",
    on_the_board=True,
)
PERIOD_REVIEW = RunKind(
    "review", PeriodReview, "engine.upkeep.session.review:look_back", stages=(LOOK_BACK,)
)
