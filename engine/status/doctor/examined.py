"""The vault under examination, and the readings that several checks share."""

import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from engine.runs.store import RunStore
from engine.upkeep.jobs.job import JobStatus
from engine.upkeep.jobs.schedule import schedule
from engine.workspace.errors import UserError
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace
from vault.index.index import Index
from vault.notes import Note

GIT_WAIT = 30  # seconds


@dataclass
class ExaminedVault:
    workspace: Workspace
    scratch: Path  # private, and removed afterwards

    @cached_property
    def notes(self) -> list[Note]:
        return self.workspace.tree.notes("")

    @cached_property
    def files(self) -> list[str]:
        return [path for path, _ in self.workspace.tree.walk("", lambda *_: None)]

    @cached_property
    def jobs(self) -> dict[str, JobStatus]:
        failures = RunStore(self.workspace.state).failures()
        return {status.job.name: status for status in schedule(self.workspace, failures)}

    @cached_property
    def index(self) -> Index:
        """A copy. Even to read the real one, SQLite would write beside it, and it heals itself."""
        for file in self.workspace.cache.glob("index-*.sqlite*"):
            if not file.name.endswith("-shm"):
                with suppress(FileNotFoundError):  # its log goes when its last user closes it
                    shutil.copyfile(file, self.scratch / file.name)
        return Index(self.workspace.tree, self.scratch)

    def hours_since(self, timestamp: float) -> float:
        return max(0, self.workspace.now().timestamp() - timestamp) / 3600

    def git(self, *arguments: str) -> list[str] | None:
        """Its NUL-ended items. None with no git, or outside a repository."""
        root = self.workspace.tree.root
        if not (
            shutil.which("git") and any((it / ".git").exists() for it in (root, *root.parents))
        ):
            return None
        # By default `status` refreshes git's index, and may start a file monitor.
        command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments]
        try:
            done = subprocess.run(
                command,
                cwd=root,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=GIT_WAIT,
                check=True,
            )
        except subprocess.SubprocessError as error:
            raise UserError(
                tr("git cannot read this vault's repository."),
                hint=tr("Run `git status` in {folder} to see why.", folder=root),
            ) from error
        return done.stdout.split("\0")[:-1]
