"""The fold. A run's state depends on its events alone, so live, reattached and replayed agree."""

from dataclasses import dataclass, field
from typing import Any, Literal, assert_never

from engine.runs import events as ev
from engine.runs.kinds import RunKind, kind_of
from engine.runs.requests import R, Request, of_type
from engine.runs.stages import COUNCIL, DOMAINS, PLAN, RECALL, START, Domain, Stage
from engine.workspace.text import paragraphs, series, term, tr
from themes import Theme

Status = ev.Outcome | Literal["running", "waiting", "interrupted"]
StepStatus = Literal["queued", "working", "retrying", "done", "failed", "stopped"]


def seat(theme: Theme, domain: str, *, short: bool = False) -> str:
    """A domain by its subject, then its title: a title such as CLO does not say what it is for."""
    title = theme.short_title(domain) if short else theme.title(domain)
    return f"{term(domain).capitalize()} · {title}"


@dataclass(slots=True)
class Step:
    id: str
    role: str
    stage: Stage
    name: str = ""
    status: StepStatus = "queued"
    started: float = 0
    ended: float = 0
    retry_at: float = 0
    progress: tuple[int, int] | None = None
    text: str = ""
    cut: str = ""  # the most that it had said before it broke off
    thought: str = ""
    headline: str = ""  # the outcome in a line, or the reason for a failure or a retry
    hint: str = ""
    score: int | None = None
    reply: Any = None
    path: str | None = None
    question: str = ""
    answer: str | None = None
    fallbacks: list[ev.ModelFellBack] = field(default_factory=list)

    @property
    def active(self) -> bool:
        return self.status in ("queued", "working", "retrying")

    def break_off(self, status: StepStatus) -> None:
        self.status, self.cut, self.text = status, max(self.text, self.cut, key=len), ""

    def who(self, theme: Theme) -> str:
        if self.role in DOMAINS and not self.name:
            return seat(theme, self.role)
        return self.name or term(theme.title(self.role))

    def label(self, theme: Theme) -> str:
        """Who it is, with what sets this step apart from their others."""
        who = self.who(theme)
        if self.score:
            return tr("{label}: {value}", label=who, value=f"{self.score} / 10")
        name, _, turn = self.id.rpartition("/")
        if not name or turn == "1":
            return who
        if turn.isdigit():
            return tr("{who}, round {n}", who=who, n=turn)
        return series((who, term(turn)))


