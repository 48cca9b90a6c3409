"""What a plain vault keeps only once its owner agrees, and what our folder in it is called."""

import re

from engine.workspace.errors import UsageError
from engine.workspace.text import later, printable, tr
from engine.workspace.workspace import Workspace
from vault import guest_note
from vault.guest_note import GUEST_MARK
from vault.layouts.base import Adoptable
from vault.own_folder import META
from vault.soul import SOUL
from vault.strategy import LINES

OFFERS: dict[Adoptable, str] = {
    "soul": later("Your values, in SOUL.md and user-patterns.md, growing from your decisions"),
    "wiki": later("A wiki of what your sessions teach, added to at each close"),
    "map": later("A map of your projects, and of the lines that they serve"),
}
_NAME = re.compile(r"[^./\\:*?\"<>|#^\[\]%][^/\\:*?\"<>|#^\[\]%]{0,59}(?<![ .])")


def offered(workspace: Workspace) -> dict[Adoptable, str]:
    return {name: tr(words) for name, words in OFFERS.items() if name in workspace.layout.offers}


def adopt(workspace: Workspace, name: str) -> str:
    if name not in OFFERS:
        raise UsageError(
            tr("{text!r} is not one of the choices.", text=name),
            hint=tr("Choose from {choices}.", choices=", ".join(OFFERS)),
        )
    if name not in workspace.layout.offers:
        return tr("There is nothing to adopt: this vault's layout settles it, or you have already.")
    said = tr("Adopted: {name}", name=name)
    with workspace.all_or_nothing(said) as writer:
        # First, or with USER.md beside it SOUL.md would make this a Homie vault.
        writer.edit(GUEST_MARK, lambda document: guest_note.adopt(document, [name]))
        if name != "wiki":
            writer.create(*{"soul": (SOUL, "# SOUL\n"), "map": (LINES, "\n")}[name])
    return said


def name_folder(workspace: Workspace, name: str) -> str:
    """Only before it holds anything: links lead into it, and Obsidian can mend those."""
    tree, name = workspace.tree, name.strip().removesuffix("/")
    if workspace.layout.owns_meta:
        raise UsageError(tr("Life OS needs the folder to be _meta."), hint="")
    if not _NAME.fullmatch(name) or printable(name) != name:
        raise UsageError(
            tr("{name!r} cannot name the folder.", name=name),
            hint=tr("Give one name, with no slash and nothing that a link cannot hold."),
        )
    if name == tree.own_folder:
        return name
    if any(tree.walk(tree.own_folder)):
        raise UsageError(
            tr("{folder} is in use already.", folder=tree.own_folder),
            hint=tr("Rename it in Obsidian, which mends the links. It is found by its own note."),
        )
    if tree.has(name):
        raise UsageError(
            tr("{folder} is in use already.", folder=name), hint=tr("Choose a folder of its own.")
        )
    path = name + GUEST_MARK.removeprefix(META)
    workspace.writer(label=tr("Name the folder")).create(path, guest_note.guest_note())
    return name
