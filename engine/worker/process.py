"""The worker process: `python -P -m engine.worker.process VAULT STATE [MODEL]`.

Its standard input is a socket, and each message on it is a locked journal to execute. When the
socket closes, it finishes the runs that it has and exits.
"""

import asyncio
import gc
import logging
import socket
import sys
from pathlib import Path
from pkgutil import resolve_name

import msgspec

from engine.agents.providers.client import Slots
from engine.agents.providers.connect import warm_up
from engine.runs.events import RunStarted
from engine.runs.journal import Journal
from engine.runs.kinds import KINDS
from engine.runs.requests import REQUESTS
from engine.runs.store import RunStore
from engine.worker.execute import execute
from engine.workspace.faults import log_discreetly
from engine.workspace.guards.secrets import mask


async def serve(line: socket.socket, vault: Path, state: Path) -> None:
    slots = Slots()
    async with asyncio.TaskGroup() as runs:
        while descriptors := (await asyncio.to_thread(socket.recv_fds, line, 1, 1))[1]:
            runs.create_task(take(Journal(descriptors[0]), vault, state, slots))


async def take(journal: Journal, vault: Path, state: Path, slots: Slots) -> None:
    try:
        with journal:
            start = msgspec.json.decode(journal.read().partition(b"\n")[0], type=RunStarted)
            run = RunStore(state).run(start.run_id)
            await execute(run, journal, vault, state, slots)
    except Exception:
        # The journal itself has failed. The run shows as interrupted, and the others go on.
        logging.exception("journal")


def main() -> None:
    vault, state, *model = sys.argv[1:]
    log_discreetly()
    if model:
        warm_up(model[0])
        mask("")
        REQUESTS.members()
        for kind in KINDS.values():  # an import in the middle of a run would stall its streams
            resolve_name(kind.handler)
        gc.freeze()  # or each full collection walks the whole SDK, and stalls the streams
    asyncio.run(serve(socket.socket(fileno=0), Path(vault), Path(state)))


if __name__ == "__main__":
    main()