@dataclass(slots=True)
class Run:
    start: ev.RunStarted
    status: Status = "running"
    stage: Stage = START
    steps: dict[str, Step] = field(default_factory=dict)
    spending: list[ev.TokensSpent] = field(default_factory=list)
    resumed: ev.RunResumed | None = None
    council: ev.CouncilConvened | None = None
    estimate: ev.CostEstimated | None = None
    tools: list[ev.ToolUsed] = field(default_factory=list)
    report: ev.ReportSaved | None = None
    end: ev.RunFinished | None = None
    version: int = 0  # grows with every change, so that a view can tell when to redraw
    _spent_before: int = 0

    def apply(self, event: ev.Event) -> None:
        self.version += 1
        match event:
            case ev.RunStarted() | ev.PlanVetoed() | ev.DomainFailed():
                pass  # each repeats, for scripts, what another event holds
            case ev.RunResumed():
                self._resume(event)
            case ev.StageEntered():
                self.stage = kind_of(self.request).stage_named(event.stage)
            case ev.StepQueued():
                self.steps[event.step] = Step(event.step, event.role, self.stage, event.name)
            case ev.StepStarted():
                step = self.steps[event.step]
                step.status, step.started, step.text = "working", event.at, ""
            case ev.TextStreamed():
                self.steps[event.step].text += event.text
            case ev.ModelThought():
                step = self.steps[event.step]
                step.thought = paragraphs(step.thought, event.text)
            case ev.StepProgressed():
                self.steps[event.step].progress = (event.done, event.total)
            case ev.StepRetrying():
                step = self.steps[event.step]
                step.break_off("retrying")
                step.headline, step.retry_at = event.reason, event.at + event.wait
            case ev.TokensSpent():
                self.spending.append(event)
            case ev.CostEstimated():
                self.estimate = event
            case ev.ModelFellBack():
                step = self.steps[event.step]
                step.break_off("queued")
                step.fallbacks.append(event)
            case ev.ToolUsed():
                self.tools.append(event)
            case ev.StepFinished():
                step = self.steps[event.step]
                step.status, step.ended, step.path = "done", event.at, event.path
                step.headline, step.text, step.reply = event.headline, event.text, event.reply
                self._outdate_after(step.stage)
            case ev.StepFailed():
                step = self.steps[event.step]
                step.break_off("failed")
                step.ended, step.headline, step.hint = event.at, event.reason, event.hint
            case ev.QuestionAsked():
                self.steps[event.step].question, self.status = event.question, "waiting"
            case ev.QuestionAnswered():
                self.questions[-1].answer = event.answer
            case ev.DomainScored():
                self.steps[event.domain].score = event.score
            case ev.CouncilConvened():
                self.council = event
            case ev.ReportSaved():
                self.report = event
            case ev.RunFinished():
                self.end = event
                self.stop(event.status)
            case _:
                assert_never(event)

    def stop(self, status: Status) -> None:
        self.version += 1
        self.status = status
        for step in self.steps.values():
            if step.active:
                step.break_off("stopped")
                step.headline = ""

    def _resume(self, event: ev.RunResumed) -> None:
        if self.end:
            self._spent_before = len(self.spending)
        self.stop("running")
        self.stage, self.resumed, self.end = START, event, None
        for domain in event.only:
            old = self.steps[domain]
            self.steps[domain] = Step(domain, domain, old.stage)
            if old.status == "done":
                self._outdate_after(old.stage)

    def _outdate_after(self, stage: Stage) -> None:
        """Forget whatever was built on a report that has just changed."""
        if stage.built_on:
            follows = kind_of(self.request).follows
            kept = (step for step in self.steps.values() if not follows(step.stage, stage))
            self.steps = {step.id: step for step in kept}
            if follows(COUNCIL, stage):
                self.council = None

    @property
    def id(self) -> str:
        return self.start.run_id

    @property
    def request(self) -> Request:
        return self.start.request

    def asked(self, shape: type[R]) -> R:
        """Its request, for the feature that knows what kind of run this is."""
        ((_, request),) = of_type(shape, [self])
        return request

    @property
    def model(self) -> str | None:
        return (self.resumed or self.start).model

    @property
    def roles(self) -> ev.Models:
        return (self.resumed or self.start).roles

    @property
    def spec(self) -> RunKind:
        kind = kind_of(self.request)
        return kind.becomes(self) if kind.becomes else kind

    @property
    def kind(self) -> str:
        return self.spec.name

    @property
    def title(self) -> str:
        return self.request.title

    @property
    def spent_lately(self) -> float:
        """Since it began, or since the user last took it up again after it had stopped."""
        return sum(each.cost or 0 for each in self.spending[self._spent_before :])

    @property
    def is_sample(self) -> bool:
        return self.request.is_sample

    @property
    def is_open(self) -> bool:
        return self.status in ("running", "waiting")

    @property
    def is_resumable(self) -> bool:
        return not self.is_open and self.status != "completed"

    @property
    def questions(self) -> list[Step]:
        return [step for step in self.steps.values() if step.question]

    @property
    def scores(self) -> dict[Domain, int]:
        steps = {domain: self.steps[domain] for domain in DOMAINS if domain in self.steps}
        return {domain: step.score for domain, step in steps.items() if step.score is not None}

    @property
    def done(self) -> int:
        return sum(step.status == "done" for step in self.steps.values())

    @property
    def total(self) -> int:
        if (spec := self.spec).total:
            return spec.total(self)
        to_come = (n for stage, n in spec.expected.items() if not self.steps_in(stage))
        return len(self.steps) + sum(to_come)

    @property
    def abreast(self) -> list[Step]:
        """The steps that work side by side."""
        return [step for step in self.steps.values() if step.stage.abreast]

    @property
    def has_scoreboard(self) -> bool:
        return bool(self.abreast or self.steps_in(PLAN))

    def evidence(self, step: str) -> dict[str, str]:
        """What was last recalled for a step, by the path of each note."""
        found = [it for it in self.tools if (it.step, it.tool) == (step, RECALL)][-1:]
        return {k: v for it in found for k, v in zip(it.paths, it.extracts, strict=True)}

    def steps_in(self, *stages: Stage) -> list[Step]:
        return [step for step in self.steps.values() if step.stage in stages]

    def finished(self, *stages: Stage) -> list[Step]:
        return [step for step in self.steps_in(*stages) if step.status == "done"]

    def ending(self, status: ev.Outcome, reason: str = "", hint: str = "") -> ev.RunFinished:
        """The event that would end this run now."""
        reached_the_end = status in ("completed", "incomplete")
        scoring = [step for step in self.steps.values() if step.stage.scoring]
        return ev.RunFinished(
            run_id=self.id,
            status=status,
            composite=self.report.composite if self.report and reached_the_end else None,
            scored=sum(step.status == "done" for step in scoring),
            of=len(scoring),
            path=self.report.path if self.report else None,
            reason=reason,
            hint=hint,
        )
