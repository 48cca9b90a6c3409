"""What privacy keeps from a model, for the user to look over."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from engine.workspace.guards.entries import withheld_lines
from engine.workspace.guards.globs import matches, relative
from engine.workspace.text import and_more, counted, series, tr
from engine.workspace.workspace import Workspace
from vault.lists import SYNC_LOG, is_list
from vault.marker import MARKER
from vault.tree import printable_path

NAMED = 8


@dataclass(frozen=True)
class Withheld:
    notes: int  # in the vault
    marked: list[str]
    inheriting: list[str]  # whole notes that were made from one of those
    in_part: list[str]  # logs and lists with an entry that was

    @property
    def words(self) -> str:
        if not (self.marked or self.inheriting or self.in_part):
            return tr(
                "None of {notes} is private, so a model may be shown any.",
                notes=counted(self.notes, "note"),
            )
        parts = [
            tr(
                "Kept from every model, of {notes}: {n:,}.",
                notes=counted(self.notes, "note"),
                n=len(self.marked),
            )
        ]
        if self.marked:
            parts.append(tr("{sentence}.", sentence=_places(self.marked)))
        if self.inheriting:
            parts.append(
                tr(
                    "Made from private notes, and kept with them: {paths}.",
                    paths=_places(self.inheriting),
                )
            )
        if self.in_part:
            parts.append(tr("Kept in part: {paths}.", paths=_places(self.in_part)))
        return " ".join(parts)


def withheld(workspace: Workspace) -> Withheld:
    privacy, layout = workspace.within("").privacy, workspace.layout
    notes = [
        it
        for it in workspace.tree.notes("")
        if workspace.tree.usual(it.path) not in (MARKER, SYNC_LOG)
    ]
    marked, inheriting, in_part = [], [], []
    for note in notes:
        if privacy.is_marked(note):
            marked.append(note.path)
        elif privacy.hides(note):
            inheriting.append(note.path)
        elif is_list(layout, note.path) and withheld_lines(note, privacy):
            in_part.append(note.path)
    return Withheld(len(notes), marked, inheriting, in_part)


def unmatched(workspace: Workspace, globs: Sequence[str]) -> list[str]:
    """Those that hide nothing, as a misspelt one does. A full path to another vault is not one."""
    settings, root = workspace.settings, workspace.tree.root
    saved = (_full(it) for it in (settings.vault, *settings.vaults.values()) if it)
    others = [each for each in saved if each.is_absolute() and each.resolve() != root]
    elsewhere = {it for it in globs if any(map(_full(it).is_relative_to, others))}
    idle = {glob: relative([glob], root) for glob in globs if glob not in elsewhere}
    for path, _ in workspace.tree.walk("", lambda *_: None) if idle else ():
        if not (idle := {glob: it for glob, it in idle.items() if not matches(path, it)}):
            break
    return list(idle)


def idle_warning(workspace: Workspace) -> str:
    if idle := unmatched(workspace, workspace.settings.private):
        return tr("`private` hides nothing here with {globs}.", globs=series(map(repr, idle)))
    return ""


def idle_hint() -> str:
    return tr(
        "Check the spelling in config.toml. Until then, what it was meant for is not private."
    )


def _full(path: str) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (~nobody would raise)


def _places(paths: list[str]) -> str:
    """A folder stands for its notes, if it has several."""
    folders = Counter(path.partition("/")[0] for path in paths)
    named = (
        f"{top}/ ({folders[top]:,})" if folders[top := path.partition("/")[0]] > 2 else path
        for path in paths
    )
    shown = list(dict.fromkeys(map(printable_path, named)))
    return series(shown[:NAMED]) + and_more(len(shown) - NAMED)
