"""The bearer token. There is always one: other users of this machine can reach loopback too."""

import os
import re
import secrets

from engine.workspace.errors import UsageError
from engine.workspace.folders import made_private
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace
from vault.atomic import write_private
from vault.locks import locked

VARIABLE = "LIFEOS_API_TOKEN"
MIN_CHARS = 16
LOCK_WAIT = 10  # seconds


def take_token(workspace: Workspace) -> str:
    """It leaves the environment, which the convoys' commands would inherit."""
    if (given := os.environ.pop(VARIABLE, None)) is not None:
        return _checked(given, VARIABLE)
    file = made_private(workspace.state) / "api-token"
    with locked(file.with_suffix(".lock"), LOCK_WAIT):
        if not file.exists():
            write_private(file, f"{secrets.token_urlsafe(32)}\n".encode())
    return _checked(file.read_text(encoding="utf-8-sig", errors="replace"), file)


def _checked(token: str, source: object) -> str:
    if not re.fullmatch(rf"[!-~]{{{MIN_CHARS},}}", token := token.strip()):
        raise UsageError(
            tr(
                "{source} must hold {n} or more ASCII characters, with no spaces.",
                source=source,
                n=MIN_CHARS,
            ),
            hint=tr("Remove it, and a token is made for you."),
        )
    return token
