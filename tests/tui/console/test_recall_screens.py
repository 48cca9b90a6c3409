import pytest

from engine.memory import semantic
from tests.support.harness import until, write
from tests.support.meaning import tiny_model


@pytest.mark.slow
async def test_what_was_recalled_is_shown_and_can_be_opened(console, server, vault):
    server.overrides["triage"] = {"route": "answer"}
    write(vault, {"oven.md": "The oven takes bottled gas."})
    async with console(vault, "openai:test-model") as ui:
        await ui.send("/recalled")
        await ui.sees("No note has been recalled")
        await ui.send("What does the oven take?")
        await ui.sees("Recalled oven.md")
        await ui.send("/recalled")
        await ui.sees("Recalled notes", "bottled gas")


async def test_the_console_embeds_in_the_background(console, server, vault, tmp_path, monkeypatch):
    monkeypatch.setenv("LIFEOS_EMBEDDINGS", str(tiny_model(tmp_path / "model")))
    async with console(vault) as ui:
        workspace = ui.app.workspace
        await until(lambda: workspace.index.recent(1) and not semantic.pending(workspace))
        assert semantic.embedder(workspace)
