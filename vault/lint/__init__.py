"""Checks on a vault's notes and links. Each runs only where the layout has its subject."""

from collections.abc import Sequence
from datetime import date

from vault.conventions import template_test
from vault.index.index import Index
from vault.layouts import Layout
from vault.lint import concepts, notes
from vault.lint.finding import LEVELS, LintFinding

__all__ = ["LEVELS", "LintFinding", "lint"]


def lint(layout: Layout, index: Index, today: date) -> Sequence[LintFinding]:
    """Worst first. The index must be fresh."""
    edges = index.edges()
    findings = [
        *notes.broken_links(layout, edges),
        *notes.unreadable(index.flawed()),
        *notes.fields_and_tags(layout),
        *concepts.check(layout, edges, today),
        *notes.audit(layout, edges, today),
    ]
    # A source is kept exactly as it came, so nothing found in one could be mended.
    originals = f"{layout.shelf.raw}/"
    # A template is not yet a note, and its links are for the notes that it will become.
    is_template = template_test(layout.tree)
    findings = [
        it for it in findings if not (it.path.startswith(originals) or is_template(it.path))
    ]
    return sorted(findings, key=lambda each: (LEVELS.index(each.level), each.check, each.path))
