"""A call to another service: its arguments as they are shown, the user's yes, and sending it
once.
"""

import asyncio
import json
import re
from pathlib import Path
from typing import Any

from engine.cabinet.services import session
from engine.rules import enforcer, ledger
from engine.rules.approvals.approval import Consent
from engine.rules.approvals.outbound import gate_of
from engine.rules.approvals.queue import Approvals
from engine.rules.approvals.sends import Passing, Trail
from engine.workspace.errors import UserError
from engine.workspace.folders import made_private
from engine.workspace.guards.outbound import described, scan
from engine.workspace.settings import all_keys
from engine.workspace.text import one_line, tr
from engine.workspace.workspace import Workspace

MAX_CHARS = 20_000

_UNESCAPED = {r"\n": "\n", r"\r": "\r", r"\t": "\t"}


def shown(given: str) -> str:
    """In one form, with whatever is invisible spelt out, so that nothing is agreed to unseen."""
    try:
        value = json.loads(given or "{}") if len(given) <= MAX_CHARS else None
        text = json.dumps(value, ensure_ascii=False, indent=2, allow_nan=False)
        text.encode()
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise UserError(
            tr("The arguments must be a JSON object of up to {n:,} characters.", n=MAX_CHARS),
            hint="",
        )
    return "".join(it if it.isprintable() or it == "\n" else json.dumps(it)[1:-1] for it in text)


def readable(arguments: str) -> str:
    """With real line breaks: after the letter of an escape, a key would not start a word."""
    text = json.dumps(json.loads(arguments), ensure_ascii=False, indent=2)
    # A password with a quote in it is found only without its escapes. It will be blocked, so the
    # text need not stay JSON.
    bare = re.sub(r"\\(.)", lambda found: _UNESCAPED.get(found[0], found[1]), text)
    if any(key in bare and key not in text for key in all_keys()):
        return bare
    return re.sub(r"\\.", lambda found: _UNESCAPED.get(found[0], found[0]), text)


class CallTool(Consent, frozen=True, tag="service-call"):
    """`text` is the arguments in JSON, which is both what is shown and what is sent."""

    id: str
    service: str
    tool: str
    sources: tuple[str, ...] = ()  # the notes that the model had been shown
    locality: str = ""

    @property
    def destination(self) -> str:
        return f"service:{self.service}/{self.tool}"

    def answer(self, workspace: Workspace, *, yes: bool) -> str:
        return _answer(workspace, self, yes=yes)


TOLD_CHARS = 500  # of what the server answers


def propose(workspace: Workspace, call: CallTool, *, asker: str, run: str, why: str) -> bool:
    """False if it has been settled before. What could never be sent is refused at once."""
    found = scan(readable(call.text), all_keys())
    if found.verdict == "warn":
        # The gate's question is put in this one, so that a call is not asked about twice.
        enforcer.clear(workspace, call.tool, found.text, actor=asker, run=run)
        why += "\n" + tr("It holds {what}, and goes as it is.", what=described(found.categories))
    else:
        cleared(workspace, call, asker, run)
    return not _settled(workspace, call).exists() and Approvals(workspace).propose(
        title_of(call), (), source=asker, why=why, key=call.id, question=call
    )


def title_of(call: CallTool) -> str:
    return tr("Call {tool} on {name}", tool=call.tool, name=call.service)


def _answer(workspace: Workspace, call: CallTool, *, yes: bool) -> str:
    if not yes:
        _settle(workspace, call)
        return tr("Declined: {title}", title=title_of(call))
    workspace = workspace.within(call.locality)
    if (found := scan(readable(call.text), all_keys())).verdict == "warn":
        trail, categories = Trail(workspace), tuple(found.categories)
        agreed = Passing(destination=call.destination, categories=categories, outcome="overridden")
        trail.keep(trail.id_of(call.destination, found.text), agreed)
    # Cleared again: a note may have been made private, or a line drawn, while it waited.
    said, failed = asyncio.run(_send(workspace, call, cleared(workspace, call, "user")))
    told = tr("{name} answered: {text}", name=call.service, text=one_line(said, TOLD_CHARS))
    if failed:
        raise UserError(told, hint=tr("That is an error. The call will not be made again."))
    return told


async def _send(
    workspace: Workspace, call: CallTool, arguments: dict[str, Any]
) -> tuple[str, bool]:
    is_sent = False
    try:
        async with session.connected(workspace, call.service) as client:
            # Once the server is up, so that a failure to start leaves the call waiting.
            _settle(workspace, call)
            is_sent = True
            ledger.record(workspace, "outward_action", title_of(call), actor="user")
            return await session.call(client, call.tool, arguments)
    except session.ServiceError as error:
        if is_sent:
            error.hint = tr("It may have been done, so it will not be sent again. Look there.")
        raise


def _settle(workspace: Workspace, call: CallTool) -> None:
    """Before it is sent, so that neither a kill nor a second console can send it twice."""
    try:
        _settled(workspace, call).touch(exist_ok=False)
    except FileExistsError:
        raise UserError(
            tr("This call has been sent or declined already."),
            hint=tr("It may have been done, so it will not be sent again. Look there."),
        ) from None
    finally:
        queue = Approvals(workspace)
        for proposal in queue.read()[0]:
            if proposal.question == call and _settled(workspace, call).exists():
                queue.withdraw(proposal)


def _settled(workspace: Workspace, call: CallTool) -> Path:
    return made_private(workspace.state / "services" / "settled") / call.id


def cleared(workspace: Workspace, call: CallTool, actor: str, run: str = "") -> dict[str, Any]:
    """The arguments that may be sent. Raises if none may."""
    text = readable(call.text)
    enforcer.clear(workspace, call.tool, text, actor=actor, run=run)
    clearance = gate_of(workspace, actor, run=run).clear(
        call.destination, text, sources=call.sources
    )
    try:
        arguments: dict[str, Any] = json.loads(clearance.text or "", strict=False)
    except ValueError:
        reason = clearance.reason or tr("once sanitized, it is no longer JSON")
        raise UserError(
            tr("Not sent to {name}: {reason}.", name=call.service, reason=reason),
            hint=tr("Ask again without it."),
        ) from None
    return arguments
