"""Checkbox tasks are read as Obsidian reads them, and edited as the Tasks plugin would."""

import json
import random
from datetime import date

import pytest

from engine.status.monitors import read_monitors
from engine.workspace import threads
from engine.workspace.searching import thread_test
from engine.workspace.workspace import open_workspace
from screens.panes.monitors import thread_rows
from tests.support.harness import ago, note, today, write
from vault.errors import VaultError
from vault.threads.recurrence import next_day

PLUGIN = ".obsidian/plugins/obsidian-tasks-plugin/data.json"


@pytest.fixture
def opened(tmp_path):
    def make(files):
        write(tmp_path / "v", files)
        return open_workspace(tmp_path / "v")

    return make


def every(workspace):
    found = threads.current(workspace, everything=True)
    return found.near + found.later


def titles(workspace):
    return sorted(each.title for each in every(workspace))


def text(workspace, path="a.md"):
    return workspace.tree.read(path).decode()


NOTE = """\
---
list: - [ ] in the frontmatter
---
- [ ] dash
* [ ] star
\t+ [ ] nested
\t\t\t\t- [ ] deep
A paragraph
7) [?] numbered
> [!todo] Title
> - [ ] callout
> > 1. [!] quoted twice
- - [ ] inner
- [ ] shown %% but not this %% <!-- nor this --> ^abc
- [x] done
- [-] dropped
- [ ]
- [ ]joined
- [a](link)
- [[b]] link

[ ] no bullet

    - [ ] indented code

```
- [ ] fenced
```
> ~~~
> - [ ] fenced in a quote
> ~~~

$$
- [ ] maths
$$
%%
- [ ] comment
%%
<!--
- [ ] html comment
-->
- [ ] `%%` after 🍞
"""
FOUND = ["dash", "star", "nested", "deep", "numbered", "callout", "quoted twice", "inner"]
FOUND += ["shown", "`%%` after 🍞"]


@pytest.mark.parametrize(
    "saved",
    [
        lambda it: it,
        lambda it: "\ufeff" + it.replace("\n", "\r\n"),
        lambda it: it.replace("\n", "\r").rstrip(),
        lambda it: it.replace("- [", "-\xa0[").replace("] ", "]\xa0"),
        lambda it: it.replace("\n", "  \n"),
    ],
)
def test_a_note_gives_the_same_tasks_however_it_was_saved(opened, saved):
    workspace = opened({"a.md": saved(NOTE.replace("list: -", "list: x -"))})
    assert [it.title for it in every(workspace)] == FOUND
    assert [it.status for it in threads.listed(workspace, resolved=True)] == ["cancelled", "done"]
    assert every(workspace)[0].lines.start == 3


@pytest.mark.parametrize(
    "marks",
    [
        "⏫ 🔁 every week 🛫 2026-03-01 ⏳ 2026-03-02 📅 2026-03-13",
        "🗓️2026-03-13 ⌛2026-03-02 🛫 2026-03-01 ⏫️ 🔁 every week 🆔 a1 ⛔ b2,c3 ^x",
        "[priority:: high], [repeat:: every week]  [start:: 2026-03-01] (scheduled::2026-03-02) "
        "[Due:: [[2026-03-13]]]",
        "⏫ 🔁 every week 🛫 March 1, 2026 ⏳ 20260302 📅 13/03/2026",
    ],
)
def test_both_plugins_marks_are_read_and_left_out_of_the_title(opened, marks):
    (task,) = every(opened({"a.md": f"- [ ] Order #shed felt {marks}\n"}))
    assert (task.title, task.priority, task.recurrence) == (
        "Order #shed felt",
        "high",
        "every week",
    )
    assert (task.start.day, task.scheduled.day, task.due) == (1, 2, date(2026, 3, 13))


def test_an_emoji_may_be_an_ornament_and_an_unclear_date_is_a_problem(opened):
    lines = "- [ ] 📅 Book the dentist\n- [ ] Pay 📅 01/02/2026\n- [x] Paid 📅 01/02/2026\n"
    found = threads.current(opened({"a.md": lines + "- [ ] Ring 📅 tomorrow"}), everything=True)
    assert [it.title for it in found.later] == ["📅 Book the dentist", "Pay", "Ring"]
    assert [it.reason.partition(" does")[0] for it in found.problems] == [
        "line 2: “01/02/2026”",
        "line 4: “tomorrow”",
    ]


