"""A skill's files, and the record of which exact files the user has accepted.

The record is in the state folder, so nothing that arrives in the vault can vouch for itself.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec import Struct

from engine.rules.approvals.approval import Approval
from engine.workspace.errors import UserError
from engine.workspace.state_file import StateFile
from engine.workspace.text import paragraphs, tr
from engine.workspace.workspace import Workspace
from vault.atomic import DRAFT_PREFIX
from vault.diff import unified
from vault.errors import ChangedError
from vault.history import digest
from vault.tree import printable_path
from vault.writer import Writer

FORMAT = 1
MAX_FILES = 200
MAX_BYTES = 5_000_000

Files = dict[str, bytes]  # by their paths within the skill's folder

_LITTER = (".git", ".DS_Store", "Thumbs.db")


class _Accepted(Struct, kw_only=True):
    format: int = FORMAT
    digests: dict[str, str] = {}


_ACCEPTED = StateFile("skills/{}.json", _Accepted, FORMAT, if_damaged="reset")


class AcceptSkill(Approval, frozen=True, tag="skill"):
    """Makes the folder `path` active, if it holds exactly `files`. A new one is written first."""

    files: Files
    is_new: bool

    def make(self, workspace: Workspace, writer: Writer) -> str:
        there = read_files(workspace.tree.locate(self.path))
        # Some of a new one is there if an earlier try was killed.
        if not (there.items() <= self.files.items() if self.is_new else there == self.files):
            raise ChangedError(self.path)
        for name, data in self.files.items():
            if name not in there:
                writer.restore(f"{self.path}/{name}", data, expected=None)
            workspace.history.keep(data)  # to show what has changed, the next time
        _ACCEPTED.write(workspace.state, _Accepted(digests=digests(self.files)), _key(self.path))
        return self.path

    def diff(self, workspace: Workspace) -> str:
        before = {} if self.is_new else accepted(workspace, self.path)
        return paragraphs(
            *(
                f"{name}\n{unified(old, self.files.get(name))}"
                for name in {**self.files, **before}
                if (old := workspace.history.copy(before.get(name))) != self.files.get(name)
            )
        )


def accepted(workspace: Workspace, folder: str) -> dict[str, str]:
    """The digest of each file as it was accepted. A damaged record vouches for nothing."""
    return _ACCEPTED.read(workspace.state, _key(folder)).digests


def withdraw(workspace: Workspace, folder: str) -> None:
    _ACCEPTED.path(workspace.state, _key(folder)).unlink(missing_ok=True)


def digests(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: digest(data) for name, data in files.items()}


def read_files(folder: Path) -> Files:
    """Hidden ones too. SKILL.md comes first."""
    files, size = Files(), 0
    for file in _under(folder) if folder.is_dir() else ():
        size += file.stat().st_size
        if len(files) == MAX_FILES or size > MAX_BYTES:
            raise UserError(
                tr(
                    "{path} is past the limit for a skill: {files} files and {size} MB.",
                    path=folder,
                    files=MAX_FILES,
                    size=MAX_BYTES // 10**6,
                ),
                hint=tr("Keep only SKILL.md and the files that it refers to."),
            )
        files[printable_path(file.relative_to(folder).as_posix())] = file.read_bytes()
    return dict(sorted(files.items(), key=lambda each: each[0] != "SKILL.md"))


def _under(folder: Path) -> Iterator[Path]:
    for entry in sorted(folder.iterdir()):
        if entry.name in _LITTER or entry.name.startswith(DRAFT_PREFIX):
            continue
        if entry.is_symlink() or not (entry.is_dir() or entry.is_file()):
            raise UserError(
                tr("{path} is a link or a device, so it cannot be vetted.", path=entry),
                hint=tr("Remove it, or put the file itself in its place."),
            )
        yield from _under(entry) if entry.is_dir() else [entry]


def _key(folder: str) -> str:
    return digest(folder.encode(errors="replace"))[:16]
