"""Answering a job of the user's own. Its report is all that it can produce."""

import asyncio
from collections.abc import Sequence
from datetime import date
from fnmatch import fnmatchcase

from engine.rules.approvals.drafts import redact
from engine.upkeep.jobs.briefs import OwnJobBrief
from engine.upkeep.jobs.job import JobContext, JobReport
from engine.upkeep.jobs.reading import NotesRead, read
from engine.workspace.errors import UserError
from engine.workspace.guards.prompt import Passage
from engine.workspace.searching import filters_in
from engine.workspace.text import counted, one_line, paragraphs, series, tr
from engine.workspace.workspace import Workspace
from vault.dates import find_day
from vault.layouts.base import REPORTS
from vault.links import folded
from vault.markdown import literal, wikilink
from vault.tree import is_note

MATCHES = 10
CANDIDATES = 60  # searched for, so that private notes do not crowd the others out
HEADLINE_CHARS = 120


async def answer(
    ctx: JobContext, path: str, prompt: str, reads: Sequence[str], search: str
) -> JobReport:
    if ctx.workspace.privacy.hides_file(path):
        raise UserError(
            tr("{path} is private, so its prompt was not sent.", path=path),
            hint=tr("Take it out of your private notes, or remove the job."),
        )
    reading, idle = await asyncio.to_thread(_gather, ctx, path, reads, search)
    if (reads or search) and not reading.paths:
        summary, text = tr("There was nothing to read, so the model was not asked"), ""
    else:
        request = Passage("standing_request", prompt, path, essential=True)
        reply = await ctx.ask(OwnJobBrief((*reading.passages, request)))
        summary = one_line(redact(reply.headline), HEADLINE_CHARS).rstrip(".。") or tr(
            "Answered from {notes}", notes=counted(len(reading.paths), "note")
        )
        text = reading.checked(reply.report)
    body = paragraphs(
        text,
        reading.listed(),
        tr("No note matches: {patterns}", patterns=literal(series(idle))) if idle else "",
        tr("The prompt is {note}.", note=wikilink(path)),
    )
    return await asyncio.to_thread(ctx.report, summary, body)


def _gather(
    ctx: JobContext, own: str, reads: Sequence[str], search: str
) -> tuple[NotesRead, list[str]]:
    """What was read, and the patterns that found nothing."""
    workspace, tree = ctx.workspace, ctx.workspace.tree
    paths = [path for path, _ in tree.walk("", lambda *_: None) if is_note(path) and path != own]
    matched = {glob: [path for path in paths if _matches(path, glob)] for glob in reads}
    idle = [glob for glob, found in matched.items() if not found]
    hits: list[str] = []
    if search:
        workspace.index.refresh(ctx.progress)
        hits = _best(workspace, search, own)
        idle += [] if hits else [search]

    def age(path: str) -> tuple[date, str]:
        return find_day(path) or workspace.moment(tree.modified(path)).date(), path

    # A note that is named outright goes before those that a folder or a glob brings along.
    named = [found[0] for found in matched.values() if len(found) == 1]
    newest = sorted({path for found in matched.values() for path in found}, key=age, reverse=True)
    notes = filter(None, map(tree.note, dict.fromkeys([*named, *hits, *newest])))
    return read((note for note in notes if not note.deleted), workspace.privacy), idle


def _best(workspace: Workspace, search: str, own: str) -> list[str]:
    # The job's note and its reports hold the very words, and would soon be all that it read.
    found = (hit.path for hit in workspace.index.search(filters_in(workspace, search), CANDIDATES))
    others = (
        path
        for path in found
        if path != own and not path.startswith(workspace.tree.own(f"{REPORTS}/"))
    )
    return [path for path in others if not workspace.privacy.hides_file(path)][:MATCHES]


def _matches(path: str, glob: str) -> bool:
    path, glob = folded(path), folded(glob).strip("/").removeprefix("./")
    if glob.startswith("[["):
        glob = glob.strip("[]")
    if path in (glob, f"{glob}.md") or path.startswith(f"{glob}/"):
        return True  # as typed, even if the name has brackets in it
    globs = {glob, glob.replace("**/", "")}
    return any(fnmatchcase(path, each + end) for each in globs for end in ("", ".md", "/*"))
