"""Spending while nobody is watching. It needs a daily cap of the user's own."""

from contextvars import ContextVar

from engine.agents.providers.endpoint import LOCAL
from engine.workspace.errors import UserError
from engine.workspace.settings import Settings
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace

# Not part of a request, so that it also binds the closes that a job takes up again.
UNWATCHED = ContextVar("unwatched", default=False)


def may_spend(workspace: Workspace) -> bool:
    """Whether a scheduled job may ask a model: there is a daily cap, or none of them is paid."""
    roles = ("", *workspace.settings.roles, *workspace.roles)
    models = (model for role in roles for model in workspace.models_for(role))
    capped = workspace.settings.spending.per_day is not None
    return capped or all(model.startswith(f"{LOCAL}:") for model in models)


def check_unwatched(settings: Settings) -> None:
    """For a request to a paid model. The default cap is no consent to spend unattended."""
    if UNWATCHED.get() and settings.spending.per_day is None:
        raise UserError(
            tr("A scheduled run asks no paid model without a daily spending cap."),
            hint=tr("Set `per_day` under [spending] in the settings."),
        )
