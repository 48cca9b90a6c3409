"""Wiki entries, in both their current and their legacy shape, and the wiki's log and index."""

from dataclasses import dataclass
from datetime import date, datetime

from vault.document import Document
from vault.fields import as_word
from vault.layouts import Layout
from vault.markdown import literal, sections
from vault.notes import Note
from vault.own_folder import META
from vault.records import entries
from vault.tree import Tree
from vault.wording import series, tr
from vault.writer import Writer

# Each bucket, with the lowest legacy number that falls in it.
BUCKETS = {"certain": 0.85, "likely": 0.6, "possible": 0.3, "unlikely": 0.05, "impossible": 0.0}

STALE_DAYS = 180

_GUEST_WIKI = f"{META}/wiki"
_TENDED = ("last_tended", "last_updated", "last_validated")


@dataclass(frozen=True, slots=True)
class WikiEntry:
    note: Note

    @property
    def confidence(self) -> str | None:
        """The bucket, or None for a value that only the owner can interpret."""
        fields = self.note.fields
        if (number := fields.number("confidence")) is not None:
            buckets = (name for name, floor in BUCKETS.items() if floor <= number <= 1)
            return next(buckets, None)
        word = fields.word("confidence") or "possible"
        return word if word in BUCKETS else None

    @property
    def tended(self) -> date | None:
        return self.note.fields.day(*_TENDED)

    @property
    def review_by(self) -> date | None:
        return self.note.fields.day("review_by")

    @property
    def fault(self) -> str | None:
        """What stops this entry from being judged, if anything."""
        fields = self.note.fields
        if self.note.problem:
            return self.note.problem
        for key in ("review_by", *_TENDED):
            if fields.text(key) and not fields.day(key):
                return tr(
                    "{key} is {value}; write it as YYYY-MM-DD",
                    key=key,
                    value=repr(fields.text(key)),
                )
        if self.confidence is None:
            value = repr(fields.text("confidence"))
            return tr(
                "confidence is {value}; use one of {words}", value=value, words=series(BUCKETS)
            )
        return None


def wiki(tree: Tree) -> list[WikiEntry]:
    return [WikiEntry(note) for folder in ("wiki", _GUEST_WIKI) for note in entries(tree, folder)]


def wiki_folder(layout: Layout) -> str:
    return "wiki" if layout.owns_meta else layout.tree.own(_GUEST_WIKI)


def log(writer: Writer, layout: Layout, now: datetime, action: str, path: str, why: str) -> None:
    line = layout.conformed(f"- [{now:%H:%M}] {action:<8} | {path} | {literal(why)}")
    writer.edit(
        f"{wiki_folder(layout)}/log.md",
        lambda document: _add_under(document, str(now.date()), line),
        template=f"# {tr('Wiki log')}\n",
    )


def announce(writer: Writer, layout: Layout, now: datetime, note: Note, why: str) -> None:
    """Log a new entry and list it. Some people keep the index by hand, so it is only added to."""
    line = f"- {literal(note.title)} ({WikiEntry(note).confidence}) → {note.path}"

    def add(document: Document) -> None:
        if note.path not in document.note.text:
            _add_under(document, note.fields.text("domain"), layout.conformed(line))

    log(writer, layout, now, "created", note.path, why)
    opening = f"# {tr('Wiki index')}\n\ncompiled: {now.date()}\n"
    writer.edit(f"{wiki_folder(layout)}/INDEX.md", add, template=opening)


def _add_under(document: Document, heading: str, line: str) -> None:
    """Once, at the end of that section, which is begun if there is none."""
    found = [it for it in sections(document.note.text, 2) if as_word(it.title) == as_word(heading)]
    if not found:
        document.insert(document.end_of_text(range(len(document))), ["", f"## {heading}", "", line])
    elif not any(line in each.body for each in found):
        document.insert(document.end_of_text(found[-1].lines), [line])
