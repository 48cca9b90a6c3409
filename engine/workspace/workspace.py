"""One vault, as one user has it set up."""

import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from engine.workspace.errors import UsageError, UserError
from engine.workspace.folders import cache_folder, for_vault, made_private, state_folder
from engine.workspace.guards.privacy import Privacy
from engine.workspace.guards.provenance import Provenance, provenance_of
from engine.workspace.relocation import WHEREABOUTS, follow, note_whereabouts
from engine.workspace.settings import Settings, SyncSettings, load_settings
from engine.workspace.text import series, tr
from engine.workspace.theming import theme_named
from themes import Theme
from vault.errors import VaultError
from vault.fields import as_word
from vault.history import Hand, History
from vault.layouts import Layout, layout_of
from vault.projects import Project
from vault.tree import Tree
from vault.undo import undo
from vault.writer import Writer

if TYPE_CHECKING:
    from vault.index.index import Index

# Set for work that nobody set going just now, such as a timer's. A bare undo passes over it.
UNASKED = ContextVar("unasked", default=False)


class NoVaultError(UserError):
    def __init__(self) -> None:
        super().__init__(
            tr("No vault is set."),
            hint=tr(
                "Run `lifeos-tui` to set one up, `lifeos-tui init PATH`, or pass --vault PATH."
            ),
        )


@dataclass(frozen=True)
class Workspace:
    tree: Tree
    settings: Settings
    theme: Theme
    model: str | None
    state: Path
    cache: Path
    # Models chosen for this console alone, by role. None at all puts a role back on the default.
    roles: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    locality: str = ""

    def within(self, locality: str) -> "Workspace":
        return replace(self, locality=locality)

    def own_models(self, role: str) -> tuple[str, ...]:
        own = self.roles.get(role, self.settings.roles.get(role, ()))
        return (own,) if isinstance(own, str) else own

    def models_for(self, role: str) -> tuple[str, ...]:
        """In the order to try them. A role with its own never falls back on the default.

        It may have been put on a local model so that what it reads stays on this machine.
        """
        default = (self.model, *self.settings.fallbacks) if self.model else ()
        return tuple(dict.fromkeys(self.own_models(role) or default))

    @property
    def layout(self) -> Layout:
        # Asked afresh each time: a pull or a sync can turn an empty folder into a vault.
        return layout_of(self.tree)

    @cached_property
    def privacy(self) -> Privacy:
        owned = {name: each.notes for name, each in self.settings.localities.items()}
        private, here = self.settings.private, self.locality
        return Privacy(self.provenance, private, owned, here, lambda it: self.index.named(it))

    @property
    def provenance(self) -> Provenance:
        return provenance_of(self.tree.root, self.state)

    @property
    def roots(self) -> list[Path]:
        """Where the vault has been on this machine, the earliest first, and where it is."""
        return [*map(Path, WHEREABOUTS.read(self.state).former), self.tree.root]

    @property
    def sync(self) -> SyncSettings:
        found = filter(None, map(self.settings.sync_of, reversed(self.roots)))
        return next(found, SyncSettings())

    @property
    def backups(self) -> Path:
        # Under its first name, since a folder of the user's own is not moved with the vault.
        return self.settings.backups_of(self.roots[0] if self.settings.backups else self.tree.root)

    @property
    def index(self) -> "Index":
        from vault.index.index import Index  # a launch fills its panes without it

        return Index(self.tree, made_private(self.cache), lambda: self.layout.minor_notes())

    @property
    def history(self) -> History:
        return History(self.state / "history")

    def now(self) -> datetime:
        return datetime.now().astimezone(self.settings.zone)

    def today(self) -> date:
        return self.now().date()

    def moment(self, timestamp: float) -> datetime:
        """A timestamp on the user's clock."""
        return datetime.fromtimestamp(timestamp).astimezone(self.settings.zone)

    def projects(self) -> list[Project]:
        return self.layout.projects(lambda: self.index.projects())

    def project(self, name: str) -> Project:
        known = self.projects()
        for project in known:
            if as_word(name) in (as_word(project.id), as_word(project.name)):
                return project
        ids = series(project.id for project in known) or tr("none")
        raise UsageError(
            tr("There is no project {name!r}.", name=name),
            hint=tr("This vault's projects: {ids}.", ids=ids),
        )

    def project_for(self, name: str | None, text: str) -> Project | None:
        """The project named, else the one being worked in, else the only one `text` mentions."""
        if name:
            return self.project(name)
        known = self.projects()
        for project in known:
            if Path.cwd().is_relative_to(self.tree.root / project.folder):
                return project
        said = f"-{as_word(text)}-"
        named = [each for each in known if each.active and f"-{as_word(each.name)}-" in said]
        return named[0] if len(named) == 1 else None

    def writer(
        self,
        *,
        label: str,
        run: str | None = None,
        undoes: str | None = None,
        automatic: bool = False,
        origin: str = "",
        by: Hand = "",
    ) -> Writer:
        """A change that belongs to no run is a run of its own, and the user's unless `automatic`.

        What a run writes, and whatever is `automatic`, passes the inbound scan. It inherits from
        all that its `origin` was shown, which by default is the work that is under way.
        """
        made_private(self.history.folder)
        note_whereabouts(self.tree, self.state)
        scan = None
        if run or automatic:
            from engine.workspace.guards.writes import InboundScan  # not needed at launch

            scan = InboundScan(self, run or "")
        name = origin or (None if run or automatic else "")
        return Writer(
            self.layout,
            self.history,
            run=run or f"edit-{secrets.token_hex(6)}",
            label=label,
            undoes=undoes,
            scan=scan,
            by=by or ("unasked" if UNASKED.get() else ""),
            trace=None if undoes or by == "sync" else partial(self.provenance.wrote, name),
        )

    @contextmanager
    def all_or_nothing(
        self, label: str, *, automatic: bool = False, origin: str = ""
    ) -> Iterator[Writer]:
        """A writer for one change in several parts, which are taken back if a later one fails."""
        writer = self.writer(label=label, automatic=automatic, origin=origin)
        try:
            yield writer
        except Exception:
            for entry in self.history.entries():
                if entry.changes[0].run == writer.run:
                    undo(entry, self.tree, self.history, self.writer(label=label, undoes=entry.id))
            raise


