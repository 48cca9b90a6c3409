"""Beliefs that bear on one another: which pairs are judged, and what follows."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from msgspec.structs import replace

from engine.memory.claims import BELIEFS, Belief, DropBelief
from engine.memory.facts.beliefs.confidence import beaten, merged, weaker_first
from engine.memory.similarity import likeness
from engine.memory.statements import compatible, reverses
from engine.rules.approvals.queue import Approvals
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace

MAX_PAIRS = 20
# By words alone, "I live in Leeds" and "I moved to York" share only "I". The bar is low, and there
# is no upper one, because a sentence and its denial are the most alike of all.
MIN_LIKENESS = 0.2

Pair = tuple[Belief, Belief]


def unweighed(workspace: Workspace, held: Sequence[Belief]) -> list[Pair]:
    """The pairs most worth a judge's time, of those that have never had it."""
    standing = [each for each in held if each.stands]
    texts = [each.text for each in standing]
    alike = likeness(workspace, texts, texts)
    ranked = sorted(
        (-alike[i][j], i, j)
        for (i, one), (j, other) in combinations(enumerate(standing), 2)
        if alike[i][j] >= MIN_LIKENESS and not (one.id in other.weighed and other.id in one.weighed)
    )
    return [(standing[i], standing[j]) for _, i, j in ranked[:MAX_PAIRS]]


def relations(pairs: Sequence[Pair], judged: Mapping[int, str]) -> Iterator[tuple[Pair, str]]:
    """Pairs count from 1. One that the judge left out is asked about again."""
    for number, (one, other) in enumerate(pairs, 1):
        relation = judged.get(number)
        if relation == "same" and not compatible(one.text, other.text):
            relation = "conflict" if reverses(one.text, other.text) else "compatible"
        if relation:
            yield (one, other), relation


def settled(held: Sequence[Belief], judged: Sequence[tuple[Pair, str]]) -> list[Belief]:
    known = {each.id: each for each in held}
    for pair, relation in judged:
        present = [known[each.id] for each in pair if each.id in known and known[each.id].stands]
        if len(present) < len(pair):
            continue
        weak, strong = weaker_first(*present)
        if relation == "same":
            known[strong.id] = merged(strong, known.pop(weak.id))
            continue
        if relation == "conflict" and weak.source == "inferred":
            weak = beaten(weak, strong)
        known[weak.id] = replace(weak, weighed=(*weak.weighed, strong.id))
        known[strong.id] = replace(strong, weighed=(*strong.weighed, weak.id))
    return list(known.values())


def put_to_owner(workspace: Workspace, judged: Sequence[tuple[Pair, str]], source: str) -> int:
    """Two things that they said themselves both stand until they choose. Returns how many wait."""
    asked = 0
    for pair, relation in judged:
        if relation == "conflict" and all(each.source == "explicit" for each in pair):
            old, new = sorted(pair, key=lambda each: each.evidence[-1].run)
            asked += Approvals(workspace).propose(
                tr("No longer true? {text}", text=old.text),
                [DropBelief(BELIEFS.path, old.id, old.text, new.id, new.text)],
                source=source,
                why=tr(
                    "You said that on {then}, and on {since}: “{text}” Accept to drop the earlier"
                    " one, or decline to keep both.",
                    then=old.last_seen,
                    since=new.last_seen,
                    text=new.text,
                ),
                key=f"beliefs {old.id} {new.id} {new.evidence[-1].run}",
            )
    return asked
