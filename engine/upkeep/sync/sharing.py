"""Putting in the vault what its other machines must know: its id, its rules and its provenance."""

import secrets
import socket
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from engine.workspace.errors import UsageError
from engine.workspace.guards.globs import relative
from engine.workspace.guards.provenance import dated_lines
from engine.workspace.relocation import WHEREABOUTS, note_whereabouts
from engine.workspace.text import series, tr
from engine.workspace.withheld import unmatched
from engine.workspace.workspace import Workspace
from vault.guest_note import GUEST_MARK
from vault.history import digest
from vault.layouts.base import PROVENANCE
from vault.marker import MARKER, Marker, extended, read_marker


def identify(workspace: Workspace) -> list[str]:
    """Share, and give the vault an id if it has none. Returns the paths written.

    It comes after a pull, which may bring the id, and may change the vault's layout.
    """
    tree, written = workspace.tree, []
    if not read_marker(tree).ids and any(tree.walk("", lambda *_: None)):
        ids = WHEREABOUTS.read(workspace.state).ids or (secrets.token_hex(8),)
        written = _add(workspace, Marker(ids))
    note_whereabouts(tree, workspace.state)
    return written + share(workspace)


def share(workspace: Workspace) -> list[str]:
    """A vault that has no rules and was never synced gets no file for this."""
    tree, settings, written = workspace.tree, workspace.settings, []

    def within(globs: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(it for it in relative(globs, tree.root) if it and not _is_elsewhere(it))

    owned = {name: within(each.notes) for name, each in settings.localities.items()}
    rules = Marker((), within(settings.private), owned)
    if (rules.private or any(owned.values())) and any(tree.walk("", lambda *_: None)):
        written = _add(workspace, rules)
    workspace.privacy.inheritance.look(now=True)
    return written + (_copy_provenance(workspace) if tree.has(MARKER) else [])


def keep_private(workspace: Workspace, globs: Sequence[str]) -> None:
    """Add to this vault's own rules. One that would hide nothing is refused."""
    if idle := unmatched(workspace, globs):
        raise UsageError(
            tr("{sentence}.", sentence=tr("No note matches: {patterns}", patterns=series(idle))),
            hint=tr("Give a folder or a note as it is named in the vault, or a glob."),
        )
    if globs:
        _add(workspace, Marker((), relative(globs, workspace.tree.root)))


@cache
def machine(state: Path) -> str:
    """A name for this copy of the vault that tells nothing about it."""
    return digest(f"{socket.gethostname()} {state}".encode(errors="replace"))[:8]


def _is_elsewhere(glob: str) -> bool:
    """A glob that begins with a slash may also be meant from the vault's root."""
    return glob.startswith("~") or (glob.startswith("/") and Path(*Path(glob).parts[:3]).exists())


def _add(workspace: Workspace, more: Marker) -> list[str]:
    before = workspace.tree.read(MARKER)
    text = workspace.layout.conformed(extended(before, more).decode())
    return _write(workspace, MARKER, before, text.encode())


def _copy_provenance(workspace: Workspace) -> list[str]:
    """A file a week for each machine, so that none grows large and no two write the same."""
    weeks, written = defaultdict(list), []
    for at, line in dated_lines(workspace.provenance.file):
        weeks[f"{datetime.fromtimestamp(at, UTC):%G-W%V}"].append(line + b"\n")
    for week, lines in weeks.items():
        before = workspace.tree.read(
            path := f"{PROVENANCE}/{week}-{machine(workspace.state)}.jsonl"
        )
        known = (before or b"").splitlines(True)
        written += _write(workspace, path, before, b"".join(dict.fromkeys([*known, *lines])))
    return written


def _write(workspace: Workspace, path: str, before: bytes | None, after: bytes) -> list[str]:
    if after == before:
        return []
    writer = workspace.writer(label=tr("Sync")).for_good()
    writer.restore(path, after, expected=None if before is None else digest(before))
    return list(filter(workspace.tree.has, map(workspace.tree.own, (path, GUEST_MARK))))
