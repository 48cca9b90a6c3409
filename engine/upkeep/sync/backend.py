"""What a place that a vault is synced with has to offer."""

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from engine.workspace.errors import UserError


class UnsettledError(UserError):
    """The vault's files are not its present state, as in a merge. No target may copy them."""


class WaitingError(UserError):
    """Nothing has failed, and nothing more is synced with this target until the user answers."""


class Distance(NamedTuple):
    """In the back end's own unit, such as commits or files."""

    ahead: int
    behind: int


@dataclass
class SyncTally:
    """Kept up as the work goes, so that what was done before a failure is still reported."""

    sent: int = 0
    received: int = 0  # files that changed in the vault
    notices: list[str] = field(default_factory=list)  # translated sentences, as plain text


class Backend(Protocol):
    @property
    def name(self) -> str:
        """Shown to the user, and the key to its standing: unique in a vault, and never secret."""

    def address(self) -> str | None:
        """What the user agrees to. As quick as `distance`. None if setting it up was their yes."""

    def outgoing(self) -> list[str]:
        """The files that a first exchange could send, as far as is known with no network."""

    def distance(self) -> Distance | None:
        """As far as is known here. Quick, with no network and no write. None if it cannot say."""

    def exchange(self, tally: SyncTally) -> None:
        """Take in what is new there, then send what is new here. A failure is one of `EXPLAINED`.

        It never prompts and it bounds every wait, since nobody may be watching. It works out what
        is owed from the two sides, so calling it again is the retry, and doubles nothing.
        """
