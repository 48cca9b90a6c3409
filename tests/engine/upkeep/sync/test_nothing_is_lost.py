"""Two machines live through a seeded history, on real git and rclone. `LIFEOS_FUZZ` adds seeds."""

import os
import random
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from itertools import count

import pytest

from engine.status import changes
from engine.upkeep.sync.answers import TakeVersion
from engine.upkeep.sync.rounds import sync
from engine.workspace import threads
from engine.workspace.errors import EXPLAINED
from tests.engine.upkeep.sync.machines import Machine, git, use_rclone
from tests.support.harness import contents

pytestmark = pytest.mark.slow

STEPS = 24
PATHS = ("plan.md", "a.md", "deep/b.md", "deep/c.md", "_meta/daily/2026-01-02.md")
LINE = re.compile(rb"written\d+x")
# It is killed just before, or just after, one of its calls of git or rclone.
KILLED = """
import itertools, os, sys
from engine.upkeep.sync import programs, rounds
from engine.workspace.workspace import open_workspace
moments, run = itertools.count(), programs.run
def tick():
    if next(moments) == int(sys.argv[2]):
        os.kill(os.getpid(), 9)
programs.run = lambda *how, **more: (tick(), run(*how, **more), tick())[1]
rounds.sync(open_workspace(sys.argv[1]), yes=True)
"""


def lines_in(folder):
    files = (data for path, data in contents(folder).items() if ".git" not in path.parts)
    return {line for data in files for line in LINE.findall(data)}


class World:
    def __init__(self, chance, machines, origin, remote, spare):
        self.chance, self.machines, self.spare = chance, machines, spare
        self.origin, self.remote = origin, remote
        self.numbers, self.wanted = count(), set()

    def recoverable(self):
        """From a vault, its history, the remote, or a commit on a branch."""
        folders = [
            it for each in self.machines for it in (each.root, each.workspace.history.folder)
        ]
        found = set().union(*map(lines_in, [*folders, self.remote]))
        for repository in [self.origin, *(it.root for it in self.machines)] * bool(self.origin):
            found.update(LINE.findall(git(repository, "log", "--all", "-p", "-m").encode()))
        return found

    def user_acts(self, machine):
        """Whatever they take out themselves is no longer wanted in the vault."""
        chance, before = self.chance, lines_in(machine.root)
        line, file = f"written{next(self.numbers)}x", machine.root / chance.choice(PATHS)
        kept, old = self.spare / machine.root.name, file.read_text() if file.exists() else ""
        action = chance.choice(
            ["add"] * 6 + ["thread"] * 3 + ["delete", "empty", "wipe", "restore"]
        )
        print(machine.root.name, action, file.name, line)
        match action:
            case "add":
                machine.write({file: f"{old}- {line}\n"})
            case "thread":
                threads.add(machine.workspace, line)
            case "delete":
                file.unlink(missing_ok=True)
            case "empty":
                machine.write({file: ""})
            case "restore" if not kept.exists():
                shutil.copytree(machine.root, kept, ignore=shutil.ignore_patterns(".git"))
            case _:
                for path in machine.root.glob("[!.]*"):
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
                if action == "restore":
                    shutil.copytree(kept, machine.root, dirs_exist_ok=True)
        after = lines_in(machine.root)
        self.wanted = (self.wanted - (before - after)) | (after & {line.encode()})

    def program_acts(self, machine):
        workspace, before = machine.workspace, lines_in(machine.root)
        action = self.chance.choice(["sync"] * 5 + ["kill", "kill", "undo", "answer", "answer"])
        print(machine.root.name, action)  # the history, for when it fails
        match action:
            case "sync":
                print(sync(workspace, yes=True))
            case "kill":
                moment = str(self.chance.randrange(70 if self.origin else 14))
                done = subprocess.run([sys.executable, "-P", "-c", KILLED, machine.root, moment])
                assert done.returncode in (0, -9)
            case "undo":
                with suppress(*EXPLAINED):
                    changes.undo(workspace, changes.find(workspace, None))
                self.wanted -= before - lines_in(machine.root)
            case "answer":
                for proposal in machine.waiting:
                    # A yes to a deletion, or a choice of version, may cost any line of that file.
                    is_yes = self.chance.random() < 0.5
                    for edit in proposal.edits if is_yes else ():
                        for path in edit.path.split("\n"):
                            for root in (*(it.root for it in self.machines), self.remote):
                                if (root / path).is_file():
                                    self.wanted -= {*LINE.findall((root / path).read_bytes())}
                    with suppress(*EXPLAINED):
                        (machine.queue.accept if is_yes else machine.queue.decline)(proposal)
                self.wanted -= before - lines_in(machine.root)

    def settle(self):
        """Every deletion that still waits is declined, and conflicts are left as they are."""
        for machine in self.machines * 4:
            assert [it.failure for it in sync(machine.workspace, yes=True) if it.failure] == []
            for proposal in machine.waiting:
                if not isinstance(proposal.edits[0], TakeVersion):
                    machine.queue.decline(proposal)


@pytest.mark.parametrize("seed", range(int(os.environ.get("LIFEOS_FUZZ", "1"))))
@pytest.mark.parametrize("means", ["git", "rclone", "both"])
def test_no_line_that_a_user_wrote_is_ever_unrecoverable(pair, tmp_path, means, seed):
    *machines, origin = pair
    if means != "git":
        use_rclone(tmp_path / "remote", *machines)
    for machine in machines:
        if means == "rclone":
            shutil.rmtree(machine.root / ".git")
        machine.sync()
    chance, spare = random.Random(f"{means}{seed}"), Machine(tmp_path / "spare").root
    world = World(chance, machines, means != "rclone" and origin, tmp_path / "remote", spare)
    for _ in range(STEPS):
        world.user_acts(chance.choice(machines))
        before = world.recoverable()
        world.program_acts(chance.choice(machines))
        assert before <= world.recoverable()

    before = world.recoverable()
    world.settle()
    assert before <= world.recoverable()
    assert machines[0].notes == machines[1].notes
    assert world.wanted & before <= lines_in(machines[0].root)
