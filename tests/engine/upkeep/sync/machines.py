"""Copies of one vault, with a real bare repository or a real rclone remote between them."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from engine.rules.approvals.queue import Approvals
from engine.upkeep.sync.rounds import sync
from engine.upkeep.sync.status import standings
from engine.workspace.workspace import open_workspace
from tests.support.harness import configure, write

PLAN = "".join(f"line {number}\n" for number in range(1, 10))
NOTES = {"plan.md": PLAN, "other.md": "other\n"}


def git(folder, *arguments, check=True):
    done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)
    assert not (check and done.returncode), done.stderr
    return done.stdout.rstrip()


def script(path, body):
    write(path.parent, {path.name: f"#!/bin/sh\n{body}\n"})
    path.chmod(0o755)
    return path


def notes(root):
    """Its visible files, without our own."""
    paths = (path.relative_to(root) for path in root.rglob("*") if path.is_file())
    shown = (it for it in paths if not any(part[0] in "._" for part in it.parts))
    return {str(path): (root / path).read_bytes().decode(errors="replace") for path in shown}


class Machine:
    def __init__(self, root):
        root.mkdir(parents=True, exist_ok=True)
        self.root = root

    workspace = property(lambda self: open_workspace(self.root))
    queue = property(lambda self: Approvals(self.workspace))
    waiting = property(lambda self: self.queue.read()[0])
    standing = property(lambda self: standings(self.workspace))
    notes = property(lambda self: notes(self.root))

    def git(self, *arguments, **options):
        return git(self.root, *arguments, **options)

    def write(self, files):
        write(self.root, files)
        return self

    def commit(self, files=None):
        self.write(files or {}).git("add", "-A")
        self.git("commit", "-m", "by hand")

    def hook(self, name, body):
        return script(self.root / ".git/hooks" / name, body)

    def sync(self, **options):
        """It has to succeed. Returns the notices."""
        outcomes = sync(self.workspace, yes=True, **options)
        assert outcomes
        assert [each.failure for each in outcomes if each.failure] == []
        return "\n".join(notice for each in outcomes for notice in each.tally.notices)

    def fails(self):
        (failure,) = [each.failure for each in sync(self.workspace, yes=True) if each.failure]
        return f"{failure.reason} {failure.hint}"


def publish(root, origin):
    """Makes a folder a repository, with the new bare one `origin` as its upstream."""
    git(origin.parent, "init", "--bare", origin.name)
    git(root, "init")
    Machine(root).commit()
    git(root, "remote", "add", "origin", str(origin))
    git(root, "push", "-u", "origin", "main")
    return origin


def use_rclone(address, *machines):
    if not shutil.which("rclone"):
        pytest.skip("rclone is not installed")
    configure("".join(f'[sync."{each.root}"]\nrclone = "{address}"\n' for each in machines))


@pytest.fixture(autouse=True)
def git_config(sandbox, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("GIT_", "RCLONE_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    settings = "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
    write(Path.home(), {".gitconfig": settings})


@pytest.fixture
def pair(tmp_path):
    """Two clones, and their origin."""
    here = Machine(tmp_path / "here").write(NOTES)
    origin = publish(here.root, tmp_path / "origin.git")
    git(tmp_path, "clone", str(origin), "there")
    return here, Machine(tmp_path / "there"), origin


@pytest.fixture
def drive(tmp_path, monkeypatch):
    """A vault in step with the remote `drive:`, and the folder behind that."""
    monkeypatch.setenv("RCLONE_CONFIG_DRIVE_TYPE", "alias")
    monkeypatch.setenv("RCLONE_CONFIG_DRIVE_REMOTE", str(Machine(tmp_path / "drive").root))
    here = Machine(tmp_path / "laptop").write(NOTES)
    use_rclone("drive:", here)
    here.sync()
    return here, tmp_path / "drive/second-brain"
