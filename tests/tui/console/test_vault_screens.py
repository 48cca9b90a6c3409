import shutil
import subprocess

import pytest

from tests.support.harness import contents, note, until, write


async def test_a_thread_is_added_and_resolved_from_its_pane(console, vault):
    async with console(vault, size=(160, 48)) as ui:
        await ui.press("tab", "tab", "a")
        await ui.sees("Kind")
        await ui.press(*"Is [b]?", "tab", "tab", "down", "end", "enter", "enter")
        await ui.sees("Open threads 2", "question 0d")
        await ui.press("x")
        await ui.sees("Open threads 1", "Resolved: [urgent] Sign [/x] <today>")
    assert "status: done" in (vault / "projects/shop/tasks/lease.md").read_text()


async def test_working_takes_verbs_and_lists_everything(console, vault):
    async with console(vault) as ui:
        await ui.send("/working hypothesis Rent falls")
        await ui.sees("Open threads 2")
        await ui.send("/working resolve 1")
        await ui.sees("Resolved: Rent falls", "Open threads 1")
        await ui.send("/working")
        await ui.sees("1 open, 1 resolved", "3d late", "Ask about clause 14.")
        await ui.press("down", "x")
        await ui.sees("2 open, 0 resolved", "Reopened: Rent falls")


async def test_the_history_shows_a_diff_and_one_key_undoes_it_or_refuses(console, vault):
    before = contents(vault)
    async with console(vault) as ui:
        await ui.send("/working resolve 1")
        await ui.sees("Open threads 0")
        await ui.press("f3")
        await ui.sees("Resolve: [urgent]", "-status: waiting", "+status: done")

        task = vault / "projects/shop/tasks/lease.md"
        ours = task.read_text()
        task.write_text(ours + "\nMine.")
        await ui.press("u")
        await ui.sees("Nothing was undone", "+Mine.")

        task.write_text(ours)
        await ui.press("u")
        await ui.sees("undone", "Undid")
    assert contents(vault) == before


async def test_the_browser_searches_as_you_type_and_follows_links_both_ways(console, vault):
    write(vault, {"Bread.md": "Needs [[Flour|good flour]] <today>. [[Lost]]", "Flour.md": "Rye."})
    async with console(vault) as ui:
        await ui.press("ctrl+f")
        await ui.sees("Recent notes")
        await ui.press(*"brea")
        await ui.sees("Needs ‹good flour› <today>.", "→ Flour", "missing")
        await ui.press("enter", "tab", "enter")
        await ui.sees("Rye.", "← Bread")
        await ui.press("backspace")
        await ui.sees("→ Lost")
        await ui.press("down", "enter")
        await ui.sees("No file is called Lost.")

        write(vault, {"Lost.md": "Found."})
        await until(lambda: "missing" not in ui.text)
        await ui.press("escape")
        await ui.sees("Overdue jobs")


async def test_lint_opens_a_finding_in_the_browser(console, vault):
    write(vault, {"a.md": "See [[nothing]].", "b.md": b"caf\xe9"})
    async with console(vault) as ui:
        await ui.sees("1 file not fully read")
        await ui.send("/lint")
        await ui.sees("Lint: 1 error, 1 warning", "[[nothing]] leads nowhere")
        await ui.press("enter")
        await ui.sees("See ‹nothing›.")


async def test_a_missing_editor_is_named(console, vault, monkeypatch):
    monkeypatch.setenv("VISUAL", "no-such-editor --wait")
    async with console(vault, size=(160, 48)) as ui:
        await ui.send("/working edit 1")
        await ui.sees("There is no editor 'no-such-editor'")


@pytest.mark.slow
async def test_the_panes_follow_a_rename_over_a_git_pull_and_a_swapped_folder(
    console, vault, tmp_path
):
    def git(*arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)

    def task(title):
        return note(title=title, status="waiting")

    origin, path = shutil.move(vault, tmp_path / "origin"), "projects/shop/tasks/lease.md"
    for arguments in (["init"], ["add", "."], ["commit", "-m", "First"]):
        git("-C", origin, *arguments)
    git("clone", origin, vault)

    async with console(vault) as ui:
        write(origin, {"projects/new/tasks/a.md": task("Pulled")})
        git("-C", origin, "add", ".")
        git("-C", origin, "commit", "-m", "Second")
        git("-C", vault, "pull")
        await ui.sees("Pulled")

        write(vault, {".saving": task("Renamed over")})
        (vault / ".saving").replace(vault / path)
        await ui.sees("Renamed over")

        write(origin, {path: task("Swapped in")})
        vault.rename(tmp_path / "old")
        origin.rename(vault)
        await ui.sees("Swapped in")
        write(vault, {path: task("Still watched")})
        await ui.sees("Still watched")


async def test_when_watching_fails_the_header_says_so_and_the_panes_keep_up(
    console, vault, monkeypatch
):
    def out_of_watches(*_, **__):
        raise OSError("OS file watch limit reached")

    monkeypatch.setattr("watchfiles.watch", out_of_watches)
    async with console(vault) as ui:
        await ui.sees("polling")
        (vault / "projects/shop/tasks/lease.md").unlink()
        await ui.sees("Open threads 0")
