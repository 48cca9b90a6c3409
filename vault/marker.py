"""The one file that says which vault this is, and which of its notes are private.

It travels with the vault, and can only add caution.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from pathlib import Path

from vault import frontmatter
from vault.document import Document
from vault.errors import VaultError
from vault.notes import parse_note
from vault.own_folder import META, marked_folders
from vault.tree import Tree, file_stamp
from vault.wording import tr

MARKER = f"{META}/lifeos-tui.md"
FORMAT = 1

_IDS, _PRIVATE, _LOCALITIES = "vault_id", "private_notes", "locality_notes"


@dataclass(frozen=True)
class Marker:
    ids: tuple[str, ...] = ()  # several, if two machines each gave it one before they had met
    private: tuple[str, ...] = ()  # globs
    localities: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


def read_marker(tree: Tree) -> Marker:
    """If two machines each made a folder of ours before they met, the rules in both hold."""
    names = (folder + MARKER.removeprefix(META) for folder in {META, *marked_folders(tree.root)})
    stamps = tuple(
        (name, stamp) for name in sorted(names) if (stamp := file_stamp(tree.root, name))
    )
    return _read(tree.root, stamps) if stamps else Marker()


@lru_cache(maxsize=16)
def _read(root: Path, stamps: tuple[tuple[str, object], ...]) -> Marker:
    first, *others = ((root / name).read_bytes() for name, _ in stamps)
    return parse_marker(reduce(extended, map(parse_marker, others), first))


def parse_marker(data: bytes) -> Marker:
    """Rules that cannot be read must not pass for no rules."""
    note = parse_note(MARKER, data)
    fields = note.fields
    if problem := note.problem or ("" if _PRIVATE in fields else tr("it has no `private_notes`")):
        raise VaultError(
            tr("{path} cannot be read: {problem}.", path=MARKER, problem=problem),
            hint=tr("It says which notes are private. Mend it, or copy it from another machine."),
        )
    if (found := fields.number("format") or FORMAT) > FORMAT:
        raise VaultError(
            tr(
                "{what} is in format {found}, and this version reads up to format {known}.",
                what=MARKER,
                found=int(found),
                known=FORMAT,
            ),
            hint=tr("Upgrade lifeos-tui."),
        )
    localities = {name: tuple(globs) for name, globs in fields.child(_LOCALITIES).pairs()}
    return Marker(tuple(fields.items(_IDS)), tuple(fields.items(_PRIVATE)), localities)


def extended(data: bytes | None, more: Marker) -> bytes:
    """The file with all that `more` has too. Nothing is ever taken out of it."""
    data = data or _template().encode()
    known, document = parse_marker(data), Document(MARKER, data)

    def add(route: tuple[str, ...], old: Iterable[str], new: Iterable[str]) -> None:
        if {*new} - {*old}:
            document.set_field(route, [*sorted({*old, *new})])

    add((_IDS,), known.ids, more.ids)
    add((_PRIVATE,), known.private, more.private)
    for name, globs in more.localities.items():
        add((_LOCALITIES, name), known.localities.get(name, ()), globs)
    return bytes(document)


def _template() -> str:
    about = tr(
        "No model is shown the notes that `private_notes` matches, on any machine that has this "
        "vault. To release some, take their line out of this file and out of each machine's "
        "`private` setting. `vault_id` keeps this vault apart from others, so leave it as it is."
    )
    # Private itself, since the names of private folders can say much.
    head = frontmatter.dump({"format": FORMAT, "private": True, _PRIVATE: []})
    return f"{head}# lifeos-tui\n\n{about}\n"
