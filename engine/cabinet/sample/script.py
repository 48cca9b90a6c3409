"""Plays the written replies through the real engine, at the pace of a model."""

import asyncio
import json
import re
from collections.abc import Callable
from typing import Any

from engine.agents.providers.connect import Connection, Limits
from engine.agents.providers.transport import Call, Ending, ToolCall
from engine.cabinet.sample import written_lookups, written_reply
from engine.runs.stages import DOMAINS
from engine.workspace.text import paragraphs

WORDS_PER_SECOND = 50
DOMAIN_WORDS_PER_SECOND = 22  # slow enough to read along with
FIRST_WORD = 0.5  # seconds


class _Script:
    def body(self, call: Call) -> dict[str, Any]:
        message = {"role": "user", "content": paragraphs(call.shared, call.user)}
        return {"system": call.system, "messages": [message]}

    async def send(self, call: Call, on_text: Callable[[str], None]) -> Ending:
        pace = DOMAIN_WORDS_PER_SECOND if call.role in DOMAINS else WORDS_PER_SECOND
        await asyncio.sleep(FIRST_WORD)
        for lookups in written_lookups(call.step)[len(call.rounds) :][:1]:
            calls = [
                ToolCall(str(n), it["tool"], json.dumps({k: it[k] for k in it if k != "tool"}))
                for n, it in enumerate(lookups)
            ]
            return Ending("done", calls=calls)
        for word in re.findall(r"\S+\s*", json.dumps(written_reply(call.step))):
            on_text(word)
            await asyncio.sleep(1 / pace)
        return Ending("done")

    async def close(self) -> None:
        pass


SCRIPT = Connection("written sample", _Script(), Limits(), is_local=True)
