"""Logging a violation. Only code that saw it happen does this, never a model."""

from datetime import datetime
from typing import Protocol

from engine.workspace.guards.secrets import mask
from engine.workspace.text import tr
from vault.layouts.base import VIOLATIONS
from vault.violations import Breach, add
from vault.writer import Writer

__all__ = ["Breach", "log_violation"]


class Keeper(Protocol):
    """A workspace, which imports this module."""

    def now(self) -> datetime: ...
    def writer(self, *, label: str) -> Writer: ...


def log_violation(
    workspace: Keeper, breach: Breach, source: str, detail: str, *, run: str = "", note: str = ""
) -> bool:
    """Add a row, once: False if this very one is logged already.

    `source` is the role or job. `detail` is counts and category ids, such as `missing_notes=2`, and
    never anyone's text. The `run` and the `note` are the evidence that the pane opens.
    """
    detail = " ".join(filter(None, (detail, run and f"run={run}", note and f"note={mask(note)}")))
    writer = workspace.writer(label=tr("Violation")).for_good()
    return writer.edit(
        VIOLATIONS,
        lambda document: add(document, breach, workspace.now(), source, detail),
        template=f"# {tr('Violations')}\n",
    )
