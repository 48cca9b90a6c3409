from datetime import date, timedelta

import pytest

from engine.cabinet.decisions import decision as past
from engine.cabinet.decisions import outcomes, tasks
from engine.cabinet.decisions.chart import chart
from engine.status import changes
from engine.workspace import threads
from engine.workspace.errors import UsageError, UserError
from engine.workspace.workspace import open_workspace
from tests.support.harness import ago, contents, note, today, write
from themes import themes
from vault.errors import VaultError
from vault.notes import Problem

VAN = "projects/shop/decisions/2026-01-02-van.md"
ACTIONS = """\
| Action | Deadline | Domain |
| --- | --- | --- |
| Ring the bank \\| \\<b> \\*now | 2027-01-15 | CFO |
| Talk at home | Two weeks | CHRO |
| Talk at home. | Soon | CLO |
"""
LIFE_OS = """\
📋 奏折：买烤箱

> [!info] 各部评分
> | # | 部门 | 维度 | 评分 | 一句话 |
> |:-:|---|---|---|---|
> | 1 | 💰 户部 | 现金 | **5/10** | 偏紧 |
> | 2 | 💰 户部 | 负债 | 6分 | 可控 |
> | 3 | People (吏部) | 伙伴 | ８ | 可靠 |
> | 4 | 工部 | 身体 | - | 未评 |

行动项：
1. [ ] 询价 — 期限：2027年1月5日 — 负责：户部
2. [x] 量尺寸
3. Ask [[people/Landlord|the landlord]] — 兵部

## 审计
- 无
"""


def decided(vault, text, path=VAN):
    write(vault, {path: text})
    return past.at(open_workspace(vault), path)


def reviews(vault, day):
    found = open_workspace(vault).layout.threads(day, None)
    return [each for each in found if "decisions" in each.path]


@pytest.mark.parametrize(
    ("fields", "due"),
    [
        ({"review_date": "2026-04-08"}, date(2026, 4, 8)),
        ({"review_date": "2026-04-09"}, None),
        ({"Review Date": "2020/1/2", "Outcome": "TBD"}, date(2020, 1, 2)),
        ({"run": "a", "outcome": "tbd"}, date(2026, 4, 2)),
        ({"outcome": "tbd"}, None),
        ({"run": "a", "outcome": "good"}, None),
        ({"run": "a", "Outcome": '"Bad"'}, None),
        ({"run": "a", "outcome": "mixed"}, None),
        ({"run": "a", "_deleted": "true"}, None),
        ({"run": "a", "date": "9999-12-31"}, None),
        ({"question": "x" * 5000, "run": "a"}, date(2026, 4, 2)),
    ],
)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_review_is_a_thread_from_a_week_before_its_date(vault, fields, due, saved):
    write(vault, {VAN: saved(note("outcome: good\n", **fields))})
    assert [each.due for each in reviews(vault, date(2026, 4, 1))] == ([due] if due else [])


@pytest.mark.parametrize(
    "marks", [[], [".aethrom-version"], ["SOUL.md", "USER.md"], ["MEMORY.md", "cards/a.md"]]
)
def test_every_layout_has_reviews(tmp_path, marks):
    due = note(title="Van", review_date=ago(1))
    write(tmp_path / "v", dict.fromkeys(marks, "") | {"_meta/decisions/a.md": due})
    assert [each.title for each in reviews(tmp_path / "v", today())] == ["Review: Van"]


def test_a_projects_folder_that_leads_elsewhere_does_not_stop_the_list(tmp_path):
    write(tmp_path / "v", {"WORKING.md": ""})
    (tmp_path / "v/projects").symlink_to(tmp_path)
    assert reviews(tmp_path / "v", today()) == []


def test_an_ambiguous_review_date_is_reported_not_guessed(vault):
    write(vault, {VAN: note(review_date="01/02/2026")})
    [problem] = reviews(vault, today())
    assert isinstance(problem, Problem)
    assert "01/02/2026" in problem.reason


def test_resolving_a_review_invents_no_outcome_and_it_can_be_reopened(vault):
    workspace = decided(vault, note(title="Van", outcome="tbd", review_date=ago(1))).workspace
    assert "Skipped" in threads.toggle(workspace, threads.listed(workspace)[-1])
    assert (past.at(workspace, VAN).outcome, past.at(workspace, VAN).standing) == ("", "skipped")
    threads.toggle(workspace, threads.listed(workspace, resolved=True)[-1])
    assert threads.awaits_outcome(threads.listed(workspace)[-1])


