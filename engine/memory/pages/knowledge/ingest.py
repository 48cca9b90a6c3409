"""Taking in a document: it is kept as it is, and what it says goes on the pages, with no model."""

import re
import secrets
import stat
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path

from engine.memory.pages.knowledge.compiler import Compiled, Compiler, SourceReading
from engine.memory.pages.knowledge.extraction import extract
from engine.memory.pages.knowledge.pages import Bond, PageDraft, receipts
from engine.workspace import pdf
from engine.workspace.errors import UsageError
from engine.workspace.guards.entries import withheld_lines
from engine.workspace.guards.secrets import mask
from engine.workspace.text import printable, tr
from engine.workspace.workspace import Workspace
from vault import daily
from vault.claims import PageClaim, amount, content_words
from vault.history import digest
from vault.links import name_of
from vault.lint.notes import SCHEMA
from vault.markdown import contained, section
from vault.notes import Note, parse_note
from vault.tree import printable_path
from vault.writer import Writer

MAX_BYTES = 2_000_000
THRESHOLD, LOG_THRESHOLD = 0.6, 0.85
CONNECTING_WORDS = 3
MAX_CONNECTIONS = 10

_BREAKS_A_LINK = re.compile(r"[\[\]#|^\\:\s]+")


@dataclass(frozen=True, slots=True)
class Ingested:
    source: str
    status: str  # compiled, unchanged, private or incomplete
    compiled: Compiled
    holds_secret: bool = False
    unread: str = ""  # says which pages of a PDF are pictures

    @property
    def said(self) -> str:
        if self.status == "unchanged":
            return tr("{path} was ingested before. Nothing was added.", path=self.source)
        if self.status == "private":
            return tr("{path} is kept. It is private, so no page draws on it.", path=self.source)
        if self.compiled == Compiled():
            return tr(
                "{path} is kept. It has no heading, link or bold term to make a page of.",
                path=self.source,
            )
        return tr("{path}: {counts}.", path=self.source, counts=self.compiled.summary)

    @property
    def warnings(self) -> list[str]:
        secret = tr("{path} seems to hold a secret, and is kept unmasked.", path=self.source)
        others = [secret] * self.holds_secret + [self.unread] * bool(self.unread)
        return [each.reason for each in self.compiled.refused] + others


def ingest(workspace: Workspace, file: Path) -> Ingested:
    (data, unread), tree = _read(file), workspace.tree
    origin = f"ingest-{secrets.token_hex(6)}"
    label = tr("Ingest: {name}", name=printable_path(file.name))
    writer = workspace.writer(label=label, origin=origin)
    workspace.privacy.inherit(origin, _places(workspace, file))
    path = _kept(workspace, writer, file, data)
    workspace.privacy.inherit(origin, [path])
    if path not in (places := _places(workspace, file)) and places:  # it may be an earlier copy
        workspace.provenance.wrote(origin, path, data.decode(), is_whole=True)
    note, shelf = parse_note(path, data), workspace.layout.shelf
    if workspace.privacy.is_private(note):
        return Ingested(path, "private", Compiled())
    if (log := tree.note(shelf.log)) and digest(data) in receipts(log.text):
        return Ingested(path, "unchanged", Compiled())
    if hidden := withheld_lines(note, workspace.privacy):  # as some of a log's entries may be
        kept = (line for line in note.text.split("\n") if line not in hidden)
        note = parse_note(path, "\n".join(kept).encode())
    compiled = Compiler(workspace, writer).file("ingest", [_reading(workspace, note, data)])
    status = "incomplete" if compiled.refused else "compiled"
    return Ingested(path, status, compiled, mask(note.text) != note.text, unread)


