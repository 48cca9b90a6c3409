"""A few tiny requests that show what a model can do. They hold nothing of the user's."""

import asyncio
import json
from dataclasses import dataclass, replace
from typing import Literal

from msgspec import Struct, structs

from engine.agents.providers import dialect, stream
from engine.agents.providers.client import MAX_ADAPTATIONS
from engine.agents.providers.connect import UNKNOWN_CONTEXT, Connection, connect
from engine.agents.providers.endpoint import Endpoint
from engine.agents.providers.structured import decoded, schema_for
from engine.agents.providers.transport import Call, Ending, ModelError, ToolSpec, UnusableError
from engine.workspace.settings import Settings
from engine.workspace.text import tr

REPLY_TOKENS = 2000  # a model may think first
ROOMY = 8192  # tokens of context, for a deliberation's evidence

_TOOL = "todays_number"


class _Reply(Struct):
    colour: Literal["teal", "ochre"]
    count: int


class _Nothing(Struct):
    reason: str


@dataclass(frozen=True)
class Abilities:
    """Its fields are the JSON of `models check`."""

    model: str
    streams: bool = False
    schema: Literal["enforced", "checked", "no"] = "no"
    tools: Literal["native", "in-reply"] = "in-reply"
    context: int | None = None  # None if nobody says
    problem: str = ""

    @property
    def works(self) -> bool:
        return not self.problem and self.streams and self.schema != "no"

    @property
    def lines(self) -> list[str]:
        if self.problem:
            return [tr("{label}: {value}", label=self.model, value=self.problem)]
        schemas = {
            "enforced": tr("It keeps to a schema."),
            "checked": tr("Its server takes no schema, so it is told one and its replies checked."),
            "no": tr("It did not keep to a schema. Choose another model."),
        }
        tools = tr("It calls tools.")
        if self.tools != "native":
            tools = tr("It calls no tool beside a schema, so it names them in its reply.")
        context = tr("Its context is {n:,} tokens.", n=self.context or 0)
        if not self.context:
            context = tr(
                "Its context is not stated, so {n:,} tokens are assumed. Set `context_tokens`.",
                n=UNKNOWN_CONTEXT,
            )
        elif self.context < ROOMY:
            context += " " + tr("That leaves little room for your notes.")
        return [tr("{model} streams.", model=self.model), schemas[self.schema], tools, context]


async def check(endpoint: Endpoint, settings: Settings) -> Abilities:
    """What was remembered of it is learned afresh."""
    dialect.remember(endpoint, dialect.usual(endpoint))
    connection = await connect(endpoint, settings)
    try:
        return await _abilities(connection, endpoint)
    except ModelError as error:
        return Abilities(connection.name, problem=endpoint.without_key(f"{error} {error.hint}"))
    finally:
        await connection.transport.close()


async def _abilities(connection: Connection, endpoint: Endpoint) -> Abilities:
    found = Abilities(connection.name, streams=True)
    text, _ = await _ask(connection, "Give any colour and count, as one JSON object.")
    if not _fits(text) and connection.dialect.schema == "json_schema":
        # It took the schema and ignored it, so it has to be told.
        connection.dialect = structs.replace(connection.dialect, schema="none")
        text, _ = await _ask(connection, "Give any colour and count, as one JSON object.")
        connection.is_news = _fits(text)
    if _fits(text):
        is_enforced = connection.dialect.schema == "json_schema"
        found = replace(found, schema="enforced" if is_enforced else "checked")
        connection.succeeded()
    if found.schema != "no" and connection.limits.native_tools:
        if await _calls_a_tool(connection):
            found = replace(found, tools="native")
        elif not endpoint.is_official:  # theirs do, and this one only chose not to
            dialect.remember(endpoint, structs.replace(connection.dialect, tools=False))
    limits = connection.limits
    is_stated = limits.served or connection.dialect.context or endpoint.settings.context_tokens
    return replace(
        found, context=limits.context if is_stated or limits.context != UNKNOWN_CONTEXT else None
    )


async def _calls_a_tool(connection: Connection) -> bool:
    tool = ToolSpec(_TOOL, "Today's number.", schema_for(_Nothing, bound_strings=False))
    try:
        _, ending = await _ask(connection, f"Call {_TOOL} now. Its result is the count.", tool)
    except ModelError as error:
        if error.may_lack_tools:
            return False
        raise
    return any(call.name == _TOOL for call in ending.calls)


def _fits(text: str) -> bool:
    try:
        return bool(decoded(text, _Reply))
    except UnusableError:
        return False


async def _ask(connection: Connection, task: str, *tools: ToolSpec) -> tuple[str, Ending]:
    schema, pieces = schema_for(_Reply, bound_strings=False), list[str]()
    for attempt in range(MAX_ADAPTATIONS, 0, -1):
        form, limits = connection.dialect, connection.limits
        told = task if form.schema == "json_schema" else f"{task}\nSchema: {json.dumps(schema)}"
        call = Call(
            "check",
            "check",
            "This is a test.",
            told,
            schema,
            min(REPLY_TOKENS, limits.context // 3),
        )
        call = replace(call, tools=tools * limits.native_tools, may_call=True, dialect=form)
        try:
            async with asyncio.timeout(limits.first_text):
                ending = await connection.transport.send(call, pieces.append)
            stream.check(ending, call, limits)
            break
        except TimeoutError:
            raise stream.timed_out(limits, began=False, overdue=False) from None
        except ModelError as error:
            pieces.clear()
            if attempt == 1 or not connection.adapt(call, error):
                raise
    connection.succeeded()
    return "".join(pieces), ending
