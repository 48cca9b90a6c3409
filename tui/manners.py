"""How the console behaves towards its terminal: idle keys, the clipboard, and coming to an end."""

import asyncio
import signal

from rich.segment import Segment, Segments
from textual import events, work
from textual.screen import ModalScreen, Screen

from engine.workspace.errors import EXPLAINED, explain
from engine.workspace.text import tr
from keybindings import action_for, key_name, way_to
from screens.keys import KeyBar, remark
from tui.app import LiveApp

DRAFT_PAUSE = 2  # seconds; at most this much typing is lost to a kill or a dropped line


class MannerlyApp(LiveApp):
    _is_drafting = False

    def on_ready(self) -> None:
        if not self.is_headless:
            # Left to itself, it ends the process with the terminal still in our modes.
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit, None, 143)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded:
            KeyBar.hush()
        await super().on_event(event)

    async def on_key(self, event: events.Key) -> None:
        """No widget has taken this key. Unless a binding will, say why nothing happens."""
        if event.key in self.screen.active_bindings:
            return
        key, action = key_name(event.key), action_for("console", event.key)
        if action and action.id == "help" and not isinstance(self.screen, ModalScreen):
            await self.run_action("do('help')")
        elif action and action.topic:
            remark(self.screen, tr("{key} works on the main screen. Go back first.", key=key))
        elif event.is_printable or event.key.startswith(("ctrl+", "f")):
            remark(self.screen, tr("{key} does nothing here.", key=key))

    def action_help_quit(self) -> None:
        """Textual's name for Ctrl+C with nothing selected."""
        keys = {"quit": way_to("quit"), "copy": way_to("copy")}
        remark(self.screen, tr("{quit} quits, and {copy} copies.", **keys))

    def copy_to_clipboard(self, text: str) -> None:
        self._clipboard = text  # what Ctrl+V pastes in a text box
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

    def on_text_area_changed(self) -> None:
        if self.draft:
            self.draft.text = self.view.composer.text
            if not self._is_drafting:
                self._is_drafting = True
                self.set_timer(DRAFT_PAUSE, self._keep_draft_meanwhile)

    @work(group="draft")
    async def _keep_draft_meanwhile(self) -> None:
        self._is_drafting = False
        if self.draft:
            await asyncio.to_thread(self.draft.keep)

    def _fatal_error(self) -> None:
        """In place of Textual's, which prints every frame's variables: notes and keys too."""
        from tui.crash import report

        assert self._exception
        if not self._exit_renderables:  # the first fault often brings on others
            words = report(self._exception, draft_kept=self.keep_draft())
            # Not `panic`, which would fold the log's path at the edge of the screen.
            self._exit_renderables.append(Segments([Segment(f"{words}\n")]))
        self._close_messages_no_wait()
