"""What each calendar and mailbox held when it was last fetched."""

from dataclasses import dataclass
from datetime import date, datetime

from msgspec import Struct

from engine.rules.approvals.drafts import redact
from engine.workspace.errors import UserError
from engine.workspace.settings import CalendarSettings, MailSettings, load_keys
from engine.workspace.state_file import StateFile
from engine.workspace.text import one_line, tr
from engine.workspace.workspace import Workspace

FORMAT = 1


class Occurrence(Struct, frozen=True, kw_only=True):
    """With no zone, as for a whole day, its times are on the user's clock wherever they are."""

    id: str
    title: str
    place: str = ""
    start: datetime
    end: datetime
    all_day: bool = False


class Email(Struct, frozen=True, kw_only=True):
    id: str  # drawn from its headers, so it outlasts a renumbering and a second delivery
    uid: int
    sender: str
    subject: str
    opening: str
    at: float


class _Stored(Struct, frozen=True, kw_only=True):
    format: int = FORMAT


class Fetched(_Stored, frozen=True, kw_only=True):
    at: float | None = None  # of the last success
    events: tuple[Occurrence, ...] = ()
    letters: tuple[Email, ...] = ()
    left_out: int = 0  # events that could not be read, or unread mail past the limit
    numbering: str = ""  # the mailbox and its UIDVALIDITY, outside which a uid means nothing
    failure: str = ""  # of the last attempt, with what to do about it
    not_before: float = 0  # the server asked for a pause
    refused_on: tuple[date, ...] = ()  # since the last success


class StoredAlert(Struct, frozen=True):
    """A model's words, which may repeat those of a message."""

    id: str
    at: float
    summary: str
    action: str


class Reported(_Stored, frozen=True, kw_only=True):
    """What the heartbeat has reported."""

    letters: dict[str, float] = {}  # by id, with when
    alerts: tuple[StoredAlert, ...] = ()


# The next fetch replaces all that a damaged one held.
FETCHED = StateFile("watching/{}.json", Fetched, FORMAT, if_damaged="reset")
TOLD = StateFile("watching/heartbeat.json", Reported, FORMAT, if_damaged="reset")


class FetchError(UserError):
    def __init__(self, message: str, *, hint: str, refused: bool = False, wait: float = 0) -> None:
        """`refused` means that the server turned the password or the address down."""
        super().__init__(message, hint=hint)
        self.refused, self.wait = refused, wait


@dataclass(frozen=True, slots=True)
class AgendaSource:
    name: str
    settings: CalendarSettings | MailSettings

    @property
    def kind(self) -> str:
        return "mail" if isinstance(self.settings, MailSettings) else "calendar"

    @property
    def id(self) -> str:
        """The name of its file, and of its secret."""
        return f"{self.kind}-{self.name}"


def sources(workspace: Workspace) -> list[AgendaSource]:
    settings = workspace.settings
    calendars = [AgendaSource(*each) for each in settings.calendars.items()]
    return calendars + [AgendaSource(*each) for each in settings.mail.items()]


MARGIN = 500  # characters past the cut, so that a key is whole when it is looked for


def plain(text: str, limit: int) -> str:
    """One short line, with no secret in it and nothing that drives a terminal."""
    return one_line(redact(one_line(text)[: limit + MARGIN]), limit)


def secret_of(source: AgendaSource) -> str:
    if not (secret := load_keys().get(source.id, "").strip()):
        raise FetchError(
            tr("Its password or address has not been given."),
            hint=tr("Give it with: lifeos-tui secret {name}", name=source.id),
        )
    return secret
