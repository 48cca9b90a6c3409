"""How much a mention matters, and so how long its page is kept and which claims are told first."""

import re
from collections.abc import Iterable
from datetime import date

from vault.claims import Claim

WEIGHTS = {
    "affective": 10,
    "role-clarifying": 4,
    "evidential": 3,
    "status-update": 2,
    "context-only": 0.05,
}
ORPHAN_DAYS = 180
POINTS_PER_TERM = 5  # a hundred passing mentions
HALF_LIFE = 180  # days

# For claims that no model has judged. The first that fits is taken.
_CUES = {
    "affective": r"\b(?:lov(?:e[sd]?)|hate[sd]?|angry|furious|afraid|scared|hurt|upset|proud|"
    r"ashamed|grateful|thrilled|devastated|betrayed|regret\w*|worried)\b"
    r"|生气|讨厌|害怕|难过|后悔|感激|担心|大好き|嫌い|怖い|悲し|後悔|心配",
    "role-clarifying": r"\b(?:is|was|are) (?:my|our|an?|the)\b|\bworks? (?:as|for|at)\b"
    r"|\breports to\b|是我|是一[个位种家名]|担任|とは|担当|私の",
    "evidential": r"\b(?:according to|measured|showed|shows|found that|confirmed|because)\b|\d"
    r"|根据|证明|因为|によると",
    "status-update": r"\b(?:now|no longer|started|finished|moved|left|joined|signed|cancell?ed)\b"
    r"|已经|开始|完成|始め|完了",
}


def kind_of(claim: Claim) -> str:
    if claim.kind in WEIGHTS:
        return claim.kind
    cued = (kind for kind, cue in _CUES.items() if re.search(cue, claim.text, re.IGNORECASE))
    return next(cued, "context-only")


def salience(claims: Iterable[Claim]) -> float:
    return round(sum(WEIGHTS[kind_of(claim)] for claim in claims), 2)


def retention(points: float) -> int:
    """The days for which a page that nothing links to is kept, after its last claim."""
    return round(ORPHAN_DAYS * max(1, points / POINTS_PER_TERM))


def vividness(claim: Claim, today: date) -> float:
    age = max(0, (today - claim.day).days) if claim.day else HALF_LIFE
    return float(WEIGHTS[kind_of(claim)] * 0.5 ** (age / HALF_LIFE))
