"""An ordinary vault's daily notes, inbox and projects are found where its owner keeps them."""

import json
import os
from datetime import UTC, datetime

import pytest

from engine.memory.search import search
from engine.upkeep.inbox import today as daily
from engine.upkeep.inbox.capture import capture
from engine.workspace import library, searching
from engine.workspace.workspace import Workspace, open_workspace
from tests.support.harness import contents, note, write
from vault.daily_notes import daily_notes
from vault.errors import VaultError

NOW = datetime(2026, 3, 18, 9, 5, tzinfo=UTC)  # a Wednesday
CORE, PERIODIC = ".obsidian/daily-notes.json", ".obsidian/plugins/periodic-notes/data.json"


@pytest.fixture
def opened(tmp_path, monkeypatch):
    monkeypatch.setattr(Workspace, "now", lambda _: NOW)

    def make(files):
        write(tmp_path / "v", files)
        (workspace := open_workspace(tmp_path / "v")).index.refresh()
        return workspace

    return make


def periodic(**settings):
    return {PERIODIC: json.dumps(settings), CORE: '{"folder": "Core"}'}


@pytest.mark.parametrize(
    ("files", "path"),
    [
        ({"a.md": ""}, "2026-03-18.md"),
        ({CORE: '\ufeff{"folder": "/Log/", "format": "YYYY/MMM/D"}'}, "Log/2026/Mar/18.md"),
        (periodic(daily={"enabled": True, "folder": "P", "format": ""}), "P/2026-03-18.md"),
        (periodic(daily={"enabled": False, "folder": "P"}), "Core/2026-03-18.md"),
        (
            periodic(
                activeCalendarSet="b",
                calendarSets=[{"id": it, "day": {"enabled": True, "folder": it}} for it in "ab"],
            ),
            "b/2026-03-18.md",
        ),
        ({"📆 10 Journal/2025/07/2025-07-14.md": ""}, "📆 10 Journal/2026/03/2026-03-18.md"),
        ({"journals/2025_07_14.md": ""}, "journals/2026_03_18.md"),
        ({"Life/Daily/14-07-2025.md": ""}, "Life/Daily/18-03-2026.md"),
    ],
)
def test_the_daily_note_is_where_the_vault_has_it(opened, files, path):
    assert daily_notes(opened(files).tree).path(NOW.date()) == path


def named(form, *names):
    return {CORE: json.dumps({"folder": "D", "format": form})} | {f"D/{it}.md": "" for it in names}


@pytest.mark.parametrize(
    ("form", "had", "name"),
    [
        ("YYYY-MM-DD dddd", ["2026-03-11 Mittwoch", "2026-03-17 Dienstag"], "2026-03-18 Mittwoch"),
        ("YYYY/MM-MMMM/YYYY-MM-DD", ["2025/03-mars/2025-03-02"], "2026/03-mars/2026-03-18"),
        ("D. MMMM YYYY", ["2. März 2026", "9. April 2025"], "18. März 2026"),
        ("YYYY/MMMM/YYYY-MM-DD", ["2026/März/2026-03-02"], "2026/März/2026-03-18"),
        ("YYYY-MM-DD(ddd)", ["2026-03-11(水)"], "2026-03-18(水)"),
        ("YYYY年MM月DD日 dddd", ["2026年03月11日 星期三"], "2026年03月18日 星期三"),
        ("YYYY-MM-DD dddd", ["2026-03-11 Groceries"], "2026-03-18 Wednesday"),
        ("MMMM Do, YYYY", ["March 2nd, 2026"], "March 18th, 2026"),
    ],
)
def test_the_daily_note_is_named_in_the_language_of_the_others(opened, form, had, name):
    assert daily.begin(opened(named(form, *had))) == f"D/{name}.md"


def test_a_name_that_english_shares_does_not_make_the_notes_english(opened):
    workspace = opened(named("D. MMMM YYYY", "2. März 2025", "9. April 2025"))
    os.utime(workspace.tree.locate("D/2. März 2025.md"), (1, 1))
    assert daily.begin(workspace) == "D/18. März 2026.md"


def test_a_name_that_no_note_shows_is_not_written_in_english(opened):
    workspace = opened(named("YYYY-MM-DD dddd", "2026-03-17 Dienstag"))
    with pytest.raises(VaultError, match="how you write “Wednesday”"):
        daily.add(workspace, "Rang the plumber")
    write(workspace.tree.root, {"D/2026-03-18 Mittwoch.md": ""})
    assert "Mittwoch" in daily.add(workspace, "Rang the plumber")