def test_templates_and_checklists_hold_no_tasks(opened):
    paths = ("90 Templates/a.md", "Forms/b.md", "day.md", "HEARTBEAT.md", "a.conflict-0123abcd.md")
    settings = {
        ".obsidian/templates.json": '{"folder": "Forms"}',
        ".obsidian/daily-notes.json": '{"template": "day"}',
    }
    workspace = opened(dict.fromkeys(paths, "- [ ] no\n") | settings | {"a.md": "- [ ] yes"})
    assert titles(workspace) == ["yes"]
    assert threads.read(workspace).later_count == 1


def test_the_plugins_own_statuses_and_filter_are_followed(opened):
    custom = [{"symbol": "p", "type": "NON_TASK"}, {"symbol": "d", "type": "DONE"}]
    settings = {"globalFilter": "#task", "statusSettings": {"customStatuses": custom}}
    lines = "- [ ] #task a\n- [p] #task b\n- [d] #task c\n- [ ] milk\n"
    workspace = opened({PLUGIN: json.dumps(settings), "a.md": lines})
    assert titles(workspace) == ["#task a"]
    write(workspace.tree.root, {".obsidian/community-plugins.json": "[]"})
    assert len(titles(workspace)) == 4


def test_damaged_settings_are_a_problem_and_hide_no_task(opened):
    found = threads.current(opened({PLUGIN: "{", "a.md": f"- [ ] a 📅 {ago(1)}"}))
    assert [it.title for it in found.near] == ["a"]
    assert PLUGIN in found.problems[0].reason


def test_only_pressing_tasks_are_listed_and_the_rest_are_counted(opened):
    lines = [f"- [ ] d{n} 📅 {ago(-n)}" for n in (-2, 0, 7, 8)]
    lines += ["- [/] begun", "- [ ] undated", f"- [ ] planned ⏳ {ago(0)} 📅 {ago(-30)}"]
    lines += [f"- [ ] may start 🛫 {ago(3)}", f"- [ ] starts 🛫 {ago(-2)}"]
    found = threads.current(opened({"a.md": "\n".join(lines), f"{today()}.md": "- [ ] jotted"}))
    pressing = ["d-2", "d0", "planned", "starts", "d7", "jotted", "begun"]
    assert ([it.title for it in found.near], found.later_count) == (pressing, 3)


def test_the_pane_stays_short_and_gives_no_all_clear_before_it_has_looked(opened):
    lines = [f"- [ ] t{n} 📅 {ago(n)}" for n in range(-20, 400)]
    workspace = opened({"a.md": "\n".join(lines)})
    assert not read_monitors(workspace, {}).found.is_whole
    workspace.index.refresh()
    monitors = read_monitors(workspace, {})
    assert (monitors.found.is_whole, monitors.open_count) == (True, 420)
    assert [row.label for row in thread_rows(monitors)] == [
        *(f"t{n}" for n in range(5, 0, -1)),
        "394 more overdue",
        *(f"t{-n}" for n in range(8)),
        "13 other tasks",
    ]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        *(("MASLO", "a"), ("#hom", "a"), ("-#home", "bc"), ("tag:home/diy", "a")),
        *(("note:shed", "c"), ("before:today", "a"), ("due:tomorrow", "b"), ("due:20", "abc")),
    ],
)
def test_the_list_filters_by_text_tag_note_and_date(opened, query, found):
    lines = f"- [ ] a masło #home/diy 📅 {ago(1)}\n- [ ] b 📅 {ago(-1)}\n"
    workspace = opened({"x.md": lines, "Shed.md": "- [ ] c"})
    passed = filter(thread_test(workspace, query), every(workspace))
    assert "".join(it.title[0] for it in passed) == found


