"""What a job is, and what it is given."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from engine.workspace.folders import made_private
from engine.workspace.text import paragraphs, term, tr
from engine.workspace.workspace import Workspace
from vault import guest_note, sources
from vault.atomic import write_private
from vault.guest_note import GUEST_MARK
from vault.layouts.base import REPORTS, Kind
from vault.markdown import bullets, literal, wikilink
from vault.notes import Note
from vault.writer import Writer

if TYPE_CHECKING:  # the console lists jobs at launch, and must not load the client for that
    from engine.agents.brief import Brief, R
    from engine.agents.cabinet import Cabinet
    from engine.agents.providers.tools import Tool
    from engine.upkeep.jobs.findings import JobFinding

DAILY = f"{REPORTS}/{{name}}-{{date}}.md"
MONTHLY = f"{REPORTS}/{{name}}-{{month}}.md"

_BLANKS = {"date": "%Y-%m-%d", "month": "%Y-%m", "time": "%H%M"}


@dataclass(frozen=True, slots=True)
class JobReport:
    summary: str
    text: str  # Markdown
    path: str


@dataclass(frozen=True, slots=True)
class Job:
    name: str
    title: str  # this and `about` are marked with `later`
    about: str
    every: int  # days; it is overdue once its last output is older than this
    # Or its `module:function`, to import it when the job runs and not when it is listed.
    run: "Callable[[JobContext], Awaitable[JobReport]] | str"
    needs: Kind | None = None
    needs_model: bool = False
    report: str = DAILY  # its path, with any of the blanks in `_BLANKS`, and {name}
    # The folder and the name pattern of the files that show it ran, if those are not its reports.
    output: tuple[str, str] | None = None
    # For one that is due many times a day: after these minutes, and only during these hours.
    minutes: int | None = None
    hours: range = range(24)
    note: str | None = None  # that defines it, if it is the user's own. Its name is as private

    @property
    def evidence(self) -> tuple[str, re.Pattern[str]]:
        return (self.output[0], re.compile(self.output[1])) if self.output else self.reports

    @property
    def reports(self) -> tuple[str, re.Pattern[str]]:
        folder, _, name = self.report.replace("{name}", self.name).rpartition("/")
        # A whole year and month, or the job `plan` would claim the reports of `plan-2027`.
        dated = r"(?:\d{4}[-.]\d\d?|\d{8})(?!\d).*\.md"
        return folder, re.compile(re.escape(name.partition("{")[0]) + dated)

    def report_path(self, now: datetime) -> str:
        blanks = {blank: f"{now:{form}}" for blank, form in _BLANKS.items()}
        return self.report.format(name=self.name, **blanks)


@dataclass(frozen=True, slots=True)
class JobStatus:
    job: Job
    state: Literal["ok", "overdue", "never", "failed"]
    last_run: date | None
    days_late: int
    failure: str = ""
    accepted: bool = True  # false for a vault's own job, until the user has run it on this machine

    @property
    def due(self) -> bool:
        return self.state != "ok"

    @property
    def ticked(self) -> bool:
        """Whether running what is overdue includes it. Nobody pays for a job they never chose."""
        is_new = self.job.needs_model and self.last_run is None
        return self.due and self.accepted and not is_new

    @property
    def words(self) -> str:
        if self.state == "overdue":
            return tr("{n}d late", n=self.days_late) if self.days_late else tr("due now")
        return tr("never run") if self.state == "never" else term(self.state)


@dataclass(frozen=True)
class JobContext:
    job: Job
    workspace: Workspace
    now: datetime
    writer: Writer
    schedule: Sequence[JobStatus]  # as it stood before this batch began
    # Safe to call from a thread. It raises once the run is cancelled, which ends that thread.
    progress: Callable[[int, int], None]
    cabinet: "Cabinet"
    shown: set[str] = field(default_factory=set)  # the notes that its model was given

    @property
    def today(self) -> date:
        return self.now.date()

    def has_model(self, role: str) -> bool:
        from engine.agents.providers.unattended import UNWATCHED, may_spend  # not at launch

        is_barred = UNWATCHED.get() and not may_spend(self.workspace)
        return bool(self.workspace.models_for(role)) and not is_barred

    async def ask(self, brief: "Brief[R]", tools: "Sequence[Tool]" = ()) -> "R":
        """With no model set, this fails the job with the reason, and so it stays due."""
        given = {it.source for it in (*brief.shared(), *brief.passages()) if it.source}
        self.shown.update(it for it in given if not self.workspace.privacy.hides_file(it))
        return await self.cabinet.consult(self.job.name, brief, tools)

    def save(self, path: str, text: str, *, quoting: Iterable[Note] = ()) -> bool:
        """Write a generated note, or propose it. It is private if a note that it quotes is."""
        from engine.rules.approvals.generated import write_generated

        text = self.workspace.privacy.mark_for(quoting) + text
        return write_generated(self.workspace, self.writer, path, text)

    def report(
        self,
        summary: str,
        body: str,
        *,
        quoting: Iterable[Note] = (),
        fields: Mapping[str, object] | None = None,
        findings: "Sequence[JobFinding]" = (),
    ) -> JobReport:
        """Queue the findings and write the report. A job that finds nothing still writes one.

        `fields` go into its frontmatter. It is private if a note quoted or related is.
        """
        workspace, path = self.workspace, self.workspace.tree.own(self.job.report_path(self.now))
        related = {path for finding in findings for path in finding.related}
        quoted = [*quoting, *filter(None, map(workspace.tree.note, related))]
        marks = workspace.privacy.marks(quoted)
        if findings:
            from engine.upkeep.jobs.findings import Origin, file_findings

            origin = Origin(self.job.name, path, "private" in marks)
            queued = file_findings(findings, origin, workspace, self.writer, self.today)
            body = paragraphs(body, queued)
        head = dict(fields or {})
        if "{date}" not in self.job.report:
            head["date"] = self.today  # its name does not say, and a checkout resets its time
        opening = sources.opening(head | marks, self.shown | {note.path for note in quoted})
        title = tr("{title}, {day}", title=literal(tr(self.job.title)), day=self.today)
        text = paragraphs(f"# {title}", tr("{sentence}.", sentence=literal(summary)), body)
        # Last, because it is the evidence that the job ran.
        if workspace.layout.writes_little and not (findings or fields or self.job.note):
            return JobReport(summary, body, self._keep_aside(text))
        return JobReport(summary, body, self.writer.compile_beside(path, f"{opening}{text}\n"))

    def _keep_aside(self, text: str) -> str:
        """The vault gets only the day, so that its other machines know."""
        file = kept_aside(self.workspace, self.job)
        write_private(made_private(file.parent) / file.name, f"{text}\n".encode())
        record = partial(guest_note.record_run, job=self.job.name, day=self.today)
        self.writer.for_good().edit(GUEST_MARK, record)
        return self.workspace.tree.own(GUEST_MARK)


def kept_aside(workspace: Workspace, job: Job) -> Path:
    """The latest report of a job that found nothing, where those stay out of the vault."""
    return workspace.state / "reports" / f"{job.name}.md"


def linked(note: Note, title: str | None = None) -> str:
    return f"{literal(title or note.title)} ({wikilink(note.path)})"


def part(heading: str, items: Iterable[str]) -> str:
    """A list under a heading, or nothing if it is empty."""
    listed = bullets(items)
    return listed and f"## {heading}\n\n{listed}"


def unread(notes: Iterable[Note]) -> str:
    flawed = (f"{wikilink(note.path)}: {literal(note.problem)}" for note in notes if note.problem)
    return part(tr("Not fully read"), flawed)


def in_thread(
    work: Callable[[JobContext], JobReport],
) -> Callable[[JobContext], Awaitable[JobReport]]:
    """For a job that only works on files, so that it does not stall other runs' streams."""
    return lambda ctx: asyncio.to_thread(work, ctx)
