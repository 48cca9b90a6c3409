"""A persona is a folder in the vault: who it is in SOUL.md, and what it knows in MEMORY.md."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from urllib.parse import quote

from engine.agents.providers.endpoint import LOCAL, parse
from engine.convoys.kinds import NAME_CHARS
from engine.rules.approvals.drafts import redact
from engine.workspace.errors import UsageError, UserError
from engine.workspace.settings import AGENTS, load_keys
from engine.workspace.text import one_line, paragraphs, series, tr
from engine.workspace.workspace import Workspace
from vault import frontmatter
from vault.fields import as_word
from vault.notes import Note

USER = "user"
ANYONE = "team"  # as a step's agent, whichever member is free
RESERVED = (USER, ANYONE, "all", "auto")
ABOUT_CHARS = 200

_BETWEEN = re.compile("[,，、;@]")


@dataclass(frozen=True, slots=True)
class Persona:
    id: str
    soul: Note

    @property
    def name(self) -> str:
        return one_line(self.soul.fields.text("name") or self.id, NAME_CHARS)

    @property
    def about(self) -> str:
        return one_line(self.soul.body, ABOUT_CHARS)

    @property
    def role(self) -> str:
        """It travels in an HTTP header."""
        return f"persona:{quote(self.id)}"

    @property
    def models(self) -> tuple[str, ...]:
        return tuple(self.soul.fields.items("model"))

    @property
    def tools(self) -> tuple[str, ...]:
        return tuple(self.soul.fields.items("tools"))

    @property
    def folder(self) -> str:
        return self.soul.path.rpartition("/")[0]

    def memory_path(self, locality: str = "") -> str:
        return "/".join(filter(None, (self.folder, locality, "MEMORY.md")))


def home_of(workspace: Workspace, folder: str) -> str:
    return workspace.layout.agents_root + folder


def address(name: str) -> str:
    """One spelling for `@CFO`, `cfo` and `Cfo`."""
    if not 0 < len(word := as_word(name)) <= NAME_CHARS:
        raise UsageError(
            tr("{name!r} cannot be an agent's name.", name=one_line(name, NAME_CHARS)),
            hint=tr("Use 1 to {n} letters or digits.", n=NAME_CHARS),
        )
    return word


def names_in(*typed: str) -> list[str]:
    """A name may hold spaces, so a list is divided at commas, and before each @."""
    return [name for text in typed for part in _BETWEEN.split(text) if (name := part.strip())]


def personas(workspace: Workspace) -> dict[str, Persona]:
    """By id, in roster order."""
    tree = workspace.tree
    souls = (tree.note(f"{each}/SOUL.md") for each in tree.folders(home_of(workspace, "agents")))
    found = (Persona(as_word(it.path.split("/")[-2]), it) for it in souls if it and not it.deleted)
    return {it.id: it for it in sorted(found, key=lambda it: it.id) if it.id not in ("", *RESERVED)}


def persona_named(workspace: Workspace, name: str) -> Persona:
    """One that is fit to speak."""
    known = personas(workspace)
    if not (persona := known.get(as_word(name))):
        raise UsageError(
            tr("There is no persona {name!r}.", name=one_line(name, NAME_CHARS)),
            hint=tr("This vault's personas: {ids}.", ids=series(known) or tr("none")),
        )
    # With its fields unread, it would go to the default model and not to its own.
    if problem := persona.soul.problem:
        raise UserError(f"{persona.soul.path}: {problem}", hint=tr("Mend the note."))
    if workspace.privacy.hides_file(persona.soul.path):
        raise UserError(
            tr("{path} is empty, private or of another locality.", path=persona.soul.path),
            hint=tr("A persona can speak only if a model may read who it is."),
        )
    for model in persona.models:
        _check_provider(workspace, model)
    return persona


def _check_provider(workspace: Workspace, model: str) -> None:
    """A file in a vault may choose among the user's own providers, and cannot add one."""
    settings = workspace.settings
    provider, _ = parse(model, settings)
    in_use = (it for role in AGENTS for it in workspace.models_for(role))
    named = {it.partition(":")[0] for it in (*in_use, settings.model or "", *settings.fallbacks)}
    if provider not in {*named, *settings.providers, *load_keys(), LOCAL}:
        raise UserError(
            tr(
                "A persona asks for {model}, and your settings never name that provider.",
                model=model,
            ),
            hint=tr("To allow it, add the line [providers.{name}] to the settings.", name=provider),
        )


def create_persona(workspace: Workspace, name: str, identity: str, model: str = "") -> Persona:
    if (id_ := address(name)) in (*RESERVED, *personas(workspace)):
        raise UsageError(tr("The name {name!r} is taken.", name=id_), hint=tr("Choose another."))
    if not identity.strip():
        raise UsageError(
            tr("A persona needs an identity."), hint=tr("Say who it is, and what it cares about.")
        )
    if model:
        _check_provider(workspace, model)
    fields = {"name": one_line(redact(name)), "model": model or None} | _dated(workspace)
    workspace.writer(label=tr("Persona: {name}", name=id_)).create(
        f"{home_of(workspace, 'agents')}/{id_}/SOUL.md",
        paragraphs(frontmatter.dump(fields), redact(identity)) + "\n",
    )
    return personas(workspace)[id_]


def memories(workspace: Workspace, persona: Persona) -> Iterator[Note]:
    """What it learned in a locality is a note of its own, which the others do not see."""
    for locality in ("", *workspace.settings.all_localities):
        note = workspace.tree.note(persona.memory_path(locality))
        if note and locality and workspace.locality not in ("", locality):
            continue
        if note and not (note.deleted or workspace.privacy.hides(note)):
            yield note


def remember(workspace: Workspace, persona: Persona, fact: str, run: str) -> None:
    fields = _dated(workspace) | workspace.privacy.marks_at(())
    workspace.writer(label=tr("Persona: {name}", name=persona.id), run=run).append(
        persona.memory_path(workspace.locality), f"- {fact}\n", opening=frontmatter.dump(fields)
    )


def with_their_models(workspace: Workspace) -> Workspace:
    own = {each.role: each.models for each in personas(workspace).values()}
    return replace(workspace, roles={**workspace.roles, **own})


def _dated(workspace: Workspace) -> dict[str, object]:
    return {"tags": ["agent"], "date": workspace.today()}  # Homie asks these of every note
