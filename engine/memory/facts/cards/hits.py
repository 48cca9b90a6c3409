"""How often each card has been of use."""

from collections import Counter
from collections.abc import Iterable

from engine.rules import ledger
from engine.workspace.workspace import Workspace
from vault.cards import Card


def hits(workspace: Workspace, cards: Iterable[Card]) -> dict[str, int]:
    """By path: the times that it was said, and the runs that looked it up.

    The second is read from the ledger. Kept in the card, it would make every answer a change to
    undo and to sync, and would pass for the owner repeating a correction, which proposes an anchor.
    """
    turns = ledger.entries(workspace, "turn")
    recalled = Counter(path for it in turns for path in _looked_up(it))
    return {card.path: card.hits + recalled[card.path] for card in cards}


def _looked_up(turn: ledger.Entry) -> Iterable[str]:
    paths: list[str] = turn.data.get("envelope", {}).get("tools", [])
    return paths
