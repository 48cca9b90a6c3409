"""`lifeos-tui web`, on loopback, with real HTTP clients and a real browser."""

import asyncio
import re
import shutil
import signal
import socket
import subprocess

import pytest
from aiohttp import ClientSession, WSServerHandshakeError
from aiohttp.test_utils import TestServer as Served
from playwright.async_api import async_playwright
from yarl import URL

from engine.workspace.errors import UserError
from engine.workspace.workspace import open_workspace
from tests.support.harness import PATIENCE, command, until
from tui.web import Site

pytestmark = pytest.mark.slow

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


async def test_only_its_own_page_with_the_token_starts_a_console(tmp_path):
    started = tmp_path / "started"
    site = Site(f"touch {started}", 0)
    url = URL(site.url)
    assert site.socket.getsockname()[0] == "127.0.0.1"
    served = Served(site.application(), socket_factory=lambda *_: site.socket)
    async with served, ClientSession() as client:
        for root, headers in [
            (url.with_path("/"), {}),
            (url.with_path(url.path[:-2] + "/"), {}),
            (url.with_path("/鍵/"), {}),
            (url, {"Host": f"rebound.example:{url.port}"}),
            (url, {"Origin": "https://other.example"}),
            (url, {"Origin": "http://127.0.0.1:1"}),
            (url, {"Origin": "null"}),
        ]:
            for page in (root, root / "static/js/textual.js"):
                response = await client.get(page, headers=headers)
                assert response.status == 403, (page, headers)
                assert url.parts[1] not in await response.text()
            with pytest.raises(WSServerHandshakeError, match="403"):
                await client.ws_connect(root / "ws", headers=headers)
        assert not started.exists()

        response = await client.get(url, headers={"Host": f"localhost:{url.port}"})
        assert f"ws://localhost:{url.port}{url.path}ws" in await response.text()
        assert response.headers["Referrer-Policy"] == "no-referrer"
        async with client.ws_connect(url / "ws", origin=str(url.origin())):
            await until(started.exists)


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(UserError, match=f"Port {port} cannot be used"):
            Site("true", port)


@pytest.fixture
def serving(vault):
    with subprocess.Popen(command("--vault", vault, "web"), stdout=subprocess.PIPE) as process:
        yield process
        process.terminate()


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
async def test_the_console_works_in_a_browser_that_loads_nothing_from_elsewhere(vault, serving):
    url, drawn, fetched, errors = serving.stdout.readline().decode().strip(), [], [], []

    def record(frame):
        if isinstance(frame, bytes):  # the terminal is a canvas, so the page itself has no text
            drawn.append(re.sub(r"\x1b\[[\d;?]*\w", "", frame.decode(errors="replace")))

    async def sees(phrase):
        await until(lambda: phrase in "".join(drawn))

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        page = await browser.new_page()
        page.set_default_timeout(PATIENCE * 1000)
        page.on("websocket", lambda it: it.on("framereceived", record))
        page.on("request", lambda it: fetched.append(it.url))
        page.on("console", lambda it: it.type == "error" and errors.append(it.text))
        page.on("pageerror", lambda it: errors.append(it.message))

        await page.goto(url)
        await sees("wiki-decay")
        await page.keyboard.insert_text("/working add Renew the 係留 permit")
        await sees("permit")
        await page.keyboard.press("Enter")
        await sees("Open threads 2")
        assert "Renew the 係留 permit" in (vault / "WORKING.md").read_text()

        drawn.clear()
        await page.reload()  # which drops the connection
        await sees("Open threads 2")
        assert ([it for it in fetched if not it.startswith(url)], errors) == ([], [])

        serving.send_signal(signal.SIGINT)
        await page.get_by_text("The console has closed").wait_for()
        await browser.close()
    assert await asyncio.to_thread(serving.wait, PATIENCE) == 0


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
async def test_the_browser_keeps_its_clipboard_its_keys_and_each_tabs_draft(vault, serving):
    url = serving.stdout.readline().decode().strip()

    async def opened(context):
        page, drawn, sent = await context.new_page(), [], []

        def listen(socket):
            socket.on("framereceived", lambda it: isinstance(it, bytes) and drawn.append(it))
            socket.on("framesent", sent.append)

        async def sees(phrase):
            await until(
                lambda: phrase.encode() in re.sub(rb"\x1b\[[\d;?]*\w", b"", b"".join(drawn))
            )
            drawn.clear()

        page.on("websocket", listen)
        await page.goto(url)
        assert await page.get_by_text("Opening the console").is_visible()
        await sees("wiki-decay")
        await page.get_by_text("Opening the console").wait_for(state="hidden")
        return page, sees, sent

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        context = await browser.new_context(permissions=["clipboard-read", "clipboard-write"])
        page, sees, sent = await opened(context)
        await page.evaluate("navigator.clipboard.writeText('係留 é one')")
        await page.evaluate("document.activeElement.blur()")
        await page.wait_for_function("() => document.activeElement.tagName == 'TEXTAREA'")
        await page.keyboard.press("Control+v")
        await sees("é one")
        await page.evaluate("navigator.clipboard.writeText('kept')")
        await page.evaluate("document.execCommand('copy')")
        assert await page.evaluate("navigator.clipboard.readText()") == "kept"
        await page.keyboard.press("Shift+Home")
        await sees("é one")
        await page.keyboard.press("Control+y")
        await sees("Copied")
        assert await page.evaluate("navigator.clipboard.readText()") == "係留 é one"
        await page.keyboard.press("F5")
        assert not [it for it in sent if "[15~" in it]

        other, other_sees, _ = await opened(context)
        await other.keyboard.insert_text("the second")
        await other_sees("the second")
        await until(lambda: len(list(open_workspace(vault).state.glob("chat-draft*.md"))) == 2)
        await page.reload()
        await sees("é one")
        await other.reload()
        await other_sees("the second")
        await browser.close()
