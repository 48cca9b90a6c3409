"""Telling the user, through apprise, of a reminder, or that scheduled runs fail or recover."""

import logging
from collections.abc import Collection
from typing import TYPE_CHECKING

from engine.rules import enforcer, ledger
from engine.rules.approvals.outbound import gate_of
from engine.workspace.errors import UsageError, UserError
from engine.workspace.folders import APP
from engine.workspace.installation import require_extra
from engine.workspace.settings import load_keys, save_key
from engine.workspace.text import later, tr
from engine.workspace.workspace import Workspace

if TYPE_CHECKING:
    from apprise import Apprise

KEY = "alerts"  # the address holds a token, so it is kept and masked as a key
ACTOR = "schedule"
PATIENCE = 60  # seconds

# A reason can name a private note, and so can the name of a job. Neither is ever sent.
_FAILED = {
    "job": later("A scheduled job failed."),
    "sync": later("A scheduled sync failed."),
    "run": later("A scheduled run could not finish."),
}


def are_on() -> bool:
    return KEY in load_keys()


def turn_on(workspace: Workspace, address: str) -> str:
    """The address is saved only once a message has reached it."""
    _send(workspace, address := address.strip(), tr("Alerts will arrive here."))
    save_key(KEY, address)
    return tr("Alerts are on, and a first one was sent.")


def turn_off() -> str:
    if are_on():
        save_key(KEY, None)
    return tr("Alerts are off.")


def alert(workspace: Workspace, failing: Collection[str]) -> None:
    lines = [tr(words) for what, words in _FAILED.items() if what in failing]
    ending = tr("`lifeos-tui schedule status` says why.") if lines else tr("All is well again.")
    send(workspace, " ".join([*lines, ending]))


def send(workspace: Workspace, words: str, sources: Collection[str] = ()) -> None:
    _send(workspace, load_keys()[KEY], words, sources)


def _send(workspace: Workspace, address: str, words: str, sources: Collection[str] = ()) -> None:
    service, scheme = _service(address), address.partition("://")[0]
    text = tr("{label}: {value}", label=workspace.tree.root.name, value=words)
    enforcer.clear(workspace, text, actor=ACTOR)
    cleared = gate_of(workspace, ACTOR).clear(scheme, text, sources=sources)
    if cleared.text is None:
        raise UserError(
            tr("The alert was not sent: {reason}.", reason=cleared.reason),
            hint=tr("See `lifeos-tui approvals list`."),
        )
    summary = tr("An alert, through {service}", service=scheme)
    ledger.record(workspace, "outward_action", summary, actor=ACTOR)
    if not service.notify(body=cleared.text, title=APP, body_format="text", timeout=PATIENCE):
        raise UserError(
            tr("The alert did not reach {service}.", service=scheme),
            hint=tr("Check its address, and give it again with `lifeos-tui schedule alerts on`."),
        )


def _service(address: str) -> "Apprise":
    require_extra("alerts")
    from apprise import Apprise

    logging.getLogger("apprise").disabled = True  # its warnings can quote the address
    service = Apprise()
    if not service.add(address):
        raise UsageError(
            tr("That is not an address that apprise knows."),
            hint=tr("Write one such as ntfys://ntfy.sh/your-topic."),
        )
    return service
