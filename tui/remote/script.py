"""The command that ssh hands to the login shell, which may be sh, bash, zsh, fish or tcsh.

These disagree on quoting, but inside single quotes only on ', \\, ! and line breaks. Those travel
as octal escapes, and the login shell does nothing but start `sh`, which turns them back.
"""

import re

from engine.workspace.errors import UsageError
from engine.workspace.text import tr

# Printed first. What comes before it is the chatter of start-up files, and with it, we are in.
ARRIVED = "@lifeos-tui-begins@"
MISSING = 127
MAX_BYTES = 120_000  # Linux takes at most 128 KiB as one argument

_DISPUTED = re.compile("['\\\\!\0-\x1f\x7f\udc80-\udcff]")
_PROLOGUE = (
    # The x keeps a final line break, which $(…) would drop.
    'for word do shift; word=$(printf %bx "$word"); set -- "$@" "${word%x}"; done',
    # Where uv, pipx and Homebrew put programs. Only a login or interactive shell adds these.
    "bin=$HOME/.local/bin",
    "PATH=${UV_TOOL_BIN_DIR:-${XDG_BIN_HOME:-$bin}}:${PIPX_BIN_DIR:-$bin}:$PATH:$HOME/.cargo/bin"
    ":/usr/local/bin:/opt/homebrew/bin:/home/linuxbrew/.linuxbrew/bin",
    "export PATH",
    "cd",  # a start-up file may have gone elsewhere, and paths are relative to the home folder
    f"printf {ARRIVED}",
)

# Its words are NAME=VALUE…, then the program and its arguments. `sh` stays, through Ctrl+C too, so
# that a program killed by a signal gives 128 and more: ssh would say 255, as for a lost link.
RUN = (f"command -v lifeos-tui >/dev/null || exit {MISSING}", "trap : INT", 'env "$@"', "exit $?")

# Its words are a requirement and, if stdin holds that wheel, the wheel's name. The wheel is kept,
# because adding an extra later installs from it again.
INSTALL = (
    'if command -v uv >/dev/null; then set -- "$1" "$2" uv tool install --force --python ">=3.11"',
    'elif command -v pipx >/dev/null; then set -- "$1" "$2" pipx install --force',
    f"else exit {MISSING}; fi",
    "kept=${XDG_DATA_HOME:-$HOME/.local/share}/lifeos-tui/wheels",
    'if [ -n "$2" ]; then umask 077; mkdir -p "$kept" && cd "$kept" && cat >"$2" || exit 1; fi',
    "wanted=$1; shift 2",
    '"$@" "$wanted" >&2',
)


def command(steps: tuple[str, ...], *words: str) -> str:
    """`steps` are run by `sh`, with `words` as its arguments, byte for byte."""
    script = "; ".join((*_PROLOGUE, *steps))
    line = " ".join([f"exec sh -c '{script}' sh", *map(_quoted, words)])
    if len(line.encode()) > MAX_BYTES:
        raise UsageError(
            tr("The command is over {limit:,} bytes, too long for ssh.", limit=MAX_BYTES),
            hint=tr("Send the part that matters."),
        )
    return line


def _quoted(word: str) -> str:
    # A byte that is not UTF-8 reaches us as a surrogate, which holds it in its low eight bits.
    escaped = _DISPUTED.sub(lambda found: f"\\0{ord(found[0]) & 0xFF:03o}", word)
    return f"'{escaped}'"
