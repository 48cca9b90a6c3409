"""The application, the guard in front of it, and serving it on loopback."""

import secrets
import socket
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from http import HTTPStatus
from importlib.metadata import version

import uvicorn
from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer

from engine.convoys.change import NotFoundError
from engine.convoys.database import Database
from engine.convoys.location import ConvoyLocation, DatabaseError
from engine.convoys.plan import MAX_BYTES
from engine.convoys.store import Convoys
from engine.integrations.api import convoys, mailbox, teams
from engine.workspace.errors import EXPLAINED, UsageError, UserError, explain
from engine.workspace.installation import NAME
from engine.workspace.text import printable, tr
from engine.workspace.workspace import Workspace

HOST = "127.0.0.1"
HEALTH = "/api/health"

_STATUSES = (
    (NotFoundError, HTTPStatus.NOT_FOUND),
    (UsageError, HTTPStatus.UNPROCESSABLE_ENTITY),
    (DatabaseError | OSError, HTTPStatus.SERVICE_UNAVAILABLE),
    (Exception, HTTPStatus.CONFLICT),
)


def serve(
    opened: Callable[[], Workspace], token: str, port: int, ready: Callable[[str], None]
) -> None:
    """Until a signal stops it. `ready` is given the address once connections are accepted."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise UserError(
            tr("Port {port} cannot be used: {reason}", port=port, reason=error.strerror),
            hint=tr("Choose another with --port."),
        ) from None
    with listener, closing(database := Database(ConvoyLocation(opened()))):
        _ = database.client  # before requests come, on several threads
        config = uvicorn.Config(
            application(opened, database, token), log_level="warning", ws="none"
        )
        ready(f"http://{HOST}:{listener.getsockname()[1]}/api")
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def application(opened: Callable[[], Workspace], database: Database, token: str) -> FastAPI:
    app = FastAPI(
        title=NAME,
        version=version(NAME),
        openapi_url="/api/openapi.json",
        docs_url=None,  # both pages load their scripts from a CDN
        redoc_url=None,
        max_body_size=MAX_BYTES,
        # Left on, it would send to whatever collector the environment names.
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={
            RequestValidationError: _malformed,
            **dict.fromkeys(EXPLAINED, _refused),
        },
    )
    # Afresh for each request, so that a note is out of reach as soon as the settings hide it.
    app.state.store = lambda: Convoys(opened(), database)

    @app.middleware("http")
    async def guard(request: Request, go_on: Callable[[Request], Awaitable[Response]]) -> Response:
        """Not a dependency, which would run only once the body had been read."""
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        is_right = secrets.compare_digest(given.strip().encode(), token.encode())
        if request.scope["path"] == HEALTH or (is_right and scheme.lower() == "bearer"):
            return await go_on(request)
        hint = tr("`lifeos-tui serve --show-token` prints it.")
        refusal = _answer(HTTPStatus.UNAUTHORIZED, tr("This needs the bearer token."), hint)
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal

    @app.get(HEALTH)
    def health() -> dict[str, str]:
        return {"status": "ok"}

    for each in (convoys, mailbox, teams):
        app.include_router(each.router, prefix="/api", dependencies=[Depends(HTTPBearer())])
    return app


async def _refused(_: Request, error: Exception) -> Response:
    return _answer(next(it for kind, it in _STATUSES if isinstance(error, kind)), *explain(error))


async def _malformed(_: Request, error: RequestValidationError) -> Response:
    """FastAPI's own answer repeats the input, whatever its size."""
    fault = error.errors()[0]
    where = ".".join(map(str, fault["loc"]))
    hint = tr("Send JSON, as /api/openapi.json describes.")
    return _answer(HTTPStatus.UNPROCESSABLE_ENTITY, f"{where}: {fault['msg']}", hint)


def _answer(status: int, detail: str, hint: str) -> Response:
    return JSONResponse({"detail": printable(detail), "hint": printable(hint)}, status)
