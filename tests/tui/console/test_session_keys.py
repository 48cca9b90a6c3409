import pytest

from tests.support.harness import contents


async def test_a_launch_briefs_and_writes_nothing(console, vault):
    before = contents(vault)
    async with console(vault) as ui:
        await ui.sees("Today's focus", "F4 has the rest")
        await ui.press("f4")
        await ui.sees("Briefing", "secondary-canary")
    assert contents(vault) == before


@pytest.mark.slow
async def test_a_session_from_its_start_to_its_close(console, vault, server):
    server.overrides["triage"] = {"route": "answer", "report": "On Friday."}
    async with console(vault, "openai:test-model") as ui:
        await ui.press("f9")
        await ui.sees("Nothing has finished")
        await ui.press("f8", "down", "enter")
        await ui.sees("· shop", "Bound to Shop")
        assert (vault / "_meta/STATUS.md").exists()

        await ui.send("When do I sign?")
        await ui.sees("On Friday.")
        await ui.idle()
        await ui.send("adjourn")
        await ui.sees("Saved as")
    (summary,) = vault.glob("_meta/sessions/lifeos-tui-*.md")
    assert "project: shop" in summary.read_text()


@pytest.mark.slow
async def test_a_review_needs_no_model(console, vault):
    async with console(vault) as ui:
        await ui.send("/review fortnight")
        await ui.sees("no period 'fortnight'")
        await ui.send("/review weekly")
        await ui.sees("Saved as")
    assert len(list(vault.glob("_meta/journal/*-review-week.md"))) == 1
