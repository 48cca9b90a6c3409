"""The inbound scan, as the writer holds it."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from engine.workspace.guards.inbound import CATEGORIES, hits
from engine.workspace.guards.violations import Breach, Keeper, log_violation
from engine.workspace.text import series, tr
from vault.errors import VaultError
from vault.trusted import BlockedError


@dataclass(frozen=True)
class InboundScan:
    workspace: Keeper
    run: str  # empty for a change that belongs to none

    def check(self, path: str, added: str) -> None:
        if not (categories := hits(added)):
            return
        # A new note is named after its text, so only the folder is told.
        parts = PurePosixPath(path).parts
        place = f"{parts[0]}/" if len(parts) > 1 else path
        if parts[0].startswith("_") and len(parts) > 1:
            place = "/".join(parts[:2]) + "/" * (len(parts) > 2)
        raise BlockedError(
            tr(
                "The scan kept {what} out of {place}.",
                what=series(tr(CATEGORIES[each]) for each in categories),
                place=place,
            ),
            hint=tr("If you want it there, write it yourself."),
            detail=f"found={','.join(categories)} in={place} file={_mark(path)}",
        )

    def log(self, error: BlockedError) -> None:
        # A log that cannot be written must not turn the refusal into another error.
        with suppress(VaultError):
            log_violation(
                self.workspace, Breach.BLOCKED_WRITE, "writer", error.detail, run=self.run
            )


def _mark(path: str) -> str:
    """Tells two refusals in one run apart."""
    return hashlib.sha256(path.encode(errors="replace")).hexdigest()[:4]
