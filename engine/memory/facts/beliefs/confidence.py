"""How a belief is formed, gains, fades and loses. A model notices and compares; code decides."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from msgspec.structs import replace

from engine.memory.claims import REPEAT_BONUS, Belief, id_for
from engine.memory.facts.beliefs.briefs import Noticed
from engine.memory.facts.beliefs.capture import OwnerMessage, asserts
from engine.memory.statements import compatible, repeats
from engine.workspace.guards import inbound
from engine.workspace.text import one_line, printable

PER_RUN = 8
STATED_AT, INFERRED_AT = 0.8, 0.5
CONFIRMED_AT = 3  # sightings
IDLE_DAYS = 14
FADE = 0.05
DECAYED_AT = 0.3
LOSS = 0.15
FLOOR = 0.1
MIN_QUOTE_CHARS = 4
TEXT_CHARS = 300


def grounded(noticed: Sequence[Noticed], turns: Sequence[OwnerMessage]) -> Iterator[Belief]:
    """Only what quotes the owner. An explicit belief is their whole sentence, never a rewording."""
    said = [turn.sighting(sentence) for turn in turns for sentence in turn.sentences()]
    for each in noticed[:PER_RUN]:
        quote = _bare(each.quote)
        found = [it for it in said if len(quote) >= MIN_QUOTE_CHARS and quote in _bare(it.quote)]
        if not found:
            continue
        latest = found[-1].quote
        stated = each.stated and asserts(latest)
        text = latest if stated else one_line(printable(each.belief), TEXT_CHARS)
        if text and not inbound.hits(text):
            yield Belief(
                id=id_for(text),
                text=text,
                evidence=tuple(
                    {it.run: it for it in found if compatible(it.quote, latest)}.values()
                ),
                source="explicit" if stated else "inferred",
                confidence=STATED_AT if stated else INFERRED_AT,
            )


def learned(held: Sequence[Belief], fresh: Iterable[Belief]) -> list[Belief]:
    known = {each.id: each for each in held}
    for new in fresh:
        twins = (it for it in known.values() if it.id == new.id or repeats(it.text, new.text))
        old = next(twins, replace(new, evidence=new.evidence[:1]))
        known[old.id] = merged(old, new)
    return list(known.values())


def merged(old: Belief, new: Belief) -> Belief:
    """One that was dropped comes back only if the owner says it again."""
    added = [each for each in new.evidence if not old.was_seen_in(each.run)]
    if old.status == "dropped" and not (added and new.source == "explicit"):
        return old
    if old.source == "inferred" and new.source == "explicit":
        old = replace(old, text=new.text, source="explicit", weighed=(), lost_to=())
        old = replace(old, confidence=max(old.confidence, new.confidence))
    if not added:
        return old
    evidence = tuple(sorted((*old.evidence, *added), key=lambda each: each.run))
    confidence = old.confidence + REPEAT_BONUS * len(added)
    if not old.stands:
        old, confidence = replace(old, weighed=()), max(confidence, new.confidence)
    is_sure = old.status == "confirmed" or len(evidence) >= CONFIRMED_AT
    return replace(
        old,
        evidence=evidence,
        confidence=round(min(1, confidence), 2),
        status="confirmed" if is_sure else "active",
    )


def faded(belief: Belief, today: date) -> Belief:
    """At most once a day, however often reflection is run."""
    is_idle = (today - belief.last_seen).days >= IDLE_DAYS
    if belief.status != "active" or not is_idle or belief.faded == today:
        return belief
    confidence = round(max(0, belief.confidence - FADE), 2)
    status = "decayed" if confidence <= DECAYED_AT else belief.status
    return replace(belief, confidence=confidence, status=status, faded=today)


def weaker_first(one: Belief, other: Belief) -> tuple[Belief, Belief]:
    """The inferred one, then the one with less evidence, then the older."""
    weak, strong = sorted(
        (one, other),
        key=lambda it: (it.source == "explicit", len(it.evidence), it.evidence[-1].run),
    )
    return weak, strong


def beaten(loser: Belief, winner: Belief) -> Belief:
    if winner.id in loser.lost_to:
        return loser
    confidence = round(max(FLOOR, loser.confidence - LOSS), 2)
    return replace(loser, confidence=confidence, lost_to=(*loser.lost_to, winner.id))


def _bare(text: str) -> str:
    return one_line(text).casefold().replace("’", "'").strip(" .。\"'“”「」")
