"""Taking a reply to a chat: past the gate and the bright lines, in parts, until it has gone."""

import asyncio
import time
from collections.abc import Iterable

from engine.integrations.channels import approvals
from engine.integrations.channels.adapter import RefusedError, backoff, cause_of, parts, wait_after
from engine.integrations.channels.channel import Channel
from engine.integrations.channels.records import OutgoingReply, PendingDelivery, ShownProposal
from engine.integrations.channels.redaction import without_private_names
from engine.rules import enforcer
from engine.rules.approvals.outbound import gate_of
from engine.rules.approvals.queue import Approvals
from engine.rules.enforcer import CrossedError
from engine.workspace.errors import EXPLAINED, UserError
from engine.workspace.text import printable, tr
from engine.workspace.workspace import Workspace
from vault.history import digest

SENDER = "channels"  # in the queue, the ledger and a violation
HELD_INTERVAL = 1.0  # seconds


class Courier:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._one_at_a_time = asyncio.Lock()  # or the parts of two replies would mingle

    async def take(self, delivery: PendingDelivery, reply: OutgoingReply) -> list[str]:
        """Returns the proposal that holds it back, if one does. It is to be taken again then."""
        channel, waits = self._channel, backoff()
        async with self._one_at_a_time:
            while True:
                await channel.is_up.wait()
                workspace = await channel.workspace()
                if not channel.allows(delivery.heard.sender):
                    return []
                # Judged at every try: a note may have been made private while the line was down.
                fit, holds = await asyncio.to_thread(self._judged, workspace, delivery, reply)
                try:
                    await self._send(delivery, fit)
                except RefusedError as error:
                    channel.undelivered(cause_of(error))
                    return []
                except UserError:
                    raise
                except Exception as error:
                    channel.report(tr("{cause}; trying again…", cause=cause_of(error)))
                    await asyncio.sleep(wait_after(error, waits))
                else:
                    return holds

    async def until_answered(self, ids: Iterable[str]) -> None:
        queue = Approvals(await self._channel.workspace())
        while any(each.id in ids for each in (await asyncio.to_thread(queue.read))[0]):  # noqa: ASYNC110
            await asyncio.sleep(HELD_INTERVAL)

    def _judged(
        self, workspace: Workspace, delivery: PendingDelivery, reply: OutgoingReply
    ) -> tuple[OutgoingReply, list[str]]:
        """What may go: the reply, or a notice in our own words that quotes none of it."""
        service, run = self._channel.service, delivery.run
        try:
            text = without_private_names(workspace, printable(reply.text))
            enforcer.clear(workspace, text, actor=SENDER, run=run)
            gate = gate_of(workspace, SENDER, run=run)
            while (found := gate.clear(service.title, text, sources=reply.sources)).text is None:
                if found.outcome != "held":
                    return OutgoingReply(
                        tr("The reply was not sent: {reason}.", reason=found.reason)
                    ), []
                if notice := approvals.held(workspace, service, text, found.reason):
                    return notice, [*notice.shows]
        except CrossedError as error:
            return OutgoingReply(str(error)), []
        except EXPLAINED as error:
            self._channel.report(str(error))
            return OutgoingReply(tr("The reply could not be checked, so it was not sent.")), []
        is_as_written = found.text == printable(reply.text)
        return OutgoingReply(found.text, shows=reply.shows if is_as_written else {}), []

    async def _send(self, delivery: PendingDelivery, reply: OutgoingReply) -> None:
        channel, heard, name = self._channel, delivery.heard, digest(reply.text.encode())[:8]
        pieces = list(parts(reply.text, channel.service.limit, channel.adapter.escape))
        for index in range(delivery.sent.get(name, 0), len(pieces)):
            began = time.time()
            await channel.adapter.send(heard, pieces[index], f"{heard.key[:12]}{name}{index}")
            if index == len(pieces) - 1:
                shown = {id_: ShownProposal(mark, began) for id_, mark in reply.shows.items()}
                channel.delivered(heard, shown)
            delivery.sent[name] = index + 1
            channel.records.keep(delivery)
