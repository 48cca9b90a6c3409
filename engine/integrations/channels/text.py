"""Text for a chat: plain, and in parts that fit."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator

from markdown_it import MarkdownIt

from vault.markdown import prose_lines, unmarked

_PARSER = MarkdownIt("commonmark", {"html": False})
_FENCE = re.compile(r"\s*(?:`{3,}[^`]*|~{3,}.*)")
_BREAKS = (r"\n\n", r"\n", r"[.!?] |[。！？]", r" ")  # best first


def plain(markdown: str) -> str:
    """Without the marks of emphasis, headings and fences, which no two services read alike."""
    lines = zip(markdown.split("\n"), prose_lines(markdown), strict=False)
    return "\n".join(
        unmarked(_PARSER.parseInline(re.sub(r"^#{1,6} +", "", line))[0]) if prose else line
        for line, prose in lines
        if not _FENCE.fullmatch(line)
    )


def units(text: str) -> int:
    """UTF-16, in which an emoji is two. No service counts more than that."""
    return len(text.encode("utf-16-le")) // 2


def parts(text: str, limit: int, escape: Callable[[str], str]) -> Iterator[str]:
    """Each is escaped on its own and measured afterwards, so that no escape is cut in two."""
    while text.strip():
        end = _end_of_part(text, limit, escape)
        if part := text[:end].rstrip().lstrip("\n"):
            yield escape(part)
        text = text[end:]


def _end_of_part(text: str, limit: int, escape: Callable[[str], str]) -> int:
    lengths = range(1, min(len(text), limit) + 1)
    fits = bisect_right(lengths, limit, key=lambda length: units(escape(text[:length])))
    if fits < len(text):
        for pattern in _BREAKS:
            if found := list(re.compile(pattern).finditer(text, fits // 2, fits)):
                return found[-1].end()
    return fits
