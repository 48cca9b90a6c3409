"""Reading a verdict, and following it back to the notes."""

from tests.support.harness import InProcess, until, write

FILLER = "".join(f"## Part {n}\n\nNothing of note.\n\n" for n in range(40))
QUOTE = "shall not compete for a year"


async def decided(vault, server):
    write(vault, {"scans/terms.md": f"{FILLER}## After\n\nI **shall not** compete for a year.\n"})
    server.scores["governance"] = 5
    found = {"note": "terms", "quote": QUOTE, "text": "It bars the job.", "level": "must"}
    server.overrides["governance"] = {"findings": [found]}
    await InProcess(vault).decide()


async def test_enter_on_a_citation_opens_the_note_at_its_passage(console, vault, server):
    await decided(vault, server)
    async with console(vault) as ui:
        await ui.press("ctrl+o")
        await ui.sees("Deciding facts", "‹terms›", "Action items", "Enter open")
        await ui.press("enter")
        await ui.sees("scans/terms.md", f"I {QUOTE}.")
        await ui.press("escape")
        await ui.sees("Deciding facts")

        (vault / "scans/terms.md").write_text("Rewritten.")
        await ui.press("enter")
        await ui.sees("no longer in this note")
        await ui.press("escape")
        (vault / "scans/terms.md").unlink()
        await ui.press("enter")
        await ui.sees("scans/terms is no longer there")


async def test_the_outline_and_find_move_about_the_page(console, vault, server):
    await decided(vault, server)
    async with console(vault) as ui:
        await ui.press("ctrl+o", "o")
        await ui.sees("Outline", "Finance · CFO: 6 / 10")
        await ui.press("end", "enter")
        await ui.sees("Tokens and cost")
        await ui.press("slash", *"Finance-work", "enter")
        await ui.sees("finance-work on the domain", "Match 1 of 1")
        await ui.press("slash", *"qqq", "enter")
        await ui.sees("Nothing on this page matches")


async def test_each_row_shows_its_reading_while_the_plan_is_made(console, vault, server):
    write(vault, {"pot.md": "My savings are small."})
    release = server.hold("planner")
    async with console(vault, "openai:test-model", size=(120, 30)) as ui:
        await ui.send("/decide Should I go?")
        await ui.sees("Your answer")
        await ui.send("/go")
        await ui.sees("Finance · CFO", "reads 3: pot, ")
        await ui.press("tab", "down", "enter")
        await ui.sees("“My savings are small.” ‹pot›")
        release.set()
        await until(lambda: ui.app.conversation.runs[0].report)
        await ui.idle()
