"""Checks that apply to any note."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from vault.index.index import Edge
from vault.layouts import Layout
from vault.layouts.base import REPORTS
from vault.lint.finding import LintFinding
from vault.notes import Note
from vault.tree import is_note
from vault.wiki import STALE_DAYS, wiki
from vault.wording import term, tr

SCHEMA = "SCHEMA.md"

_ALLOWED_TAG = re.compile(r"\|\s*`#?([^`|]+)`\s*(?=\|)")


def broken_links(layout: Layout, edges: Iterable[Edge]) -> Iterator[LintFinding]:
    for edge in edges:
        # An old report may well name a note that has since gone.
        if not edge.destination and not edge.source.startswith(layout.tree.own(f"{REPORTS}/")):
            target = edge.link.target
            if edge.link.is_wiki:
                yield LintFinding(
                    "broken_wikilinks",
                    "error",
                    edge.source,
                    tr("{link} leads nowhere", link=f"[[{target}]]"),
                )
            elif not target.endswith("/"):
                yield LintFinding(
                    "broken_relative_links",
                    "warning",
                    edge.source,
                    tr("{target} is not there", target=target),
                )


def unreadable(flawed: Iterable[Note]) -> Iterator[LintFinding]:
    for note in flawed:
        if note.problem and note.bad_frontmatter:
            yield LintFinding("frontmatter_validation", "error", note.path, note.problem)
        elif note.problem:
            yield LintFinding("unreadable", "warning", note.path, note.problem)


def fields_and_tags(layout: Layout) -> Iterator[LintFinding]:
    tree = layout.tree
    schema = tree.note(SCHEMA)
    allowed = {tag.casefold() for tag in _ALLOWED_TAG.findall(schema.body)} if schema else set()
    for path, entry in tree.walk("", lambda *_: None):
        required = layout.required_fields(path)
        if not (is_note(path) and (required or allowed)) or path.startswith(f"{tree.own_folder}/"):
            continue
        if not (note := tree.note(path, entry)) or note.problem:
            continue
        if missing := [key for key in required if not note.fields.text(key)]:
            keys = tr(" or ").join(missing)
            detail = tr("no frontmatter") if note.text == note.body else tr("no {keys}", keys=keys)
            yield LintFinding("frontmatter_validation", "error", path, detail)
        for tag in note.fields.items("tags") if allowed else ():
            if tag.lstrip("#").casefold() not in allowed:
                yield LintFinding(
                    "tag_audit",
                    "warning",
                    path,
                    tr("the tag {tag} is not in {schema}", tag=tag, schema=SCHEMA),
                )


def audit(layout: Layout, edges: Sequence[Edge], today: date) -> Iterator[LintFinding]:
    if "wiki" not in layout.keeps:
        return
    # A report that lists an entry does not connect it to anything.
    live = [
        edge
        for edge in edges
        if edge.destination and not edge.source.startswith(layout.tree.own(f"{REPORTS}/"))
    ]
    connected = {end for edge in live for end in (edge.source, edge.destination)}
    for entry in wiki(layout.tree):
        path = entry.note.path
        if path not in connected:
            yield LintFinding("wiki_orphans", "info", path, tr("no link leads in or out"))
        if not entry.tended:
            yield LintFinding(
                "wiki_undated", "info", path, tr("no date shows when it was last tended")
            )
        elif (age := (today - entry.tended).days) > STALE_DAYS:
            yield LintFinding("wiki_untended", "info", path, tr("untended for {n} days", n=age))
        if entry.confidence in ("unlikely", "impossible"):
            detail = tr("its confidence is {confidence}", confidence=term(entry.confidence))
            yield LintFinding("wiki_doubtful", "info", path, detail)
