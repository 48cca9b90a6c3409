"""The identity files, and the two changes that an amendment makes: adding a line, and pruning."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from vault.document import Document
from vault.layouts import Layout
from vault.markdown import literal, prose_lines, sections
from vault.own_folder import META
from vault.threads.base import ensured

ARCHIVE = f"{META}/_archive/MEMORY.md"
HEADING = "Autonomous Amendments"
EARLIER = "Earlier Amendments"
MAX_BLOCKS = 20

_MARKER = re.compile(r"\s*<!--\s*HOMIE_AUTO_AMENDMENT:.*-->\s*")
_BULLET = re.compile(r"(?:[-*+]|\d+[.)])\s+\S")


class AmendedBullet(NamedTuple):
    """A bullet, with the lines under it and the amendment marker over it."""

    section: str
    text: str
    lines: range


def path_of(layout: Layout, target: str) -> str:
    """A new file goes under `_meta/`, since one at the root could make this another layout."""
    name = f"{target}.md"
    is_card_index = name == layout.card_index
    at_root = target == "SOUL" or layout.keeps_identity_at_root or layout.tree.has(name)
    return name if at_root and not is_card_index else f"{layout.tree.own_folder}/{name}"


def marker(id_: str) -> str:
    return f"<!-- HOMIE_AUTO_AMENDMENT:{id_} -->"


def block(id_: str, text: str, source: str, evidence: Sequence[str]) -> list[str]:
    """In Homie's form, so that its own tools count ours among theirs."""
    cited = ", ".join(evidence)
    return [marker(id_), f"- {literal(text)}", f"  - source: {source}", f"  - evidence: {cited}"]


def add(document: Document, lines: Sequence[str]) -> None:
    """Past the limit, the oldest block moves up to a plain section. Homie would delete it."""
    section = ensured(document, HEADING)
    document.insert(document.end_of_text(section.lines), ["", *lines])
    section = ensured(document, HEADING)
    marked = (each for each in items(document) if each.lines.start in section.lines)
    blocks = [each for each in marked if _MARKER.fullmatch(document.read(each.lines)[0])]
    if len(blocks) > MAX_BLOCKS:
        _, *oldest = _take(document, blocks[0])
        earlier = ensured(document, EARLIER, before=HEADING)
        document.insert(document.end_of_text(earlier.lines), oldest)


def items(document: Document) -> list[AmendedBullet]:
    """Headings, prose, code and frontmatter are not items, and so are never moved."""
    note, lines = document.note, document.read(range(len(document)))
    visible = prose_lines(note.text)
    titles = {number: each.title for each in sections(note.text, 2) for number in each.lines}
    found = []
    for start in range(note.text.count("\n") - note.body.count("\n"), len(lines)):
        if _BULLET.match(visible[start]):
            stop = start + 1
            for number in range(stop, len(lines)):
                if lines[number].strip():
                    if lines[number][0] not in " \t":
                        break
                    stop = number + 1
            first = start - 1 if start and _MARKER.fullmatch(lines[start - 1]) else start
            text = visible[start].split(maxsplit=1)[1].strip()
            found.append(AmendedBullet(titles.get(start, ""), text, range(first, stop)))
    return found


def prune(document: Document, leaving: Collection[AmendedBullet]) -> str:
    """Take these out, and return them word for word, under the headings that they had."""
    taken = [
        (each.section, _take(document, each))
        for each in sorted(leaving, key=lambda each: -each.lines.start)
    ]
    grouped: dict[str, list[str]] = {}
    for title, lines in reversed(taken):
        grouped.setdefault(title, [f"### {title}", ""] if title else []).extend(lines)
    return "\n\n".join("\n".join(lines) for lines in grouped.values())


def _take(document: Document, item: AmendedBullet) -> list[str]:
    taken, at = document.remove(item.lines), item.lines.start
    if at and document.read(range(at - 1, at + 1)) == ["", ""]:
        document.remove(range(at, at + 1))
    return taken
