"""Vaults and pages for the tests of the knowledge base."""

from datetime import date, timedelta

from engine.memory.context import gather
from engine.memory.occasion import Occasion
from engine.workspace import library
from tests.support.harness import note

LAYOUTS = {
    "homie": {"SOUL.md": "Kind.\n", "USER.md": "A baker.\n"},
    "aethrom": {".aethrom-version": "1\n"},
    "lifeos": {"_meta/config.md": "x\n", "projects/shop/index.md": "# Shop\n"},
    "memory": {"MEMORY.md": "# Memory\n", "handoff/shop.md": "## NEXT\n無\n"},
    "plain": {"projects/shop.md": "A shop.\n"},
}


def ago(days):
    return date(2026, 3, 15) - timedelta(days)


def page(name, *claims, age=0, source="USER", **fields):
    """As Homie writes one."""
    body = f"# {name}\n\n## From [[{source}]] ({ago(age)})\n" + "".join(f"- {c}\n" for c in claims)
    path = f"concepts/{name.upper().replace(' ', '-')}.md"
    return {path: note(body, tags="[concept]", date=ago(age), **fields)}


def faults(workspace):
    workspace.index.refresh()
    return [(it.check, it.path) for it in library.check(workspace) if it.level != "info"]


def told(workspace, text):
    """The dossiers that a turn with this message is given."""
    passages = gather(workspace, Occasion(text, None, "conversation", "run"))
    return "\n".join(each.text for each in passages if each.label == "dossier")
