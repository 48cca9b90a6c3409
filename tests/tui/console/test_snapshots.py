"""What the console looks like. `uv run pytest --snapshot-update -n 0` redraws `snapshots/`."""

from datetime import date
from pathlib import Path
from types import SimpleNamespace

import msgspec
import pytest
from rich.cells import cell_len

from engine.cabinet import sample
from engine.runs import events as ev
from engine.runs.journal import Journal
from engine.workspace.workspace import open_workspace
from tests.support.harness import InProcess, today, write

SIZES = {"80x24": (80, 24), "160x48": (160, 48), "60x20": (60, 20)}


@pytest.fixture
def sample_vault():
    root = Path.home() / "sample"
    write(root, sample.vault_notes(today()))
    return root


@pytest.fixture
async def replayed(sample_vault, monkeypatch):
    monkeypatch.setattr("engine.cabinet.sample.script.FIRST_WORD", 0)
    for pace in ("WORDS_PER_SECOND", "DOMAIN_WORDS_PER_SECOND"):
        monkeypatch.setattr(f"engine.cabinet.sample.script.{pace}", float("inf"))
    runner = InProcess(sample_vault, model=None)
    run = await runner.settled(runner.start(sample.question()))
    return runner, run


@pytest.fixture
def half_way(replayed, monkeypatch):
    """The sample, frozen with three domains done and one each writing, retrying and queued."""
    runner, run = replayed
    path = runner.store.path(run.id)
    events = msgspec.json.Decoder(ev.Event).decode_lines(path.read_bytes())
    last = max(index for index, event in enumerate(events) if isinstance(event, ev.DomainScored))
    late = ("execution", "governance", "infra")
    kept = [
        event
        for event in events[: last + 1]
        if getattr(event, "step", getattr(event, "domain", "")) not in late
        or isinstance(event, ev.StepQueued)
    ]
    path.unlink()
    with Journal.claim(path) as journal:
        text = sample.written_reply("execution")["report"][:300]
        journal.append(kept)
        journal.append(
            [
                ev.StepStarted(step="execution", at=96),
                ev.TextStreamed(step="execution", text=text),
                ev.StepRetrying(step="governance", reason="rate limited", wait=1, at=100),
            ]
        )
        monkeypatch.setattr("screens.panes.board.time", SimpleNamespace(time=lambda: 100))
        yield


async def test_the_sample_is_labelled_and_whole(replayed):
    runner, run = replayed
    assert (run.status, run.end.composite, bool(run.council)) == ("completed", 6.2, True)
    assert "A written sample, replayed" in runner.saved(run)
    assert "_meta/eval-history/wiki-decay-2026-01-01.md" in sample.vault_notes(date(2026, 2, 11))


@pytest.mark.usefixtures("half_way")
@pytest.mark.parametrize("size", SIZES)
async def test_deliberating(console, sample_vault, svg, size):
    async with console(sample_vault, size=SIZES[size]) as ui:
        await ui.sees("DOMAINS 3/6", "retry in 1s", "queued", "written sample")
        assert await ui.picture() == svg


@pytest.mark.usefixtures("half_way")
@pytest.mark.parametrize("theme", ["zh-classical", "ja-meiji"])
async def test_deliberating_in_wide_characters(console, sample_vault, svg, theme):
    async with console(workspace=open_workspace(sample_vault, theme=theme)) as ui:
        await ui.sees("3/6")
        framed = [line for line in ui.text.splitlines() if line[0] in "╭│╰"]
        assert {(cell_len(line), line[-1] in "╮│╯") for line in framed} == {(80, True)}
        assert await ui.picture() == svg


@pytest.mark.usefixtures("replayed")
async def test_decided(console, sample_vault, svg):
    async with console(sample_vault) as ui:
        await ui.sees("6.2 / 10")
        assert await ui.picture() == svg


@pytest.mark.usefixtures("replayed")
async def test_reading_a_report(console, sample_vault, svg):
    async with console(sample_vault) as ui:
        await ui.send("/theme en-roman")
        await ui.press("tab", "enter", "right")
        await ui.sees("Quaestor: 6 / 10")
        assert await ui.picture() == svg


@pytest.mark.usefixtures("replayed")
async def test_reading_the_verdict(console, sample_vault, svg):
    async with console(sample_vault) as ui:
        await ui.press("ctrl+o")
        await ui.sees("Deciding facts", "Enter open")
        assert await ui.picture() == svg


async def test_upkeep(console, sample_vault, svg):
    async with console(sample_vault) as ui:
        await ui.send("/theme en-usgov")
        await ui.press("ctrl+r", "end", "space")
        assert await ui.picture() == svg


async def test_first_run(console, svg):
    async with console() as ui:
        await ui.sees("A new vault will be created")
        assert await ui.picture() == svg


async def test_browser(console, sample_vault, svg):
    write(
        sample_vault,
        {"Arch.md": "# The arch\n\nCold in winter: see [[repair-is-seasonal|takings]]."},
    )
    async with console(sample_vault) as ui:
        await ui.send("/search cold arch")
        await ui.sees("‹takings›", "Links 1", "→ repair-is-seasonal")
        assert await ui.picture() == svg


@pytest.mark.usefixtures("replayed")
async def test_replay(console, sample_vault, svg):
    async with console(sample_vault) as ui:
        await ui.send("/replay")
        await ui.press("enter")
        await ui.sees("Replay", "6.2 / 10")
        assert await ui.picture() == svg
