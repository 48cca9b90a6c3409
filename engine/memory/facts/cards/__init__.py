"""What the owner told us to remember, and what they corrected. No model takes part."""

from engine.memory.facts.cards.edits import Kept, correct, named, remember, replace, retire

__all__ = ["Kept", "correct", "named", "remember", "replace", "retire"]
