"""The six criteria for writing an entry unasked, and what is done about each candidate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from engine.memory.closed_session import ClosedSession
from engine.memory.pages.wiki import counts
from engine.memory.pages.wiki.briefs import Candidate
from engine.memory.pages.wiki.entries import (
    TITLE_CHARS,
    EntryDraft,
    drafted,
    entry_named,
    flaw,
    related,
)
from engine.memory.pages.wiki.overlap import SessionText, personal_data
from engine.memory.statements import repeats
from engine.rules.approvals.drafts import redact
from engine.workspace.text import counted, one_line, series, tr
from engine.workspace.workspace import Workspace
from vault import wiki
from vault.document import Document
from vault.errors import VaultError
from vault.markdown import literal, wikilink
from vault.notes import Note
from vault.writer import Writer

MIN_EVIDENCE = 2
MAX_CANDIDATES = 5
RIVALS = 10  # the nearest entries, among which a duplicate is looked for


@dataclass
class Judge:
    workspace: Workspace
    sitting: ClosedSession
    writer: Writer
    record: SessionText
    owner: Sequence[str]
    written: list[Note] = field(default_factory=list)

    def results(self, candidates: Sequence[Candidate]) -> list[str]:
        return [self._result(*each) for each in enumerate(candidates)]

    def _result(self, number: int, candidate: Candidate) -> str:
        title = one_line(redact(candidate.entry.title), TITLE_CHARS)
        if number >= MAX_CANDIDATES:
            result = tr("not written: past the limit of {n} for one session", n=MAX_CANDIDATES)
        else:
            try:
                result = self._act_on(candidate)
            except VaultError as error:
                return counts.refusal(title, error)
        return tr("{label}: {value}", label=literal(title), value=result)

    def _act_on(self, candidate: Candidate) -> str:
        evidence = self.record.evidence(candidate.quotes)
        unmet = list(self._unmet(candidate, evidence))
        if rival := entry_named(self.workspace, candidate.contradicts):
            link = wikilink(rival.path)
            if evidence:  # on a model's word alone, an entry loses nothing
                self._challenge(rival)
                return tr(
                    "not written: it contradicts {entry}, which gains a challenge", entry=link
                )
            unmet.append(tr("contradicts {entry}", entry=link))
        if unmet:
            return tr("not written: {reasons}", reasons=series(unmet))

        session = self.sitting.id
        draft = drafted(
            candidate.entry,
            self.record,
            [session],
            evidence_count=evidence,
            challenges=0,
            session=session,
        )
        note = self._twin(draft) or self._claim(draft)
        if not self._is_ours(note, draft) or note in self.written:
            if self.workspace.privacy.hides(note):
                return tr("not written: a private entry already says so")
            return tr("not written: {entry} already says so", entry=wikilink(note.path))
        self.written.append(note)
        why = tr("met the six criteria in session {id}", id=session)
        result = tr(
            "written as {entry}, on {points}",
            entry=wikilink(note.path),
            points=counted(evidence, "evidence point"),
        )
        try:
            wiki.announce(self.writer, self.workspace.layout, self.sitting.closed, note, why)
        except VaultError as error:
            return tr(
                "{result}, but is not listed. {reason}", result=result, reason=literal(str(error))
            )
        return result

    def _unmet(self, candidate: Candidate, evidence: int) -> Iterator[str]:
        entry = candidate.entry
        if not candidate.reusable:
            yield tr("of no use in other projects")
        if not candidate.about_the_world:
            yield tr("about you rather than the world")
        if found := personal_data(entry.text, self.owner):
            yield tr("holds {data}", data=found)
        elif not candidate.impersonal:
            yield tr("holds personal data")
        if not candidate.fact_or_method or entry.kind == "decision":
            yield tr("neither a fact nor a method")
        if evidence < MIN_EVIDENCE:
            yield tr("{n} of the {needed} evidence points needed", n=evidence, needed=MIN_EVIDENCE)
        if fault := flaw(entry):
            yield fault

    def _twin(self, draft: EntryDraft) -> Note | None:
        """An entry with much the same title. A rerun must find the one that it found before."""
        near = related(self.workspace, draft.heading, RIVALS)
        ours = [note for note in near if self._is_ours(note, draft)]
        older = [note for note in near if note.fields.text("session") != self.sitting.id]
        return next((it for it in (*self.written, *ours, *older, *near) if _alike(it, draft)), None)

    def _claim(self, draft: EntryDraft) -> Note:
        """The entry as written, or its twin if another close has just written that."""
        text = self.workspace.layout.conformed(draft.text(self.sitting.closed))
        notes = (
            self.workspace.tree.note(path)
            or self.writer.edit(path, lambda it: it.note, template=text)
            for path in draft.paths(self.workspace)
        )
        return next(note for note in notes if self._is_ours(note, draft) or _alike(note, draft))

    def _is_ours(self, note: Note, draft: EntryDraft) -> bool:
        title = one_line(self.workspace.layout.conformed(draft.heading))
        return note.fields.text("session") == self.sitting.id and note.title == title

    def _challenge(self, rival: Note) -> None:
        def count(document: Document) -> None:
            if len(document) and counts.is_first(document, "challenged_in", self.sitting.id):
                counts.add_one(document, "challenges")

        self.writer.edit(rival.path, count)
        why = tr("challenged in session {id}", id=self.sitting.id)
        wiki.log(
            self.writer, self.workspace.layout, self.sitting.closed, "updated", rival.path, why
        )


def _alike(note: Note, draft: EntryDraft) -> bool:
    names = (note.title, *note.fields.items("aliases"))
    return any(repeats(name, draft.heading) for name in names)
