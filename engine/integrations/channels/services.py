"""The four services, as far as they can be known without importing their libraries."""

import re
from dataclasses import dataclass
from math import inf

from engine.workspace.errors import UsageError, UserError
from engine.workspace.installation import require_extra
from engine.workspace.settings import ChannelSettings, Settings, load_keys, settings_file
from engine.workspace.text import series, tr


@dataclass(frozen=True, slots=True)
class Service:
    name: str  # also of its extra, its settings and its adapter's module
    title: str
    keys: tuple[str, ...]  # as they are named in keys.toml
    limit: int  # of one message, in UTF-16 units, a little under the service's own
    id_shape: str
    prefix: str  # Slack and Discord keep / for their own commands
    joiner: str = " "
    window: float = inf  # seconds after their last message in which we may write first

    def command(self, name: str, id_: str = "") -> str:
        return f"{self.prefix}{name}{self.joiner if id_ else ''}{id_}"

    def settings_in(self, settings: Settings) -> ChannelSettings | None:
        found: ChannelSettings | None = getattr(settings.channels, self.name)
        return found

    def allowed(self, settings: Settings) -> list[str]:
        """Ids as the service writes them, though people write +1 (555) 010-0000."""
        own = self.settings_in(settings)
        return [
            each if re.fullmatch(self.id_shape, each) else re.sub(r"[\s+().-]", "", each).upper()
            for each in (str(it).strip() for it in (own.allow if own else ()))
        ]

    def check(self, settings: Settings) -> None:
        """Raises unless it could be started."""
        if not self.settings_in(settings):
            raise UserError(
                tr("{service} is not set up.", service=self.title),
                hint=tr(
                    "Add [channels.{name}] to {path}. docs/integrations.md has the steps.",
                    name=self.name,
                    path=settings_file(),
                ),
            )
        for each in self.allowed(settings):
            if not re.fullmatch(self.id_shape, each):
                raise UserError(
                    tr("channels.{name}.allow: {id!r} is not an id.", name=self.name, id=each),
                    hint=tr("Take it out and write to the bot: `channels run` prints your id."),
                )
        require_extra(self.name)
        if missing := [name for name in self.keys if not load_keys().get(name)]:
            raise UserError(
                tr("There is no key for {provider}.", provider=series(missing)),
                hint=tr("Give it with: lifeos-tui secret {name}", name=missing[0]),
            )


SERVICES = (
    # Telegram makes /show_ID tappable, and would send /show alone for /show ID.
    Service("telegram", "Telegram", ("telegram-bot",), 4000, "[0-9]+", "/", "_"),
    Service("slack", "Slack", ("slack-bot", "slack-app"), 3900, "[UW][A-Z0-9]+", "!"),
    Service("discord", "Discord", ("discord-bot",), 1900, "[0-9]+", "!"),
    Service(
        "whatsapp",
        "WhatsApp",
        ("whatsapp-access", "whatsapp-secret", "whatsapp-verify"),
        4000,
        r"[1-9][0-9]+|[A-Z]{2}\.[A-Za-z0-9]+",  # a phone number, or a user id
        "/",
        window=24 * 3600,
    ),
)


def chosen(settings: Settings, names: tuple[str, ...] = ()) -> list[Service]:
    """Those named, or else all that are set up."""
    known = {each.name: each for each in SERVICES}
    for name in names:
        if name not in known:
            raise UsageError(
                tr("There is no channel {name!r}.", name=name),
                hint=tr("Choose from {known}.", known=series(known)),
            )
    found = [it for it in SERVICES if (it.name in names if names else it.settings_in(settings))]
    if not found:
        raise UserError(tr("No channel is set up."), hint=tr("docs/integrations.md has the steps."))
    return found
