"""Tasks and the daily note, by their keys."""

import pytest

from tests.support.harness import ago, today, until, write

SHED = f"""\
# Shed
> [!warning]- Mind the roof
> It is ==not safe== %% hidden-canary %% yet. ^warn

- [ ] Order felt 📅 {ago(2)}
    - [ ] Measure #roof
- [x] Pour the base

![[Suppliers#Timber]]
"""


@pytest.fixture
def vault(tmp_path):
    root = tmp_path / "home" / "notes"
    write(root, {"Projects/Shed.md": SHED, "Suppliers.md": "## Timber\nAsk Jo.\n## Paint\nNobody."})
    return root


def shed(vault):
    return (vault / "Projects/Shed.md").read_text()


async def test_a_task_is_moved_and_ticked_in_the_pane(console, vault):
    async with console(vault) as ui:
        await ui.sees("Open threads 2", "2d late", "1 other task")
        await ui.press("f2", "tab", "d", *"1/2", "enter")
        await ui.sees("does not name one day")
        await ui.press("ctrl+u", *"tomorrow", "enter")
        await ui.sees("due in 1d")
        await ui.press("x")
        await ui.sees("Open threads 1", "1 open task")
    assert f"- [x] Order felt 📅 {ago(-1)} ✅ {today()}\n" in shed(vault)


async def test_the_list_filters_and_the_reader_draws_and_ticks(console, vault):
    async with console(vault) as ui:
        await ui.sees("1 other task")
        await ui.press("ctrl+t")
        await ui.sees("2 open, 1 resolved")
        await ui.press("slash", *"#ro")
        await ui.sees("1 of 3")
        await ui.press("enter", "enter")
        await ui.sees("WARNING Mind the roof", "It is not safe  yet.", "Ask Jo.", "[ ] Measure")
        assert not [it for it in ("hidden-canary", "^warn", "Nobody") if it in ui.text]
        await ui.press("x")
        await ui.sees("[x] Measure", "Resolved: Measure")
        await ui.press("a", *"Cut", "enter")
        await ui.sees("[ ] Cut")
    assert "    - [x] Measure #roof\n    - [ ] Cut\n" in shed(vault)


async def test_search_results_show_their_folder_and_their_words(console, vault):
    async with console(vault) as ui:
        await ui.sees("1 other task")
        await ui.press("ctrl+f", *"pour")
        await ui.sees("Projects │", "Pour the base")
        assert ui.text.count("Pour the") == 2


async def test_today_adds_a_line_and_opens_the_note(console, vault):
    async with console(vault) as ui:
        await ui.send("/today Rang the plumber")
        await ui.sees(f"Added to {today()}.md")
        await ui.send("/today")
        await ui.sees("• Rang the plumber")


async def test_values_are_offered_and_a_no_writes_nothing(console, vault):
    async with console(vault) as ui:
        await ui.send("/soul")
        await ui.sees("Keep this in your vault?")
        await ui.press("escape")
        assert not (vault / "SOUL.md").exists()
        await ui.send("/adopt")
        await ui.sees("A wiki of what")
        await ui.press("space", "enter")
        await until((vault / "SOUL.md").exists)
        await ui.send("/soul")
        await ui.sees("No values yet")
