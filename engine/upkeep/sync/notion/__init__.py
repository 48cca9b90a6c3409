"""Notion as a sync target: captures come in from it, and a copy of some records goes out."""

from pathlib import Path

from engine.workspace.workspace import Workspace

NAME = "Notion"


LINK_NAME = "sync/notion.json"


def link_file(workspace: Workspace) -> Path:
    return workspace.state / LINK_NAME
