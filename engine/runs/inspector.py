"""One request of a run, laid out to be read: what was sent, what came back, its time and cost."""

import json
from collections.abc import Iterator
from typing import Any

from engine.runs import spending
from engine.runs.exchanges import Exchange
from engine.runs.state import Run
from engine.runs.transcript import Message
from engine.workspace.text import series, term, tr
from themes import Theme


def who(exchange: Exchange, run: Run, theme: Theme) -> str:
    step = run.steps.get(exchange.sent.step)
    return step.label(theme) if step else term(theme.title(exchange.sent.role))


def outlay(exchange: Exchange) -> str:
    if not (returned := exchange.returned):
        return tr("no reply")
    cost = spending.cost([returned.spent]) if returned.spent else ""
    seconds = tr("{seconds:.1f} s", seconds=returned.at - exchange.sent.at)
    return series(filter(None, (tr("failed") if returned.failure else "", seconds, cost)))


def record(exchange: Exchange) -> Iterator[Message]:
    sent, returned = exchange.sent, exchange.returned
    tokens = spending.tokens([returned.spent]) if returned and returned.spent else ""
    yield Message("", series(filter(None, (sent.model, outlay(exchange), tokens))), "aside")
    if returned and returned.failure:
        yield Message("", returned.failure, "error")
    if returned and (reply := "\n".join([returned.text, *returned.tool_calls]).strip()):
        yield Message(tr("Returned"), reply, "verbatim")
    rest = dict(sent.request)
    system = [{"role": "system", "content": rest.pop("system")}] if "system" in rest else []
    for message in [*system, *rest.pop("messages", ())]:
        parts = (_text(value) for key, value in message.items() if key != "role" and value)
        yield Message(tr("Sent as {role}", role=message["role"]), "\n".join(parts), "verbatim")
    yield Message(tr("The rest of the request"), _text(rest), "verbatim")


def _text(value: Any) -> str:
    match value:
        case str(text) | {"type": "text", "text": str(text)}:
            return text
        case list():
            return "\n\n".join(map(_text, value))
        case _:
            return json.dumps(value, ensure_ascii=False)
