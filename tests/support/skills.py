"""Skills to test on."""

from engine.memory.skills import offers, shelf
from engine.rules.approvals.queue import Approvals
from tests.support.harness import note, write

DRAFT = {
    "name": "Price a Loaf",
    "purpose": "Works out a loaf's price.",
    "use_when": "Use when asked what to charge.",
    "not_when": "Not for recipes.",
    "steps": ["Find the flour cost.", "Add the margin."],
    "degraded": ["Ask for any missing cost."],
    "prohibitions": ["Never guess a cost."],
    "matching": "What should rye cost?",
    "not_matching": "How do I bake rye?",
}


def skill_text(name, description="Use for pricing."):
    return note(f"{name}-body\n", name=name, description=description)


def activated(workspace, name, description="Use for pricing.", files=None):
    files = {"SKILL.md": skill_text(name, description)} | (files or {})
    write(workspace.tree.root / "_meta/skills" / name, files)
    Approvals(workspace).accept(offers.enable(workspace, shelf.named(workspace, name)))


def good_writers(server):
    server.overrides["planner"] = dict(DRAFT)
    server.answers["router"] = lambda request: {"applies": DRAFT["matching"] in request.text}
