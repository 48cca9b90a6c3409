import asyncio
import re
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from engine.workspace.theming import theme_named
from engine.workspace.workspace import open_workspace
from tests.support.harness import today, until
from tui.app import Console


class Svg(SingleFileSnapshotExtension):
    file_extension = "svg"
    _write_mode = WriteMode.TEXT

    @classmethod
    def dirname(cls, *, test_location):
        return str(test_location.item.config.rootpath / "snapshots" / test_location.basename)

    @classmethod
    def matches_test_location(cls, *, test_location, snapshot_location):
        return Path(snapshot_location).parent.name == test_location.basename


class Driver:
    """Uses the console as a person does: by its keys, and by what is on the screen."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def send(self, text):
        self.app.view.composer.put(text)
        await self.press("enter")

    async def sees(self, *phrases):
        try:
            await until(lambda: all(phrase in self.text for phrase in phrases))
        except TimeoutError:
            pytest.fail(f"{phrases} never appeared on:\n{self.text}")

    async def idle(self):
        runs = self.app.conversation.runner.store.recent
        # The console draws an ending at its next tick, which is then its last.
        await until(
            lambda: all(run.status != "running" for run in runs()) and not self.app._is_ticking
        )

    async def picture(self):
        await self.pilot.pause()
        svg = self.app.export_screenshot(simplify=True)
        svg = re.sub(r"terminal-\d+-", "terminal-", svg).replace(str(today()), "2026-01-01")
        # The fonts are links to a CDN, which a picture in the repository should not call.
        return re.sub(r"\s*@font-face \{.*?\}", "", svg, flags=re.DOTALL)


def briefed(app):
    return app.background.briefing and app.background.briefing.is_finished


@pytest.fixture
def console(monkeypatch):
    monkeypatch.setenv("TERM", "xterm-256color")
    # Nothing here may reach the developer's own clipboard.
    monkeypatch.setenv("SSH_CONNECTION", "test")
    # A worker is started by the first run instead, since most tests have none.
    monkeypatch.setattr("engine.cabinet.runner.Runner.warm_up", lambda _: None)
    for name in ("TMUX", "STY", "TERM_PROGRAM", "COLORTERM"):
        monkeypatch.delenv(name, raising=False)

    @asynccontextmanager
    async def opened(vault=None, model=None, size=(80, 24), **options):
        workspace = options.pop("workspace", None) or (vault and open_workspace(vault, model))
        app = Console(workspace, workspace.theme if workspace else theme_named(None), **options)
        # As `App.run` does, and `run_test` does not: from Python 3.12 a task starts at once.
        asyncio.get_running_loop().set_task_factory(getattr(asyncio, "eager_task_factory", None))
        async with app.run_test(size=size) as pilot:
            if workspace:
                await until(lambda: app.background.monitors)
                await until(lambda: briefed(app))
            await pilot.pause()
            yield Driver(pilot)

    return opened


@pytest.fixture
def svg(snapshot):
    return snapshot.use_extension(Svg)
