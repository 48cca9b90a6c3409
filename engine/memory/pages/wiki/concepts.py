"""The concept graph. A model may name a new concept; every mention is counted by code."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date

from engine.memory.closed_session import ClosedSession
from engine.memory.pages.wiki import counts
from engine.memory.pages.wiki import counts as decay
from engine.memory.pages.wiki.briefs import Concept
from engine.memory.pages.wiki.overlap import SessionText, personal_data
from engine.rules.approvals.drafts import redact
from engine.rules.approvals.generated import may_archive
from engine.workspace.text import counted, one_line, paragraphs, series, term, tr
from engine.workspace.workspace import Workspace
from vault import frontmatter
from vault.document import Document
from vault.errors import VaultError
from vault.fields import Fields, Value
from vault.markdown import literal, slug
from vault.notes import Note, parse_note
from vault.own_folder import META
from vault.records import CONCEPTS, is_entry
from vault.tree import Tree
from vault.writer import Writer

ARCHIVE = f"{CONCEPTS}/_archive"
MIN_MENTIONS = 2
MAX_WEIGHT = 100
MAX_NEW = 8
MAX_LINKED = 12  # the most mentioned; links grow as the square of this
MAX_RETIRED = 25  # in one close, so that the first close of an old vault is not a long one
SESSIONS_PER_EDGE = 10


@dataclass(frozen=True)
class ConceptFiles:
    """Every concept, the retired too. It is read while the model works."""

    stamps: dict[str, int]
    notes: list[Note]

    @classmethod
    def read(cls, tree: Tree, earlier: "ConceptFiles | None" = None) -> "ConceptFiles":
        files = tree.walk(CONCEPTS, lambda *_: None)
        stamps = {path: entry.stat(follow_symlinks=False).st_mtime_ns for path, entry in files}
        return (
            earlier if earlier and earlier.stamps == stamps else cls(stamps, tree.notes(CONCEPTS))
        )


@dataclass
class ConceptGraph:
    workspace: Workspace
    sitting: ClosedSession
    writer: Writer
    record: SessionText
    owner: Sequence[str]
    activated: list[str] = field(default_factory=list)
    discovered: list[str] = field(default_factory=list)

    def results(self, shelf: ConceptFiles, suggested: Sequence[Concept]) -> list[str]:
        live = [note for note in shelf.notes if is_entry(note)]
        notes = [*live, *self._new(suggested, live)]
        mentions = {note.path: self.record.mentions(_names(note)) for note in notes}
        active = [note for note in notes if mentions[note.path] >= MIN_MENTIONS]
        idle = [note for note in live if mentions[note.path] < MIN_MENTIONS]
        active = self.workspace.privacy.public(active)
        active.sort(key=lambda note: (-mentions[note.path], concept_id(note)))
        linked = list(dict.fromkeys(map(concept_id, active)))[:MAX_LINKED]
        lines = [self._activate(note, linked) for note in active]
        gone = [note for note in shelf.notes if f"{ARCHIVE.removeprefix(META)}/" in note.path]
        return list(dict.fromkeys(filter(None, [*lines, *self._retire(idle, gone)])))

    def _new(self, suggested: Sequence[Concept], live: Iterable[Note]) -> Iterable[Note]:
        taken = {slug(name) for note in live for name in (*_names(note), note.stem)}
        for concept in suggested[:MAX_NEW]:
            names = [one_line(redact(name), 64) for name in (concept.name, *concept.aliases)]
            is_personal = personal_data("\n".join([*names, concept.domain]), self.owner)
            if names[0][:1].isalpha() and not is_personal and taken.isdisjoint(map(slug, names)):
                taken.update(map(slug, names))
                yield self._drafted(concept, names)

    def _drafted(self, concept: Concept, names: list[str]) -> Note:
        fields = {
            "concept_id": slug(names[0]),
            "canonical_name": names[0],
            "aliases": names[1:],
            "domain": slug(concept.domain),
            "status": "tentative",
            "permanence": concept.permanence,
            "decay_policy": concept.permanence,
            "activation_count": 0,
            **{key: self._today.replace() for key in ("created", "last_activated")},
            "discovered_in": self.sitting.id,
            "outgoing_edges": [],
            "provenance": {"source_sessions": [], "extracted_by": "archiver"},
        }
        text = paragraphs(frontmatter.dump(fields), f"# {literal(names[0])}")
        path = f"{CONCEPTS}/{counts.TENTATIVE}/{slug(names[0])}.md"
        return parse_note(path, self.workspace.layout.conformed(f"{text}\n").encode())

    def _activate(self, note: Note, linked: Sequence[str]) -> str | None:
        session, id_ = self.sitting.id, concept_id(note)

        def count(document: Document) -> Note:
            if document.note.deleted:
                return document.note
            self._link(document, [it for it in linked if it != id_] if id_ in linked else [])
            earlier = document.note.fields.child("provenance").items("source_sessions")
            if session not in earlier:
                origin = document.note.fields.raw("provenance") or {}
                kept: dict[str, Value] = origin if isinstance(origin, dict) else {"origin": origin}
                counts.put(document, "provenance", {**kept, "source_sessions": [*earlier, session]})
                counts.add_one(document, "activation_count")
                counts.touch(document, "last_activated", self._today)
                counts.promote(document, len(earlier) + 1, session)
            return document.note

        try:
            if (note := self.writer.edit(note.path, count, template=note.text)).deleted:
                return None
            counts.rehouse(self.workspace.tree, self.writer, note, CONCEPTS)
        except VaultError as error:
            return counts.refusal(id_, error)
        self.activated.append(id_)
        told = [counted(self.record.mentions(_names(note)), "mention")]
        if note.fields.text("discovered_in") == session:
            self.discovered.append(id_)
            told.append(tr("new"))
        if note.fields.text("promoted_in") == session:
            told.append(tr("now {status}", status=term(note.fields.word("status"))))
        return tr("{label}: {value}", label=literal(_names(note)[0]), value=series(told))

    def _link(self, document: Document, others: Sequence[str]) -> None:
        """Each edge remembers its sessions, since a second attempt may know of more concepts."""
        note, session = document.note, self.sitting.id
        stored = note.fields.raw("outgoing_edges") or []
        edges: list[Value] = stored if isinstance(stored, list) else [stored]
        mappings = [each for each in edges if isinstance(each, dict)]
        by_target = {slug(Fields(each).text("target", "to")): each for each in mappings}
        for other in others:
            if (edge := by_target.get(slug(other))) is None:
                edge = {"target": f"[[{other}]]", "weight": "0"}
                edges.append(edge)
            if session not in (old := Fields(edge)).items("via"):
                weight = round(decay.strength(note, old, self._today)) + 1
                edge["weight"] = str(min(weight, MAX_WEIGHT))
                edge["via"] = [*old.items("via")[1 - SESSIONS_PER_EDGE :], session]
                edge[counts.spelling(old, "last_co_activated", "last_reinforced")] = str(
                    self._today
                )
        if edges != (document.note.fields.raw("outgoing_edges") or []):
            for edge in mappings:  # unquoted, a [[link]] was read as a list in a list
                if isinstance(edge.get(key := counts.spelling(Fields(edge), "target", "to")), list):
                    edge[key] = f"[[{Fields(edge).text(key)}]]"
            counts.put(document, "outgoing_edges", edges)

    def _retire(self, idle: Iterable[Note], gone: Iterable[Note]) -> list[str]:
        session, tree, lines = self.sitting.id, self.workspace.tree, []
        retired = {concept_id(note) for note in gone if note.fields.text("retired_in") == session}

        def mark(document: Document) -> bool:
            if is_spent := decay.is_spent(document.note, self._today):
                document.set_field("retired_in", session)
            return is_spent

        for note in idle:
            has_room = len(retired | {concept_id(note)}) <= MAX_RETIRED
            # A private one stays: its glob may not reach into the archive.
            if (
                has_room
                and decay.is_spent(note, self._today)
                and not self.workspace.privacy.hides(note)
            ):
                try:
                    to = f"{ARCHIVE}/{note.stem}.md"
                    is_ours = may_archive(self.workspace, note.path, to)
                    if is_ours and self.writer.edit(note.path, mark):
                        self.writer.move(note.path, to, expected=tree.digest(note.path))
                        retired.add(concept_id(note))
                except VaultError as error:
                    lines.append(counts.refusal(concept_id(note), error))
        names = series(map(literal, sorted(retired)))
        return [*lines, names and tr("Retired: {names}", names=names)]

    @property
    def _today(self) -> date:
        return self.sitting.closed.date()


def concept_id(note: Note) -> str:
    return note.fields.text("concept_id", "id") or note.stem


def _names(note: Note) -> list[str]:
    name = note.fields.text("canonical_name", "name") or concept_id(note)
    return [name, concept_id(note), *note.fields.items("aliases")]
