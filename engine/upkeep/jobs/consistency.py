"""The work of strategic-consistency, and its report."""

import asyncio
from collections.abc import Iterator

from engine.memory.strategy.advice import blind_spots
from engine.memory.strategy.audit import (
    MAX_HOURS,
    AuditVerdict,
    brief_for,
    checked,
    idle_blockers,
    weekly_hours,
)
from engine.memory.strategy.chart import Chart, StrategyJudgement, read_chart
from engine.memory.strategy.overview import NO_MAP, in_full
from engine.upkeep.jobs.findings import JobFinding
from engine.upkeep.jobs.job import JobContext, JobReport, linked, part
from engine.workspace.text import counted, paragraphs, series, term, tr
from vault.markdown import bullets, contained, literal
from vault.soul import SOUL


async def check_consistency(ctx: JobContext) -> JobReport:
    workspace = ctx.workspace
    chart = await asyncio.to_thread(read_chart, workspace, ctx.today, public=True)
    verdict = None
    if chart and chart.members and not workspace.privacy.hides(chart.note):
        reply = await ctx.ask(await asyncio.to_thread(brief_for, workspace, chart))
        verdict = checked(reply, workspace, chart)
    return await asyncio.to_thread(_report, ctx, verdict)


def _report(ctx: JobContext, verdict: AuditVerdict | None) -> JobReport:
    judgement = verdict.judgement if verdict else StrategyJudgement(ctx.today)
    if not (chart := read_chart(ctx.workspace, ctx.today, judgement=judgement)):
        how = tr("Open /map in the console to add one.")
        return ctx.report(tr("No strategic lines to check"), f"{tr(NO_MAP)} {how}")
    load, overload = _load(chart)
    findings = [*overload, *_blockers(ctx, chart), *(_judged(chart, verdict) if verdict else ())]
    findings.sort(key=lambda finding: finding.priority)
    spots = (it for it in blind_spots(ctx.workspace, chart) if it.kind != "neglected-force")
    body = paragraphs(
        part(
            tr("Findings"),
            (f"{it.priority} {literal(f'{it.summary} {it.action}')}" for it in findings),
        ),
        f"## {tr('Assessment')}\n\n{_assessment(verdict)}",
        part(tr("Lines"), map(in_full, chart.strands)),
        f"## {tr('Load')}\n\n{load}",
        part(tr("Blind spots"), (literal(spot.text) for spot in spots)),
        part(tr("Not fully read"), (literal(f"{it.path}: {it.reason}") for it in chart.problems)),
    )
    summary = tr(
        "{findings} in {lines}",
        findings=counted(len(findings), "finding"),
        lines=counted(len(chart.strands), "strategic line"),
    )
    fields = verdict.judgement.fields() if verdict else None
    return ctx.report(summary, body, quoting=chart.notes, fields=fields, findings=findings)


def _assessment(verdict: AuditVerdict | None) -> str:
    if not verdict:
        return tr("No model was asked, since no line has a project that one may read.")
    unfounded = tr("Claims left out, for naming what is not on the map: {n}", n=verdict.discarded)
    return paragraphs(contained(verdict.report), unfounded if verdict.discarded else "")


def _load(chart: Chart) -> tuple[str, list[JobFinding]]:
    owners = weekly_hours(chart)
    stated = [(owner, hours) for owner, hours in owners if hours is not None]
    if not stated:
        return tr("Not checked: no active project or area has `hours_per_week` in its note."), []
    total = round(sum(hours for _, hours in stated), 2)
    said = tr(
        "{total:g} hours a week are committed, against a limit of {limit}.",
        total=total,
        limit=MAX_HOURS,
    )
    silent = series(literal(owner.name) for owner, hours in owners if hours is None)
    text = paragraphs(
        said,
        bullets(f"{linked(owner.note, owner.name)}: {hours:g}" for owner, hours in stated),
        silent and tr("Not counted, having no `hours_per_week`: {names}", names=silent),
    )
    related = [owner.note.path for owner, _ in stated]
    action = tr("Put something on hold, or give it fewer hours.")
    finding = JobFinding(said, "conflict", "P0", related, action, key="load", state=str(total))
    return text, [finding] if total > MAX_HOURS else []


def _blockers(ctx: JobContext, chart: Chart) -> Iterator[JobFinding]:
    for blocker in idle_blockers(ctx.workspace, chart):
        waiting = {it.target.name: None for it in blocker.flows}
        urgency = blocker.flows[0].urgency
        yield JobFinding(
            tr(
                "{project} has been idle for {days}, and feeds {others}.",
                project=blocker.project.name,
                days=counted(blocker.idle, "day"),
                others=series(waiting),
            ),
            "action-item",
            "P1" if urgency in ("critical", "high") else "P2",
            [each.note.path for flow in blocker.flows for each in flow.projects],
            tr(
                "Restart it, or remove the flow. Urgency if blocked: {urgency}.",
                urgency=term(urgency),
            ),
            key=f"blocker {blocker.project.id}",
        )


def _judged(chart: Chart, verdict: AuditVerdict) -> Iterator[JobFinding]:
    """A model's wording differs each month, so each finding has a key of its own."""
    lines = [chart.note.path]
    for strand in chart.strands:
        line = strand.line
        for project in (member.project for member in strand.members):
            if (reason := verdict.judgement.drifting.get((line.id, project.id))) is not None:
                said = tr(
                    "{project} works against what drives {line}.",
                    project=project.name,
                    line=line.name,
                )
                yield JobFinding(
                    said, "drift", "P1", [*lines, project.note.path], reason, key="drift"
                )
        if (reason := verdict.judgement.neglected.get(line.id)) is not None:
            said = tr("The driving force of {line} is neglected.", line=line.name)
            yield JobFinding(said, "drift", "P1", lines, reason, key=f"neglect {line.id}")
    for line, value, reason in verdict.clashes:
        said = tr("{line} pulls against your value {value}.", line=line.name, value=value)
        yield JobFinding(said, "conflict", "P1", [*lines, SOUL], reason, key=f"{line.id} {value}")
    if verdict.identity:
        said = tr("Your attention has moved away from who you say you are.")
        yield JobFinding(said, "drift", "P2", [SOUL], " ".join(verdict.identity), key="identity")
