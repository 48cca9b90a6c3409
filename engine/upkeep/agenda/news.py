"""What one heartbeat has to report of calendars and mail, and what is kept of having done so."""

from collections.abc import Iterable, Iterator
from datetime import timedelta

from engine.memory.agenda import agenda
from engine.memory.agenda.store import TOLD, Reported, StoredAlert
from engine.workspace.guards.prompt import Passage
from engine.workspace.workspace import Workspace

MAX_OF_A_KIND = 50
REMEMBERED = timedelta(days=30)  # well past the age at which mail is no longer fetched


class News:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.agenda = agenda.read(workspace, agenda.SOON)
        told = TOLD.read(workspace.state).letters
        # The oldest first, and no more than a model is shown: the rest wait for the next time.
        self.letters = [it for it in self.agenda.letters[::-1] if it[1].id not in told]
        del self.letters[MAX_OF_A_KIND:]
        self._items = list(self._public())

    def passages(self) -> Iterator[Passage]:
        for it in self.agenda.standings:
            if not it.source.settings.private:
                yield Passage("what_is_watched", f"- {it.source.id}: {it.state}", essential=True)
        for number, (_, label, text) in enumerate(self._items, start=1):
            yield Passage(label, f"Item {number}. {text}")

    @property
    def quotes_outsiders(self) -> bool:
        return bool(self._items)

    def id_of(self, number: int) -> str:
        """Empty if no item had that number."""
        return self._items[number - 1][0] if 0 < number <= len(self._items) else ""

    def mark_told(self, alerts: Iterable[StoredAlert]) -> None:
        told, now = TOLD.read(self._workspace.state), self.agenda.now
        since = (now - REMEMBERED).timestamp()
        letters = {id_: at for id_, at in told.letters.items() if at > since}
        letters |= {it.id: now.timestamp() for _, it in self.letters}
        kept = {it.id: it for it in told.alerts if it.at > since}
        fresh = (it for it in alerts if it.id not in kept)
        TOLD.write(
            self._workspace.state, Reported(letters=letters, alerts=(*kept.values(), *fresh))
        )

    def _public(self) -> Iterator[tuple[str, str, str]]:
        for source, event in self.agenda.events[:MAX_OF_A_KIND]:
            if not source.settings.private:
                yield (
                    event.id,
                    "their_calendar",
                    f"{self.agenda.when(event)} {agenda.titled(event)}",
                )
        for source, letter in self.letters:
            if not source.settings.private:
                yield letter.id, "new_mail", f"{agenda.addressed(letter)}: {letter.opening}"
