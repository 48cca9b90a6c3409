"""A dream's proposals, and its challenges to the wiki. Each is safe to repeat."""

from collections.abc import Iterator, Sequence

from engine.memory.dream.briefs import Lesson, Remark, Sign
from engine.memory.dream.counted import drifting
from engine.memory.dream.journal import FiredTrigger
from engine.memory.dream.judged import Shown, cited, tidy
from engine.memory.dream.material import Material
from engine.memory.pages.wiki.entries import TITLE_CHARS, EntryDraft, edits_for
from engine.memory.soul import patterns
from engine.memory.statements import repeats
from engine.rules.approvals.approval import Approval
from engine.rules.approvals.drafts import new_task
from engine.rules.approvals.edits import AppendTo, MarkValue
from engine.rules.approvals.queue import Approvals
from engine.workspace.text import tr
from vault import frontmatter
from vault.document import Document
from vault.fields import as_word
from vault.markdown import find_section, literal, wikilink
from vault.records import PATTERNS
from vault.soul import SOUL
from vault.soul.edits import mark_by, set_bare
from vault.writer import Writer

MAX_EACH = 3
EVIDENCE_NEEDS = 2
LESSON_CHARS = 1200


def propose_lessons(material: Material, shown: Shown, lessons: Sequence[Lesson]) -> Iterator[str]:
    for lesson in lessons[:MAX_EACH]:
        title, notes = tidy(lesson.title, TITLE_CHARS), cited(shown, lesson.paths)
        text = tidy(lesson.text, LESSON_CHARS)
        is_known = any(repeats(title, each.title) for each in material.entries)
        if title and len(notes) >= EVIDENCE_NEEDS and not is_known:
            draft = EntryDraft(
                title=title,
                domain=tidy(lesson.domain, TITLE_CHARS),
                body=f"{literal(text)} ^[inferred]\n\n## Counterpoints",
                sources=tuple(wikilink(note.path) for note in notes),
            )
            edits = edits_for(material.workspace, draft, material.sitting.closed, why="DREAM")
            asked = tr("Add to the wiki: {title}", title=title)
            yield from _propose(material, asked, edits, text, f"wiki {as_word(title)}")


def propose_signs(material: Material, shown: Shown, signs: Sequence[Sign]) -> Iterator[str]:
    held = {as_word(each.name): each for each in material.dimensions}
    for sign in signs[:MAX_EACH]:
        dimension, note = held.get(as_word(sign.value)), shown.get(sign.path.strip())
        # Decisions are the advisor's to mark.
        if not dimension or not note or "/decisions/" in note.path or mark_by(dimension, note.path):
            continue
        name, about = dimension.name, tidy(note.title, TITLE_CHARS)
        edit = MarkValue(SOUL, name, sign.effect, material.today, note.path, about)
        title = (
            tr("Count “{note}” as evidence for {name}", note=about, name=name)
            if sign.effect == "support"
            else tr("Count “{note}” as a challenge to {name}", note=about, name=name)
        )
        yield from _propose(material, title, [edit], tidy(sign.why), f"{name} {note.path}")


def propose_habits(material: Material, shown: Shown, habits: Sequence[Remark]) -> Iterator[str]:
    for habit in habits[:MAX_EACH]:
        said, paths = tidy(habit.text), [note.path for note in cited(shown, habit.paths)]
        if len(paths) >= EVIDENCE_NEEDS and not patterns.is_known(material.patterns, said):
            text = patterns.entry(said, material.today, "dream", paths)
            edit = AppendTo(
                PATTERNS, text, patterns.opening(material.workspace, PATTERNS, material.today)
            )
            title = tr("Keep as a pattern: {pattern}", pattern=said)
            yield from _propose(material, title, [edit], "", as_word(said))


def propose_revisions(material: Material) -> Iterator[str]:
    """A task and not an edit, because what a value should be is its owner's to say."""
    for each in drifting(material):
        title = tr("Revise the value {name}", name=each.name)
        why = tr("Your recent decisions go against it. Either it has changed, or they should.")
        edit = new_task(material.workspace, title, f"{why} {wikilink(SOUL)}")
        yield from _propose(material, title, [edit], why, f"{each.name} {material.today:%Y-%m}")


def challenge(material: Material, writer: Writer, hit: FiredTrigger) -> None:
    """Once for each session and for each piece of evidence, which stays in scope for days."""
    (path, *evidence), session = hit.paths, material.sitting.id
    links = [wikilink(each) for each in evidence]

    def add(document: Document) -> None:
        note = document.note
        found = (find_section(note.text, level, "Counterpoints", "Challenges") for level in (2, 3))
        section = next(filter(None, found), None)
        counted = section.body if section else ""
        if session in note.fields.items(
            "challenged_in"
        ):  # the wiki's part of this close saw it too
            return
        if f"({session})" in counted or (links and all(link in counted for link in links)):
            return
        line = " ".join([f"- {material.today}", literal(hit.signal), *links, f"({session})"])
        heading = [] if section else ["", "## Counterpoints"]
        at = document.end_of_text(section.lines if section else range(len(document)))
        document.insert(at, [*heading, line])
        if (fields := frontmatter.span(note.text)) is None:
            document.insert(0, ["---", "---"])
            fields = range(1, 1)
        set_bare(
            document, fields, "challenges", str(int(note.fields.number("challenges") or 0) + 1)
        )

    if material.workspace.tree.has(path):
        writer.edit(path, add)


def _propose(
    material: Material, title: str, edits: Sequence[Approval], why: str, key: str
) -> Iterator[str]:
    """Its line of the entry, unless the user has settled it already."""
    approvals = Approvals(material.workspace)
    if approvals.propose(title, edits, source="archiver", why=why, key=f"dream {key}"):
        yield literal(title)
