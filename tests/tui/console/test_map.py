import pytest
from rich.cells import cell_len

from tests.support.harness import until
from tests.support.maps import before, blank  # noqa: F401
from vault.strategy import LINES


@pytest.fixture
def empty(blank):  # noqa: F811
    blank.project("loft")
    blank.project("shop")
    return blank


@pytest.fixture
def busy(empty):
    empty.line()
    empty.line("body", name="健康な体", time_window=before(-11))
    empty.project("shop", "critical-path", 35, feeds=[("book", "cognition")])
    empty.project("stall", "enabler", 2, name="Stall [/x]", feeds=[("shop", "resource")])
    empty.project("book", "accelerator", 16, name="パンの本を書く（第二版の改訂）")
    empty.project("run", "critical-path", 20, line="body", status="on-hold", reason="knee")
    empty.project(
        "sleep", "enabler", 15, line="body", name="睡眠改善", feeds=[("shop", "decision")]
    )
    return empty


@pytest.mark.parametrize("size", [(80, 24), (140, 24)])
async def test_the_map_is_drawn(console, busy, svg, size):
    async with console(busy.root, size=size) as ui:
        await ui.send("/map")
        await ui.sees("Today", "uncontrolled stall", "Blind spots: 2", "◀")
        await ui.press("down")
        await ui.sees("idle for 35 days, with no reason given")
        assert {cell_len(line) for line in ui.text.split("\n")} == {size[0]}
        assert await ui.picture() == svg


async def test_more_flows_than_fit_are_still_named(console, empty):
    empty.line()
    empty.project("hub", "critical-path", feeds=[(f"p{n}", "trust") for n in range(12)])
    for n in range(12):
        empty.project(f"p{n}", "enabler")
    async with console(empty.root, size=(60, 30)) as ui:
        await ui.send("/map")
        await ui.sees(*(f"trust → P{n} " for n in range(12)))


@pytest.mark.slow
async def test_a_map_is_built_from_the_keyboard(console, empty):
    async with console(empty.root) as ui:
        await ui.send("/map")
        await ui.sees("There is no strategic line yet.", "Press a to add")
        await ui.press("a")
        await ui.sees("Driving force")
        await ui.press(*"Trade", "enter")
        await ui.sees("needs a name and a purpose", "Trade")
        await ui.press("tab", *"Live", "enter")
        await ui.sees("─ Trade ─ no projects")

        async def make_critical():
            await ui.press("e")
            await ui.sees("In which line?")
            await ui.press("enter")
            await ui.sees("In which role?")
            await ui.press("enter")

        await ui.press("down")
        await make_critical()
        await ui.sees("Put Loft in Trade", "● Loft")
        await ui.press("down")
        await make_critical()
        await ui.sees("Loft is the critical path of Trade. Make it an enabler?")
        await ui.press("enter")
        await ui.sees("● Shop", "enabler")

        await ui.press("f")
        for asked in ("Which project does it feed?", "What flows?", "Description"):
            await ui.sees(asked)
            await ui.press("enter")
        await ui.sees("decision → Loft", "◀")
        await ui.press("down", "x")
        await ui.sees("Removed the flow")
        await until(lambda: "◀" not in ui.text)
        await ui.press("x")
        await ui.sees("Took Loft out of its line", "In no line")

        await ui.press("up", "up", "e")
        await ui.sees("Edit the line")
        await ui.press(*"Craft", "enter")
        await ui.sees("─ Craft ─")
    assert "id: trade\nname: Craft\npurpose: Live\n" in empty.read(LINES)
