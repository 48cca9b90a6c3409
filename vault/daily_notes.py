"""The owner's own daily notes. What we log each day is in `daily.py`."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from heapq import nlargest
from itertools import islice

from vault import obsidian
from vault.conventions import JOURNALS, TEMPLATES, folders_named
from vault.dates import on_clock, read_date
from vault.errors import VaultError
from vault.moment import Names, formatted, names_in, words_in
from vault.notes import Note
from vault.patterns import lazy
from vault.tree import Tree, is_note
from vault.wording import tr

USUAL = "YYYY-MM-DD"
SAMPLED = 200  # files, to tell how a folder's notes are named
SHARED_WORDS = 2  # in a row, by English and another language: August and September
A_YEAR = 400  # notes, in which every month has been named

_NAMES = (USUAL, "YYYY_MM_DD", "YYYYMMDD", "YYYY.MM.DD", f"{USUAL} dddd", f"{USUAL} ddd")
_NAMES_TOO = (f"{USUAL}-dddd", "DD-MM-YYYY", "MM-DD-YYYY", "DD.MM.YYYY", "MMMM Do, YYYY")
_FOLDERS = ("", "YYYY/", "YYYY/MM/", "YYYY/MM-MMMM/", "YYYY/YYYY-MM/", "YYYY-MM/", "YYYY/MMMM/")
_BLANK = lazy(
    r"\{\{\s*(?P<name>date|time|title|yesterday|tomorrow)\s*(?:(?P<by>[+-]\d{1,4})(?P<unit>[dw]))?"
    r"\s*(?::(?P<form>[^}]*))?\}\}"
    r"|<%[-_]?\s*tp\.(?:(?P<title>file\.title)|date\.(?P<call>now|yesterday|tomorrow)"
    r"""\((?:["'](?P<asked>[^"']*)["'](?:,\s*(?P<days>-?\d{1,4}))?)?\))\s*[-_]?%>""",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class DailyNotes:
    tree: Tree
    folder: str = ""
    form: str = USUAL
    template: str = ""
    is_known: bool = True  # false if nothing says that this vault has any
    names: Names = field(default_factory=dict)  # empty if they are English

    def path(self, day: date) -> str:
        name = formatted(datetime.combine(day, time.min), self.form, self.names).removesuffix(".md")
        return "/".join(filter(None, f"{self.folder}/{name}.md".split("/")))

    def paths(self, first: date, last: date) -> dict[str, date]:
        days = (first + timedelta(n) for n in range((last - first).days + 1))
        return {self.path(day): day for day in days}

    def between(self, first: date, last: date) -> list[tuple[date, Note]]:
        """Oldest first. Private ones are among them."""
        found = ((day, self.tree.note(path)) for path, day in self.paths(first, last).items())
        return [(day, note) for day, note in found if note and note.body.strip()]

    def opening(self, now: datetime) -> str:
        """A new note's text. Of Templater's commands, it fills only dates and the title."""
        if self.names and (unknown := {*words_in(now, self.form)} - {*self.names}):
            raise VaultError(
                tr("None of your daily notes shows how you write “{word}”.", word=min(unknown)[1]),
                hint=tr("Make today's note in Obsidian, this once."),
            )
        if not self.template:
            return ""
        path = f"{self.template.strip('/ ').removesuffix('.md')}.md"
        if not (note := self.tree.note(path)) or note.problem:
            raise VaultError(
                tr("The daily note's template, {path}, cannot be read.", path=path),
                hint=tr("Mend it, or choose another in Obsidian's settings."),
            )
        name = self.form.rpartition("/")[2]

        def filled(blank: re.Match[str]) -> str:
            what = (blank["name"] or blank["call"] or "title").lower()
            days = int(blank["by"] or blank["days"] or 0) * (7 if blank["unit"] == "w" else 1)
            days += {"yesterday": -1, "tomorrow": 1}.get(what, 0)
            usual = "HH:mm" if what == "time" else USUAL if blank["call"] else name
            form = (blank["form"] or blank["asked"] or usual).strip()
            return formatted(now + timedelta(days), form, self.names)

        return _BLANK.sub(filled, note.text)


def daily_notes(tree: Tree) -> DailyNotes:
    if found := obsidian.daily_settings(tree):
        template = found.template or found.template_path or ""
        folder, form = (found.folder or "").strip("/ "), (found.format or "").strip() or USUAL
        return DailyNotes(tree, folder, form, template.strip(), names=_names(tree, folder, form))
    folders = folders_named(tree, JOURNALS, tree.own_folder)
    for folder in (*folders, ""):
        if seen := _form_in(tree, folder):
            return DailyNotes(tree, folder, seen, _only_template(tree))
    return DailyNotes(tree, "".join(folders[:1]), USUAL, _only_template(tree), bool(folders))


def _names(tree: Tree, folder: str, form: str) -> Names:
    """Obsidian keeps its language outside the vault, so only the notes themselves show it."""
    if not words_in(datetime.min, form):  # noqa: DTZ901
        return {}
    known: Names = {}
    is_english = True
    for path in _latest(tree, folder, is_nested="/" in form):
        name = path.removeprefix(f"{folder}/").removesuffix(".md")
        day = on_clock(read_date(name.rpartition("/")[2]) or read_date(name), None)
        found = day and names_in(name, datetime.combine(day, time.min), form.removesuffix(".md"))
        known = {**(found or {}), **known}
        is_english = all(word == written for (_, word), written in known.items())
        if is_english and len(known) > SHARED_WORDS:
            break
    return {} if is_english else known


def _latest(tree: Tree, folder: str, *, is_nested: bool) -> list[str]:
    with suppress(VaultError, OSError):  # reading or writing the note says what is wrong
        paths = (path for path, _ in tree.walk(folder)) if is_nested else tree.files(folder)
        dated = (it for it in paths if is_note(it) and re.search(r"\d{4}", it))
        return nlargest(A_YEAR, dated, key=tree.modified)
    return []


def _form_in(tree: Tree, folder: str) -> str | None:
    """The format that gives the path of the newest note whose name is a date."""
    walked = (path for path, _ in tree.walk(folder, lambda *_: None))
    paths = list(islice(walked, SAMPLED)) if folder else tree.files("")[:SAMPLED]
    names = ((path, path.rpartition("/")[2][:-3]) for path in paths if is_note(path))
    dated = [
        (day, path)
        for path, name in names
        if re.match(r"\d\d[\d._-]{6}|\w+ \d\d?\w\w, \d{4}$", name)
        and (day := read_date(name.replace("_", "-")))
        and not isinstance(day, datetime)
    ]
    for day, path in sorted(dated, reverse=True)[:3]:
        forms = (above + name for above in _FOLDERS for name in (*_NAMES, *_NAMES_TOO))
        fitting = [it for it in forms if DailyNotes(tree, folder, it).path(day) == path]
        if len(fitting) == 1:  # 05-05-2026 fits two
            return fitting[0]
    return None


def _only_template(tree: Tree) -> str:
    folders = obsidian.template_folders(tree) or folders_named(tree, TEMPLATES, tree.own_folder)
    paths = [it for folder in folders for it in tree.files(folder) if is_note(it)]
    daily = [it for it in paths if re.search(r"(?i)\bdaily\b[^/]*$", it)]
    return daily[0] if len(daily) == 1 else ""