@pytest.mark.parametrize(
    ("before", "ticked", "moved"),
    [
        ("- [ ] a", "- [x] a", "- [ ] a 📅 NEW"),
        ("> 2. [/] a 📆2026-01-01 #t ^id  ", "> 2. [x] a 📆2026-01-01 #t ✅ NOW ^id  ", None),
        (
            "- [ ] a (due:: [[2026-01-01]])",
            "- [x] a (due:: [[2026-01-01]])  [completion:: NOW]",
            None,
        ),
        ("- [ ] a ⏳ 2026-01-01 %% b %%", "- [x] a ⏳ 2026-01-01 ✅ NOW %% b %%", None),
        (
            "- [ ] a [due:: 2026-01-01T09:30]",
            "- [x] a [due:: 2026-01-01T09:30]  [completion:: NOW]",
            None,
        ),
        (
            "- [ ] a [priority:: low]",
            "- [x] a [priority:: low]  [completion:: NOW]",
            "- [ ] a [priority:: low]  [due:: NEW]",
        ),
    ],
)
def test_an_edit_keeps_the_lines_own_notation(opened, before, ticked, moved):
    workspace = opened({"a.md": before})
    threads.toggle(workspace, every(workspace)[0])
    assert text(workspace) == ticked.replace("NOW", str(today()))
    threads.toggle(workspace, threads.numbered(workspace, "1", resolved=True))
    before = before.replace("[/]", "[ ]")
    assert text(workspace) == before
    threads.reschedule(workspace, every(workspace)[0], "2031-05-06")
    assert text(workspace) == (moved or before.replace("2026-01-01", "NEW")).replace(
        "NEW", "2031-05-06"
    )
    threads.reschedule(workspace, every(workspace)[0], "none")
    assert every(workspace)[0].due is None


@pytest.mark.parametrize(
    ("rule", "planned", "expected"),
    [
        ("every Sunday", "2021-04-25", "2021-05-02"),
        ("every weekday", "2026-01-02", "2026-01-05"),
        ("every 3 weeks on Friday", "2026-01-02", "2026-01-23"),
        ("every week on Tuesday, Friday", "2026-01-06", "2026-01-09"),
        ("every month", "2021-10-31", "2021-11-30"),
        ("every 3 months", "2022-01-31", "2022-04-30"),
        ("every year", "2024-02-29", "2025-02-28"),
        ("every month on the 31st", "2022-01-31", "2022-03-31"),
        ("every month on the last", "2022-01-31", "2022-02-28"),
        ("every month on the 2nd last Friday", "2026-01-23", "2026-02-20"),
        ("every April and December on the 1st and 24th", "2026-04-24", "2026-12-01"),
        ("every 10 days when done", "2020-01-01", "2026-06-11"),
        ("every 0 days", "2026-01-01", "None"),
        ("every blue moon", "2026-01-01", "None"),
    ],
)
def test_a_rule_gives_the_day_that_the_plugin_would(rule, planned, expected):
    assert str(next_day(rule, date.fromisoformat(planned), date(2026, 6, 1))) == expected


RECURRING = "\t- [/] Mow 🆔 a 🔁 every 2 weeks ➕ 2021-01-01 ⏳ 2021-10-28 📅 2021-10-30 ^b\r\n"


def test_a_recurring_task_gets_its_next_line_above_it(opened):
    workspace = opened({"a.md": f"- Garden\r\n{RECURRING}"})
    assert threads.toggle(workspace, every(workspace)[0]).endswith("again on 2021-11-13.")
    assert text(workspace) == (
        "- Garden\r\n\t- [ ] Mow 🔁 every 2 weeks ⏳ 2021-11-11 📅 2021-11-13\r\n"
        + RECURRING.replace("[/]", "[x]").replace(" ^b", f" ✅ {today()} ^b")
    )


def test_or_as_the_plugin_is_set(opened):
    settings = {"recurrenceOnNextLine": True, "setDoneDate": False}
    workspace = opened({"a.md": "- [ ] a 🔁 every day 📅 2021-10-30", PLUGIN: json.dumps(settings)})
    threads.toggle(workspace, every(workspace)[0])
    assert (
        text(workspace) == "- [x] a 🔁 every day 📅 2021-10-30\n- [ ] a 🔁 every day 📅 2021-10-31"
    )


def test_a_task_is_found_where_it_has_moved_to_and_refused_once_it_has_changed(opened):
    workspace = opened({"a.md": "- [ ] a\n- [ ] b\n"})
    first, second = every(workspace)
    write(workspace.tree.root, {"a.md": "New\n- [ ] a, changed\n- [ ] b\n"})
    threads.toggle(workspace, second)
    with pytest.raises(VaultError, match="no longer holds"):
        threads.toggle(workspace, first)
    assert text(workspace) == "New\n- [ ] a, changed\n- [x] b\n"


def test_a_new_task_goes_beside_another_or_at_the_end(opened):
    workspace = opened({"a.md": "> 1. [ ] a [due:: 2026-01-01]\n>    more\n\nProse"})
    threads.add_task(workspace, "a.md", "b", "2026-02-03", after=0)
    threads.add_task(workspace, "a.md", "c")
    assert text(workspace) == (
        "> 1. [ ] a [due:: 2026-01-01]\n>    more\n> 1. [ ] b  [due:: 2026-02-03]\n"
        "\nProse\n\n- [ ] c"
    )


