"""The user's own jobs: a prompt in a note, with a cadence in its frontmatter."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import astuple, dataclass
from pathlib import Path
from unicodedata import normalize

from engine.upkeep.jobs.built_in import CHECKLIST, HEARTBEAT
from engine.upkeep.jobs.job import Job, JobContext, JobReport
from engine.workspace.errors import UsageError
from engine.workspace.folders import made_private
from engine.workspace.text import one_line, tr
from engine.workspace.workspace import Workspace
from vault.history import digest
from vault.markdown import slug
from vault.notes import Note, Problem
from vault.own_folder import META
from vault.tree import Tree

FOLDER = f"{META}/jobs"
PROMPT_CHARS = 8_000
ABOUT_CHARS = 80
MAX_DAYS = 3_660

_UNITS = {
    1: "d|days?|daily|日|天",
    7: "w|weeks?|weekly|週間?|周",
    14: "fortnights?|fortnightly",
    30: "months?|monthly|[个かヶカ]?月",
    91: "quarters?|quarterly",
    365: "years?|yearly|annually|年",
}
_CADENCE = re.compile(r"(?:every|[每毎])? ?(\d{1,9})? ?(\D*)")


@dataclass(frozen=True, slots=True)
class StandingOrder:
    """What a job's note asks for. It compares by value, so that a reread job is the same job."""

    path: str
    prompt: str
    reads: tuple[str, ...]
    search: str

    async def __call__(self, ctx: JobContext) -> JobReport:
        from engine.upkeep.jobs.own_answer import answer

        accept(ctx.workspace, *astuple(self))
        return await answer(ctx, self.path, self.prompt, self.reads, self.search)


def is_accepted(workspace: Workspace, job: Job) -> bool:
    """Whether the user has run it on this machine as its note now reads, if it has a note."""
    if isinstance(job.run, StandingOrder):
        return _mark(workspace, astuple(job.run)).exists()
    note = workspace.tree.note(CHECKLIST) if job.name == HEARTBEAT.name else None
    return not note or _mark(workspace, _checklist(note)).exists()


def accept_checklist(workspace: Workspace) -> None:
    if note := workspace.tree.note(CHECKLIST):
        accept(workspace, *_checklist(note))


def accept(workspace: Workspace, *terms: object) -> None:
    made_private((mark := _mark(workspace, terms)).parent)
    mark.touch()


def _checklist(note: Note) -> tuple[str, ...]:
    return note.path, " ".join(note.body.split())


def _mark(workspace: Workspace, terms: tuple[object, ...]) -> Path:
    return workspace.state / "accepted-jobs" / digest(json.dumps(terms).encode())


class _FaultError(Exception):
    """Why a note is not a job."""


def own_jobs(tree: Tree, taken: Collection[str]) -> Iterator[Job | Problem]:
    names = set(taken)
    for note in tree.notes(FOLDER):
        if note.stem.upper() == "README":
            continue
        try:
            job = _job(note, names)
        except _FaultError as fault:
            yield Problem(note.path, str(fault))
        else:
            names.add(job.name)
            yield job


def new_job(workspace: Workspace, name: str, taken: Collection[str]) -> str:
    """Write a job that works as it stands, and return its path."""
    if not any(map(str.isalnum, name)):
        raise UsageError(tr("A job needs a name."), hint=tr("Use letters or digits."))
    name = slug(name.removesuffix(".md"))
    if name in taken or workspace.tree.has(path := f"{FOLDER}/{name}.md"):
        raise UsageError(
            tr("There is already a job called {name}.", name=name), hint=tr("Choose another name.")
        )
    template = (
        "---",
        f"every: weekly  # {tr('or a number of days, or such as: 2 weeks, monthly')}",
        f'reads: ["inbox", "*/decisions/*"]  # {tr("folders, notes or globs")}',
        f"search:  # {tr('words to look for; the best matches are read too')}",
        "---",
        tr("What in these notes have I left unfinished? List the three that matter most."),
    )
    writer = workspace.writer(label=tr("New job: {name}", name=name))
    return writer.create(path, "\n".join(template) + "\n")


def _job(note: Note, taken: Collection[str]) -> Job:
    fields, name, prompt = note.fields, slug(note.stem), note.body.strip()
    if note.problem:
        raise _FaultError(note.problem)
    if name in taken:
        raise _FaultError(tr("the name {name} is taken; rename the file", name=name))
    every = _days(fields.text("every", "cadence"))
    if not prompt:
        raise _FaultError(tr("there is no prompt; write one below the frontmatter"))
    if len(prompt) > PROMPT_CHARS:
        raise _FaultError(tr("the prompt is over the limit of {n:,} characters", n=PROMPT_CHARS))
    reads = tuple(each.replace("\\", "/") for each in fields.items("reads", "read"))
    for glob in reads:
        if glob.startswith(("/", "~")) or ".." in glob.split("/"):
            raise _FaultError(tr("`reads` has {glob}; give a path inside the vault", glob=glob))
    about = one_line(fields.text("about", "description") or prompt.lstrip("# "), ABOUT_CHARS)
    run = StandingOrder(note.path, prompt, reads, fields.text("search"))
    return Job(name, note.title, about.rstrip("."), every, run, needs_model=True, note=note.path)


def _days(cadence: str) -> int:
    if not cadence:
        raise _FaultError(tr("`every` is missing; write such as `every: weekly`"))
    found = _CADENCE.fullmatch(normalize("NFKC", cadence).lower())
    if found and any(found.groups()):
        units = (days for days, unit in _UNITS.items() if re.fullmatch(unit, found[2] or "d"))
        if 1 <= (days := int(found[1] or 1) * next(units, 0)) <= MAX_DAYS:
            return days
    raise _FaultError(
        tr(
            "`every` is {value}; write 1 to {limit} days, or such as weekly or 2 weeks",
            value=repr(one_line(cadence, 40)),
            limit=MAX_DAYS,
        )
    )
