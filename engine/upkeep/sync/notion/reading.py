"""A page's text. Notion's Markdown has only a placeholder for a bookmark, and for other blocks."""

import re
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from notion_client.helpers import get_url

from engine.upkeep.sync.notion.api import Api, NotionRefusedError
from engine.upkeep.sync.notion.blocks import plain

_UNKNOWN = re.compile(r"(?<!\\)<unknown(?:\s[^<>]*)?/>")
_ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')
_BLOCK_ID = re.compile(r"#([0-9a-f]{32})$")


@dataclass(frozen=True)
class PageText:
    text: str = ""  # with a link in the place of each block that could not be read
    unread: frozenset[str] = frozenset()  # the ids of those blocks
    is_cut: bool = False  # more is missing than `unread` names

    @property
    def is_whole(self) -> bool:
        return not (self.unread or self.is_cut)


def read_page(api: Api, page: str) -> PageText:
    found: Any = api.pages.retrieve_markdown(page)
    unread, resolved, is_cut = set[str](), set[str](), bool(found["truncated"])

    def replaced(tag: re.Match[str]) -> str:
        nonlocal is_cut
        attributes = dict(_ATTRIBUTE.findall(tag[0]))
        url = attributes.get("url") or get_url(page)
        if not (named := _BLOCK_ID.search(url.replace("-", ""))):
            is_cut = True
        elif (text := _block_text(api, block := str(UUID(named[1])))) is None:
            unread.add(block)
        else:
            resolved.add(block)
            return text
        return f"[Notion: {attributes.get('alt') or 'block'}]({url})"

    text = _UNKNOWN.sub(replaced, found["markdown"])
    unread |= set(found.get("unknown_block_ids", ())) - resolved
    return PageText(text, frozenset(unread), is_cut)


def _block_text(api: Api, id_: str) -> str | None:
    """None if the API does not give all that is in it."""
    try:
        block: Any = api.blocks.retrieve(id_)
    except NotionRefusedError:  # it is not shared with us
        return None
    if block["has_children"]:
        return None
    match block["type"], block.get(block["type"]):
        case "bookmark" | "embed" | "link_preview", {"url": str(url)} as content:
            return f"{plain(content.get('caption', ()))} {url}".strip()
        case "link_to_page", {"page_id": str(target)} | {"database_id": str(target)}:
            return get_url(target)
        case "breadcrumb" | "table_of_contents", _:  # Notion draws these, and nobody typed them
            return ""
    return None
