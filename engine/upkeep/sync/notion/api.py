"""notion-client, with its waits bounded and its failures explained."""

import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import httpx
from notion_client import Client
from notion_client.errors import HTTPResponseError, RequestTimeoutError
from notion_client.helpers import collect_paginated_api

from engine.agents.providers.endpoint import checked_key
from engine.upkeep.sync.notion.blocks import Json
from engine.upkeep.sync.notion.link import KEY_VARIABLE
from engine.workspace.errors import UserError
from engine.workspace.guards.secrets import mask
from engine.workspace.text import tr

VERSION = "2025-09-03"  # the first with data sources
URL_VARIABLE = "NOTION_BASE_URL"
TIMEOUT_MS = 30_000
RETRIES = 5
MAX_WAIT = 120  # seconds. Asked to wait longer, a sync gives up until the next
MAX_RESULTS = 10_000  # a query ends here as if there were no more
_BUSY = (429, 529)


class NotionRefusedError(UserError):
    """The fault is in one request or one database, and the others may well work."""


class Api(Client):
    def request(self, *args: Any, **kwargs: Any) -> Any:
        """The library's own retries wait less than they are told to, and do not know 529.

        No other failure is retried here, since the write may have been made.
        """
        retries = 0
        while True:
            try:
                return super().request(*args, **kwargs)
            except HTTPResponseError as error:
                told = error.headers.get("retry-after", "")
                wait = int(told) if told.isdecimal() else 2**retries
                if error.status not in _BUSY or wait > MAX_WAIT or retries == RETRIES:
                    raise _explained(error.status, mask(str(error), [self._token])) from None
                time.sleep(wait)
                retries += 1
            except (RequestTimeoutError, httpx.HTTPError, ValueError):  # the last: it is not JSON
                raise UserError(
                    tr("Notion could not be reached, or its answer was lost."),
                    hint=tr("The next sync tries again."),
                ) from None

    @property
    def _token(self) -> str:
        return self.options.auth or ""


@contextmanager
def connected(token: str) -> Iterator[Api]:
    if not (token := checked_key(token)):
        raise UserError(
            tr("There is no key for {provider}.", provider="Notion"),
            hint=tr("Set {name}, or run `lifeos-tui notion setup`.", name=KEY_VARIABLE),
        )
    quiet = logging.Logger(__name__)  # its own would print over the console
    quiet.disabled = True
    url = os.environ.get(URL_VARIABLE, "").rstrip("/") or "https://api.notion.com"
    options = {"notion_version": VERSION, "timeout_ms": TIMEOUT_MS, "retry": False}
    with closing(Api({"auth": token, "base_url": url, "logger": quiet, **options})) as api:
        yield api


def every(listing: Callable[..., Any], **query: Any) -> list[Json]:
    """All of it before any is changed: a change can move the rest from under the cursor."""
    if len(found := collect_paginated_api(listing, **query)) >= MAX_RESULTS:
        raise UserError(
            tr("Notion lists at most {limit:,} rows, so some may be unseen.", limit=MAX_RESULTS),
            hint=tr("Move old notes to the archive, and delete their rows in Notion."),
        )
    return found


def _explained(status: int, message: str) -> UserError:
    said = tr("Notion answered {status}: {message}", status=status, message=message)
    if status == 401:
        return UserError(
            said, hint=tr("Give a new token to `lifeos-tui notion setup --token-stdin`.")
        )
    if status in (403, 404):
        hint = tr(
            "In Notion, share the page with your integration and let it read, update and insert "
            "content. If the page was deleted, run `lifeos-tui notion setup` again."
        )
        return NotionRefusedError(said, hint=hint)
    kind = NotionRefusedError if status in (400, 409, 413) else UserError
    return kind(said, hint=tr("The next sync tries again."))
