"""What of the vault a coding agent is told. By default, only what belongs to its own project."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from engine.workspace.workspace import Workspace
from vault.fields import as_word

_HOMES = ("projects", "areas")


@dataclass(frozen=True)
class ProjectScope:
    project: str
    whole_vault: bool = False

    @classmethod
    def of(cls, workspace: Workspace, folder: Path, *, whole_vault: bool = False) -> "ProjectScope":
        """The vault's project of that name if there is one, so that both share a handoff.

        Only by its whole name: `employer-shop` is not the project Shop.
        """
        name = as_word(folder.name)
        known = (it for it in workspace.projects() if name in (as_word(it.id), as_word(it.name)))
        return cls(next((it.id for it in known), folder.name), whole_vault)

    def globs(self, workspace: Workspace) -> list[str]:
        """The project's folder or its one note, and the handoff of its sessions."""
        if self.whole_vault:
            return ["*"]
        tree, name = workspace.tree, as_word(self.project)
        homes = [it for it in tree.folders("") if as_word(it).rpartition("-")[2] in _HOMES]
        found = (path for home in homes for path in (*tree.folders(home), *tree.files(home)))
        own = [it for it in found if as_word(it.rpartition("/")[2].removesuffix(".md")) == name]
        own.append(workspace.layout.handoff_for(self.project))
        paths = (re.sub(r"[*?\[]", r"[\g<0>]", it) for it in own if name)
        return [glob for it in paths for glob in (it, f"{it}/*")]

    def holds(self, workspace: Workspace, paths: Iterable[str]) -> set[str]:
        globs = self.globs(workspace)
        return {path for path in paths if any(fnmatchcase(path, it) for it in globs)}
