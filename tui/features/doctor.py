"""The doctor's screen."""

from collections.abc import Iterator
from functools import cache

from engine.runs.transcript import Message
from engine.status.doctor import CheckFinding, examine, tally
from engine.workspace.text import later, term, tr
from screens.pages.listing import Acts, Listing
from screens.widgets.render import Colour
from screens.widgets.rows import Row
from tui.app import Console

COLOURS: dict[str, Colour] = {"red": "bad", "yellow": "warn", "green": "good"}


def doctor(app: Console) -> None:
    # Kept, because a panel reloads whenever the vault changes, and this reads every note.
    @cache
    def rows() -> tuple[str, list[Row]]:
        findings = examine(lambda: app.workspace)
        return tr("Doctor: {tally}", tally=tally(findings)), list(map(_row, findings))

    def again(_: object) -> None:
        rows.cache_clear()
        listing.reload()

    acts: Acts = {
        "open": lambda finding: app.read(finding.check, _in_full(finding)),
        "check_again": again,
    }
    listing = Listing(rows, _in_full, acts, empty=later("Reading…"), rowless=["check_again"])
    app.push_screen(listing)


def _row(finding: CheckFinding) -> Row:
    label = f"{finding.check}: {finding.detail}"
    return Row(label, term(finding.level), COLOURS[finding.level], finding)


def _in_full(finding: CheckFinding) -> Iterator[Message]:
    yield Message(finding.check, finding.detail)
    if finding.fix:
        yield Message(tr("Fix"), finding.fix)
