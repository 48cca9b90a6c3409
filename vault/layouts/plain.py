"""Somebody's own Markdown folder, in which we are a guest."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from vault import guest_note
from vault.conventions import INBOXES, folders_named
from vault.errors import VaultError
from vault.layouts.base import Adoptable, Kind, Layout
from vault.own_folder import META
from vault.projects import Project, found_in

LINES = f"{META}/strategic-lines.md"


class Plain(Layout):
    name = "plain Markdown"
    writes_little = True

    @cached_property
    def offers(self) -> frozenset[Adoptable]:  # type: ignore[override]
        has = self.tree.has
        kept: dict[Adoptable, bool] = {"soul": has("SOUL.md"), "map": has(LINES)}
        kept["wiki"] = "wiki" in guest_note.adopted(self.tree)
        return frozenset(name for name, is_kept in kept.items() if not is_kept)

    @cached_property
    def keeps(self) -> frozenset[Kind]:  # type: ignore[override]
        kinds: dict[Adoptable, Kind] = {"wiki": "wiki", "map": "projects"}
        return frozenset({"soul", *(it for name, it in kinds.items() if name not in self.offers)})

    def inbox(self) -> str:
        return (*folders_named(self.tree, INBOXES, self.tree.own_folder), self.captures)[0]

    def projects(self, declared: Callable[[], list[str]]) -> list[Project]:
        with suppress(VaultError):  # `status` says what cannot be read
            return found_in(self.tree, declared())
        return []

    def minor_notes(self) -> str:
        # What is in these is the owner's own words.
        return rf"{re.escape(self.tree.own_folder)}/(?!cards/|inbox/to-process/|tasks/)"
