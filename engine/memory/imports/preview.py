"""What an import is asked to take, what that comes to, and how it is told."""

from collections.abc import Iterator
from datetime import date

from msgspec import Struct

from engine.memory.imports.conversation import Skipped
from engine.workspace.errors import UsageError
from engine.workspace.text import counted, later, series, tr

_SKIPPED: dict[Skipped, str] = {
    "other_branches": later("messages that were edited or retried"),
    "internal": later("thinking, tool calls and hidden messages"),
    "artifacts": later("artifacts and canvases"),
    "attachments": later("pictures, recordings and attached files"),
    "markers": later("citations and widgets with no text"),
    "unknown": later("content of an unknown kind"),
}


class Choices(Struct, frozen=True, kw_only=True):
    since: date | None = None
    until: date | None = None
    exclude: tuple[str, ...] = ()
    private: bool = False

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise UsageError(
                tr("{since} is after {until}.", since=self.since, until=self.until),
                hint=tr("Swap the two dates."),
            )


def day_typed(text: str) -> date | None:
    try:
        return date.fromisoformat(text.strip()) if text.strip() else None
    except ValueError:
        raise UsageError(
            tr("{text!r} is not a date.", text=text), hint=tr("Write it as YYYY-MM-DD.")
        ) from None


class Preview(Struct, kw_only=True):
    """Its fields are those of `import --json`. A Gemini prompt counts as a conversation."""

    services: list[str] = []
    new: int = 0
    continued: int = 0  # of the new
    messages: int = 0
    first: date | None = None
    last: date | None = None
    already: int = 0
    already_public: int = 0  # of those
    outside_dates: int = 0
    excluded: int = 0
    empty: int = 0
    unreadable: int = 0
    skipped: dict[Skipped, int] = {}  # inside the new
    other_files: int = 0
    truncated: list[str] = []
    since: date | None = None
    private: bool = False
    written: list[str] = []

    def facts(self) -> Iterator[str]:
        if self.new:
            yield tr(
                "New from {services}: {conversations}, {messages}, {first} to {last}.",
                services=series(self.services),
                conversations=counted(self.new, "conversation"),
                messages=counted(self.messages, "message"),
                first=self.first,
                last=self.last,
            )
        else:
            yield tr("There is nothing new to import.")
        left_out = (
            self.already and tr("{n:,} already in the vault", n=self.already),
            self.outside_dates and tr("{n:,} outside the dates", n=self.outside_dates),
            self.excluded and tr("{n:,} with an excluded word", n=self.excluded),
            self.empty and tr("{n:,} with nothing said", n=self.empty),
            self.unreadable and tr("{n:,} unreadable", n=self.unreadable),
        )
        if reasons := series(each for each in left_out if each):
            yield tr("Left out: {reasons}.", reasons=reasons)
        if kinds := [
            f"{tr(it)} ({n:,})" for k, it in _SKIPPED.items() if (n := self.skipped.get(k))
        ]:
            yield tr("Not kept from the new conversations: {kinds}.", kinds="; ".join(kinds))
        if self.other_files:
            yield tr("Other files, which were not imported: {n:,}.", n=self.other_files)
        if self.continued:
            yield tr("Imported before, and longer now: {n:,}.", n=self.continued)
        if self.new and self.private:
            yield tr("They will be private: you can search them, and no model is ever sent them.")
        elif self.new:
            yield tr(
                "Importing sends nothing. Afterwards they are notes like any other, "
                "which chat and jobs may quote to your model."
            )

    def warnings(self) -> Iterator[str]:
        for name in self.truncated:
            yield tr(
                "{name} is cut short or damaged. What comes before that point was read.", name=name
            )
        if self.private and self.already_public:
            yield tr(
                "Imported before, and not private: {n:,}. Undo that import first to hide them.",
                n=self.already_public,
            )

    def outcome(self) -> str:
        return tr(
            "Imported {conversations} into {files}. Undo takes them out again.",
            conversations=counted(self.new, "conversation"),
            files=self.written[0] if len(self.written) == 1 else counted(len(self.written), "file"),
        )
