"""Markdown for the terminal, in which `<today>` and `[urgent]` stay as they were typed."""

import re
from collections.abc import Iterable
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown, TableElement
from rich.padding import Padding
from rich.style import Style
from rich.table import Table
from rich.text import Text
from rich.theme import Theme

from screens.widgets.render import TASK, Ink

_WIKILINK = re.compile(r"!?\[\[([^\[\]|\n]+)(?:\|([^\[\]\n]*))?\]\](?!\((?:https?:|#))")
_TASK = re.compile(rf"\[{TASK}(\d+) (.)\]")
_HIGHLIGHT = re.compile(r"==(?=[^\s=])(.*?[^\s=\\])==")
_CALLOUT = re.compile(r"\[!([\w-]+)(?:\|[^\]]*)?\][+-]? *(.*)")
_BLOCK_ID = re.compile(r"(?m) \^[A-Za-z0-9-]+$")
_QUOTED = re.compile(r"(?:“([^“]+)”|\"([^\"]+)\"|「([^「]+)」)[\s(（,.]{0,3}\Z")
QUOTE_CHARS = 600


def _wikilink(state: StateInline, silent: bool) -> bool:
    if not (found := _WIKILINK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        # An embed's "label" is its size. The marks show a link even where there is no colour.
        label = found[1] if found[0].startswith("!") else found[2] or found[1]
        quoted = _QUOTED.search(state.src, max(0, state.pos - QUOTE_CHARS), state.pos)
        links = state.env.setdefault("links", [])
        # Rich styles a token by its tag, so a tag of its own lets a link be found once it is drawn.
        state.push("code_inline", f"link{len(links)}", 0).content = f"‹{label}›"
        links.append((found[1].rstrip("\\"), "".join(quoted.groups("")) if quoted else ""))
    state.pos = found.end()
    return True


def _task(state: StateInline, silent: bool) -> bool:
    if not (found := _TASK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        links = state.env["links"]
        state.push("code_inline", f"link{len(links)}", 0).content = f"[{found[2]}]"
        links.append((TASK + found[1], ""))
    state.pos = found.end()
    return True


def _highlight(state: StateInline, silent: bool) -> bool:
    if silent or not (found := _HIGHLIGHT.match(state.src, state.pos, state.posMax)):
        return False
    end, (state.pos, state.posMax) = state.posMax, found.span(1)
    state.push("mark_open", "mark", 1)
    state.md.inline.tokenize(state)
    state.push("mark_close", "mark", -1)
    state.pos, state.posMax = found.end(), end
    return True


def _obsidian_blocks(state: StateCore) -> None:
    """A callout's first line becomes its title, and the ids of blocks are hidden."""
    for number, token in enumerate(state.tokens):
        if token.type == "inline":
            first, newline, rest = _BLOCK_ID.sub("", token.content).partition("\n")
            is_quoted = state.tokens[number - 2].type == "blockquote_open"
            if is_quoted and (found := _CALLOUT.fullmatch(first)):
                first = f"=={found[1].upper()}==" + (found[2] and f" **{found[2].strip('* ')}**")
            token.content = first + newline + rest


@cache
def _parser(*, wikilinks: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False})
    parser.enable(["table", "strikethrough"]).disable(["reference", "image", "autolink", "entity"])
    if wikilinks:
        parser.inline.ruler.before("link", "wikilink", _wikilink)
        parser.inline.ruler.before("link", "task", _task)
        parser.inline.ruler.before("emphasis", "highlight", _highlight)
        parser.core.ruler.before("inline", "obsidian", _obsidian_blocks)
    return parser


class _Heading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.text


class _Code(CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Padding(Text(self.text.plain.rstrip(), "markdown.code"), (0, 2))


class _Table(TableElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            if isinstance(table, Table):
                table.show_edge = False
                for column in table.columns:
                    column.overflow = "fold"  # the default would drop the end of a long word
            yield table


class Prose(Markdown):
    elements = Markdown.elements | {
        "heading_open": _Heading,
        "fence": _Code,
        "code_block": _Code,
        "table_open": _Table,
    }

    def __init__(
        self, text: str, ink: Ink, *, wikilinks: bool, tasks: Iterable[tuple[int, int]] = ()
    ) -> None:
        super().__init__("", hyperlinks=False, style=ink.style("text"))
        found: dict[str, list[tuple[str, str]]] = {"links": []}
        lines = text.replace(TASK, "").split("\n")
        for here, there in tasks:
            lines[here] = lines[here].replace("[", f"[{TASK}{there} ", 1)
        self.parsed = _parser(wikilinks=wikilinks).parse("\n".join(lines), found)
        for token in (child for block in self.parsed for child in block.children or ()):
            if token.type == "softbreak":
                token.type = "hardbreak"  # as Obsidian shows it, and as its writer meant it
        accent, muted = ink.style("accent"), ink.style("muted")
        styles = {
            f"link{n}": accent + Style(meta={"link": (n, *link)})
            for n, link in enumerate(found["links"])
        }
        styles["mark"] = ink.style("warn", bold=True) + Style(underline=True)
        self.inlines = {*self.inlines, *styles}
        heading = ink.style("accent", bold=True)
        styles |= {f"h{n}": heading + Style(meta={"heading": n}) for n in range(1, 7)}
        styles |= dict.fromkeys(("code", "link", "table.header"), accent)
        styles |= dict.fromkeys(("block_quote", "link_url", "item.bullet", "item.number"), muted)
        styles |= dict.fromkeys(("hr", "table.border"), ink.style("border"))
        self.theme = Theme({f"markdown.{name}": style for name, style in styles.items()})
