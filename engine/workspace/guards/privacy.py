"""Which notes a model may not see: the private ones, and those of another locality."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from engine.workspace.guards import signs
from engine.workspace.guards.globs import matches, relative
from engine.workspace.guards.inheritance import NONE, PRIVATE, Inheritance, Marks
from engine.workspace.guards.lineage import Facts, facts_at, facts_of, lineage
from engine.workspace.guards.provenance import Provenance
from vault import frontmatter, sources
from vault.errors import VaultError
from vault.marker import Marker, read_marker
from vault.notes import Note
from vault.sources import Source
from vault.tree import Tree


@dataclass(frozen=True)
class PrivacyRules:
    """This machine's settings. The vault's own file may add to them."""

    private: tuple[str, ...]
    localities: tuple[tuple[str, tuple[str, ...]], ...]


class Privacy:
    """`hides` answers "may a model see it here?". What is written asks `is_private` or `marks`."""

    def __init__(
        self,
        provenance: Provenance,
        private: Iterable[str] = (),
        owned: Mapping[str, Iterable[str]] | None = None,
        here: str = "",
        namesakes: Callable[[str], Iterable[str]] = lambda _: (),
    ) -> None:
        """`owned` gives each locality's globs, and `namesakes` the files that have a name."""
        self.tree: Tree = provenance.tree
        self._provenance, self._here, self._namesakes = provenance, here, namesakes
        places = ((name, relative(it, self.tree.root)) for name, it in (owned or {}).items())
        self._rules = PrivacyRules(relative(private, self.tree.root), tuple(places))

    @property
    def globs(self) -> tuple[str, ...]:
        return self._rules.private + read_marker(self.tree).private

    @cached_property
    def inheritance(self) -> Inheritance:
        """Shared by all who go by the same rules, since the first look reads every source."""
        known = self._provenance.inheritances
        if self._rules not in known:
            known[self._rules] = Inheritance(self._provenance, self._own_marks, self._rules_stamp)
        found: Inheritance = known[self._rules]
        return found

    def hides(self, note: Note) -> bool:
        """A note is as private as all that it was made from."""
        return self._keeps_back(facts_of(note, self.tree))

    def public(self, notes: Iterable[Note | None]) -> list[Note]:
        """The gate would drop the others anyway. Leaving them out keeps them from counts too."""
        with self.inheritance.one_look():
            return [note for note in notes if note and not self.hides(note)]

    def hides_file(self, path: str) -> bool:
        """Judged by the file as it is now. One that has gone cannot vouch for its text."""
        note = self.tree.note(path)
        return note is None or not note.text or self.hides(note)

    def hides_source(self, *paths: str) -> bool:
        """Whether words taken from them are hidden. Unlike a passage's source, one may be gone."""
        named = tuple(Source((path,), True) for path in paths)
        return self._keeps_back(Facts(frozenset(), sources=named))

    def has_only_moved(self, path: str) -> bool:
        """It has gone, and is known to be elsewhere and not hidden."""
        if self.tree.has(path):
            return False
        self.inheritance.look(now=True)
        places = self._provenance.moved.get(path)
        return (
            bool(places)
            and not self.hides_source(path)
            and not any(map(self.hides_file, places or ()))
        )

    def hides_work(self, *origins: str) -> bool:
        """Whether what those runs said or wrote is hidden."""
        self.inheritance.look()
        return self.bars(self.inheritance.marks(origins))

    def hides_path(self, path: str) -> bool:
        """A link is as private as its target."""
        try:
            target = self.tree.target(path)
        except VaultError:
            return True
        own = facts_at(target, self.tree)
        facts = Facts(
            frozenset((path, target, self.tree.usual(target))), released=bool(own and own.released)
        )
        return self._is_marked(facts)

    def bars(self, marks: Marks) -> bool:
        return PRIVATE in marks or bool(self._here and marks - {self._here})

    def is_marked(self, note: Note) -> bool:
        """Private by its own flag or path, whatever its sources are."""
        return self._is_marked(facts_of(note, self.tree))

    def is_private(self, note: Note) -> bool:
        return any(PRIVATE in marks for marks in self._all_marks(facts_of(note, self.tree)))

    def localities(self, note: Note) -> set[str]:
        """Its own, and those of its sources."""
        return set().union(*self._all_marks(facts_of(note, self.tree))) - {PRIVATE}

    def marks(self, quoted: Iterable[Note]) -> dict[str, object]:
        """The fields of a generated note, which is as confined as the notes that it quotes."""
        each = (it for note in quoted for it in self._all_marks(facts_of(note, self.tree)))
        found = NONE.union(*each)
        fields = {"private": PRIVATE in found, "locality": sorted(found - {PRIVATE})}
        return {key: value for key, value in fields.items() if value}

    def marks_at(self, paths: Iterable[str]) -> dict[str, object]:
        """For a note written here and now. A source that has gone cannot vouch for its text."""
        notes = [self.tree.note(path) for path in paths]
        marks = self.marks(filter(None, notes))
        if not all(note and note.text for note in notes):
            marks["private"] = True
        if notes and "private" not in marks:
            marks[sources.FIELD] = sorted({note.path for note in notes if note})
        return {"locality": [self._here]} | marks if self._here else marks

    def mark_for(self, quoted: Iterable[Note]) -> str:
        """The same as frontmatter."""
        return frontmatter.dump(marks) if (marks := self.marks(quoted)) else ""

    def ancestry(self, path: str) -> list[str]:
        """The note, and every note that it names as a source, to any depth."""
        found = (
            lineage(facts, self.tree, self._moved) if (facts := facts_at(path, self.tree)) else ()
        )
        return list(dict.fromkeys([path, *(it for each in found for it in each.paths)]))

    def inherit(self, origin: str, notes: Iterable[str] = (), origins: Iterable[str] = ()) -> None:
        """Record that a piece of work has been shown those notes, and what that work wrote."""
        inheritance = self.inheritance
        inheritance.look()
        paths = {path for note in notes for path in self.ancestry(note)}
        writers = {each.origin for path in paths for each in inheritance.writes(path)}
        # What is hidden was not shown, or one withheld entry would spread to all that came after.
        shown = (each for each in writers if not self.bars(inheritance.marks([each])))
        self._provenance.shown(origin, paths, [*origins, *shown])

    def _keeps_back(self, facts: Facts) -> bool:
        return any(map(self.bars, self._all_marks(facts)))

    def _all_marks(self, facts: Facts) -> Iterator[Marks]:
        """Those of the note first, since they are the cheapest to find."""
        yield self._own_marks(facts)
        record, inheritance = self._provenance, self.inheritance
        record.refresh()
        is_ours = any(map(record.written.__contains__, facts.paths))
        if not (facts.sources or is_ours or record.may_have_moved(facts.paths)):
            return
        inheritance.look()
        for each in lineage(facts, self.tree, self._moved):
            if each is not facts:
                if PRIVATE in (marks := self._own_marks(each)) and each.paths - record.seen.keys():
                    record.track(each.paths)  # so that it still withholds once it has gone
                    inheritance.look(now=True)
                yield marks
            if not each.released:
                yield from map(inheritance.of_file, each.paths)

    def _moved(self, source: Source) -> Iterable[str] | None:
        record = self._provenance
        if known := next((path for path in source.places if path in record.seen), None):
            if PRIVATE in self.inheritance.of_source(known):
                return None
            if moved := record.moved.get(known):
                return moved
        try:
            return self._namesakes(source.places[0]) if source.is_a_note else ()
        except VaultError:
            return None

    def _own_marks(self, facts: Facts) -> Marks:
        marker = read_marker(self.tree)
        owners = (*self._rules.localities, *marker.localities.items())
        owned = (name for name, globs in owners if any(matches(it, globs) for it in facts.paths))
        return facts.localities.union(owned, [PRIVATE] if self._is_marked(facts, marker) else [])

    def _is_marked(self, facts: Facts, marker: Marker | None = None) -> bool:
        globs = self._rules.private + (marker or read_marker(self.tree)).private
        if facts.flagged or any(signs.is_aside(it) or matches(it, globs) for it in facts.paths):
            return True
        if facts.released:
            return False
        named = filter(None, (facts_at(path, self.tree) for path in facts.projects))
        return any(map(self._is_in_private_place, facts.paths)) or any(
            each.flagged or any(matches(it, globs) for it in each.paths) for each in named
        )

    def _is_in_private_place(self, path: str) -> bool:
        if signs.is_in_private_folder(path) or signs.is_excluded(self.tree.root, path):
            return True
        projects = filter(None, (facts_at(it, self.tree) for it in signs.project_notes(path)))
        return any(each.flagged for each in projects)

    def _rules_stamp(self) -> object:
        projects = ((path, facts_at(path, self.tree)) for path in self._provenance.projects)
        flags = sorted(path for path, facts in projects if facts and facts.flagged)
        return self._rules, read_marker(self.tree), signs.exclusions_stamp(self.tree.root), flags
