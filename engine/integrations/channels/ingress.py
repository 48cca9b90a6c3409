"""The one way in from a chat. Each step is on disk before the next, so a restart repeats none."""

import asyncio
import time
from collections import defaultdict

from msgspec.structs import replace

from engine.cabinet.chat import conversations
from engine.cabinet.runner import Runner
from engine.integrations.channels import approvals, commands, turns
from engine.integrations.channels.adapter import BadKeyError, History, cause_of
from engine.integrations.channels.channel import Channel
from engine.integrations.channels.commands import Command
from engine.integrations.channels.delivery import Courier
from engine.integrations.channels.records import (
    REMEMBERED,
    IncomingMessage,
    OutgoingReply,
    PendingDelivery,
)
from engine.integrations.channels.redaction import sanitized
from engine.runs.follower import POLL_INTERVAL
from engine.runs.requests import Ask
from engine.runs.state import Run
from engine.upkeep.reminders import asking
from engine.workspace.errors import EXPLAINED, explain
from engine.workspace.text import paragraphs, printable, term, tr

NOTICE_INTERVAL = 2  # seconds
CLOCK_SKEW = 300  # seconds by which a service's clock may be behind ours


class Ingress:
    def __init__(self, channel: Channel, runner: Runner, tasks: asyncio.TaskGroup) -> None:
        self._channel, self._runner, self._tasks = channel, runner, tasks
        self._courier = Courier(channel)
        self._lanes = defaultdict[tuple[str, bool], asyncio.Lock](asyncio.Lock)
        self._taken: set[tuple[str, float]] = set()
        self._take(*channel.records.pending())
        tasks.create_task(self._watch_for_notices())

    def hear(self, heard: IncomingMessage) -> None:
        channel = self._channel
        if not heard.direct:
            return  # others can read a group, and can be added to it later
        if heard.alias and channel.allows(heard.alias):
            heard = replace(heard, sender=heard.alias)
        if not channel.allows(heard.sender):
            if channel.standing.stranger != heard.sender:
                channel.standing.stranger = heard.sender
                channel.save()
                channel.report(tr("{id} wrote, and is not on the allow-list.", id=heard.sender))
        elif heard.sent > time.time() - REMEMBERED and not channel.records.knows(heard):
            heard = replace(heard, text=printable(heard.text), forwarded=printable(heard.forwarded))
            channel.records.keep(delivery := PendingDelivery(heard=heard))
            self._take(delivery)
            channel.standing.last_heard = delivery.received
            channel.standing.latest = replace(heard, text="", forwarded="", thread="")
            channel.save()

    async def catch_up(self, history: History) -> None:
        """The first time there is nothing to catch up on: what came before was not said to us."""
        standing, now = self._channel.standing, time.time()
        if since := standing.caught_up:
            missed = [it for who in self._channel.allowed() for it in await history(who, since)]
            for heard in sorted(missed, key=lambda each: each.sent):
                self.hear(heard)
        standing.caught_up = max(since, now - CLOCK_SKEW) if since else now
        self._channel.save()

    def connected(self) -> None:
        if not self._channel.is_up.is_set():
            self._channel.enter("listening")
            self._channel.report(term("listening"))

    def dropped(self, reason: str) -> None:
        self._channel.enter("connecting", reason)
        self._channel.report(tr("{cause}; trying again…", cause=reason))

    def undelivered(self, reason: str) -> None:
        self._channel.undelivered(reason)

    def _take(self, *deliveries: PendingDelivery) -> None:
        for each in deliveries:
            if (name := (each.heard.key, each.received)) not in self._taken:
                self._taken.add(name)
                self._tasks.create_task(self._answer(each))

    async def _watch_for_notices(self) -> None:
        """A scheduled run leaves them among the replies that are still to go."""
        while True:
            await asyncio.sleep(NOTICE_INTERVAL)
            self._take(*await asyncio.to_thread(self._channel.records.pending))

    async def _answer(self, delivery: PendingDelivery) -> None:
        channel, heard = self._channel, delivery.heard
        command = commands.command_in(heard)
        async with self._lanes[heard.place, command.is_a_turn]:
            await channel.workspace()
            if not channel.allows(heard.sender):
                channel.records.finish(delivery)
                return
            if not delivery.reply:
                delivery.tries += 1
                channel.records.keep(delivery)
                delivery.reply = await self._reply_to(delivery, command)
                channel.records.keep(delivery)
            holds = await self._courier.take(delivery, delivery.reply)
        while holds:
            await self._courier.until_answered(holds)
            holds = await self._courier.take(delivery, delivery.reply)
        channel.records.finish(delivery)

    async def _reply_to(self, delivery: PendingDelivery, command: Command) -> OutgoingReply:
        heard = delivery.heard
        only_text = tr("Only text is read here. The attachment was not kept.")
        if heard.attached and not (heard.text.strip() or heard.forwarded):
            return OutgoingReply(only_text)
        try:
            reply = await self._obey(delivery, command)
        except BadKeyError:
            raise  # the channel stops, and the message waits for a new key
        except Exception as error:  # one message that cannot be dealt with must not stop the rest
            if not isinstance(error, EXPLAINED):
                self._channel.report(f"{type(error).__name__}: {cause_of(error)}")
            reply = OutgoingReply(" ".join(explain(error)))
        return replace(reply, text=paragraphs(reply.text, only_text)) if heard.attached else reply

    async def _obey(self, delivery: PendingDelivery, command: Command) -> OutgoingReply:
        channel, text = self._channel, command.text
        workspace, service = await channel.workspace(), channel.service
        chat, is_own = channel.chat(delivery.heard), delivery.heard.is_all_their_own
        may_cue = is_own and not delivery.run
        match command.name:
            case "ask" if may_cue and (reminder := asking.reminder_in(text)):
                return OutgoingReply(
                    sanitized(await asyncio.to_thread(asking.keep, workspace, reminder))
                )
            case "remind" if is_own:
                return OutgoingReply(
                    sanitized(await asyncio.to_thread(asking.remind, workspace, text))
                )
            case "ask" if may_cue and await asyncio.to_thread(
                turns.is_only_for_cards, workspace, text
            ):
                return OutgoingReply(tr("Remembered."))
            case "ask" | "decide":
                self._runner.workspace = workspace
                ask = Ask(text=text, decide=command.name == "decide", relayed=not is_own)
                run = await self._turn(delivery, ask)
                return await asyncio.to_thread(turns.reply_of, workspace, run, service)
            case "new":
                chat.conversation = None
                channel.save()
                return OutgoingReply(tr("The next message begins a new conversation."))
            case "capture":
                return await asyncio.to_thread(commands.captured, workspace, delivery, text)
            case "status":
                return await asyncio.to_thread(commands.status, workspace)
            case "approvals":
                return await asyncio.to_thread(approvals.listed, workspace, service)
            case "show":
                return await asyncio.to_thread(approvals.shown, workspace, service, text)
            case "accept" | "decline":
                yes, at = command.name == "accept", delivery.received
                return await asyncio.to_thread(
                    approvals.answered, workspace, service, chat, text, yes=yes, at=at
                )
        return commands.help_for(service)

    async def _turn(self, delivery: PendingDelivery, ask: Ask) -> Run:
        channel, runner, store = self._channel, self._runner, self._runner.store
        chat = channel.chat(delivery.heard)
        if not (delivery.run and store.path(delivery.run).exists()):
            delivery.run = store.new_id()
            channel.records.keep(delivery)
            turns.begin(runner, ask, chat.conversation, delivery.run)
        elif store.run(delivery.run).status == "interrupted":
            runner.resume(delivery.run)
        chat.conversation = store.run(delivery.run).start.conversation
        channel.save()

        is_announced = False
        while (run := store.run(delivery.run)).status == "running":
            if run.estimate and not is_announced:
                is_announced = True
                words = paragraphs(tr("The cabinet is deliberating."), run.estimate.words)
                await self._courier.take(delivery, OutgoingReply(words))
            await asyncio.sleep(POLL_INTERVAL)
        try:
            conversations.watch(runner, chat.conversation)
        except EXPLAINED as error:
            channel.report(" ".join(explain(error)))
        return run
