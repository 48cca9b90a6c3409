"""How links between concepts fade.

A stored weight is what it was on the day of its last use. It is faded on reading, so that a close
rewrites only the concepts that its session mentioned, and fading twice is impossible.
"""

import math
from datetime import date, timedelta

from vault.fields import Fields
from vault.notes import Note

HALF_LIFE_DAYS = 90
IDLE_DAYS = 90
TRANSIENT_DAYS = 30  # for one that gives no date of expiry


def strength(concept: Note, edge: Fields, today: date) -> float:
    weight, active = edge.number("weight"), _last_active(concept) or today
    since = edge.day("last_co_activated", "last_reinforced") or active
    age = max((today - since).days, 0) / HALF_LIFE_DAYS
    expiry = concept.fields.day("expires", "expires_at") or active + timedelta(TRANSIENT_DAYS)
    kept = {
        "identity": 1,
        "skill": 1 / (1 + math.log1p(age)),
        "transient": float(today < expiry),
    }.get(_policy(concept), 0.5**age)
    return float(kept * (1 if weight is None else weight))


def is_spent(concept: Note, today: date) -> bool:
    """One that cannot be dated or read in full is never judged."""
    active, edges = _last_active(concept), concept.fields.children("outgoing_edges")
    return (
        not concept.problem
        and _policy(concept) != "identity"
        and active is not None
        and (today - active).days > IDLE_DAYS
        and all(strength(concept, edge, today) < 1 for edge in edges)
    )


def _last_active(concept: Note) -> date | None:
    return concept.fields.day("last_activated", "created")


def _policy(concept: Note) -> str:
    return concept.fields.word("decay_policy", "permanence")
