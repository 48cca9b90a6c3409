"""The resolver and the transport are stand-ins, so no host is looked up or reached but our mock."""

import asyncio
import gzip

import httpx2
import pytest

from engine.cabinet.research import fetch
from engine.cabinet.research.fetch import UnreadError
from tests.support.pdfs import pdf
from tests.support.web import PUBLIC, SearXNG, Web, article

PRIVATE = [
    *("127.0.0.1", "10.0.0.1", "172.16.0.1", "172.31.255.255", "192.168.1.1", "169.254.0.7"),
    *("100.64.0.1", "0.0.0.0", "192.0.0.100", "198.18.0.1", "224.0.0.1", "255.255.255.255"),
    *("::1", "::", "fe80::1", "fd00::1", "fec0::1", "ff02::1", "::10.0.0.1", "2001::1"),
    *("::ffff:10.0.0.1", "2002:a00:1::", "64:ff9b::a00:1", "64:ff9b:1::b16:212c"),
]
OPEN = ["172.32.0.1", "100.128.0.1", "2a00::1", "2002:b16:212c::", "64:ff9b::b16:212c"]


@pytest.fixture
def web():
    web = Web()
    web.put("a.example/", "Hello.", "text/plain")
    return web


async def refusal(web, url="https://a.example/"):
    with pytest.raises(UnreadError) as raised:
        await web.fetcher.read(url)
    return str(raised.value)


@pytest.mark.parametrize("address", PRIVATE)
async def test_a_private_address_is_refused_however_it_is_reached(web, address):
    literal = f"http://[{address}]/" if ":" in address else f"http://{address}/"
    web.addresses["b.example"] = [PUBLIC, address]
    assert await refusal(web, literal) == "not a public address"
    assert await refusal(web, "http://b.example/") == "not a public address"
    assert not web.requests

    web.redirect("a.example/", literal)
    assert await refusal(web) == "not a public address"
    assert [request.url.host for request in web.requests] == [PUBLIC]


@pytest.mark.parametrize("address", OPEN)
async def test_a_public_address_is_read(web, address):
    web.addresses["a.example"] = [address]
    assert (await web.fetcher.read("https://a.example/#top")).url == "https://a.example/"


@pytest.mark.parametrize(
    "url",
    [
        *("http://2130706433/", "http://0x7f000001/", "http://0177.0.0.1/", "http://127.1/"),
        *("http://0x7f.0x1/", "http://127.0.0.1./", "http://①②⑦.0.0.1/", "http://127。0。0。1/"),
        *("http://%31%32%37.0.0.1/", "http://[2a00::1%25eth0]/", "http://localhost/"),
        *("http://app.LOCALHOST./", "http://nas/", "http://nas.local/", "http://db.internal/"),
        *("file:///etc/hosts", "ftp://a.example/", "//a.example/", "a.example", "", "http://"),
        *("http://me:word@a.example/", "http://a.example@10.0.0.1/", "http://a.example:99999/"),
        *("http://a.example\\@10.0.0.1/", "http://a.example/\r\nHost: b", "http://[/"),
    ],
)
async def test_an_odd_url_is_refused_without_a_look_up(web, url):
    await refusal(web, url)
    assert (web.looked_up, web.requests) == ([], [])


async def test_the_request_goes_to_the_address_that_was_checked(web):
    web.put("xn--bcher-kva.example:8443/", "Hello.", "text/plain")
    await web.fetcher.read("https://Bücher.example:8443/")
    (request,) = web.requests
    assert str(request.url) == f"https://{PUBLIC}:8443/"
    assert web.looked_up == [request.extensions["sni_hostname"]] == ["xn--bcher-kva.example"]


async def test_a_hosts_next_address_is_tried_if_one_is_unreachable(web):
    web.addresses["a.example"] = ["2a00::1", PUBLIC]
    web.pages["2a00::1"] = httpx2.ConnectError("no route")
    assert (await web.fetcher.read("https://a.example/")).text == "Hello."
    web.pages[PUBLIC] = httpx2.ConnectError("no route")
    assert await refusal(web) == "no connection"


async def test_five_redirects_are_followed_and_six_are_not(web):
    for hop in range(1, 7):
        web.redirect(f"a.example/{hop}", f"/{hop - 1 or ''}")
    assert (await web.fetcher.read("https://a.example/5")).url == "https://a.example/"
    assert len(web.looked_up) == 6
    assert await refusal(web, "https://a.example/6") == "too many redirects"


async def test_the_size_is_capped_after_decompression(web):
    packed = {"content-encoding": "gzip"}
    web.put("a.example/", gzip.compress(b"a" * 2_000_000), "text/plain", **packed)
    assert len((await web.fetcher.read("https://a.example/")).text) == 2_000_000
    web.put("a.example/", gzip.compress(b"a" * 2_000_001), "text/plain", **packed)
    assert await refusal(web) == "too large"


@pytest.mark.parametrize(("tags", "read"), [(30_000, True), (30_001, False)])
async def test_thirty_thousand_tags_are_parsed(web, tags, read):
    filler = "<!-- -->" * (tags - 6)
    web.put("a.example/", f"<html><body><article><p>First words.</p>{filler}<p>Last words.")
    assert ("Last words." in (await web.fetcher.read("https://a.example/")).text) == read


@pytest.mark.parametrize(("seconds", "said"), [(10, "HTTP 404"), (21, "timed out")])
async def test_a_page_has_twenty_seconds(web, monkeypatch, seconds, said):
    loop = asyncio.get_running_loop()

    async def slowly(_):
        monkeypatch.setattr(loop, "time", lambda real=loop.time: real() + seconds)
        for _ in range(3):
            await asyncio.sleep(0)
        return [PUBLIC]

    web.fetcher = fetch.Fetcher(slowly, web.fetcher.transport)
    assert await refusal(web, "https://b.example/") == said


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (b"Hello.", ""),
        (b"", "text/html"),
        (gzip.compress(article("Packed, and not declared so.").encode(), mtime=0), "text/html"),
    ],
)
async def test_only_text_is_read(web, body, kind):
    web.put("a.example/", body, kind)
    assert await refusal(web) == "no readable text"


@pytest.mark.parametrize(
    ("encoding", "kind"),
    [
        ("utf-8", "text/html"),
        ("utf-8-sig", "TEXT/HTML; charset=nonsense"),
        ("shift_jis", "text/html; charset=Shift_JIS"),
        ("utf-16", "text/html; charset=utf-16"),
    ],
)
async def test_a_page_is_reduced_to_its_text_in_any_encoding(web, encoding, kind):
    said = "低温で長く発酵させると、生地の風味が深くなる。"
    web.put("a.example/", article(said).encode(encoding), kind)
    assert (await web.fetcher.read("https://a.example/")).text == said


async def test_the_real_transport_streams_a_page(web):
    class ToTheMock(httpx2.AsyncBaseTransport):
        async def handle_async_request(self, request):
            request.url = httpx2.URL(f"{mock.url}/?q=bread&format=json")
            return await fetch.on_the_web().transport.handle_async_request(request)

    with SearXNG() as mock:
        page = await fetch.Fetcher(web.fetcher.resolve, ToTheMock()).read("http://a.example/")
    assert page == fetch.WebPage("http://a.example/", '{"results": []}')


async def test_a_pdf_is_read_unless_it_is_scanned(web):
    web.put("a.example/", pdf([(11, "Cold dough tastes better.")]), "application/pdf")
    assert (await web.fetcher.read("https://a.example/")).text == "Cold dough tastes better."
    web.put("a.example/", pdf(None), "application/pdf")
    assert "scanned" in await refusal(web)
