"""The console, or one command, on the machine that has the vault."""

import os
import re
import secrets
import select
import signal
import sys
import termios
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any, NoReturn

import click
from click.core import ParameterSource

from engine.workspace import installation, locations
from engine.workspace.errors import UsageError, UserError
from engine.workspace.locations import Address
from engine.workspace.text import tr
from tui import output
from tui.features.launch_cli import need_terminal
from tui.options import HOST, VISIT, Options
from tui.remote import carried, install, link, script
from tui.remote.link import LinkEnding, to_stdout

# Whatever Textual turns on, in the order in which it would have turned it off.
UNDO = (
    "\x18"  # CAN, since the link may have died in the middle of an escape sequence
    "\x1b[?2026l"  # a synchronised update, during which nothing is drawn
    "\x1b[0m\x1b[?7h"  # colours, and line wrap
    "\x1b[?1000l\x1b[?1003l\x1b[?1015l\x1b[?1006l\x1b[?1016l"  # the mouse
    "\x1b[?2004l\x1b[?1004l\x1b[?2048l"  # bracketed paste, and reports of focus and size
    "\x1b[<u"  # the kitty keyboard protocol
    "\x1b[?1049l\x1b[?25h"  # the alternate screen, and the cursor
)
_ENTER, _LEAVE = b"\x1b[?1049h", b"\x1b[?1049l"


class Terminal:
    def __init__(self) -> None:
        self._modes: list[Any] = termios.tcgetattr(sys.stdin)
        self._tail, self._taken = b"", False

    def show(self, data: bytes) -> None:
        # Leaving an alternate screen that was never entered would throw the cursor up the page.
        seen = self._tail + data
        if (entered := seen.rfind(_ENTER)) != (left := seen.rfind(_LEAVE)):
            self._taken = entered > left
        self._tail = seen[-len(_ENTER) :]
        to_stdout(data)

    def restore(self) -> None:
        with suppress(OSError, termios.error):  # the terminal may be what went away
            if self._taken:
                self.show(UNDO.encode())
            termios.tcsetattr(sys.stdin, termios.TCSANOW, self._modes)

    def pause(self, seconds: float) -> None:
        """Enter ends it early. Keys meant for the old console must not reach the next one."""
        termios.tcflush(sys.stdin, termios.TCIFLUSH)
        select.select([sys.stdin], [], [], seconds)
        termios.tcflush(sys.stdin, termios.TCIFLUSH)


# Seconds before each attempt to reconnect: an hour in all.
PAUSES = (1, 2, 4, 8, 15, *[30] * 119)
STEADY = 30  # seconds. A link that held for less goes on from the pause that it had reached
# A console on a silent link is frozen, and loses nothing by reconnecting, so it gives up sooner.
IMPATIENT = ("ServerAliveInterval=3",)
RECONNECTING = (*IMPATIENT, "ConnectTimeout=20")


def reach(context: click.Context, place: str, *, may_install: bool) -> None:
    """Run the command line over there, and exit. It returns only for what is done from here."""
    words: list[str] = context.meta.get("words", [])
    name = context.invoked_subcommand
    # A remote default must not turn `init PATH` into a vault made somewhere else.
    is_asked_for = context.get_parameter_source("vault") is ParameterSource.COMMANDLINE
    wants_help = "--help" in takewhile("--".__ne__, words)
    if wants_help or name in ("vaults", "demo") or (name == "init" and not is_asked_for):
        return
    if host := os.environ.get(HOST):
        raise UsageError(
            tr("The default vault of {host} is on yet another machine.", host=host),
            hint=tr("Name that machine, or a path after the colon."),
        )
    address = locations.address(place)
    if not words:
        need_terminal()
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(1))  # so that ssh ends with us
    # Asked apart, since a first try at the command would use up its stdin.
    if may_install and install.version_on(address) != installation.version():
        install.install(address)
    context.obj = replace(context.obj, address=address)
    if name != "doctor":
        _launch(address, context.obj, words)


def _launch(address: Address, options: Options, words: Sequence[str]) -> NoReturn:
    def attempt() -> LinkEnding:
        return _command(address, options, words) if words else _console(address, options)

    ending = attempt()
    if _is_missing(ending) and _agrees_to_install(address):
        install.install(address)
        ending = attempt()
    if _is_missing(ending):
        raise install.missing(address)
    if ending.broke or not ending.arrived:
        raise link.failure(address, ending)
    sys.exit(ending.code)


def _command(address: Address, options: Options, words: Sequence[str]) -> LinkEnding:
    """It is never repeated: it may have done its work before the link went."""
    for word in filter(os.path.isfile, (re.sub(r"^--[\w-]+=", "", each) for each in words)):
        said = tr("{path} means a file on {host}, not the one here.", path=word, host=address.host)
        output.aside(said)
    command = carried.command(address, options, *words)
    # A terminal brings prompts, progress bars and Ctrl+C, but it would mix stderr into a pipe.
    if all(stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)):
        return _on_terminal(Terminal(), partial(link.run, address, command))
    try:
        return link.run(address, command)
    except KeyboardInterrupt:
        raise UserError(
            tr("Stopped watching. A run that had begun on {host} goes on.", host=address.host),
            hint=tr("`runs cancel last` stops it."),
        ) from None


def _console(address: Address, options: Options) -> LinkEnding:
    command = carried.command(address, options, **{VISIT: secrets.token_hex(8)})
    terminal, host = Terminal(), address.host
    connect = partial(link.run, address, command, options=IMPATIENT)
    output.aside(tr("Connecting to {host}…", host=host))
    ending, pauses = _on_terminal(terminal, connect), iter(PAUSES)
    if not ending.arrived:
        return ending  # a host that never answered is more likely misspelt than down
    while ending.may_mend and (pause := next(pauses, None)):
        if ending.arrived:
            output.aside(tr("The link to {host} was lost. Runs go on there.", host=host))
        output.aside(tr("Reconnecting in {n} s. Enter tries now, and Ctrl+C quits.", n=pause))
        terminal.pause(pause)
        began = time.monotonic()
        ending = _on_terminal(terminal, partial(connect, options=RECONNECTING))
        if ending.arrived and time.monotonic() - began >= STEADY:
            pauses = iter(PAUSES)
    return ending


def _on_terminal(terminal: Terminal, connect: Callable[..., LinkEnding]) -> LinkEnding:
    try:
        return connect(terminal=True, out=terminal.show)
    finally:
        terminal.restore()


def _is_missing(ending: LinkEnding) -> bool:
    return ending.arrived and ending.code == script.MISSING


def _agrees_to_install(address: Address) -> bool:
    question = tr(
        "lifeos-tui is not on {host}. Install version {version} there, with uv or pipx?",
        host=address.host,
        version=installation.version(),
    )
    return sys.stdin.isatty() and sys.stderr.isatty() and click.confirm(question, err=True)
