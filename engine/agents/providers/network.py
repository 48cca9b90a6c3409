"""How an HTTP client is set up for a server that the user has named."""

import ssl
from functools import cache
from typing import Any

import httpx2

from engine.agents.providers.endpoint import is_loopback


def options_for(url: str) -> dict[str, Any]:
    """A proxy in the environment is not for a server on this machine."""
    trust_env = not is_loopback(url)
    return {"trust_env": trust_env, "verify": _certificates(trust_env)}


@cache  # reading them takes 30 ms, and each run makes up to three clients
def _certificates(trust_env: bool) -> ssl.SSLContext:
    return httpx2.create_ssl_context(trust_env=trust_env)
