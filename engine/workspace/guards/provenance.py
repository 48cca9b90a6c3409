"""The record of what each piece of work was shown, what it wrote, and how its sources last stood.

A piece of work is an *origin*: a run, or one job or summary in it. The record has paths and hashes,
and no text. This machine's is in the state folder, and those of the others come with the vault.
"""

import os
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from engine.workspace import state_file
from engine.workspace.folders import made_private
from engine.workspace.guards.signs import project_notes
from engine.workspace.guards.sketches import Sketch, sample, sketch
from vault.history import digest
from vault.layouts import layout_of
from vault.layouts.base import PROVENANCE
from vault.lists import is_list
from vault.notes import parse_note
from vault.sources import FIELD, sources_of
from vault.tree import Tree

FORMAT = 1
CLOCK_GRAIN = 2  # seconds, of the coarsest file system

ORIGIN = ContextVar("origin", default="")


class _Record(Struct, frozen=True, kw_only=True, tag_field="is"):
    format: int = FORMAT
    at: float = field(default_factory=time.time)


class Shown(_Record, frozen=True, kw_only=True, tag="shown"):
    """It leaves out whatever the origins that it names had been shown already."""

    origin: str
    notes: tuple[str, ...] = ()
    origins: tuple[str, ...] = ()


class Wrote(_Record, frozen=True, kw_only=True, tag="wrote"):
    origin: str
    path: str
    whole: bool  # if so, `lines` is a sample of the file. Otherwise it is each line that was added
    lines: tuple[Sketch, ...]


class Seen(_Record, frozen=True, kw_only=True, tag="seen"):
    path: str
    private: bool = False
    lines: tuple[Sketch, ...] = ()
    gone: bool = False
    moved: tuple[str, ...] = ()
    replaced: bool = False  # a private note was here, and this is another


Record = Shown | Wrote | Seen
_DECODER = msgspec.json.Decoder(Record)
_CURRENT = f'"format":{FORMAT},'.encode()


@contextmanager
def origin(name: str) -> Iterator[None]:
    """What is sent and written within belongs to this piece of work."""
    token = ORIGIN.set(name)
    try:
        yield
    finally:
        ORIGIN.reset(token)


def words_in(run: str) -> str:
    """The origin of the user's own words in a run, which follow its note and nothing else."""
    return f"{run}/words"


def saying(text: str) -> str:
    """The origin of a text that is passed on whole, such as a persona's mail."""
    return f"text-{digest(text.strip().encode(errors='replace'))[:16]}"


def dated_lines(file: Path) -> Iterator[tuple[float, bytes]]:
    """Each whole record in a file, as it is written, and its time."""
    for line in file.read_bytes().splitlines() if file.exists() else ():
        with suppress(*state_file.DAMAGE):
            yield _DECODER.decode(line).at, line


@lru_cache(maxsize=8)
def provenance_of(root: Path, state: Path) -> "Provenance":
    return Provenance(Tree(root), state)


