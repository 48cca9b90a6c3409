"""The words in a reply that are the model's own, as against the JSON that we asked for."""

import asyncio
import re
from collections.abc import Iterator
from typing import Any

import jiter

from engine.agents.providers.connect import Connection, Limits
from engine.agents.providers.structured import THINKING, report_so_far
from engine.agents.providers.transport import Call, Ending, ModelError
from engine.runs.events import ModelThought, StepStarted, TextStreamed
from engine.runs.recorder import Recorder
from engine.workspace.text import tr


def free_text(reply: str, schema: dict[str, Any]) -> list[str]:
    """Its strings, unescaped. A reply that is not JSON is taken whole.

    Field names and the schema's fixed choices are ours: a rule against "finance" must not stop
    every reply that routes to that domain.
    """
    prose, brace, rest = THINKING.sub("", reply).partition("{")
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
            if not timeout.expired():
                patience = limits.silence if piece else limits.first_text
                timeout.reschedule(min(loop.time() + patience, deadline))

        self._recorder.emit(StepStarted(step=self._call.step))
        try:
            async with asyncio.timeout(limits.first_text) as timeout:
                self.ending = await self._connection.transport.send(self._call, on_text)
        except TimeoutError:
            overdue = loop.time() >= deadline
            raise _timed_out(limits, began=any(self._pieces), overdue=overdue) from None
        finally:
            if self._timer:
                self._timer.cancel()
                self._show()  # so that a reply which breaks off keeps its last words
        self._show_thought()
        _check(self.ending, limits)

    def _show_thought(self) -> None:
        step, aloud = self._recorder.run.steps.get(self._call.step), THINKING.match(self.text)
        thought = self.ending.thought or (re.sub("</?think>", "", aloud[0]) if aloud else "")
        if thought.strip() and self._is_shown and step and step.stage.spoken:
            self._recorder.emit(ModelThought(step=step.id, text=thought.strip()[:THOUGHT_CHARS]))

    def _show(self) -> None:
        self._timer = None
        if new := report_so_far(self.text)[self._shown :]:
            self._shown += len(new)
            self._recorder.emit(TextStreamed(step=self._call.step, text=new))


def _timed_out(limits: Limits, *, began: bool, overdue: bool) -> ModelError:
    hint = tr("Try again. For a slow server, raise `timeout` for this provider in the settings.")
    if overdue:
        detail = tr("no end to the reply in {seconds:g} s.", seconds=limits.deadline)
        return ModelError(tr("timed out"), detail, hint=hint, outage=True)
    seconds = limits.silence if began else limits.first_text
    detail = tr("the model was silent for {seconds:g} s.", seconds=seconds)
    return ModelError(tr("stalled"), detail, hint=hint, outage=True)


def _check(ending: Ending, limits: Limits) -> None:
    # Ollama reports a prompt that it has truncated as exactly filling the context.
    if ending.stop == "overflow" or (
        limits.bound_strings and (ending.input or 0) >= limits.context
    ):
        raise ModelError(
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
        case "refusal":
            hint = tr("Reword the question, or use another model.")
            raise ModelError(tr("refused"), tr("the model declined to answer."), hint=hint)
