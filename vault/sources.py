"""How a note that was made from other notes says which they were."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vault import frontmatter
from vault.document import Document
from vault.fields import Fields
from vault.layouts import layout_of
from vault.notes import Note
from vault.own_folder import META
from vault.records import CONCEPTS, SESSIONS
from vault.review import CLOSED, QUEUE
from vault.threads.lifeos import OPEN, queue_items
from vault.tree import Tree
from vault.wiki import wiki_folder

FIELD = "drawn_from"
ENTRY_FIELD = "entry_drawn_from"
MAX_IN_FIELD = 12  # more would push a note off the screen, so they go in a comment at its end
MAX_NAMED = 100  # in a report. Beyond this it names their folders

# The fields that Homie, aethrom and Life OS have for it, and where a bare name in one may be.
_THEIR_FIELDS = ("compiled_from", "sources", "discovered_in")
_USUAL_FOLDERS = ("", "daily/", "raw/", f"{META}/raw/", f"{SESSIONS}/")
_LISTING = re.compile(rf"%% {FIELD}: [^%]*%%")
_ENTRY_LISTING = re.compile(rf"%% {ENTRY_FIELD}: [^%]*%%")
_STRING = re.compile(r'"(?:[^"\\]|\\["\\nrt]|\\u00[0-7][0-9a-f])*"')
_TARGET = re.compile(r"[^\[\]|#]+")
_LIST_NAME = re.compile(r"(?:^|/)(?:(?:SYNAPSES-)?INDEX|LOG|index|log|MEMORY)\.md\Z")


class Source(NamedTuple):
    places: tuple[str, ...]  # the first that is there is meant. A folder ends in a slash
    is_a_note: bool  # and not, say, a book. If it is in none of its places, it has been moved


def cite(document: Document, paths: Iterable[str]) -> None:
    """Add to the sources that a note names."""
    known = document.note.fields.items(FIELD)
    if new := sorted({*paths} - {*known}):
        document.set_field(FIELD, [*known, *new])


def cited(path: str, text: str, paths: Iterable[str]) -> str:
    """The text of a new note, naming its sources."""
    if not (paths := sorted({*paths})):
        return text
    cite(document := Document(path, text.encode()), paths)
    return bytes(document).decode()


def cited_briefly(path: str, text: str, paths: Iterable[str]) -> str:
    """The same for a note that is there to be read, and whose sources nothing adds to."""
    if len(paths := sorted({*paths})) <= MAX_IN_FIELD:
        return cited(path, text, paths)
    return f"{text}\n{_listing(FIELD, paths)}\n"


def cited_entry(text: str, paths: Iterable[str]) -> str:
    """One entry of a log, naming sources that say nothing about the other entries."""
    return f"{text}\n{_listing(ENTRY_FIELD, paths)}" if (paths := sorted({*paths})) else text


def of_entry(text: str) -> list[str]:
    return _listed(_ENTRY_LISTING.findall(text))


def _listing(field: str, paths: list[str]) -> str:
    listed = json.dumps(paths, ensure_ascii=False).replace("%", "\\u0025")
    return f"%% {field}: {listed} %%"


def _listed(listings: Iterable[str]) -> list[str]:
    return [json.loads(it, strict=False) for each in listings for it in _STRING.findall(each)]


def opening(marks: dict[str, object], paths: Iterable[str]) -> str:
    """The frontmatter of a report, if it needs any. A private one has no more to lose."""
    named = {*paths}
    if len(named) > MAX_NAMED:
        named = {f"{folder}/" if (folder := posixpath.dirname(it)) else it for it in named}
    fields = marks | ({FIELD: sorted(named)} if named and "private" not in marks else {})
    return frontmatter.dump(fields) if fields else ""


def without_listing(text: str) -> str:
    """With the comment that names its sources blanked, or a search for one would find it."""
    for listing in (_LISTING, _ENTRY_LISTING) if FIELD in text else ():
        text = listing.sub(lambda it: " " * len(it[0]), text)
    return text


def sources_of(note: Note, tree: Tree) -> Iterator[Source]:
    yield from (Source((path,), True) for path in note.fields.items(FIELD))
    if FIELD in note.body:
        yield from (Source((path,), True) for path in _listed(_LISTING.findall(note.body)))
    for item in (item for name in _THEIR_FIELDS for item in note.fields.items(name)):
        if "://" not in item and (target := _TARGET.search(item)):
            paths = (folder + target[0].strip() for folder in _USUAL_FOLDERS)
            places = tuple(path + ending for path in paths for ending in (".md", ""))
            yield Source(places, item.startswith("[["))
    if (usual := tree.usual(note.path)) == QUEUE:
        related = (path for _, item in our_items(note) for path in item.items("related"))
        yield from (Source((path,), True) for path in related)
    elif _LIST_NAME.search(usual) and (folder := _lists(tree).get(usual)):
        yield Source((f"{folder}/",), False)


def our_items(queue: Note) -> Iterator[tuple[range, Fields]]:
    """Those that a job of ours filed, open or closed."""
    for heading in (OPEN, CLOSED):
        for span, item in queue_items(queue, heading):
            if isinstance(item, Fields) and "fingerprint" in item:
                yield span, item


def _lists(tree: Tree) -> dict[str, str]:
    """Each index and log, with the folder whose notes it quotes. Other programs write them too."""
    layout = layout_of(tree)
    shelf, wiki = layout.shelf, wiki_folder(layout)
    lists = {
        f"{SESSIONS}/INDEX.md": SESSIONS,
        f"{CONCEPTS}/INDEX.md": CONCEPTS,
        f"{CONCEPTS}/SYNAPSES-INDEX.md": CONCEPTS,
        f"{META}/cards/INDEX.md": f"{META}/cards",
        f"{wiki}/INDEX.md": wiki,
        f"{wiki}/log.md": wiki,
        shelf.index: shelf.concepts,
        shelf.log: shelf.concepts,
        layout.card_index: layout.cards,
    }
    return {tree.usual(path): folder for path, folder in lists.items()}
