"""Which models play which roles."""

from collections.abc import Sequence
from dataclasses import replace

from engine.agents.providers.endpoint import parse, resolve
from engine.workspace.errors import UsageError, UserError
from engine.workspace.settings import AGENTS, save_settings
from engine.workspace.text import series, term, tr
from engine.workspace.workspace import Workspace
from vault.fields import as_word

DEFAULT = "default"


def check_cast(workspace: Workspace) -> None:
    """Raises before a run starts if a name is wrong, or if nobody could take the first step."""
    for role in AGENTS:
        for model in workspace.models_for(role):
            parse(model, workspace.settings)
    faults = []
    for candidate in workspace.models_for("router") or (None,):
        try:
            resolve(candidate, workspace.settings)
        except UserError as fault:
            faults.append(fault)
        else:
            return
    raise faults[0]


def recast(workspace: Workspace, words: Sequence[str]) -> Workspace:
    """Apply `MODEL`, `ROLE MODEL FALLBACK…` or `ROLE default`. A role may go by its title."""
    name = " ".join(word for word in words if ":" not in word and word != DEFAULT)
    models = tuple(word for word in words if ":" in word)
    for model in models:
        resolve(model, workspace.settings)
    if name and (models or DEFAULT in words):
        return replace(workspace, roles={**workspace.roles, _role(workspace, name): models})
    if name or len(models) != 1:
        raise UsageError(
            tr("{words!r} does not choose a model.", words=" ".join(words)),
            hint=tr("Write provider:name, or a role and then its models in order, or `default`."),
        )
    return replace(workspace, model=models[0])


def save_cast(workspace: Workspace, *, default: bool = True) -> None:
    roles = {role: list(models) or None for role, models in workspace.roles.items()}
    changes = {"model": workspace.model if default else None, "roles": roles}
    save_settings(**{key: value for key, value in changes.items() if value})


def cast_list(workspace: Workspace) -> list[tuple[str, str, str]]:
    """Each role's id, title and models, after the default that the rest fall to."""
    chain = " > ".join
    default = chain(workspace.models_for(DEFAULT)) or tr("no model")
    return [(DEFAULT, tr("everyone else"), default)] + [
        (role, term(workspace.theme.title(role)), chain(own))
        for role in AGENTS
        if (own := workspace.own_models(role))
    ]


def _role(workspace: Workspace, name: str) -> str:
    theme = workspace.theme
    for role in AGENTS:
        if as_word(name) in map(as_word, (role, theme.title(role), theme.short_title(role))):
            return role
    raise UsageError(
        tr("There is no role {name!r}.", name=name),
        hint=tr("Choose from {known}.", known=series(AGENTS)),
    )
