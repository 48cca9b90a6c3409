"""Opening a note in the user's own editor."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

from engine.workspace.errors import UserError
from engine.workspace.text import tr

_TAKE_A_LINE = {"vi", "vim", "nvim", "nano", "emacs", "emacsclient", "micro", "kak"}


def editor_command(file: Path, line: int = 1) -> list[str]:
    """No shell is involved, and `file` is absolute, so its name is never taken for an option."""
    setting = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ""
    try:
        words = shlex.split(setting) or ["nano" if shutil.which("nano") else "vi"]
    except ValueError:
        words = [setting]
    if not shutil.which(words[0]):
        raise UserError(
            tr("There is no editor {name!r}.", name=words[0]),
            hint=tr("Set $EDITOR to one that you have."),
        )
    at_line = [f"+{line}"] if line > 1 and Path(words[0]).name in _TAKE_A_LINE else []
    return [*words, *at_line, str(file)]


def run_editor(command: list[str]) -> UserError | None:
    """Returns what went wrong, for the caller to raise once it has the terminal back."""
    try:
        code = subprocess.call(command)
    except OSError as error:
        return UserError(
            tr("{editor} could not be run: {reason}.", editor=command[0], reason=error.strerror),
            hint=tr("Check $EDITOR."),
        )
    hint = tr("Check that your edit was saved.")
    return (
        UserError(tr("{editor} exited with {code}.", editor=command[0], code=code), hint=hint)
        if code
        else None
    )
