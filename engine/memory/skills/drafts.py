"""A writer's reply as a SKILL.md, and what code can check of it."""

from collections.abc import Iterable

from engine.memory.skills.replies import Draft
from engine.memory.skills.shelf import HOME, MAIN, MAX_LINES, Skill
from engine.memory.skills.vetting import vet
from engine.rules.approvals.drafts import redact
from engine.workspace.text import one_line, paragraphs, series, tr
from engine.workspace.workspace import Workspace
from vault import frontmatter
from vault.markdown import bullets, contained, slug

DESCRIPTION_CHARS = 1024  # the most that other programs which read SKILL.md allow
REQUIRED = ("name", "purpose", "use_when", "not_when", "steps", "degraded", "prohibitions")


def drafted(workspace: Workspace, draft: Draft, name: str, *, generated: bool = False) -> Skill:
    def lines(items: Iterable[str]) -> list[str]:
        return [contained(one_line(redact(item))) for item in items if item.strip()]

    name = slug(name or redact(draft.name))
    description = redact(f"{draft.purpose} {draft.use_when} {draft.not_when}")
    fields = {
        "name": name,
        "description": one_line(description, DESCRIPTION_CHARS),
        "version": 1,
        "created": workspace.today(),
        "generated": generated or None,
    }
    sections = {
        tr("Inputs"): bullets(lines(draft.inputs)),
        tr("Steps"): "\n".join(f"{n}. {step}" for n, step in enumerate(lines(draft.steps), 1)),
        tr("Output"): "".join(lines([draft.output])),
        tr("When something is missing or fails"): bullets(lines(draft.degraded)),
        tr("Never"): bullets(lines(draft.prohibitions)),
    }
    body = (f"## {title}\n\n{text}" for title, text in sections.items() if text)
    text = paragraphs(frontmatter.dump(fields), f"# {name}", *body)
    return Skill(f"{HOME}/{name}", {MAIN: workspace.layout.conformed(f"{text}\n").encode()})


def faults(draft: Draft, skill: Skill, also_required: Iterable[str] = ()) -> list[str]:
    """Any of these keeps a draft from being offered."""
    found = [str(finding) for finding in vet(skill.files) if finding.severity == "high"]
    fields = (*REQUIRED, *also_required)
    if empty := [field for field in fields if not "".join(getattr(draft, field)).strip()]:
        found.append(tr("It lacks these parts: {parts}.", parts=series(empty)))
    if len(skill.note.text.splitlines()) > MAX_LINES:
        found.append(tr("It is longer than the {n} lines that a skill should be.", n=MAX_LINES))
    return found
