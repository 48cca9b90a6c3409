"""How each of the four systems arranges its vault."""

import re
from collections.abc import Callable, Iterator
from datetime import tzinfo
from posixpath import dirname

from vault.guest_note import GUEST_MARK, adopted
from vault.layouts.base import Concepts, Layout, Shelf, ThreadSource
from vault.notes import Note
from vault.own_folder import META
from vault.projects import Project
from vault.records import CONCEPTS, projects, tasks
from vault.threads.base import ThreadList
from vault.threads.companion import Companion
from vault.tree import Tree


class LifeOS(Layout):
    name = "Life OS"
    keeps = frozenset({"projects", "sessions", "soul", "wiki"})
    owns_meta = True
    captures = "inbox"
    concepts = Concepts(CONCEPTS, f"{CONCEPTS}/INDEX.md", dated_by=("last_activated", "created"))

    @classmethod
    def fits(cls, tree: Tree) -> bool:
        return tree.has(META) and tree.has("projects") and not tree.has(GUEST_MARK)

    def projects(self, declared: Callable[[], list[str]]) -> list[Project]:
        return projects(self.tree)

    def task_notes(self) -> list[Note]:
        return tasks(self.tree)


class Aethrom(Layout):
    name = "aethrom"
    captures = "📥 000-Inbox/Dump"
    imports = daily = "daily"
    daily_headings = ("Sessions",)
    loads_concept_index = True
    shelf = Shelf(
        "knowledge/",
        "knowledge/index.md",
        "knowledge/log.md",
        archive="📦 900-Archive",
        as_articles=True,
        their_state=".claude/hooks/.state/compile-state.json",
    )
    concepts = Concepts(
        "knowledge/concepts",
        "knowledge/index.md",
        dated_by=("updated", "created"),
        inner_folders=("knowledge/concepts/", "knowledge/connections/"),
    )

    @classmethod
    def fits(cls, tree: Tree) -> bool:
        return tree.has(".aethrom-version") or bool(_threads_file(tree))

    def companion_folder(self) -> str:
        return dirname(self.thread_list()[0])

    def conformed(self, text: str) -> str:
        # The vault's own backup refuses to commit an em dash.
        return re.sub(" ?— ?", " - ", text)

    def thread_list(self) -> tuple[str, ThreadList]:
        path = _threads_file(self.tree)
        return (path, Companion()) if path else super().thread_list()

    def thread_sources(self, zone: tzinfo | None) -> Iterator[ThreadSource]:
        if path := _threads_file(self.tree):
            yield self.tree.note(path), Companion(zone)
        yield from super().thread_sources(zone)


class Homie(Layout):
    name = "Homie"
    keeps = frozenset()  # its SOUL.md describes the assistant, not the owner
    weekly = "weekly/%G-W%V.md"
    daily = "daily"
    daily_headings = ("Sessions", "Heartbeats", "Memory Maintenance")
    agents_root = ""
    keeps_identity_at_root = True
    shelf = Shelf("", "concepts/INDEX.md", "LOG.md", "raw", "_archive", upper_case=True)
    concepts = Concepts(
        "concepts",
        "concepts/INDEX.md",
        dated_by=("date",),
        inner_folders=("concepts/", "connections/"),
    )
    # Identity files are free in form, originals are never changed, and the rest is generated.
    _FREE_FORM = re.compile(
        rf"(SOUL|USER|SELF|MEMORY|GOALS|HEARTBEAT|HABITS|SCHEMA|LOG|(concepts/)?INDEX)\.md"
        rf"|(daily|teams|_dashboards|raw|{META})/.*|concepts/BUILD-LOG.*"
    )

    @classmethod
    def fits(cls, tree: Tree) -> bool:
        return (
            tree.has("SOUL.md")
            and (tree.has("USER.md") or tree.has("MEMORY.md"))
            and "soul" not in adopted(tree)
        )

    def profile_paths(self) -> list[str]:
        return ["USER.md", "GOALS.md"]

    def required_fields(self, path: str) -> tuple[str, ...]:
        return () if self._FREE_FORM.fullmatch(path) else ("tags", "date")

    def shared_lock(self, path: str) -> str | None:
        is_shared = path in ("WORKING.md", "LOG.md") or path.startswith("daily/")
        return f"{path}.lock" if is_shared else None


class LifeOSMemory(Layout):
    name = "lifeos-memory"
    concepts = Concepts("cards", "MEMORY.md")
    handoffs = "handoff"
    daily, note_per_log_entry = "daily", True
    cards, card_index = "cards", "MEMORY.md"
    loads_concept_index = True

    @classmethod
    def fits(cls, tree: Tree) -> bool:
        return tree.has("MEMORY.md") and (tree.has("cards") or tree.has("handoff"))


def _threads_file(tree: Tree) -> str | None:
    companions = (name for name in tree.folders("") if name.startswith("🔮 850-"))
    return next((f"{name}/Threads.md" for name in companions), None)