class Provenance:
    def __init__(self, tree: Tree, state: Path) -> None:
        self.tree, self.file = tree, state / "provenance.jsonl"
        self.look_file = str(state / "provenance.looked")
        self.lock = threading.RLock()
        self.version = 0  # grows with every record
        self.notes: defaultdict[str, set[str]] = defaultdict(set)  # by origin
        self.parents: defaultdict[str, set[str]] = defaultdict(set)
        self.children: defaultdict[str, set[str]] = defaultdict(set)
        self.readers: defaultdict[str, dict[str, float]] = defaultdict(dict)  # by path, and when
        self.written: defaultdict[str, list[Wrote]] = defaultdict(list)
        self.seen: dict[str, Seen] = {}
        self.moved: defaultdict[str, set[str]] = defaultdict(set)
        self.moved_from: defaultdict[str, set[str]] = defaultdict(set)
        self.private_until: dict[str, float] = {}
        self.projects: dict[str, None] = {}  # the notes that may stand for a source's project
        self.inheritances: dict[object, Any] = {}  # what follows from all this, by the rules
        self._read_to: dict[str, int] = {}
        self._shared_at = 0

    def refresh(self) -> None:
        """Take in what other processes, and other machines, have added."""
        with self.lock:
            self._read(str(self.file))
            with suppress(FileNotFoundError, NotADirectoryError):
                folder = f"{self.tree.root}/{self.tree.own(PROVENANCE)}"
                if (stamp := os.stat(folder).st_mtime_ns) != self._shared_at:  # noqa: PTH116
                    for file in sorted(Path(folder).glob("*.jsonl")):
                        self._read(str(file))
                    self._shared_at = stamp

    def shown(
        self, name: str, notes: Iterable[str], origins: Iterable[str] = (), *, always: bool = False
    ) -> None:
        """With `always`, even that it was shown nothing is put on record."""
        with self.lock:
            self.refresh()
            parents = {*origins} - {name, ""} - self._ancestors({name})
            older = self._ancestors({it for each in parents for it in self.parents.get(each, ())})
            known = (self.notes.get(each, ()) for each in self._ancestors({name, *parents}))
            self.track(notes := {*notes})
            new = notes.difference(*known)
            parents -= self._ancestors(newest := parents - older) - newest
            if new or parents or (always and name not in self.notes):
                self.add(Shown(origin=name, notes=(*sorted(new),), origins=(*sorted(parents),)))

    def wrote(self, name: str | None, path: str, text: str, is_whole: bool) -> None:
        """The writer's trace. None names the work that is under way, and "" the user."""
        if path.endswith((".json", ".jsonl")):
            return
        with self.lock:
            self.refresh()
            if is_whole and FIELD in text:
                named = sources_of(parse_note(path, text.encode()), self.tree)
                self.track(each.places[0] for each in named if each.is_a_note)
            name = ORIGIN.get() if name is None else name
            is_whole = is_whole and not is_list(layout_of(self.tree), path)
            inherits = name in self.notes or name in self.parents
            # A whole file that inherits nothing still ends the claim of the one that it replaces.
            if text.strip() and (inherits or (is_whole and path in self.written)):
                each = (sketch(line) for line in text.split("\n"))
                lines = sample(text) if is_whole else (*dict.fromkeys(filter(None, each)),)
                self.add(Wrote(origin=name, path=path, whole=is_whole, lines=lines))
                if is_whole:
                    self.add(Seen(path=path, lines=lines))

    def track(self, paths: Iterable[str]) -> None:
        """From now on each is followed if it is renamed, and remembered if it is deleted."""
        for path in {*paths} - self.seen.keys():
            if note := self.tree.note(path):
                self.add(Seen(path=path, lines=sample(note.text)))

    def may_have_moved(self, paths: Iterable[str]) -> bool:
        """Whether a note that we know nothing of may be one that we wrote, under a new name."""
        return any(it in self.moved_from or self._is_newer_than_look(it) for it in paths)

    def last_look(self) -> float:
        """When every source was last found, or followed."""
        with suppress(OSError):
            return os.stat(self.look_file).st_mtime - CLOCK_GRAIN  # noqa: PTH116
        return 0

    def _is_newer_than_look(self, path: str) -> bool:
        with suppress(OSError, ValueError):
            file = f"{self.tree.root}/{self.tree.real(path)}"
            return bool(self.written) and os.stat(file).st_ctime >= self.last_look()  # noqa: PTH116
        return False

    def add(self, record: Record) -> None:
        with self.lock:
            made_private(self.file.parent)
            # The line end goes first, so that half a line from a crash cannot swallow this one.
            with open(self.file, "ab", opener=lambda it, flags: os.open(it, flags, 0o600)) as file:
                file.write(b"\n" + msgspec.json.encode(record) + b"\n")
                if isinstance(record, Wrote):  # it must not be lost while the note is not
                    file.flush()
                    os.fsync(file.fileno())
            self._read(str(self.file))

    def _ancestors(self, names: set[str]) -> set[str]:
        """With themselves."""
        found, latest = set(names), names
        while latest := {it for each in latest for it in self.parents.get(each, ())} - found:
            found |= latest
        return found

    def _read(self, file: str) -> None:
        start = self._read_to.get(file, 0)
        try:
            if (size := os.stat(file).st_size) == start:  # noqa: PTH116
                return
        except FileNotFoundError:
            return
        with open(file, "rb") as lines:  # noqa: PTH123
            lines.seek(start := start if start < size else 0)
            whole, _, _ = lines.read().rpartition(b"\n")
        for line in filter(None, whole.split(b"\n")):
            with suppress(*state_file.DAMAGE):  # half a line, of a write that then never happened
                if _CURRENT not in line:
                    state_file.check(line, FORMAT, file)
                self._take(_DECODER.decode(line))
        self._read_to[file] = start + len(whole) + bool(whole)

    def _take(self, record: Record) -> None:
        """In any order, and any number of times."""
        self.version += 1
        match record:
            case Shown():
                self.notes[record.origin].update(record.notes)
                self.parents[record.origin].update(record.origins)
                for parent in record.origins:
                    self.children[parent].add(record.origin)
                for path in record.notes:
                    self.readers[path].setdefault(record.origin, record.at)
            case Wrote() if record not in self.written[record.path]:
                self.written[record.path].append(record)
            case Seen(path=path):
                self.projects.update(dict.fromkeys(project_notes(path)))
                if record.at >= self.seen.get(path, record).at:
                    self.seen[path] = record
                if record.replaced:
                    self.private_until[path] = max(record.at, self.private_until.get(path, 0))
                for to in record.moved:
                    self.moved[path].add(to)
                    self.moved_from[to].add(path)
