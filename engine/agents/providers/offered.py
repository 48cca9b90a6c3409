"""The models that a provider lists."""

from typing import Any

from engine.agents.providers.endpoint import Endpoint, resolve
from engine.agents.providers.network import options_for
from engine.agents.providers.transport import garbled, rejected, unreachable
from engine.workspace.errors import UserError
from engine.workspace.settings import HOSTED, Settings
from engine.workspace.text import one_line

PATIENCE = 8  # seconds


def listing(endpoint: Endpoint) -> list[dict[str, Any]]:
    """Without an SDK, which takes a second to load."""
    import httpx2

    path = "/v1/models?limit=1000" if endpoint.provider == "anthropic" else "/models"
    url = endpoint.base_url + path
    try:
        with httpx2.Client(timeout=PATIENCE, **options_for(url)) as client:
            answer = client.get(url, headers=endpoint.headers)
        if not answer.is_success:
            said = endpoint.without_key(answer.text)
            raise rejected(endpoint, answer.status_code, said, answer.headers)
        found = answer.json()
        return [it for it in (found if isinstance(found, list) else found["data"]) if it["id"]]
    except httpx2.HTTPError:
        raise unreachable(endpoint) from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise garbled(endpoint) from None


def offered_by(endpoint: Endpoint) -> list[str]:
    return sorted({one_line(str(each["id"])) for each in listing(endpoint)})


def all_offered(settings: Settings, current: str | None) -> tuple[list[str], list[UserError]]:
    """As `provider:name`, from the provider in use and those that are set up. Also what failed."""
    in_use = [current.partition(":")[0]] if current else []
    found: list[str] = []
    faults: list[UserError] = []
    for provider in dict.fromkeys([*in_use, *HOSTED, *settings.providers]):
        try:
            endpoint = resolve(f"{provider}:?", settings)
        except UserError:  # it has no key
            continue
        try:
            found += (f"{provider}:{name}" for name in offered_by(endpoint))
        except UserError as fault:
            faults.append(fault)
    return found, faults
