"""The console: one Textual app, and what every feature needs of it to answer the user."""

import asyncio
import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from rich.segment import Segment, Segments
from textual import events, work
from textual.app import App, SuspendNotSupported, SystemCommand
from textual.await_complete import AwaitComplete
from textual.filter import LineFilter
from textual.screen import Screen

from engine.cabinet.chat.conversation import Conversation
from engine.cabinet.runner import Runner
from engine.rules.approvals import count_waiting, tray
from engine.runs.state import Run
from engine.runs.transcript import Message
from engine.status.views.details import complaint
from engine.upkeep.kinds import JOBS
from engine.upkeep.session.marks import bound_project, last_seen, mark_seen
from engine.workspace.errors import EXPLAINED, UserError, explain
from engine.workspace.folders import names_in
from engine.workspace.settings import load_settings
from engine.workspace.text import one_line, paragraphs, tr
from engine.workspace.theming import use
from engine.workspace.workspace import Workspace
from keybindings import BY_ID, way_to
from screens.console import ConsoleScreen
from screens.pages.panel import Panel
from screens.pages.reader import Act, Page, Reader
from screens.panes.board import Board
from screens.widgets.colours import palette_for, textual_theme
from screens.widgets.composer import Composer
from screens.widgets.keys import bindings, caught_up, remark, textual_keymap
from screens.widgets.messages import Messages
from screens.widgets.rows import Rows
from themes import DEFAULT_THEME, Palette, Theme
from tui.attention import Attention
from tui.background import Background, Heartbeat, Indexing
from tui.draft import ChatDraft
from tui.editor import editor_command, run_editor
from tui.input import choices, explain_idle_key, handle_input, mentions, palette_entries
from tui.keymap import use_keymap
from tui.terminal import Appearance

TICK = 0.2  # seconds between repaints while anything runs
DRAFT_PAUSE = 2  # seconds; at most this much typing is lost to a kill or a dropped line

T = TypeVar("T")


