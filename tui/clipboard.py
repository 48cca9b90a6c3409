"""Copying, by the surest way that there is here. The answer claims only what is known."""

import os
import shutil
import subprocess
from base64 import b64encode
from collections.abc import Callable

from engine.workspace.errors import UserError
from engine.workspace.text import printable, tr

PATIENCE = 3  # seconds
MAX_OSC_BYTES = 74_000  # under 100,000 once encoded, past which some terminals drop it unsaid
# Each program, and the variable that shows its desktop is there.
_DESKTOPS = (
    (("pbcopy",), "HOME"),
    (("wl-copy",), "WAYLAND_DISPLAY"),
    (("xclip", "-selection", "clipboard"), "DISPLAY"),
    (("xsel", "--clipboard", "--input"), "DISPLAY"),
)


def copy(text: str, to_terminal: Callable[[str], object]) -> str:
    """For a thread. Returns what to tell the user."""
    data, env = printable(text).encode(), os.environ
    if env.get("TERM_PROGRAM") == "textual":  # a browser, whatever terminal `web` was started in
        to_terminal(_osc52(data))
        return tr("Copied.")
    is_remote = "SSH_CONNECTION" in env or "SSH_TTY" in env
    if not is_remote and any(env.get(sign) and _takes(it, data) for it, sign in _DESKTOPS):
        return tr("Copied.")
    # By default tmux drops a program's OSC 52, but sends one itself for -w, which came with 3.2.
    if env.get("TMUX") and any(
        _takes(("tmux", "load-buffer", *flags, "-"), data) for flags in (["-w"], [])
    ):
        return tr(
            "Copied to tmux's buffer. Your clipboard has it too if the terminal lets tmux in."
        )

    instead = tr("Hold Shift and select it with the mouse, or save an answer with /file.")
    term = env.get("TERM", "")
    is_deaf = env.get("TERM_PROGRAM") == "Apple_Terminal" or term.startswith(
        ("linux", "vt", "dumb")
    )
    if is_deaf or env.get("TMUX") or env.get("STY"):
        raise UserError(tr("Nothing was copied: this terminal offers no clipboard."), hint=instead)
    if len(data) > MAX_OSC_BYTES:
        words = tr("Nothing was copied: a terminal takes at most {n} KB.", n=MAX_OSC_BYTES // 1000)
        raise UserError(words, hint=instead)
    to_terminal(_osc52(data))
    if term.startswith(("tmux", "screen")):
        return tr("Sent to your terminal. If it does not paste, tmux needs `set-clipboard on`.")
    return tr("Sent to your terminal. If it does not paste, allow OSC 52 there.")


def _osc52(data: bytes) -> str:
    return f"\x1b]52;c;{b64encode(data).decode()}\a"


def _takes(command: tuple[str, ...], data: bytes) -> bool:
    if not shutil.which(command[0]):
        return False
    # Not pipes: xclip and wl-copy leave a child behind that would hold them open.
    quiet = subprocess.DEVNULL
    try:
        done = subprocess.run(command, input=data, stdout=quiet, stderr=quiet, timeout=PATIENCE)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0
