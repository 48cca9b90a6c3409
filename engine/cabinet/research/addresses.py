"""Which URLs may be fetched. A model or a search result must not reach the user's own network."""

import re
from collections.abc import Awaitable, Callable, Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from httpx2 import URL

from engine.workspace.text import tr

Resolver = Callable[[str], Awaitable[Sequence[str]]]

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Not public, though some releases of Python call them so. The last is Azure's host service.
_RESERVED = [
    ip_network(each) for each in ("192.0.0.0/24", "192.88.99.0/24", "3fff::/20", "168.63.129.16")
]
# The last label starts with a letter, or a resolver would read 127.1 and 0x7f.1 as addresses.
_NAME = re.compile(
    r"(?:[\w-]{1,63}\.)+(?!(?:localhost|local|internal|arpa)\.?$)[a-z][\w-]{0,62}\.?"
)


class UnreadError(Exception):
    """Why a page was not read, in a few words."""


async def public_addresses(url: URL, resolve: Resolver) -> Sequence[str]:
    """Raises unless every address of the URL's host is public."""
    if url.scheme not in ("http", "https") or not 0 <= (url.port or 0) < 2**16:
        raise UnreadError(tr("not a web address"))
    if url.userinfo:
        raise UnreadError(tr("it holds credentials"))
    host = url.raw_host.decode()
    addresses = await resolve(host) if _NAME.fullmatch(host) else [host]
    if not (addresses and all(map(_is_public, addresses))):
        raise UnreadError(tr("not a public address"))
    return addresses


def _is_public(text: str) -> bool:
    try:
        address = ip_address(text)
    except ValueError:
        return False
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return _is_public(str(inner))
        if address.scope_id or address not in _GLOBAL_UNICAST:
            return False
    reserved = any(address in network for network in _RESERVED)
    return address.is_global and not address.is_multicast and not reserved
