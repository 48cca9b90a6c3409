"""The files that later requests take on trust, and so the ones that the inbound scan guards."""

from typing import Protocol

from vault.errors import VaultError
from vault.layouts import Layout
from vault.links import folded
from vault.own_folder import META

_IDENTITY = {
    *("soul.md", "user.md", "self.md", "core.md", "goals.md", "user-patterns.md"),
    "memory.md",  # also the index of the cards
}
_FOLDERS = (
    "wiki/",
    "cards/",
    "teams/team-",
    f"{META}/teams/",
    *(f"{META}/{it}/" for it in ("wiki", "cards", "concepts", "methods", "knowledge")),
)
# Compiled from notes that are trusted already, some of them typed by their owner.
_COMPILED = (f"{META}/concepts/index.md", f"{META}/concepts/synapses-index.md")


class BlockedError(VaultError):
    """The scan refused a write. Trying again would only be refused again."""

    def __init__(self, message: str, *, hint: str, detail: str) -> None:
        super().__init__(message, hint=hint)
        self.detail = detail  # for the violations log


class Scan(Protocol):
    def check(self, path: str, added: str) -> None:
        """Raises `BlockedError`."""

    def log(self, error: BlockedError) -> None:
        """Called once the writer has let go of its lock."""


def is_trusted(layout: Layout, path: str) -> bool:
    """By its name or by where it really is, since either may be a link."""
    tree, concepts = layout.tree, layout.concepts
    own = (f"{concepts.folder}/", concepts.index, *concepts.inner_folders) if concepts else ()
    return any(
        each.rpartition("/")[2] in _IDENTITY
        or each.startswith((*_FOLDERS, *(folded(tree.usual(it)) for it in own)))
        for each in map(folded, (tree.usual(path), tree.usual(tree.target(path))))
        if each not in _COMPILED
    )


def added(before: bytes | None, after: bytes) -> str:
    """The lines that are new or changed."""

    def lines(data: bytes) -> list[str]:
        return data.decode("utf-8-sig", errors="replace").splitlines()

    old = set(lines(before or b""))
    return "\n".join(line for line in lines(after) if line not in old)
