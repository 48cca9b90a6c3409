import pytest

from engine.memory.skills import shelf
from tests.support.exports import chatgpt, saved
from tests.support.harness import write
from tests.support.skills import good_writers, skill_text


async def test_an_import_is_previewed_refiltered_and_only_then_written(console, vault, tmp_path):
    file = saved(tmp_path / "my chats.json", [chatgpt("a", "bread"), chatgpt("b", "doctor")])
    async with console(vault) as ui:
        await ui.send(f"/import '{file}'")
        await ui.sees("2 conversations", "may quote")
        await ui.press("x", "enter")
        await ui.sees("'x' is not a date")
        await ui.press("backspace", "tab", "tab", *"doctor", "enter")
        await ui.sees("1 with an excluded word")
        assert not list(vault.rglob("import-*"))
        await ui.press("enter")
        await ui.sees("Imported 1 conversation")
        await ui.send("/import nowhere")
        await ui.sees("There is no export")


@pytest.mark.slow
async def test_a_skill_is_accepted_changed_and_made_from_its_screen(console, vault, server):
    good_writers(server)
    write(vault, {"skills/price/SKILL.md": skill_text("price")})
    async with console(vault, "openai:test-model") as ui:
        await ui.send("/skills")
        await ui.sees("inactive", "Vetting found nothing", "+price-body")
        await ui.press("y")
        await ui.sees("It is active")
        assert shelf.named(ui.app.workspace, "price").state == "active"
        write(vault, {"skills/price/SKILL.md": skill_text("price") + "eval(x)\n"})
        await ui.sees("changed", "SKILL.md:6 high", "+eval(x)")

        await ui.press("a")
        await ui.sees("Describe one")
        await ui.press("enter")
        await ui.sees("What should it do")
        await ui.press(*"Price", "enter")
        await ui.sees("price-a-loaf waits for your approval")
