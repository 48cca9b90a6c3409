"""Daily logs: one note a day, or in lifeos-memory a folder of short ones."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

from vault import frontmatter
from vault.dates import find_day
from vault.layouts import Layout
from vault.markdown import contained, prose_lines, slug
from vault.notes import Note
from vault.own_folder import META
from vault.sources import cited, cited_entry, of_entry, without_listing
from vault.tree import is_note
from vault.writer import Writer

GUEST_FOLDER = f"{META}/daily"
MAX_SLUG = 40

_ENTRY = re.compile(r"### +(.*?) *\((\d{1,2}:\d\d)[^)]*\) *")


@dataclass(frozen=True, slots=True)
class LogEntry:
    path: str
    day: date
    time: str  # HH:MM, or nothing for text under no entry's heading
    label: str
    text: str
    sources: tuple[str, ...] = ()  # what was recalled for it


def day_of(path: str) -> date | None:
    """The day whose log `path` is. Imported history lies in the same folder, and has none."""
    return find_day(path.partition("daily/")[2][:10])


def logs(layout: Layout, first: date = date.min, last: date = date.max) -> list[Note]:
    """The logs from `first` to `last`, oldest first. Private ones are among them."""
    tree = layout.tree
    paths = (path for each in {layout.daily, tree.own(GUEST_FOLDER)} for path, _ in tree.walk(each))
    dated = [(day, path) for path in paths if is_note(path) and (day := day_of(path))]
    notes = (tree.note(path) for day, path in sorted(dated) if first <= day <= last)
    return [note for note in notes if note and not note.deleted]


def entries(log: Note) -> list[LogEntry]:
    """An entry runs to the next one, since aethrom puts higher headings inside its entries."""
    day = day_of(log.path) or date.min
    parts: list[tuple[str, str, list[str]]] = [(log.fields.text("time"), "", [])]
    for line, prose in zip(log.body.split("\n"), prose_lines(log.body), strict=True):
        if heading := _ENTRY.fullmatch(prose):
            parts.append((heading[2].zfill(5), heading[1], []))
        elif len(parts) > 1 or not prose.startswith("#"):
            parts[-1][2].append(line)
    return [
        LogEntry(log.path, day, time, label, without_listing(text).strip(), tuple(of_entry(text)))
        for time, label, lines in parts
        if (text := "\n".join(lines).strip())
    ]


def apart(private: bool, localities: Sequence[str]) -> tuple[str, str]:
    """The end of a confined note's name, and its frontmatter. Both are empty for any other."""
    marks = {"private": private or None, "locality": list(localities) or None}
    ending = "-private" * private + "".join(f"@{slug(name)}" for name in localities)
    return ending, ending and frontmatter.dump(marks)


def append(
    writer: Writer,
    layout: Layout,
    now: datetime,
    label: str,
    text: str,
    *,
    private: bool = False,
    localities: Sequence[str] = (),
    project: str = "",
    session: str = "",
    sources: Sequence[str] = (),
) -> str:
    """Add an entry to the day of `now`, once, and return its path. `text` may be a model's.

    A private or local one goes apart, where the layout's own tools, which know neither, don't read.
    """
    day, text = now.date(), contained(text)
    ending, opening = apart(private, localities)
    if layout.note_per_log_entry and not ending:
        fields = {"date": day, "time": f"{now:%H:%M}", "project": project or None}
        fields |= {"session": session[-8:] or None, "type": "realtime-summary"}
        note = frontmatter.dump(fields) + text + "\n"
        path = f"daily/{day}/{now:%H%M}-{slug(project or 'general')}-{slug(label)[:MAX_SLUG]}.md"
        note = cited(path, note, sources)
        return path if layout.tree.read(path) == note.encode() else writer.create(path, note)
    folder = layout.tree.own(GUEST_FOLDER) if ending else layout.daily
    path = f"{folder}/{day}{ending}.md" if ending else f"{folder}/{layout.log_name(folder, day)}.md"
    opening += f"# Daily Log: {day}\n"
    opening += "".join(f"\n## {heading}\n" for heading in layout.daily_headings)
    text = cited_entry(text, {*sources} - {path})
    writer.append(path, f"### {label} ({now:%H:%M})\n\n{text}\n", opening=opening)
    return path
