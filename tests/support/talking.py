"""Holding a conversation, as the console does, with a model that only answers."""

from engine.cabinet.chat import conversations
from engine.runs.requests import Ask

HANDOFF = {"facts": [], "current": "Choosing a mooring.", "next": "Ring the harbour.", "lesson": ""}


class Talk:
    def __init__(self, runner, server, id_=None):
        self.runner, self.server, self.id = runner, server, id_
        server.overrides["triage"] |= {"route": "answer"}
        server.answers.setdefault("prose", lambda _: HANDOFF)

    @property
    def context(self):
        return conversations.context_of(self.runner.store, self.id)

    @property
    def shown(self):
        """All that the router was sent for the latest message."""
        return self.server.asked("triage")[-1].text

    async def say(self, *texts):
        runner = self.runner
        for text in texts:
            earlier = conversations.runs_of(runner.store, self.id)
            ask = conversations.in_context(
                Ask(text=text), earlier, runner.store, runner.workspace.theme
            )
            run = await runner.settled(runner.start(ask, self.id))
            self.id = run.start.conversation
        return run

    async def hand_off(self):
        return await self.runner.settled(self.runner.start(self.context.handoff(), self.id))

    async def watch(self):
        run = conversations.watch(self.runner, self.id)
        return run and await self.runner.settled(run)

    async def summarise(self):
        request = conversations.summary_due(self.runner.workspace, self.runner.store)
        return request and await self.runner.settled(self.runner.start(request))