PIECES = (
    *(
        "plain",
        "é",
        "e\u0301",
        "家",
        "🍞",
        "[[Link|x]]",
        "`code 📅 2020-01-01`",
        "#tag",
        "\xa0",
        "\t",
    ),
    *("%% hidden %%", "<!-- c -->", "📅 2026-01-31", "⏳2026-01-20", "[due:: 2026-02-01]", "⏫"),
    *("(scheduled:: 2026-02-02)", "🔁 every month", "\x1b[31m", "\\", "\u2028", "[x]", "📅 soon"),
)


@pytest.mark.parametrize("seed", range(12))
def test_any_edit_of_a_task_keeps_every_other_byte(opened, seed):
    chance = random.Random(seed)

    def line(number):
        start = chance.choice(["- [ ] ", "  * [/] ", "> 3) [x] ", "", "# ", "- ", "-\xa0[ ] "])
        words = " ".join(chance.choices(PIECES, k=chance.randrange(4)))
        end = chance.choice(["", " ", " ^id"]) + chance.choice(["\n", "\r\n", "\r"])
        return f"{start}w{number} {words}{end}".encode()

    lines = [chance.choice([b"", b"\xef\xbb\xbf"]) + b"Top\n", *map(line, range(12)), b"End"]
    workspace = opened({"a.md": (original := b"".join(lines))})
    found = threads.current(workspace, everything=True)
    tasks = found.near + found.later + found.resolved
    assert tasks
    for task in tasks:
        for edit in (threads.toggle, lambda *it: threads.reschedule(*it, "2031-05-06")):
            write(workspace.tree.root, {"a.md": original})
            edit(workspace, task)
            after, at = workspace.tree.read("a.md"), task.lines.start
            head, tail = b"".join(lines[:at]), b"".join(lines[at + 1 :])
            assert after.startswith(head) and after.endswith(tail) and after != original  # noqa: PT018
            changed = after[len(head) : -len(tail)].splitlines(True)
            assert len(changed) == 1 + (
                edit is threads.toggle and bool(task.recurrence) and not task.resolved
            )
            assert changed[-1].endswith(lines[at][len(lines[at].rstrip(b"\r\n")) :])
            now = list(task.holder.read(workspace.tree.note("a.md")))
            assert [it.title for it in now].count(task.title) == len(changed)


def test_task_notes_count_in_any_layout_and_can_be_moved(opened):
    files = {
        f"_meta/tasks/{name}.md": note(title=name, status=status, due=due)
        for name, status, due in (("a", "To Do", "March 1, 2024"), ("b", "blocked", "01/02/2024"))
    }
    workspace = opened(files | {"_meta/tasks/c.md": note(status="cancelled")})
    found = threads.current(workspace)
    assert [(it.status, it.due) for it in found.near] == [
        ("todo", date(2024, 3, 1)),
        ("blocked", None),
    ]
    assert [it.path for it in found.problems] == ["_meta/tasks/b.md"]
    threads.reschedule(workspace, found.near[1], "2031-05-06")
    assert text(workspace, "_meta/tasks/b.md") == files["_meta/tasks/b.md"].replace(
        "01/02/2024", "2031-05-06"
    )


def test_nothing_in_a_thread_file_is_skipped_in_silence(opened):
    typed = "# Open threads\n1. One\n\n - Two\n   more\nRing the bank\n### Home\n- [ ] Three\n"
    workspace = opened(
        {"WORKING.md": typed + "## Open Threads\n(none)\n- [-] Gone\n## Shopping\n- [ ] rope\n"}
    )
    threads.add(workspace, "Four", due="2031-05-06")
    found = threads.current(workspace, everything=True)
    assert sorted(it.title for it in found.near + found.later) == [
        "Four",
        "One",
        "Three",
        "Two",
        "rope",
    ]
    assert {it.title: it.due for it in found.near}["Four"] == date(2031, 5, 6)
    assert [it.reason[:7] for it in found.problems] == ["line 6:"]
    write(workspace.tree.root, {"WORKING.md": "## To do\n- Ring the bank\n"})
    assert "Open Threads" in threads.read(workspace).problems[0].reason
