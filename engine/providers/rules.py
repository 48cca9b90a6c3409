"""What the client needs of the user's rules, which live on a floor above it."""

from collections.abc import Iterable
from typing import Protocol

from engine.workspace.errors import UserError
from engine.workspace.guards.prompt import Prompt


class CrossedError(UserError):
    """A bright line was crossed. The message names the anchor, and never quotes the text."""


class Rules(Protocol):
    @property
    def has_bright_lines(self) -> bool: ...

    def standing_orders(self, prompt: Prompt) -> str:
        """To add to its instructions. Raises if the rules cannot be trusted."""

    def crosses(self, texts: Iterable[str]) -> bool: ...

    def check(self, role: str, texts: Iterable[str]) -> None:
        """Raises `CrossedError`, and puts that on the record."""
