"""daily-briefing: where things stand today. Every figure is counted from files."""

from datetime import date

from engine.upkeep.briefing import standing
from engine.upkeep.briefing.parts import carried_over
from engine.upkeep.jobs.job import JobContext, JobReport, in_thread, linked, part
from engine.workspace.text import counted, paragraphs, series, term, tr
from engine.workspace.threads import most_pressing, read
from vault import records
from vault.fields import Fields
from vault.inbox import waiting
from vault.markdown import literal, wikilink
from vault.projects import Project
from vault.threads.base import Thread

RECENT = 5
LISTED = 100  # threads


@in_thread
def write_briefing(ctx: JobContext) -> JobReport:
    tree, layout, today = ctx.workspace.tree, ctx.workspace.layout, ctx.today
    ctx.workspace.index.refresh(ctx.progress)
    found = read(ctx.workspace)
    due = sum(bool(thread.due and thread.due <= today) for thread in found.near)
    threads = found.near if len(found.near) <= LISTED else most_pressing(found.near, today)[:LISTED]
    late = [thread for thread in threads if thread.due and thread.due <= today]
    projects = [project for project in ctx.workspace.projects() if project.active]
    areas = [area for area in records.areas(tree) if area.active and "projects" in layout.keeps]
    sessions, decisions = records.sessions(tree)[:RECENT], records.decisions(tree)[:RECENT]
    inbox = waiting(ctx.workspace.layout)
    shared = [carried_over(ctx.workspace), *standing(ctx.workspace)]

    body = paragraphs(
        part(tr("Due"), (_thread(thread) for thread in late)),
        part(tr("Open threads"), (_thread(thread) for thread in threads if thread not in late)),
        part(tr("Inbox"), map(linked, inbox)),
        part(tr("Active projects"), (_project(project, today) for project in projects)),
        part(tr("Areas"), (linked(area.note, area.name) for area in areas)),
        part(
            tr("Recent decisions"), (f"{records.day_of(note)} {linked(note)}" for note in decisions)
        ),
        part(
            tr("Recent sessions"), (linked(note, note.fields.text("subject")) for note in sessions)
        ),
        *(part(each.heading, each.lines) for each in shared),
    )
    counts = (
        counted(len(found.near) + found.later_count, "open thread"),
        tr("{n} due", n=due),
        tr("{n} in the inbox", n=len(inbox)),
        counted(len(projects), "active project"),
    )
    quoted = [*map(tree.note, {thread.path for thread in threads}), *inbox, *sessions]
    quoted += [*decisions, *(each.note for each in projects + areas)]
    quoted += [note for each in shared for note in each.quoting]
    return ctx.report(series(counts), body or tr("Nothing is open."), quoting=filter(None, quoted))


def _thread(thread: Thread) -> str:
    facts = [literal(term(thread.status))]
    if thread.due:
        facts.append(tr("due {day}", day=thread.due))
    return f"{literal(thread.title)}: {series(facts)} ({wikilink(thread.path)})"


def _project(project: Project, today: date) -> str:
    fields = project.note.fields
    active, deadline = fields.child("strategic").day("last_activity"), fields.day("deadline")
    facts = (
        _role(fields.child("strategic")),
        tr("last worked on {days} ago", days=counted((today - active).days, "day"))
        if active
        else "",
        tr("deadline {day}", day=deadline) if deadline else "",
    )
    said = literal("; ".join(filter(None, facts)))
    return linked(project.note, project.name) + (said and f": {said}")


def _role(strategic: Fields) -> str:
    """`Project.role` says the same to a model, and is never translated."""
    line, role = strategic.text("line"), term(strategic.text("role"))
    if line and role:
        return tr("{role} of the line {line}", role=role, line=line)
    return tr("part of the line {line}", line=line) if line else role