def test_an_outcome_changes_only_its_fields_and_can_be_corrected_and_undone(vault):
    before = "\ufeff---\r\nStatus: 'considering' # mine\r\noutcome: tbd\r\nrun: a\r\n---\r\nText"
    decision = decided(vault, before)
    for _ in range(2):
        outcomes.record(decision, "good", "Paid off.\n# <b>")
    assert (vault / VAN).read_bytes().decode() == (
        "\ufeff---\r\nStatus: 'decided' # mine\r\noutcome: good\r\nrun: a\r\n"
        f"outcome_date: {today()}\r\n---\r\nText\r\n\r\n"
        f"> [!note] Outcome on {today()}: good\r\n> Paid off. \\# \\<b>"
    )
    assert reviews(vault, today()) == []

    outcomes.record(decision, "bad")
    assert (vault / VAN).read_text().endswith(f"Outcome on {today()}: bad")
    assert past.at(decision.workspace, VAN).outcome == "bad"
    for _ in range(2):
        changes.undo(decision.workspace, changes.find(decision.workspace, None))
    assert (vault / VAN).read_bytes().decode() == before


def test_a_reversed_decision_stays_reversed_and_an_outcome_can_be_taken_back(vault):
    decision = decided(vault, note(status="reversed", run="a", last_modified="2020-01-01"))
    outcomes.record(decision, "bad")
    with pytest.raises(UserError, match="has its outcome"):
        outcomes.review_on(decision, "30")
    outcomes.record(decision, "tbd")
    outcomes.review_on(decision, "+30")

    now = past.at(decision.workspace, VAN)
    assert (now.note.fields.word("status"), now.review) == ("reversed", today() + timedelta(30))
    assert now.note.fields.day("last_modified") == today()


@pytest.mark.parametrize("when", ["01/02/2030", "2020-01-01", "-3", "soon", "9" * 20])
def test_a_review_date_must_be_a_plain_day_to_come(vault, when):
    with pytest.raises(UsageError):
        outcomes.review_on(decided(vault, note(title="Van")), when)


def test_a_note_that_is_broken_or_gone_is_not_written(vault):
    decision = decided(vault, "---\na: b: c\n---\n")
    with pytest.raises(VaultError, match="left untouched"):
        outcomes.record(decision, "good")
    (vault / VAN).unlink()
    with pytest.raises(UserError, match="no longer there"):
        outcomes.record(decision, "good")
    assert not (vault / VAN).exists()


def test_a_skipped_review_comes_back_when_it_is_given_a_date(vault):
    decision = decided(vault, "")
    outcomes.skip(decision)
    assert past.at(decision.workspace, VAN).standing == "skipped"
    outcomes.review_on(decision, "0")
    assert [(each.due, each.resolved) for each in reviews(vault, today())] == [(today(), False)]


def test_a_decision_is_named_by_number_path_run_or_last(vault, monkeypatch):
    late, early = "_meta/decisions/2026-02-01-a.md", "_meta/decisions/2026-02-01-b.md"
    write(vault, {late: note(run="20260201-2-abcd2"), early: note(run="20260201-1-abcd1")})
    workspace = open_workspace(vault)
    monkeypatch.chdir(vault / "wiki")
    names = ("last", "2", "abcd1", "2026-01-02-VAN", VAN, f"../{VAN}")
    assert [past.find(workspace, it).path for it in names] == [late, early, early, VAN, VAN, VAN]
    for name in ("4", "0", "", "van"):
        with pytest.raises(UsageError, match="no decision"):
            past.find(workspace, name)


def test_a_note_by_life_os_gives_its_scores_and_items(vault):
    decision = decided(vault, note(LIFE_OS, score="6,5 / 10"))
    assert (decision.score, decision.scores) == (6.5, {"people": 8, "finance": 5.5})
    assert [(it.text, it.due) for it in tasks.items(decision)] == [
        ("询价", date(2027, 1, 5)),
        ("Ask the landlord", None),
    ]


def test_tables_of_costs_and_of_options_are_not_scores(vault):
    costs = "| Role | Calls |\n|---|---|\n| COO | 1 |\n| CFO | 2 |\n\n"
    options = "| Domain | A | B |\n|---|---|---|\n| CFO | 2 | 7 |\n"
    decision = decided(vault, costs + options)
    assert (decision.scores, tasks.items(decision)) == ({}, [])


@pytest.mark.parametrize("theme", themes())
def test_tables_are_found_under_any_themes_titles(vault, theme):
    title = themes()[theme].title
    rows = f"| {title('governance')} | 2 years | 4 | x |\n| {title('infra')} | y | 9 | z |\n"
    body = f"|?|?|?|?|\n|-|-|-|-|\n{rows}\n|?|?|?|\n|-|-|-|\n| Go | 7 days | {title('people')} |"
    decision = decided(vault, body)
    assert decision.scores == {"governance": 4, "infra": 9}
    assert [(it.text, it.deadline) for it in tasks.items(decision)] == [("Go", "7 days")]


async def test_our_own_note_and_failing_that_its_journal_give_the_same(runner, vault):
    run = await runner.decide(clarify=False)
    whole = past.find(runner.workspace, "last")
    assert (whole.scores, whole.review) == (run.scores, today() + timedelta(90))
    items = tasks.items(whole)
    assert items

    assert decided(vault, whole.note.body).scores == run.scores
    bare = decided(vault, note(run=run.id))
    assert (bare.scores, tasks.items(bare)) == (run.scores, items)


