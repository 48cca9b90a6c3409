"""Asking a model. Every request passes the gate here, and is capped, queued and retried here."""

import asyncio
import random
import secrets
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, TypeVar

from engine.agents.providers.connect import Connection, Limits
from engine.agents.providers.context_fit import tokens
from engine.agents.providers.spending_caps import Allowance, CapError, Hold, typical
from engine.agents.providers.stream import PromptCutError, Stream
from engine.agents.providers.tools import Dialogue, Tool
from engine.agents.providers.transport import Call, Ending, ModelError
from engine.rules.enforcer import CrossedError, RuleEnforcer
from engine.runs.events import ModelFellBack, StepRetrying, TokensSpent, ToolUsed
from engine.runs.exchanges import ExchangeLog, Returned, SentRequest
from engine.runs.recorder import Recorder
from engine.runs.stages import DOMAINS
from engine.workspace.errors import UserError
from engine.workspace.guards.corrections import Corrections
from engine.workspace.guards.gate import Gate
from engine.workspace.guards.prompt import Passage, Prompt
from engine.workspace.settings import all_keys
from engine.workspace.text import paragraphs, series, tr
from engine.workspace.workspace import Workspace

MAX_RETRY_WAIT = 60  # seconds; a server that asks for more is reported instead
FIRST_BACKOFF = 0.5
NAMED_CUTS = 5
MAX_ADAPTATIONS = 8
IMAGE_TOKENS = 2000

R = TypeVar("R")
Check = Callable[[R, Sequence[Passage]], R]  # given a reply, and what was sent to get it


_CLOCK = ContextVar[asyncio.Timeout | None]("clock", default=None)  # of the work under way


class _AdaptedError(Exception):
    """The request is to be made again, in a form that the server may take."""


class Slots:
    """The concurrency cap of each model, shared by all the runs in a worker."""

    def __init__(self) -> None:
        self._taken: Counter[str] = Counter()
        self._freed = asyncio.Condition()

    @asynccontextmanager
    async def of(self, connection: Connection) -> AsyncIterator[None]:
        """Not a semaphore, since the cap may fall while requests are under way."""
        name = connection.name
        async with self._freed:
            await self._freed.wait_for(lambda: self._taken[name] < connection.limits.concurrency)
            self._taken[name] += 1
        try:
            yield
        finally:
            self._taken[name] -= 1
            async with self._freed:
                self._freed.notify_all()


