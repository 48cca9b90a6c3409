"""Recognise "remember this" and "that's wrong" in a message that the user typed."""

import re
from dataclasses import dataclass
from typing import Literal

from engine.memory.facts.cards.edits import (
    MAX_CHARS,
    CorrectCard,
    Kept,
    contradicted,
    correct,
    is_surely_meant,
    remember,
)
from engine.memory.statements import repeats, same_subject
from engine.workspace.workspace import Workspace
from vault.cards import in_force

Kind = Literal["remember", "correct", "doubt"]

_REMEMBER_ZH = r"(?:请|請)?(?:你|帮我|幫我)?(?:记住|記住)"
_THIS_ZH = r"(?:这个|這個|这一点|這一點|这件事|這件事)?"
_REMEMBER_JA = r"(?:覚|憶)えて(?:おいて|いて)?(?:ください|下さい|ね)?"
_THAT_JA = r"(?:ということを?|ことを|って|と|[、。]\s*(?:これを?)?)"
_END = r"[.。!！]*"

# The first that fits the whole message counts. A cue in the middle of one is only talk.
_CUES: tuple[tuple[Kind, str], ...] = (
    ("remember", rf"(?:please )?remember (?:this|that){_END}()"),
    ("remember", rf"(?:{_REMEMBER_ZH}{_THIS_ZH}|(?:これ|それ)?を?{_REMEMBER_JA}){_END}()"),
    ("remember", r"(?:please,? )?remember(?: this| that)?\s*(?:[:：,—]|\.\s|-\s)\s*(.+)"),
    ("remember", r"(?:please,? )?remember (?:that (?!time\b|day\b)|(?=(?:I|my|we|our)\b))(.+)"),
    ("remember", rf"(.+?)[.,;!] +(?:please )?remember (?:this|that){_END}"),
    ("remember", rf"{_REMEMBER_ZH}{_THIS_ZH}(?:\s*[:：,，]\s*|\s+|(?=我))(.+)"),
    ("remember", rf"(.+?)[,，。]\s*{_REMEMBER_ZH}{_THIS_ZH}{_END}"),
    ("remember", rf"(?:これを?)?{_REMEMBER_JA}\s*[:：,、。]\s*(.+)"),
    (
        "remember",
        rf"(.+?){_THAT_JA}{_REMEMBER_JA}{_END}",
    ),
    ("correct", r"(?:correction|更正|纠正|糾正|訂正)(?:一下|します)?\s*[:：,，、。]\s*(.+)"),
    ("correct", r"(?:no[,.] )?(?:that['’]?s|that is) (?:wrong|incorrect|not right)[:,.;] +(.+)"),
    ("correct", r"(?:你记错了|你記錯了|それは間違いです)[:：,，、。]\s*(.+)"),
    ("doubt", r"(?:no|actually|no,? actually)[,:] +(.+)"),
    ("doubt", r"(?:不对|不對|其实|其實|違います|違う|いや)[:：,，、。]\s*(.+)"),
)
_QUESTION = re.compile(r"(?:[?？]|[吗嗎]|ですか|ますか)[.。!！\s]*\Z")
_RIGHT_NOT_WRONG = re.compile(r"(.+?)(?:, +(?:and )?not +|[,，]\s*而?不是)(.+)")
_CHANGE = re.compile(
    r"(?is)(?P<lead>(?:oh,? )?actually,? +|其[实實]，?|実は、?)?(?P<fact>.+?)[.。!！]*"
)
_NOW = re.compile(r"(?i)^now,? +| +now\b|,? +these days$|[现現]在|今は")


@dataclass(frozen=True, slots=True)
class Cue:
    kind: Kind  # a doubt is a correction only if it contradicts a card
    text: str  # empty for a bare "remember this", since "this" would not be the owner's words


def cue_in(message: str) -> Cue | None:
    message = message.strip()
    if len(message) > 2 * MAX_CHARS or _QUESTION.search(message):
        return None
    for kind, pattern in _CUES:
        if found := re.fullmatch(pattern, message, re.IGNORECASE | re.DOTALL):
            return Cue(kind, found[1].strip())
    return None


def heed(workspace: Workspace, cue: Cue) -> Kept | None:
    if cue.kind == "remember":
        return remember(workspace, cue.text)
    both = _RIGHT_NOT_WRONG.fullmatch(cue.text)
    right, wrong = both.groups() if both else (cue.text, "")
    old = contradicted(in_force(workspace.layout), wrong, right)
    if old and (cue.kind == "correct" or is_surely_meant(old, wrong, right)):
        return correct(workspace, wrong, right)
    # With no card to supersede, "not X" is all that says what the mistake was, and so it is kept.
    return correct(workspace, "", cue.text) if cue.kind == "correct" else None


def change_in(workspace: Workspace, message: str) -> CorrectCard | None:
    """For "Actually my accountant is Raj now", which is not sure enough to be heeded unasked."""
    found = _CHANGE.fullmatch(message.strip())
    if not found or len(message) > MAX_CHARS or _QUESTION.search(message) or "\n" in found[0]:
        return None
    fact = _NOW.sub("", found["fact"])
    if not (found["lead"] or fact != found["fact"]):
        return None
    live = in_force(workspace.layout)
    same = [it for it in live if same_subject(it.text, fact) and not repeats(it.text, fact)]
    return CorrectCard(same[0].path, fact[:1].upper() + fact[1:]) if len(same) == 1 else None
