"""A call's arguments: as they are shown, and as they pass the bright lines and the gate."""

import json
import re
from typing import Any

from engine.rules import enforcer
from engine.rules.approvals.outbound import gate_of
from engine.rules.approvals.services import CallTool
from engine.workspace.errors import UserError
from engine.workspace.settings import all_keys
from engine.workspace.text import tr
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


def readable(call: CallTool) -> str:
    """With real line breaks: after the letter of an escape, a key would not start a word."""
    text = json.dumps(json.loads(call.text), ensure_ascii=False, indent=2)
    # A password with a quote in it is found only without its escapes. It will be blocked, so the
    # text need not stay JSON.
    bare = re.sub(r"\\(.)", lambda found: _UNESCAPED.get(found[0], found[1]), text)
    if any(key in bare and key not in text for key in all_keys()):
        return bare
    return re.sub(r"\\.", lambda found: _UNESCAPED.get(found[0], found[0]), text)


def cleared(workspace: Workspace, call: CallTool, actor: str, run: str = "") -> dict[str, Any]:
    """The arguments that may be sent. Raises if none may."""
    text = readable(call)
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