def open_workspace(
    vault: Path | None = None,
    model: str | None = None,
    theme: str | None = None,
    *,
    state: Path | None = None,
    locality: str | None = None,
) -> Workspace:
    """Whatever is not given comes from the working directory, then from the settings.

    `state` keeps everything about the vault, its index too, in one folder of the caller's.
    """
    settings = load_settings()
    root = vault or _vault_around(Path.cwd()) or (settings.vault and Path(settings.vault))
    if not root:
        raise NoVaultError
    tree = Tree(root)
    usual = for_vault(state_folder(), tree.root) if state else follow(tree)
    return Workspace(
        tree,
        settings,
        theme_named(theme or settings.theme),
        model or settings.model,
        state or usual,
        state if state and state != usual else for_vault(cache_folder(), tree.root),
        locality=settings.locality_named(locality or settings.locality or "none"),
    )


def vault_meant(given: str | None) -> str | None:
    """`given`, with a saved name looked up. With none, the default if that is no plain folder."""
    settings = load_settings()
    default = settings.vault or ""
    if not given and (default in settings.vaults or is_address(default)):
        given = None if _vault_around(Path.cwd()) else default
    return given and settings.vaults.get(given, given)


def is_address(place: str) -> bool:
    """As for scp, a colon before any slash. But a folder that is really here is itself."""
    head = place.partition("/")[0]
    return ":" in head and head[1:3] != ":\\" and not os.path.isdir(place)  # noqa: PTH112


def _vault_around(folder: Path) -> Path | None:
    for candidate in (folder, *folder.parents):
        try:
            tree = Tree(candidate)
            if tree.has(".obsidian") or not layout_of(tree).writes_little:
                return candidate
        except VaultError:
            continue  # a parent that cannot be listed is nobody's vault
    return None