class Console(App[None]):
    TITLE = "lifeos"
    CSS_PATH = "../screens/console.tcss"  # added later, it would have every other parsed again
    ENABLE_COMMAND_PALETTE = False  # it is opened from the action table instead
    BINDINGS = bindings("app", priority=True)

    conversation: Conversation
    look: Theme  # Textual's own `theme` is only the name of a set of colours
    palette: Palette
    host = ""  # as the user calls this machine, if they came through ssh
    last_seen: float | None = None  # before this visit

    def __init__(
        self,
        workspace: Workspace | None,
        theme: Theme,
        *,
        model: str | None = None,
        demo: bool = False,
    ) -> None:
        settings = workspace.settings if workspace else load_settings()
        use_keymap(settings)
        super().__init__()
        self._appearance = Appearance(self, settings.terminal)
        self.wear(theme)
        self._styled_with = self.get_css_variables()
        self.stylesheet.set_variables(self._styled_with)
        self.set_keymap(textual_keymap())
        self.animation_level = "none"
        self.launch_model, self.is_demo = model, demo
        self.draft: ChatDraft | None = None
        self.runs: list[Run] = []
        self.view, self.background = ConsoleScreen(), Background(self)
        self.attention = Attention(self)
        self.view.completions.choices = partial(choices, self)
        self.view.completions.mentions = partial(mentions, self)
        self.view.composer.take_back = self.attention.take_back
        self._first, self._place, self._copied = workspace, "", ""
        self._switched = self._is_ticking = self._is_drafting = False

    @property
    def workspace(self) -> Workspace:
        return self.conversation.runner.workspace

    @property
    def theme_is_chosen(self) -> bool:
        return self._switched or bool(self.workspace.settings.theme) or self.theme != DEFAULT_THEME

    @property
    def panels(self) -> list[Panel]:
        return [screen for screen in self.screen_stack if isinstance(screen, Panel)]

    async def on_mount(self) -> None:
        if not self._first:
            self.action_do("setup")
            return
        await self.open(self._first, place=tr("DEMO") if self.is_demo else None)
        if self.is_demo:
            from engine.cabinet import sample

            notice = tr(
                "This is a throwaway copy of an invented vault. The deliberation below is a "
                "written sample, replayed: no model is being asked."
            )
            self.tell(Message("", notice, "warning"))
            with self.attempt():
                self.conversation.start(sample.question())

    def on_ready(self) -> None:
        if not self.is_headless:
            # Left to itself, it ends the process with the terminal still in our modes.
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit, None, 143)

    async def open(self, workspace: Workspace, *, place: str | None = None) -> None:
        """Show a vault, and reattach to whatever is running in it."""
        if self.background.has_begun:
            self._release()
            if workspace.tree.root != self.workspace.tree.root:
                self.view.composer.forget()
        else:
            await self.push_screen(self.view)
            self._ticker = self.set_interval(TICK, self._tick, pause=True)
        self.conversation = Conversation(Runner(workspace))
        self.wear(workspace.theme)
        self._place = place or (self.host and f"{self.host}:") + _short(workspace.tree.root)
        self.view.composer.remember(self.conversation.said)
        self.draft = ChatDraft(workspace.state)
        if self.draft.text and not self.view.composer.text:
            self.view.composer.put(self.draft.text, pasted=True)  # for all that is known of it
        self.last_seen, self.conversation.project = last_seen(workspace), bound_project(workspace)
        self.background.follow(workspace)
        self.sync()

    def sync(self, ids: list[str] | None = None, approvals: int | None = None) -> None:
        """Fold what is new in every journal, and draw it. A tick has listed the folders already."""
        # Timers and threads report for a moment after the screens have gone.
        if not self.is_running:
            return
        before = self._upkeep_progress()
        self.runs = self.conversation.runner.store.recent(ids=ids)
        # The watcher sees whatever a run writes. A job that fails writes nothing, yet is due.
        if before != self._upkeep_progress():
            self.reread()
        self.background.note_runs()
        self.attention.ring_for_endings()
        self.attention.send_queued()
        self.view.show_runs(
            self.conversation,
            self.runs,
            place=self._place,
            activity=self.background.activity,
            approvals=count_waiting(self.workspace) if approvals is None else approvals,
        )
        if isinstance(self.screen, Reader):
            self.screen.update()
        is_running = any(run.status == "running" for run in self.runs)
        if not is_running:
            self._ticker.pause()
        elif not self._is_ticking:
            self._ticker.reset()  # a timer that is only resumed skips its first beat
        self._is_ticking = is_running

    def reread(self) -> None:
        self.background.reread()

    def tell(self, *messages: Message) -> None:
        """Say something where the user is looking."""
        if not self.is_running:
            return
        if isinstance(self.screen, Panel):
            self.screen.tell(messages)
            return
        for message in messages:
            self.conversation.note(message)
            if self.screen is not self.view and message.tone in ("warning", "error"):
                remark(self.screen, one_line(message.plain, 240))  # the chat is covered
            elif isinstance(self.screen, Reader) and self.screen.page.keys:
                remark(self.screen, one_line(message.plain, 240), "text")
        self.view.chat.follow()
        self.sync()

    def say(self, words: str) -> None:
        self.tell(Message("", words, "aside"))

    def decline(self, reason: str, hint: str = "") -> None:
        """A key that cannot act says why."""
        self.tell(Message("", f"{reason} {hint}", "warning"))

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Do what the user asked, or say why it cannot be done."""
        try:
            yield
        except EXPLAINED as error:
            self.tell(*complaint(error))
        else:
            self.tell()

    def ask(self, text: str, **how: Any) -> None:
        """With no text, the last message is put again in this new way."""
        if text := text or self.conversation.last_said:
            with self.attempt():
                self.conversation.ask(text, self.view.composer.pastes, **how)
        else:
            self.decline(
                tr("Nothing has been asked yet."), tr("Put the question after the command.")
            )

    def read(self, title: str, messages: Iterable[Message], act: Act | None = None) -> None:
        self.push_screen(Reader([Page(title, list(messages).copy, act)]))

    async def answer_to(self, dialog: Screen[T | None]) -> T | None:
        """For a `flow`. None if the user backs out."""
        self.attention.before_showing(dialog)
        return await self.push_screen_wait(dialog)

    def come_back(self) -> None:
        """To the chat, from whatever is open over it."""
        while self.screen is not self.view:
            self.pop_screen()
        self.view.chat.follow()
        self.sync()

    @work(group="changes")
    async def change(self, write: Callable[[], str]) -> None:
        """In a thread, because a write may have to wait for a lock or a slow disk."""
        try:
            self.say(await asyncio.to_thread(write))
        except EXPLAINED as error:
            self.tell(*complaint(error))
        self.background.reread(standing=True)

    def edit(self, path: str, line: int = 1) -> None:
        with self.attempt():
            command = editor_command(self.workspace.tree.locate(path), line)
            try:
                with self.suspend():
                    failure = run_editor(command)
            except SuspendNotSupported:
                raise UserError(
                    tr("This terminal cannot run an editor."), hint=tr("Open {path}.", path=path)
                ) from None
            self.reread()
            if failure:
                raise failure

    def call_feature(self, module: str, function: str, *arguments: object) -> None:
        try:
            getattr(import_module(f"tui.features.{module}"), function)(self, *arguments)
        except EXPLAINED as error:
            self.tell(*complaint(error))
        if self.view.is_running:
            self.sync()

    def action_do(self, name: str, argument: str = "") -> None:
        action = BY_ID[name]
        if argument and not action.argument:
            words = tr("{command} takes nothing after it.", command=action.usage)
            self.decline(words, tr("{key} brings your text back.", key=way_to("older")))
        elif name == "quit":
            self.exit()
        else:
            self.call_feature(action.topic, name, *filter(None, [argument]))

    async def action_next_pane(self) -> None:
        if self.view.composer.has_focus:
            await caught_up(self.view.composer)
        if not self.view.complete():
            self.view.step_focus(1)

    def action_previous_pane(self) -> None:
        self.view.step_focus(-1)

    def action_help_quit(self) -> None:
        """Textual's name for Ctrl+C with nothing selected."""
        self.attention.interrupt()

    def action_pane_keys(self) -> None:
        self.call_feature("general", "pane_keys")

    def action_undo_last(self) -> None:
        self.action_do("undo")

    def wear(self, theme: Theme) -> None:
        """Switch colours, names and language. Whatever is on screen follows."""
        self.look, self.palette = theme, palette_for(theme, self._appearance.colours)
        use(theme)
        self.register_theme(textual_theme(theme.id, self.palette))
        if self.theme == theme.id:
            self.mutate_reactive(App.theme)  # its file may have been edited
        self.theme = theme.id

    def switch_theme(self, theme: Theme) -> None:
        self.conversation.runner.workspace = replace(self.workspace, theme=theme)
        self._switched = True
        self.wear(theme)
        self.reread()

    def refresh_css(self, animate: bool = True) -> None:
        """Textual parses every stylesheet again when a theme is set, even to the same colours."""
        if (variables := self.get_css_variables()) != self._styled_with:
            self._styled_with = variables
            super().refresh_css(animate)

    def get_line_filters(self) -> Sequence[LineFilter]:
        return self._appearance.filters(super().get_line_filters())

    def pop_screen(self) -> AwaitComplete:
        """Textual would hold on to a closed screen in two places, with every line that it drew."""
        for widget in self.screen.walk_children(with_self=True):
            self.theme_changed_signal.unsubscribe(widget)
        with suppress(AttributeError):  # it is private, and a later Textual may have mended it
            self.screen._styles_cache.get_inner_outer.cache_clear()
        return super().pop_screen()

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        return palette_entries(self)

    @property
    def clipboard(self) -> str:
        """What Ctrl+V pastes in a text box."""
        return self._copied

    def copy_to_clipboard(self, text: str) -> None:
        self._copied = text
        self._copy(text, self.screen)

    @work(group="clipboard")
    async def _copy(self, text: str, screen: Screen[object]) -> None:
        from tui.clipboard import copy

        def to_terminal(sequence: str) -> None:
            if self._driver:
                self.call_from_thread(self._driver.write, sequence)

        try:
            remark(screen, await asyncio.to_thread(copy, text, to_terminal), "text")
        except EXPLAINED as error:
            remark(screen, " ".join(explain(error)))

    def keep_draft(self) -> bool:
        if self.draft:
            waiting = (each.text for each in self.conversation.queued)
            self.draft.text = paragraphs(*waiting, self.view.composer.whole)
        return bool(self.draft and self.draft.keep())

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.Key | events.Paste) or self.attention.admits(event):
            await super().on_event(event)

    async def on_key(self, event: events.Key) -> None:
        await explain_idle_key(self, event)

    def on_composer_sent(self, sent: Composer.Sent) -> None:
        try:
            self.sync()  # a question may have been asked since the last repaint
            handle_input(self, sent)
        except Exception:
            self.view.composer.put(sent.text)  # so that the crash keeps it as the draft
            raise

    def on_composer_pressed(self, pressed: Composer.Pressed) -> None:
        homes = {"interrupt": "chat", "pane_keys": "general"}
        self.call_feature(homes.get(pressed.action, "approvals"), pressed.action)

    def on_messages_sought(self, sought: Messages.Sought) -> None:
        self.push_screen(Reader([Page(tr("Find"), sought.messages.copy, sought="")]))

    def on_rows_filtered(self, filtered: Rows.Filtered) -> None:
        self.call_feature("rows", "filter_rows", filtered.rows)

    def on_board_chosen(self, chosen: Board.Chosen) -> None:
        work = {"open": "read_step", "retry": "retry_step", "inspect_step": "inspect_run"}
        self.call_feature("runs", work[chosen.action], chosen.run, chosen.step)

    def on_messages_followed(self, link: Messages.Followed) -> None:
        self.call_feature("recall", "read_cited", link.target, link.quote)

    def on_rows_chosen(self, chosen: Rows.Chosen) -> None:
        self.call_feature("rows", "act_on", chosen.action, chosen.subject)

    def on_text_area_changed(self) -> None:
        if self.draft:
            self.draft.text = self.view.composer.whole
            if not self._is_drafting:
                self._is_drafting = True
                self.set_timer(DRAFT_PAUSE, self._keep_draft_meanwhile)

    @work(group="draft")
    async def _keep_draft_meanwhile(self) -> None:
        self._is_drafting = False
        if self.draft:
            await asyncio.to_thread(self.draft.keep)

    def on_heartbeat(self, heartbeat: Heartbeat) -> None:
        self.background.beat(changed=heartbeat.changed)
        if self.is_running:
            self.conversation.tend()
            self.attention.remind()
        self.sync()

    def on_indexing(self, indexing: Indexing) -> None:
        self.background.indexing = indexing.progress
        for panel in self.panels:
            panel.show_indexing(indexing.progress)
        self.sync()

    def on_unmount(self) -> None:
        if self.background.has_begun:
            self._release()

    async def _tick(self) -> None:
        before, store = self.runs, self.conversation.runner.store
        ids = store.ids(await names_in(store.folder))
        approvals = sum(it.endswith(".json") for it in await names_in(tray(self.workspace)))
        if self.runs is before:  # otherwise it has just been drawn, from a newer list
            self.sync(ids, approvals)

    def _upkeep_progress(self) -> list[tuple[str, int, str]]:
        return [(run.id, run.done, run.status) for run in self.runs if run.spec is JOBS]

    def _release(self) -> None:
        self.keep_draft()
        if self.draft:
            self.draft.release()
        self.background.stop_watching()
        self.conversation.runner.close()
        with suppress(OSError):
            mark_seen(self.workspace)

    def _fatal_error(self) -> None:
        """In place of Textual's, which prints every frame's variables: notes and keys too."""
        from tui.crash import report

        assert self._exception
        if not self._exit_renderables:  # the first fault often brings on others
            words = report(self._exception, draft_kept=self.keep_draft())
            # Not `panic`, which would fold the log's path at the edge of the screen.
            self._exit_renderables.append(Segments([Segment(f"{words}\n")]))
        self._close_messages_no_wait()


def _short(folder: Path) -> str:
    home = Path.home()
    path = f"~/{folder.relative_to(home)}" if folder.is_relative_to(home) else str(folder)
    return path if len(path) <= 24 else f"…/{folder.name}"
