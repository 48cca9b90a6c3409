"""Recording how a decision turned out, or when to ask again."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from typing import Literal, get_args

from engine.cabinet.decisions.decision import Decision, at
from engine.rules.approvals.drafts import redact
from engine.workspace.errors import UsageError, UserError
from engine.workspace.text import later, one_line, term, tr
from vault.dates import find_day
from vault.document import Document
from vault.markdown import callout, literal
from vault.threads.decisions import amend, is_skipped, outcome_of

Outcome = Literal["good", "neutral", "bad"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)

NOT_YET_DAYS = 30
MAX_REMARK_CHARS = 4000


def record(decision: Decision, outcome: Outcome | Literal["tbd"], remark: str = "") -> str:
    """Recording again corrects it, and `tbd` takes it back. Returns what happened."""
    if len(remark) > MAX_REMARK_CHARS:
        raise UsageError(
            tr("A remark is at most {limit} characters.", limit=f"{MAX_REMARK_CHARS:,}"),
            hint=tr("Put anything longer in a note, and link to it."),
        )
    workspace, now = decision.workspace, decision.workspace.now()
    heading = tr("Outcome on {day}: {outcome}", day=now.date(), outcome=term(outcome))
    said = workspace.layout.conformed(callout("note", heading, literal(redact(remark))))
    lines = said.removesuffix("\n>").split("\n")

    def change(document: Document) -> None:
        note = document.note
        if outcome == "tbd":
            amend(document, now, outcome=outcome)
        else:
            amend(document, now, outcome=outcome, outcome_date=str(now.date()))
            if note.fields.word("status") in ("", "considering", "pending"):
                amend(document, now, status="decided")
        # A correction is always noted, or an earlier remark would seem to be the last word.
        is_correction = outcome_of(note) not in ("", outcome)
        end = document.end_of_text(range(len(document)))
        if (remark.strip() or is_correction) and document.read(range(end))[-len(lines) :] != lines:
            document.insert(end, ["", *lines])

    _edit(decision, later("Outcome: {title}"), change)
    if outcome == "tbd":
        return tr("“{title}” has no outcome now.", title=decision.title)
    return tr("Outcome of “{title}”: {outcome}.", title=decision.title, outcome=term(outcome))


def review_on(decision: Decision, when: str) -> str:
    """`when` is a date, or a number of days from today. Returns what happened."""
    workspace = decision.workspace
    day = _day(when, workspace.today())

    def change(document: Document) -> None:
        note = document.note
        if outcome_of(note):
            raise UserError(
                tr("“{title}” has its outcome, so it would not come up.", title=decision.title),
                hint=tr("Take that back first, by recording the outcome `tbd`."),
            )
        reopened = {"review_status": "open"} if is_skipped(note) else {}
        amend(document, workspace.now(), review_date=str(day), **reopened)

    _edit(decision, later("Review date: {title}"), change)
    return tr("“{title}” is to be reviewed on {day}.", title=decision.title, day=day)


def skip(decision: Decision) -> str:
    """Close its review with no outcome. Returns what happened."""
    change = partial(amend, now=decision.workspace.now(), review_status="skipped")
    _edit(decision, later("Skip the review: {title}"), change)
    return tr("Skipped the review of “{title}”. It has no outcome.", title=decision.title)


def _day(when: str, today: date) -> date:
    days = re.fullmatch(r"\+?(\d{1,3})d?", when.strip())
    day = today + timedelta(int(days[1])) if days else find_day(when)
    if not day or day < today:
        raise UsageError(
            tr("{text!r} is not today or a day to come.", text=one_line(when, 40)),
            hint=tr(
                "Give a date such as {day}, or a number of days up to 999.",
                day=today + timedelta(NOT_YET_DAYS),
            ),
        )
    return day


def _edit(decision: Decision, label: str, change: Callable[[Document], None]) -> None:
    workspace = decision.workspace
    at(workspace, decision.path)  # or the writer would start a note that has gone afresh
    workspace.writer(label=tr(label, title=one_line(decision.title, 60))).edit(
        decision.path, change
    )
