"""A run told as a conversation, for the chat pane and for the command line."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from engine.runs import spending
from engine.runs.events import ModelFellBack
from engine.runs.stages import (
    BRIEF,
    CLARIFYING,
    CLOSE_SYNC,
    COUNCIL,
    DOMAINS,
    FRAMING,
    REVIEW,
    SCORING,
    TRIAGE,
    UPKEEP,
)
from engine.runs.state import Run, Step
from engine.runs.turns import is_worth_a_skill
from engine.workspace.text import counted, one_line, paragraphs, series, term, tr
from themes import Theme
from vault.markdown import bullets, citation, literal, unescaped

GLIMPSE_CHARS = 110
FOLDED_LINES, FOLDED_CHARS = 10, 1000

Tone = Literal["user", "agent", "aside", "warning", "error", "diff", "verbatim"]


@dataclass(frozen=True, slots=True)
class Message:
    speaker: str
    text: str
    tone: Tone = "agent"
    markdown: bool = False
    wikilinks: bool = False  # it is from a note, so [[links]] are drawn as links
    tasks: tuple[
        tuple[int, int], ...
    ] = ()  # a line of the text with a checkbox, and its note's line
    fold: str = ""  # what a screen shows in place of the text, until it is unfolded

    @property
    def is_block(self) -> bool:
        """Its text starts on a line of its own."""
        return self.markdown or self.tone in ("diff", "verbatim")

    @property
    def plain(self) -> str:
        return unescaped(self.text) if self.markdown else self.text


def own_message(speaker: str, text: str) -> Message:
    size = bulk(text)
    fold = size and f"{one_line(text, 50)} [{size}]"
    return Message(speaker, text, "user", fold=fold)


def bulk(text: str) -> str:
    """Its size in words, if it is too large to show unasked."""
    if (lines := text.count("\n") + 1) > FOLDED_LINES:
        return counted(lines, "line")
    return counted(len(text), "character") if len(text) > FOLDED_CHARS else ""


def transcript(run: Run, theme: Theme, *, at_a_console: bool = False) -> Iterator[Message]:
    """Scores are left to the scoreboard, and whole reports to `full_record`.

    A console can fold what the model thought, and shows each proposal itself.
    """
    if run.request.in_own_words:
        yield own_message(tr("sample") if run.is_sample else tr("you"), run.request.words)
    if run.status == "running" and not run.steps:
        yield Message("", tr("starting…"), "aside")
    convened, estimate = False, run.estimate
    for step in run.steps.values():
        if step.stage is COUNCIL and run.council and not convened:
            convened = True
            words = tr("Convened: {reason}.", reason=run.council.reason)
            yield Message(theme.title("council"), words, "warning")
        # Before the first question, where there is still time to call it off.
        if estimate and (step.question or step.stage is not TRIAGE):
            yield Message("", estimate.words, "aside")
            estimate = None
        yield from (
            Message("", it.told, "warning" if it.failed else "aside")
            for it in run.tools
            # What a domain looks up is on its own page.
            if it.step == step.id and it.told and (it.failed or step.role not in DOMAINS)
            if not (at_a_console and it.proposal)
        )
        if step.thought and at_a_console:
            yield Message("", step.thought, "aside", fold=tr("thinking"))
        yield from (fallen_back(step, each, theme) for each in step.fallbacks)
        if step.id != CLOSE_SYNC and (not step.stage.scoring or step.status == "failed"):
            yield from step_messages(run, step, theme)
    yield from outcome(run, theme)
    if sync := run.steps.get(CLOSE_SYNC):  # last, or the summary would scroll it out of sight
        yield from step_messages(run, sync, theme)


def fallen_back(step: Step, event: ModelFellBack, theme: Theme) -> Message:
    words = tr(
        "{model} failed, so {other} is asked. {reason}",
        model=event.model,
        other=event.to,
        reason=event.reason,
    )
    return Message(step.who(theme), words, "warning")


def step_messages(run: Run, step: Step, theme: Theme) -> Iterator[Message]:
    who = step.who(theme)
    if step.cut and step.stage.spoken and step.status in ("failed", "stopped"):
        yield Message(who, step.cut)
        yield Message(
            "", tr("[The reply was cut off here, and nothing in it was checked.]"), "warning"
        )
    if step.status == "failed":
        yield Message(who, f"{step.headline} {step.hint}", "error")
    elif step.status == "retrying":
        yield Message(who, tr("{cause}; trying again…", cause=step.headline), "warning")
    elif step.active and not step.stage.abreast and step.stage is not UPKEEP:
        if step.stage.spoken and step.text:
            yield Message(who, step.text)
        else:
            yield Message(
                who, tr("queued…") if step.status == "queued" else tr("working…"), "aside"
            )
    elif step.status == "done":
        yield from _finished(run, step, who)


def _finished(run: Run, step: Step, who: str) -> Iterator[Message]:
    if step.stage is TRIAGE:
        yield Message(who, step.headline, "aside")
    if step.question:
        yield Message(who, step.question)
        if step.answer is not None:
            yield Message(tr("you"), step.answer or "/go", "user")
    elif step.stage is TRIAGE:
        if step.reply["route"] == "answer":
            yield Message(who, step.text, markdown=True, wikilinks=True)
        if is_worth_a_skill(run):
            words = tr("That took several steps. `/skills learn` has a skill drafted from them.")
            yield Message("", words, "aside")
        if step.reply.get("offer_strategist"):
            yield Message(
                "", tr("To think this through with a great mind, type /strategist."), "aside"
            )
    elif step.id == CLOSE_SYNC:  # its notices are not in the summary
        yield Message(who, step.text, markdown=True)
    elif step.stage.spoken and step.stage is not CLARIFYING:
        if step.text:
            yield Message(who, step.text, markdown=True, wikilinks=step.stage is BRIEF)
    elif step.headline or step.score:  # a part that had nothing to do says nothing
        vetoed = step.stage is REVIEW and step.reply["verdict"] == "veto"
        score = f"{step.score}/10 " if step.score else ""
        yield Message(who, score + step.headline, "warning" if vetoed else "agent")


def outcome(run: Run, theme: Theme, *, whole: bool = False) -> Iterator[Message]:
    """`whole` gives a verdict's full page, and not its first lines."""
    if run.is_open:
        return
    if run.report and run.status in ("completed", "incomplete"):
        title = term(theme.title(run.report.role))
        title = tr("{title} (written sample)", title=title) if run.is_sample else title
        text = (whole and run.report.verdict) or run.report.summary
        yield Message(title, text, markdown=True, wikilinks=run.spec.cites_notes)
    if run.report and run.report.path:
        yield Message("", tr("Saved as {path}", path=run.report.path), "aside")
    # A step's own failure has been told already.
    told = {step.headline for step in run.steps.values() if step.status == "failed"}
    if run.end and run.end.reason and run.end.reason not in told:
        yield Message("", f"{run.end.reason} {run.end.hint}", "error")
    if run.status != "completed":
        status = term(run.status).capitalize()
        words = tr(
            "{status}, with {done} of {total} steps done.",
            status=status,
            done=run.done,
            total=run.total,
        )
        yield Message("", words, "warning")


