"""Bringing older entries up to the current format, changing no byte that need not change."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from engine.memory.pages.wiki import counts
from engine.rules.approvals.edits import LogWiki, ReplaceNote, make_all
from engine.workspace.errors import UsageError
from engine.workspace.text import counted, series, tr
from engine.workspace.workspace import Workspace
from vault import frontmatter
from vault.document import Document
from vault.errors import VaultError
from vault.fields import as_word
from vault.history import digest
from vault.markdown import prose_lines, sections
from vault.notes import Problem
from vault.tree import Tree
from vault.wiki import BUCKETS, WikiEntry, wiki, wiki_folder

# It changes the document, and yields whatever it had to leave.
Migration = Callable[[Document, Tree], Iterator[str]]

_ORIGINS = ("dream", "session", "user")  # a legacy `source` that is no citation
_CALLOUTS = {"tl-dr": "info", "counterpoints": "warning", "open-questions": "question"}
_CODE_OR_LINK = re.compile(
    r"(`+).*?\1|(?<![!\\\]])\[(?P<label>[^\[\]|]+)\]\((?P<path>[^()\s:#]+\.md)(?P<anchor>#[^()\s]*)?\)"
)
_INDENTED_CODE = re.compile(r"(?: {4}|\t)(?!\s*(?:[-*+]|\d+\.) )")


@dataclass(frozen=True)
class MigrationPlan:
    name: str
    edits: list[ReplaceNote]
    left: list[Problem]

    @property
    def summary(self) -> str:
        return tr(
            "{entries} to change, {n} left for you.",
            entries=counted(len(self.edits), "entry", "entries"),
            n=len(self.left),
        )

    def apply(self, workspace: Workspace) -> str:
        """Exactly what was previewed, as one change. Refused if an entry has moved on since."""
        entries = counted(len(self.edits), "entry", "entries")
        label = tr("Migrate the wiki: {name}", name=self.name)
        logged = LogWiki(f"{wiki_folder(workspace.layout)}/", "bulk", series((label, entries)))
        make_all(workspace, [*self.edits, logged], label=label)
        return tr("Changed {entries}. One undo takes it all back.", entries=entries)


def plan(workspace: Workspace, name: str) -> MigrationPlan:
    if name not in MIGRATIONS:
        raise UsageError(
            tr("There is no migration {name!r}.", name=name),
            hint=tr("Choose from {names}.", names=series(MIGRATIONS)),
        )
    tree, edits, left = workspace.tree, [], []
    for note in sorted((entry.note for entry in wiki(tree)), key=lambda note: note.path):
        if note.problem:
            left.append(Problem(note.path, note.problem))
            continue
        try:
            document = Document(note.path, before := tree.read(note.path) or b"")
            left += [Problem(note.path, reason) for reason in MIGRATIONS[name](document, tree)]
        except VaultError as error:
            left.append(Problem(note.path, str(error)))
            continue
        if bytes(document) != before:
            edits.append(ReplaceNote(note.path, bytes(document).decode(), digest(before)))
    return MigrationPlan(name, edits, left)


def _confidence(document: Document, _: Tree) -> Iterator[str]:
    fields, bucket = document.note.fields, WikiEntry(document.note).confidence
    value = fields.text("confidence")
    if bucket is None or "/" in value:
        yield tr(
            "confidence is {value}; use one of {words}", value=repr(value), words=series(BUCKETS)
        )
    elif fields.number("confidence") is not None:
        document.set_field("confidence", bucket)


def _obsidian(document: Document, tree: Tree) -> Iterator[str]:
    if not document.note.fields.text("kind"):
        document.set_field("kind", "knowledge")
    yield from _sources(document)
    yield from _wikilinks(document, tree)
    yield from _callouts(document)


def _sources(document: Document) -> Iterator[str]:
    """Obsidian gives a property one type across the vault, so citations are always a list."""
    fields = document.note.fields
    if not (source := fields.raw("source")) or fields.word("source") in _ORIGINS:
        return
    if "sources" in fields:
        yield tr("it has both `source` and `sources`; keep one")
        return
    if isinstance(source, str):
        counts.put(document, "source", [source])
    for number in frontmatter.span(document.note.text) or ():
        _rewrite(document, number, lambda line: re.sub(r"(?i)^source(?=\s*:)", "sources", line))


def _wikilinks(document: Document, tree: Tree) -> Iterator[str]:
    missing = []

    def converted(found: re.Match[str]) -> str:
        if not found["path"]:
            return found[0]
        written = unquote(found["path"])
        path = posixpath.normpath(posixpath.join(posixpath.dirname(document.path), written))
        if path.startswith(("../", "/")) or re.search(r"[\0|#^\[\]]", path) or not tree.has(path):
            missing.append(found["path"])
            return found[0]
        bar = "\\|" if found.string.lstrip("> ").startswith("|") else "|"
        return (
            f"[[{path.removesuffix('.md')}{unquote(found['anchor'] or '')}{bar}{found['label']}]]"
        )

    text = document.note.text
    body = (frontmatter.span(text) or range(0)).stop
    for number, (line, prose) in enumerate(zip(text.split("\n"), prose_lines(text), strict=True)):
        if number > body and line and line == prose and not _INDENTED_CODE.match(line):
            _rewrite(document, number, lambda line: _CODE_OR_LINK.sub(converted, line))
    return (tr("the link to {path} leads to no note", path=path) for path in missing)


def _callouts(document: Document) -> Iterator[str]:
    """A heading that links may point at is kept. Nothing points at a TL;DR."""
    for section in reversed(sections(document.note.text, 2)):
        kind = _CALLOUTS.get(as_word(section.title))
        if not kind or not section.body.strip() or section.body.lstrip().startswith("> [!"):
            continue
        if re.search(r"^(?:#|>|---)", section.body, re.MULTILINE):
            yield tr("it is not clear where the section {title} ends", title=section.title)
            continue
        lines = range(section.lines.start + 1, document.end_of_text(section.lines))
        filled = [number for number in lines if document.read(range(number, number + 1))[0].strip()]
        for number in range(filled[0], lines.stop):
            _rewrite(document, number, lambda line: f"> {line}" if line else ">")
        document.insert(filled[0], [f"> [!{kind}] {section.title}"])
        if kind == "info":
            document.remove(range(section.lines.start, filled[0]))


def _rewrite(document: Document, number: int, change: Callable[[str], str]) -> None:
    [line] = document.read(range(number, number + 1))
    if (changed := change(line)) != line:
        document.remove(range(number, number + 1))
        document.insert(number, [changed])


MIGRATIONS: dict[str, Migration] = {"confidence": _confidence, "obsidian": _obsidian}
