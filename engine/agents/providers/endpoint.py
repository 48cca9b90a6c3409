"""From `provider:name` to an address and a key."""

import ipaddress
import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from engine.workspace.errors import UsageError, UserError
from engine.workspace.settings import (
    HOSTED,
    ProviderSettings,
    Settings,
    key_address,
    load_keys,
    load_settings,
    save_key,
)
from engine.workspace.text import series, tr

LOCAL = "local"
OLLAMA_PORT = 11434
NO_KEY = "none"  # the SDKs insist on a key, even for a server that takes none
ANTHROPIC_VERSION = "2023-06-01"


@dataclass(frozen=True, slots=True)
class Endpoint:
    provider: str
    model: str
    base_url: str
    key: str = field(repr=False)
    settings: ProviderSettings = field(default_factory=ProviderSettings)

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).netloc.rpartition("@")[2]

    @property
    def headers(self) -> dict[str, str]:
        """For a request that no SDK makes."""
        key = {} if self.key == NO_KEY else {"Authorization": f"Bearer {self.key}"}
        if self.provider == "anthropic":
            key = {"x-api-key": self.key, "anthropic-version": ANTHROPIC_VERSION}
        return key | self.settings.headers

    def without_key(self, text: str) -> str:
        return text if self.key == NO_KEY else text.replace(self.key, "…")

    @property
    def is_official(self) -> bool:
        hosted = HOSTED.get(self.provider)
        return hosted is not None and self.base_url == hosted.base_url


def parse(spec: str, settings: Settings) -> tuple[str, str]:
    provider, _, model = spec.strip().partition(":")
    known = dict.fromkeys([*HOSTED, LOCAL, *settings.providers])
    if provider not in known or not model:
        raise UsageError(
            tr("{spec!r} does not name a model.", spec=spec),
            hint=tr(
                "Write provider:name, where the provider is one of {known}.", known=series(known)
            ),
        )
    if provider == LOCAL and is_cloud_name(model):
        raise not_local(model)
    return provider, model


def is_cloud_name(model: str) -> bool:
    return ":" in model and model.lower().endswith((":cloud", "-cloud"))


def not_local(model: str) -> UsageError:
    return UsageError(
        tr("{model} runs on Ollama's own servers, so it is not local.", model=model),
        hint=tr("To send your notes there, name Ollama's URL under [providers] or in /setup."),
    )


def resolve(spec: str | None, settings: Settings) -> Endpoint:
    """Raises before anything is sent if the model could not possibly answer."""
    if not spec:
        raise UserError(
            tr("No model is set, so nobody can answer yet. Monitors and upkeep work without one."),
            hint=tr(
                "Choose one with /setup in the console, with `lifeos-tui models local`, "
                "or with --model provider:name."
            ),
        )
    provider, model = parse(spec, settings)
    own = settings.providers.get(provider, ProviderSettings())
    url, hosted = checked_url(address_of(provider, settings)), HOSTED.get(provider)
    key = (hosted and os.environ.get(hosted.key_variable)) or _saved_key(provider, url, settings)
    if hosted and not key and url == hosted.base_url:
        raise UserError(
            tr("There is no key for {provider}.", provider=hosted.name),
            hint=tr(
                "Set {name}, or type one in with /setup in the console.", name=hosted.key_variable
            ),
        )
    return Endpoint(provider, model, url, checked_key(key or NO_KEY), own)


def address_of(provider: str, settings: Settings) -> str:
    """Where its requests go now. It is empty for a name that is no provider's."""
    hosted = HOSTED.get(provider)
    return (hosted and os.environ.get(hosted.url_variable)) or _configured(provider, settings)


def save_provider_key(name: str, key: str | None) -> None:
    address = address_of(name, load_settings()) if key else ""
    save_key(name, key, checked_url(address) if address else None)


def _configured(provider: str, settings: Settings) -> str:
    if (own := settings.providers.get(provider)) and own.base_url:
        return own.base_url
    if hosted := HOSTED.get(provider):
        return hosted.base_url
    return f"{ollama_url()}/v1" if provider == LOCAL else ""


def _saved_key(provider: str, url: str, settings: Settings) -> str | None:
    """It goes only to the server that it was saved for, or with none on record, the settings'."""
    configured, key = checked_url(_configured(provider, settings)), load_keys().get(provider)
    saved_for = key_address(provider) or configured
    if not key or urlsplit(url)[:2] == urlsplit(saved_for)[:2]:
        return key
    if url != configured:
        return None  # a variable names another server, which may well take no key
    raise UserError(
        tr(
            "The key for {provider} was saved for {old}, not {new}.",
            provider=provider,
            old=urlsplit(saved_for).netloc.rpartition("@")[2],
            new=urlsplit(url).netloc.rpartition("@")[2],
        ),
        hint=tr("Save one for this server with `lifeos-tui secret {provider}`.", provider=provider),
    )


def checked_url(url: str) -> str:
    url = url.strip().rstrip("/").removesuffix("/chat/completions")
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    except ValueError:
        pass
    raise UserError(
        tr("{url!r} is not the URL of a model server.", url=url),
        hint=tr("Give its base URL in full, such as http://127.0.0.1:8080/v1."),
    )


def checked_key(key: str) -> str:
    key = key.strip()
    if not (key.isascii() and key.isprintable()):
        raise UserError(
            tr("The API key holds a character that no key has."),
            hint=tr("Copy it again, without quotes or line breaks."),
        )
    return key


def ollama_url() -> str:
    """Where Ollama listens, by its own OLLAMA_HOST convention."""
    address = os.environ.get("OLLAMA_HOST", "").strip().rstrip("/") or "127.0.0.1"
    if "://" not in address:
        has_port = address.rpartition("]")[2].count(":") == 1
        address = f"http://{address}" if has_port else f"http://{address}:{OLLAMA_PORT}"
    return address.replace("//0.0.0.0", "//127.0.0.1").replace("//:", "//127.0.0.1:")


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
