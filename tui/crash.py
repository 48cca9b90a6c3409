"""What is logged and said when the console fails."""

import platform
from datetime import datetime
from importlib.metadata import version

from textual.worker import WorkerFailed

from engine.workspace.errors import EXPLAINED, explain
from engine.workspace.faults import trace
from engine.workspace.folders import made_private, state_folder
from engine.workspace.text import printable, tr
from vault.atomic import write_private


def report(error: BaseException, *, draft_kept: bool) -> str:
    """Write the log, and return the words for the user."""
    fault = error.error if isinstance(error, WorkerFailed) else error
    when = datetime.now().astimezone().isoformat(timespec="seconds")
    parts = ", ".join(f"{name} {version(name)}" for name in ("lifeos-tui", "textual"))
    text = f"{when} {parts}, Python {platform.python_version()}, {platform.system()}\n"
    text += f"{trace(fault)}\n"
    lines = [tr("An unexpected {error} closed the console.", error=type(fault).__name__)]
    if isinstance(fault, EXPLAINED):
        lines += explain(fault)  # written for the user, but it may name a note: not for the log
    if draft_kept:
        lines.append(tr("What you were typing will be there at the next launch."))
    try:
        log = made_private(state_folder()) / "crash.log"
        write_private(log, text.encode(errors="replace"))
    except OSError as failure:
        lines += [explain(failure)[0], text]
    else:
        lines.append(tr("Please report it with {path}, which holds no note or key.", path=log))
    return printable("\n".join(lines))
