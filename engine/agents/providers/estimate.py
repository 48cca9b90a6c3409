"""The likely cost of calls that are only planned."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from engine.agents.providers.endpoint import LOCAL, resolve
from engine.agents.providers.prices import cost
from engine.agents.providers.spending_caps import typical
from engine.runs.events import CostEstimated
from engine.runs.spending import dollars
from engine.workspace.errors import UserError
from engine.workspace.text import series, tr
from engine.workspace.workspace import Workspace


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
