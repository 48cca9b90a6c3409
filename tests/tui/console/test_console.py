import shutil
from pathlib import Path

import pytest
from textual import events

from engine.cabinet.sample import demo_workspace
from engine.workspace.workspace import Workspace, open_workspace
from tests.support.harness import InProcess, ago, contents, note, until, write

MODEL = "openai:test-model"


async def test_it_opens_on_the_vault_with_the_input_ready_and_writes_nothing(console, vault):
    before = contents(vault)
    async with console(vault, size=(160, 48)) as ui:
        await ui.sees(
            "Overdue jobs 1",
            "10d late",
            "[urgent] Sign [/x] <today>",
            "phases were left incomplete: [/x]",
        )
        await ui.press("h", "i")
        assert ui.app.view.composer.text == "hi"
    assert contents(vault) == before


@pytest.mark.slow
async def test_one_key_previews_what_is_due_and_enter_runs_it(console, vault):
    async with console(vault) as ui:
        await ui.press("ctrl+r")
        await ui.sees("Upkeep", "Find wiki entries")
        await ui.press("down", "space", "enter")
        await ui.sees("Overdue jobs 0", "Archived", "routines met")
    assert list(open_workspace(vault).backups.iterdir())
    assert not (vault / "_meta/sessions").exists()  # reindex was unticked


async def test_without_a_model_the_chat_says_what_to_do_and_keeps_the_message(console, vault):
    async with console(vault) as ui:
        await ui.send("Should I leave my job?")
        await ui.sees("No model is set", "/setup")
        await ui.press("up")
        assert ui.app.view.composer.text == "Should I leave my job?"


@pytest.mark.slow
async def test_the_demo_is_labelled_and_never_answers_the_users_own_question(console):
    with demo_workspace(None, None) as workspace:
        async with console(workspace=workspace, demo=True, size=(160, 48)) as ui:
            await ui.sees("DEMO", "a written sample, replayed", "11d late", "Open the workshop")
            await ui.send("Should I leave my job?")
            await ui.sees("No model is set")
            await ui.press("ctrl+x")
            await ui.sees("Cancelled")
    assert not workspace.tree.root.exists()
    assert contents(Path.home()) == {}


@pytest.mark.slow
async def test_a_decision_from_question_to_saved_note_across_two_launches(console, vault, server):
    release = server.hold("finance")
    server.padding = 60
    server.overrides["people"] = {"report": "Tell them <today>: [urgent] [/x] \x1b[31m&#27;."}
    async with console(vault, MODEL) as ui:
        await ui.send("Should I leave my job? [/x]")
        await ui.sees("router-work on the triage", "Your answer")
        await ui.send("Yes")
        await ui.sees("router-work on the question", "Your answer")
        await ui.send("A year of savings")
        await ui.sees("DOMAINS 5/6", "writing")
        await ui.press("tab", "enter")
        await ui.sees("CHRO: 7 / 10", "Tell them <today>: [urgent] [/x] [31m&#27;.")

    async with console(vault, MODEL) as ui:
        await ui.sees("DOMAINS 5/6")
        release.set()
        await ui.sees("6.7 / 10", "Saved as", "cost unknown")
    assert len(server.asked("domain")) == 6


@pytest.mark.slow
async def test_a_run_is_cancelled_and_resumed_and_a_domain_retried(console, vault, server):
    release, server.faults = server.hold("finance"), {"people": "refusal"}
    async with console(vault, MODEL) as ui:
        await ui.send("/decide Should I move to the coast?")
        await ui.sees("Your answer")
        await ui.send("/go")
        await ui.sees("DOMAINS 4/6", "failed refused")
        await ui.press("ctrl+x")
        await ui.sees("Cancelled", "stopped")

        release.set()
        await ui.press("f5")
        await ui.sees("5 of 6")
        server.faults = {}
        await ui.press("tab", "r")
        await ui.sees("6.7 / 10", "7 people-head")


async def test_the_monitors_follow_outside_edits_and_a_vault_that_goes_away(console, vault):
    async with console(vault) as ui:
        write(vault, {"projects/shop/tasks/new.md": note(title="Ring the bank", status="waiting")})
        await ui.sees("Open threads 2", "Ring the bank")

        away = shutil.move(vault, vault.with_name("away"))
        await ui.sees("Overdue jobs ?", "There is no vault")
        shutil.copytree(away, vault)
        await ui.sees("Open threads 2")
        (vault / "projects/shop/tasks/new.md").unlink()
        await ui.sees("Open threads 1")


