"""What an open console keeps fresh in the background: monitors, convoys, the index and gauges."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from textual.message import Message as Signal
from textual.worker import Worker

from engine.cabinet.chat.proposal_views import diffs_of
from engine.runs.store import RunStore, failed_jobs
from engine.runs.transcript import Message
from engine.status.monitors import Monitors, Problem, read_convoys, read_monitors
from engine.status.vault_watcher import VaultWatcher
from engine.workspace import threads
from engine.workspace.errors import EXPLAINED, UserError, explain
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace
from keybindings import way_to

if TYPE_CHECKING:
    from tui.app import Console

CONVOY_TICK, POSTGRES_TICK = 1, 4  # seconds between looks at the convoys


@dataclass
class Heartbeat(Signal):
    changed: bool


@dataclass
class Indexing(Signal):
    progress: str


class Background:
    def __init__(self, app: "Console") -> None:
        self._app = app
        self.monitors: Monitors | None = None
        self.briefing: Worker[None] | None = None
        self.indexing = ""
        self._watcher: VaultWatcher | None = None
        self._flawed: list[Problem] = []
        self._stale, self._index_stale = asyncio.Event(), asyncio.Event()
        self._standing_as_of: object = None
        self._proposed: list[str] = []
        self._gauge: Callable[[], tuple[str, bool]] | None = None

    @property
    def has_begun(self) -> bool:
        return self._watcher is not None

    @property
    def activity(self) -> str:
        """For the header."""
        return self.indexing or ("" if self._watcher and self._watcher.watching else tr("polling"))

    def follow(self, workspace: Workspace) -> None:
        is_first, post = not self.has_begun, self._app.post_message
        self._flawed, self.briefing, self._gauge = [], None, None
        self._watcher = VaultWatcher(workspace, lambda changed: post(Heartbeat(changed)))
        self._stale.set()
        # Last, because from Python 3.12 a worker runs up to its first wait as it is started.
        if is_first:
            self._spawn("monitors", self._keep_monitors_fresh)
            self._spawn("index", self._keep_index_fresh)
            self._spawn("convoys", self._keep_convoys_fresh)

    def stop_watching(self) -> None:
        if self._watcher:
            self._watcher.stop()

    def beat(self, *, changed: bool) -> None:
        if changed:
            self.reread(standing=True)
        elif self._gauge:
            self._spawn("gauge", self._read_gauge)

    def reread(self, *, standing: bool = False) -> None:
        """The monitors, and with `standing` the agent's name and its models' settling."""
        self._proposed = []  # a note that one of them would change may have been edited
        if standing:
            self._standing_as_of = None
        self._stale.set()

    def note_runs(self) -> None:
        if (proposed := self._app.conversation.proposed) != self._proposed:
            self._proposed = proposed
            self._spawn("diffs", self._read_diffs)
        as_of = self._app.workspace, [run.id for run in self._app.runs if run.is_open]
        if self.monitors and as_of != self._standing_as_of:
            self._standing_as_of = as_of
            self._app.call_after_refresh(self._spawn, "standing", self._read_standing)

    def reindex(self) -> None:
        self._index_stale.set()

    def refresh_index(self) -> None:
        """For a thread. It reports its progress in the header, and gives up when we quit."""
        workspace = self._app.workspace

        def progress(done: int, total: int) -> None:
            if not self._app.is_running or self._app.workspace.tree is not workspace.tree:
                raise UserError(
                    tr("Indexing was stopped."), hint=tr("It goes on at the next launch.")
                )
            if done:
                self._app.post_message(Indexing(tr("indexing {share:.0%}", share=done / total)))

        try:
            workspace.index.refresh(progress)
        finally:
            self._app.post_message(Indexing(""))

    async def _keep_monitors_fresh(self) -> None:
        while await self._stale.wait():
            self._stale.clear()
            try:
                workspace, runs = self._app.workspace, self._app.runs
                marked = await asyncio.to_thread(RunStore(workspace.state).marked_as_failed, runs)
                failures = failed_jobs([*runs, *marked])
                self.monitors = await asyncio.to_thread(read_monitors, workspace, failures)
            except EXPLAINED as error:
                self.monitors = None
                self._app.view.show_vault_error(explain(error)[0])
            self._show_monitors()
            # Not before the panes are filled: these would compete with them for the core.
            self._app.call_after_refresh(self._look_out)
            self._app.call_after_refresh(self._brief_once)
            self._app.call_after_refresh(self._spawn, "gauge", self._read_gauge)
            self._app.call_after_refresh(self._index_stale.set)
            self._app.call_after_refresh(self._app.conversation.runner.warm_up)

    async def _keep_convoys_fresh(self) -> None:
        while True:
            found = await asyncio.to_thread(read_convoys, self._app.workspace)
            if repr(found) != repr(self._app.view.glances):  # glances are equal by id alone
                self._app.view.glances = found
                self._app.sync()
            is_remote = self._app.workspace.settings.convoys.database
            await asyncio.sleep(POSTGRES_TICK if is_remote else CONVOY_TICK)

    async def _keep_index_fresh(self) -> None:
        while await self._index_stale.wait():
            self._index_stale.clear()
            try:
                await asyncio.to_thread(self.refresh_index)
                await self._reread_tasks()
                # So that a note which is marked private and then deleted is seen in between.
                await asyncio.to_thread(
                    lambda: self._app.workspace.privacy.inheritance.look(now=True)
                )
                self._flawed = await asyncio.to_thread(self._app.workspace.index.problems)
            except EXPLAINED as error:
                self._flawed = [Problem(tr("The search index is stale"), " ".join(explain(error)))]
            self._show_monitors()
            if problems := await asyncio.to_thread(self._embed):
                self._flawed += problems
                self._show_monitors()

    async def _reread_tasks(self) -> None:
        """Even if this refresh found nothing new: another may have got there first."""
        if before := self.monitors:
            found = await asyncio.to_thread(threads.read, self._app.workspace)
            if self.monitors is before:  # otherwise another refresh is on its way
                self.monitors = replace(before, found=found)
                self._show_monitors()

    def _embed(self) -> list[Problem]:
        """For a thread. It gives way whenever the index is stale, and goes on afterwards."""
        from engine.memory.semantic import embed_until

        return embed_until(
            self._app.workspace,
            lambda: not self._app.is_running or self._index_stale.is_set(),
            lambda words: self._app.post_message(Indexing(words)),
        )

    async def _read_diffs(self) -> None:
        views = self._app.conversation.proposals
        views.diffs = await asyncio.to_thread(diffs_of, self._app.workspace, self._proposed)
        self._app.call_later(self._app.sync)

    async def _read_gauge(self) -> None:
        def gauge() -> Callable[[], tuple[str, bool]]:
            from engine.upkeep.sync.wording import Gauge  # in the thread: it is slow to import

            return Gauge(self._app.workspace).read

        self._gauge = self._gauge or await asyncio.to_thread(gauge)
        self._app.view.show_sync(*await asyncio.to_thread(self._gauge))

    def _look_out(self) -> None:
        if self._watcher and not self._watcher.ident:
            self._watcher.start()

    def _brief_once(self) -> None:
        self.briefing = self.briefing or self._spawn("briefing", self._greet)

    async def _read_standing(self) -> None:
        def read() -> tuple[str, str]:
            from engine.rules import settling  # in the thread, and after the first paint

            found = settling.read(self._app.workspace)
            return found.name, found.flag

        with suppress(*EXPLAINED):  # the next run says what is wrong
            self._app.view.agent = await asyncio.to_thread(read)
            self._app.sync()

    async def _greet(self) -> None:
        def briefing() -> Message | None:
            from engine.status.views.greeting import greeting  # in the thread: it is slow to import

            return greeting(self._app.workspace, self._app.last_seen, way_to("review"))

        conversation = self._app.conversation
        with suppress(*EXPLAINED):  # the monitors say what is wrong with the vault
            if message := await asyncio.to_thread(briefing):
                conversation.greet(message, self._app.last_seen)
                self._app.sync()

    def _show_monitors(self) -> None:
        if not self._app.is_running:
            return
        if self.monitors:
            journals = self._app.conversation.runner.store.problems.values()
            self._app.view.show_monitors(self.monitors.with_problems([*self._flawed, *journals]))
        self._app.sync()
        for panel in self._app.panels:
            panel.reload()

    def _spawn(self, group: str, work: Callable[[], Coroutine[None, None, None]]) -> Worker[None]:
        return self._app.run_worker(work, group, group, exclusive=group != "briefing")
