"""Setting up a model on this machine."""

from dataclasses import dataclass

from engine.agents.providers.endpoint import LOCAL, is_cloud_name, not_local
from engine.agents.providers.local import machine
from engine.agents.providers.local.fetch import Progress, fetch, name_in_ollama
from engine.agents.providers.local.server import Server, running, same_model, start_ollama
from engine.workspace.errors import UserError
from engine.workspace.settings import save_settings
from engine.workspace.text import series, tr


@dataclass(frozen=True, slots=True)
class LocalModel:
    spec: str
    server: Server
    warning: str | None


def missing_ollama() -> list[str] | None:
    """The command that must be run first, with the user's consent. None if nothing is missing."""
    if machine.find_ollama() or running():
        return None
    if command := machine.install_command():
        return command
    raise UserError(
        tr("Ollama is not installed, and no package manager here offers it."),
        hint=tr("Install it from https://ollama.com/download, then try again."),
    )


def set_up(name: str | None, progress: Progress) -> LocalModel:
    """Make `name` the default model, starting Ollama and fetching it as needed."""
    if name and is_cloud_name(name):
        raise not_local(name)
    progress(tr("Looking for a local server"), 0, 0)
    if not (server := running()):
        progress(tr("Starting Ollama"), 0, 0)
        server = start_ollama()
    models = server.models()
    if server.kind != "Ollama":
        model = _served(server, name, list(models))
    else:
        name = name or machine.best_fit().model
        model = name_in_ollama(name)
        if not any(same_model(listed, model) for listed in models):
            fetch(server, name, progress)
            models = server.models()

    # Ollama's address is not saved, so that it is started again after a reboot.
    url = f"{server.url}/v1" if server.kind != "Ollama" else None
    save_settings(model=f"{LOCAL}:{model}", providers={LOCAL: {"base_url": url}})
    size = next((size for listed, size in models.items() if same_model(listed, model)), "")
    return LocalModel(f"{LOCAL}:{model}", server, machine.size_warning(size or model))


def _served(server: Server, name: str | None, models: list[str]) -> str:
    """llama-server serves what it was started with, and fetches nothing."""
    if name in models:
        return name
    if models and name in (None, machine.best_fit().model):
        return models[0]
    raise UserError(
        tr(
            "The llama-server at {url} serves {models}, not {name}.",
            url=server.url,
            models=series(models),
            name=name,
        )
        if models
        else tr("The llama-server at {url} serves no model.", url=server.url),
        hint=tr("Use that name, or stop it so that Ollama can fetch this one."),
    )
