"""Which card a correction is about, judged by its words alone."""

from collections.abc import Iterable, Sequence

from engine.memory.statements import content, same_subject, subject
from vault.cards import Card
from vault.gist import RESTATED, share, terms

SAME_SUBJECT = 0.5  # of a card's terms, for a new statement to be its replacement
BARE = 3  # words, of a correction such as "Dr Lee" that names no subject of its own


def contradicted(live: Sequence[Card], wrong: str, right: str) -> Card | None:
    """The one card that `wrong` states. Where two could be meant, neither is."""
    was, now = terms(wrong), terms(right)

    def is_meant(card: frozenset[str]) -> bool:
        if not was:
            return share(card, now) >= SAME_SUBJECT
        # An answer may repeat a true card and be wrong about something else.
        return was <= card or (share(card, was) >= RESTATED and bool(card & now))

    others = (card for card in live if terms(card.text) != now)
    return _nearest((card for card in others if is_meant(terms(card.text))), now)


def _nearest(cards: Iterable[Card], to: frozenset[str]) -> Card | None:
    scored = [(len(terms(card.text) & to), card) for card in cards]
    best = [card for score, card in scored if score == max(score for score, _ in scored)]
    return best[0] if len(best) == 1 else None


def is_surely_meant(card: Card, wrong: str, right: str) -> bool:
    """My brother's birthday is very like my sister's, and is no correction of it."""
    return same_subject(card.text, right) or bool(
        wrong and not subject(right) and len(content(right)) <= BARE
    )
