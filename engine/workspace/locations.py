"""Where vaults are: a folder here or an address elsewhere, and the names saved for them."""

import re
from dataclasses import dataclass
from pathlib import Path

from engine.workspace.errors import UsageError
from engine.workspace.settings import Settings, load_settings, save_settings
from engine.workspace.text import series, tr
from engine.workspace.workspace import is_address
from vault.tree import Tree

# Only what a login or a host can be called: ssh puts both into a ProxyCommand's shell.
_ADDRESS = re.compile(
    r"(?s)(?:(?P<user>\w[\w.@+-]*)@)?"
    r"(?:(?P<host>\w[\w.+-]*)|\[(?P<bracketed>[\w:][\w:.%-]*)\])"
    r":(?!//)(?P<path>.*)"
)
_BARE_IPV6 = re.compile(r"(?i)([^:/]*@)?[0-9a-f]{1,4}(:[0-9a-f]{0,4}){2,7}:")
_NAME = re.compile(r"\w[\w-]*")


@dataclass(frozen=True, slots=True)
class Address:
    user: str
    host: str
    path: str  # empty for that machine's own default vault

    @property
    def login(self) -> str:
        """As ssh takes it."""
        return f"{self.user}@{self.host}" if self.user else self.host


def address(text: str) -> Address:
    if (found := _ADDRESS.fullmatch(text)) and not _BARE_IPV6.match(text):
        return Address(found["user"] or "", found["host"] or found["bracketed"], found["path"])
    raise UsageError(
        tr("{text!r} is neither a folder here nor [user@]host:path.", text=text),
        hint=tr(
            "A host cannot start with “-”, an IPv6 address goes in [brackets], and a port goes in "
            "~/.ssh/config. Write a local folder as ./name."
        ),
    )


def save(name: str, place: str) -> str:
    """Returns the place as it was saved. An address is not tried, so this works offline."""
    if not _NAME.fullmatch(name):
        raise UsageError(
            tr("{name!r} cannot name a vault.", name=name),
            hint=tr("Use letters, digits, “-” and “_”."),
        )
    if not place:
        raise UsageError(tr("The vault needs a folder."), hint=tr("Give it the vault's folder."))
    if is_address(place):
        address(place)
    else:
        place = str(Tree(Path(place)).root)
    if (taken := load_settings().vaults.get(name, place)) != place:
        raise UsageError(
            tr("{name} already names {place}.", name=name, place=taken),
            hint=tr("Choose another name, or remove that one first."),
        )
    save_settings(vaults={name: place})
    return place


def make_default(name: str) -> None:
    _check_known(name, load_settings())
    save_settings(vault=name)


def forget(name: str) -> bool:
    """True if it was the default, which then is no more."""
    settings = load_settings()
    _check_known(name, settings)
    was_default = settings.vault == name
    save_settings(vaults={name: None}, vault=None if was_default else settings.vault)
    return was_default


def _check_known(name: str, settings: Settings) -> None:
    if name not in settings.vaults:
        raise UsageError(
            tr("No vault is saved as {name!r}.", name=name),
            hint=tr("Saved vaults: {names}.", names=series(settings.vaults) or tr("none")),
        )
