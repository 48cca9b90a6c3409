"""Filing a deliberation in the vault."""

from datetime import date

from engine.agents.cabinet import Cabinet
from engine.cabinet.deliberation.report import Report
from engine.workspace.text import tr
from vault import frontmatter
from vault.layouts.base import DECISIONS, JOURNAL, REPORTS
from vault.markdown import literal, slug, wikilink
from vault.records import Project
from vault.sources import FIELD, cite


def decision_path(project: Project | None, day: date, subject: str) -> str:
    folder = f"{project.folder}/decisions" if project else DECISIONS
    return f"{folder}/{day}-{slug(subject)}.md"


def save_note(cabinet: Cabinet, report: Report) -> str:
    return cabinet.file(
        decision_path(report.project, report.day, report.framing.subject),
        report.note(),
        label=_label(report),
        summary=report.verdict.summary(),
        rating=report.verdict.tally.rating,
        composite=report.verdict.tally.composite,
        verdict=report.verdict.page(),
    )


def save_reviews(report: Report, path: str) -> None:
    """The auditor's and the advisor's reports also go where their next readers will look."""
    writer, steps = (
        report.workspace.writer(label=_label(report), run=report.run.id),
        report.run.steps,
    )
    heading = f"## {literal(report.title)}\n\n{tr('On {decision}.', decision=wikilink(path))}\n\n"
    if steps["audit"].status == "done":
        reviews = f"{REPORTS}/{report.day}-decision-review.md"
        opening = f"# {tr('Decision reviews, {day}', day=report.day)}\n"
        writer.edit(reviews, lambda it: cite(it, [path]), template=opening)
        writer.append(reviews, f"{heading}{report.audit()}\n")
    if steps["advice"].status == "done":
        fields = {
            "title": report.title,
            "date": report.day,
            "type": "remonstrator",
            "run": report.run.id,
            FIELD: [path],
        }
        name = path.rpartition("/")[2].removeprefix(f"{report.day}-")
        writer.append(
            f"{JOURNAL}/{report.day}-remonstrator-{name}",
            f"{heading}{report.advice()}\n",
            opening=frontmatter.dump(fields),
        )


def _label(report: Report) -> str:
    return tr("Decision: {title}", title=report.title)
