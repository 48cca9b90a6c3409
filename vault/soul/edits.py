"""Changing SOUL.md in its own layout. Nothing here writes under What SHOULD BE."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

from vault import soul
from vault.document import Document
from vault.errors import ChangedError, VaultError
from vault.links import name_of
from vault.markdown import find_section, literal, slug, wikilink
from vault.soul import HEADINGS, SECONDARY, Dimension, DimensionLines, Mark, Side, named
from vault.wording import tr

MAX_STEP = 0.1

# In a name, any of these would read back as another field, a comment or a link.
_STRUCTURE = re.compile(r'[:：#"\\|<>\[\]{}`*]')
_VALUE = r"""(\s*["']?)((?:\d[\w.:+/-]*|[\w.~]*)(?:,\d+)?(?: ?%)?)"""


class Ground(NamedTuple):
    """The note that a mark rests on."""

    day: date
    path: str
    title: str

    def __str__(self) -> str:
        return f"{wikilink(self.path)} {literal(self.title)}"


def moved(confidence: float, side: Side, evidence: int, challenges: int) -> float:
    """A step toward the formula. A challenge never raises a value, nor support lowers one."""
    wanted = evidence / (evidence + 2 * challenges) - confidence
    low, high = (0, MAX_STEP) if side == "support" else (-MAX_STEP, 0)
    step = min(max(round(wanted, 2), low), high)
    return min(max(round(confidence + step, 4), 0), 1)


def mark_by(dimension: Dimension, path: str) -> Mark | None:
    """Obsidian shortens a link to the file's name, so that form counts too."""
    forms = (path.removesuffix(".md").lower(), name_of(path))
    return next((each for each in dimension.marks if each.link.lower() in forms), None)


def check(document: Document) -> None:
    if problem := soul.fault(document.note):
        raise VaultError(
            tr(
                "{path} was left untouched, because it cannot be read in full: {problem}.",
                path=document.path,
                problem=problem,
            ),
            hint=tr("Mend it in your editor, then try again."),
        )


def mark(document: Document, name: str, side: Side, ground: Ground) -> None:
    """Count a note for a dimension or against it, unless it has been counted already."""
    check(document)
    if not (dimension := soul.named(document.note, name)):
        raise VaultError(
            tr("There is no dimension {name!r}.", name=name),
            hint=tr("`lifeos-tui soul` lists the dimensions."),
        )
    if mark_by(dimension, ground.path):
        return
    evidence = dimension.evidence_count + (side == "support")
    challenges = dimension.challenges + (side == "challenge")
    confidence = moved(dimension.confidence, side, evidence, challenges)
    day = max(ground.day, dimension.last_validated or date.min)
    values: dict[str, object] = {
        "confidence": f"{confidence:g}",
        "evidence_count": evidence,
        "challenges": challenges,
        "last_validated": day,
    }
    stored = {"tier": soul.tier_of(confidence), "last_updated": day}
    values |= {key: value for key, value in stored.items() if key in dimension.fields}
    move = f"({dimension.confidence:g} → {confidence:g}, {evidence}:{challenges})"
    for key, value in values.items():
        set_bare(document, dimension.place.fields, key, str(value))
        dimension = soul.named(document.note, name) or dimension  # a line may have been added
    _add_bullet(document, dimension, side, ground.day, f"{ground} {move}")


def plain(text: str) -> str:
    """A model's words, fit to be a dimension's name or description in any layout."""
    return " ".join(_STRUCTURE.sub(" ", text).split()).strip("-~' ")


def found(
    document: Document, name: str, what_is: str, grounds: Sequence[Ground], day: date, session: str
) -> None:
    """Add a dimension after the last one, in that one's layout. Its texts must be `plain`."""
    check(document)
    places = [each.place for each in soul.dimensions(document.note)]
    last = max(places, key=lambda place: place.fields.start, default=DimensionLines())
    fields = {
        "confidence": SECONDARY,
        "evidence_count": len(grounds),
        "challenges": 0,
        "source": "dream",
        "created": day,
        "last_validated": day,
        "session": session,
    }
    if last.prose is None and (listed := find_section(document.note.text, 2, "Dimensions")):
        at = last.fields.stop or document.end_of_text(listed.lines)
        bullet = re.match(r" *[-*+] +|", "".join(document.read(last.fields)))
        lead = (bullet and bullet[0]) or "- "
        rest = _lines(fields | {"what_is": f'"{what_is}"'})
        document.insert(at, [f'{lead}name: "{name}"', *(" " * len(lead) + each for each in rest)])
    else:
        at = last.prose.stop if last.prose is not None else len(document)
        sections = ["### What IS", literal(what_is), "", "### What SHOULD BE"]
        document.insert(at, [*[""] * bool(at), *_head(document, last, name, fields), *sections])
    for ground in grounds:
        dimension = soul.named(document.note, name)
        assert dimension
        _add_bullet(document, dimension, "support", ground.day, str(ground))


def set_bare(document: Document, within: range, key: str, value: str) -> None:
    """Set a number or a date. `Document.set_field` would quote it, and needs valid YAML."""
    spelled = key.replace("_", "[_ -]")
    pattern = re.compile(rf"((?:^|[\s,;|]){spelled}\s*[:：]){_VALUE}", re.IGNORECASE)
    lines = document.read(within)
    for number, line in zip(within, lines, strict=True):
        if (old := pattern.search(line)) and "#" not in line[: old.start()]:
            if old[3] != value:
                lead, tail = (old[2], "") if old[3] or old[2].strip() else (" ", old[2])
                document.remove(range(number, number + 1))
                new = f"{old[1]}{lead}{value}{tail}"
                document.insert(number, [line[: old.start()] + new + line[old.end() :]])
            return
    item = re.match(r" *[-*+] +(?=name)|", "".join(lines[:1]), re.IGNORECASE)
    indent = " " * len(item[0] if item else "")
    document.insert(document.end_of_text(within), [f"{indent}{key}: {value}"])


def _head(
    document: Document, last: DimensionLines, name: str, fields: Mapping[str, object]
) -> list[str]:
    start, stop = last.fields.start, last.fields.stop
    opening = document.read(range(start - last.fences, start)) or ["---"]
    closing = document.read(range(stop, stop + last.fences)) or ["---"]
    if not last.headed:
        return [*opening, f'dimension: "{name}"', *_lines(fields), *closing]
    stored = {"tier": soul.tier_of(SECONDARY), "last_updated": fields["created"]}
    lines = _lines({"dimension_id": slug(name), **fields, **stored})
    return [f"## Dimension: {name}", "", *opening, *lines, *closing]


def _lines(fields: Mapping[str, object]) -> list[str]:
    return [f"{key}: {value}" for key, value in fields.items()]


def _add_bullet(document: Document, dimension: Dimension, side: Side, day: date, text: str) -> None:
    """The items of a list have no sections, so they share two, and each bullet names its own."""
    level, scope = 3, dimension.place.prose
    if scope is None:
        level, scope, text = 2, range(len(document)), f"{dimension.name}: {text}"
    prose = "\n".join(document.note.text.split("\n")[scope.start : scope.stop])
    lines = [f"- {day} {text}"]
    if section := find_section(prose, level, *HEADINGS[side]):
        scope = range(scope.start + section.lines.start, scope.start + section.lines.stop)
    else:
        lines = ["", f"{'#' * level} {HEADINGS[side][0]}", *lines]
    document.insert(document.end_of_text(scope), lines)


def remove(document: Document, name: str) -> None:
    """The dimension, with its heading and all that is written under it."""
    check(document)
    if not (dimension := named(document.note, name)):
        raise ChangedError(document.path)
    place = dimension.place
    start, stop = place.fields.start - place.fences, place.fields.stop + place.fences
    if place.headed:
        start = document.end_of_text(range(start)) - 1
    document.remove(range(start, max(stop, place.prose.stop if place.prose else 0)))
