"""The main screen."""

from collections.abc import Callable, Sequence
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingsMap
from textual.containers import Grid, Horizontal, Vertical
from textual.screen import Screen
from textual.widgets import Label

from engine.cabinet.chat.conversation import Conversation
from engine.runs import spending
from engine.runs.stages import DOMAINS, UPKEEP
from engine.runs.state import Run
from engine.runs.transcript import Message
from engine.status.monitors import Glance, Monitors, Problem, convoys
from engine.workspace.settings import AGENTS
from engine.workspace.text import counted, later, term, tr
from keybindings import BY_ID, keys_of, way_to
from screens.panes import monitors as rows
from screens.panes.board import Board
from screens.panes.monitors import Monitor
from screens.widgets.completions import Completions
from screens.widgets.composer import Composer
from screens.widgets.header import StatusLine
from screens.widgets.keys import Hint, KeyBar, bindings, commands_given_keys
from screens.widgets.messages import Chat
from screens.widgets.themed import follow_theme, themed

THREAD_ACTIONS = ("add_thread", "toggle_thread", "reschedule", "edit")

WELCOME = later(
    "Ask anything, or bring a decision such as “Should I leave my job?”. "
    "A hard one goes to six agents that score it independently."
)


class ConsoleScreen(Screen[None]):
    CSS_PATH = "console.tcss"
    AUTO_FOCUS = "Composer"
    BINDINGS = bindings("console", on="app.", priority=True)
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (76, "-regular"), (140, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (34, "-tall")]

    def __init__(self) -> None:
        super().__init__()
        self._bindings = BindingsMap.merge([self._bindings, BindingsMap(commands_given_keys())])
        self.agent = ("", "")  # its name, and a word on its state
        self.chat, self.board, self.composer = Chat(), Board(), Composer(in_chat=True)
        self.completions = Completions()
        self.composer.choose, self.board.folds = self._choose, True
        self._header, self._counts = StatusLine(), StatusLine(id="counts")
        self._keys = KeyBar(wraps=False)
        self._jobs = Monitor(later("Overdue jobs"), later("Nothing is due."), id="jobs")
        self._threads = Monitor(
            later("Open threads"), later("Nothing is open."), *THREAD_ACTIONS, id="threads"
        )
        self._convoys = Monitor(later("Convoys"), later("No runs yet."), id="convoys")
        self._violations = Monitor(
            later("Violations"), later("None unresolved."), "toggle_thread", id="violations"
        )
        self._monitors: Monitors | None = None
        self.glances: tuple[list[Glance], list[Problem]] = ([], [])
        self._hints: list[Hint] = []
        self._show_again: Callable[[], None] | None = None

    def compose(self) -> ComposeResult:
        yield self._header
        yield self._counts
        with Grid(id="panes"):
            yield self.chat
            yield Vertical(
                self._jobs, self._threads, self._convoys, self._violations, id="monitors"
            )
            yield self.board
        yield self.completions
        yield Horizontal(Label(">"), self.composer, id="prompt")
        yield self._keys

    def on_mount(self) -> None:
        follow_theme(self, self._relabel)

    def _relabel(self) -> None:
        if self._monitors:
            self.show_monitors(self._monitors)
        if self._show_again:
            self._show_again()

    def show_monitors(self, monitors: Monitors) -> None:
        self._monitors = monitors
        threads = list(rows.thread_rows(monitors))
        self._threads.report(threads, monitors.open_count, is_whole=monitors.found.is_whole)
        violations = list(rows.violation_rows(monitors))
        self._violations.report(violations, len(violations))

    def show_sync(self, words: str, failing: bool) -> None:
        self._header.show_sync(words, failing)

    def show_vault_error(self, reason: str) -> None:
        self._monitors = None
        self._counts.show("", [reason])
        for pane in (self._jobs, self._threads, self._violations):
            pane.report_error(reason)

    def show_runs(
        self,
        conversation: Conversation,
        runs: Sequence[Run],
        *,
        place: str,
        activity: str,
        approvals: int,
    ) -> None:
        """`runs` are the vault's recent ones, whichever console or command started them."""
        self._show_again = partial(
            self.show_runs, conversation, runs, place=place, activity=activity, approvals=approvals
        )
        workspace = conversation.runner.workspace
        featured = conversation.on_the_board
        said = conversation.messages(way_to)
        welcome = [] if said and runs else [Message("", tr(WELCOME), "aside")]
        self.chat.show(welcome + said)
        self.set_class(featured is not None, "-deliberating")
        self.board.show(featured)
        self.set_class(self.board.is_folded, "-folded")
        self.set_class(self.board.choices > len(DOMAINS), "-crowded")

        multi_step = convoys(runs)
        moving = sum(run.is_open for run in multi_step)
        moving += sum(convoy.is_open for convoy in self.glances[0])
        listed, note = (
            len(multi_step) + len(self.glances[0]),
            tr("{n} open", n=moving) * bool(moving),
        )
        self._convoys.report(list(rows.convoy_rows(multi_step, *self.glances)), listed, note=note)
        if monitors := self._monitors:
            steps = (step for run in runs if run.is_open for step in run.steps_in(UPKEEP))
            running = {step.id: step for step in steps if step.active}
            self._jobs.report(list(rows.job_rows(monitors, running)), monitors.late)
            counts = [
                tr("{n} overdue", n=monitors.late),
                counted(monitors.open_count, "thread"),
                counted(listed, "convoy"),
                counted(len(monitors.open_violations), "violation"),
            ]
            self._counts.show("", counts, way_to("monitors"))

        spent = conversation.spending
        cost = tr("cost {amount}", amount=spending.cost(spent)) if spent else ""
        facts = [
            place,
            workspace.locality and term(workspace.locality),
            conversation.project or "",
            themed(self).look.name,
            workspace.model or tr("no model"),
            tr("mixed") if any(map(workspace.own_models, AGENTS)) else "",
        ]
        waiting = tr("{n} to approve", n=approvals) if approvals else ""
        name, flag = self.agent
        right = "  ".join(filter(None, (flag, activity, waiting, cost)))
        self._header.show(name or "lifeos", facts, right)
        self._show_prompt(conversation, approvals)

    def complete(self) -> bool:
        """False if there is nothing to complete."""
        typed = self.composer.before_cursor
        if text := self.composer.has_focus and self.completions.completed(typed):
            self.composer.complete(text)
        return bool(text)

    def _choose(self, action: str) -> bool:
        """Whether the completions took this key of the input's."""
        completions = self.completions
        if not completions.display or self.composer.is_recalled:
            return False
        if action == "interrupt":
            completions.hide()
        elif action == "newer" or (action == "older" and completions.chosen):
            completions.move(1 if action == "newer" else -1)
        elif action == "send" and (chosen := completions.chosen):
            self.composer.complete(chosen)
            completions.hide()
            return chosen.endswith((" ", "/"))  # a command that takes nothing more is sent
        else:
            return False
        return True

    def on_text_area_changed(self) -> None:
        self.completions.suggest(self.composer.before_cursor)

    def on_mouse_down(self) -> None:
        self.set_focus(self.composer)

    def type_from_a_pane(self, event: events.Key | events.Paste) -> None:
        """What is typed goes to the input, unless the pane has a use for it."""
        if (pane := self.focused) is self.composer:
            return
        if isinstance(event, events.Key):
            actions = pane.actions if isinstance(pane, Monitor) else ()
            own = {key for name in actions for key in keys_of(BY_ID[name])}
            if not event.is_printable or event.key in own or event.key in self.active_bindings:
                return
        self.set_focus(self.composer)

    def toggle_monitors(self) -> None:
        if isinstance(self.focused, Monitor):
            self.set_focus(self.composer)
        else:
            self.add_class("-monitoring")
            self.set_focus(self._jobs)

    def step_focus(self, step: int) -> None:
        """The scoreboard comes first: while it is up, it is what the user reaches for."""
        panes = [self.composer, self.board, *self.query(Monitor)]
        shown = [pane for pane in panes if pane.region]
        here = shown.index(self.focused) if self.focused in shown else 0
        self.set_focus(shown[(here + step) % len(shown)])

    def on_picker_left(self) -> None:
        self.set_focus(self.composer)

    def on_descendant_focus(self) -> None:
        self.set_class(isinstance(self.focused, Monitor), "-monitoring")
        self.set_class(self.board.is_folded, "-folded")
        self._show_keys()

    def _show_prompt(self, conversation: Conversation, approvals: int) -> None:
        latest = next(iter(conversation.runs), None)
        self._hints = []
        if (waiting := conversation.waiting) and waiting.kind == "strategist":
            begun = any(step.name for step in waiting.steps.values())
            go = later("end and save") if begun else later("begin")
            self._hints += [("go", go), "reseat", "cancel"]
        elif waiting:
            self._hints += ["go", "cancel"]
        elif conversation.replying:
            self._hints += [
                "interrupt",
                *[("older", later("take back"))] * bool(conversation.queued),
            ]
        elif any(run.is_open for run in conversation.runs):
            self._hints += ["cancel"]
        elif latest and latest.is_resumable:
            self._hints += ["resume"]
        elif latest and latest.kind == "express":
            self._hints += [("decide", later("in full"))]
        if proposed := len(conversation.proposed):
            self._hints += ["accept_first", "decline_first", *["accept_every"] * (proposed > 1)]
        if approvals > proposed:
            self._hints += ["approvals"]
        if conversation.on_the_board:
            self._hints += [("next_pane", later("scores")), "report"]
        placeholder = tr("Your answer") if conversation.waiting else tr("Ask, or type /help")
        self.composer.placeholder = placeholder
        self._show_keys()

    def _show_keys(self) -> None:
        hints: list[Hint]
        if self.focused is self.board:
            hints = [
                ("open", later("read")),
                "retry",
                "inspect_step",
                "next_pane",
                "leave",
                "help",
                "quit",
            ]
        elif isinstance(self.focused, Monitor):
            hints = [
                "open",
                *(self.focused.actions or ["upkeep"]),
                "pane_keys",
                "next_pane",
                "leave",
                "help",
                "quit",
            ]
        elif self._hints:
            hints = [*self._hints, "upkeep", "help", "quit", "palette", "new_line"]
        else:
            hints = ["upkeep", "search", "new_line", "palette", "help", "quit", "next_pane"]
        self._keys.show(hints)
