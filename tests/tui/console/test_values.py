import json

import pytest

from tests.support.closing import NOW, day, value
from tests.support.harness import cli, note, write

DREAM = note(
    "### N1-N2\n\nA [/x] loose end.\n",
    stages="[N1-N2]",
    triggered_actions="[{trigger_id: 6, detection: {hard_signals: [Five]}}]",
)


@pytest.fixture
def values(vault):
    moves = f"- {day(40)} [[van]] Van (0.4 → 0.5, 2:1)\n- {day(9)} [[oven]] Oven (0.5 → 0.6, 3:1)\n"
    calm = f"{value('calm [/x]')}### What IS\nSaves.\n### Evidence\n{moves}"
    write(
        vault,
        {
            "SOUL.md": calm + value("手仕事", 0.35, idle=45, con=(45, 46, 47)),
            f"_meta/snapshots/soul/{day(20)}-0900.md": note(
                dimensions="[{name: 'calm [/x]', confidence: 0.5}, {name: 手仕事, confidence: 0.7},"
                " {name: fame, confidence: 0.3}]"
            ),
        },
    )
    return vault


async def test_soul_charts_the_selected_value_and_edits_it(console, values, svg, monkeypatch):
    monkeypatch.setattr("engine.workspace.workspace.Workspace.now", lambda _: NOW)
    async with console(values) as ui:
        edited = []
        monkeypatch.setattr(ui.app, "edit", lambda *where: edited.append(where))
        await ui.send("/soul")
        await ui.sees("calm [/x]: secondary, 0.6 ↗", f"{day(40)}", "fame  removed")
        assert await ui.picture() == svg
        await ui.press("down")
        await ui.sees("in conflict")
        await ui.press("e")
        assert edited == [("SOUL.md", 14)]


async def test_dream_shows_the_latest_or_says_that_there_is_none(console, vault):
    async with console(vault) as ui:
        await ui.send("/dream")
        await ui.sees("no dream yet")
        write(vault, {f"_meta/journal/{day(1)}-dream.md": DREAM})
        await ui.send("/dream")
        await ui.sees(f"Dream, {day(1)}", "A [/x] loose end.")


@pytest.mark.slow
def test_the_commands(values):
    write(values, {f"_meta/journal/{day(1)}-dream.md": DREAM})
    calm, craft = json.loads(cli("--vault", values, "soul", "--json").stdout)
    assert [each["confidence"] for each in calm["history"]] == [0.4, 0.5, 0.6, 0.6]
    assert (craft["trend"], craft["flags"]) == ("down", ["conflict", "left-core", "dormant"])
    assert "Saves." in cli("--vault", values, "soul", "CALM").stdout
    assert cli("--vault", values, "soul", "wealth").returncode == 2
    (hit,) = json.loads(cli("--vault", values, "dream", "--json").stdout)["triggers"]
    assert hit == {"trigger": "decision-fatigue", "signal": "Five", "paths": [], "soft": False}
    write(values, {"SOUL.md": value(confidence="high")})
    assert cli("--vault", values, "soul").returncode == 1
