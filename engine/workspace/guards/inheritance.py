"""Which pieces of work have been shown something that is now private, or belongs to a locality."""

import os
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from posixpath import basename

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from engine.workspace import state_file
from engine.workspace.guards.lineage import Facts, facts_at, stamp_of
from engine.workspace.guards.provenance import Provenance, Seen, Wrote
from engine.workspace.guards.sketches import sample, share_in
from vault.atomic import write_private
from vault.history import digest
from vault.notes import Note
from vault.tree import is_note

PRIVATE = "*"  # among marks. The others are localities, which cannot have this name
MANY = 200  # sources. With more, they are looked at no oftener than once in REST, but for the gate
REST = 1  # seconds
SAME_NOTE = 0.5  # of the sampled lines

Marks = frozenset[str]
NONE: Marks = frozenset()


class _Verdict(Struct, frozen=True, array_like=True):
    stamp: tuple[int, ...]  # empty, if there is no such file
    marks: Marks
    names_a_project: bool  # so its marks can change while it does not


class Inheritance:
    def __init__(
        self, provenance: Provenance, judge: Callable[[Facts], Marks], rules: Callable[[], object]
    ) -> None:
        """`rules` changes whenever `judge` might answer otherwise about a file that has not."""
        self.provenance, self._judge, self._rules = provenance, judge, rules
        self._judged: dict[str, _Verdict] = {}
        self._marks: dict[str, Marks] = {}  # by origin
        self._rules_were = ""
        self._version, self._looked = -1, 0.0
        self._held = threading.local()

    def marks(self, origins: Iterable[str]) -> Marks:
        return NONE.union(*(self._marks.get(each, NONE) for each in origins))

    def writes(self, path: str) -> list[Wrote]:
        """Under its earlier names too. Of those that wrote all of it, only the last counts."""
        written, moved = self.provenance.written, self.provenance.moved_from
        if path not in written and path not in moved:
            return []
        found = [it for name in _reached(path, moved) for it in written.get(name, ())]
        wholes = sorted((each for each in found if each.whole), key=lambda each: each.at)
        return [each for each in found if not each.whole] + wholes[-1:]

    def of_file(self, path: str) -> Marks:
        """What a whole file inherits, unless another has since taken its name."""
        for each in self.writes(path):
            if each.whole and (marks := self._marks.get(each.origin)):
                note = self.provenance.tree.note(path)
                return marks if note and share_in(each.lines, note.text) else NONE
        return NONE

    @contextmanager
    def one_look(self) -> Iterator[None]:
        """For judging many notes together, or each of them would look at every source again."""
        is_outermost = not hasattr(self._held, "has_looked")
        self._held.has_looked = getattr(self._held, "has_looked", False)
        try:
            yield
        finally:
            if is_outermost:
                del self._held.has_looked

    def look(self, *, now: bool = False) -> None:
        """At every source as it stands, and note what has become of each."""
        record, has_looked = self.provenance, getattr(self._held, "has_looked", None)
        if has_looked and not now and record.version == self._version:
            return
        with record.lock:
            record.refresh()
            began, changed = time.time(), record.version != self._version
            if now or changed or len(record.seen) <= MANY or not 0 <= began - self._looked < REST:
                changed |= self._judge_sources(began)
                self._looked = began
            if changed:
                self._version, self._marks = record.version, self._inherited()
        if has_looked is not None:
            self._held.has_looked = True

    def _judge_sources(self, began: float) -> bool:
        record, changed = self.provenance, False
        if not (pending := list(record.seen)):
            return False
        if (rules := digest(ascii(self._rules()).encode())) != self._rules_were:
            self._judged, self._rules_were, changed = self._recalled(rules), rules, True
        is_stale = False
        while pending:
            is_stale |= any([self._judge_source(path) for path in pending])  # noqa: C419
            lost = (record.seen[path] for path in pending if not self._judged[path].stamp)
            missing = [seen for seen in lost if not seen.gone]
            pending = self._follow(missing) if missing else []
        with suppress(OSError):
            if is_stale:
                write_private(Path(record.look_file), msgspec.msgpack.encode((rules, self._judged)))
            os.utime(record.look_file, (began, began))
        return changed or is_stale

    def _judge_source(self, path: str) -> bool:
        """Whether anything about it has changed."""
        tree, before = self.provenance.tree, self._judged.get(path)
        stamp = stamp_of(path, tree)
        if before and before.stamp == stamp and not before.names_a_project:
            return False
        facts = facts_at(path, tree)
        marks = self._judge(facts) if facts else NONE
        self._judged[path] = now = _Verdict(stamp, marks, bool(facts and facts.projects))
        if facts and now != before:
            self._note(self.provenance.seen[path], PRIVATE in marks)
        return now != before

    def _recalled(self, rules: str) -> dict[str, _Verdict]:
        """From the last look by any process, or each would begin by reading every source."""
        with suppress(OSError, *state_file.DAMAGE):
            data = Path(self.provenance.look_file).read_bytes()
            were, judged = msgspec.msgpack.decode(data, type=tuple[str, dict[str, _Verdict]])
            if were == rules:
                return dict(judged)
        return {}

    def _note(self, seen: Seen, private: bool) -> None:
        record = self.provenance
        with suppress(OSError):
            if (
                private == seen.private
                and not seen.gone
                and record.tree.modified(seen.path) < seen.at
            ):
                return
        text = (record.tree.note(seen.path) or Note(seen.path)).text
        share = share_in(seen.lines, text)
        if private != seen.private or seen.gone or share < 1 or (not seen.lines and sample(text)):
            replaced = seen.private and not private and share < SAME_NOTE
            now, lines = max(time.time(), seen.at), sample(text)
            record.add(
                Seen(path=seen.path, private=private, lines=lines, replaced=replaced, at=now)
            )

    def _follow(self, missing: list[Seen]) -> list[str]:
        """Note where each has gone, and return those places."""
        record, since = self.provenance, self.provenance.last_look()
        names, candidates = {basename(each.path) for each in missing}, {}
        for path, entry in record.tree.walk("", lambda *_: None):
            with suppress(OSError):
                # Renaming a file changes its time, and renaming its folder leaves it its name.
                is_likely = basename(path) in names or entry.stat().st_ctime >= since
                if is_likely and is_note(path) and (note := record.tree.note(path, entry)):
                    candidates[path] = note.text
        found = []
        for seen in missing:
            moved = [
                path
                for path, text in candidates.items()
                if (seen.lines and share_in(seen.lines, text) >= SAME_NOTE)
                and (path not in record.seen or record.seen[path].at >= since)
            ]
            record.track(moved)
            now = max(time.time(), seen.at)
            record.add(replace(seen, gone=True, moved=tuple(moved), replaced=False, at=now))
            found += moved
        return found

    def of_source(self, path: str) -> Marks:
        """Wherever it has gone. One that was private when it was last seen stays so."""
        record, marks = self.provenance, NONE
        for name in _reached(path, record.moved):
            marks |= self._judged[name].marks if name in self._judged else NONE
            if (seen := record.seen.get(name)) and seen.gone and seen.private:
                marks |= {PRIVATE}
        return marks

    def _inherited(self) -> dict[str, Marks]:
        record = self.provenance
        marked: defaultdict[str, set[str]] = defaultdict(set)  # origins, by mark
        for path, readers in record.readers.items():
            for mark in self.of_source(path):
                marked[mark].update(readers)
        for path, until in record.private_until.items():
            readers = record.readers.get(path, {})
            marked[PRIVATE].update(name for name, at in readers.items() if at < until)
        found: dict[str, Marks] = {}
        for mark, origins in marked.items():
            latest = set(origins)
            while (
                latest := {it for each in latest for it in record.children.get(each, ())} - origins
            ):
                origins |= latest
            found.update({name: found.get(name, NONE) | {mark} for name in origins})
        return found


def _reached(path: str, moves: dict[str, set[str]]) -> Iterator[str]:
    """Itself first."""
    found, pending = {path}, [path]
    while pending:
        yield (name := pending.pop())
        if name in moves:
            pending += moves[name] - found
            found |= moves[name]
