"""wiki-decay: which wiki entries need another look. It changes none of them."""

from datetime import date
from typing import Literal

from engine.upkeep.jobs.job import JobContext, JobReport, in_thread, linked, part
from engine.workspace.text import counted, later, paragraphs, term, tr
from vault.markdown import literal
from vault.wiki import STALE_DAYS, WikiEntry, wiki

BORDERLINE_DAYS = 90

Decay = Literal["due for review", "stale", "borderline", "active"]
_NEEDS_A_LOOK: dict[Decay, str] = {
    "due for review": later("Due for review"),
    "stale": later("Stale"),
    "borderline": later("Borderline"),
}


def decay(entry: WikiEntry, today: date) -> tuple[Decay, str]:
    """The first class that fits, and why."""
    weak = entry.confidence in ("possible", "unlikely", "impossible")
    confidence = term(entry.confidence or "")
    age = (today - entry.tended).days if entry.tended else None
    if entry.review_by and entry.review_by <= today:
        return "due for review", tr("review was due on {day}", day=entry.review_by)
    if age is not None and age > STALE_DAYS and weak:
        return "stale", tr(
            "untended for {n} days, confidence {confidence}", n=age, confidence=confidence
        )
    if entry.fault:
        return "borderline", entry.fault
    if age is None:
        return "borderline", tr("no date shows when it was last tended")
    if age > BORDERLINE_DAYS:
        return "borderline", tr("untended for {n} days", n=age)
    if weak:
        return "borderline", tr("confidence {confidence}", confidence=confidence)
    return "active", ""


@in_thread
def find_decay(ctx: JobContext) -> JobReport:
    entries = wiki(ctx.workspace.tree)
    found: dict[Decay, list[tuple[WikiEntry, str]]] = {name: [] for name in _NEEDS_A_LOOK}
    for done, entry in enumerate(entries):
        ctx.progress(done, len(entries))
        name, why = decay(entry, ctx.today)
        if name != "active":
            found[name].append((entry, why))
    summary = tr(
        "{due} due for review, {stale} stale, {borderline} borderline, of {entries}",
        due=len(found["due for review"]),
        stale=len(found["stale"]),
        borderline=len(found["borderline"]),
        entries=counted(len(entries), "entry", "entries"),
    )
    parts = (
        part(
            tr(_NEEDS_A_LOOK[name]),
            (f"{linked(entry.note)}: {literal(why)}" for entry, why in listed),
        )
        for name, listed in found.items()
    )
    return ctx.report(
        summary,
        paragraphs(*parts) or tr("Nothing needs another look."),
        quoting=[entry.note for listed in found.values() for entry, _ in listed],
    )
