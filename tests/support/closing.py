"""A close with its clock in the test's hands."""

import os
from datetime import UTC, datetime, timedelta

from engine.agents.providers.client import Client, Slots
from engine.memory.closed_session import ClosedSession, Judged
from engine.rules.enforcer import RuleEnforcer
from engine.runs.events import RunStarted
from engine.runs.recorder import Recorder
from engine.runs.state import Run
from engine.runs.store import RunStore
from engine.upkeep.kinds import Upkeep
from engine.worker.execute import _connection
from engine.workspace.workspace import open_workspace
from tests.support.harness import cabinet_of, configure, note, write

NOW = datetime(2026, 3, 20, 18, 0, tzinfo=UTC)
TODAY = NOW.date()


def day(ago):
    return TODAY - timedelta(ago)


class Closing:
    def __init__(self, root):
        configure('timezone = "UTC"\n')
        write(root, {"_meta/config.md": "", "projects/README.md": ""})
        self.root, self.workspace, self.runs = root, open_workspace(root, "openai:test-model"), {}

    def put(self, path, text, changed=NOW - timedelta(hours=1)):
        write(self.root, {path: text})
        os.utime(self.root / path, (changed.timestamp(),) * 2)
        return path

    def text(self, path):
        return (self.root / path).read_bytes().decode()

    def decide(self, name, ago=0, body="", **fields):
        fields = {"title": name, "date": day(ago)} | fields
        return self.put(f"_meta/decisions/{day(ago)}-{name}.md", note(body, **fields))

    def judged(self, path, patterns=(), **values):
        return Judged(self.workspace.tree.note(path), values, patterns)

    async def run(self, part, *decisions, id="s1", at=NOW, record=()):
        """With an `id` that has run before, it is that close resumed."""
        workspace, request = self.workspace, Upkeep(())
        start = RunStarted(run_id=id, request=request, model=workspace.model, theme="en-csuite")
        recorder = Recorder(self.runs.setdefault(id, Run(start)), lambda _: None)
        store = RunStore(workspace.state)
        store.folder.mkdir(parents=True, exist_ok=True)

        def connection(model):
            return _connection(workspace, request, model)

        client = Client(
            workspace,
            connection,
            recorder,
            store.exchanges(id),
            Slots(),
            RuleEnforcer(workspace, recorder.run),
        )
        writer = workspace.writer(label="close", run=id)
        workspace.index.refresh()
        try:
            sitting = ClosedSession(id, at, (), record, decisions)
            return await part(cabinet_of(workspace, recorder, client), sitting, writer)
        finally:
            await client.close()


def value(name="calm", confidence=0.6, evidence=3, challenges=1, idle=0, pro=(), con=()):
    """`pro` and `con` are the ages of its dated bullets."""
    lists = {"Evidence": pro, "Challenges": con}
    body = "".join(
        f"### {title}\n" + "".join(f"- {day(ago)} something\n" for ago in ages)
        for title, ages in lists.items()
        if ages
    )
    fields = {"evidence_count": evidence, "challenges": challenges, "last_validated": day(idle)}
    return note(body, dimension=name, confidence=confidence, **fields)
