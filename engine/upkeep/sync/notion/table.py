"""One data source, with the columns that it has now. The user may have changed them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from engine.upkeep.sync.notion.api import Api, NotionRefusedError, every
from engine.upkeep.sync.notion.blocks import MAX_ITEMS, Json, cut, plain, rich_text
from engine.upkeep.sync.notion.copies import STAMP, TITLE
from engine.workspace.text import tr
from vault.dates import find_day
from vault.fields import Fields, as_word

OPTION_UNITS = 100


@dataclass(frozen=True)
class Table:
    api: Api
    id: str
    columns: Json

    @classmethod
    def open(cls, api: Api, id_: str) -> "Table":
        source: Any = api.data_sources.retrieve(id_)
        return cls(api, id_, source["properties"])

    @property
    def title(self) -> str:
        """The name of its title column."""
        return next(name for name, column in self.columns.items() if column["type"] == "title")

    def require(self, name: str, *kinds: str) -> str:
        """The type of a column that syncing cannot do without."""
        if (kind := self.columns.get(name, {}).get("type")) not in kinds:
            raise NotionRefusedError(
                tr("A Notion database has no {kind} column “{name}”.", kind=kinds[0], name=name),
                hint=tr("Restore that column in Notion, or run `lifeos-tui notion setup` again."),
            )
        return str(kind)

    def options(self, name: str) -> list[Json]:
        column = self.columns[name]
        return list(column[column["type"]]["options"])

    def rows(self, **query: Any) -> list[Json]:
        """Oldest first."""
        self.require(STAMP, "rich_text")  # without it, every note would be sent again
        found = every(self.api.data_sources.query, data_source_id=self.id, **query)
        return sorted(found, key=lambda row: (row["created_time"], row["id"]))

    def properties(self, values: Mapping[str, str]) -> Json:
        """An empty value clears its cell. One with no column that can hold it is left out."""
        named = {self.title if name == TITLE else name: text for name, text in values.items()}
        cells = {name: self._cell(name, named[name]) for name in named.keys() & self.columns}
        return {name: cell for name, cell in cells.items() if cell}

    def _cell(self, name: str, text: str) -> Json | None:
        value: object
        match kind := self.columns[name]["type"]:
            case "title" | "rich_text":
                value = rich_text(text)
            case "number":
                value = Fields({"n": text}).number("n")
            case "date":
                value = {"start": str(day)} if (day := find_day(text)) else None
            case "select":
                value = _option(text.replace(",", " ")) if text.strip(", ") else None
            case "multi_select":
                tags = {it.casefold(): it for it in Fields({"tags": text}).items("tags")}
                value = list(map(_option, tags.values()))[:MAX_ITEMS]
            case "status":  # unlike a select, it gains no option by being written to
                same = (it for it in self.options(name) if as_word(it["name"]) == as_word(text))
                return next(({kind: {"name": it["name"]}} for it in same), None)
            case _:
                return None
        return {kind: value}


def text_in(row: Json, name: str) -> str:
    cell = row["properties"].get(name) or {"type": None}
    match cell["type"], cell.get(cell["type"]):
        case "title" | "rich_text", list(pieces):
            return plain(pieces)
        case "select" | "status", {"name": str(text)}:
            return text
        case "date", {"start": str(day)}:
            return day
        case "number", int() | float() as number:
            return str(float(number))
        case "multi_select", list(options):
            return ", ".join(each["name"] for each in options)
    return ""


def _option(text: str) -> Json:
    return {"name": cut(text.strip(), OPTION_UNITS)}