def test_a_new_daily_note_is_made_from_the_template_and_then_added_to(opened):
    template = (
        "# {{title}} {{date:dddd}} {{time}}\n[[{{yesterday}}]] <% tp.date.now('D', 7) %> <% x %>\n"
    )
    workspace = opened({CORE: '{"template": "T/day"}', "T/day.md": template})
    assert "Templater" in daily.add(workspace, "Rang the plumber")
    daily.add(workspace, "- [ ] Pay him\nin cash")
    assert workspace.tree.note("2026-03-18.md").text == (
        "# 2026-03-18 Wednesday 09:05\n[[2026-03-17]] 25 <% x %>\n\n"
        "- Rang the plumber\n- [ ] Pay him\n  in cash\n"
    )


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({CORE: "{"}, "daily-notes.json cannot be read"),
        ({CORE: '{"folder": "../out"}'}, "outside the vault"),
        ({CORE: '{"template": "gone"}'}, "gone.md"),
        ({"2026-03-18.md": "%% open\n"}, "ends inside"),
    ],
)
def test_a_line_that_would_go_astray_is_refused(opened, files, cause):
    workspace = opened(files)
    before = contents(workspace.tree.root)
    with pytest.raises(VaultError, match=cause):
        daily.add(workspace, "Rang the plumber")
    assert contents(workspace.tree.root) == before


@pytest.mark.parametrize("folder", ["Inbox", "00 - 📥 inbox", "Life/_Inbox"])
def test_a_capture_goes_to_the_owners_inbox(opened, folder):
    workspace = opened({f"{folder}/a.md": "", "Archive/Inbox/b.md": ""})
    assert capture(workspace, "Rye", NOW).rpartition("/")[0] == folder


def test_projects_are_found_by_their_folder_or_their_own_word(opened):
    paths = ("Shed", "Boat/Boat", "Boat/Mast", "Move/index", "Archive/Old", "README")
    files = {f"1 Projects/{it}.md": "x" for it in paths} | {"1 Projects/code/a.py": ""}
    files |= {
        "Theme.md": note(categories='["[[Projects]]"]'),
        "Book.md": note(tags="[project]", status="done"),
        "Meeting.md": "About the #project",
        "Templates/Project.md": note(type="project"),
    }
    found = {each.id: each.active for each in opened(files).projects()}
    assert found == dict.fromkeys(["Shed", "Boat", "Move", "Theme"], True) | {"Book": False}


WRITTEN = {
    "maslo": "Kupić masło",
    "fussweg": "Großer Fußweg",
    "duong": "Đường về",
    "ספר": "סֵפֶר חָדָשׁ",
    "كتب": "كَتَبَ الولد",
    "ΚΑΦΕΣ": "Ζεστός καφές",
    "елка": "Ёлка",
    "C++": "An evening of C++ templates",
    "c#?": "An evening of C# generics",
    "🍞": "Baked🍞today",
    "❤": "With ❤️",
    "काम": "आज काम है",
    "कम": "आज कम है",
    "tag:#home": "Fix the tap #Home/bath",
    "tag:work tap": note("The tap", tags="[work]"),
    "path:2026/x": "Anything",
}


@pytest.mark.parametrize("query", WRITTEN)
def test_a_search_folds_marks_and_keeps_what_carries_meaning(opened, query):
    paths = {it: f"2026/{'x' if 'path' in it else n}.md" for n, it in enumerate(WRITTEN)}
    workspace = opened(
        {paths[it]: WRITTEN[it] for it in WRITTEN} | {"c.md": "Plan C. `#home` work"}
    )
    (result,), (hit,) = search(workspace, query, 9), searching.find(workspace, query + " ", 1)
    assert result.path == hit.path == paths[query]
    assert ":" in query or hit.matched


@pytest.mark.parametrize(
    ("query", "days"),
    [
        ("last week", [9, 15]),
        ("What did I do last week?", [9, 15]),
        ("先週", [9, 15]),
        ("after:2026-03-09 before:yesterday", [15, 16]),
        ("date:2026-03 rain", [9]),
        ("on:monday", [16]),
    ],
)
def test_dates_select_notes(opened, query, days):
    files = {f"D/{day:02}-03-2026.md": "rain" * (day == 9) or "sun" for day in (8, 9, 15, 16)}
    settings = {CORE: '{"folder": "D", "format": "DD-MM-YYYY"}', "x.md": "Last week, rain."}
    workspace = opened(files | settings)
    for found in (search(workspace, query, 9), searching.find(workspace, query, 9)):
        assert sorted(int(it.path[2:4]) for it in found) == days


def test_a_date_that_cannot_be_read_is_refused_and_not_ignored(opened):
    with pytest.raises(VaultError, match="01/02/2026"):
        search(opened({"a.md": "rain"}), "rain after:01/02/2026", 9)


def test_lint_knows_citations_comments_and_templates(opened):
    workspace = opened(
        {
            "a.md": "Rye [[1]](https://example.org) %% [[x]] %% <!-- [[y]] --> [[dead]](really)",
            "b.md": note(summary="%% one line %%"),
            "Templates/c.md": "[[Person]]",
        }
    )
    assert [it.detail for it in library.check(workspace)] == ["[[dead]] leads nowhere"]
