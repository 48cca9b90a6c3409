"""What this machine keeps about Notion: the token, where things go, and how far it has got."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from engine.upkeep.sync.notion import LINK_NAME, link_file
from engine.workspace.settings import load_keys
from engine.workspace.state_file import StateFile
from engine.workspace.text import later, tr
from engine.workspace.workspace import Workspace

KEY, KEY_VARIABLE = "notion", "NOTION_TOKEN"
PARTS = {
    "inbox": later("Captures, from Notion into the inbox"),
    "status": later("Open threads and projects, to a page"),
    "tasks": later("Tasks, to a database"),
    "decisions": later("Decisions, to a database"),
    "journal": later("The journal, to a database"),
}


class _Stored(Struct):
    format: int = 1


class NotionLink(_Stored):
    # By part: the page for `status`, and a data source for each of the others.
    places: dict[str, str] = {}


class NotionProgress(_Stored):
    """None of it is needed to avoid doubles: the rows themselves say what they are."""

    known: set[str] = set()  # the keys of the notes that this machine has had
    status: str = ""  # the version that the status page shows, if it is whole
    pulled: float = 0  # when the last complete pull began
    stopped: dict[str, str] = {}  # why, for each text that is known to cross a bright line
    placed: dict[str, dict[str, str]] = {}  # by data source and key, the version last seen there


_AGAIN = later("Delete that file, then run `lifeos-tui notion setup` again.")
LINK = StateFile(LINK_NAME, NotionLink, hint=_AGAIN)
PROGRESS = StateFile("sync/notion-progress.json", NotionProgress, hint=_AGAIN)


def token() -> str:
    return os.environ.get(KEY_VARIABLE) or load_keys().get(KEY, "")


def disconnect(workspace: Workspace) -> str:
    if not link_file(workspace).exists():
        return tr("This vault is not connected to Notion.")
    link_file(workspace).unlink()
    return tr("Disconnected. What is in Notion stays there, and is no longer kept up.")


@contextmanager
def progressing(workspace: Workspace) -> Iterator[NotionProgress]:
    """For the holder of the sync lock."""
    progress = PROGRESS.read(workspace.state)
    try:
        yield progress
    finally:
        PROGRESS.write(workspace.state, progress)
