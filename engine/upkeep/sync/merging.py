"""A merge commit, made among git's objects alone. No file, index or branch is touched."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from engine.upkeep.sync import rules
from engine.upkeep.sync.repository import Repository, failure
from vault.conflicts import copy_of
from vault.layouts import Layout

BASE, OURS, THEIRS = "1", "2", "3"  # git's stages
# Git would take an inbox that was emptied into its archive for a renamed folder, and send the
# other machine's new captures after it.
_NO_FOLDER_RENAMES = "'merge.directoryRenames=false'"


class Blob(NamedTuple):
    mode: str
    id: str


def merge(repository: Repository, layout: Layout, ours: str, theirs: str) -> tuple[str, list[str]]:
    """The commit, and a notice for each conflict in it."""
    done = repository.attempt(
        *("merge-tree", "--write-tree", "-z", "--no-messages", ours, theirs),
        GIT_CONFIG_PARAMETERS=_NO_FOLDER_RENAMES,
    )
    tree, *conflicted = done.out.removesuffix("\0").split("\0")
    if done.code not in (0, 1) or not tree:
        raise failure("merge-tree", done)
    conflicts = _Conflicts(repository, layout, {OURS: ours, THEIRS: theirs})
    if done.code:
        tree = _amended(repository, tree, dict(conflicts.settle(tree, conflicted)))
    return _committed(repository, tree, "[life-os] merge", ours, theirs), conflicts.notices


def with_restored(repository: Repository, commit: str, paths: Iterable[str], source: str) -> str:
    """A commit on top of `commit`, which has those files as `source` has them."""
    files = _files(repository, source)
    tree = _amended(repository, commit, {path: files[path] for path in paths})
    return _committed(repository, tree, "[life-os] keep", commit)


def _committed(repository: Repository, tree: str, message: str, *parents: str) -> str:
    # Unlike `commit`, `commit-tree` does not read this setting itself.
    signs = repository.git("config", "--type=bool", "--default=false", "commit.gpgSign").strip()
    named = (word for parent in parents for word in ("-p", parent))
    signing = ["--gpg-sign"] * (signs == "true")
    return repository.git("commit-tree", tree, *named, "-m", message, *signing).strip()


class _Conflicts:
    def __init__(self, repository: Repository, layout: Layout, commits: dict[str, str]) -> None:
        self._repository, self._layout, self._commits = repository, layout, commits
        self._bases: dict[str, str] = {}  # blobs, by path
        self.notices: list[str] = []

    def settle(self, merged: str, entries: list[str]) -> Iterator[tuple[str, Blob]]:
        """What to put over the tree `merged`, so that it has every version and no marker."""
        files = {side: _files(self._repository, commit) for side, commit in self._commits.items()}
        written = {side: set(each.values()) for side, each in files.items()}
        versions: dict[str, dict[str, Blob]] = defaultdict(dict)
        tangled = False
        for entry in entries:
            facts, _, path = entry.partition("\t")
            mode, id_, side = facts.split()
            if side == BASE:
                self._bases[path] = id_
            else:
                # Where renames collide, git stages a blend of its own, with markers in it.
                is_blend = (blob := Blob(mode, id_)) not in written[side]
                versions[path][side] = files[side].get(path, blob) if is_blend else blob
                tangled |= is_blend
        for path, sides in versions.items():
            yield from self._settle(path, sides)
        if tangled:
            yield from self._edits_lost_to_renames(merged, files)

    def _settle(self, path: str, sides: dict[str, Blob]) -> Iterator[tuple[str, Blob]]:
        shown = path.removeprefix(self._repository.prefix)
        if len(sides) == 1:
            self.notices.append(rules.kept_the_edit(shown))
            yield path, next(iter(sides.values()))
        elif (data := self._settled(path, shown, sides)) is not None:
            id_ = self._repository.git("hash-object", "-w", "--stdin", given=data)
            yield path, Blob(sides[OURS].mode, id_.strip())
        else:
            yield path, sides[OURS]
            if sides[OURS].id != sides[THEIRS].id:
                self.notices.append(rules.kept_both(shown, copy := copy_of(path, sides[THEIRS].id)))
                yield copy, sides[THEIRS]

    def _settled(self, path: str, shown: str, sides: dict[str, Blob]) -> bytes | None:
        if not all(each.mode.startswith("100") for each in sides.values()):
            return None  # a link, or a submodule
        read, base = self._repository.blob, self._bases.get(path)
        ours, theirs = read(sides[OURS].id), read(sides[THEIRS].id)
        return rules.settled(self._layout, shown, read(base) if base else None, ours, theirs)

    def _edits_lost_to_renames(
        self, merged: str, files: dict[str, dict[str, Blob]]
    ) -> Iterator[tuple[str, Blob]]:
        """A blend that was set aside may have been the only carrier of one side's edit."""
        kept = _files(self._repository, merged)
        for side, other in ((OURS, THEIRS), (THEIRS, OURS)):
            span = f"{self._commits[other]}...{self._commits[side]}"
            edits = self._repository.listed("diff", "--name-only", "--diff-filter=M", span, "--")
            for path in sorted(set(edits) - kept.keys()):
                yield from self._settle(path, {side: files[side][path]})


def _files(repository: Repository, tree: str) -> dict[str, Blob]:
    entries = (each.partition("\t") for each in repository.listed("ls-tree", "-r", tree))
    return {path: Blob(*facts.split()[::2]) for facts, _, path in entries}


def _amended(repository: Repository, tree: str, files: dict[str, Blob]) -> str:
    lines = "".join(f"{blob.mode} {blob.id}\t{path}\0" for path, blob in files.items())
    with TemporaryDirectory() as folder:
        index = str(Path(folder, "index"))
        repository.git("read-tree", tree, GIT_INDEX_FILE=index)
        repository.git(
            "update-index", "-z", "--index-info", given=os.fsencode(lines), GIT_INDEX_FILE=index
        )
        return repository.git("write-tree", GIT_INDEX_FILE=index).strip()
