"""Fetching one calendar, within limits. No message quotes its address, which is a secret."""

import subprocess
import sys
import time
from contextlib import suppress
from datetime import date, timedelta
from email.utils import parsedate_to_datetime
from pathlib import Path

import httpx2
import msgspec
from msgspec.structs import replace

from engine.memory.agenda.store import AgendaSource, Fetched, FetchError, plain, secret_of
from engine.workspace.text import tr

MAX_BYTES = 10_000_000
SECONDS = 30  # to download it
UNFOLD_SECONDS = 60
DAYS = 15  # from today
PAUSE = 300  # seconds, after a refusal for asking too often that names no time
MAX_PAUSE = 86_400
TITLE_CHARS = 200


def fetch_calendar(source: AgendaSource, file: str | None, today: date) -> Fetched:
    data = _read(Path(file).expanduser()) if file else _download(source)
    # A day more on each side, since an event's own day can differ from the user's.
    days = (today - timedelta(1), today + timedelta(DAYS + 1))
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", "engine.upkeep.agenda.ics", *map(str, days)],
            input=data,
            capture_output=True,
            timeout=UNFOLD_SECONDS,
            check=True,
        )
    except subprocess.TimeoutExpired:
        raise FetchError(
            tr("Its events could not be worked out in {seconds:g} s.", seconds=UNFOLD_SECONDS),
            hint=tr("Export a shorter period."),
        ) from None
    except subprocess.CalledProcessError:
        raise FetchError(
            tr("It is not a whole ICS calendar."),
            hint=tr("Use the calendar's iCal address or export, and not its web page."),
        ) from None
    found = msgspec.json.decode(done.stdout, type=Fetched)
    events = (
        replace(it, title=plain(it.title, TITLE_CHARS), place=plain(it.place, TITLE_CHARS))
        for it in found.events
    )
    return replace(found, events=tuple(events))


def _read(file: Path) -> bytes:
    if not file.is_file():
        raise FetchError(
            tr("There is no file {path}.", path=file), hint=tr("Correct it in config.toml.")
        )
    _check_size(file.stat().st_size)
    return file.read_bytes()


def _download(source: AgendaSource) -> bytes:
    address, deadline, data = secret_of(source), time.monotonic() + SECONDS, bytearray()
    scheme, _, rest = address.partition("://")
    address = f"https://{rest}" if scheme.lower() in ("webcal", "webcals") else address
    again = tr("Give it again with: lifeos-tui secret {name}", name=source.id)
    try:
        with httpx2.stream("GET", address, timeout=SECONDS, follow_redirects=True) as response:
            _check_status(response, again)
            for chunk in response.iter_bytes():
                data += chunk
                _check_size(len(data))
                if time.monotonic() > deadline:
                    raise TimeoutError
    except (httpx2.InvalidURL, httpx2.UnsupportedProtocol, UnicodeError):
        raise FetchError(tr("Its address is not a web address."), hint=again) from None
    except (httpx2.HTTPError, TimeoutError) as error:
        raise FetchError(
            tr("The connection failed ({error}).", error=type(error).__name__),
            hint=tr("It is tried again at the next fetch."),
        ) from None
    return bytes(data)


def _check_status(response: httpx2.Response, again: str) -> None:
    if (status := response.status_code) == 200:
        return
    said = tr("The server answered HTTP {status}.", status=status)
    # A secret address that has been reset is answered with 404.
    if status in (401, 403, 404, 410):
        raise FetchError(said, hint=again, refused=True)
    asked = response.headers.get("retry-after", str(PAUSE) if status == 429 else "0")
    raise FetchError(said, hint=tr("It is tried again later."), wait=min(_wait(asked), MAX_PAUSE))


def _wait(retry_after: str) -> float:
    with suppress(ValueError):
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return int(retry_after) if retry_after.isdecimal() else PAUSE


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise FetchError(
            tr("It is larger than {limit:,} bytes.", limit=MAX_BYTES),
            hint=tr("Export a shorter period."),
        )
