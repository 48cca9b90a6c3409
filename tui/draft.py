"""What is typed in the chat and not yet sent, kept for the next launch."""

import threading
from contextlib import suppress
from pathlib import Path

from engine.workspace.folders import made_private
from vault.atomic import write_private


class ChatDraft:
    def __init__(self, state: Path) -> None:
        self._file, self._lock = state / "chat-draft.md", threading.Lock()
        self.text = ""
        with suppress(OSError):
            self.text = self._file.read_text(encoding="utf-8", errors="replace")
        self._kept = self.text

    def keep(self) -> bool:
        """From any thread. False if there is nothing to keep, or the disk would not take it."""
        with self._lock, suppress(OSError):
            text = self.text if self.text.strip() else ""
            if text and text != self._kept:
                made_private(self._file.parent)
                write_private(self._file, text.encode(errors="replace"))
            elif self._kept and not text:
                self._file.unlink(missing_ok=True)
            self._kept = text
            return bool(text)
        return False
