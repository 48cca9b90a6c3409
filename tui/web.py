"""The console in a browser. textual-serve runs one for each tab, and this decides who gets in."""

import secrets
import socket
from collections.abc import Awaitable, Callable
from html import escape
from importlib.resources import files
from string import Template

from aiohttp import web
from textual_serve.server import Server

from engine.workspace.errors import UserError
from engine.workspace.text import tr
from tui.draft import TAB

LOOPBACK = "127.0.0.1"
GRACE = 1  # seconds that an open tab may hold up Ctrl+C

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


class Site:
    """Everything lies under the token. A cookie would be sent to every port of this machine."""

    def __init__(self, command: str, port: int) -> None:
        try:
            self.socket = socket.create_server((LOOPBACK, port))
        except OSError as error:
            raise UserError(
                tr("Port {port} cannot be used: {reason}.", port=port, reason=error.strerror),
                hint=tr("Choose another with --port, or leave that out."),
            ) from None
        port = self.socket.getsockname()[1]
        self._token = secrets.token_urlsafe(32)
        # Any other name is somebody's own, pointed at this machine.
        self._hosts = (f"{LOOPBACK}:{port}", f"localhost:{port}")
        self._command = command
        self.url = f"http://{self._hosts[0]}/{self._token}/"

    def application(self) -> web.Application:
        @web.middleware
        async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
            if not self._admits(request):
                raise web.HTTPForbidden(text=tr("Open the address that `lifeos-tui web` printed."))
            return await handler(request)

        app, root = web.Application(middlewares=[guard]), f"/{self._token}"
        app.router.add_get(f"{root}/", self._page)
        app.router.add_get(root, self._page)
        app.router.add_get(f"{root}/web.js", _script)
        app.router.add_get(f"{root}/ws{{tab:(/[0-9a-f]{{8,32}})?}}", self._console)
        app.router.add_static(f"{root}/static", Server(self._command).statics_path)
        app.on_response_prepare.append(_confine)
        return app

    def serve(self) -> None:
        """With no access log, which would hold the token."""
        web.run_app(
            self.application(),
            sock=self.socket,
            print=None,
            access_log=None,
            shutdown_timeout=GRACE,
        )

    def _admits(self, request: web.Request) -> bool:
        host = request.headers.get("Host", "")
        token = request.raw_path.partition("?")[0].removeprefix("/").partition("/")[0]
        return (
            host in self._hosts
            and request.headers.get("Origin", f"http://{host}") == f"http://{host}"
            and secrets.compare_digest(token.encode(errors="replace"), self._token.encode())
        )

    async def _console(self, request: web.Request) -> web.StreamResponse:
        tab = request.match_info["tab"].lstrip("/")
        return await Server(f"{TAB}={tab} {self._command}").handle_websocket(request)

    async def _page(self, request: web.Request) -> web.Response:
        """textual-serve's own page takes its font from Google."""
        text = Template(_ours("web.html")).substitute(
            root=f"/{self._token}",
            host=request.host,
            loading=escape(tr("Opening the console…")),
            ended=escape(tr("The console has closed. Reload the page to open it again.")),
        )
        return web.Response(text=text, content_type="text/html")


async def _script(_: web.Request) -> web.Response:
    return web.Response(text=_ours("web.js"), content_type="text/javascript")


def _ours(name: str) -> str:
    return files("tui").joinpath(name).read_text(encoding="utf-8")


async def _confine(_: web.Request, response: web.StreamResponse) -> None:
    """The browser itself then refuses to load from elsewhere, or to pass the address on."""
    response.headers["Content-Security-Policy"] = (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
    response.headers["Referrer-Policy"] = "no-referrer"
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Cache-Control"] = "no-store"
