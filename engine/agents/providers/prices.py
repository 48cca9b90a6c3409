"""What a call cost, when that can be known."""

from typing import TYPE_CHECKING

from engine.agents.providers.endpoint import LOCAL, Endpoint
from engine.agents.providers.transport import Ending
from engine.workspace.settings import HOSTED, Price

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation

WRITE_SURCHARGE = 0.25  # on input that is written to the cache, with both providers
SEARCH_FEE = 0.01  # dollars, as both providers list it; a price of the user's covers only tokens


def cost(endpoint: Endpoint, ending: Ending, own: Price | None) -> float | None:
    if ending.input is None or ending.output is None:
        return None
    if own:
        saved = 0 if own.cached is None else ending.cached * (own.input - own.cached)
        read = ending.input + ending.stored * WRITE_SURCHARGE
        for_tokens = (read * own.input - saved + ending.output * own.output) / 1e6
        return for_tokens + ending.searches * SEARCH_FEE
    listed = _listed(endpoint, ending)
    # The table has entries that hold no price at all.
    return float(listed.total_price) if listed and listed.total_price else None


def context_window(endpoint: Endpoint) -> int | None:
    listed = _listed(endpoint, Ending())
    return listed.model.context_window if listed else None


def _listed(endpoint: Endpoint, ending: Ending) -> "PriceCalculation | None":
    if endpoint.provider == LOCAL:
        return None
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=ending.input or 0,
        output_tokens=ending.output or 0,
        cache_read_tokens=ending.cached,
        cache_write_tokens=ending.stored,
        web_searches=ending.searches,
    )
    try:
        if endpoint.provider in HOSTED:
            return calc_price(usage, endpoint.model, provider_id=endpoint.provider)
        return calc_price(usage, endpoint.model, provider_api_url=endpoint.base_url)
    except (LookupError, ValueError):
        return None
