"""The strategic map's screen."""

from collections.abc import Callable

from textual import work
from textual.app import ComposeResult
from textual.containers import Container

from engine.memory.strategy.overview import NO_MAP, Overview
from engine.runs.transcript import Message
from engine.workspace.text import tr
from keybindings import way_to
from screens.pages.panel import Panel
from screens.widgets.keys import KeyBar
from screens.widgets.messages import Messages
from screens.widgets.strategy_diagram import Diagram, Subject


class _Tight(Messages):
    def gap_between(self, before: Message, message: Message) -> bool:
        return False


class MapScreen(Panel):
    AUTO_FOCUS = "Diagram"
    CSS_PATH = ["../panel.tcss", "../strategy.tcss"]  # type: ignore[assignment]

    def __init__(
        self, source: Callable[[], Overview | None], act: Callable[[str, Subject | None], object]
    ) -> None:
        """`act` is given an action's id, and what the cursor is on."""
        super().__init__()
        self._source, self._act, self._diagram = source, act, Diagram()
        self._today, self._spots = Messages(id="today"), _Tight(id="spots")
        self._today.can_focus = False

    def compose(self) -> ComposeResult:
        yield self._today
        yield Container(self._diagram, self._spots, id="split")
        yield self.notice
        yield KeyBar(
            "add_line", "edit_on_map", "add_flow", "take_out", "open", "leave", "next_pane"
        )

    def on_mount(self) -> None:
        self._diagram.show(None, tr("Reading…"))
        self.reload()

    @work(exclusive=True, group="map")
    async def reload(self) -> None:
        if not (found := await self.fetch(lambda: [self._source()])):
            self._diagram.show(None, tr("This could not be read."))
            return
        (view,) = found
        chart = view.chart if view else None
        how = tr("Press {key} to add one.", key=way_to("add_line"))
        begin = f"{tr(NO_MAP)} {how}"
        self._diagram.show(chart, "" if chart and chart.strands else begin)
        self._today.display = bool(view and view.action)
        self._spots.display = bool(view)
        if view:
            self._advise(view)

    def _advise(self, view: Overview) -> None:
        self._today.show([Message(tr("Today"), view.action.words)] if view.action else [])
        said = [Message("!!", it.text, "error") for it in view.spots if it.alert]
        said += [Message(it.path, it.reason, "warning") for it in view.chart.problems]
        said += [Message("·", it.text) for it in view.spots if not it.alert]
        said += [Message("", view.caveat, "aside")] if view.caveat else []
        self._spots.label(tr("Blind spots: {n}", n=len(view.spots)))
        self._spots.show(said)

    def on_diagram_chosen(self, chosen: Diagram.Chosen) -> None:
        self.tell(())
        self._act(chosen.action, chosen.subject)
