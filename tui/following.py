"""Keeping the screen in step with the runs and the vault."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from textual import work
from textual.message import Message as Signal
from textual.worker import Worker

from engine.cabinet.chat.conversation import Conversation
from engine.cabinet.runner import Runner
from engine.rules.approvals.tray import count_waiting
from engine.runs.state import Run
from engine.runs.store import RunStore
from engine.runs.transcript import Message
from engine.status.monitors import Monitors, Problem, read_convoys, read_monitors
from engine.status.vault_watcher import Lookout
from engine.upkeep.session.marks import bound_project, last_seen, mark_seen
from engine.workspace.errors import EXPLAINED, UserError, explain
from engine.workspace.settings import TerminalSettings
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace
from keybindings import way_to
from screens.console import ConsoleScreen
from screens.keys import bindings, textual_keymap
from screens.panel import Panel
from screens.reader import Reader
from screens.themed import ThemedApp
from themes import DEFAULT_THEME, Theme
from tui.draft import Draft

TICK = 0.2  # seconds between repaints while anything runs
CONVOY_TICK, POSTGRES_TICK = 1, 4  # seconds between looks at the convoys


@dataclass
class Heartbeat(Signal):
    changed: bool


@dataclass
class Indexing(Signal):
    progress: str


class FollowingApp(ThemedApp):
    TITLE = "lifeos"
    CSS_PATH = "../screens/console.tcss"  # added later, it would have every other parsed again
    ENABLE_COMMAND_PALETTE = False  # it is opened from the action table instead
    BINDINGS = bindings("app", priority=True)

    conversation: Conversation
    launch_model: str | None = None  # from the command line
    is_demo = False
    host = ""  # as the user calls this machine, if they came through ssh
    last_seen: float | None = None  # before this visit
    briefing: Worker[None] | None = None

    def __init__(self, theme: Theme, terminal: TerminalSettings) -> None:
        super().__init__(theme, terminal)
        self.set_keymap(textual_keymap())
        self.draft: Draft | None = None
        self.animation_level = "none"
        self.view = ConsoleScreen()
        self.monitors: Monitors | None = None
        self._lookout: Lookout | None = None
        self._runs: list[Run] = []
        self._place = ""
        self._flawed: list[Problem] = []
        self._stale, self._index_stale = asyncio.Event(), asyncio.Event()
        self._indexing = ""
        self._standing_as_of: object = None
        self._switched = self._is_ticking = False
        self._gauge: Callable[[], tuple[str, bool]] | None = None

    @property
    def workspace(self) -> Workspace:
        return self.conversation.runner.workspace

    @property
    def theme_is_chosen(self) -> bool:
        return self._switched or bool(self.workspace.settings.theme) or self.theme != DEFAULT_THEME

    @property
    def _closing_down(self) -> bool:
        """Timers and threads report for a moment after the screens have gone."""
        return not self.is_running

    @property
    def _panels(self) -> list[Panel]:
        return [screen for screen in self.screen_stack if isinstance(screen, Panel)]

    async def open(self, workspace: Workspace, *, place: str | None = None) -> None:
        """Show a vault, and reattach to whatever is running in it."""
        is_first = not self._lookout
        if not is_first:
            self._release()
            if workspace.tree.root != self.workspace.tree.root:
                self.view.composer.forget()
        else:
            await self.push_screen(self.view)
            self._ticker = self.set_interval(TICK, self.sync, pause=True)
        self.conversation = Conversation(Runner(workspace))
        self.wear(workspace.theme)
        self._place = place or (self.host and f"{self.host}:") + _short(workspace.tree.root)
        self.view.composer.remember(self.conversation.said)
        self.draft = Draft(workspace.state)
        if self.draft.text and not self.view.composer.text:
            self.view.composer.put(self.draft.text, pasted=True)  # for all that is known of it
        self._flawed, self.briefing = [], None
        self._gauge = None
        self.last_seen, self.conversation.project = last_seen(workspace), bound_project(workspace)
        self._lookout = Lookout(workspace, lambda changed: self.post_message(Heartbeat(changed)))
        self._stale.set()
        # Last, because from Python 3.12 a worker runs up to its first wait as it is started.
        if is_first:
            self._keep_monitors_fresh()
            self._keep_index_fresh()
            self._keep_convoys_fresh()
        self.sync()

    def sync(self) -> None:
        """Fold what is new in every journal, and draw it."""
        if self._closing_down:
            return
        before = self._upkeep_progress()
        self._runs = self.conversation.runner.store.recent()
        # The lookout sees whatever a run writes. A job that fails writes nothing, yet is due.
        if before != self._upkeep_progress():
            self.reread()
        as_of = self.workspace, [run.id for run in self._runs if run.is_open]
        if self.monitors and as_of != self._standing_as_of:
            self._standing_as_of = as_of
            self.call_after_refresh(self._read_standing)
        polling = "" if self._lookout and self._lookout.watching else tr("polling")
        self.view.show_runs(
            self.conversation,
            self._runs,
            place=self._place,
            activity=self._indexing or polling,
            approvals=count_waiting(self.workspace),
        )
        if isinstance(self.screen, Reader):
            self.screen.update()
        is_running = any(run.status == "running" for run in self._runs)
        if not is_running:
            self._ticker.pause()
        elif not self._is_ticking:
            self._ticker.reset()  # a timer that is only resumed skips its first beat
        self._is_ticking = is_running

    def switch_theme(self, theme: Theme) -> None:
        self.conversation.runner.workspace = replace(self.workspace, theme=theme)
        self._switched = True
        self.wear(theme)
        self.reread()

    def reread(self) -> None:
        self._stale.set()

    def reindex(self) -> None:
        self._index_stale.set()

    def refresh_index(self) -> None:
        """For a thread. It reports its progress in the header, and gives up when we quit."""
        workspace = self.workspace

        def progress(done: int, total: int) -> None:
            if self._closing_down or self.workspace.tree is not workspace.tree:
                raise UserError(
                    tr("Indexing was stopped."), hint=tr("It goes on at the next launch.")
                )
            if done:
                self.post_message(Indexing(tr("indexing {share:.0%}", share=done / total)))

        try:
            workspace.index.refresh(progress)
        finally:
            self.post_message(Indexing(""))

    def keep_draft(self) -> bool:
        if self.draft:
            self.draft.text = self.view.composer.text
        return bool(self.draft and self.draft.keep())

    def on_heartbeat(self, heartbeat: Heartbeat) -> None:
        if heartbeat.changed:
            self._standing_as_of = None
            self.reread()
        elif self._gauge:
            self._read_gauge()
        if not self._closing_down:
            self.conversation.tend()
        self.sync()

    def on_indexing(self, indexing: Indexing) -> None:
        self._indexing = indexing.progress
        for panel in self._panels:
            panel.show_indexing(indexing.progress)
        self.sync()

    def on_unmount(self) -> None:
        if self._lookout:
            self._release()

    @work(group="monitors")
    async def _keep_monitors_fresh(self) -> None:
        while await self._stale.wait():
            self._stale.clear()
            try:
                failures = RunStore(self.workspace.state).failures(self._runs)
                self.monitors = await asyncio.to_thread(read_monitors, self.workspace, failures)
            except EXPLAINED as error:
                self.monitors = None
                self.view.show_vault_error(explain(error)[0])
            self._show_monitors()
            # Not before the panes are filled: these would compete with them for the core.
            self.call_after_refresh(self._look_out)
            self.call_after_refresh(self._brief_once)
            self.call_after_refresh(self._read_gauge)
            self.call_after_refresh(self._index_stale.set)
            self.call_after_refresh(self.conversation.runner.warm_up)

    @work(group="convoys")
    async def _keep_convoys_fresh(self) -> None:
        while True:
            found = await asyncio.to_thread(read_convoys, self.workspace)
            if repr(found) != repr(self.view.glances):  # glances are equal by id alone
                self.view.glances = found
                self.sync()
            is_remote = self.workspace.settings.convoys.database
            await asyncio.sleep(POSTGRES_TICK if is_remote else CONVOY_TICK)

    @work(group="index")
    async def _keep_index_fresh(self) -> None:
        while await self._index_stale.wait():
            self._index_stale.clear()
            try:
                await asyncio.to_thread(self.refresh_index)
                # So that a note which is marked private and then deleted is seen in between.
                await asyncio.to_thread(lambda: self.workspace.privacy.inheritance.look(now=True))
                self._flawed = await asyncio.to_thread(self.workspace.index.problems)
            except EXPLAINED as error:
                self._flawed = [Problem(tr("The search index is stale"), " ".join(explain(error)))]
            self._show_monitors()
            if problems := await asyncio.to_thread(self._embed):
                self._flawed += problems
                self._show_monitors()

    def _embed(self) -> list[Problem]:
        """For a thread. It gives way whenever the index is stale, and goes on afterwards."""
        from engine.memory.background import embed_until

        return embed_until(
            self.workspace,
            lambda: self._closing_down or self._index_stale.is_set(),
            lambda words: self.post_message(Indexing(words)),
        )

    @work(group="gauge", exclusive=True)
    async def _read_gauge(self) -> None:
        def gauge() -> Callable[[], tuple[str, bool]]:
            from engine.upkeep.sync.wording import Gauge  # in the thread: it is slow to import

            return Gauge(self.workspace).read

        self._gauge = self._gauge or await asyncio.to_thread(gauge)
        self.view.show_sync(*await asyncio.to_thread(self._gauge))

    def _look_out(self) -> None:
        if self._lookout and not self._lookout.ident:
            self._lookout.start()

    def _brief_once(self) -> None:
        self.briefing = self.briefing or self._greet()

    @work(group="standing", exclusive=True)
    async def _read_standing(self) -> None:
        def read() -> tuple[str, str]:
            from engine.rules import settling  # in the thread, and after the first paint

            found = settling.read(self.workspace)
            return found.name, found.flag

        with suppress(*EXPLAINED):  # the next run says what is wrong
            self.view.agent = await asyncio.to_thread(read)
            self.sync()

    @work(group="briefing")
    async def _greet(self) -> None:
        def briefing() -> Message | None:
            from engine.status.views.greeting import greeting  # in the thread: it is slow to import

            return greeting(self.workspace, self.last_seen, way_to("review"))

        conversation = self.conversation
        with suppress(*EXPLAINED):  # the monitors say what is wrong with the vault
            if message := await asyncio.to_thread(briefing):
                conversation.greet(message, self.last_seen)
                self.sync()

    def _show_monitors(self) -> None:
        if self._closing_down:
            return
        if self.monitors:
            journals = self.conversation.runner.store.problems.values()
            self.view.show_monitors(self.monitors.with_problems([*self._flawed, *journals]))
        self.sync()
        for panel in self._panels:
            panel.reload()

    def _upkeep_progress(self) -> list[tuple[str, int, str]]:
        return [(run.id, run.done, run.status) for run in self._runs if run.kind == "jobs"]

    def _release(self) -> None:
        assert self._lookout
        self.keep_draft()
        self._lookout.stop()
        self.conversation.runner.close()
        with suppress(OSError):
            mark_seen(self.workspace)


def _short(folder: Path) -> str:
    home = Path.home()
    path = f"~/{folder.relative_to(home)}" if folder.is_relative_to(home) else str(folder)
    return path if len(path) <= 24 else f"…/{folder.name}"
