"""From Markdown to Notion's blocks, by way of the plain text that the gate reads.

The gate must see the very characters that leave. In Markdown, an escape, an entity or a pair of
asterisks can break up a key that rendering would then put together again.
"""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from markdown_it import MarkdownIt

from engine.workspace.text import printable
from vault.markdown import unmarked

Json = dict[str, Any]

MAX_TEXT = 2000  # UTF-16 units in one piece of rich text
MAX_ITEMS = 100  # in any array
BLOCK_CHARS = 20_000  # so that one block always fits a request, however it is escaped
BATCH_BYTES = 400_000  # of the 500 KB that a request may have, leaving room for properties

_CODE = "    "
_KINDS: dict[str, tuple[str, Json]] = {
    "# ": ("heading_1", {}),
    "## ": ("heading_2", {}),
    "### ": ("heading_3", {}),
    "- [ ] ": ("to_do", {"checked": False}),
    "- [x] ": ("to_do", {"checked": True}),
    "- ": ("bulleted_list_item", {}),
    "> ": ("quote", {}),
    _CODE: ("code", {"language": "plain text"}),
    "": ("paragraph", {}),
}
_PARSER = MarkdownIt("commonmark", {"html": False, "maxNesting": 100}).enable("table")
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)


def flattened(markdown: str) -> str:
    """A line for each block, which begins with one of the marks in `_KINDS`."""
    lines: list[str] = []
    cells: list[str] | None = None
    mark, quotes = "", 0
    for token in _PARSER.parse(_COMMENT.sub("", markdown)):
        match token.type:
            case "heading_open":
                mark = "#" * min(int(token.tag[1]), 3) + " "
            case "list_item_open":
                mark = f"{token.info}. " if token.info else "- "
            case "blockquote_open" | "blockquote_close":
                quotes += token.nesting
            case "fence" | "code_block":
                lines += (_CODE + line for line in token.content.rstrip("\n").split("\n"))
            case "tr_open":
                cells = []
            case "inline" if cells is not None:
                cells.append(unmarked(token))
            case "tr_close":
                lines.append("- " + " · ".join(filter(None, cells or ())))
                cells = None
            case "inline":
                for line in filter(None, unmarked(token).split("\n")):
                    lines.append((mark or "> " * bool(quotes)) + line)
                    mark = ""
    return printable("\n".join(lines))


def blocks(flat: str) -> Iterator[Json]:
    for mark, group in groupby(filter(None, flat.split("\n")), key=_mark):
        kind, more = _KINDS[mark]
        lines = [line.removeprefix(mark) for line in group]
        for text in ["\n".join(lines)] if mark == _CODE else lines:
            for start in range(0, len(text), BLOCK_CHARS):
                content = {"rich_text": rich_text(text[start : start + BLOCK_CHARS]), **more}
                yield {"type": kind, kind: content}


def batches(items: Iterable[Json]) -> list[list[Json]]:
    """Each fits one request."""
    found: list[list[Json]] = []
    room = 0
    for item in items:
        size = len(json.dumps(item))
        if size > room or len(found[-1]) == MAX_ITEMS:
            found.append([])
            room = BATCH_BYTES
        found[-1].append(item)
        room -= size
    return found


def rich_text(text: str) -> list[Json]:
    pieces = []
    while text:
        pieces.append(piece := cut(text, MAX_TEXT))
        text = text[len(piece) :]
    return [{"type": "text", "text": {"content": piece}} for piece in pieces]


def cut(text: str, limit: int) -> str:
    """Notion counts as JavaScript does, so an emoji is two. Half of one is left for later."""
    return text[:limit].encode("utf-16-le")[: 2 * limit].decode("utf-16-le", errors="ignore")


def plain(pieces: Iterable[Json]) -> str:
    return "".join(piece["plain_text"] for piece in pieces)


def _mark(line: str) -> str:
    return next(mark for mark in _KINDS if line.startswith(mark))
