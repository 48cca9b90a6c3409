"""A plain Markdown folder, and the defaults that other layouts refine."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import chain
from typing import ClassVar, Literal

from vault.errors import VaultError
from vault.notes import Note, Problem
from vault.threads.base import Found, ThreadFile, ThreadList
from vault.threads.decisions import Review, reviewable
from vault.threads.handoff import Handoff
from vault.threads.lifeos import ReviewQueue
from vault.threads.working import WORKING, Working
from vault.tree import Tree

# A record that a layout has no place for goes to its Life OS path.
META = "_meta"
REPORTS = f"{META}/eval-history"
DECISIONS = f"{META}/decisions"
TASKS = f"{META}/tasks"
NOTES = f"{META}/notes"
OUTBOX = f"{META}/outbox"
RUNTIME = f"{META}/runtime"
JOURNAL = f"{META}/journal"
ARCHIVES = f"{META}/snapshots"
PROVENANCE = f"{META}/provenance"
INBOX = f"{META}/inbox"
TO_PROCESS = f"{INBOX}/to-process"
VIOLATIONS = f"{META}/compliance/violations.md"
# Marks a `_meta/` of our making. Without it, a folder with `projects/` would turn into Life OS.
GUEST_MARK = f"{META}/about-this-folder.md"

Kind = Literal["projects", "sessions", "soul", "wiki"]
ThreadSource = tuple[Note | None, ThreadFile]


@dataclass(frozen=True, slots=True)
class Concepts:
    """Where a layout keeps its compiled pages, and what it expects of them."""

    folder: str
    index: str
    dated_by: tuple[str, ...] = ()  # none, if its pages do not go stale
    # Links from these folders do not save a page from being an orphan. Empty if none can be.
    inner_folders: tuple[str, ...] = ()


class Layout:
    name: ClassVar[str] = "plain Markdown"
    keeps: ClassVar[frozenset[Kind]] = frozenset({"soul"})
    owns_meta: ClassVar[bool] = False
    concepts: ClassVar[Concepts | None] = None
    captures: ClassVar[str] = TO_PROCESS
    imports: ClassVar[str] = f"{META}/daily"
    working: ClassVar[Working] = Working()
    handoffs: ClassVar[str] = f"{META}/handoff"
    weekly: ClassVar[str] = f"{JOURNAL}/%Y-%m-%d-review-week.md"  # for strftime

    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    @classmethod
    def fits(cls, tree: Tree) -> bool:
        return True

    def profile_paths(self) -> list[str]:
        """The notes that describe the vault's owner."""
        return ["USER.md"]

    def required_fields(self, path: str) -> tuple[str, ...]:
        return ()

    def conformed(self, text: str) -> str:
        """New text, as this layout's own tools can accept it."""
        return text

    def shared_lock(self, path: str) -> str | None:
        """The lock file that this layout's own tools take before they write `path`."""
        return None

    def thread_list(self) -> tuple[str, ThreadList]:
        """Where a new thread goes."""
        return WORKING, self.working

    def thread_sources(self) -> Iterator[ThreadSource]:
        yield self.tree.note(WORKING), self.working
        yield self.tree.note(f"{META}/review-queue.md"), ReviewQueue()
        yield from ((note, Handoff()) for note in self.tree.notes(self.handoffs))

    def decision_folders(self) -> list[str]:
        # Outside Life OS, `projects` may be anything, such as a link to somebody's source code.
        with suppress(VaultError):
            return [DECISIONS, *(f"{each}/decisions" for each in self.tree.folders("projects"))]
        return [DECISIONS]

    def threads(self, today: date) -> Found:
        reviews = ((each, Review(today)) for each in reviewable(self.tree, self.decision_folders()))
        for note, holder in chain(self.thread_sources(), reviews):
            if note:
                yield from holder.read(note)
                if note.problem:
                    yield Problem(note.path, note.problem)
