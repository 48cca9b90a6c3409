import pytest

from tests.support.harness import until

MODEL = "openai:test-model"


@pytest.fixture(autouse=True)
def voices(server):
    server.overrides["thinker"] = {"gist": "In short."}
    server.overrides["strategist"] = {"thinkers": ["Seneca"], "mode": "one-on-one"}


async def test_the_picker(console, vault, svg):
    async with console(vault, MODEL) as ui:
        await ui.send("/strategist Why do I work?")
        await ui.sees("Isaac Newton")
        await ui.press(*"kant", "enter", *"eastern", "down", "enter", *"lu")
        await ui.sees("Immanuel Kant, Laozi", "as typed")
        # The monitors behind it show the day's dates.
        ui.app.screen.styles.background = ui.app.look.palette.background
        assert await ui.picture() == svg


@pytest.mark.slow
async def test_a_session_from_the_picker_to_the_journal(console, vault, server):
    async with console(vault, MODEL) as ui:
        await ui.send("/strategist")
        await ui.sees("what is on your mind")
        await ui.press(*"Why?", "enter", *"godel", "enter", *"Aunt [b]", "enter")
        await ui.sees("Kurt Gödel, Aunt [b]")
        go_on = server.hold("thinker")
        await ui.press("enter")
        await until(lambda: len(server.asked("thinker")) == 2)
        await ui.send("Too early")
        await ui.sees("still speaking")
        go_on.set()
        await ui.sees("/go end and save")

        await ui.send("/with debate Kant")
        await ui.sees("cannot seat 1")
        await ui.send("/with")
        await ui.sees("[x] Kurt Gödel")
        await ui.press("down", "enter", "enter")
        await ui.sees("Aunt [b] (one-on-one)", "/go end and save")
        await ui.send("done")
        await ui.sees("Saved as", "strategist-why.md")
    assert not server.asked("router")


@pytest.mark.slow
async def test_left_to_the_strategist_it_suggests_and_survives_a_restart(console, vault):
    async with console(vault, MODEL) as ui:
        await ui.send("/strategist Why?")
        await ui.sees("whoever the strategist suggests")
        await ui.press("enter")
        await ui.sees("Begin with Seneca", "/go begin")
    async with console(vault, MODEL) as ui:
        await ui.send("yes")
        await ui.sees("thinker-work", "/go end and save")


async def test_the_picker_says_what_cannot_be_seated(console, vault):
    async with console(vault, MODEL) as ui:
        await ui.send("/strategist Why?")
        await ui.sees("Isaac Newton")
        await ui.press(*["down", "enter"] * 5)
        await ui.sees("only 4 seats")
        await ui.press("tab", "down", "end", "enter", "enter")
        await ui.sees("cannot seat 4")
