"""Reading one public web page, within limits."""

import asyncio
import re
import socket
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx2
from httpx2 import URL

from engine.workspace import pdf
from engine.workspace.errors import UsageError
from engine.workspace.text import printable, tr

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


MAX_BYTES = 2_000_000  # once decompressed
MAX_TAGS = 30_000  # the rest are dropped: extraction runs in a thread, which no deadline can stop
MAX_REDIRECTS = 5
SECONDS = 20  # for a page, with its redirects
CONNECT_SECONDS = 5  # for each of a host's addresses

_TYPES = ("text/html", "application/xhtml+xml", "text/plain", "text/markdown", "application/pdf")
_HEADERS = {"User-Agent": "lifeos-tui", "Accept": ", ".join(_TYPES), "Accept-Encoding": "gzip"}


@dataclass(frozen=True, slots=True)
class WebPage:
    url: str  # where the redirects ended
    text: str


@dataclass(frozen=True)
class Fetcher:
    """It has a bare transport and no client, so there are no cookies, proxies or hidden hops."""

    resolve: Resolver
    transport: httpx2.AsyncBaseTransport

    async def read(self, address: str) -> WebPage:
        try:
            async with asyncio.timeout(SECONDS):
                return await self._follow(httpx2.URL(address.strip()))
        except (TimeoutError, httpx2.TimeoutException):
            raise UnreadError(tr("timed out")) from None
        except (httpx2.InvalidURL, ValueError):
            raise UnreadError(tr("not a web address")) from None
        except httpx2.DecodingError:
            raise UnreadError(tr("no readable text")) from None
        except (httpx2.HTTPError, OSError):
            raise UnreadError(tr("no connection")) from None

    async def _follow(self, url: httpx2.URL) -> WebPage:
        for _ in range(MAX_REDIRECTS + 1):
            addresses = await public_addresses(url, self.resolve)
            async with aclosing(await self._get(url, addresses)) as response:
                if not response.has_redirect_location:
                    return WebPage(str(url.copy_with(fragment=None)), await _text(response))
                url = url.join(response.headers["location"])
        raise UnreadError(tr("too many redirects"))

    async def _get(self, url: httpx2.URL, addresses: Sequence[str]) -> httpx2.Response:
        """Connect to the addresses that were checked: a second look-up could give others."""
        *earlier, last = (
            httpx2.Request(
                "GET",
                url.copy_with(host=address),
                headers=_HEADERS | {"Host": url.netloc.decode()},
                extensions={
                    "sni_hostname": url.raw_host.decode(),  # the certificate must match it
                    "timeout": {"connect": CONNECT_SECONDS},
                },
            )
            for address in addresses
        )
        for request in earlier:
            with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
                return await self.transport.handle_async_request(request)
        return await self.transport.handle_async_request(last)


@cache
def on_the_web() -> Fetcher:
    # Connections are pooled by address, so a kept one could serve a host it was not verified for.
    limits = httpx2.Limits(max_keepalive_connections=0)
    return Fetcher(_look_up, httpx2.AsyncHTTPTransport(limits=limits))


async def body_of(response: httpx2.Response, limit: int | None = None) -> bytes:
    data = bytearray()
    async for chunk in response.aiter_bytes():
        data += chunk
        if len(data) > (limit or MAX_BYTES):
            raise UnreadError(tr("too large"))
    return bytes(data)


async def _look_up(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


async def _text(response: httpx2.Response) -> str:
    if response.status_code != 200:
        raise UnreadError(f"HTTP {response.status_code}")
    kind = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    if kind == "application/pdf":
        try:
            data = await body_of(response, pdf.MAX_BYTES)
            return (await asyncio.to_thread(pdf.read_pdf, data, "PDF")).text
        except UsageError as refusal:
            raise UnreadError(str(refusal).rstrip(".。")) from None
    if kind in _TYPES:
        data = await body_of(response)
        if text := await asyncio.to_thread(_extract, data, kind, response.charset_encoding):
            return text
    raise UnreadError(tr("no readable text"))


def _extract(data: bytes, kind: str, charset: str | None) -> str:
    import trafilatura
    from trafilatura.utils import detect_encoding

    # Decoded here, because trafilatura would inflate bytes that look compressed, past the cap.
    for encoding in (charset, *detect_encoding(data), "utf-8"):
        with suppress(LookupError, UnicodeError):
            text = data.decode(encoding or "", errors="replace")
            break
    if "\0" in text:
        return ""
    if "html" in kind:
        html = "<".join(text.split("<")[: MAX_TAGS + 1])
        text = trafilatura.extract(html, include_comments=False, fast=True) or ""
    return printable(text).strip()
