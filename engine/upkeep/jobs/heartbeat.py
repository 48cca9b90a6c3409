"""heartbeat: fetch calendars and mail, then hold what is going on against HEARTBEAT.md."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from engine.agents.brief import Passages
from engine.cabinet.services.tools import ServiceTools
from engine.memory.agenda.store import StoredAlert
from engine.memory.continuity.briefs import HeartbeatBrief
from engine.memory.continuity.news import ALERT
from engine.rules.approvals.drafts import redact
from engine.upkeep.agenda.fetching import fetch_all
from engine.upkeep.agenda.news import News
from engine.upkeep.jobs.built_in import CHECKLIST
from engine.upkeep.jobs.findings import JobFinding
from engine.upkeep.jobs.job import JobContext, JobReport, part
from engine.upkeep.jobs.own import accept_checklist
from engine.workspace import threads
from engine.workspace.errors import UserError
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import counted, one_line, paragraphs, series, tr
from vault import daily, inbox
from vault.gist import terms
from vault.markdown import bullets, literal, prose_lines
from vault.review import QUEUE
from vault.tree import Tree

MAX_ALERTS = 3
MAX_OF_A_KIND = 50
REFUSALS_RAISED = 3  # days of the last seven
ALL_WELL = "HEARTBEAT_OK"

_CHECK = re.compile(r"\s*[-*+] +\[[ xX]\] +(\S.*)")


@dataclass
class _Verdict:
    findings: list[JobFinding] = field(default_factory=list)  # for the vault
    alerts: list[StoredAlert] = field(default_factory=list)  # worded for the agenda alone
    unknown: list[str] = field(default_factory=list)
    unanswered: list[str] = field(default_factory=list)  # services


async def beat(ctx: JobContext) -> JobReport:
    accept_checklist(ctx.workspace)
    await asyncio.to_thread(fetch_all, ctx.workspace)
    news = await asyncio.to_thread(News, ctx.workspace)
    checks = _checks(ctx) if ctx.workspace.tree.has(CHECKLIST) else {}
    if not (checks or news.agenda.standings):
        return ctx.report(tr("{path} has no checks", path=CHECKLIST), "")
    if checks and ctx.job.needs_model:
        verdict = await _judged(ctx, checks, news)
    else:
        verdict = _Verdict(unknown=list(checks.values()))

    report = _reported(ctx, _summary(ctx, verdict, news), verdict, list(_refusals(ctx, news)))
    # After the report, so that a kill loses no message. Its finding is keyed, and is not doubled.
    news.mark_told(verdict.alerts)
    if failing := news.agenda.failing:
        raise UserError(
            tr("{sentence}.", sentence=report.summary), hint=" ".join(it.caveat for it in failing)
        )
    return report


async def _judged(ctx: JobContext, checks: dict[int, str], news: News) -> _Verdict:
    numbered = "\n".join(f"{number}. {check}" for number, check in checks.items())
    seen = await asyncio.to_thread(tuple, _unconfined(ctx, _going_on(ctx)))
    brief = HeartbeatBrief((Passage("their_checks", numbered, CHECKLIST), *seen, *news.passages()))
    services = ServiceTools(ctx.cabinet, ctx.job.name, asker=ctx.job.name, occasion=str(ctx.today))
    reply = await ctx.ask(brief, services.offered())

    raised = {
        (checks[it.check], news.id_of(it.item)): it
        for it in reply.alerts
        if it.check in checks and it.summary.strip()
    }
    answered = {it.check for it in raised.values()}
    verdict = _Verdict(
        unknown=[
            checks[it] for it in dict.fromkeys(reply.unknown) if it in checks.keys() - answered
        ],
        unanswered=sorted(services.failed),
    )
    for (check, item), alert in list(raised.items())[:MAX_ALERTS]:
        summary, action = redact(alert.summary), redact(alert.action)
        about = _about(ctx.workspace.tree, f"{summary} {action}", seen)
        # Keyed by the check and its item or day, or every half hour would word the same thing anew.
        key, state = f"{check} {item}".strip(), item or str(ctx.today)
        # A model that has read an outsider may repeat them, and the daily log is compiled into
        # pages that later requests trust. So the vault gets only the owner's own words.
        if news.quotes_outsiders or services.has_answered:
            verdict.alerts.append(
                StoredAlert(f"{check} {state}", ctx.now.timestamp(), summary, action)
            )
            summary = tr("See /agenda: {check}", check=redact(check))
            action = tr("Read the alert in /agenda, or with `lifeos-tui agenda`.")
        verdict.findings.append(
            JobFinding(
                summary, "other", "P1", action=action, key=key, state=state, drawn_from=about
            )
        )
    return verdict


def _refusals(ctx: JobContext, news: News) -> Iterator[JobFinding]:
    for each in news.agenda.failing:
        if len(each.fetched.refused_on) >= REFUSALS_RAISED:
            yield JobFinding(
                tr("{source} keeps refusing its password or address", source=each.source.id),
                "other",
                "P1",
                action=tr("Give it again with: lifeos-tui secret {name}", name=each.source.id),
                state=f"{ctx.today:%G-%V}",
                quotes_nothing=True,
            )


def _summary(ctx: JobContext, verdict: _Verdict, news: News) -> str:
    """Only counts, and never that all is well when something went unseen."""
    alerts, checks = counted(len(verdict.findings), "alert"), counted(len(verdict.unknown), "check")
    said = [alerts] if verdict.findings else []
    if verdict.unknown and ctx.job.needs_model:
        said = [
            tr("{alerts}, and {checks} that the vault cannot answer", alerts=alerts, checks=checks)
        ]
    elif verdict.unknown:
        said = [tr("{checks} left for want of a model", checks=checks)]
    if news.letters:
        said.append(counted(len(news.letters), "new message"))
    if events := news.agenda.events:
        said.append(tr("{events} today and tomorrow", events=counted(len(events), "event")))
    if verdict.unanswered:
        said.append(tr("no answer from {services}", services=series(verdict.unanswered)))
    if failing := news.agenda.failing:
        said.append(tr("{sources} not fetched", sources=series(it.source.id for it in failing)))
    return series(said) or ALL_WELL


def _reported(
    ctx: JobContext, summary: str, verdict: _Verdict, refusals: Sequence[JobFinding]
) -> JobReport:
    findings, queued = [*verdict.findings, *refusals], ctx.workspace.tree.read(QUEUE)
    body = paragraphs(
        part(tr("Alerts"), (literal(finding.summary) for finding in findings)),
        part(tr("Not checked"), map(literal, verdict.unknown)),
    )
    report = ctx.report(summary, body, findings=findings)
    if ctx.workspace.tree.read(QUEUE) != queued:
        lines = bullets(one_line(finding.summary) for finding in findings)
        sources = [path for finding in findings for path in finding.drawn_from]
        daily.append(ctx.writer, ctx.workspace.layout, ctx.now, ALERT, lines, sources=sources)
    return report


def _about(tree: Tree, alert: str, seen: Passages) -> list[str]:
    """The notes that it has a word in common with. The queue's own items name theirs."""
    sources = {it.source for it in seen if it.source and terms(alert) & terms(it.text)}
    return sorted(it for it in sources if tree.usual(it) != QUEUE)


