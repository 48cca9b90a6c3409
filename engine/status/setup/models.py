"""The ways to get a model, and saving the one that was chosen."""

import os
from dataclasses import dataclass, field

from engine.agents.providers.endpoint import (
    LOCAL,
    NO_KEY,
    Endpoint,
    address_of,
    checked_key,
    checked_url,
    resolve,
    save_provider_key,
)
from engine.agents.providers.local.machine import best_fit
from engine.agents.providers.offered import offered_by
from engine.workspace.errors import UserError
from engine.workspace.settings import (
    HOSTED,
    ProviderSettings,
    Settings,
    load_keys,
    load_settings,
    save_key,
    save_settings,
)
from engine.workspace.text import tr

CUSTOM = "custom"
NONE = "none"


@dataclass(frozen=True, slots=True)
class ModelSource:
    """One entry in the list of places that a model can come from."""

    provider: str
    label: str
    about: str
    model: str = ""
    url: str | None = None  # None if it takes no URL
    asks_key: bool = False


@dataclass(frozen=True, slots=True)
class ModelChoice:
    provider: str
    model: str = ""
    url: str = ""
    key: str = field(default="", repr=False)


def sources(settings: Settings) -> list[ModelSource]:
    """The likeliest choice comes first: the current one, or else one whose key is at hand."""
    provider, _, current = (settings.model or "").partition(":")
    saved, fit, custom = load_keys(), best_fit(), settings.providers.get(CUSTOM)

    def model(name: str, suggested: str) -> str:
        return current if name == provider else suggested

    ready, keyless = [], []
    for name, hosted in HOSTED.items():
        suggested = model(name, hosted.suggested_model)
        receiver = os.environ.get(hosted.url_variable) or hosted.name
        sent = tr(
            "Questions, and extracts of notes that are not private, go to {receiver}.",
            receiver=receiver,
        )
        if os.environ.get(hosted.key_variable):
            label = tr(
                "{provider}, with ${variable}", provider=hosted.name, variable=hosted.key_variable
            )
            ready.append(ModelSource(name, label, sent, suggested))
        elif name in saved:
            label = tr("{provider}, with your key", provider=hosted.name)
            about = f"{sent} {tr('Leave the key empty to keep the saved one.')}"
            ready.append(ModelSource(name, label, about, suggested, None, True))
        else:
            label = tr("{provider}, with a key", provider=hosted.name)
            about = f"{sent} {tr('The key is stored for you alone, outside the vault.')}"
            keyless.append(ModelSource(name, label, about, suggested, None, True))
    local = ModelSource(
        LOCAL,
        tr("A local model, with no key"),
        tr(
            "Nothing leaves this machine. {model} ({size} GB) suits its memory. "
            "Give an Ollama name or a Hugging Face repository.",
            model=fit.model,
            size=f"{fit.download:g}",
        ),
        model(LOCAL, fit.model),
    )
    compatible = ModelSource(
        CUSTOM,
        tr("Any OpenAI-compatible URL"),
        tr("OpenRouter, Gemini, vLLM, LM Studio and others. The key is optional."),
        model(CUSTOM, ""),
        (custom and custom.base_url) or "",
        asks_key=True,
    )
    none = ModelSource(NONE, tr("None for now"), tr("Monitors and upkeep work without a model."))
    named = [
        ModelSource(
            name,
            tr("{provider}, from your settings", provider=name),
            tr("Requests go to {url}.", url=own.base_url),
            model(name, ""),
        )
        for name, own in settings.providers.items()
        if name not in (*HOSTED, LOCAL, CUSTOM)
    ]
    listed = [*ready, none, *keyless, local, compatible, *named]
    return sorted(listed, key=lambda source: source.provider != provider)


def check_choice(choice: ModelChoice) -> None:
    if choice.provider != NONE and not choice.model:
        raise UserError(
            tr("The model needs a name."), hint=tr("Type the one that your provider lists.")
        )
    if choice.provider == CUSTOM:
        checked_url(choice.url)
    hosted = HOSTED.get(choice.provider)
    has_key = checked_key(choice.key) or choice.provider in load_keys()
    if hosted and not (has_key or os.environ.get(hosted.key_variable)):
        raise UserError(
            tr("{provider} needs a key.", provider=hosted.name),
            hint=tr("Paste one, or choose None for now."),
        )


def on_offer(choice: ModelChoice) -> list[str]:
    """Asked with what has been typed, before any of it is saved."""
    return offered_by(endpoint_of(choice))


def endpoint_of(choice: ModelChoice) -> Endpoint:
    settings = load_settings()
    url = checked_url(choice.url or address_of(choice.provider, settings))
    own = settings.providers.get(choice.provider, ProviderSettings())
    # A saved key is not for a new address.
    if choice.key or url != address_of(choice.provider, settings).rstrip("/"):
        return Endpoint(choice.provider, choice.model, url, checked_key(choice.key) or NO_KEY, own)
    return resolve(f"{choice.provider}:{choice.model or '?'}", settings)


def save_choice(choice: ModelChoice, settings: Settings) -> None:
    if choice.provider == CUSTOM:
        url, before = checked_url(choice.url), settings.providers.get(CUSTOM)
        if before and before.base_url != url:
            save_key(CUSTOM, None)  # one server's key must never be sent to another
        save_settings(providers={CUSTOM: {"base_url": url}})
    if choice.key:
        save_provider_key(choice.provider, checked_key(choice.key))
    save_settings(model=None if choice.provider == NONE else f"{choice.provider}:{choice.model}")
