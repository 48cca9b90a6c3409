"""Keeping a vault's state with it when its folder is moved, and from another in its old place.

State is filed under the vault's path. A record there says how to know the vault again: by its id,
or, since only a sync gives it one, by a few of its files.
"""

import secrets
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from engine.workspace.errors import EXPLAINED
from engine.workspace.folders import cache_folder, data_folder, for_vault, state_folder
from engine.workspace.state_file import StateFile
from vault.history import History
from vault.marker import read_marker
from vault.tree import Tree

FORMAT = 1
SAMPLED = 20


class Whereabouts(Struct, frozen=True):
    format: int = FORMAT
    root: str = ""
    former: tuple[str, ...] = ()  # the earliest first
    ids: tuple[str, ...] = ()
    inode: int = 0  # of the folder
    sample: dict[str, int] = {}  # files, with their times of modification in nanoseconds


WHEREABOUTS = StateFile("vault.json", Whereabouts, FORMAT)


def all_whereabouts() -> Iterator[Whereabouts]:
    for file in state_folder().glob(f"vaults/*/{WHEREABOUTS.name}"):
        with suppress(*EXPLAINED):
            yield WHEREABOUTS.read(file.parent)


def note_whereabouts(tree: Tree, state: Path) -> None:
    known = WHEREABOUTS.read(state)
    files = islice(tree.walk("", lambda *_: None), SAMPLED)
    with suppress(*EXPLAINED):  # whatever is about to be written says what is wrong
        sample = {
            path: it.stat().st_mtime_ns for path, it in files if it.is_file() and path.isprintable()
        }
        ids = read_marker(tree).ids or known.ids
        now = replace(known, root=_text(tree.root), ids=ids, sample=sample or known.sample)
        now = replace(now, inode=tree.root.stat().st_ino)
        if now != known:
            WHEREABOUTS.write(state, now)


def follow(tree: Tree) -> Path:
    """The vault's state folder, which is brought to it if the vault has come from elsewhere."""
    state = _usual(tree.root)
    if (known := WHEREABOUTS.read(state)).ids and _is_another(tree, state, known):
        set_aside(tree.root)
    if not state.exists():
        for other in sorted(file.parent for file in state.parent.glob(f"*/{WHEREABOUTS.name}")):
            with suppress(*EXPLAINED):  # another vault's damage is not this one's
                known = WHEREABOUTS.read(other)
                if _is_same(tree, other, known) and not _is_still_there(other, known):
                    _move(other.name, state.name)
                    former = tuple(dict.fromkeys([*known.former, known.root]))
                    WHEREABOUTS.write(state, replace(known, root=_text(tree.root), former=former))
                    break
    return state


def set_aside(root: Path) -> None:
    """The state of the vault that used to be here, which it will find again wherever it is."""
    if WHEREABOUTS.read(state := _usual(root)).ids:
        _move(state.name, f"{state.name}-{secrets.token_hex(3)}")


def _is_another(tree: Tree, state: Path, known: Whereabouts) -> bool:
    """A vault that was emptied is still itself, and its history is what it most needs."""
    if _is_same(tree, state, known):
        return False
    is_replaced = tree.root.stat().st_ino != known.inode and any(tree.walk("", lambda *_: None))
    return is_replaced or bool(read_marker(tree).ids)


def _is_same(tree: Tree, state: Path, known: Whereabouts) -> bool:
    try:
        ids = read_marker(tree).ids
    except EXPLAINED:
        return known.root == _text(tree.root)
    if ids and known.ids:
        return not set(ids).isdisjoint(known.ids)
    for path, modified in known.sample.items():
        with suppress(OSError):
            if (tree.root / path).stat().st_mtime_ns == modified:
                return True
    with suppress(*EXPLAINED):  # a small vault's every file may have been rewritten by us
        last = History(state / "history").latest()
        return bool(last and last.after and tree.digest(last.path) == last.after)
    return False


def _is_still_there(state: Path, known: Whereabouts) -> bool:
    """Then the folder that looks like it is a copy, and starts afresh."""
    root = Path(known.root)
    return root.is_dir() and _is_same(Tree(root), state, known) and state == _usual(root)


def _usual(root: Path) -> Path:
    return for_vault(state_folder(), root)


def _text(root: Path) -> str:
    return str(root).encode(errors="replace").decode()


def _move(name: str, to: str) -> None:
    for base in (data_folder(), cache_folder(), state_folder()):
        with suppress(OSError):  # there is none, or another process has just moved it
            (base / "vaults" / name).rename(base / "vaults" / to)
