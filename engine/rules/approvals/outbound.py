"""The gate for everything that leaves the machine other than a request to a model."""

from contextlib import suppress

from engine.rules.approvals.queue import Approvals
from engine.rules.approvals.sends import Passing, Release, Trail
from engine.workspace.guards.corrections import Corrections
from engine.workspace.guards.gate import Gate, Outcome
from engine.workspace.guards.outbound import Scanned, described
from engine.workspace.guards.secrets import mask
from engine.workspace.guards.violations import Breach, log_violation
from engine.workspace.settings import all_keys
from engine.workspace.text import printable, tr
from engine.workspace.workspace import Workspace
from vault.errors import VaultError


def gate_of(workspace: Workspace, sender: str, *, run: str = "") -> Gate:
    """`sender` is the role or job that is named in the queue, and in a violation."""
    trail, keys = Trail(workspace), all_keys()

    def decide(destination: str, found: Scanned) -> Outcome:
        id_, shown = trail.id_of(destination, found.text), mask(destination, keys)
        categories, known = tuple(found.categories), trail.outcome(id_)
        outcome: Outcome = "passed"
        # The verdict comes before any answer: a note may have been made private since.
        if found.verdict == "block":
            outcome = "blocked"
            if known != "blocked":
                detail = f"found={','.join(categories)} to={shown} item={id_[:6]}"
                with suppress(VaultError):  # it is blocked all the same, and on the trail
                    log_violation(workspace, Breach.BLOCKED_SEND, sender, detail, run=run)
        elif found.verdict == "warn":
            if known in ("sanitized", "overridden", "skipped"):
                return known
            outcome = "held"
        if outcome != known:
            trail.keep(id_, Passing(destination=shown, categories=categories, outcome=outcome))
        if outcome == "held":
            texts = printable(found.text), printable(found.sanitized)
            (queue := Approvals(workspace)).propose(
                tr("Send to {destination}: {what}", destination=shown, what=described(categories)),
                [Release(shown, id_, categories, *texts)],
                source=sender,
                why=tr(
                    "Accept to send it sanitized, decline to skip it, or override to send it all."
                ),
                key=id_,
            )
            if (answer := trail.outcome(id_)) and answer != "held":
                # It was answered just as we asked again, and nobody would answer twice.
                waiting = queue.read()[0]
                queue.withdraw(*(it for it in waiting if it.held and it.held.id == id_))
                return answer
        return outcome

    return Gate(workspace.privacy, Corrections(workspace.layout), keys, decide)
