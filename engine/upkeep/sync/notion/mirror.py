"""Keeping one database a copy of one kind of note.

A row's stamp names its note, and then the versions of its cells and of its text. The versions are
written last, so a row that was cut short is found again and finished, and never made twice.
"""

from collections.abc import Iterator
from typing import NamedTuple

from engine.upkeep.sync.notion.api import every
from engine.upkeep.sync.notion.blocks import Json, batches, blocks
from engine.upkeep.sync.notion.captures import keep_typed
from engine.upkeep.sync.notion.copies import (
    COLUMNS,
    PLACE,
    STAMP,
    TITLE,
    Copy,
    copy_of,
    digest,
    notes_for,
)
from engine.upkeep.sync.notion.outlet import Outlet
from engine.upkeep.sync.notion.reading import PageText, read_page
from engine.upkeep.sync.notion.table import Table, text_in
from engine.workspace.text import paragraphs, tr
from vault.notes import Note

MAX_NOTE_CHARS = 200_000


class _Row(NamedTuple):
    page: str
    stamp: list[str]
    typed: str = ""  # its cells, if somebody has changed one in Notion


class Mirror:
    def __init__(self, outlet: Outlet, part: str, source: str, placed: dict[str, str]) -> None:
        self._outlet, self._api, self._part = outlet, outlet.api, part
        self._table = Table.open(outlet.api, source)
        self._blank = dict.fromkeys([TITLE, *COLUMNS[part], *PLACE], "")
        self.notes = {digest(it.path): it for it in notes_for(outlet.workspace, part)}
        self._placed = placed
        self.rescued: list[str] = []  # notes, of what had been typed in Notion
        for key in placed.keys() - self.public().keys():
            del placed[key]
        self._rows: dict[str, list[_Row]] = {}
        self._unstamped: dict[str, str] = {}
        for row in self._table.rows():
            if stamp := text_in(row, STAMP).split():
                self._rows.setdefault(stamp[0], []).append(
                    _Row(row["id"], stamp, self._typed_cells(row, stamp))
                )
            else:
                self._unstamped.setdefault(text_in(row, self._table.title), row["id"])

    def _typed_cells(self, row: Json, stamp: list[str]) -> str:
        names = {name: self._table.title if name == TITLE else name for name in self._blank}
        cells = {name: text for name, column in names.items() if (text := text_in(row, column))}
        if not self._outlet.is_typed(row) or digest(repr(cells)) in stamp:
            return ""
        return "\n".join(f"{name}: {text}" for name, text in cells.items())

    def _rescue(self, page: str, text: str, path: str) -> None:
        """What is about to be overwritten goes to the inbox, as private as the note."""
        if text.strip():
            self.rescued += keep_typed(self._outlet.workspace, page, text, path)

    def public(self) -> dict[str, Note]:
        hides = self._outlet.workspace.privacy.hides
        return {key: note for key, note in self.notes.items() if note.text and not hides(note)}

    def unwanted(self, known: set[str]) -> Iterator[tuple[str, str]]:
        """Keys and pages. A note that was never here may be another machine's, not yet pulled."""
        public = self.public()
        for key, rows in self._rows.items():
            if key in self.notes or key in known:
                # Two machines that sync at the same moment can each have made one.
                yield from ((key, row.page) for row in rows[key in public :])

    def take_down(self, key: str, page: str) -> bool:
        """Whether it went to the trash. It is blanked first, because the trash can be read."""
        outlet, about, update = self._outlet, f"notion:{page}", self._api.pages.update
        cells = (row.typed for row in self._rows[key] if row.page == page)
        typed = read_page(self._api, page) if outlet.typed_in(page) else PageText()
        text = paragraphs(*cells, typed.text)
        self._rescue(page, text, note.path if (note := self.notes.get(key)) else "")
        blank = self._table.properties(self._blank | {STAMP: key})
        outlet.write(tr("blanking a row"), about, update, page_id=page, properties=blank)
        outlet.empty(page, about, typed_too=not typed.is_cut, keep=typed.unread)
        if typed.is_whole:
            outlet.write(tr("a row to the trash"), about, update, page_id=page, in_trash=True)
        else:  # What is left has no other copy. With no stamp, the row is the user's own.
            unstamped = self._table.properties({STAMP: ""})
            outlet.write(tr("blanking a row"), about, update, page_id=page, properties=unstamped)
        return typed.is_whole

    def send(self, key: str, note: Note) -> bool | str:
        """Whether anything was written, or why it may not be."""
        if len(note.body) > MAX_NOTE_CHARS:
            return tr("over the limit of {limit:,} characters", limit=MAX_NOTE_CHARS)
        cleared = self._outlet.clear(copy_of(note, self._part).text, note)
        if cleared.text is None:
            return cleared.reason
        copy = Copy.read(cleared.text)
        # Of what was cleared, or a sanitized number could be found by trying them all.
        stamp = [key, digest(repr(copy.values)), digest(copy.body)]
        row = self._rows[key][0] if key in self._rows else self._claim(copy)
        version = digest(repr(stamp))
        if not row and self._placed.get(key) == version:
            # The note may have turned private on a machine whose files have not arrived here yet.
            return tr("its row was removed in Notion, and comes back when the note changes")
        if is_behind := not row or row.stamp != stamp:
            if row:
                self._rescue(row.page, row.typed, note.path)
            self._write(row, copy, stamp, note.path)
        self._placed[key] = version
        return is_behind

    def _write(self, row: _Row | None, copy: Copy, stamp: list[str], path: str) -> None:
        outlet, pages, what = self._outlet, self._api.pages, tr("a row")
        whole = self._table.properties(self._blank | copy.values | {STAMP: " ".join(stamp)})
        begun = whole | self._table.properties({STAMP: stamp[0]})
        if not row:
            parent = {"type": "data_source_id", "data_source_id": self._table.id}
            if len(parts := batches(blocks(copy.body))) <= 1:
                text = {"children": parts[0]} if parts else {}
                outlet.write(what, path, pages.create, parent=parent, properties=whole, **text)
                return
            page = outlet.write(what, path, pages.create, parent=parent, properties=begun)["id"]
            outlet.fill(page, path, copy.body)
        elif (page := row.page) and row.stamp[2:] != stamp[2:]:
            outlet.write(what, path, pages.update, page_id=page, properties=begun)
            outlet.empty(page, path)
            outlet.fill(page, path, copy.body)
        outlet.write(what, path, pages.update, page_id=page, properties=whole)

    def _claim(self, copy: Copy) -> _Row | None:
        """A row that Life OS made for the same note. One with any text in it is left alone."""
        page = self._unstamped.pop(copy.values.get(TITLE, ""), None)
        if page and not every(self._api.blocks.children.list, block_id=page):
            return _Row(page, [])
        return None
