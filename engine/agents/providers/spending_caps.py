"""What calls are likely to cost, and the caps. A request that could pass one is not sent."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

from engine.agents.providers.connect import Connection
from engine.agents.providers.endpoint import LOCAL, resolve
from engine.agents.providers.prices import cost
from engine.agents.providers.transport import MAX_SEARCHES, Ending
from engine.agents.providers.unattended import check_unwatched
from engine.runs.events import CostEstimated
from engine.runs.spending import dollars
from engine.runs.stages import DOMAINS
from engine.runs.state import Run
from engine.workspace.errors import UserError
from engine.workspace.folders import made_private, state_folder
from engine.workspace.text import series, tr
from engine.workspace.workspace import Workspace
from vault.locks import locked

PER_RUN, PER_DAY = 5.0, 20.0  # US dollars, for a priced model where the settings give no cap
# Tokens. A request waits for room for the first, and is not sent with less than the second.
ROOMY_REPLY, SHORTEST_REPLY = 4000, 2000
LOCK_WAIT = 5  # seconds
TYPICAL_REPLY = 700  # tokens
TYPICAL_RESULTS = 8000  # tokens of input that one web search adds


class CapError(UserError):
    """The run stops, and can be resumed."""


def typical(read: int, *, search: bool = False) -> Ending:
    """What a request of `read` tokens is likely to use."""
    searches = MAX_SEARCHES if search else 0
    return Ending(input=read + searches * TYPICAL_RESULTS, output=TYPICAL_REPLY, searches=searches)


def spent_on(day: date) -> float:
    """By this user, in every vault and every process, with what is set aside for now."""
    book = _book(day)
    return sum(map(float, book.read_text().split())) if book.exists() else 0


def day_so_far(workspace: Workspace) -> str:
    cap = workspace.settings.spending.per_day
    return tr(
        "Today, in all your vaults: ${spent:.2f} of ${cap:.2f}.",
        spent=spent_on(workspace.today()),
        cap=PER_DAY if cap is None else cap,
    )


@dataclass
class Hold:
    """Money set aside for one request. `cost` is what it came to, once that is known."""

    max_tokens: int
    amount: float = 0
    cost: float = 0


class Allowance:
    def __init__(self, workspace: Workspace, run: Run) -> None:
        self._workspace, self._spent = workspace, run.spent_lately
        self._holds: list[Hold] = []
        self._settled = asyncio.Event()

    @asynccontextmanager
    async def held_for(
        self, connection: Connection, likely: Ending, longest: int
    ) -> AsyncIterator[Hold]:
        """Set aside the most that a request can cost, with its reply shortened if need be.

        It is booked at once, so that other processes see it, and put right when the request ends.
        """
        day = self._workspace.today()
        while not (hold := self._hold(connection, likely, longest, day)):
            self._settled.clear()
            await self._settled.wait()
        self._holds.append(hold)
        try:
            yield hold
        finally:
            self._holds = [each for each in self._holds if each is not hold]
            self._spent += hold.cost
            self._settled.set()
            _enter(day, hold.cost - hold.amount)

    def _hold(self, connection: Connection, likely: Ending, longest: int, day: date) -> Hold | None:
        """None if it must wait for the run's other requests to give back what they do not use."""
        caps = self._workspace.settings.spending
        if connection.is_local:
            return Hold(longest)
        check_unwatched(self._workspace.settings)
        # All of its input may be written to the cache, which is the dearest way to be read.
        dearest = replace(likely, stored=likely.input or 0)
        reading, whole = (connection.cost(replace(dearest, output=n)) for n in (0, longest))
        if whole is None:
            if caps.per_run is None and caps.per_day is None:
                return Hold(longest)
            raise UserError(
                tr("A spending cap is set, and {model} has no known price.", model=connection.name),
                hint=tr("Give its price under [prices] in the settings."),
            )
        per_run = PER_RUN if caps.per_run is None else caps.per_run
        per_day = PER_DAY if caps.per_day is None else caps.per_day
        reading = reading or 0
        rate = (whole - reading) / longest
        with locked(made_private(_book(day).parent) / "lock", LOCK_WAIT):
            in_day = per_day - spent_on(day)
            room = min(in_day, per_run - self._spent - sum(each.amount for each in self._holds))
            # It takes only its share, or the first of six domains would leave the others waiting.
            share = room / max(
                1, min(connection.limits.concurrency, len(DOMAINS)) - len(self._holds)
            )
            wanted = max(share, min(room, reading + ROOMY_REPLY * rate))
            tokens = min(longest, int((wanted - reading) / rate)) if rate else longest
            least = min(longest, ROOMY_REPLY if self._holds else SHORTEST_REPLY)
            if tokens + 1 >= least and reading <= room:
                _enter(day, amount := reading + tokens * rate)
                return Hold(tokens, amount)
        if self._holds:
            return None
        if room == in_day:
            raise CapError(
                tr("Stopped at the cap of {cap} a day.", cap=dollars(per_day)),
                hint=tr("Resume tomorrow, or after raising `per_day` in the settings."),
            )
        raise CapError(
            tr("Stopped at the cap of {cap} a run.", cap=dollars(per_run)),
            hint=tr("Resume to allow as much again, or raise `per_run` in the settings."),
        )


def _enter(day: date, amount: float) -> None:
    if amount:
        made_private(_book(day).parent)
        with _book(day).open("a") as file:
            file.write(f"\n{amount:.8f}")


def _book(day: date) -> Path:
    return state_folder() / "spending" / f"{day}.txt"


class PlannedCall(NamedTuple):
    role: str
    read: int  # tokens
    search: bool = False


def priced(
    workspace: Workspace, fewest: Sequence[PlannedCall], most: Sequence[PlannedCall]
) -> CostEstimated:
    models = {call: "".join(workspace.models_for(call.role)[:1]) for call in (*fewest, *most)}
    price = {call: _price(workspace, model, call) for call, model in models.items()}
    least, greatest = (sum(price[call] or 0 for call in calls) for calls in (fewest, most))
    calls = _span(str(len(fewest)), str(len(most)))
    if unpriced := sorted({model for call, model in models.items() if price[call] is None}):
        words = tr(
            "About {calls} calls. No price is known for {models}.",
            calls=calls,
            models=series(unpriced),
        )
    elif not greatest:
        words = tr("About {calls} calls, at no charge.", calls=calls)
    else:
        amount = _span(dollars(least), dollars(greatest))
        words = tr("About {calls} calls, for roughly {cost}.", calls=calls, cost=amount)
    low, high = (None, None) if unpriced else (least, greatest)
    return CostEstimated(calls=(len(fewest), len(most)), low=low, high=high, words=words)


def _price(workspace: Workspace, model: str, call: PlannedCall) -> float | None:
    with suppress(UserError):
        endpoint = resolve(model, workspace.settings)
        own = workspace.settings.prices.get(endpoint.model)
        usage = typical(call.read, search=call.search)
        return 0 if endpoint.provider == LOCAL else cost(endpoint, usage, own)
    return None


def _span(low: str, high: str) -> str:
    return low if low == high else tr("{low} to {high}", low=low, high=high)
