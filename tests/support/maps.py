"""Vaults with a strategic map, on a day that never changes."""

from datetime import UTC, date, datetime, timedelta

import pytest

from engine.memory.strategy.overview import overview
from engine.workspace.workspace import Workspace, open_workspace
from tests.support.harness import note, write
from vault import frontmatter
from vault.strategy import LINES

DAY = date(2026, 3, 20)


def before(days):
    return DAY - timedelta(days)


class Map:
    def __init__(self, root):
        self.root = root
        write(root, {"_meta/config.md": "", "projects/.keep": ""})

    @property
    def workspace(self):
        return open_workspace(self.root)

    def write(self, path, text):
        write(self.root, {path: text})

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def line(self, id="trade", **fields):
        known = self.read(LINES) if (self.root / LINES).exists() else ""
        fields = {"name": id.title(), "purpose": f"Live from {id}"} | fields
        self.write(LINES, known + note(type="strategic-line", id=id, **fields))

    def project(self, id, role=None, idle=0, *, line="trade", feeds=(), strategic=(), **fields):
        """`feeds` holds pairs of a target and a type."""
        own = {
            "line": role and line,
            "role": role,
            "last_activity": None if idle is None else before(idle),
            "flows_to": [{"target": target, "type": kind} for target, kind in feeds],
            "status_reason": fields.pop("reason", None),
        }
        own = {key: value for key, value in own.items() if value} | dict(strategic)
        head = {"name": id.title(), "status": "active", **fields, "strategic": own}
        self.write(f"projects/{id}/index.md", frontmatter.dump(head) + "Notes.\n")

    def judge(self, age=0, drifting=(), neglected=()):
        fields = {
            "judged": before(age),
            "direction_drift": [
                {"line": "trade", "project": each, "reason": "It chases fame."} for each in drifting
            ],
            "neglected_forces": [{"line": each, "reason": "No craft."} for each in neglected],
        }
        path = f"_meta/eval-history/strategic-consistency-{before(age):%Y-%m}.md"
        self.write(path, frontmatter.dump(fields))

    def view(self):
        return overview(self.workspace, DAY)

    def member(self, id="shop"):
        return next(each for each in self.view().chart.members if each.project.id == id)

    def spots(self, kind):
        return [spot for spot in self.view().spots if spot.kind == kind]


@pytest.fixture
def blank(tmp_path, monkeypatch):
    """A Life OS vault with no lines file."""
    noon = datetime(DAY.year, DAY.month, DAY.day, 12, tzinfo=UTC)
    monkeypatch.setattr(Workspace, "now", lambda self: noon)
    return Map(tmp_path / "home" / "mapped")


@pytest.fixture
def mapped(blank):
    blank.line()
    return blank
