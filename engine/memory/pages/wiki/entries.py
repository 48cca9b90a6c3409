"""Wiki entries: finding those that bear on a text, and filing a new one."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import count
from typing import Literal

from engine.agents.brief import Passages
from engine.memory.pages.wiki.briefs import Entry, Kind, Point
from engine.memory.pages.wiki.overlap import SessionText, keywords
from engine.rules.approvals.approval import Approval
from engine.rules.approvals.drafts import redact
from engine.rules.approvals.edits import AddEntry
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import one_line, paragraphs, tr
from engine.workspace.workspace import Workspace
from vault import frontmatter
from vault.index.words import tokens
from vault.markdown import bullets, callout, contained, literal, slug
from vault.notes import Note
from vault.records import is_entry
from vault.wiki import STALE_DAYS, wiki_folder

TITLE_CHARS = 80
MAX_WORDS = 800

Confidence = Literal["certain", "likely", "possible", "unlikely", "impossible"]

_FIRST_STATUS = {"method": "tentative", "decision": "open"}
# For an entry's points, explanation and caveats. The vault's format knows them by these names.
_HEADINGS: dict[Kind, tuple[str, str, str]] = {
    "knowledge": ("Key facts", "How it works", "Counterpoints"),
    "method": ("Steps", "Variants", "Failure modes"),
    "decision": ("Context at decision time", "Decision rationale", "Counterpoints raised"),
    "lesson": ("Why it matters", "How to apply", "Counterpoints"),
    "config": ("Current value", "Why it's set this way", "Side effects"),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class EntryDraft:
    title: str  # the conclusion
    domain: str
    kind: Kind = "knowledge"
    confidence: Confidence = "possible"
    body: str  # Markdown without the title, with any text of a model's already `contained`
    sources: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()  # topics; each is filed as `domain/topic`
    fields: Mapping[str, object] = field(default_factory=dict)  # such as `research_run`

    @property
    def heading(self) -> str:
        return one_line(redact(self.title), TITLE_CHARS)

    def paths(self, workspace: Workspace) -> Iterator[str]:
        """Where it may go, in order of preference. A domain keeps its folder's own spelling."""
        folder, domain = wiki_folder(workspace.layout), slug(redact(self.domain))
        stem = f"{domains(workspace).get(domain, f'{folder}/{domain}')}/{slug(self.heading)}"
        if slug(self.heading) == "log":  # a note of that name is no entry
            stem += "-entry"
        yield f"{stem}.md"
        yield from (f"{stem}-{number}.md" for number in count(2))

    def text(self, now: datetime) -> str:
        domain = slug(redact(self.domain))
        own_fields: Mapping[str, Mapping[str, object]] = {
            "method": {"times_used": 0},
            "decision": {"decision_date": now.date()},
            "lesson": {"recurrence": 1},
        }
        fields = {
            "title": self.heading,
            "aliases": [],
            "domain": domain,
            "kind": self.kind,
            **{key: now.date() for key in ("created", "last_updated", "last_tended")},
            "review_by": now.date() + timedelta(days=STALE_DAYS),
            "confidence": self.confidence,
            "tags": [f"{domain}/{slug(tag.rpartition('/')[2])}" for tag in self.tags],
            "status": _FIRST_STATUS.get(self.kind, "candidate"),
            "sources": [one_line(redact(source)) for source in self.sources],
            **own_fields.get(self.kind, {}),
            **self.fields,
        }
        title = f"# {literal(self.heading)}"
        return paragraphs(frontmatter.dump(fields), title, redact(self.body)) + "\n"


def edits_for(
    workspace: Workspace, draft: EntryDraft, now: datetime, *, why: str
) -> list[Approval]:
    """The first edit has the entry's path. `why` goes in the wiki's log."""
    path = next(each for each in draft.paths(workspace) if not workspace.tree.has(each))
    return [AddEntry(path, draft.text(now), redact(why))]


def domains(workspace: Workspace) -> dict[str, str]:
    """Each domain that the wiki has, with its folder."""
    folders = workspace.tree.folders(wiki_folder(workspace.layout))
    return {slug(each.rpartition("/")[2]): each for each in folders if "/_" not in each}


def drafted(
    entry: Entry, record: SessionText, sources: Iterable[str], **fields: object
) -> EntryDraft:
    """`record` is the material that a model wrote the entry from."""
    lists = (tagged(each, record) for each in (entry.points, entry.explanation, entry.caveats))
    parts = dict(zip(_HEADINGS[entry.kind], lists, strict=True))
    if entry.kind == "knowledge":  # its format requires the section
        parts["Counterpoints"] = parts["Counterpoints"] or tr("None was raised.")
    body = paragraphs(
        callout("info", "TL;DR", contained(one_line(entry.summary))),
        *(f"## {heading}\n\n{text}" for heading, text in parts.items() if text),
    )
    return EntryDraft(
        title=entry.title,
        domain=entry.domain,
        kind=entry.kind,
        body=body,
        sources=tuple(sources),
        tags=(entry.kind,),
        fields=fields,
    )


def tagged(points: Iterable[Point], record: SessionText) -> str:
    """A point counts as extracted only if its words are in the record."""

    def tag(point: Point) -> str:
        is_claimed = point.provenance == "extracted" and not record.says(point.text)
        return "inferred" if is_claimed else point.provenance

    return bullets(f"{literal(each.text)} ^[{tag(each)}]" for each in points if each.text.strip())


def flaw(entry: Entry) -> str | None:
    """Why a model's entry cannot be filed, if it cannot."""
    if not (
        tokens(entry.title) and tokens(entry.domain) and any(it.text.strip() for it in entry.points)
    ):
        return tr("its title, domain or points are missing")
    # Unspaced text comes as one word a character, where a real word has about two.
    length = round(sum(1 if word.isascii() or word[2:] else 0.5 for word in tokens(entry.text)))
    if length > MAX_WORDS:
        return tr("{n} words, and the limit is {limit}", n=length, limit=MAX_WORDS)
    return None


EXTRACT_CHARS = 500
_NEVER_ENTRIES = 4  # the index and the log match nearly everything


def related(workspace: Workspace, text: str, limit: int) -> list[Note]:
    """Nearest first, private ones included."""
    folder = wiki_folder(workspace.layout)
    hits = workspace.index.like(keywords(text), folder, limit + _NEVER_ENTRIES)
    notes = filter(None, (workspace.tree.note(hit.path) for hit in hits))
    return [note for note in notes if is_entry(note) and not note.deleted][:limit]


def shown(workspace: Workspace, notes: Iterable[Note]) -> Passages:
    """These entries and the wiki's domains, for a model."""
    hidden = workspace.privacy
    public = [name for name, path in domains(workspace).items() if not hidden.hides_path(path)]
    return Passage("their_wiki_domains", ", ".join(public)), *(
        Passage("their_wiki", f"{it.path}: {it.title}\n{one_line(it.body, EXTRACT_CHARS)}", it.path)
        for it in notes
        if not hidden.hides(it)
    )


def entry_named(workspace: Workspace, name: str | None) -> Note | None:
    """The entry that a model means by a path, if there is one that it could have been shown."""
    path = (name or "").strip("[]` ").removesuffix(".md") + ".md"
    if not (path.startswith(f"{wiki_folder(workspace.layout)}/") and path.isprintable()):
        return None
    if workspace.privacy.hides_file(path) or not (note := workspace.tree.note(path)):
        return None
    return note if is_entry(note) and not note.deleted else None
