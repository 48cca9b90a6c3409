from pathlib import Path

from engine.workspace.settings import load_keys, load_settings, save_settings
from engine.workspace.workspace import open_workspace
from tests.support.harness import contents, until


async def test_enter_and_escape_are_enough_for_a_working_console(console):
    async with console() as ui:
        await ui.sees("A new vault will be created", "None for now")
        await ui.press("enter")
        await ui.sees("About you")
        await ui.press("escape")
        await ui.sees("Overdue jobs 0", "no model")
    assert load_settings().vault == str(Path.home() / "lifeos")


async def test_the_answers_go_into_the_identity_files(console):
    async with console() as ui:
        await ui.press("enter")
        await ui.sees("About you")
        await ui.press(*"Sam", "enter", "enter", *"sleep", "enter")
        await ui.sees("Overdue jobs")
    assert (Path.home() / "lifeos/USER.md").read_text() == "# Sam\n"
    assert "dimension: sleep" in (Path.home() / "lifeos/SOUL.md").read_text()


async def test_an_existing_vault_and_a_typed_key(console, vault):
    before = contents(vault)
    async with console() as ui:
        await ui.sees("Set up")
        await ui.press(*"~/notes")
        await ui.sees("in the Life OS layout")
        await ui.press("tab", "tab", "down", "down", "enter")
        await ui.sees("Anthropic, with a key", "claude-")
        await ui.press("enter")
        await ui.sees("Anthropic needs a key")

        await ui.press("shift+tab", *"dummy")
        assert "dummy" not in ui.text
        await ui.press("enter")
        await ui.sees("None of 11 notes is private")
        await ui.press("enter")
        await ui.sees("Overdue jobs 1", "anthropic:claude-")
    assert load_keys() == {"anthropic": "dummy"}
    assert contents(vault) == before


async def test_setup_can_be_opened_again_for_a_local_model(console, vault, server, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", server.url)
    server.pages = {"/api/version": {"version": "0.24.0"}, "/api/pull": [{"status": "success"}]}
    save_settings(vault="~/another")
    async with console(vault) as ui:
        await ui.send("/setup")
        await ui.sees("Set up")
        await ui.press("tab", "tab", "down", "end", "up", "enter", "tab", *"tiny:1b")
        await ui.sees("One of 3B or less")
        await ui.press("enter")
        await ui.sees("Private notes")
        await ui.press("enter")
        await ui.sees("local:tiny:1b", "1B parameters")
    assert load_settings().vault == "~/another"


async def test_backing_out_of_the_first_run_saves_nothing(console):
    async with console() as ui:
        await ui.sees("Set up")
        await ui.press("escape")
        await until(lambda: ui.app.return_code == 0)
    assert contents(Path.home()) == {}


async def test_a_question_asked_before_there_was_a_model_outlasts_setup(console, vault):
    async with console(vault) as ui:
        await ui.sees("Ask anything", "has the rest")
        await ui.send("Should I leave my job?")
        await ui.sees("No model is set")
        before = ui.app.conversation
        await ui.send("/setup")
        await ui.sees("Set up")
        await ui.press("enter")
        await ui.sees("Private notes")
        await ui.press("enter")
        await until(lambda: ui.app.conversation is not before)
        await ui.press("up", "up")
        assert ui.app.view.composer.text == "Should I leave my job?"


async def test_setup_starts_from_the_model_and_the_locality_in_use(console, vault, server):
    async with console(workspace=open_workspace(vault, "openai:mine", locality="work")) as ui:
        before = ui.app.conversation
        await ui.send("/setup")
        await ui.sees("Set up")
        await ui.press("enter")
        await ui.sees("Private notes")
        await ui.press("enter")
        await until(lambda: ui.app.conversation is not before)
        assert (ui.app.workspace.model, ui.app.workspace.locality) == ("openai:mine", "work")


async def test_setup_shows_what_is_withheld_and_takes_more(console, vault):
    async with console(vault) as ui:
        await ui.send("/setup")
        await ui.sees("Set up")
        await ui.press("enter")
        await ui.sees("Private notes")
        await ui.press(*"wikki", "enter")
        await ui.sees("No note matches: wikki")
        await ui.press("ctrl+u", *"wiki", "enter")
        await ui.sees("Kept from every model", "wiki/winter.md")
        await ui.press("escape")
        await ui.sees("Set up")
    assert open_workspace(vault).privacy.hides_file("wiki/winter.md")
