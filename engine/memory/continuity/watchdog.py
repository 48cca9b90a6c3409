"""What a conversation's model is shown, and when that has grown enough to need a handoff."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import msgspec
from msgspec.structs import replace

from engine.agents.providers.context_fit import tokens
from engine.memory.continuity.turns import told, whole_turn
from engine.memory.kinds import HandOff
from engine.runs.events import TokensSpent
from engine.runs.requests import Ask, CarriedHandoff, of_type
from engine.runs.state import Run
from engine.workspace.errors import UserError
from engine.workspace.text import tr

STEP = "handoff"
MAX_TOKENS = 150_000
FULL = 2 / 3  # of a smaller model's room; the rest is for the next message and what it recalls
# Every turn is paid for again with each message, so a large model hands off before it must.
MAX_TURNS = 30
SPARE_TURNS = 10  # that are still shown while a handoff is late
WORTH_IT = 1 / 4  # of the limit; with less in the turns, a handoff would free no room
STORM = 3
SHORT_LIFE = 60  # seconds


class Context:
    """The last handoff that was safely written, and the turns that it does not cover."""

    def __init__(self, runs: Sequence[Run], began: float) -> None:
        """`runs` are a conversation's handoffs and uncovered turns, oldest first."""
        self._runs, self._began = runs, began
        self._handoffs = [(run, it) for run in runs if isinstance(it := run.request, HandOff)]
        safe = [run for run, _ in self._handoffs if run.status == "completed"]
        self.carried = msgspec.convert(safe[-1].steps[STEP].reply, CarriedHandoff) if safe else None
        self.turns = {run.id: turn for run in runs if (turn := whole_turn(run))}

    def given_to(self, ask: Ask) -> Ask:
        latest = list(self.turns.values())[::-1][: MAX_TURNS + SPARE_TURNS]
        sizes = accumulate(tokens(told(turn)) for turn in latest)
        shown = latest[: sum(size <= self.limit for size in sizes)][::-1]
        left_out = len(self.turns) - len(shown)
        return replace(ask, history=tuple(shown), handoff=self.carried, left_out=left_out)

    def handoff(self, *, automatic: bool = False) -> HandOff:
        if self._is_handing_off:
            raise UserError(tr("A handoff is being written."), hint=tr("Wait for it to end."))
        if not self.turns:
            raise UserError(tr("There is nothing to hand off."), hint=tr("Ask something first."))
        room = self._measured.room if self._measured else None
        return HandOff(tuple(self.turns), self.carried, room, automatic)

    @property
    def limit(self) -> int:
        room = self._measured.room if self._measured else None
        return min(MAX_TOKENS, int(room * FULL)) if room else MAX_TOKENS

    @property
    def is_full(self) -> bool:
        """Only ever just after a turn, so a handoff that failed is not tried again at once."""
        if not self._runs or self._runs[-1].id not in self.turns or self._is_handing_off:
            return False
        held = sum(tokens(told(turn)) for turn in self.turns.values())
        sent = (self._measured and self._measured.input) or 0
        return (
            len(self.turns) >= MAX_TURNS
            or max(held, sent) >= MAX_TOKENS
            or (max(held, sent) >= self.limit and held >= self.limit * WORTH_IT)
        )

    @property
    def is_braked(self) -> bool:
        """The last three automatic handoffs each failed, or ended a context under a minute old."""
        tried = [(run, it) for run, it in self._handoffs if run.status != "cancelled"]
        began = [self._began, *(run.start.at for run, _ in tried)]
        futile = [
            request.automatic and (run.status != "completed" or end - start < SHORT_LIFE)
            for (run, request), (start, end) in zip(tried, pairwise(began), strict=True)
        ]
        return sum(futile[-STORM:]) == STORM

    @property
    def _is_handing_off(self) -> bool:
        return any(run.is_open for run, _ in self._handoffs)

    @property
    def _measured(self) -> TokensSpent | None:
        """The first request of the latest turn. What tools add to later ones is not carried on."""
        asks = (run for run, _ in of_type(Ask, reversed(self._runs)))
        return next((it for run in asks for it in run.spending if it.role == "router"), None)
