"""config.toml, and the keys that are kept apart from it."""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import time
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
from msgspec import Meta, Struct

from engine.workspace.errors import UsageError, UserError, check_format
from engine.workspace.folders import config_folder, data_folder, for_vault, made_private
from engine.workspace.text import series, tr
from themes import ROLES
from vault.atomic import write_private
from vault.fields import as_word

FORMAT = 1
AGENTS = (*ROLES, "thinker", "researcher")  # whoever can be given a model of their own

T = TypeVar("T")
Name = Annotated[str, Meta(pattern=r"^[\w-]{1,40}\Z")]  # it names a file too
Colours = Literal["theme", "light", "dark", "terminal"]
LocalityName = Annotated[str, Meta(pattern=r"^(?!none$)[^\W_A-Z]+(-[^\W_A-Z]+)*$")]


_HeaderName = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_-]+\Z")]
_HeaderValue = Annotated[str, Meta(pattern=r"\A[!-~](?:[ -~]*[!-~])?\Z")]


class ProviderSettings(Struct, frozen=True, forbid_unknown_fields=True):
    base_url: str | None = None
    context_tokens: Annotated[int, Meta(ge=1024)] | None = None
    concurrency: Annotated[int, Meta(ge=1)] | None = None
    timeout: Annotated[float, Meta(gt=0)] | None = None  # seconds of silence
    tools: bool | None = None  # false for a server that takes tools and never calls them
    headers: dict[_HeaderName, _HeaderValue] = {}


class Price(Struct, frozen=True, forbid_unknown_fields=True):
    """US dollars per million tokens."""

    input: Annotated[float, Meta(ge=0)]
    output: Annotated[float, Meta(ge=0)]
    cached: Annotated[float, Meta(ge=0)] | None = None


class Caps(Struct, frozen=True, forbid_unknown_fields=True):
    """US dollars."""

    per_run: Annotated[float, Meta(ge=0)] | None = None
    per_day: Annotated[float, Meta(ge=0)] | None = None


class ResearchSettings(Struct, frozen=True, forbid_unknown_fields=True):
    search: Literal["provider"] | None = None
    searxng: str | None = None  # its base URL

    def __post_init__(self) -> None:
        if self.search and self.searxng:
            raise ValueError(tr("set either search or searxng, not both"))


class CalendarSettings(Struct, frozen=True, forbid_unknown_fields=True):
    file: str | None = None  # with none, its address is the secret calendar-NAME
    private: bool = False

    def __post_init__(self) -> None:
        if self.file and not self.file.startswith(("/", "~/")):
            raise ValueError(tr("file is a full path. Give an address with `lifeos-tui secret`"))


class MailSettings(Struct, frozen=True, forbid_unknown_fields=True):
    host: str
    user: str
    port: Annotated[int, Meta(ge=1, le=65535)] | None = None
    starttls: bool = False
    folder: str = "INBOX"
    ca_file: str | None = None
    private: bool = False


class ServiceSettings(Struct, frozen=True, forbid_unknown_fields=True):
    command: Annotated[tuple[str, ...], Meta(min_length=1)]
    about: str = ""
    read_only: tuple[str, ...] = ()  # the tools that a model may call unasked
    env: dict[str, str] = {}
    secrets: dict[str, str] = {}  # a variable, and the name of the secret to put in it
    timeout: Annotated[float, Meta(gt=0, le=300)] = 20  # seconds


class TracingSettings(Struct, frozen=True, forbid_unknown_fields=True):
    endpoint: Annotated[str, Meta(pattern=r"^https?://")] | None = None
    text: bool = False


