"""The words in a reply that are the model's own, as against the JSON that we asked for."""

import asyncio
from collections.abc import Iterator
from typing import Any

import jiter

from engine.agents.providers.connect import Connection, Limits
from engine.agents.providers.network import ON_BYTES
from engine.agents.providers.structured import report_so_far, split_thinking
from engine.agents.providers.transport import Call, Ending, ModelError, not_as_asked
from engine.runs.events import ModelThought, StepStarted, TextStreamed
from engine.runs.recorder import Recorder
from engine.workspace.text import tr


def free_text(reply: str, schema: dict[str, Any]) -> list[str]:
    """Its strings, unescaped. A reply that is not JSON is taken whole.

    Field names and the schema's fixed choices are ours: a rule against "finance" must not stop
    every reply that routes to that domain.
    """
    prose, brace, rest = split_thinking(reply)[1].partition("{")
    try:
        value = jiter.from_json((brace + rest).encode(), partial_mode="trailing-strings")
    except ValueError:
        return [prose + brace + rest]
    return [prose, *_strings(value, schema)]


def _strings(value: object, schema: dict[str, Any]) -> Iterator[str]:
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _strings(each, schema.get("properties", {}).get(key, {}))
    elif isinstance(value, list):
        for each in value:
            yield from _strings(each, schema.get("items", {}))
    elif isinstance(value, str) and value not in schema.get("enum", ()):
        yield value


STREAM_INTERVAL = 0.1  # seconds
KEPT_TOKENS = 3  # more than half, for those at the start that a cut spares
THOUGHT_CHARS = 20_000


class Stream:
    """Its report is journalled a few times a second, not once per token."""

    def __init__(
        self, call: Call, connection: Connection, recorder: Recorder, *, shown: bool
    ) -> None:
        self.ending = Ending()
        self._call, self._connection, self._recorder = call, connection, recorder
        self._pieces: list[str] = []
        self._is_shown, self._shown = shown, 0
        self._timer: asyncio.TimerHandle | None = None

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    @property
    def began(self) -> bool:
        return bool(self._pieces) or self.ending.stop != "no-stream"

    def said(self) -> list[str]:
        """All that the model wrote of its own accord, in its reply and in its calls of tools."""
        texts = (self.text, *(call.arguments for call in self.ending.calls))
        return [each for text in texts for each in free_text(text, self._call.schema)]

    async def read(self) -> None:
        limits, loop = self._connection.limits, asyncio.get_running_loop()
        deadline = loop.time() + limits.deadline

        def on_text(piece: str) -> None:
            self._pieces.append(piece)
            if self._is_shown:
                self._timer = self._timer or loop.call_later(STREAM_INTERVAL, self._show)
            wait(limits.silence if piece else limits.first_text)

        def wait(patience: float = limits.first_text) -> None:
            if not timeout.expired():
                timeout.reschedule(min(loop.time() + patience, deadline))

        watching = ON_BYTES.set(wait)
        self._recorder.emit(StepStarted(step=self._call.step))
        try:
            async with asyncio.timeout(limits.first_text) as timeout:
                self.ending = await self._connection.transport.send(self._call, on_text)
        except TimeoutError:
            overdue = loop.time() >= deadline
            raise timed_out(limits, began=any(self._pieces), overdue=overdue) from None
        finally:
            ON_BYTES.reset(watching)
            if self._timer:
                self._timer.cancel()
                self._show()  # so that a reply which breaks off keeps its last words
        self._show_thought()
        check(self.ending, self._call, limits)

    def _show_thought(self) -> None:
        step = self._recorder.run.steps.get(self._call.step)
        thought = self.ending.thought or split_thinking(self.text)[0]
        if thought.strip() and self._is_shown and step and step.stage.spoken:
            self._recorder.emit(ModelThought(step=step.id, text=thought.strip()[:THOUGHT_CHARS]))

    def _show(self) -> None:
        self._timer = None
        if new := report_so_far(self.text)[self._shown :]:
            self._shown += len(new)
            self._recorder.emit(TextStreamed(step=self._call.step, text=new))


def timed_out(limits: Limits, *, began: bool, overdue: bool) -> ModelError:
    hint = tr("Try again. For a slow server, raise `timeout` for this provider in the settings.")
    if overdue:
        detail = tr("no end to the reply in {seconds:g} s.", seconds=limits.deadline)
        return ModelError(tr("timed out"), detail, hint=hint, outage=True)
    seconds = limits.silence if began else limits.first_text
    detail = tr("the model was silent for {seconds:g} s.", seconds=seconds)
    return ModelError(tr("stalled"), detail, hint=hint, outage=True)


class PromptCutError(ModelError):
    """The server may have dropped a part of the prompt without saying so."""


def check(ending: Ending, call: Call, limits: Limits) -> None:
    if ending.stop == "overflow" or _may_be_cut(ending.input or 0, call, limits):
        raise PromptCutError(
            tr("too long"),
            tr("the prompt overflowed the model's context."),
            hint=tr("Set `context_tokens` for this provider to the model's real size."),
        )
    match ending.stop:
        case "no-stream":
            raise ModelError(
                tr("not a model"),
                tr("the server answered with something else, such as a web page."),
                hint=tr("Check the base URL, and whether this network wants you to sign in."),
                outage=True,
            )
        case "cut":
            hint = tr("Check the connection, then try again.")
            raise ModelError(tr("cut off"), tr("the reply ended halfway."), hint=hint, attempts=2)
        case "length":
            raise ModelError(
                tr("token limit"),
                tr("the reply was stopped before its end."),
                hint=tr("Try again, or use a model with a larger context."),
            )
        case "unfit":
            raise not_as_asked()
        case "refusal":
            hint = tr("Reword the question, or use another model.")
            raise ModelError(tr("refused"), tr("the model declined to answer."), hint=hint)


def _may_be_cut(read: int, call: Call, limits: Limits) -> bool:
    """Ollama counts a prompt after cutting it: to the whole context, or lately to about half."""
    if not (context := limits.served):
        return False
    could_overflow = len((call.system + call.shared + call.user).encode()) > context
    return read >= context or (could_overflow and 0 <= read - context // 2 <= KEPT_TOKENS)
