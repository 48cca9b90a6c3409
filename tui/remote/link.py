"""One connection: running ssh, passing on what it prints, and telling how it ended."""

import os
import re
import selectors
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import IO

from engine.workspace.errors import UserError
from engine.workspace.locations import Address
from engine.workspace.settings import HOSTED
from engine.workspace.text import one_line, tr
from tui.remote.script import ARRIVED

SSH_FAILED = 255
KEPT_BYTES = 4096  # of stderr, to find the reason in
GLANCE = 0.5  # seconds between looks at whether ssh has gone and left its pipes to a child

# These override the user's config, much as scp's do. Everything else in it applies.
OPTIONS = (
    "ForwardAgent=no",
    "ForwardX11=no",
    "ClearAllForwardings=yes",
    "RemoteCommand=none",
    "EscapeChar=none",  # or a message that begins "~." would end the session
    "LogLevel=INFO",  # a refusal is told from an outage by ssh's words
    "Compression=yes",
    "ServerAliveInterval=15",
    "ServerAliveCountMax=3",
)

_REFUSAL = re.compile(r"Permission denied|Host key verification|authentication failures")
_OUTAGE = re.compile(
    r"(?i)connect to host|could not resolve|timed out|connection (closed|reset)|broken pipe"
    r"|not responding"
)

Sink = Callable[[bytes], object]


@dataclass(frozen=True, slots=True)
class LinkEnding:
    code: int
    arrived: bool  # the login succeeded, and our command began
    said: str  # the end of stderr

    @property
    def broke(self) -> bool:
        """ssh itself failed or was killed, so `code` is not the command's."""
        return self.code == SSH_FAILED or self.code < 0

    @property
    def may_mend(self) -> bool:
        """Only what is known to be an outage: logging in again and again gets an address banned."""
        is_outage = bool(_OUTAGE.search(self.said)) and not _REFUSAL.search(self.said)
        return self.broke and (self.arrived or is_outage)

    @property
    def reason(self) -> str:
        return one_line(self.said.strip().rpartition("\n")[2], 200)


def to_stdout(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def to_stderr(data: bytes) -> None:
    sys.stderr.buffer.write(data)
    sys.stderr.buffer.flush()


def run(
    address: Address,
    command: str,
    *,
    terminal: bool = False,
    stdin: IO[bytes] | int | None = None,
    out: Sink = to_stdout,
    options: Sequence[str] = (),
) -> LinkEnding:
    """`out` is given what the command prints, and nothing else. `options` beat ours."""
    if not shutil.which("ssh"):
        raise UserError(tr("There is no ssh on the PATH."), hint=tr("Install OpenSSH's client."))
    # ssh asks for a password on /dev/tty, even when it has been given no terminal.
    unattended = () if sys.stdin.isatty() or sys.stderr.isatty() else ("BatchMode=yes",)
    flags = ["-tt" if terminal else "-T", *(f"-o{it}" for it in (*options, *OPTIONS, *unattended))]
    keys = {hosted.key_variable for hosted in HOSTED.values()}  # SendEnv could forward them
    with subprocess.Popen(
        ["ssh", *flags, "--", address.login, command],
        stdin=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={name: value for name, value in os.environ.items() if name not in keys},
    ) as ssh:
        try:
            return _Pump(out, terminal=terminal).until_it_ends(ssh)
        finally:
            ssh.terminate()


def failure(address: Address, ending: LinkEnding) -> UserError:
    """For a connection that broke, or in which our command never began."""
    host, reason = address.host, ending.reason
    if ending.arrived:
        return UserError(
            tr("The link to {host} was lost.", host=host),
            hint=tr("A run that had begun goes on there. See `runs list` before you repeat it."),
        )
    if not ending.broke:
        return UserError(
            tr("{host} accepted the login, but did not run the command.", host=host),
            hint=tr("The account needs a shell that can start `sh`, and no forced command."),
        )
    return UserError(
        tr("Could not log in to {host}: {reason}", host=host, reason=reason or ending.code),
        hint=tr("It works once `ssh {login}` does.", login=address.login),
    )


class _Pump:
    def __init__(self, out: Sink, *, terminal: bool) -> None:
        self._out, self._terminal = out, terminal
        self._arrived, self._early, self._said = False, b"", b""

    def until_it_ends(self, ssh: "subprocess.Popen[bytes]") -> LinkEnding:
        assert ssh.stdout
        assert ssh.stderr
        with selectors.DefaultSelector() as pipes:
            pipes.register(ssh.stdout, selectors.EVENT_READ, self._printed)
            pipes.register(ssh.stderr, selectors.EVENT_READ, self._complained)
            while pipes.get_map():
                # A ControlPersist master or a ProxyCommand may hold a pipe open long after.
                gone = ssh.poll() is not None
                if not (ready := pipes.select(0 if gone else GLANCE)) and gone:
                    break
                for pipe, _ in ready:
                    if data := os.read(pipe.fd, 1 << 16):
                        pipe.data(data)
                    else:
                        pipes.unregister(pipe.fileobj)
        to_stderr(self._early)
        return LinkEnding(ssh.wait(), self._arrived, self._said.decode(errors="replace"))

    def _printed(self, data: bytes) -> None:
        if not self._arrived:
            self._early, mark, data = (self._early + data).partition(ARRIVED.encode())
            if not mark:
                return
            to_stderr(self._early)
            self._arrived, self._early = True, b""
        self._out(data)

    def _complained(self, data: bytes) -> None:
        self._said = (self._said + data)[-KEPT_BYTES:]
        # On a terminal the command's own errors come with its output. These are ssh's alone, and
        # would be drawn over the console.
        if not (self._terminal and self._arrived):
            to_stderr(data)
