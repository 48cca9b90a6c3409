"""What is typed in the chat and not yet sent, kept for the next launch."""

import os
import re
import secrets
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

from engine.workspace.folders import made_private
from vault.atomic import write_private
from vault.locks import is_held, locked

TAB = "LIFEOS_TAB"  # set by `web`, and the same after the page is reloaded


class ChatDraft:
    """Each open console has its own. One whose console has gone goes to the next that opens."""

    def __init__(self, state: Path) -> None:
        name = re.sub(r"\W", "", os.environ.get(TAB, "")) or secrets.token_hex(4)
        self._file, self._lock = state / f"chat-draft-{name}.md", threading.Lock()
        self._held, self._is_claimed, self.text = ExitStack(), False, ""
        with suppress(OSError, ValueError):
            if not self._file.exists():
                left = (it for it in state.glob("chat-draft*.md") if not _is_open(it))
                max(left, key=lambda it: it.stat().st_mtime).rename(self._file)
            self._claim()
            self.text = self._file.read_text(encoding="utf-8", errors="replace")
        self._kept = self.text

    def keep(self) -> bool:
        """From any thread. False if there is nothing to keep, or the disk would not take it."""
        with self._lock, suppress(OSError):
            text = self.text if self.text.strip() else ""
            if text and text != self._kept:
                made_private(self._file.parent)
                self._claim()
                write_private(self._file, text.encode(errors="replace"))
            elif self._kept and not text:
                self._file.unlink(missing_ok=True)
            self._kept = text
            return bool(text)
        return False

    def release(self) -> None:
        self._held.close()

    def _claim(self) -> None:
        if not self._is_claimed:
            with suppress(TimeoutError):  # the same tab's last console is still leaving
                self._held.enter_context(locked(_claim_on(self._file), 0, tidy=True))
                self._is_claimed = True


def _claim_on(draft: Path) -> Path:
    return draft.with_suffix(".lock")


def _is_open(draft: Path) -> bool:
    return _claim_on(draft).exists() and is_held(_claim_on(draft))
