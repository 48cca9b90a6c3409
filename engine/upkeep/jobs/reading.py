"""The notes that a job shows a model, and the check that it cites no others."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from engine.rules.approvals.drafts import redact
from engine.upkeep.jobs.briefs import Remark
from engine.upkeep.jobs.job import part
from engine.workspace.guards.privacy import Privacy
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import counted, paragraphs, series, tr
from vault.links import folded
from vault.markdown import contained, literal, wikilink
from vault.notes import Note

MAX_NOTES = 40
NOTE_CHARS = 6_000
TOTAL_CHARS = 60_000

_CITATION = re.compile(r"\[\[([^\[\]|#\n]+)|(?<![\w./-])([\w./-]+\.md)\b")


@dataclass
class NotesRead:
    passages: list[Passage] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    shortened: set[str] = field(default_factory=set)
    private: int = 0
    unreadable: int = 0
    over: int = 0

    def path_of(self, cited: str) -> str | None:
        """The note that is meant, if it was shown. Models drop folders and add brackets."""
        wanted = _bare(cited.strip().strip("[]`").removeprefix("./"))
        exact = [path for path in self.paths if _bare(path) == wanted]
        meant = exact or [path for path in self.paths if _bare(path).endswith(f"/{wanted}")]
        return meant[0] if len(meant) == 1 else None

    def grounded(self, remarks: Iterable[Remark], *, least: int = 1) -> list[Remark]:
        """Those that cite at least `least` notes, and none that was not shown."""
        kept = []
        for remark in remarks:
            cited = dict.fromkeys(map(self.path_of, remark.paths))
            paths = tuple(filter(None, cited))
            if least <= len(paths) == len(cited) and remark.summary.strip():
                kept.append(Remark(paths, redact(remark.summary), redact(remark.action)))
        return kept

    def checked(self, report: str) -> str:
        """A model's prose, fit to be filed, with a warning if it cites what it never saw."""
        shown = "\n".join(passage.text for passage in self.passages)
        cited = dict.fromkeys(link or path for link, path in _CITATION.findall(report))
        unknown = [name for name in cited if not self.path_of(name) and name not in shown]
        warning = tr("The model cites notes that it was not shown: {names}", names=series(unknown))
        return paragraphs(
            contained(redact(report)), f"**{literal(redact(warning))}**" if unknown else ""
        )

    def listed(self) -> str:
        def line(path: str) -> str:
            link = wikilink(path)
            return tr("{note}, shortened", note=link) if path in self.shortened else link

        return paragraphs(part(tr("Given to the model"), map(line, self.paths)), self.left_out())

    def left_out(self) -> str:
        if not (self.private or self.unreadable or self.over):
            return ""
        return tr(
            "Not given to the model: {private} private, {unreadable} unreadable, "
            "{over} over the limit.",
            private=self.private,
            unreadable=self.unreadable,
            over=self.over,
        )


def read(
    notes: Iterable[Note], privacy: Privacy, *, most: int = MAX_NOTES, chars: int = NOTE_CHARS
) -> NotesRead:
    """As many as fit, in the order given."""
    reading, room = NotesRead(), TOTAL_CHARS
    for note in notes:
        if privacy.hides(note):
            reading.private += 1
        elif note.problem and not note.bad_frontmatter:
            reading.unreadable += 1
        elif len(reading.paths) == most or room < min(chars, len(note.text)):
            reading.over += 1
        elif note.text.strip():
            # Masked before it is cut: half a key would no longer be recognised as one.
            text = redact(note.text)
            reading.passages.append(Passage("note", f"# {note.path}\n{text[:chars]}", note.path))
            reading.paths.append(note.path)
            room -= min(chars, len(text))
            if len(text) > chars:
                reading.shortened.add(note.path)
    return reading


def said(remark: Remark) -> str:
    links = series(map(wikilink, remark.paths))
    return f"{literal(remark.summary)} ({links}) {literal(remark.action)}".strip()


def discarded(given: Sequence[Remark], kept: Sequence[Remark]) -> str:
    if not (dropped := len(given) - len(kept)):
        return ""
    return tr(
        "Left out, for not citing notes that the model was shown: {remarks}.",
        remarks=counted(dropped, "remark"),
    )


def _bare(path: str) -> str:
    return folded(path).removesuffix(".md")
