"""One convoy: its graph with each task's state, over the selected task's output."""

import asyncio
from collections.abc import Callable, Iterable, Mapping

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.strip import Strip

from engine.convoys import wording
from engine.convoys import wording as graph
from engine.convoys.model import Convoy, Task, TaskStatus
from engine.convoys.plan import KINDS
from engine.runs.transcript import Message
from engine.workspace.text import later, paragraphs, term, tr
from keybindings import ACTIONS
from screens.dialogs.base import Choice, Dialog, TextBox, field
from screens.dialogs.forms import AskForText
from screens.pages.panel import Panel
from screens.widgets.canvas import Lines, OnDemand
from screens.widgets.keys import Hint, KeyBar, remark
from screens.widgets.messages import Chat
from screens.widgets.picker import Picker
from screens.widgets.render import Colour, fit
from screens.widgets.rows import Row, Rows

BRISK, IDLE = 0.25, 1.0  # seconds between readings
STATE_CELLS = 12

_COLOURS: dict[TaskStatus, Colour] = {
    "waiting": "warn",
    "running": "accent",
    "stalled": "warn",
    "completed": "good",
    "failed": "bad",
}

_FOLLOWED: tuple[TaskStatus, ...] = ("running", "stalled", "waiting", "failed")

# Given the last reading and the selected task's id: a new reading, and that task's output.
Source = Callable[[Convoy | None, str | None], tuple[Convoy, str]]


class Graph(Rows):
    """Its subjects are tasks' ids."""

    # Bindings, as the arrows are. In a burst of keys, a handler would act before they had moved.
    BINDINGS = [
        Binding(",".join(each.keys), f"choose({each.id!r})", each.label, id=each.id)
        for each in ACTIONS
        if each.scope == "convoy"
    ]

    convoy: Convoy | None = None
    is_following = True  # the cursor goes where the work is, until the user moves it
    _drawing: list[tuple[str, str]] = []

    def show_convoy(self, convoy: Convoy) -> None:
        self.convoy = convoy
        if len(convoy.tasks) != len(self._drawing):
            self._drawing = graph.drawn(convoy.tasks)
            self.show([Row("", "", "text", id_) for id_, _ in self._drawing])
        self.label(convoy.title, wording.standing(convoy))
        if self.is_following:
            self._follow(convoy)
        self.redraw()

    def move_to(self, index: int) -> None:
        self.is_following = False
        super().move_to(index)

    def _follow(self, convoy: Convoy) -> None:
        statuses = [convoy.tasks[id_].status for id_, _ in self._drawing]
        wanted = next((it for it in _FOLLOWED if it in statuses), None)
        if convoy.status == "completed":
            Picker.move_to(self, len(statuses) - 1)
        elif wanted and statuses[self.cursor] != wanted:
            Picker.move_to(self, statuses.index(wanted))

    def action_choose(self, action: str) -> None:
        self.is_following &= action == "toggle_convoy"
        self.post_message(self.Chosen(action, self.subject))

    def draw(self, width: int) -> Lines:
        if not (convoy := self.convoy):
            return super().draw(width)
        drawing, ink, cursor = self._drawing, self.ink, self.cursor

        def line(index: int) -> Strip:
            id_, lanes = drawing[index]
            task = convoy.tasks[id_]
            status, (before, _, after) = convoy.status_of(task), lanes.partition(graph.NODE)
            colour = _COLOURS.get(status, "muted")
            name = fit(f"{task.id} · {task.label}", width - len(lanes) - STATE_CELLS - 2)
            return ink.line(
                (before, "muted"),
                (wording.MARKS[status], colour),
                (f"{after} ", "muted"),
                (name, "text"),
                (f" {fit(wording.state(convoy, task), STATE_CELLS)}", colour),
                selected=index == cursor,
            )

        return OnDemand(len(drawing), line)


class Output(Chat):
    _shown: tuple[str, TaskStatus] | None = None

    def show_task(self, task: Task, output: str) -> None:
        """Finished prose is read from its top, and anything else at its newest line."""
        self.label(task.id, tr("worker {id}", id=task.worker) if task.worker else "")
        self.show(wording.described(task, output))
        if self._shown != (task.id, task.status):
            self._shown = task.id, task.status
            self.follow()
            if wording.has_prose(task):
                self.scroll_home(animate=False, immediate=True)

    def relabel(self) -> None:
        pass

    @property
    def text(self) -> str:
        return paragraphs(*(message.text for message in self._messages))

    def gap_between(self, before: Message, message: Message) -> bool:
        return False


