"""What a caller may be shown. It could be a model, so it is trusted as one is."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Annotated

from fastapi import Depends, Path, Request
from msgspec.structs import replace
from pydantic import BaseModel, Field

from engine.convoys.agents.quotations import Quotations
from engine.convoys.change import MAX_ID, no_convoy
from engine.convoys.database import convoys
from engine.convoys.mail import Delivery
from engine.convoys.store import Convoys
from engine.convoys.teams import Team, Teams, no_team

WITHHELD = "[withheld: it draws on a private note]"

Id = Annotated[int, Path(ge=1, le=MAX_ID)]
Reference = Annotated[int, Field(ge=1, le=MAX_ID)]  # an id within a body


class Body(BaseModel, extra="forbid"):
    """A misspelt field is refused, and not passed over."""


class Reach:
    """One request's view of the vault. What is out of reach is answered for as if it were not."""

    def __init__(self, request: Request) -> None:
        self.store: Convoys = request.app.state.store()
        self.workspace, self.teams = self.store.workspace, Teams(self.store)
        self.mailbox = self.teams.mailbox

    @cached_property
    def hidden(self) -> set[int]:
        """The convoys of another locality, and those that were made from a private note."""
        marked = (convoys.c.locality != "") | convoys.c.source.is_not(None)
        with self.store.database.transaction() as connection:
            rows = connection.execute(convoys.select().where(marked)).all()
        return {it.id for it in rows if self._is_elsewhere(it.locality) or self.hides(it.source)}

    def hides(self, path: str | None) -> bool:
        return bool(path and self.workspace.privacy.hides_file(path))

    def convoy(self, id_: int) -> int:
        if id_ in self.hidden:
            raise no_convoy(id_)
        return id_

    def team(self, id_: int) -> Team:
        if (team := self.teams.read(id_)).convoy in self.hidden:
            raise no_team(id_)
        return team

    def quoting(self, texts: Iterable[str]) -> set[str]:
        """Those that repeat or name a private note. This reads the vault, so ask once."""
        quotations = Quotations(self.workspace, unique := set(texts))
        return set(filter(quotations.is_in, unique))

    def mail(self, found: Sequence[Delivery]) -> list[Delivery]:
        """What callers wrote themselves is not compared, or they could try guesses with it."""
        quoting = self.quoting(_words(it) for it in found if it.origin != "api")

        def shown(mail: Delivery) -> Delivery:
            is_hidden = self._is_elsewhere(mail.locality) or mail.convoy in self.hidden
            if is_hidden or (mail.origin != "api" and _words(mail) in quoting):
                return replace(mail, subject="", body=WITHHELD, form="", reason="")
            return mail

        return list(map(shown, found))

    def _is_elsewhere(self, locality: str) -> bool:
        return bool(self.workspace.locality) and locality not in ("", self.workspace.locality)


Caller = Annotated[Reach, Depends()]


def _words(mail: Delivery) -> str:
    return f"{mail.prose}\n{mail.reason}"
