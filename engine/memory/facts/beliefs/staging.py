"""Staging: a captured sentence waits here until it is repeated, confirmed or forgotten."""

from collections.abc import Iterable, Sequence
from datetime import date

from msgspec.structs import replace

from engine.memory.claims import Fact, FactType, Sighting, id_for
from engine.memory.facts.beliefs.briefs import Target
from engine.memory.facts.beliefs.capture import OwnerMessage, captured
from engine.memory.statements import content, repeats, reverses

MIN_EVIDENCE = 2


def staged(facts: Sequence[Fact], turns: Iterable[OwnerMessage], today: date) -> list[Fact]:
    """`facts` with what `turns` add, less what has decayed. Hearing a turn again adds nothing."""
    known = {each.id: each for each in facts}
    for turn in turns:
        for kind, sentence in captured(turn):
            _stage(known, kind, turn.sighting(sentence))
    return [it for it in known.values() if today <= it.decay_at or it.status == "confirmed"]


def _stage(known: dict[str, Fact], kind: FactType, seen: Sighting) -> None:
    id_ = id_for(seen.run, seen.quote)
    if id_ in known or any(seen in each.evidence for each in known.values()):
        return
    twin = next((each for each in known.values() if repeats(each.text, seen.quote)), None)
    if not twin:
        known[id_] = Fact(id=id_, text=seen.quote, evidence=(seen,), type=kind)
    elif not twin.was_seen_in(seen.run):
        evidence = tuple(sorted((*twin.evidence, seen), key=lambda each: each.run))
        status = "staged" if twin.status == "passed-over" else twin.status
        known[twin.id] = replace(twin, evidence=evidence, status=status)


def is_ripe(fact: Fact, among: Sequence[Fact]) -> bool:
    if fact.status == "confirmed":
        return True
    needed = 1 if fact.type == "self_model" else MIN_EVIDENCE
    return fact.status == "staged" and len(fact.evidence) >= needed and not unsaid(fact, among)


def unsaid(fact: Fact, among: Sequence[Fact]) -> bool:
    """The owner has said otherwise since."""
    return any(reverses(fact.text, each.text) for each in said_since(fact, among))


def said_since(fact: Fact, among: Sequence[Fact]) -> list[Fact]:
    """Later facts that share a word with it."""
    latest, words = fact.evidence[-1].run, set(content(fact.text))
    later = (it for it in among if it.evidence[-1].run > latest and it.status != "dropped")
    return [each for each in later if not words.isdisjoint(content(each.text))]


def target_of(fact: Fact) -> Target:
    return (
        "USER" if fact.type == "preference" else "SELF" if fact.type == "self_model" else "MEMORY"
    )
