"""A past run, played again in a chat and a scoreboard of its own."""

from math import inf

from textual.app import ComposeResult
from textual.screen import Screen

from engine.runs.follower import Replay
from engine.runs.transcript import transcript
from engine.workspace.text import tr
from screens.panes.board import Board
from screens.panes.monitors import bar
from screens.widgets.header import StatusLine
from screens.widgets.keys import KeyBar, bindings
from screens.widgets.messages import Chat
from screens.widgets.themed import themed

TICK = 0.2  # seconds
SPEEDS = (1, 4, 16)


class ReplayScreen(Screen[None]):
    DEFAULT_CSS = """
    ReplayScreen {
        Chat, Board { padding-left: 1; background: $background; border: round $border-blurred; }
        Chat { height: 1fr; }
        Board { height: auto; max-height: 50%; overflow: hidden; }
    }
    """
    BINDINGS = bindings("replay", priority=True)

    def __init__(self, replay: Replay) -> None:
        super().__init__()
        self._replay, self._speed, self._paused = replay, 0, False
        self._status, self._chat, self._board = StatusLine(), Chat(), Board()
        self._board.can_focus = False

    def compose(self) -> ComposeResult:
        yield from (self._status, self._chat, self._board)
        yield KeyBar("pause", "faster", "to_end", "close_replay")

    def on_mount(self) -> None:
        self._ticker = self.set_interval(TICK, lambda: self._play(TICK * SPEEDS[self._speed]))
        self._play(0)

    def action_pause(self) -> None:
        self._paused = not self._paused
        (self._ticker.pause if self._paused else self._ticker.resume)()
        self._play(0)

    def action_faster(self) -> None:
        self._speed = (self._speed + 1) % len(SPEEDS)
        self._play(0)

    def action_to_end(self) -> None:
        self._play(inf)

    def action_close_replay(self) -> None:
        self.dismiss()

    def _play(self, seconds: float) -> None:
        replay, run = self._replay, self._replay.run
        for _ in replay.advance(seconds):
            pass
        if replay.is_over:
            self._ticker.stop()
        pace = tr("paused") if self._paused else f"{SPEEDS[self._speed]}x"
        self._status.show(tr("Replay"), [run.title], f"{pace} {bar(*replay.progress, 10)}")
        self._chat.show(transcript(run, themed(self).look))
        self._board.show(run if run.has_scoreboard else None)
