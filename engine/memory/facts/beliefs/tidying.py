"""Keeping MEMORY short. Lines are only ever moved, word for word, and never rewritten."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from datetime import date

from engine.memory.claims import id_for
from engine.memory.facts.beliefs.briefs import Overlap
from engine.memory.facts.beliefs.capture import SAVE, OwnerMessage
from engine.rules.amendments import Amendment, Pruning
from engine.workspace.text import counted, one_line, tr
from vault import amending
from vault.amending import ARCHIVE, AmendedBullet
from vault.document import Document
from vault.history import digest

MAX_LINES = 200
MIN_SIGNAL = 4
RECURS_IN = 3  # messages

_SIGNS = (
    (  # a correction
        2,
        r"^(?:no|actually)[,.]|\bthat'?s (?:wrong|not right)\b|\bcorrection\b|\bi meant\b"
        r"|不对|不對|错了|錯了|更正|違います|違う|訂正|間違",
    ),
    (2, SAVE.pattern),
    (
        1,
        r"\b(?:stuck|stalled|blocked|no progress)\b|卡住|停滞|没进展|行き詰|進んでいない",
    ),  # a stall
)
_RECURRING = 3
_NAME = re.compile(r"\[\[[^\[\]]+\]\]|(?<=[a-z,] )[A-Z][a-z]{2,}|[ァ-ヶー]{3,}")


def signal(turns: Sequence[OwnerMessage]) -> int:
    """How much has been said that may have put MEMORY out of date. Each sign counts once."""
    texts = [each.text.replace("’", "'") for each in turns]
    names = Counter(name for text in texts for name in set(_NAME.findall(text)))
    signs = (
        weight for weight, cue in _SIGNS if any(re.search(cue, it, re.IGNORECASE) for it in texts)
    )
    return sum(signs) + _RECURRING * any(count >= RECURS_IN for count in names.values())


def covered(items: Sequence[AmendedBullet], overlaps: Iterable[Overlap]) -> set[AmendedBullet]:
    """Items count from 1. Whatever covers another stays, so a pair cannot take each other out."""
    numbered, leaving, staying = dict(enumerate(items, 1)), set[int](), set[int]()
    for each in overlaps:
        goes, stays = each.redundant, each.covered_by
        is_pair = goes != stays and {goes, stays} <= numbered.keys()
        if is_pair and goes not in staying and stays not in leaving:
            leaving.add(goes)
            staying.add(stays)
    return {numbered[each] for each in leaving}


def surplus(document: Document, redundant: Collection[AmendedBullet]) -> set[AmendedBullet]:
    """With `redundant`, exact repeats, and then the top of the longest section until it fits."""
    leaving, seen = set(redundant), set()
    sections: dict[str, list[AmendedBullet]] = {}
    for item in amending.items(document):
        if item in leaving:
            continue
        if (key := (item.section, one_line(" ".join(document.read(item.lines))))) in seen:
            leaving.add(item)
        else:
            seen.add(key)
            sections.setdefault(item.section, []).append(item)
    over = len(document) - sum(len(each.lines) for each in leaving) - MAX_LINES
    while over > 0 and (longest := max(sections.values(), key=len, default=None)):
        leaving.add(oldest := longest.pop(0))
        over -= len(oldest.lines)
    return leaving


def pruning(
    document: Document, leaving: Collection[AmendedBullet], today: date, source: str
) -> Amendment:
    before = digest(bytes(document))
    kept = Document(document.path, bytes(document))
    archived = f"## {today}\n\n{amending.prune(kept, leaving)}"
    return Amendment(
        id=id_for(document.path, before, digest(bytes(kept))),
        path=document.path,
        text=tr("move {items} to {path}", items=counted(len(leaving), "item"), path=ARCHIVE),
        source=source,
        pruning=Pruning(before, bytes(kept).decode(), archived),
    )
