"""A throwaway copy of the sample vault."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from engine import sample
from engine.workspace.workspace import Workspace, open_workspace


@contextmanager
def demo_workspace(model: str | None, theme: str | None) -> Iterator[Workspace]:
    """The vault, its journals and its history all go when the demo ends."""
    with TemporaryDirectory(prefix="lifeos-demo-", ignore_cleanup_errors=True) as folder:
        root = Path(folder, "sample-vault")
        for path, text in sample.vault_notes(datetime.now().astimezone().date()).items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text, encoding="utf-8")
        yield open_workspace(root, model, theme, state=Path(folder, "state"))