def step_record(step: Step, theme: Theme) -> list[Message]:
    """One step in full."""
    heading = Message("", f"## {literal(step.label(theme))}", markdown=True)
    if step.status == "failed":
        return [
            heading,
            Message(
                "", tr("Failed. {reason} {hint}", reason=step.headline, hint=step.hint), "error"
            ),
        ]
    if step.status == "stopped":
        return [heading, Message("", tr("Stopped before it finished."), "warning")]
    if step.active:
        return [
            heading,
            Message("", step.text) if step.text else Message("", term(step.status), "aside"),
        ]
    text = paragraphs(
        f"**{literal(step.headline)}**" if step.score or step.stage is UPKEEP else "",
        step.text,
        step.answer and f"**{tr('You answered:')}** {literal(step.answer)}",
        step.path and tr("Saved as {path}", path=f"`{step.path}`"),
    )
    return [heading, Message("", text, markdown=True, wikilinks=True)]


def evidence_record(run: Run, domain: str) -> Iterator[Message]:
    """What a domain was shown, and what it looked up."""
    shown = {
        tr("Its own evidence"): run.evidence(domain),
        tr("Shown to every domain"): run.evidence(FRAMING),
    }
    looked = bullets(literal(it.told) for it in run.tools if it.step == domain and it.told)
    if looked:
        yield Message("", f"## {tr('What it looked up')}\n\n{looked}", markdown=True)
    for heading, passages in shown.items():
        lines = (
            f"“{literal(one_line(text.partition(chr(10))[2], GLIMPSE_CHARS))}” {citation(path)}"
            for path, text in passages.items()
        )
        if passages:
            yield Message("", f"## {heading}\n\n{bullets(lines)}", markdown=True, wikilinks=True)


def full_record(run: Run, theme: Theme) -> Iterator[Message]:
    """Every report whole."""
    facts = [tr("Run {id}", id=run.id), term(run.status)]
    asked = [Message("", run.request.words, "user")] if run.request.in_own_words else []
    if asked:
        facts.append(tr("a written sample") if run.is_sample else spending.models(run.spending))
    # A verdict needs the whole screen, and the page's title has the question.
    ending = list(outcome(run, theme, whole=True))
    yield from ending + asked if run.report and run.report.verdict else asked + ending
    yield Message("", series(filter(None, facts)), "aside")
    yield from (Message("", it.told, "warning") for it in run.tools if it.failed and it.told)
    # The domains first, since the verdict is drawn from them.
    for step in sorted(run.steps.values(), key=lambda it: it.stage is not SCORING):
        yield from step_record(step, theme)
    if run.spending and not run.is_sample:
        costs = spending.by_role(run.spending, theme)
        yield Message("", f"## {tr('Tokens and cost')}\n\n{costs}", markdown=True)
