"""The sample behind `lifeos-tui demo`: a throwaway vault, one question and its replies."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from functools import cache
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from engine.runs.requests import Ask
from engine.workspace.workspace import Workspace, open_workspace

_RELATIVE_DAY = re.compile(r"@([+-]\d+)d")


def question() -> Ask:
    return Ask(**_read("deliberation")["question"], decide=True, sample=True)


def vault_notes(today: date) -> dict[str, str]:
    """The sample's dates are written relative to today, so it always looks lived in."""

    def dated(text: str) -> str:
        return _RELATIVE_DAY.sub(lambda found: str(today + timedelta(int(found[1]))), text)

    return {dated(path): dated(text) for path, text in _read("vault").items()}


def written_reply(step: str) -> object:
    return _read("deliberation")["reply"][step]


def written_lookups(step: str) -> list[list[dict[str, str]]]:
    rounds: list[list[dict[str, str]]] = _read("deliberation")["lookups"].get(step, [])
    return rounds


@cache
def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__name__).joinpath(f"{name}.toml").read_text(encoding="utf-8"))


@contextmanager
def demo_workspace(model: str | None, theme: str | None) -> Iterator[Workspace]:
    """The vault, its journals and its history all go when the demo ends."""
    with TemporaryDirectory(prefix="lifeos-demo-", ignore_cleanup_errors=True) as folder:
        root = Path(folder, "sample-vault")
        for path, text in vault_notes(datetime.now().astimezone().date()).items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text, encoding="utf-8")
        yield open_workspace(root, model, theme, state=Path(folder, "state"))
