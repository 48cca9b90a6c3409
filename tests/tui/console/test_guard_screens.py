from engine.rules.approvals.outbound import gate_of
from engine.workspace.workspace import open_workspace
from tests.support.harness import write


async def test_violations_show_their_trend_and_are_resolved_on_one_key(console, vault):
    async with console(vault) as ui:
        await ui.send("/violations")
        await ui.sees("Violations: 1", "1 violation in 90 days", "below the first rung")
        await ui.press("down", "x")
        await ui.sees("Violations: 0", "Resolved: [/x]")


async def test_the_pane_opens_a_violation_and_resolves_it(console, vault):
    async with console(vault) as ui:
        ui.app.view.query_one("#violations").focus()
        await ui.press("enter")
        await ui.sees("phases were left incomplete", "in 90 days")
        await ui.press("escape", "x")
        await ui.sees("None unresolved.")


async def test_a_note_is_scanned_and_a_held_text_is_previewed_and_overridden(console, vault):
    write(vault, {"My note.md": "Hi\nann@example.org"})
    gate = gate_of(open_workspace(vault), "sync")
    gate.clear("notion", "Ask ann@example.org")
    async with console(vault) as ui:
        await ui.send("/scan My note")
        await ui.sees("an email address, on line 2")
        await ui.send("/approvals")
        await ui.sees("Send to notion: an email address", "+Ask [email]")
        await ui.press("O")
        await ui.sees("It goes to notion as it is")
    assert gate.clear("notion", "Ask ann@example.org").text == "Ask ann@example.org"
