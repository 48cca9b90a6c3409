"""A call's arguments, as they are shown and as they are scanned."""

import json
import re

from engine.workspace.errors import UserError
from engine.workspace.settings import all_keys
from engine.workspace.text import tr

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
