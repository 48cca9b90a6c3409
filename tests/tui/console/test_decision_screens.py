from pathlib import Path

import pytest

from tests.support.harness import ago, note, until, write

PATH = "projects/shop/decisions/2026-01-02-van.md"
BODY = "**6.5 / 10.** Buy it used.\n\n## Action items\n- Ring [/x] the bank\n- Measure the door\n"


@pytest.fixture(autouse=True)
def van(vault):
    fields = {"title": "Van", "score": 6.5, "scores": "{finance: 5, people: 8}"}
    write(vault, {PATH: note(BODY, **fields, review_date="2026-04-02")})


async def test_resolving_a_review_asks_for_the_outcome(console, vault):
    async with console(vault) as ui:
        await ui.send("/working resolve 2")
        await ui.sees("Was it right? Van", "not yet")
        await ui.press("down", "down", "enter")
        await ui.sees("Van: bad")
        await ui.press(*"Rust", "enter")
        await ui.sees("Outcome of “Van”: bad.", "Open threads 1")
    assert (vault / PATH).read_text().endswith(": bad\n> Rust\n")


async def test_backing_out_records_nothing_and_not_yet_moves_the_date(console, vault):
    async with console(vault) as ui:
        await ui.send("/decisions")
        await ui.sees("review due")
        await ui.press("o")
        await ui.sees("not yet")
        await ui.press("enter")
        await ui.sees("Van: good")
        await ui.press("escape", "o")
        await ui.sees("not yet")
        await ui.press("down", "down", "down", "enter")
        await ui.sees(f"review {ago(-30)}")
    assert "outcome" not in (vault / PATH).read_text()


async def test_ticked_items_become_tasks_and_are_then_marked(console, vault):
    async with console(vault) as ui:
        await ui.send("/tasks")
        await ui.sees("Ring [/x] the bank")
        await ui.press("space", "enter")
        await ui.sees("Added 1 task")
        await ui.send("/tasks")
        await ui.sees("Already a task: Ring [/x] the bank")
    assert [each.name for each in (vault / "projects/shop/tasks").glob("[rm]*")] == [
        "ring-x-the-bank.md"
    ]


async def test_export_asks_before_a_private_decision_and_before_replacing(console, vault):
    write(vault, {PATH: note(BODY, title="Van", private="true")})
    (file := Path("van.html")).write_text("mine")
    async with console(vault) as ui:
        for answer in ("escape", "enter"):
            assert file.read_text() == "mine"
            await ui.send("/export van.html")
            await ui.sees("is private")
            await ui.press("enter")
            await ui.sees("Replace")
            await ui.press(answer)
        await until(lambda: "Buy it used." in file.read_text())


async def test_what_if_needs_the_run(console, vault):
    async with console(vault) as ui:
        await ui.send("/decisions")
        await ui.sees("Buy it used.")
        await ui.press("w")
        await ui.sees("is not on this machine")


async def test_the_list_and_the_chart(console, vault, svg):
    for n in range(10):
        good = n % 2
        scores = f"{{finance: {3 + 4 * good + n % 3}, people: {5 + n % 4}}}"
        fields = {"score": 5 + good + n % 3, "outcome": "good" if good else "bad", "scores": scores}
        write(vault, {f"_meta/decisions/2025-03-1{n}.md": note(title=f"Choice {n}", **fields)})
    async with console(vault) as ui:
        await ui.send("/decisions")
        await ui.sees("Decisions: 11", "CHRO 8, CFO 5")
        assert await ui.picture() == svg(name="list")
        await ui.press("escape")
        await ui.send("/outcomes")
        await ui.sees("Clearly higher before good outcomes: CFO.")
        assert await ui.picture() == svg(name="chart")