class ConvoyScreen(Panel):
    AUTO_FOCUS = "Graph"
    DEFAULT_CSS = """
    ConvoyScreen Graph { max-height: 60%; }
    ConvoyScreen.-wide #split { layout: horizontal; }
    ConvoyScreen.-wide #split > * { width: 1fr; height: 100%; max-height: 100%; }
    """

    def __init__(
        self, source: Source, acts: Mapping[str, Callable[[Convoy, Task], object]]
    ) -> None:
        super().__init__()
        self._source, self._acts = source, acts
        self._graph, self._output, self._keys = Graph(), Output(), KeyBar()
        self._stale = asyncio.Event()

    def compose(self) -> ComposeResult:
        yield Container(self._graph, self._output, id="split")
        yield self.notice
        yield self._keys

    def on_mount(self) -> None:
        self._keep_fresh()

    def reload(self) -> None:
        self._stale.set()

    def on_rows_moved(self) -> None:
        self.tell(())
        self.reload()

    def on_rows_chosen(self, chosen: Rows.Chosen) -> None:
        chosen.stop()
        if convoy := self._graph.convoy:
            self._acts[chosen.action](convoy, convoy.tasks[str(chosen.subject)])

    @work
    async def _keep_fresh(self) -> None:
        while True:
            self._stale.clear()
            await self._read()
            is_moving = self._graph.convoy and self._graph.convoy.glance.moving
            try:
                await asyncio.wait_for(self._stale.wait(), BRISK if is_moving else IDLE)
            except TimeoutError:
                continue

    async def _read(self) -> None:
        known, selected = self._graph.convoy, self._graph.subject
        id_ = str(selected) if selected else None
        if not (found := await self.fetch(lambda: self._source(known, id_))):
            return
        convoy, output = found
        self._graph.show_convoy(convoy)
        if id_ and id_ == self._graph.subject:
            self._output.show_task(task := convoy.tasks[id_], output)
            self._keys.show(_hints(convoy, task))
        else:
            self.reload()


def _hints(convoy: Convoy, task: Task) -> Iterable[Hint]:
    """Only what would work now."""
    if not convoy.is_final:
        if convoy.status == "draft":
            yield "toggle_convoy", later("start")
        elif convoy.status == "paused" or convoy.glance.is_stranded:
            yield "toggle_convoy", later("resume")
        else:
            yield "toggle_convoy"
    if task.hold and not task.is_final and convoy.status != "draft":
        yield "review_commands"
    elif task.kind == "manual" and task.status != "pending" and not task.is_final:
        yield from ("complete_task", "fail_task")
    if convoy.glance.failed and convoy.status != "cancelled":
        yield "retry_branch"
    if not convoy.is_final:
        yield from ("add_task", "cancel_convoy")
    yield from ("file_results", "leave", ("open", later("read")), "next_pane")


class EndingQuestion(AskForText):
    """It may be left empty, which is not the same as backing out."""

    def action_accept(self) -> None:
        self.dismiss(self._text.value.strip())


class NewTask(Dialog[dict[str, object]]):
    """Gives the task as a plan file would have it."""

    heading = later("Add a task")
    hints = (("accept", later("add")), ("next_pane", later("next")), "decline")

    def __init__(self, id_: str, after: str) -> None:
        super().__init__()
        self._text = TextBox("", later("the prompt, job, command or step"))
        self._kind = Choice([(term(kind), kind) for kind in KINDS], "manual")
        self._after, self._name_box = (
            TextBox(after, later("ids, with commas between")),
            TextBox(id_),
        )

    def body(self) -> ComposeResult:
        yield field(later("Task"), self._text)
        yield field(later("Kind"), self._kind)
        yield field(later("Waits for"), self._after)
        yield field(later("Id"), self._name_box)

    def action_accept(self) -> None:
        if text := self._text.value.strip():
            after = [each.strip() for each in self._after.value.replace("、", ",").split(",")]
            task = {"id": self._name_box.value, "after": list(filter(None, after))}
            self.dismiss({**task, str(self._kind.value): text})
        else:
            remark(self, tr("Type the task first."))
