"""Showing a run on the command line as it happens."""

import signal
import sys
from typing import NoReturn

from engine.cabinet.kinds import RESCORE
from engine.cabinet.runner import Runner
from engine.runs import events as ev
from engine.runs import spending
from engine.runs.stages import SCORING, UPKEEP
from engine.runs.state import Run, seat
from engine.runs.transcript import fallen_back, outcome, step_messages
from engine.workspace.text import tr
from themes import Theme
from tui import output


def follow(runner: Runner, run: Run, *, json: bool, from_start: bool = True) -> NoReturn:
    sys.exit(0 if watch(runner, run, json=json, from_start=from_start) else 1)


def watch(runner: Runner, run: Run, *, json: bool, from_start: bool = True) -> bool:
    """True only if the run completes. Ctrl+C cancels it; a second one stops watching."""

    def cancel(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        runner.store.cancel_mark(run.id).touch()

    signal.signal(signal.SIGINT, cancel)
    runner.close()
    theme = runner.workspace.theme
    if json and from_start:
        output.as_json(run.start)
    for event in runner.store.follower(run.id).until_it_stops():
        if json:
            output.as_json(event)
        else:
            narrate(run, event, theme)
    conclude(run, theme, json=json)
    return run.status == "completed"


def conclude(run: Run, theme: Theme, *, json: bool) -> None:
    if run.status == "interrupted":
        reason = tr("The worker stopped before the run ended.")
        output.aside(reason)
        if json:
            output.as_json(run.ending("failed", reason))
    if json:
        if run.end and run.end.reason:
            output.aside(f"{run.end.reason} {run.end.hint}")
    else:
        print_result(run, theme)
    if run.status == "waiting":
        output.aside(run.questions[-1].question)
        if run.spec.takes_replies:
            words = tr(
                "Reply with `lifeos-tui runs resume {id} --answer TEXT`. “done” ends it.", id=run.id
            )
            output.aside(words)
            # Waiting is what --keep-open asked for.
            sys.exit(0 if run.done == run.total else 1)
        output.aside(tr("Resume with --answer TEXT, or without, to go on."))
    if run.is_resumable:
        output.aside(
            tr("`lifeos-tui runs resume {id}` goes on from the finished steps.", id=run.id)
        )


def narrate(run: Run, event: ev.Event, theme: Theme) -> None:
    match event:
        case ev.StepFinished() | ev.StepFailed() | ev.StepRetrying():
            step = run.steps[event.step]
            if step.stage in (SCORING, RESCORE) and step.status == "done":
                return  # told with its score, which is the next event
            for message in step_messages(run, step, theme):
                is_result = message.markdown or (step.stage is UPKEEP and step.path)
                if message.markdown and run.spec.several_voices:
                    output.data(f"{output.spoken(message)}\n")
                elif is_result:
                    output.data(message.plain if message.markdown else output.spoken(message))
                else:
                    output.aside(output.spoken(message))
        case ev.DomainScored():
            headline = run.steps[event.domain].headline
            output.aside(f"{seat(theme, event.domain)}: {event.score}/10 {headline}")
        case ev.CostEstimated(words=words) | ev.ToolUsed(told=words) if words:
            output.aside(words)
        case ev.ModelFellBack():
            output.aside(output.spoken(fallen_back(run.steps[event.step], event, theme)))
        case ev.CouncilConvened():
            council = theme.title("council")
            output.aside(
                tr("{council}: convened, because {reason}.", council=council, reason=event.reason)
            )


def print_result(run: Run, theme: Theme) -> None:
    for message in outcome(run, theme, whole=True):
        show = output.aside if message.tone in ("warning", "error") else output.data
        show(output.spoken(message))
        if message.markdown and run.steps_in(SCORING):
            output.data()
            output.columns(
                (step.who(theme), step.score or tr("none"), step.headline)
                for step in run.steps_in(SCORING)
            )
            output.data()
    if run.spec.afterword and run.status == "completed":
        output.aside(tr(run.spec.afterword))
    if run.spending:
        tokens, cost = spending.tokens(run.spending), spending.cost(run.spending)
        output.aside(tr("Tokens: {tokens}. Cost: {cost}.", tokens=tokens, cost=cost))
