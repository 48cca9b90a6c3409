"""What goes along to the other machine: the user's day, look and locality. Never a key."""

import os
from contextlib import suppress
from pathlib import Path
from zoneinfo import TZPATH

from engine.workspace.locations import Address
from engine.workspace.settings import load_settings
from themes import BUILT_IN
from tui.options import HOST, Options
from tui.remote import script

# ssh sends only TERM. Without these, a true-colour terminal would get 256 colours.
OF_THE_TERMINAL = ("COLORTERM", "NO_COLOR", "TERM_PROGRAM")


def command(address: Address, options: Options, *words: str, **variables: str) -> str:
    """The same command line as was typed here, for the copy over there."""
    settings = load_settings()
    variables |= {name: os.environ[name] for name in OF_THE_TERMINAL if name in os.environ}
    variables[HOST] = address.host
    if zone := zone_rule(settings.timezone or os.environ.get("TZ", "/etc/localtime")):
        variables["TZ"] = zone
    path = address.path
    chosen = {
        # ./ keeps it from being read over there as a name, or as another address.
        "vault": path and (path if path[0] in "/~" else f"./{path}"),
        "model": options.model,
        # One of the user's own making is a file on this machine.
        "theme": options.theme or (settings.theme if settings.theme in BUILT_IN else None),
        "locality": options.locality or settings.locality,
    }
    return script.command(
        script.RUN,
        *(f"{name}={value}" for name, value in variables.items()),
        "lifeos-tui",
        *(f"--{name}={value}" for name, value in chosen.items() if value),
        *words,
    )


def zone_rule(zone: str) -> str:
    """A rule such as JST-9, since a server with no zone database takes Asia/Tokyo for UTC.

    A zone's file ends with its rule. What names no file may be a rule already.
    """
    zone = zone.removeprefix(":")
    for folder in TZPATH:
        with suppress(OSError, UnicodeDecodeError):
            return Path(folder, zone).read_bytes().rstrip().rpartition(b"\n")[2].decode("ascii")
    return "" if zone.startswith("/") else zone
