"""A note's Markdown as HTML in which nothing can run or load."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from vault.comments import uncommented

_WIKILINK = re.compile(r"!?\[\[([^\[\]|\n]+)(?:\|([^\[\]\n]*))?\]\]")
_IMAGE = re.compile(r"!\[[^\[\]\n]*\]\([^()\n]*\)")
_CALLOUT = re.compile(r"\[!([A-Za-z-]+)\][+-]? *(.*)\n?")
_TICK = re.compile(r"\[([ xX])\] ")
_WARNINGS = ("warning", "caution", "attention", "danger", "error", "failure", "bug")


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Any other link stays as it was typed."""
        return url.lower().startswith(("https://", "http://", "mailto:"))


def parsed(markdown: str) -> list[Token]:
    return _parser().parse(uncommented(markdown))


def html(tokens: Sequence[Token]) -> str:
    page: str = _parser().renderer.render(tokens, _parser().options, {})
    # A wide table scrolls by itself. Nothing that was typed can look like these tags.
    return page.replace("<table>", '<div class="wide"><table>').replace(
        "</table>", "</table></div>"
    )


def plain(markdown: str) -> str:
    """A line as it reads, without its marks."""
    spans = _parser().parseInline(markdown)[0].children or ()
    return "".join(span.meta.get("words", span.content) for span in spans)


@cache
def _parser() -> MarkdownIt:
    parser = _Parser("commonmark", {"html": False, "breaks": True, "xhtmlOut": False})
    parser.enable(["table", "strikethrough"]).disable(["image", "reference", "entity"])
    parser.inline.ruler.before("link", "embedded", _embedded)
    parser.core.ruler.before("inline", "obsidian", _obsidian)
    return parser


def _embedded(state: StateInline, silent: bool) -> bool:
    """A page that stands alone cannot follow a wikilink, and must not fetch an image."""
    link = _WIKILINK.match(state.src, state.pos, state.posMax)
    if not (found := link or _IMAGE.match(state.src, state.pos, state.posMax)):
        return False
    if link and not silent:
        # An embed's "label" is its size.
        words = (link[0][0] != "!" and link[2]) or link[1].rpartition("/")[2]
        token = state.push("html_inline", "", 0)
        token.content, token.meta = f"<cite>{escape(words)}</cite>", {"words": words}
    elif not silent:
        state.pending += found[0]
    state.pos = found.end()
    return True


def _obsidian(state: StateCore) -> None:
    state.tokens[:] = _restyled(state.tokens)


def _restyled(tokens: Sequence[Token]) -> Iterator[Token]:
    for number, token in enumerate(tokens):
        token.attrs.pop("style", None)  # a column's alignment, which the page's policy forbids
        ahead = tokens[number + 1 : number + 3]
        first = ahead[1] if [it.type for it in ahead] == ["paragraph_open", "inline"] else None
        yield token
        if first and token.type == "list_item_open" and (tick := _TICK.match(first.content)):
            first.content = ("☐ " if tick[1] == " " else "☑ ") + first.content[tick.end() :]
        if first and token.type == "blockquote_open" and (kind := _CALLOUT.match(first.content)):
            token.attrs["class"] = "callout" + " warning" * (kind[1].lower() in _WARNINGS)
            first.content = first.content[kind.end() :]
            yield Token("title_open", "p", 1, {"class": "title"}, level=1)
            yield Token("inline", "", 0, content=kind[2] or kind[1].title(), children=[])
            yield Token("title_close", "p", -1, level=1)
