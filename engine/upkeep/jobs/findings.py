"""What a job wants the user to look at, and its way into the review queue."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from engine.workspace.text import one_line, printable, tr
from engine.workspace.workspace import Workspace
from vault import review
from vault.document import Document
from vault.fields import Fields, as_word
from vault.history import digest
from vault.markdown import wikilink
from vault.review import QUEUE, ItemType, Priority, ReviewItem
from vault.sources import our_items
from vault.writer import Writer

PER_RUN = 5
ACTION_CHARS = 300
DIGEST_CHARS = 10


@dataclass(frozen=True, slots=True)
class JobFinding:
    summary: str  # plain text, as is `action`
    type: ItemType
    priority: Priority
    related: Sequence[str] = ()  # the path of every note that its words are drawn from
    action: str = ""
    # What tells it from others about the same notes. The default is its summary, so give one if
    # that counts days or is a model's wording: it would be a new finding on every run.
    key: str = ""
    # What must change before a closed finding is raised again. By default, the related notes.
    state: str = ""
    quotes_nothing: bool = False  # it is only our own words and a count
    # Further notes that its words may be from, which do not make it another finding.
    drawn_from: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Origin:
    job: str
    report: str
    private: bool


def file_findings(
    findings: Sequence[JobFinding],
    origin: Origin,
    workspace: Workspace,
    writer: Writer,
    today: date,
) -> str:
    """Returns what became of them, in a sentence."""
    items = [_item(finding, origin, workspace) for finding in findings]
    queued = writer.edit(
        QUEUE,
        lambda document: review.enqueue(document, items, today, PER_RUN),
        template=review.TEMPLATE,
    )
    return tr(
        "{queue}: {added} added, {known} raised before, {held_back} left for a later run.",
        queue=wikilink(workspace.tree.own(QUEUE)),
        **queued._asdict(),
    )


def _item(finding: JobFinding, origin: Origin, workspace: Workspace) -> ReviewItem:
    related = sorted(set(finding.related))
    notes = list(filter(None, map(workspace.tree.note, related)))
    key = finding.key or as_word(finding.summary)
    item = ReviewItem(
        origin.job,
        finding.type,
        finding.priority,
        one_line(printable(finding.summary), review.SUMMARY_CHARS - 1),
        origin.report,
        sorted({*related, *finding.drawn_from}),
        one_line(printable(finding.action), ACTION_CHARS),
        subject=_digest(origin.job, finding.type, key, *related),
        state=_digest(finding.state) if finding.state else _digest(*(each.text for each in notes)),
    )
    hidden = _any_private(workspace, item.related)
    # One that names no source could have come from any note that its report quotes.
    if hidden or (origin.private and not (related or finding.quotes_nothing)):
        summary, action = _unspoken(origin.job, origin.report)
        return replace(item, summary=summary, related=(), action=action)
    return item


def withhold(workspace: Workspace, writer: Writer) -> None:
    """Take the words out of each item whose note has turned private since it was filed.

    Until then the whole queue counts as private, since it names its sources.
    """

    def is_telling(item: Fields) -> bool:
        return _any_private(workspace, item.items("related"))

    def change(queue: Document) -> None:
        for lines, item in sorted(our_items(queue.note), key=lambda each: -each[0].start):
            if is_telling(item):
                summary, action = _unspoken(item.text("source"), item.text("detail_path"))
                fields = {"summary": summary, "suggested_action": action, "related": None}
                for key, value in fields.items():
                    before = len(queue)
                    queue.set_field(key, value, within=lines)
                    lines = range(lines.start, lines.stop + len(queue) - before)

    note = workspace.tree.note(QUEUE)
    if note and not note.problem and any(is_telling(item) for _, item in our_items(note)):
        writer.edit(QUEUE, change)


def _any_private(workspace: Workspace, paths: Sequence[str]) -> bool:
    privacy, notes = workspace.privacy, filter(None, map(workspace.tree.note, paths))
    return any(map(privacy.hides_path, paths)) or any(map(privacy.is_private, notes))


def _unspoken(job: str, report: str) -> tuple[str, str]:
    """A summary and an action that tell nothing."""
    return tr("{job} found something in a private note", job=job), tr("Read {path}.", path=report)


def _digest(*parts: str) -> str:
    return digest("\0".join(parts).encode(errors="replace"))[:DIGEST_CHARS]
