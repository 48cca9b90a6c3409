"""The triggers that take judgement. A finding counts only if the notes it cites fit the rule."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from engine.memory.dream.briefs import Finding
from engine.memory.dream.counted import MAX_HITS, SPELL_DAYS, SPELL_NEEDS, flows
from engine.memory.dream.journal import DreamTrigger, FiredTrigger
from engine.memory.dream.material import Material, is_entry
from engine.rules.approvals.drafts import redact
from engine.workspace.text import one_line
from vault.fields import as_word
from vault.links import links_in, name_of
from vault.notes import Note

SESSION = "session"  # cited in place of a path, for something that was only said
LINE_CHARS = 300

Shown = Mapping[str, Note]  # by path: all that the model may cite


def soft_hits(
    material: Material, shown: Shown, findings: Sequence[Finding]
) -> Iterator[FiredTrigger]:
    for finding in findings[: MAX_HITS * 2]:
        notes = _grounds(material, finding, cited(shown, finding.paths))
        if notes and (said := tidy(finding.text)):
            yield FiredTrigger(
                DreamTrigger(finding.trigger), said, tuple(note.path for note in notes), soft=True
            )


def cited(shown: Shown, paths: Iterable[str]) -> list[Note]:
    return [shown[path] for path in dict.fromkeys(map(str.strip, paths)) if path in shown]


def tidy(text: str, limit: int = LINE_CHARS) -> str:
    return one_line(redact(text), limit)


def _grounds(material: Material, finding: Finding, notes: list[Note]) -> list[Note]:
    recent = {note.path for note in material.decided_within(SPELL_DAYS)}
    decided = [note for note in notes if note.path in recent]
    entry = next((note for note in notes if is_entry(material.workspace.tree, note.path)), None)
    match trigger := DreamTrigger(finding.trigger):
        case DreamTrigger.RELATIONSHIP:
            return _undeclared(material, notes)
        case DreamTrigger.MISMATCH | DreamTrigger.EMOTIONAL:
            can_be = trigger is DreamTrigger.EMOTIONAL or material.forces
            return decided if can_be and len(decided) >= SPELL_NEEDS else []
        case DreamTrigger.CONTRADICTED if entry:
            evidence = [note for note in notes if not is_entry(material.workspace.tree, note.path)]
            was_said = SESSION in finding.paths and material.sitting.record
            return [entry, *evidence] if evidence or was_said else []
        case DreamTrigger.UNUSED if entry:
            silent = [note for note in decided if not _cites(note, entry)]
            return [entry, *silent] if silent else []
    return []


def _undeclared(material: Material, notes: Sequence[Note]) -> list[Note]:
    ids = {each.note.path: as_word(each.id) for each in material.projects}
    ends = [note for note in notes if note.path in ids][:2]
    paths = tuple(note.path for note in ends)
    told = (hit for dream in material.earlier for hit in dream.hits)
    if len(ends) < 2 or any(
        hit.trigger is DreamTrigger.RELATIONSHIP and hit.paths == paths for hit in told
    ):
        return []
    return [] if " → ".join(map(ids.__getitem__, paths)) in flows(material) else ends


def _cites(decision: Note, entry: Note) -> bool:
    linked = (name_of(link.target) for link in links_in(decision))
    quoted = any(each.casefold() in decision.text.casefold() for each in (entry.path, entry.title))
    return quoted or name_of(entry.path) in linked
