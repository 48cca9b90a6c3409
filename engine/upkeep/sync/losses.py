"""What a git sync would delete or empty in bulk, on either side. That waits for a yes."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from engine.upkeep.sync import questions, rules
from engine.upkeep.sync.answers import answer
from engine.upkeep.sync.backend import WaitingError
from engine.upkeep.sync.repository import Repository
from engine.workspace.text import counted, tr
from engine.workspace.workspace import Workspace
from vault.conflicts import original_of
from vault.history import digest

MANY = 10  # files. Fewer count too, from FEW on, if they are over a quarter of the vault
FEW = 3
TOKENS = "git-"  # how they begin
BLANK_BYTES = 2  # an emptied file may keep a line end


class File(NamedTuple):
    blob: str
    size: int


def files_at(repository: Repository, commit: str) -> dict[str, File]:
    """The vault's visible files, by their paths in the repository."""
    entries = (each.partition("\t") for each in repository.listed("ls-tree", "-rl", commit))
    facts = ((path, each.split()) for each, _, path in entries)
    return {
        path: File(blob, int(size))
        for path, (_, kind, blob, size) in facts
        if kind == "blob"
        and path.startswith(repository.prefix)
        and "/." not in f"/{path.removeprefix(repository.prefix)}"
    }


def files_now(
    repository: Repository, committed: Mapping[str, File], changed: list[str]
) -> dict[str, File]:
    """As they would be if `changed` were committed."""
    files = {path: it for path, it in committed.items() if os.path.lexists(repository.top / path)}
    plain = (path for path in changed if (repository.top / path).is_file())
    paths = [path for path in plain if path.isprintable() and path[0] != '"']
    given = os.fsencode("".join(f"{path}\n" for path in paths))
    blobs = repository.git("hash-object", "--stdin-paths", given=given).split() if paths else []
    sizes = ((repository.top / path).stat().st_size for path in paths)
    return files | dict(zip(paths, map(File, blobs, sizes), strict=True))


def unwanted(
    workspace: Workspace, before: Mapping[str, File], after: Mapping[str, File], *, made_here: bool
) -> list[str]:
    """The files whose loss the user has declined. Raises for as long as they have not answered."""
    lost = _lost(before, after)
    is_bulk = len(lost) > MANY or (len(lost) >= FEW and 4 * len(lost) > len(before))
    if not (is_bulk or (lost and not any(each.size > BLANK_BYTES for each in after.values()))):
        return []
    named = "\0".join(f"{path} {before[path].blob}" for path in lost)
    token = TOKENS + digest(os.fsencode(f"{made_here}\0{named}"))
    if (confirmed := answer(workspace, token)) is not None:
        return [] if confirmed else lost
    questions.ask_about_bulk_loss(workspace, "git", lost, token, made_here=made_here)
    files = counted(len(lost), "file")
    raise WaitingError(
        tr("{files} would be deleted or emptied: {paths}.", files=files, paths=rules.named(lost)),
        hint=tr("Accept or decline that in the approvals, then sync again."),
    )


def _lost(before: Mapping[str, File], after: Mapping[str, File]) -> list[str]:
    """Not what was moved, unchanged or under the same name, nor a conflict's copy."""
    new = {path: file for path, file in after.items() if path not in before}
    blobs = {each.blob for each in new.values()}
    names = {path.rpartition("/")[2] for path, it in new.items() if it.size > BLANK_BYTES}

    def is_lost(path: str, file: File) -> bool:
        if path in after:
            return after[path].size <= BLANK_BYTES < file.size
        is_moved = file.blob in blobs or path.rpartition("/")[2] in names
        return not (is_moved or original_of(path))

    return sorted(path for path, file in before.items() if is_lost(path, file))
