"""Setting a correction beside any text that may still state the fact that was corrected.

Words cannot tell my rent from the shop's, so nothing is taken out of a note. The model is told.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from engine.workspace.guards.prompt import Passage
from vault.cards import Card, cards
from vault.gist import RESTATED, share, terms
from vault.layouts import Layout

LABEL = "their_corrections"
# A retired card has no successor to show which of its words were the mistake.
RESTATED_WHOLE = 0.9
FEW_TERMS = 2  # so few could be in any long sentence by chance
AROUND_FEW = 4  # other terms that a sentence may have, and still be saying just that

_BETWEEN_SENTENCES = re.compile(
    r"(\n|(?<=[。！？；])|(?<=[.!?;])(?<!\b[A-Z]\.)(?<!\b(?:Dr|Mr|Ms|St)\.)(?<!\bMrs\.) +)"
)


@dataclass(frozen=True, slots=True)
class _Mistake:
    was: frozenset[str]
    now: frozenset[str]
    notice: Passage
    old: str  # the card that had it

    def is_in(self, sentence: frozenset[str]) -> bool:
        if self.was.isdisjoint(sentence):
            return False
        wrong, right = self.was - self.now, self.now - self.was
        if right and right <= sentence:
            return False
        if len(self.was) <= FEW_TERMS and len(sentence - self.was) > AROUND_FEW:
            return False
        if self.now and wrong:
            return share(self.was, sentence) >= RESTATED and bool(wrong & sentence)
        return share(self.was, sentence) >= RESTATED_WHOLE


class Corrections:
    """The cards are read once, when the first request is made."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout

    def applied(self, passages: Iterable[Passage], hides: Callable[[str], bool]) -> list[Passage]:
        """Without the cards that are superseded, and followed by the corrections that may apply."""
        cards_of = ((each, self._cards.get(each.source or "")) for each in passages)
        kept = [(each, card) for each, card in cards_of if not (card and card.superseded)]
        texts = (
            each.text for each, card in kept if self._mistakes and not (card or each.essential)
        )
        said = {terms(it) for text in texts for it in _BETWEEN_SENTENCES.split(text)}
        stated = (each for each in self._mistakes if any(map(each.is_in, said)))
        public = (it for it in stated if not (hides(it.old) or hides(str(it.notice.source))))
        return [*(each for each, _ in kept), *(each.notice for each in public)]

    @cached_property
    def _cards(self) -> dict[str, Card]:
        return {card.path: card for card in cards(self._layout)}

    @cached_property
    def _mistakes(self) -> list[_Mistake]:
        known = self._cards.values()
        if not (superseded := [card for card in known if card.superseded]):
            return []
        by_name = {card.name: card for card in known}
        held = {terms(card.text) for card in known if not card.superseded}
        found = (_mistake(card, by_name) for card in superseded)
        return [mistake for mistake in found if mistake.was not in held]  # or it was said again


def _mistake(card: Card, by_name: Mapping[str, Card]) -> _Mistake:
    latest, passed = card, {card.name}
    while latest.superseded and latest.successor in by_name.keys() - passed:
        passed.add((latest := by_name[latest.successor]).name)
    if latest.superseded:
        now, words = "", f"- They have since withdrawn “{card.text}”."
    else:
        now, words = latest.text, f"- They have since corrected “{card.text}” to “{latest.text}”."
    notice = Passage(LABEL, f"{words} What is said of anything else still stands.", latest.path)
    return _Mistake(terms(card.text), terms(now), notice, card.path)