def _checks(ctx: JobContext) -> dict[int, str]:
    note = ctx.workspace.tree.note(CHECKLIST)
    if not note or ctx.workspace.privacy.hides(note) or note.problem:
        raise UserError(
            tr("{path} is private or unreadable, so no model can be shown it.", path=CHECKLIST),
            hint=tr("Mend it in your editor, then try again."),
        )
    found = filter(None, map(_CHECK.match, prose_lines(note.body)))
    return {number: check[1].strip() for number, check in enumerate(found, start=1)}


def _unconfined(ctx: JobContext, passages: Iterator[Passage]) -> Iterator[Passage]:
    """An alert goes to the queue and the daily log, which are read in every locality."""
    for passage in passages:
        note = ctx.workspace.tree.note(passage.source) if passage.source else None
        if not (note and ctx.workspace.privacy.marks([note])):
            yield passage


def _going_on(ctx: JobContext) -> Iterator[Passage]:
    workspace = ctx.workspace
    yield Passage("time_now", f"{ctx.now:%H:%M}", essential=True)
    for thread in threads.most_pressing(threads.listed(workspace), ctx.today)[:MAX_OF_A_KIND]:
        facts = f"{thread.status}, opened {thread.opened or '?'}, due {thread.due or 'never'}"
        yield Passage("open_threads", f"- {thread.title} ({facts})", thread.path)
    for note in inbox.waiting(workspace.layout)[:MAX_OF_A_KIND]:
        yield Passage("their_inbox", f"- {note.title}", note.path)
    for status in ctx.schedule:
        if status.state in ("overdue", "failed") and status.job.name != ctx.job.name:
            yield Passage("late_upkeep", f"- {status.job.name}: {status.state}", status.job.note)
    for log in daily.logs(workspace.layout, ctx.today):
        yield Passage("their_daily_log", log.body, log.path)
