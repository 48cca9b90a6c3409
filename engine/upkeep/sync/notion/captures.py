"""Rows of Notion's inbox, as notes in the vault's.

A note's name ends in a digest of its row and its text. It is written before the row is marked, so
a pull that is cut short loses nothing, and the next one finds the note there.
"""

import re
from datetime import UTC, datetime

from notion_client.helpers import get_url

from engine.rules.approvals.drafts import redact
from engine.upkeep.sync.notion.blocks import Json
from engine.upkeep.sync.notion.copies import STAMP, digest
from engine.upkeep.sync.notion.outlet import Outlet
from engine.upkeep.sync.notion.reading import read_page
from engine.upkeep.sync.notion.table import Table, text_in
from engine.workspace.text import one_line, paragraphs, tr
from engine.workspace.workspace import Workspace
from vault import frontmatter
from vault.inbox import ARCHIVE
from vault.layouts.base import TO_PROCESS
from vault.markdown import slug

PENDING, SYNCED = "Pending", "Synced"
MAX_CHARS = 100_000
TITLE_CHARS = 60
OVERLAP = 300  # seconds. Notion's times are rounded to the minute, and its clock is not ours

# An attachment's address is signed anew at each reading, and the signature opens the file.
_SIGNATURE = re.compile(r"""\?(?=[^\s)"'?]*(?:X-Amz-|signature=))[^\s)"']*""")


class Captures:
    def __init__(self, outlet: Outlet, source: str) -> None:
        self._outlet, self._workspace = outlet, outlet.workspace
        self._table = Table.open(outlet.api, source)

    def rows(self, pulled: float) -> list[Json]:
        """A phone's share sheet sets no status. And a row may have been pulled half typed."""
        table = self._table
        kind = table.require("Status", "select", "status")
        wanted: list[Json] = [
            {"property": "Status", kind: {"equals": PENDING}},
            {"property": "Status", kind: {"is_empty": True}},
        ]
        if pulled:
            since = {"on_or_after": datetime.fromtimestamp(pulled - OVERLAP, UTC).isoformat()}
            wanted.append({"timestamp": "last_edited_time", "last_edited_time": since})
        rows = table.rows(filter={"or": wanted})
        return [it for it in rows if text_in(it, "Status") in (PENDING, "") or text_in(it, STAMP)]

    def take(self, row: Json) -> tuple[bool, str]:
        """Whether a note was written, and why the row is not synced, if it is not."""
        page, status = read_page(self._outlet.api, row["id"]), text_in(row, "Status")
        cells = dict.fromkeys(text_in(row, name) for name in (self._table.title, "Content"))
        text = paragraphs(*cells, _SIGNATURE.sub("", page.text))
        if len(text) > MAX_CHARS:
            if status == SYNCED:  # it has grown since
                self._mark(row, {"Status": PENDING})
            return False, tr("over the limit of {limit:,} characters", limit=MAX_CHARS)
        if not text and page.is_whole:
            return False, ""
        mark = digest(row["id"] + text)[:10]
        is_changed, is_waiting = text_in(row, STAMP) != mark, status in (PENDING, "")
        if is_new := is_changed and not _has(self._workspace, mark):
            self._file(row, redact(text), mark)
        if is_changed or (is_waiting and page.is_whole):
            self._mark(row, {"Status": SYNCED if page.is_whole else PENDING, STAMP: mark})
        if page.is_whole or not (is_changed or is_waiting):
            return is_new, ""
        return is_new, tr(
            "Notion does not give out all of it. The rest is in your inbox. "
            "Copy what is missing, then set the row to Synced."
        )

    def _mark(self, row: Json, cells: dict[str, str]) -> None:
        is_synced = cells["Status"] == SYNCED
        self._outlet.write(
            tr("marking a capture as synced") if is_synced else tr("marking a capture as pending"),
            f"notion:{row['id']}",
            self._outlet.api.pages.update,
            page_id=row["id"],
            properties=self._table.properties(cells),
        )

    def _file(self, row: Json, text: str, mark: str) -> None:
        workspace = self._workspace
        made = workspace.moment(datetime.fromisoformat(row["created_time"]).timestamp())
        title = one_line(text.strip().partition("\n")[0].lstrip("# "), TITLE_CHARS)
        fields = {
            "title": title,
            "created": f"{made:%Y-%m-%dT%H:%M}",
            "source": redact(text_in(row, "Source")) or "Notion",
            "notion": get_url(row["id"]),
        }
        path = f"{workspace.layout.inbox()}/{made:%Y-%m-%d-%H%M}-{slug(title)}-{mark}.md"
        writer = workspace.writer(label=tr("Capture: {title}", title=title), by="unasked")
        writer.create(path, f"{paragraphs(frontmatter.dump(fields), text)}\n")


def keep_typed(workspace: Workspace, page: str, text: str, about: str) -> list[str]:
    """File what was typed in the row of the note `about`, once. Returns the new note's path."""
    text = redact(_SIGNATURE.sub("", text))
    if _has(workspace, mark := digest(page + text)[:10]):
        return []
    title = tr("Typed in Notion")
    fields = {"title": title, "source": "Notion", "notion": get_url(page)}
    head = frontmatter.dump(fields | workspace.privacy.marks_at([about]))
    path = f"{workspace.layout.inbox()}/{workspace.today()}-notion-{mark}.md"
    return [workspace.writer(label=title, by="unasked").create(path, f"{head}\n{text}\n")]


def _has(workspace: Workspace, mark: str) -> bool:
    folders = {workspace.layout.inbox(), *map(workspace.tree.own, (TO_PROCESS, ARCHIVE))}
    return any(mark in path for each in folders for path in workspace.tree.files(each))
