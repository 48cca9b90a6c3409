"""Links: finding them in a note, and resolving them as Obsidian does."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple
from unicodedata import normalize
from urllib.parse import unquote

import pyromark

from vault.comments import visible
from vault.notes import Note

PARSER = pyromark.Markdown(
    options=pyromark.Options.ENABLE_WIKILINKS
    | pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_MATH
)
_PROPERTY_LINK = re.compile(r"\[\[([^\[\]|]+)(?:\|[^\[\]]*)?\]\]")
_LABEL_IN_BRACKETS = re.compile(r"\[\[([^\[\]\n]*)\]\](?=\((?:[a-z][a-z+.-]*:|[#/.]|www\.)\S*\))")
_PLAIN_LINK = re.compile(r"\[\[([^\[\]|\n]+)(?:\|[^\[\]\n]*)?\]\]")
_NEEDS_PARSING = re.compile(r"[`$<\\~\t]|%%|\][(:]|    ")
# A URL of any scheme, or a template's placeholder.
_NOT_A_FILE = re.compile(r"^(?:[a-z][a-z0-9+.-]*:(?! )|//|www\.)|\{\{|<%|\$\{", re.IGNORECASE)
_PATTERN = re.compile(
    r"(?i:(?<![a-z])(?:yyyy|yy[-_.]?mm|mm[-_.]dd|dd[-_.]mm)|(?:^|/)path/to/)|[<>{}*…]|\.\.\."
    r"|(?<![A-Za-z])(?:NAME|TITLE|DATE|PROJECT|N{2,}|X{2,})(?![A-Za-z])"
)


class Link(NamedTuple):
    target: str  # without its label and its anchor
    is_wiki: bool


def links_in(note: Note) -> list[Link]:
    """Each link to another file, once. Code and maths hold none."""
    found = (
        Link(target, is_wiki)
        for written, is_wiki in _written(note)
        # In a table, the pipe before a label is escaped.
        if is_a_file(target := written.partition("#")[0].rstrip("\\").strip())
    )
    return list(dict.fromkeys(found))


def is_a_file(target: str) -> bool:
    return bool(target) and not _NOT_A_FILE.search(target)


def is_a_pattern(target: str) -> bool:
    """Such as `Daily/YYYY-MM-DD.md` or `People/<name>.md`, which stands for no one note."""
    return bool(_PATTERN.search(target))


def _written(note: Note) -> Iterator[tuple[str, bool]]:
    if note.text.find("[[", 0, len(note.text) - len(note.body)) >= 0:
        for _, values in note.fields.pairs():
            for found in filter(None, map(_PROPERTY_LINK.fullmatch, values)):
                yield found[1], True
    if "[" not in note.body:
        return
    if not _NEEDS_PARSING.search(note.body):  # most notes, and parsing is a tenth of indexing
        yield from ((target, True) for target in _PLAIN_LINK.findall(note.body))
        return
    # Not `match`: this runs for every span of every note, and mapping patterns are slow.
    events: Iterator[Any] = PARSER.events(_as_obsidian_reads(note.body))
    for start in [event["Start"] for event in events if "Start" in event]:
        if link := isinstance(start, dict) and (start.get("Link") or start.get("Image")):
            if isinstance(link["link_type"], dict):
                yield link["dest_url"], True
            elif link["link_type"] != "Email":
                yield unquote(link["dest_url"].partition("#")[0]), False


def _as_obsidian_reads(text: str) -> str:
    """Without comments, and with `[[1]](address)` as a link whose label is in brackets."""
    text = visible(text, "")
    return _LABEL_IN_BRACKETS.sub(r"[\1]", text) if "]](" in text else text


def folded(name: str) -> str:
    """macOS stores accents decomposed, and people type them composed."""
    return (name if name.isascii() else normalize("NFC", name).replace("\xa0", " ")).lower()


def name_of(path: str) -> str:
    """What a link calls a file: its last part, with `.md` optional."""
    return folded(path.rpartition("/")[2]).removesuffix(".md")


def resolve(
    target: str,
    source: str,
    named: Callable[[str], Sequence[str]],
    aliased: Callable[[str], Sequence[str]],
) -> str | None:
    """The file that `target`, written in `source`, leads to.

    Beside the source if it says so, else from the vault's root, else the file whose path ends that
    way: under the source's folder first, then the shortest. An alias is the last resort.
    """
    wanted, folder = folded(target).removesuffix(".md"), posixpath.dirname(folded(source))
    # The longer comes last and wins, so a note beats a file of the same name with no extension.
    paths = sorted(named(name_of(target)), key=len)
    candidates = {folded(path).removesuffix(".md"): path for path in paths}
    beside = posixpath.normpath(posixpath.join(folder, wanted))
    if wanted.startswith(("./", "../")):
        return candidates.get(beside)
    if wanted.lstrip("/") in candidates or wanted.startswith("/"):
        return candidates.get(wanted.lstrip("/"))
    endings = [each for each in candidates if each.endswith(f"/{wanted}")]
    if endings:
        return candidates[
            min(endings, key=lambda each: (not each.startswith(f"{folder}/"), len(each)))
        ]
    return min(aliased(folded(target)), default=None)
