"""The services as a model is offered them.

There are two tools of ours, however many the servers have. So no server is started for a turn
that does not need it, and what a server says of its own tools arrives as data.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from hashlib import sha256
from typing import Any, ClassVar

from msgspec import Struct

from engine.agents.cabinet import Cabinet
from engine.agents.providers.tools import Tool
from engine.cabinet.services import consent, session
from engine.cabinet.services import consent as arguments
from engine.cabinet.services.consent import CallTool, cleared
from engine.runs.events import ToolUsed
from engine.workspace.errors import UserError
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import tr

FENCE = "from_a_service"


class _List(Struct):
    name: ClassVar[str] = "list_service_tools"
    service: str
    tool: str = ""


class _Use(Struct):
    name: ClassVar[str] = "use_service"
    service: str
    tool: str
    arguments: str = "{}"


class ServiceTools:
    def __init__(self, cabinet: Cabinet, step: str, *, asker: str, occasion: str = "") -> None:
        """The same call is proposed once for each `occasion`, which is by default this run."""
        self._workspace, self._recorder = cabinet.workspace, cabinet.recorder
        self._client = cabinet.client
        self._step, self._asker, self._occasion = step, asker, occasion or cabinet.recorder.run.id
        self._listed: dict[str, dict[str, tuple[str, str]]] = {}
        self._down: dict[str, UserError] = {}
        self.has_answered = False  # so the model has read an outsider's words
        self.failed: set[str] = set()  # the services that left a question unanswered

    def offered(self) -> list[Tool]:
        if not (services := self._workspace.settings.services):
            return []
        known = "; ".join(name + (it.about and f" ({it.about})") for name, it in services.items())
        return [
            self._tool(
                "List a service's tools with their arguments, or only `tool` if that is not empty. "
                f"Their services: {known}.",
                _List,
                self._list,
            ),
            self._tool(
                "Call a service's tool. `arguments` is a JSON object, in a string. A tool that "
                "needs approval is only proposed to them.",
                _Use,
                self._use,
            ),
        ]

    def _tool(
        self, about: str, shape: type[_List | _Use], work: Callable[[Any], Awaitable[Passage]]
    ) -> Tool:
        async def use(given: _List | _Use) -> Sequence[Passage]:
            if given.service in self._down:  # so that a turn waits for it only once
                raise self._down[given.service]
            try:
                return [await work(given)]
            except UserError as error:
                if isinstance(error, session.ServiceError):
                    self._down[given.service] = error
                self._tell(given, f"{error} {error.hint}".strip(), failed=True)
                raise

        return Tool(shape.name, about, shape, use)

    async def _list(self, given: _List) -> Passage:
        tools = await self._tools_of(given.service)
        allowed = self._workspace.settings.services[given.service].read_only

        def listing(names: Sequence[str], *, in_full: bool) -> str:
            return "\n".join(
                f"- {name}{' (needs approval)' * (name not in allowed)}: {tools[name][0]}"
                + f" {tools[name][1]}" * in_full
                for name in names
            )

        names = sorted(tools, key=lambda name: name not in allowed)
        text = listing([given.tool] if given.tool in tools else names, in_full=True)
        if len(text) > session.RESULT_CHARS and given.tool not in tools:
            text = f"Name one as `tool` to see its arguments.\n{listing(names, in_full=False)}"
        self._tell(given, "")
        return self._fenced(session.bounded(text))

    async def _use(self, given: _Use) -> Passage:
        workspace, run, name = self._workspace, self._recorder.run, given.service
        text = arguments.shown(given.arguments)
        call = CallTool(
            text,
            sha256(repr((self._occasion, name, given.tool, text)).encode()).hexdigest()[:32],
            name,
            given.tool,
            tuple(sorted(await asyncio.to_thread(self._client.shown))),
            workspace.locality,
        )
        # Only the user's list counts. A server's own claim that a tool is read-only does not.
        if given.tool not in session.service_named(workspace, name).read_only:
            return await self._propose(given, call)
        sent = await asyncio.to_thread(cleared, workspace, call, self._asker, run.id)
        async with session.connected(workspace, name) as client:
            said, failed = await session.call(client, given.tool, sent)
        if failed:
            told = tr("{tool} on {name} answered with an error", tool=given.tool, name=name)
        else:
            told = tr("Called {tool} on {name}", tool=given.tool, name=name)
        self._tell(given, told, failed=failed)
        return self._fenced(f"The tool failed: {said}" if failed else said or "Nothing.")

    async def _propose(self, given: _Use, call: CallTool) -> Passage:
        if not call.tool.isprintable() or call.tool not in await self._tools_of(call.service):
            return Passage("error", "It has no such tool. List its tools.")
        run = self._recorder.run
        if not await asyncio.to_thread(
            consent.propose, self._workspace, call, asker=self._asker, run=run.id, why=run.title
        ):
            return Passage("result", "They have answered this very call before.")
        told = tr("Waiting for your approval: {title}", title=consent.title_of(call))
        self._tell(given, told)
        return Passage("result", "Proposed. Nothing is done until they accept it.")

    async def _tools_of(self, name: str) -> dict[str, tuple[str, str]]:
        if name not in self._listed:
            async with session.connected(self._workspace, name) as client:
                self._listed[name] = await session.tools_of(client)
        return self._listed[name]

    def _fenced(self, text: str) -> Passage:
        self.has_answered = True
        return Passage(FENCE, text)

    def _tell(self, given: _List | _Use, told: str, *, failed: bool = False) -> None:
        if failed and given.service in self._workspace.settings.services:
            self.failed.add(given.service)
        self._recorder.emit(ToolUsed(step=self._step, tool=given.name, told=told, failed=failed))