class ChannelSettings(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    allow: tuple[str | int, ...] = ()  # senders' ids
    # Tokens are sent to it, so it is encrypted or on this machine.
    base_url: (
        Annotated[str, Meta(pattern=r"^(https://|http://127\.0\.0\.1(:\d+)?(/|$))")] | None
    ) = None


class WhatsAppSettings(ChannelSettings, frozen=True, kw_only=True):
    number_id: str | int
    port: Annotated[int, Meta(ge=1, le=65535)] = 8737


class Channels(Struct, frozen=True, forbid_unknown_fields=True):
    telegram: ChannelSettings | None = None
    slack: ChannelSettings | None = None
    discord: ChannelSettings | None = None
    whatsapp: WhatsAppSettings | None = None

    @property
    def any(self) -> bool:
        return self != Channels()


class ReminderSettings(Struct, frozen=True, forbid_unknown_fields=True):
    send: bool = True
    quiet: str = "22:00-07:00"  # empty for none
    briefing: str = ""  # the time at which to send one

    def __post_init__(self) -> None:
        try:
            self.is_quiet(self.briefing_at or time())
        except ValueError:
            raise ValueError(tr('write quiet as "22:00-07:00", and briefing as "07:30"')) from None

    @property
    def briefing_at(self) -> time | None:
        return _time(self.briefing) if self.briefing else None

    def is_quiet(self, at: time) -> bool:
        start, end = map(_time, re.split("[-–]", self.quiet or "0:00-0:00"))
        return start <= at < end if start <= end else not end <= at < start


def _time(text: str) -> time:
    hour, minute = text.split(":")
    return time(int(hour), int(minute))


class Locality(Struct, frozen=True, forbid_unknown_fields=True):
    notes: tuple[str, ...] = ()  # globs, as for `private`
    tone: str = ""


class ConvoySettings(Struct, frozen=True, forbid_unknown_fields=True):
    database: Annotated[str, Meta(pattern=r"^postgres(ql)?://")] | None = None


class SyncSettings(Struct, frozen=True, forbid_unknown_fields=True):
    git: bool = True
    rclone: str | tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for each in self.remotes:
            # Not a connection string, which can hold a password: the address is shown and logged.
            if not re.match(r"~?/|\w[\w .+@-]*:", each):
                raise ValueError(tr("rclone is REMOTE:FOLDER, or a folder's full path"))

    @property
    def remotes(self) -> tuple[str, ...]:
        return (self.rclone,) if isinstance(self.rclone, str) else tuple(dict.fromkeys(self.rclone))


class TerminalSettings(Struct, frozen=True, forbid_unknown_fields=True):
    colours: Colours | None = None  # by default, the theme's where the terminal can show them
    ascii: bool = False
    bell: bool = True  # for a run that ends while the user is elsewhere


# Unknown keys are refused: a misspelt `private` would otherwise send those notes to a model.
class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    format: int = FORMAT
    vault: str | None = None
    vaults: dict[str, str] = {}  # by name: a folder, or [user@]host:path
    model: str | None = None
    fallbacks: tuple[str, ...] = ()
    theme: str | None = None
    terminal: TerminalSettings = TerminalSettings()
    keymap: dict[str, str | tuple[str, ...]] = {}  # checked by whatever uses keys
    timezone: str | None = None
    private: tuple[str, ...] = ()
    locality: str | None = None
    localities: dict[LocalityName, Locality] = {}
    embeddings: str | None = None
    providers: dict[str, ProviderSettings] = {}
    prices: dict[str, Price] = {}
    roles: dict[str, str | tuple[str, ...]] = {}
    channels: Channels = Channels()
    reminders: ReminderSettings = ReminderSettings()
    spending: Caps = Caps()
    auto_summaries: bool = True  # and handoffs
    convoys: ConvoySettings = ConvoySettings()
    research: ResearchSettings = ResearchSettings()
    sync: dict[str, SyncSettings] = {}  # by vault, or two vaults would be merged in one remote
    backups: Annotated[str, Meta(pattern=r"^~?/")] | None = None  # a folder outside any vault
    calendars: dict[Name, CalendarSettings] = {}
    mail: dict[Name, MailSettings] = {}
    services: dict[Name, ServiceSettings] = {}
    tracing: TracingSettings = TracingSettings()

    def __post_init__(self) -> None:
        try:
            _ = self.zone
        except (ZoneInfoNotFoundError, ValueError, OSError):
            fault = tr("timezone {name!r} is not a name like Asia/Tokyo", name=self.timezone)
            raise ValueError(fault) from None
        # It takes any key, so a line that strayed under it would hide nothing, in silence.
        if "private" in map(as_word, self.keymap):
            raise ValueError(tr("`private` is inside a table. Move it above the first [heading]"))
        for role in self.roles.keys() - set(AGENTS):
            raise ValueError(
                tr("roles.{role} is not one of {known}", role=role, known=series(AGENTS))
            )

    @property
    def all_localities(self) -> dict[str, Locality]:
        return {"work": Locality(), "personal": Locality()} | self.localities

    def locality_named(self, name: str) -> str:
        """Empty for `none`."""
        if (word := as_word(name)) not in ("none", *self.all_localities):
            raise UsageError(
                tr("There is no locality {name!r}.", name=name),
                hint=tr("Choose from {known}.", known=series([*self.all_localities, "none"])),
            )
        return "" if word == "none" else word

    @property
    def zone(self) -> ZoneInfo | None:
        return ZoneInfo(self.timezone) if self.timezone else None

    def backups_of(self, vault: Path) -> Path:
        return for_vault(Path(self.backups).expanduser() if self.backups else data_folder(), vault)

    def sync_of(self, vault: Path) -> SyncSettings | None:
        own = (it for path, it in self.sync.items() if Path(path).expanduser().resolve() == vault)
        return next(own, None)


class _Keys(Struct, frozen=True):
    keys: dict[str, str] = {}
    addresses: dict[str, str] = {}  # by provider: the server that its key was saved for


def settings_file() -> Path:
    return config_folder() / "config.toml"


def keys_file() -> Path:
    return config_folder() / "keys.toml"


def load_settings() -> Settings:
    return _load(settings_file(), Settings)


def load_keys() -> dict[str, str]:
    return _load(keys_file(), _Keys).keys


def save_settings(**changes: object) -> None:
    """Change some settings, keeping the rest of the file and its comments. None removes one."""
    load_settings()
    _update(settings_file(), changes)


def key_address(provider: str) -> str | None:
    return _load(keys_file(), _Keys).addresses.get(provider)


def save_key(name: str, key: str | None, address: str | None = None) -> None:
    addresses = {"addresses": {name: address}} if key_address(name) or address else {}
    _update(keys_file(), {"keys": {name: key}, **addresses})


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8-sig") if file.exists() else ""


def _load(file: Path, shape: type[T]) -> T:
    try:
        values = tomllib.loads(_text(file))
        if isinstance(found := values.get("format"), int):
            check_format(found, FORMAT, file)
        return msgspec.convert(values, shape)
    except (ValueError, RecursionError) as error:
        raise UserError(
            f"{file}: {str(error).replace('$.', '')}.",
            hint=tr(
                "Correct the file, which is TOML in UTF-8. docs/settings.md lists every setting."
            ),
        ) from None


def _update(file: Path, changes: Mapping[str, object]) -> None:
    import tomlkit  # slow to import, and most launches save nothing

    document = tomlkit.parse(_text(file))
    _merge(document, {"format": FORMAT, **changes})
    made_private(file.parent)
    # Resolved, so that a file linked from a dotfiles repository stays linked.
    write_private(file.resolve(), tomlkit.dumps(document).encode())


def _merge(table: Any, changes: Mapping[str, object]) -> None:
    for key, value in changes.items():
        if isinstance(value, Mapping):
            _merge(table.setdefault(key, {}), value)
        elif value is None:
            table.pop(key, None)
        else:
            table[key] = value


@dataclass(frozen=True, slots=True)
class Hosted:
    name: str
    base_url: str
    key_variable: str
    url_variable: str
    suggested_model: str


HOSTED = {
    "anthropic": Hosted(
        "Anthropic",
        "https://api.anthropic.com",
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_BASE_URL",
        "claude-sonnet-5-6",
    ),
    "openai": Hosted(
        "OpenAI", "https://api.openai.com/v1", "OPENAI_API_KEY", "OPENAI_BASE_URL", "gpt-6.1-terra"
    ),
}


def all_keys() -> list[str]:
    """Every key that the user has given us, so that none is ever repeated to a model."""
    variables = (os.environ.get(hosted.key_variable, "") for hosted in HOSTED.values())
    notion = os.environ.get("NOTION_TOKEN")
    return [key.strip() for key in (*load_keys().values(), *variables, notion) if key]
