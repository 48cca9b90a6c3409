from engine.rules import anchors
from engine.rules.anchor import PATH
from tests.support.harness import until, write


async def test_an_anchor_is_added_after_its_diff_and_shows_in_the_ledger(console, vault):
    async with console(vault) as ui:
        await ui.send("/anchors")
        await ui.sees("No anchors.")
        await ui.press("a")
        await ui.sees("What must no agent do?")
        await ui.press(*"[b]debt", "enter")
        await ui.sees("Where does it hold?")
        await ui.press("enter")
        await ui.sees("Bright line")
        await ui.press("down", "enter")
        await ui.sees("The phrases")
        await ui.press(*"a;b", "enter")
        await ui.sees('+phrases = ["a", "b"]')
        assert not (vault / PATH).exists()
        await ui.press("enter")
        await ui.sees("Anchors: 1", "bright line")
        await ui.press("escape")
        await ui.send("/ledger debt")
        await ui.sees("Anchor 1 added: [b]debt", "By: you", "The ledger is whole")


async def test_a_changed_file_shows_in_the_header_and_is_mended_there(console, vault):
    write(vault, {PATH: '[[anchor]]\ntext = "No puns"'})
    async with console(vault) as ui:
        await ui.sees("check /anchors")
        await ui.send("/anchors")
        await ui.sees("See what changed")
        await ui.press("enter")
        await ui.sees('+text = "No puns"')
        await ui.press("enter")
        await until(lambda: "Anchor 1 added" in ui.text and "check /anchors" not in ui.text)
        assert len(anchors.trusted(ui.app.workspace)) == 1


async def test_one_key_marks_an_answer_wrong(console, vault, runner, server):
    server.overrides["triage"] = {"route": "answer"}
    await runner.say("Hello there")
    async with console(vault) as ui:
        await ui.press("ctrl+g")
        await ui.sees("What was wrong?")
        await ui.press(*"long", "enter")
        await ui.sees("Marked wrong")
        await ui.send("/ledger")
        await ui.sees("Repeat corrections: 0 of 1", "Why: long")


async def test_the_name_and_the_locality_show_in_the_header(console, vault):
    async with console(vault) as ui:
        await ui.send("/name Juniper")
        await ui.send("/locality work")
        await until(lambda: all(it in ui.text.splitlines()[0] for it in ("Juniper", "work")))
        await ui.send("/locality play")
        await ui.sees("There is no locality 'play'")