async def test_the_monitors_follow_midnight(console, vault, monkeypatch):
    async with console(vault) as ui:
        await ui.sees("10d late")
        monkeypatch.setattr(Workspace, "today", lambda _: ago(-1))
        await ui.sees("11d late")


async def test_enter_on_a_row_shows_its_detail(console, vault):
    async with console(vault) as ui:
        for detail in (
            "every 30 days",
            "Ask about clause 14.",
            None,
            "phases were left incomplete",
        ):
            await ui.press("tab")
            if detail:
                await ui.press("enter")
                await ui.sees(detail)
                await ui.press("escape")


async def test_the_input_takes_several_lines_pastes_and_history(console, vault):
    async with console(vault) as ui:
        composer = ui.app.view.composer
        await ui.press("a", "ctrl+j")
        ui.app.post_message(events.Paste("b\r\nc\x1b"))
        await ui.pilot.pause()
        assert composer.text == "a\nb\nc"

        await ui.press("enter", "d", "up")
        assert composer.text == "a\nb\nc"
        await ui.press("down")
        assert composer.text == "d"


async def test_keys_that_arrive_in_a_burst_keep_their_order(console, vault):
    async with console(vault) as ui:
        for key in ("a", "b", "backspace", "c", "enter", "x", "y", "left", "z"):
            ui.app.post_message(events.Key(key, key if len(key) == 1 else None))
        await ui.sees("No model is set", "xzy")
        await ui.press("up")
        assert ui.app.view.composer.text == "ac"


async def test_a_key_or_command_that_cannot_act_says_why(console, vault):
    async with console(vault, size=(160, 48)) as ui:
        await ui.press("ctrl+x", "f5", "ctrl+o")
        for command in ("/zzzz", "/go", "/theme [/x]", "/project <today>", "/cost me"):
            await ui.send(command)
        await ui.sees(
            "Nothing is running",
            "Nothing is left unfinished",
            "Nothing has run yet",
            "no command /zzzz",
            "No question is waiting",
            "no theme '[/x]'",
            "no project '<today>'",
            "takes nothing after it",
        )


async def test_the_palette_and_the_commands_do_what_the_table_says(console, vault):
    async with console(vault) as ui:
        await ui.send("/project Shop")
        await ui.press("ctrl+p", *"this console")
        await until(lambda: "console's theme" in ui.text and "/model" not in ui.text)
        await ui.press("enter")
        await ui.sees("zh-classical")
        await ui.press("down", "enter")
        await ui.sees("shop · 三省六部")


async def test_scrolling_up_holds_still_while_more_arrives(console, vault):
    async with console(vault) as ui:
        for letter in "abcdefghijklmno":
            await ui.send(f"/no{letter}")
        await ui.press("pageup")
        top = ui.app.view.chat.scroll_y
        ui.app.conversation.note(ui.app.conversation.messages()[0])
        ui.app.sync()
        await ui.pilot.pause()
        assert ui.app.view.chat.scroll_y == top < ui.app.view.chat.max_scroll_y


async def test_jobs_that_never_ran_share_one_row_that_offers_them(console, vault):
    async with console(vault) as ui:
        await ui.sees(
            "10d late", f"{sum(it.state == 'never' for it in ui.app.background.monitors.jobs)} jobs"
        )
        assert ui.text.count("never run") == 1
        await ui.press("f2", "end", "enter")
        await ui.sees("reindex", "backup")


async def test_the_palette_finds_a_command_by_its_name(console, vault):
    async with console(vault) as ui:
        await ui.press("ctrl+p", *"captu")
        await ui.sees("/capture")


async def test_a_message_answers_a_question_that_is_not_on_the_screen_yet(
    console, vault, server, monkeypatch
):
    monkeypatch.setattr("tui.app.Runner", lambda workspace: InProcess(workspace.tree.root))
    monkeypatch.setattr("tui.app.TICK", 3600)
    monkeypatch.setattr("engine.status.vault_watcher.VaultWatcher.run", lambda _: None)
    async with console(vault, "openai:m") as ui:
        release = server.hold("question")
        await ui.send("/decide Should I leave my job?")
        release.set()
        runner = ui.app.conversation.runner
        await until(lambda: runner._tasks and runner._tasks[0].done())
        (run,) = ui.app.conversation.runs
        assert run.status == "running"  # as the console last saw it
        await ui.send("I have an offer")
        await until(lambda: len(runner._tasks) > 1)
        assert (await runner.settled(run)).questions[0].answer == "I have an offer"