def _read(file: Path) -> tuple[bytes, str]:
    """Its text, and any warning."""
    if not file.exists() or not stat.S_ISREG(file.stat().st_mode):
        raise UsageError(
            tr("There is no file {path}.", path=file), hint=tr("Give the path of a text file.")
        )
    with file.open("rb") as opened:
        data, unread = opened.read(pdf.MAX_BYTES + 1), ""
    if pdf.is_pdf(data) and len(data) <= pdf.MAX_BYTES:
        found = pdf.read_pdf(data, file)
        data, unread = f"{contained(found.text, headings=True)}\n".encode(), found.warning(file)
    if len(data) > MAX_BYTES:
        limit = pdf.MAX_BYTES if pdf.is_pdf(data) else MAX_BYTES
        raise UsageError(
            tr("{path} is over the limit of {limit} MB.", path=file, limit=limit // 10**6),
            hint=tr("Ingest it in parts."),
        )
    note = parse_note(file.name, data)
    if note.problem and not note.bad_frontmatter:
        raise UsageError(
            tr("{path} is not UTF-8 text.", path=file),
            hint=tr("Save it as Markdown or plain text in UTF-8, and ingest that."),
        )
    if not note.text.strip():
        raise UsageError(
            tr("{path} is empty.", path=file), hint=tr("Give the path of a text file.")
        )
    return data, unread


def _places(workspace: Workspace, file: Path) -> list[str]:
    """Its paths in the vault, if it is there. A link has two."""
    root, places = workspace.tree.root, (file.parent.resolve() / file.name, file.resolve())
    return [it.relative_to(root).as_posix() for it in places if it.is_relative_to(root)]


def _kept(workspace: Workspace, writer: Writer, file: Path, data: bytes) -> str:
    """The path of the lasting copy, which is made unless there is one."""
    tree, layout = workspace.tree, workspace.layout
    raw = layout.shelf.raw
    for path in _places(workspace, file):
        if (path.startswith(f"{raw}/") or _is_log(workspace, path)) and tree.read(path) == data:
            return path
        note = parse_note(path, data)
        if workspace.privacy.is_private(note) or withheld_lines(note, workspace.privacy):
            raise _private(path)
    for path, entry in tree.walk(raw):
        is_alike = entry.is_file(follow_symlinks=False) and entry.stat().st_size == len(data)
        if is_alike and tree.read(path) == data:
            return path
    if layout.conformed(text := data.decode()) != text:
        raise UsageError(
            tr("{path} holds an em dash, which this vault's own backup refuses.", path=file),
            hint=tr("Replace each — with a hyphen in a copy, and ingest that."),
        )
    path = f"{raw}/{_free_name(workspace, file)}"
    hides = workspace.privacy.hides_path
    if hides(f"{raw}/{file.name}") and not hides(path):  # its new name would slip past the glob
        raise _private(file)
    writer.restore(path, data, expected=None)
    return path


def _private(path: object) -> UsageError:
    said = tr("{path} is private, so no page may draw on it.", path=path)
    return UsageError(said, hint=tr("Nothing was copied."))


def _free_name(workspace: Workspace, file: Path) -> str:
    """Free in the whole vault, or the copy could take over the links to a note of that name."""
    name = workspace.layout.conformed(printable(printable_path(file.name)))
    name = _BREAKS_A_LINK.sub(" ", name).strip(". ") or "source"
    stem, suffix = Path(name).stem.encode()[:150].decode(errors="ignore"), Path(name).suffix
    suffix = ".md" if suffix.lower() == ".pdf" else suffix  # it is its text that is kept
    taken = {name_of(path) for path, _ in workspace.tree.walk("", lambda *_: None)}
    dated = f"{workspace.today()}-{stem}"
    stems = (stem, dated, *(f"{dated}-{number}" for number in range(2, len(taken) + 2)))
    return next(each + suffix for each in stems if name_of(each + suffix) not in taken)


def _is_log(workspace: Workspace, path: str) -> bool:
    return path.startswith(f"{workspace.layout.daily}/")


def _reading(workspace: Workspace, note: Note, data: bytes) -> SourceReading:
    schema, is_log = workspace.tree.note(SCHEMA), _is_log(workspace, note.path)
    day = (is_log and daily.day_of(note.path)) or note.fields.day("date", "published", "created")
    day = day or workspace.today()
    drafts = [
        PageDraft(entity.name, tuple(PageClaim(text, note.path, day) for text in entity.claims))
        for entity in extract(note, section(schema.body, 2, "Scope") if schema else "")
        if entity.claims and entity.confidence >= (LOG_THRESHOLD if is_log else THRESHOLD)
    ]
    bonds = sorted(filter(None, map(_bond, combinations(drafts, 2))), key=lambda it: -it[0])
    title, digests = note.path.rpartition("/")[2], {note.path: digest(data)}
    return SourceReading(title, digests, drafts, [bond for _, bond in bonds[:MAX_CONNECTIONS]])


def _bond(pair: tuple[PageDraft, PageDraft]) -> tuple[float, Bond] | None:
    """The two claims that have most in common, if that is enough, and how much it is."""

    def shared(claims: tuple[PageClaim, PageClaim]) -> float:
        return amount(content_words(claims[0].text) & content_words(claims[1].text))

    one, other = pair
    closest = max(product(one.claims, other.claims), key=shared)
    bond = Bond((one.name, other.name), tuple(dict.fromkeys(closest)))
    return (shared(closest), bond) if shared(closest) >= CONNECTING_WORDS else None
