"""Markdown for the terminal, in which `<today>` and `[urgent]` stay as they were typed."""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown, TableElement
from rich.padding import Padding
from rich.style import Style
from rich.table import Table
from rich.text import Text
from rich.theme import Theme

from screens.widgets.render import Ink

_WIKILINK = re.compile(r"!?\[\[([^\[\]|\n]+)(?:\|([^\[\]\n]*))?\]\]")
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


@cache
def _parser(*, wikilinks: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False})
    parser.enable(["table", "strikethrough"]).disable(["reference", "image", "autolink", "entity"])
    if wikilinks:
        parser.inline.ruler.before("link", "wikilink", _wikilink)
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

    def __init__(self, text: str, ink: Ink, *, wikilinks: bool) -> None:
        super().__init__("", hyperlinks=False, style=ink.style("text"))
        found: dict[str, list[tuple[str, str]]] = {"links": []}
        self.parsed = _parser(wikilinks=wikilinks).parse(text, found)
        for token in (child for block in self.parsed for child in block.children or ()):
            if token.type == "softbreak":
                token.type = "hardbreak"  # as Obsidian shows it, and as its writer meant it
        accent, muted = ink.style("accent"), ink.style("muted")
        styles = {
            f"link{n}": accent + Style(meta={"link": (n, *link)})
            for n, link in enumerate(found["links"])
        }
        self.inlines = {*self.inlines, *styles}
        heading = ink.style("accent", bold=True)
        styles |= {f"h{n}": heading + Style(meta={"heading": n}) for n in range(1, 7)}
        styles |= dict.fromkeys(("code", "link", "table.header"), accent)
        styles |= dict.fromkeys(("block_quote", "link_url", "item.bullet", "item.number"), muted)
        styles |= dict.fromkeys(("hr", "table.border"), ink.style("border"))
        self.theme = Theme({f"markdown.{name}": style for name, style in styles.items()})
