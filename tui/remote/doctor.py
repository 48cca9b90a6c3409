"""`doctor` for a remote vault: the link and the terminal from here, and the rest from there."""

import subprocess
from collections.abc import Iterator

import msgspec

from engine.status.doctor import worst_first
from engine.status.doctor.finding import CheckFinding, CheckVerdict, green, guarded, yellow
from engine.status.doctor.machine import terminal
from engine.workspace import installation
from engine.workspace.errors import UserError
from engine.workspace.locations import Address
from engine.workspace.text import tr
from tui.options import Options
from tui.remote import carried, install, link

OURS = ("ssh", "terminal")


def examine_there(address: Address, options: Options) -> list[CheckFinding]:
    theirs: list[CheckFinding] = []

    def ssh() -> Iterator[CheckVerdict]:
        if (version := install.version_on(address)) is None:
            raise install.missing(address)
        said = tr("{host} runs lifeos-tui {version}.", host=address.host, version=version or "?")
        if version == (ours := installation.version()):
            yield green(said)
        else:
            yield yellow(said, tr("This is {version}. --install puts it there.", version=ours))
        theirs.extend(each for each in _ask(address, options) if each.check not in OURS)

    return worst_first([*guarded("ssh", ssh), *theirs, *guarded("terminal", terminal)])


def _ask(address: Address, options: Options) -> list[CheckFinding]:
    printed = bytearray()
    asking = carried.command(address, options, "doctor", "--json")
    ending = link.run(address, asking, stdin=subprocess.DEVNULL, out=printed.extend)
    if ending.broke:
        raise link.failure(address, ending)
    try:
        return msgspec.json.decode(printed, type=list[CheckFinding])
    except (msgspec.DecodeError, RecursionError):
        raise UserError(
            tr("doctor failed on {host}: {reason}", host=address.host, reason=ending.reason),
            hint=tr("Run `lifeos-tui doctor` there."),
        ) from None
