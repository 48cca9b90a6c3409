"""What every layout must say, with the defaults that each refines."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from datetime import date, tzinfo
from itertools import chain
from typing import ClassVar, Literal

from vault.daily_notes import daily_notes
from vault.errors import VaultError
from vault.markdown import slug
from vault.notes import Note, Problem
from vault.own_folder import META
from vault.projects import Project
from vault.threads.base import Found, ThreadFile, ThreadList
from vault.threads.decisions import ReviewThreads, reviewable
from vault.threads.handoff import HandoffThreads
from vault.threads.lifeos import ReviewQueue, TaskThreads
from vault.threads.working import WORKING, Working
from vault.tree import Tree

# A record that a layout has no place for goes to its Life OS path.
REPORTS = f"{META}/eval-history"
DECISIONS = f"{META}/decisions"
TASKS = f"{META}/tasks"
BUDGET = f"{META}/budget"
NOTES = f"{META}/notes"
OUTBOX = f"{META}/outbox"
RUNTIME = f"{META}/runtime"
JOURNAL = f"{META}/journal"
ARCHIVES = f"{META}/snapshots"
PROVENANCE = f"{META}/provenance"
INBOX = f"{META}/inbox"
TO_PROCESS = f"{INBOX}/to-process"
VIOLATIONS = f"{META}/compliance/violations.md"

Kind = Literal["projects", "sessions", "soul", "wiki"]
Adoptable = Literal["soul", "wiki", "map"]
ThreadSource = tuple[Note | None, ThreadFile]


@dataclass(frozen=True, slots=True)
class Concepts:
    """Where a layout keeps its compiled pages, and what it expects of them."""

    folder: str
    index: str
    dated_by: tuple[str, ...] = ()  # none, if its pages do not go stale
    # Links from these folders do not save a page from being an orphan. Empty if none can be.
    inner_folders: tuple[str, ...] = ()


# A page with one of these names would be taken for its folder's index or log.
_RESERVED = ("index", "log", "schema", "readme", "synapses-index", "obsidian-setup")


@dataclass(frozen=True, slots=True)
class Shelf:
    """Where a layout keeps sources, and the pages that are compiled from them."""

    root: str  # of `concepts/` and `connections/`
    index: str
    log: str
    raw: str = f"{META}/raw"
    archive: str = f"{META}/_archive"
    prefix: str = ""  # of a page's file name
    upper_case: bool = False
    # aethrom's form: claims under Key Points, and a table for an index. Otherwise Homie's.
    as_articles: bool = False
    their_state: str = ""  # where the layout's own compiler lists the logs that it has read
    own: str = META

    def in_vault(self, tree: Tree) -> "Shelf":
        root, index, log, raw, archive = map(tree.own, astuple(self)[:5])
        return replace(
            self, root=root, index=index, log=log, raw=raw, archive=archive, own=tree.own_folder
        )

    @property
    def concepts(self) -> str:
        return f"{self.root}concepts"

    @property
    def connections(self) -> str:
        return f"{self.root}connections"

    @property
    def archived_concepts(self) -> str:
        return f"{self.archive}/{self.target(self.concepts)}"

    @property
    def rules(self) -> Concepts:
        inner = (f"{self.concepts}/", f"{self.connections}/")
        return Concepts(self.concepts, self.index, ("updated", "date", "created"), inner)

    def path_for(self, name: str) -> str:
        stem = self.prefix + slug(name.replace("++", " plus plus").replace("#", " sharp"))
        stem = f"about-{stem}" if stem.startswith("build-log") or stem in _RESERVED else stem
        return f"{self.concepts}/{stem.upper() if self.upper_case else stem}.md"

    def target(self, path: str) -> str:
        """What a link calls a page. Its path in the archive ends the same way, so links survive."""
        return path.removeprefix(f"{self.own}/").removesuffix(".md")

    def archived(self, path: str) -> str:
        return f"{self.archive}/{self.target(path)}.md"


_PLACES = (
    "captures",
    "imports",
    "handoffs",
    "weekly",
    "daily",
    "cards",
    "card_index",
    "agents_root",
)


class Layout:
    name: ClassVar[str]
    keeps: frozenset[Kind] = frozenset({"soul"})
    offers: frozenset[Adoptable] = frozenset()  # that it will keep once the owner agrees
    # No trail, index or empty report goes into the vault, since no other program expects one.
    writes_little: ClassVar[bool] = False
    owns_meta: ClassVar[bool] = False
    concepts: ClassVar[Concepts | None] = None
    captures: str = TO_PROCESS
    imports: str = f"{META}/daily"
    handoffs: str = f"{META}/handoff"
    weekly: str = f"{JOURNAL}/%Y-%m-%d-review-week.md"  # for strftime
    daily: str = f"{META}/daily"
    daily_headings: ClassVar[tuple[str, ...]] = ()  # that a new daily log opens with
    note_per_log_entry: ClassVar[bool] = False
    cards: str = f"{META}/cards"
    card_index: str = f"{META}/cards/INDEX.md"
    agents_root: str = f"{META}/"  # of `agents` and `teams`
    keeps_identity_at_root: ClassVar[bool] = False  # MEMORY.md and its like, which are sent whole
    loads_concept_index: ClassVar[bool] = False  # its own tools do, into every session
    # Not `_meta/concepts/`: Life OS counts mentions there, and retires a node by rules of its own.
    # With no prefix, `[[bakery]]` could come to mean our page and not the note it meant before.
    shelf: Shelf = Shelf(
        f"{META}/knowledge/",
        f"{META}/knowledge/index.md",
        f"{META}/knowledge/log.md",
        prefix="about-",
    )

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        if tree.own_folder != META:
            for name in _PLACES:
                setattr(self, name, tree.own(getattr(self, name)))
            self.shelf = self.shelf.in_vault(tree)
        else:  # these alone may have another name
            self.card_index = tree.own(self.card_index)
            index, log = map(tree.own, (self.shelf.index, self.shelf.log))
            self.shelf = replace(self.shelf, index=index, log=log)

    @classmethod
    def fits(cls, tree: Tree) -> bool:
        return True

    def inbox(self) -> str:
        """Where a capture goes."""
        return self.captures

    def projects(self, declared: Callable[[], list[str]]) -> list[Project]:
        """`declared` gives the notes that call themselves one."""
        return []

    def minor_notes(self) -> str:
        """A pattern for the paths that give way to the owner's own in a search."""
        return ""

    def log_name(self, folder: str, day: date) -> str:
        """Not the bare date where a daily note of the owner's has that name."""
        if folder.startswith(f"{self.tree.own_folder}/") and not self.tree.has(
            f"{folder}/{day}.md"
        ):
            with suppress(VaultError):
                if not self.writes_little and not daily_notes(self.tree).is_known:
                    return str(day)
            return f"{day}-log"
        return str(day)

    def handoff_for(self, project: str, ending: str = "") -> str:
        """One that is confined has an `ending`, and goes where no other program reads."""
        folder = self.tree.own(f"{META}/handoff") if ending else self.handoffs
        path = f"{folder}/{slug(project)}{ending}.md"
        is_named_apart = self.writes_little and not (ending or self.tree.has(path))
        return f"{folder}/{slug(project)}-handoff.md" if is_named_apart else path

    def profile_paths(self) -> list[str]:
        """The notes that describe the vault's owner."""
        return ["USER.md"]

    def companion_folder(self) -> str | None:
        """Where an assistant's own rules and journal are kept, in a layout that has them."""
        return None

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
        return WORKING, Working()

    def task_notes(self) -> list[Note]:
        return self.tree.notes(TASKS)

    def thread_sources(self, zone: tzinfo | None) -> Iterator[ThreadSource]:
        yield self.tree.note(WORKING), Working(zone)
        yield from ((note, TaskThreads(zone)) for note in self.task_notes())
        yield self.tree.note(f"{META}/review-queue.md"), ReviewQueue()
        yield from ((note, HandoffThreads()) for note in self.tree.notes(self.handoffs))

    def decision_folders(self) -> list[str]:
        # Outside Life OS, `projects` may be anything, such as a link to somebody's source code.
        with suppress(VaultError):
            return [DECISIONS, *(f"{each}/decisions" for each in self.tree.folders("projects"))]
        return [DECISIONS]

    def threads(self, today: date, zone: tzinfo | None) -> Found:
        """All but checkbox tasks, which may be in any note and so come from the index."""
        reviews = (
            (each, ReviewThreads(today)) for each in reviewable(self.tree, self.decision_folders())
        )
        for note, holder in chain(self.thread_sources(zone), reviews):
            if note:
                yield from holder.read(note)
                if note.problem:
                    yield Problem(note.path, note.problem)
