"""Finding and reading one angle's pages.

Code does this before the angle is asked, and the angle has no tools. So the number of calls is
known beforehand, and nothing that a page says can cause another request.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from urllib.parse import unquote

import httpx2
import msgspec

from engine.agents.cabinet import Cabinet, together
from engine.agents.providers.network import options_for
from engine.agents.providers.tools import Links
from engine.cabinet.research import fetch
from engine.cabinet.research.briefs import AngleQuestion, LeadsBrief, SearchBrief
from engine.cabinet.research.fetch import UnreadError
from engine.cabinet.research.plan import PAGE_CHARS, PAGES, ROLE
from engine.rules.approvals.outbound import gate_of
from engine.runs.events import TextStreamed
from engine.workspace.errors import UserError
from engine.workspace.guards.gate import Gate
from engine.workspace.guards.outbound import scan
from engine.workspace.settings import all_keys
from engine.workspace.text import one_line, tr

QUERIES = 2
QUERY_CHARS = 200
NAMED = 2  # pages that a model may name from memory
TRIED = 10  # pages, before an angle makes do with those that it has
SEARCH, WEB = "searxng", "web"  # destinations, at the gate


@dataclass(slots=True)
class PagesRead:
    pages: list[fetch.WebPage] = field(default_factory=list)
    queries: list[str] = field(default_factory=list)
    unread: dict[str, str] = field(default_factory=dict)  # with the reason for each


class _Result(msgspec.Struct):
    url: str | None = None


class _Results(msgspec.Struct):
    results: list[_Result]


async def read_up(cabinet: Cabinet, step: str, question: AngleQuestion) -> PagesRead:
    workspace, reading = cabinet.workspace, PagesRead()
    settings = workspace.settings.research
    gate = gate_of(workspace, ROLE, run=cabinet.recorder.run.id)
    if settings.searxng:
        leads = await cabinet.consult(step, LeadsBrief(question))
        await asyncio.to_thread(_choose_queries, gate, leads.queries, question.topic, reading)
        for query in reading.queries[:1]:
            cabinet.recorder.emit(TextStreamed(step=step, text=f"{query} "))
        found = await together(_searxng(settings.searxng, query) for query in reading.queries)
        urls = [url for rank in zip_longest(*found, leads.urls[:NAMED]) for url in rank if url]
    elif settings.search:
        prompt = SearchBrief(question).prompt(workspace.theme, workspace.today())
        urls = (await cabinet.client.ask(step, prompt, Links)).urls
    else:
        return reading
    cabinet.recorder.emit(TextStreamed(step=step, text=tr("Fetching pages…")))
    await _read_enough(gate, urls, reading)
    return reading


def _choose_queries(gate: Gate, suggested: Sequence[str], topic: str, reading: PagesRead) -> None:
    """Those that the gate clears, or else the topic. Only that is the same after a resume."""

    def is_held(query: str) -> bool:
        # Cleared before it is cut: half a key would no longer be recognised as one.
        cleared = gate.clear(SEARCH, query)
        if cleared.text is None:
            reading.unread[_shown(query)] = cleared.reason
        else:
            reading.queries.append(one_line(cleared.text, QUERY_CHARS))
        return cleared.outcome == "held"

    for query in [*dict.fromkeys(filter(str.strip, suggested))][:QUERIES]:
        is_held(query)
    if not reading.queries and is_held(topic):
        raise UserError(
            tr("The search was not sent: {reason}.", reason=reading.unread[_shown(topic)]),
            hint=tr("Answer it in the approvals queue, then resume."),
        )


def _shown(text: str) -> str:
    return one_line(scan(text, all_keys()).sanitized, QUERY_CHARS)


async def _read_enough(gate: Gate, urls: Sequence[str], reading: PagesRead) -> None:
    fetcher = fetch.on_the_web()

    async def read(url: str) -> fetch.WebPage | None:
        plain = unquote(url)  # as the site will read it
        cleared = await asyncio.to_thread(gate.clear, WEB, plain)
        try:
            if cleared.text is None:
                raise UnreadError(cleared.reason)
            page = await fetcher.read(url if cleared.text == plain else cleared.text)
        except UnreadError as error:
            reading.unread[_shown(plain)] = str(error)
            return None
        return fetch.WebPage(page.url, page.text[:PAGE_CHARS])

    waiting = [*dict.fromkeys(urls)][:TRIED]
    while waiting and (wanted := PAGES - len(reading.pages)):
        batch, waiting = waiting[:wanted], waiting[wanted:]
        pages = [*reading.pages, *filter(None, await together(map(read, batch)))]
        reading.pages = [*{page.url: page for page in pages}.values()]


async def _searxng(base: str, query: str) -> list[str | None]:
    """The user's own server may well be private, so it does not go through the fetcher."""
    url = f"{base.strip().rstrip('/').removesuffix('/search')}/search"
    try:
        async with (
            asyncio.timeout(fetch.SECONDS),
            httpx2.AsyncClient(timeout=None, **options_for(url)) as client,
            client.stream("GET", url, params={"q": query, "format": "json"}) as response,
        ):
            if response.status_code != 200:
                raise UnreadError(f"HTTP {response.status_code}")
            found = msgspec.json.decode(await fetch.body_of(response), type=_Results)
        return [result.url for result in found.results]
    except UnreadError as error:
        reason = str(error)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        reason = tr("invalid reply")
    except TimeoutError:
        reason = tr("timed out")
    except httpx2.HTTPError:
        reason = tr("no connection")
    raise UserError(
        tr("SearXNG gave no results: {reason}.", reason=reason),
        hint=tr("Check `searxng` in the settings, and that its search.formats includes json."),
    )
