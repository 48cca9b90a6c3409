"""Checks on concept pages."""

from collections.abc import Iterator, Sequence
from datetime import date

from vault.claims import claims_on, conflicts, is_flagged
from vault.fields import as_word
from vault.index.index import Edge
from vault.layouts import Layout
from vault.layouts.base import REPORTS, Concepts
from vault.lint.finding import LintFinding
from vault.notes import Note
from vault.records import entries
from vault.wording import tr

STALE_DAYS = 90
MAX_LINES = 200


def check(layout: Layout, edges: Sequence[Edge], today: date) -> Iterator[LintFinding]:
    own, compiled = layout.concepts, layout.shelf.rules
    if own:
        yield from _check(layout, own, edges, today)
    if not own or own.folder != compiled.folder:
        yield from _check(layout, compiled, edges, today)


def _check(
    layout: Layout, rules: Concepts, edges: Sequence[Edge], today: date
) -> Iterator[LintFinding]:
    pages = [page for page in entries(layout.tree, rules.folder) if is_page(page)]
    index = layout.tree.note(rules.index)
    if pages and not index:
        yield LintFinding("index_completeness", "warning", rules.index, tr("there is no index"))
    listed = {edge.destination for edge in edges if edge.source == rules.index}
    # An index may also name a page in a table cell, with no link.
    cells = {as_word(cell) for cell in index.body.split("|")} if index else set()
    inner = (*rules.inner_folders, layout.tree.own(f"{REPORTS}/"))
    reached = {edge.destination for edge in edges if not edge.source.startswith(inner)}

    for page in pages:
        if rules.inner_folders and page.path not in reached:
            yield LintFinding(
                "orphan_pages", "warning", page.path, tr("no ordinary note links to it")
            )
        names = {as_word(page.stem), page.fields.word("concept_id", "id")} - {""}
        if index and page.path not in listed and not names & cells:
            yield LintFinding(
                "index_completeness", "warning", page.path, tr("not in {index}", index=rules.index)
            )
        if (day := page.fields.day(*rules.dated_by)) and (age := (today - day).days) > STALE_DAYS:
            yield LintFinding("stale_content", "info", page.path, tr("dated {n} days ago", n=age))
        if (lines := len(page.text.rstrip("\n").split("\n"))) > MAX_LINES:
            yield LintFinding(
                "page_size",
                "warning",
                page.path,
                tr("{lines} lines, over {limit}", lines=lines, limit=MAX_LINES),
            )
        if conflict := _contradiction(page):
            yield LintFinding("contradiction_scan", "info", page.path, conflict)


def is_page(note: Note) -> bool:
    return (
        bool(note.text) and "/_drafts/" not in note.path and not note.stem.startswith("BUILD-LOG")
    )


def _contradiction(page: Note) -> str | None:
    if found := next(conflicts(claims_on(page), page.title), None):
        return tr("“{one}” against “{other}”", one=found.one.text, other=found.other.text)
    return tr("it holds a flagged contradiction") if is_flagged(page) else None
