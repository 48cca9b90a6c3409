"""Opening a folder as a vault, or creating one."""

import os
from pathlib import Path

from engine.workspace.errors import UserError
from engine.workspace.folders import config_folder, state_folder
from engine.workspace.relocation import set_aside
from engine.workspace.text import term, tr
from engine.workspace.workspace import open_workspace
from vault.errors import VaultError
from vault.layouts import layout_of
from vault.scaffold import FOLDERS, Owner, starter_notes
from vault.tree import Tree

__all__ = ["SUGGESTED_VAULT", "Owner", "create_vault", "describe", "folder_named", "is_new"]

SUGGESTED_VAULT = "~/lifeos"


def folder_named(text: str) -> Path:
    """A path as typed, or as a terminal pastes it when a folder is dropped on it."""
    if not (name := text.strip().strip("'\"").replace("\\ ", " ")):
        raise UserError(
            tr("The vault needs a folder."), hint=tr("Try {folder}.", folder=SUGGESTED_VAULT)
        )
    return Path(os.path.expanduser(name)).resolve()  # noqa: PTH111 (Path's raises on ~nobody)


def is_new(folder: Path) -> bool:
    """Nothing is there but, at most, hidden things such as a fresh `.git`."""
    return not folder.exists() or not any(Tree(folder).files("") + Tree(folder).folders(""))


def describe(text: str) -> str:
    """What choosing this folder would do."""
    try:
        if is_new(folder := folder_named(text)):
            return tr("A new vault will be created here.")
        layout = term(layout_of(Tree(folder)).name)
        return tr("Opens as it is, in the {layout} layout.", layout=layout)
    except (UserError, VaultError, OSError, ValueError) as error:
        return str(error)


def create_vault(folder: Path, owner: Owner) -> None:
    if any(ours.resolve().is_relative_to(folder) for ours in (config_folder(), state_folder())):
        raise UserError(
            tr(
                "{folder} holds the settings folder, and keys must stay out of a vault.",
                folder=folder,
            ),
            hint=tr("Choose a folder of its own."),
        )
    set_aside(folder)
    for name in FOLDERS:
        (folder / name).mkdir(parents=True, exist_ok=True)
    workspace = open_workspace(folder)
    writer = workspace.writer(label=tr("New vault"))
    for path, text in starter_notes(owner, workspace.today()).items():
        writer.create(path, text)
