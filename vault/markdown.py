"""Finding the sections of a note, and putting other people's text into one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import normalize

from vault.fields import as_word

if TYPE_CHECKING:
    from markdown_it.token import Token

MAX_SLUG_BYTES = 50

_HEADING = re.compile(r"(#{1,6})[ \t]+(.*)")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_DEVICE = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d")  # Windows cannot hold a file so named
_CODE_SPAN = re.compile(r"(`[^`]*`)")


class Section(NamedTuple):
    title: str
    body: str
    lines: range  # from its heading to the next one, counted from 0


def sections(text: str, level: int) -> list[Section]:
    """Each heading of one level, with everything up to the next heading that is as high."""
    lines = text.split("\n")
    marked = ((_HEADING.match(line), fence) for line, fence in _fenced(text))
    headings = [
        (number, heading)
        for number, (heading, fence) in enumerate(marked)
        if heading and not fence and len(heading[1]) <= level
    ]
    ends = [*(number for number, _ in headings[1:]), len(lines) - (not lines[-1])]
    return [
        Section(
            heading[2].strip(), "\n".join(lines[start + 1 : end]).strip("\n"), range(start, end)
        )
        for (start, heading), end in zip(headings, ends, strict=False)
        if len(heading[1]) == level
    ]


def find_section(text: str, level: int, *titles: str) -> Section | None:
    """The first section whose heading starts with one of `titles`."""
    wanted = tuple(map(as_word, titles))
    matching = (each for each in sections(text, level) if as_word(each.title).startswith(wanted))
    return next(matching, None)


def section(text: str, level: int, *titles: str) -> str:
    return found.body if (found := find_section(text, level, *titles)) else ""


def prose_lines(text: str) -> list[str]:
    """The lines of `text`, with code blocks and comments blanked so that numbers still match."""
    visible = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    return ["" if fence else line for line, fence in _fenced(visible)]


def literal(text: str) -> str:
    """Text as one line that renders as typed, in a paragraph, a heading or a table cell."""
    return re.sub(
        r"[\\`*|<$]|(?<!\w)[_#]|(?<=[\[\]=%~])[\[(=%~]", r"\\\g<0>", " ".join(text.split())
    )


def contained(text: str, *, headings: bool = False) -> str:
    """A model's Markdown, unable to restructure the note it joins, run code or fetch anything.

    Obsidian loads images and HTML as a note opens, and plugins run labelled code blocks.
    """
    lines = []
    # The sentinel reveals a fence that is still open at the end.
    *marked, (_, unclosed) = _fenced(text.strip() + "\n")
    for line, in_code in marked:
        if fence := _FENCE.match(line):
            lines.append(fence[0])
        elif in_code:
            lines.append(line)
        elif not headings and (heading := _HEADING.match(line.lstrip())):
            lines.append(f"**{_inert(heading[2].strip('*# '))}**\n")
        else:
            lines.append(_inert(line))
    return "\n".join([*lines, unclosed]).strip()


def live_lines(text: str) -> list[str]:
    """Those that `contained` would have to disarm, and those of a block that a plugin may run."""
    found, is_labelled = [], False
    for line, in_code in _fenced(text):
        if fence := _FENCE.match(line):
            is_labelled = bool(line[fence.end() :].strip()) or (is_labelled and bool(in_code))
        elif is_labelled if in_code else _inert(line) != line:
            found.append(line)
    return found


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *([literal(str(cell)) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def callout(kind: str, title: str, body: str, *, folded: bool = False) -> str:
    lines = [f"[!{kind}]{'-' * folded} {title}", *body.split("\n")]
    return "\n".join(f"> {line}".rstrip() for line in lines)


def unescaped(markdown: str) -> str:
    """For output that will be read as it is, not rendered."""
    return re.sub(r"\\([\\`*|<$_#\[(=%~])", r"\1", markdown)


def unmarked(inline: "Token") -> str:
    """The words of a parsed line, with each link's address after it."""
    words, address = [], ""
    for token in inline.children or ():
        if token.type == "link_open":
            address = "" if token.markup == "autolink" else f" ({token.attrs['href']})"
        elif token.type == "link_close":
            words.append(address)
        else:
            words.append("\n" if token.type.endswith("break") else token.content)
    return "".join(words)


def wikilink(path: str) -> str:
    return f"[[{path.removesuffix('.md')}]]"


def citation(path: str) -> str:
    """A link that shows only the note's name. Some names cannot be linked to."""
    target = path.removesuffix(".md")
    if re.search(r"[\[\]|#^]", target):
        return literal(path)
    return f"[[{target}|{target.rpartition('/')[2]}]]" if "/" in target else f"[[{target}]]"


def slug(text: str) -> str:
    """A file name for `text`. Letters of any script are kept."""
    word = as_word(normalize("NFC", text).replace("'", "").replace("’", ""))
    name = word.encode()[:MAX_SLUG_BYTES].decode(errors="ignore").strip("-") or "untitled"
    return f"{name}-note" if _DEVICE.fullmatch(name) else name


def _inert(line: str) -> str:
    parts = _CODE_SPAN.split(line)
    parts[::2] = [re.sub(r"\\?(<|%(?=%)|(?<=!)\[)", r"\\\1", part) for part in parts[::2]]
    # Dataview evaluates inline code that opens with = or $=.
    parts[1::2] = [re.sub(r"^`\s*\$?=", "`", part) for part in parts[1::2]]
    return "".join(parts)


def _fenced(text: str) -> Iterator[tuple[str, str]]:
    """Each line, with the fence that is open around it, if any."""
    opened = ""
    for line in text.split("\n"):
        fence = _FENCE.match(line)
        if fence and not opened:
            opened = fence[1]
        elif fence and fence[1].startswith(opened):
            opened = ""
        yield line, opened
