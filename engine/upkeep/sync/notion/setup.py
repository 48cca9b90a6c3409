"""Making the databases. Each is looked for first, so a second setup or machine makes none.

This needs the extra `notion`.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from uuid import UUID

from engine.upkeep.sync.notion import link
from engine.upkeep.sync.notion.api import NotionRefusedError, connected, every
from engine.upkeep.sync.notion.blocks import Json, rich_text
from engine.upkeep.sync.notion.captures import PENDING, SYNCED
from engine.upkeep.sync.notion.copies import COLUMNS, PLACE, STAMP, TITLE
from engine.upkeep.sync.notion.outlet import Outlet
from engine.upkeep.sync.notion.table import Table
from engine.workspace.errors import UsageError, UserError
from engine.workspace.settings import save_key
from engine.workspace.text import series, tr
from engine.workspace.workspace import Workspace
from vault.own_folder import META

CONFIG = f"{META}/config.md"

_KEYS = {"inbox": "inbox_database_id", "status": "status_page_id", "tasks": "todo_database_id"}
_ID = re.compile(r"(?i)(?<![0-9a-f])[0-9a-f]{8}(?:-?[0-9a-f]{4}){4}[0-9a-f]{8}(?![0-9a-f])")


def configured(workspace: Workspace) -> dict[str, str]:
    """The ids that Life OS keeps, by part. It nests them at will, in frontmatter or in the body."""
    note = workspace.tree.note(CONFIG)
    found = {}
    for part, key in _KEYS.items():
        value = re.search(rf"(?m)^[^#\n]*?\b{key}\W*?:([^#,}}\n]*)", note.text if note else "")
        if value and (id_ := _id_in(value[1])):
            found[part] = id_
    return found


def set_up(workspace: Workspace, page: str, parts: Collection[str] = (), token: str = "") -> str:
    """With no `parts`, every one that has a place. A `token` is saved once it has worked."""
    workspace.tree.check()
    theirs, linked, parent = (
        configured(workspace),
        link.LINK.read(workspace.state).places,
        _id_in(page),
    )
    if page and not parent:
        raise UsageError(
            tr("That is not the link to a Notion page."),
            hint=tr("In Notion, open the page and choose Share, then Copy link."),
        )
    placed = link.PARTS if parent else linked or theirs
    wanted = [part for part in link.PARTS if part in (parts or placed)]
    if not wanted or not (parent or set(wanted) <= {*theirs, *linked}):
        raise UsageError(
            tr("Setting up needs a Notion page to put the databases in."),
            hint=tr("Share a page with your integration, and give its link."),
        )
    with connected(token or link.token()) as api:
        builder, places = _Builder(Outlet(workspace, api), parent), {}
        for part in wanted:
            if part in linked and not parent:
                places[part] = builder.fitted(part, linked[part])
            else:
                with _blaming_config(part in theirs):
                    places[part] = builder.fitted(part, builder.place(part, theirs.get(part)))
    if token:
        save_key(link.KEY, token.strip())
    link.LINK.write(workspace.state, link.NotionLink(places=places))
    return tr("Connected to Notion: {parts}. It begins at the next sync.", parts=series(places))


@dataclass
class _Builder:
    outlet: Outlet
    parent: str

    def place(self, part: str, known: str | None) -> str:
        """`known` is the id of a page or a database that is there already."""
        # Not just "Tasks", or a database of the user's own would be taken over.
        name = f"lifeos {part.title()}"
        id_ = known or self._children.get(name) or self._create(part, name)
        if part == "status":
            return id_
        database: Any = self.outlet.api.databases.retrieve(id_)
        if len(sources := database["data_sources"]) != 1:
            raise UserError(
                tr("The Notion database for {part} has no single data source.", part=part),
                hint=tr("In Notion, move its other data sources to another database."),
            )
        return str(sources[0]["id"])

    def fitted(self, part: str, place: str) -> str:
        """With the columns that it lacks. None that it has is changed or removed."""
        api = self.outlet.api
        if part == "status":
            api.pages.retrieve(place)
            return place
        table = Table.open(api, place)
        missing = {name: it for name, it in _columns(part).items() if name not in table.columns}
        if part == "inbox" and "Status" not in missing:
            missing |= _statuses(table)
        if missing:
            what, update = tr("columns for a database"), api.data_sources.update
            self.outlet.write(what, part, update, data_source_id=place, properties=missing)
        return place

    def _create(self, part: str, name: str) -> str:
        api, parent = self.outlet.api, {"type": "page_id", "page_id": self.parent}
        request: Json = {"properties": {"title": {"title": rich_text(name)}}}
        if part != "status":
            columns = {"Content" if part == "inbox" else TITLE: {"title": {}}, **_columns(part)}
            request = {"title": rich_text(name), "initial_data_source": {"properties": columns}}
        create = api.pages.create if part == "status" else api.databases.create
        made = self.outlet.write(tr("setting up"), part, create, parent=parent, **request)
        return str(made["id"])

    @cached_property
    def _children(self) -> dict[str, str]:
        found = every(self.outlet.api.blocks.children.list, block_id=self.parent)
        inside = (it for it in reversed(found) if it["type"] in ("child_page", "child_database"))
        return {it[it["type"]]["title"]: it["id"] for it in inside}


@contextmanager
def _blaming_config(is_from_there: bool) -> Iterator[None]:
    try:
        yield
    except NotionRefusedError as error:
        if is_from_there:
            error.hint = tr(
                "That id is from {path}. Share it with your integration, or remove it there.",
                path=CONFIG,
            )
        raise


def _columns(part: str) -> Json:
    kinds = COLUMNS[part] | ({} if part == "inbox" else PLACE) | {STAMP: "rich_text"}
    columns: Json = {name: {kind: {}} for name, kind in kinds.items()}
    if part == "inbox":
        columns["Status"] = {"select": {"options": [{"name": PENDING}, {"name": SYNCED}]}}
    return columns


def _statuses(table: Table) -> Json:
    """A change to the inbox's Status, if it needs one. Notion drops any option that is not sent."""
    kind, options = table.require("Status", "select", "status"), table.options("Status")
    names = [option["name"] for option in options]
    if not (missing := [{"name": name} for name in (PENDING, SYNCED) if name not in names]):
        return {}
    if kind == "status":
        raise UserError(
            tr("The Status column of Notion's inbox needs the options Pending and Synced."),
            hint=tr("Add them in Notion, then try again."),
        )
    return {"Status": {"select": {"options": [*({"id": it["id"]} for it in options), *missing]}}}


def _id_in(text: str) -> str:
    """A link's query names a view, and its fragment a block."""
    found = _ID.findall(re.split("[?#]", text)[0])
    return str(UUID(found[-1])) if found else ""
