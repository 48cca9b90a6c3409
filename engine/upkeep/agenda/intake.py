"""What calendars and mailboxes have in common as they are read."""

from engine.rules.approvals.drafts import filed
from engine.upkeep.agenda.store import FetchError, Source
from engine.workspace.settings import load_keys
from engine.workspace.text import one_line, tr

MARGIN = 500  # characters past the cut, so that a key is whole when it is looked for


def plain(text: str, limit: int) -> str:
    """One short line, with no secret in it and nothing that drives a terminal."""
    return one_line(filed(one_line(text)[: limit + MARGIN]), limit)


def secret_of(source: Source) -> str:
    if not (secret := load_keys().get(source.id, "").strip()):
        raise FetchError(
            tr("Its password or address has not been given."),
            hint=tr("Give it with: lifeos-tui secret {name}", name=source.id),
        )
    return secret
