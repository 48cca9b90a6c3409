"""The vault as a whole: reading a note with its links, and checking it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from engine.workspace.errors import UserError
from engine.workspace.text import counted, paragraphs, series, term, tr
from engine.workspace.workspace import Workspace
from vault import sources
from vault.index.index import Edge, Hit
from vault.index.refresh import Refreshed
from vault.layouts.base import REPORTS
from vault.links import resolve
from vault.lint import LEVELS, LintFinding, lint
from vault.markdown import bullets, literal, wikilink
from vault.notes import Note
from vault.tree import is_note

__all__ = [
    "Edge",
    "Hit",
    "LinkedNote",
    "LintFinding",
    "Refreshed",
    "check",
    "linked",
    "page",
    "save_audit",
    "tally",
]


@dataclass(frozen=True, slots=True)
class LinkedNote:
    note: Note
    links: list[Edge]
    backlinks: list[Edge]


def page(workspace: Workspace, path: str) -> LinkedNote:
    note = (
        workspace.tree.note(path) if is_note(path) else Note(path, body=f"*{tr('An attachment.')}*")
    )
    if not note:
        raise UserError(
            tr("{path} is no longer there.", path=path), hint=tr("It was moved or deleted.")
        )
    return LinkedNote(note, workspace.index.links_from(path), workspace.index.links_to(path))


def linked(workspace: Workspace, target: str, source: str = "") -> Note:
    """The note that a link means. One that has been moved is found by its name."""
    index = workspace.index
    found = [f"{target.removesuffix('.md')}.md", resolve(target, source, index.named, lambda _: ())]
    paths = (it for it in (*found, *index.named(target)) if it and is_note(it))
    if note := next(filter(None, map(workspace.tree.note, paths)), None):
        return note
    raise UserError(
        tr("{path} is no longer there.", path=target), hint=tr("It was moved or deleted.")
    )


def check(workspace: Workspace) -> Sequence[LintFinding]:
    return lint(workspace.layout, workspace.index, workspace.today())


def tally(findings: Sequence[LintFinding]) -> str:
    errors, warnings, notes = (sum(each.level == level for each in findings) for level in LEVELS)
    return series(
        (counted(errors, "error"), counted(warnings, "warning"), tr("{n} for information", n=notes))
    )


def save_audit(workspace: Workspace, findings: Sequence[LintFinding]) -> str:
    """File the findings as today's link audit, and return its path."""
    today, tree = workspace.today(), workspace.tree
    notes = list(filter(None, map(tree.note, {each.path for each in findings})))
    private = sources.opening(workspace.privacy.marks(notes), (note.path for note in notes))
    parts = (
        f"## {term(name)}\n\n"
        + bullets(f"{wikilink(each.path)}: {literal(each.detail)}" for each in group)
        for name, group in groupby(findings, key=lambda each: each.check)
    )
    path = tree.own(f"{REPORTS}/wiki-link-audit-{today}.md")
    title = tr("{title}, {day}", title=tr("Link audit"), day=today)
    text = paragraphs(f"# {title}", tr("{sentence}.", sentence=tally(findings)), *parts)
    return workspace.writer(label=tr("Link audit")).compile_beside(path, f"{private}{text}\n")
