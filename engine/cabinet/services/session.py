"""Talking to one server. It is started for each question, so none outlives a turn or its keys."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from engine.rules.approvals.drafts import redact
from engine.workspace.errors import UserError
from engine.workspace.folders import made_private
from engine.workspace.installation import require_extra
from engine.workspace.settings import ServiceSettings, load_keys
from engine.workspace.text import one_line, series, tr
from engine.workspace.workspace import Workspace

if TYPE_CHECKING:
    from mcp import Client

RESULT_CHARS = 12_000
MARGIN = 4_000  # characters past the cut, so that a key is whole when it is looked for
ABOUT_CHARS = 300
MAX_PAGES = 10  # of a server's list of tools


class ServiceError(UserError):
    """The server could not be started, hung or died."""


def service_named(workspace: Workspace, name: str) -> ServiceSettings:
    if name not in (known := workspace.settings.services):
        raise UserError(
            tr("There is no service {name!r}.", name=one_line(name, 60)),
            hint=tr("Choose from {known}.", known=series(known) or tr("none")),
        )
    return known[name]


@asynccontextmanager
async def connected(workspace: Workspace, name: str) -> AsyncIterator["Client"]:
    """The service's `timeout` covers its start and all that is done inside."""
    service = service_named(workspace, name)
    require_extra("mcp")
    await asyncio.to_thread(import_module, "mcp")  # it takes a second, and would stall every stream
    from mcp import Client, StdioServerParameters, stdio_client

    program, *arguments = service.command
    # The SDK adds only HOME, PATH and the like to `env`, so none of our keys is inherited.
    server = StdioServerParameters(
        command=program,
        args=arguments,
        env=service.env | _secrets(service),
        cwd=Path.home(),
    )
    log = made_private(workspace.state / "services") / f"{name}.log"
    try:
        with log.open("w") as errors:
            async with (
                asyncio.timeout(service.timeout),
                Client(stdio_client(server, errors), validate_tool_results=False) as client,
            ):
                yield client
    except Exception as error:
        # The SDK's task groups wrap whatever is raised inside them.
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, UserError):
            raise error from None
        if isinstance(error, TimeoutError):
            said = tr("{name} did not answer in {seconds:g} s.", name=name, seconds=service.timeout)
        else:
            said = tr(
                "{name} failed to start, or stopped ({error}).", name=name, error=_kind(error)
            )
        hint = tr("Check its `command` in config.toml, and read {path}.", path=log)
        raise ServiceError(said, hint=hint) from None


async def tools_of(client: "Client") -> dict[str, tuple[str, str]]:
    """Each by its name: what it does, and the schema of its arguments."""
    found, cursor = {}, None
    for _ in range(MAX_PAGES):
        page = await client.list_tools(cursor=cursor)
        for it in page.tools:
            schema = json.dumps(it.input_schema, ensure_ascii=False)
            found[it.name] = one_line(it.description or "", ABOUT_CHARS), schema
        if not (cursor := page.next_cursor):
            break
    return found


async def call(client: "Client", tool: str, arguments: dict[str, object]) -> tuple[str, bool]:
    """What it said, and whether that is an error."""
    from mcp import MCPError
    from mcp.types import CONNECTION_CLOSED, TextContent

    try:
        result = await client.call_tool(tool, arguments)
    except MCPError as error:
        if error.code == CONNECTION_CLOSED:
            raise
        return bounded(error.message), True
    texts = [it.text if isinstance(it, TextContent) else f"[{it.type}]" for it in result.content]
    if not texts and result.structured_content is not None:
        texts = [json.dumps(result.structured_content, ensure_ascii=False)]
    return bounded("\n".join(texts)), result.is_error


def bounded(text: str) -> str:
    more = f"\n[cut: it had {len(text):,} characters]" * (len(text) > RESULT_CHARS)
    return redact(text[: RESULT_CHARS + MARGIN])[:RESULT_CHARS] + more


def _secrets(service: ServiceSettings) -> dict[str, str]:
    keys = load_keys()
    for name in service.secrets.values():
        if name not in keys:
            raise ServiceError(
                tr("The secret {name} has not been given.", name=name),
                hint=tr("Give it with: lifeos-tui secret {name}", name=name),
            )
    return {variable: keys[name] for variable, name in service.secrets.items()}


def _kind(error: Exception) -> str:
    return (isinstance(error, OSError) and error.strerror) or type(error).__name__
