"""Counts and lists in a note's frontmatter, kept once for each session, and how a link fades."""

import math
from datetime import date, timedelta

import yaml

from engine.memory.closed_session import FAILED
from engine.workspace.errors import explain
from engine.workspace.text import tr
from vault.document import Document
from vault.errors import VaultError
from vault.fields import Fields, Value
from vault.history import digest
from vault.markdown import literal, slug
from vault.notes import Note
from vault.tree import Tree
from vault.trusted import BlockedError
from vault.writer import Writer

CONFIRMED_AT = 3  # sessions
CANONICAL_AT = 10
TENTATIVE = "_tentative"

_BLANK = "lifeos-tui-blank"


class _AsTyped(yaml.SafeDumper):
    """Scalars are read as text, and must not come back as quoted numbers and dates."""

    yaml_implicit_resolvers = {}


def put(document: Document, key: str, value: Value) -> None:
    """`Document.set_field`, for a number, a list or a mapping."""
    document.set_field(key, _BLANK)
    lines = document.read(range(len(document)))
    at = next(number for number, line in enumerate(lines) if _BLANK in line)
    before, _, after = lines[at].partition(_BLANK)
    if before[-1] in "'\"":
        before, after = before[:-1], after[1:]
    document.remove(range(at, at + 1))
    if isinstance(value, str):
        document.insert(at, [before + value + after])
    else:
        block = yaml.dump(value, Dumper=_AsTyped, allow_unicode=True, sort_keys=False, width=10**6)
        indent = " " * (len(before) - len(before.lstrip()) + 2)
        document.insert(at, [before.rstrip() + after, *(indent + it for it in block.splitlines())])
    if document.note.problem:
        raise _unfit(document, key)


def add_one(document: Document, *spellings: str) -> int:
    fields = document.note.fields
    key = spelling(fields, *spellings)
    if (number := fields.number(key)) is None and fields.raw(key):
        raise _unfit(document, key)
    put(document, key, str(total := int(number or 0) + 1))
    return total


def is_first(document: Document, key: str, session: str) -> bool:
    """Adds the session to a list. False if it was there, and so has been counted."""
    counted = document.note.fields.items(key)
    if session not in counted:
        put(document, key, [*counted, session])
    return session not in counted


def touch(document: Document, key: str, today: date) -> None:
    """A close that is resumed late must not turn a date back."""
    if (document.note.fields.day(key) or date.min) < today:
        document.set_field(key, str(today))


def spelling(fields: Fields, *keys: str) -> str:
    return next((key for key in keys if key in fields), keys[0])


def promote(document: Document, sessions: int, session: str) -> None:
    """Never downwards, and never from a status of the owner's own."""
    ranks = ["tentative", "confirmed", "canonical"]
    earned = (sessions >= CONFIRMED_AT) + (sessions >= CANONICAL_AT)
    if (document.note.fields.word("status") or ranks[0]) in ranks[:earned]:
        document.set_field("status", ranks[earned])
        document.set_field("promoted_in", session)


def rehouse(tree: Tree, writer: Writer, note: Note, folder: str) -> None:
    """What is no longer tentative moves in with its domain."""
    is_promoted = note.fields.word("status") in ("confirmed", "canonical")
    if is_promoted and f"/{TENTATIVE}/" in note.path:
        domain = slug(note.fields.text("domain") or "general")
        to = f"{folder}/{domain}/{note.stem}.md"
        writer.move(note.path, to, expected=digest(tree.read(note.path) or b""))


def refusal(name: str, error: Exception) -> str:
    reason = literal(" ".join(explain(error)))
    if isinstance(error, BlockedError):  # no failure, and its name may be the very text
        return reason
    return f"{FAILED} {tr('{name}: not written. {reason}', name=literal(name), reason=reason)}"


def _unfit(document: Document, key: str) -> VaultError:
    return VaultError(
        tr("{path} was left untouched: `{key}` cannot be counted.", path=document.path, key=key),
        hint=tr("Give it a line of its own, with a number or a list."),
    )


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
