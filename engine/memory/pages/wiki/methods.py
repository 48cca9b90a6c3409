"""The method library: ways of working, which earn their place by being used again."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from engine.agents.brief import Passages
from engine.memory.closed_session import ClosedSession
from engine.memory.pages.wiki import counts
from engine.memory.pages.wiki.briefs import Method, Practice
from engine.memory.pages.wiki.criteria import MIN_EVIDENCE
from engine.memory.pages.wiki.overlap import SessionText, personal_data
from engine.rules.approvals.drafts import redact
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import one_line, paragraphs, series, term, tr
from engine.workspace.workspace import Workspace
from vault import frontmatter
from vault.document import Document
from vault.errors import VaultError
from vault.index.words import tokens
from vault.markdown import literal, slug
from vault.notes import Note
from vault.own_folder import META
from vault.records import entries
from vault.writer import Writer

METHODS = f"{META}/methods"
FIRST_CONFIDENCE = 0.3
CONFIDENCE_STEP = 0.1
MAX_NEW = 3
MAX_STEPS = 12
MAX_SHOWN = 30
MAX_PLANNED = 10
EXTRACT_CHARS = 600


def confirmed(workspace: Workspace) -> Passages:
    """The methods that have proved themselves, the most used first."""
    notes = _public(workspace)
    proven = [it for it in notes if it.fields.word("status") in ("confirmed", "canonical")]
    return _passages(proven[:MAX_PLANNED])


def known(workspace: Workspace) -> Passages:
    return _passages(_public(workspace)[:MAX_SHOWN])


@dataclass
class Library:
    workspace: Workspace
    sitting: ClosedSession
    writer: Writer
    record: SessionText
    owner: Sequence[str]
    used: list[str] = field(default_factory=list)
    discovered: list[str] = field(default_factory=list)

    def results(self, found: Practice) -> list[str]:
        notes = entries(self.workspace.tree, METHODS)
        # Tentative ones last, so that a move that was killed halfway is finished.
        notes.sort(key=lambda note: counts.TENTATIVE in note.path)
        named = {slug(name): note for note in notes for name in (note.stem, _id(note), _name(note))}
        uses = {
            note.path: (note, use.helped)
            for use in found.methods_used
            if (note := named.get(slug(use.method))) and self.record.evidence([use.quote])
        }
        lines = []
        for id_, method in {slug(it.name): it for it in found.new_methods[:MAX_NEW]}.items():
            if unmet := self._unmet(method):
                result = tr("not written: {reasons}", reasons=unmet)
                lines.append(
                    tr("{label}: {value}", label=literal(redact(method.name)), value=result)
                )
            elif note := named.get(id_):
                uses.setdefault(note.path, (note, True))
            elif not self.workspace.tree.has(path := f"{METHODS}/{counts.TENTATIVE}/{id_}.md"):
                uses[path] = (Note(path, self._text(method)), True)
        public = [use for use in uses.values() if not self.workspace.privacy.hides(use[0])]
        return lines + sorted(self._count(note, helped=helped) for note, helped in public)

    def _unmet(self, method: Method) -> str | None:
        text = (method.name, method.applicable_when, method.not_applicable_when, *method.steps)
        if data := personal_data("\n".join([method.domain, *text]), self.owner):
            return tr("holds {data}", data=data)
        if (evidence := self.record.evidence(method.quotes)) < MIN_EVIDENCE:
            return tr("{n} of the {needed} evidence points needed", n=evidence, needed=MIN_EVIDENCE)
        if not (tokens(method.name) and 0 < len(method.steps) <= MAX_STEPS):
            return tr("it needs a name, and from 1 to {n} steps", n=MAX_STEPS)
        return None

    def _count(self, note: Note, *, helped: bool) -> str:
        session = self.sitting.id

        def count(document: Document) -> Note:
            if counts.is_first(document, "sessions", session):
                counts.add_one(document, "times_used", "use_count")
                counts.add_one(document, "evidence_count" if helped else "challenges")
                counts.touch(document, "last_used", self.sitting.closed.date())
                _weigh(document, session, helped=helped)
            return document.note

        try:
            note = self.writer.edit(note.path, count, template=note.text)
            counts.rehouse(self.workspace.tree, self.writer, note, METHODS)
        except VaultError as error:
            return counts.refusal(_name(note), error)
        is_new = note.fields.text("discovered_in") == session
        (self.discovered if is_new else self.used).append(_id(note))
        told = [tr("new") if is_new else tr("it helped") if helped else tr("it did not help")]
        if note.fields.text("promoted_in") == session:
            told.append(tr("now {status}", status=term(note.fields.word("status"))))
        return tr("{label}: {value}", label=literal(_name(note)), value=series(told))

    def _text(self, method: Method) -> str:
        name = one_line(redact(method.name), 80)
        fields = {
            "method_id": slug(method.name),
            "name": name,
            "domain": slug(method.domain),
            "status": "tentative",
            "confidence": FIRST_CONFIDENCE,
            "times_used": 1,
            "evidence_count": 1,
            "challenges": 0,
            "applicable_when": one_line(redact(method.applicable_when), EXTRACT_CHARS),
            "not_applicable_when": one_line(redact(method.not_applicable_when), EXTRACT_CHARS),
            **{key: self.sitting.closed.date() for key in ("created", "last_used")},
            "discovered_in": self.sitting.id,
            "sessions": [self.sitting.id],
        }
        steps = "\n".join(f"{n}. {literal(redact(step))}" for n, step in enumerate(method.steps, 1))
        text = paragraphs(frontmatter.dump(fields), f"# {literal(name)}", "## Steps", steps)
        return self.workspace.layout.conformed(f"{text}\n")


def _weigh(document: Document, session: str, *, helped: bool) -> None:
    fields = document.note.fields
    if (confidence := fields.number("confidence")) is not None and 0 <= confidence <= 1:
        moved = confidence + (CONFIDENCE_STEP if helped else -CONFIDENCE_STEP)
        counts.put(document, "confidence", f"{min(max(round(moved, 2), 0), 1):g}")
    net = (fields.number("evidence_count") or 0) - (fields.number("challenges") or 0)
    if helped:
        counts.promote(document, int(net), session)


def _public(workspace: Workspace) -> list[Note]:
    notes = workspace.privacy.public(entries(workspace.tree, METHODS))
    return sorted(notes, key=lambda note: -(note.fields.number("times_used", "use_count") or 0))


def _passages(notes: Iterable[Note]) -> Passages:
    def described(note: Note) -> str:
        limits = (("Use when", "applicable_when"), ("Not when", "not_applicable_when"))
        parts = [
            f"{label}: {note.fields.text(key)}" for label, key in limits if note.fields.text(key)
        ]
        return "\n".join(
            [f"{_id(note)}: {_name(note)}", *parts, one_line(note.body, EXTRACT_CHARS)]
        )

    return tuple(Passage("their_methods", described(note), note.path) for note in notes)


def _id(note: Note) -> str:
    return note.fields.text("method_id", "id") or note.stem


def _name(note: Note) -> str:
    return note.fields.text("name", "canonical_name") or note.title
