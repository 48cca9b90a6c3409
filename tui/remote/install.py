"""Putting this same version on the other machine."""

import re
import subprocess
from tempfile import TemporaryFile

from engine.workspace import installation
from engine.workspace.errors import UserError
from engine.workspace.locations import Address
from engine.workspace.text import tr
from tui import output
from tui.remote import link, script


def version_on(address: Address) -> str | None:
    """None if it is not installed, and empty if it is there but does not start."""
    printed = bytearray()
    asking = script.command(script.RUN, "lifeos-tui", "--version")
    ending = link.run(address, asking, stdin=subprocess.DEVNULL, out=printed.extend)
    if ending.broke or not ending.arrived:
        raise link.failure(address, ending)
    found = re.search(rb"\d[\w.+!]*", printed)
    return None if ending.code == script.MISSING else found[0].decode() if found else ""


def missing(address: Address) -> UserError:
    return UserError(
        tr("lifeos-tui is not installed on {host}.", host=address.host),
        hint=tr("Put --install before the command to install this version there."),
    )


def install(address: Address) -> None:
    host, extras = address.host, installation.extras()
    output.aside(tr("Installing lifeos-tui on {host}…", host=host))
    with TemporaryFile() as wheel:
        wanted, name = installation.requirement(*extras), ""
        if installation.is_from_a_file():
            name = installation.write_wheel(wheel)
            wanted = installation.with_extras(f"./{name}", extras)
            wheel.seek(0)
        ending = link.run(address, script.command(script.INSTALL, wanted, name), stdin=wheel)
    if ending.broke or not ending.arrived:
        raise link.failure(address, ending)
    if ending.code == script.MISSING:
        raise UserError(
            tr("{host} has neither uv nor pipx to install with.", host=host),
            hint=tr("Install one of them there, then try again."),
        )
    if ending.code:
        raise UserError(
            tr("The installation on {host} failed.", host=host),
            hint=tr("The installer's own words are above."),
        )
