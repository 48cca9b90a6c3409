"""Writing to the user first, through a channel that another process is serving."""

import time

from msgspec.structs import replace

from engine.integrations.channels.records import OutgoingReply, PendingDelivery, Records
from engine.integrations.channels.services import SERVICES
from engine.workspace.workspace import Workspace

PATIENCE = 30  # seconds to wait for a refusal. After that it is left in the channel's queue


def tell(workspace: Workspace, key: str, reply: OutgoingReply) -> bool:
    """In the chat that they last wrote in. False if no channel will take it."""
    now = workspace.now().timestamp()
    kept = [(it, Records(workspace.state, it)) for it in SERVICES]
    known = [(service, records, records.standing()) for service, records in kept]
    for service, records, standing in sorted(known, key=lambda it: -(it[2].last_heard or 0)):
        if not (records.is_running and standing.state == "listening" and (to := standing.latest)):
            continue
        if to.sender not in service.allowed(workspace.settings) or now - to.sent > service.window:
            continue
        if records.knows(heard := replace(to, id=key, sent=0.0)):
            return True  # we were cut off before we could note that
        records.keep(PendingDelivery(heard=heard, reply=reply))
        for _ in range(PATIENCE * 10):
            if is_finished := records.has_finished(heard):
                break
            time.sleep(0.1)
        if not (is_finished and records.standing().undelivered):
            return True
        records.forget(heard)
    return False
