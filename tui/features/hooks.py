"""Claude Code's hooks, for the folder that the console was opened in or for every project."""

from collections.abc import Iterator
from pathlib import Path

from engine.integrations.hooks import failures, install
from engine.integrations.hooks.install import HookLocation
from engine.runs.transcript import Message
from engine.workspace.text import later, series, tr
from screens.pages.listing import Acts, Listing
from screens.widgets.rows import Row
from tui.app import Console


def hooks(app: Console) -> None:
    def rows() -> tuple[str, list[Row]]:
        places = {
            Path.cwd().name: HookLocation.of_project(Path()),
            tr("Every project"): HookLocation.of_user(),
        }
        return tr("Hooks for coding agents"), [
            Row(name, tr("installed") if it.is_installed else tr("not installed"), "muted", it)
            for name, it in places.items()
        ]

    def preview(place: HookLocation) -> Iterator[Message]:
        yield Message("", install.consequences(app.workspace))
        yield from (Message("", str(it), "aside") for it in (place.settings, place.agents) if it)
        yield from (Message("", line, "warning") for line in failures.waiting())

    def toggle(place: HookLocation) -> str:
        workspace = app.workspace
        if place.is_installed:
            changed = install.remove(place, workspace)
        else:
            chosen = {"model": app.launch_model, "locality": workspace.locality}
            changed = install.install(place, workspace, chosen)
        return tr("Changed {path}", path=series(map(str, changed)))

    acts: Acts = {("open", later("install or remove")): lambda it: app.change(lambda: toggle(it))}
    app.push_screen(Listing(rows, preview, acts, empty=""))