def test_accepted_items_become_tasks_once_in_one_change(vault):
    decision = decided(vault, note(ACTIONS, title="Van"))
    workspace, before, items = decision.workspace, contents(vault), tasks.items(decision)
    assert [it.text for it in items] == ["Ring the bank | <b> *now", "Talk at home"]

    bank, talk = map(workspace.tree.note, tasks.accept(decision, items))
    assert bank.path == "projects/shop/tasks/ring-the-bank-b-now.md"
    assert (bank.fields.text("due_date"), bank.fields.text("project")) == ("2027-01-15", "shop")
    assert "[[projects/shop/decisions/2026-01-02-van]]" in bank.body
    assert "due_date" not in talk.fields
    assert "Deadline: Two weeks" in talk.body
    assert tasks.accept(decision, items) == []
    assert [it.task for it in tasks.items(decision)] == [bank.path, talk.path]

    changes.undo(workspace, changes.find(workspace, None))
    assert contents(vault) == before


def test_a_task_is_still_known_once_retitled_and_archived(vault):
    moved = "archive/projects/shop/tasks/chat.md"
    other = note("[[2025-01-02-van]]", title="Ring the bank b now")
    write(vault, {moved: "> Talk at home\n\n[[2026-01-02-van]]", "_meta/tasks/other.md": other})
    assert [it.task for it in tasks.items(decided(vault, ACTIONS))] == [None, moved]


def test_a_private_decision_makes_private_tasks(vault):
    decision = decided(vault, note(ACTIONS, private="true"))
    paths = tasks.accept(decision, tasks.items(decision))
    assert [decision.workspace.privacy.hides_file(it) for it in paths] == [True, True]


@pytest.mark.parametrize(
    ("deadline", "is_date"),
    [
        *[("by 5 March 2027", True), ("Mar. 5th, 2027", True), ("Before 2027/3/5", True)],
        *[("5/3/2027", False), ("31 February 2027", False), ("March 2027", False)],
    ],
)
def test_only_a_real_date_is_a_due_date(deadline, is_date):
    assert tasks.ActionItem("", deadline, None).due == (date(2027, 3, 5) if is_date else None)


def charted(vault, *rows):
    for n, (outcome, score, finance) in enumerate(rows):
        text = note(outcome=outcome, score=score, scores=f"{{finance: {finance}}}")
        write(vault, {f"_meta/decisions/{n}.md": text})
    return chart(past.listed(open_workspace(vault)))


def test_the_chart_counts_and_passes_no_verdict_on_a_handful(vault):
    rows = [("good", 8, 9), ("good", 6.5, 9), ("bad", 3, 9), ("mixed", 5, 5), ("good", "", "")]
    lines = charted(vault, *rows).told(themes()["en-csuite"]).split("\n")
    assert lines[:11] == [
        "3 of 6 decisions charted.",
        "Mean score 7.2 before good outcomes, 3.0 before bad.",
        "",
        "Overall score       1   2   3   4   5   6   7   8   9  10     n",
        "+ good              .   .   .   .   .   .   1   1   .   .     2",
        "o neutral           .   .   .   .   .   .   .   .   .   .     0",
        "x bad               .   .   1   .   .   .   .   .   .   .     1",
        "",
        "Mean score (n)   1   3   5   7    10    n  + good     o neutral  x bad",
        "Overall          ....x.......+......    3  7.2 (2)    -          3.0 (1)",
        "CHRO             ...................    0  -          -          -",
    ]
    assert "CFO              ................*..    3  9.0 (2)    -          9.0 (1)" in lines
    assert lines[-2:] == [
        "Too few to judge, with under 5 good or 5 bad outcomes: all of them.",
        "Left out, for having no score or an outcome in other words: 2 decisions.",
    ]


@pytest.mark.parametrize(
    ("good", "bad", "verdict"),
    [
        ([8, 8, 9, 7, 8], [3, 4, 4, 5, 3], "higher-before-good"),
        ([3, 4, 4, 5, 3], [8, 8, 9, 7, 8], "higher-before-bad"),
        ([10, 2, 9, 4, 10], [1, 9, 2, 8, 5], "unclear"),
        ([6] * 5, [6] * 5, "unclear"),
        ([9] * 9, [2] * 4, "too-few"),
    ],
)
def test_a_verdict_needs_enough_outcomes_and_a_gap_beyond_the_noise(vault, good, bad, verdict):
    rows = [("good", 5, it) for it in good] + [("bad", 5, it) for it in bad]
    assert {it.name: it.verdict for it in charted(vault, *rows).records}["finance"] == verdict


def test_wide_characters_keep_the_charts_columns(vault):
    told = charted(vault, ("good", 8, 1)).told(themes()["zh-classical"])
    assert "\n户部             +.................." in told
