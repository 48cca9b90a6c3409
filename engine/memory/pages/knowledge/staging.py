"""The only way from a compile into the vault: paths are checked first, then written one by one."""

import posixpath
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from engine.workspace.errors import UserError
from engine.workspace.text import one_line, tr
from vault.document import Document
from vault.errors import ChangedError, VaultError
from vault.history import digest
from vault.layouts.base import Shelf
from vault.tree import Tree, is_note
from vault.writer import Writer


class RejectedError(UserError):
    def __init__(self, path: str, *, hint: str) -> None:
        super().__init__(
            tr(
                "Nothing was compiled, because it would have changed {path}, which is not a page.",
                path=one_line(path, 100),
            ),
            hint=hint,
        )


@dataclass
class StagedPages:
    tree: Tree
    shelf: Shelf
    writer: Writer
    read: dict[str, str | None]  # each page's digest, from before the model was asked
    refused: dict[str, VaultError] = field(default_factory=dict)

    @classmethod
    def open(cls, tree: Tree, shelf: Shelf, writer: Writer) -> "StagedPages":
        files = (each for top in (shelf.concepts, shelf.connections) for each in tree.walk(top))
        pages = [
            path for path, entry in files if is_note(path) and entry.is_file(follow_symlinks=False)
        ]
        return cls(tree, shelf, writer, {path: tree.digest(path) for path in pages})

    def check(self, paths: Iterable[str]) -> None:
        """Raise unless each is the index, the log or a page, and is an ordinary file or none."""
        shelf = self.shelf
        folders = (f"{shelf.concepts}/", f"{shelf.connections}/")
        for path in paths:
            is_page = (
                path.startswith(folders) and is_note(path) and posixpath.normpath(path) == path
            )
            file = self.tree.root / self.tree.real(path)
            if (
                not (is_page or path in (shelf.index, shelf.log))
                or self.tree.locate(path) != file
                or (file.exists() and not file.is_file())
            ):
                hint = tr("Put an ordinary file in place of the link or the folder.")
                raise RejectedError(path, hint=hint)

    def promote(self, path: str, change: Callable[[Document], None], template: str = "") -> bool:
        """Whether the page now has the change. One that is refused does not stop the others."""

        def if_untouched(page: Document) -> str:
            if self.tree.digest(path) != self.read.get(path):
                raise ChangedError(path)
            change(page)
            return digest(bytes(page))

        try:
            self.read[path] = self.writer.edit(path, if_untouched, template=template)
        except VaultError as error:
            self.refused[path] = error
        return path not in self.refused