class Client:
    """One run's access to its models. It connects to each when first asked."""

    def __init__(
        self,
        workspace: Workspace,
        connect: Callable[[str | None], Awaitable[Connection]],
        recorder: Recorder,
        log: ExchangeLog,
        slots: Slots,
        rules: RuleEnforcer,
    ) -> None:
        self._workspace, self._connect, self._recorder = workspace, connect, recorder
        self._log, self._slots, self._rules = log, slots, rules
        self._gate = Gate(workspace.privacy, Corrections(workspace.layout), all_keys())
        self._allowance = Allowance(workspace, recorder.run)
        self._connections: dict[str | None, Connection] = {}
        self._connecting: defaultdict[str | None, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._down: set[str | None] = set()

    async def ask(
        self,
        step: str,
        prompt: Prompt,
        shape: type[R],
        tools: Sequence[Tool] = (),
        *,
        streamed: bool = True,
        check: Check[R] = lambda reply, _: reply,
    ) -> R:
        """The valid reply of the first of the role's models to give one, as `check` leaves it."""
        # Among the instructions, which are never shortened to fit.
        orders = self._gate.masked(self._rules.standing_orders(prompt))
        prompt = replace(prompt, instructions=paragraphs(prompt.instructions, orders))
        # Half a reply cannot be cleared: its next word may complete a forbidden phrase.
        streamed = streamed and not self._rules.has_bright_lines
        # A model that is down goes last, so that each later step does not wait on it again.
        models = self._workspace.models_for(prompt.role) or (None,)
        *earlier, last = sorted(models, key=self._down.__contains__)
        for model, following in zip(earlier, [*earlier[1:], last], strict=False):
            try:
                return await self._ask(model, step, prompt, shape, tools, streamed, check)
            except (CapError, CrossedError):
                raise
            except UserError as error:
                if isinstance(error, ModelError) and error.outage:
                    self._down.add(model)
                self._recorder.emit(
                    ModelFellBack(step=step, model=str(model), to=str(following), reason=str(error))
                )
        return await self._ask(last, step, prompt, shape, tools, streamed, check)

    @asynccontextmanager
    async def within(self, seconds: float) -> AsyncIterator[None]:
        """A limit on all of a step's work, however many requests that takes."""
        try:
            async with asyncio.timeout(seconds) as clock:
                _CLOCK.set(clock)
                yield
        except TimeoutError:
            raise ModelError(
                tr("timed out"),
                tr("no end to the reply in {seconds:g} s.", seconds=seconds),
                hint=tr("Try again, or use a faster model."),
            ) from None
        finally:
            _CLOCK.set(None)

    async def limits(self, role: str) -> Limits:
        """Of the role's first model that can be reached. If none can, its own step says why."""
        for model in self._workspace.models_for(role) or (None,):
            with suppress(UserError):
                return (await self._connection(model)).limits
        return Limits()

    def shown(self) -> set[str]:
        """The notes that have gone to a model in this run."""
        return self._log.sources()

    async def close(self) -> None:
        for connection in self._connections.values():
            await connection.transport.close()

    async def _ask(
        self,
        model: str | None,
        step: str,
        prompt: Prompt,
        shape: type[R],
        tools: Sequence[Tool],
        streamed: bool,
        check: Check[R],
    ) -> R:
        connection = await self._connection(model)
        dialogue = Dialogue(step, prompt, shape, tools, connection)
        for _ in range(MAX_ADAPTATIONS):
            # Out of its slot in between, since there may now be fewer.
            with suppress(_AdaptedError):
                async with self._slot(step, connection):
                    return check(
                        await self._converse(dialogue, connection, streamed), dialogue.sent
                    )
        raise ModelError(
            tr("request rejected"),
            tr("the server took no form of this request."),
            hint=tr("`lifeos-tui models check` says what this model can do."),
        )

    async def _converse(self, dialogue: Dialogue, connection: Connection, streamed: bool) -> Any:
        failures = 0
        while True:
            call = dialogue.next_call(self._gate)
            try:
                if dialogue.cut:
                    self._tell_of_cuts(call.step, call.role, dialogue.cut, connection)
                stream = await self._send(call, connection, streamed)
                connection.succeeded()
                if self._rules.has_bright_lines:  # before a tool is used, or a word returned
                    self._rules.check(call.role, stream.said())
                if not await dialogue.goes_on(stream.text, stream.ending):
                    return dialogue.answer(stream.text, stream.ending)
            except ModelError as error:
                if connection.adapt(call, error):
                    raise _AdaptedError from None
                if isinstance(error, PromptCutError) and dialogue.shorten(call):
                    continue
                if error.may_lack_tools and dialogue.native:
                    dialogue.tries_native = False
                    continue
                if error.may_lack_tools and dialogue.has_images:
                    error.hint = tr("This model may not take images. Choose another.")
                failures += 1
                wait = _wait_before_retry(error, failures)
                self._recorder.emit(StepRetrying(step=call.step, reason=error.cause, wait=wait))
                await asyncio.sleep(wait)

    async def _connection(self, model: str | None) -> Connection:
        async with self._connecting[model]:
            if model not in self._connections:
                self._connections[model] = await self._connect(model)
        return self._connections[model]

    def _tell_of_cuts(
        self, step: str, role: str, cut: Sequence[Passage], connection: Connection
    ) -> None:
        names = list(dict.fromkeys(each.source or each.label.replace("_", " ") for each in cut))
        told = tr(
            "Cut to fit the context of {model}: {parts}",
            model=connection.name,
            parts=series(names[:NAMED_CUTS]) + "…" * (len(names) > NAMED_CUTS),
        )
        if role not in DOMAINS:  # whose cuts are told once for all six
            told = tr("{label}: {value}", label=self._workspace.theme.title(role), value=told)
        if all(used.told != told for used in self._recorder.run.tools):
            self._recorder.emit(ToolUsed(step=step, tool="context", told=told, failed=True))

    @asynccontextmanager
    async def _slot(self, step: str, connection: Connection) -> AsyncIterator[None]:
        """Deadlines run only inside it, so a queued step cannot time out.

        A local model may need many minutes for one prompt, and keeps to its own limits instead.
        """
        clock, loop = _CLOCK.get(), asyncio.get_running_loop()
        due, queued = clock.when() if clock else None, loop.time()
        if clock:
            clock.reschedule(None)
        async with self._slots.of(connection):
            if clock and due and not connection.is_local:
                clock.reschedule(due + loop.time() - queued)
            yield

    async def _send(self, call: Call, connection: Connection, streamed: bool) -> Stream:
        # An image's bytes say nothing of its cost, and are not worth keeping in the log.
        bare = replace(call, images=tuple(it.partition(",")[0] + "," for it in call.images))
        size = tokens(str(connection.transport.body(bare))) + IMAGE_TOKENS * len(call.images)
        likely = typical(size, search=call.search)
        async with self._allowance.held_for(connection, likely, call.max_tokens) as hold:
            call = replace(call, max_tokens=hold.max_tokens)
            body = connection.transport.body(replace(call, images=bare.images))
            id_ = secrets.token_hex(4)
            stream, failure = Stream(call, connection, self._recorder, shown=streamed), ""
            self._log.add(
                SentRequest(
                    id=id_,
                    step=call.step,
                    role=call.role,
                    model=connection.name,
                    request=body,
                    sources=call.sources,
                )
            )
            try:
                await stream.read()
            except ModelError as error:
                # A server may quote the key that it refused.
                error.args = (failure := self._gate.masked(str(error)),)
                raise
            except asyncio.CancelledError:
                failure = tr("Stopped before it finished.")
                raise
            finally:
                spent = self._pay(call, connection, stream, likely, hold) if stream.began else None
                text, calls = stream.text, tuple(map(str, stream.ending.calls))
                # The inspector shows this, thinking and broken-off replies included.
                if self._rules.has_bright_lines and self._rules.crosses([text, *stream.said()]):
                    text, calls = tr("Not kept, because of a bright line."), ()
                self._log.add(
                    Returned(id=id_, text=text, tool_calls=calls, failure=failure, spent=spent)
                )
        return stream

    def _pay(
        self, call: Call, connection: Connection, stream: Stream, likely: Ending, hold: Hold
    ) -> TokensSpent:
        cost = connection.cost(ending := stream.ending)
        # A stream that broke off was paid for too. Nobody said how much, so the caps get a guess.
        guess = replace(likely, output=max(likely.output or 0, tokens(stream.text)))
        hold.cost = (connection.cost(guess) or 0) if cost is None else cost
        spent = TokensSpent(
            step=call.step,
            role=call.role,
            model=connection.name,
            input=ending.input,
            output=ending.output,
            cost=cost,
            cached=ending.cached,
            room=connection.limits.room,
        )
        self._recorder.emit(spent)
        return spent


def _wait_before_retry(error: ModelError, attempt: int) -> float:
    """Raises when the fault has had its attempts, or the wait is more than anyone would sit out."""
    if attempt >= error.attempts:
        raise error
    if error.wait is None:
        # Jitter, so that six domains refused together do not return together.
        return FIRST_BACKOFF * 2.0 ** (attempt - 1) * random.uniform(1, 1.5)
    if error.wait > MAX_RETRY_WAIT:
        raise ModelError(
            error.cause,
            tr("the server asks for a wait of {seconds:,.0f} s.", seconds=error.wait),
            hint=tr("Resume after that, or use another model."),
            outage=True,
        )
    return error.wait
