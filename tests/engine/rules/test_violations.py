"""Violations: logged by code, once each, in the log's own shape; then resolved and counted."""

import pytest

from engine.rules import violations_log
from engine.status.views import guards
from engine.upkeep.session.coverage import close_session
from engine.workspace.guards.violations import Breach, log_violation
from engine.workspace.workspace import open_workspace
from tests.support.harness import ago, today, write
from vault.errors import ChangedError
from vault.layouts import layout_of
from vault.layouts.base import VIOLATIONS
from vault.violations import ladder

SIX = "| 2026-03-02T18:10+09:00 | adjourn | C | P0 | a | b | partial (see notes) |"
SEVEN = "| 2026-03-02T18:10:07+09:00 | CLASS_C | high | archiver | missing_phases=3 | stop | open |"


@pytest.fixture
def workspace(vault):
    (vault / VIOLATIONS).unlink()
    return open_workspace(vault)


def rows(workspace):
    found, problems = violations_log.read(workspace)
    assert problems == []
    return found


def put(workspace, text):
    write(workspace.tree.root, {VIOLATIONS: text})


@pytest.mark.parametrize(("last", "severity"), [(SIX, "P0"), (SEVEN, "critical")])
def test_a_row_takes_the_shape_and_line_ends_of_the_log(workspace, last, severity):
    put(workspace, before := f"\ufeff# Log\r\n\r\n{last}\r\n")
    assert log_violation(workspace, Breach.INVENTED, "router", "a|b\n" + "長" * 99)
    text, row = workspace.tree.read(VIOLATIONS).decode(), rows(workspace)[1]
    assert text == f"{before}{row.row}\r\n"
    assert (row.severity, row.source, row.detail) == (severity, "router", "a/b " + "長" * 65)


def test_each_breach_reads_back_with_its_own_meaning_and_only_once(workspace):
    for breach in Breach:
        assert log_violation(workspace, breach, "job", breach.name)
    violations_log.mark(workspace, rows(workspace)[0], "resolved")
    assert not any(log_violation(workspace, each, "job", each.name) for each in Breach)
    assert [each.meaning.split()[1] for each in rows(workspace)] == [
        *("fact", "were", "placeholder", "write", "denied", "secret")
    ]
    assert workspace.history.entries() == []


def test_logging_does_not_change_a_vaults_layout(tmp_path):
    write(tmp_path / "plain", {"projects/a.md": "a"})
    log_violation(workspace := open_workspace(tmp_path / "plain"), Breach.INVENTED, "job", "n=1")
    assert layout_of(workspace.tree).name == "plain Markdown"


def test_resolving_changes_one_word(workspace):
    put(workspace, f"{SIX}\r\n{SEVEN}\r\n{SEVEN}")
    first, _, third = rows(workspace)
    for each in (first, third):
        violations_log.mark(workspace, each, "resolved")
    expected = [SIX.replace("partial", "true"), SEVEN, SEVEN.replace("open", "resolved")]
    assert workspace.tree.read(VIOLATIONS).decode() == "\r\n".join(expected)
    with pytest.raises(ChangedError):
        violations_log.mark(workspace, first, "open")


@pytest.mark.parametrize(
    ("ages", "rung"),
    [
        ([0, 1, 30], "none"),
        ([0, 1, 29], "reminder"),
        ([1] * 4, "reminder"),
        ([1] * 5, "watch"),
        ([40] * 9 + [90], "none"),
        ([40] * 9 + [89], "patrol"),
    ],
)
def test_the_ladder_and_the_trend(workspace, ages, rung):
    put(workspace, "".join(f"| {ago(age)} | end | C | P0 | x | true |\n" for age in ages))
    assert [each.rung for each in ladder(rows(workspace), today())] == [rung]
    days = violations_log.trend(rows(workspace), today())
    assert days == [ages.count(age) for age in range(89, -1, -1)]


def test_only_old_resolved_rows_are_archived(workspace):
    old = SEVEN.replace("2026", "2020").replace("open", "resolved")
    kept = f"{SIX.replace('2026', '2020')}\n| {ago(89)} | end | C | P0 | x | true |\n"
    put(workspace, f"{old}\n{kept}")
    assert violations_log.archive(workspace) == "Archived 1 violation."
    assert workspace.tree.note(VIOLATIONS).text == kept
    assert old in workspace.tree.note("_meta/compliance/archive/2020-Q1.md").text


async def test_an_invented_note_is_logged_by_count_and_named_in_the_evidence(
    workspace, runner, server
):
    report = "See [[Winter|it]], [[Made up]] and `wiki/ghost.md`.\nprojects/shop/index.md is real."
    server.overrides["router"] = {"route": "answer", "report": report}
    run = await runner.say("Hello")
    (row,) = rows(workspace)
    assert (row.letter, row.source) == ("B", "router")
    assert row.detail == f"missing_notes=2 step=triage run={run.id}"
    assert "Made up, wiki/ghost.md" in [it.text for it in guards.of_violation(workspace, row)]


async def test_what_is_no_citation_is_no_violation(workspace, runner, server):
    report = "You have no [[Ovens]]. Write `[[a]]` in todo.md. https://a.example/docs/b.md TBD"
    server.overrides["router"] = {"route": "answer", "report": report}
    await runner.say("Is there an [[ovens]] note?")
    assert rows(workspace) == []


@pytest.mark.parametrize(("asked", "logged"), [("Move?", ["D"]), ("Move on {start_date}?", [])])
async def test_a_models_own_placeholder_in_a_record_is_logged(
    workspace, runner, server, asked, logged
):
    server.overrides["planner"] = server.overrides["finance"] = {"report": "Go on {start_date}."}
    run = await runner.decide(asked)
    assert sorted({each.letter for each in rows(workspace)}) == logged
    assert all(each.note == run.end.path for each in rows(workspace))


async def test_a_record_filed_without_a_phase_is_logged_once(workspace, runner, server):
    server.faults["auditor"] = 400
    run = await runner.decide()
    await runner.settled(runner.resume(run.id))
    assert [each.detail for each in rows(workspace)] == [f"missing_phases=audit run={run.id}"]


@pytest.mark.parametrize("fault", [None, 400])
async def test_a_close_is_logged_only_if_it_lacks_a_phase(workspace, runner, server, fault):
    await runner.decide()
    lists = ("candidates", "methods_used", "new_methods", "concepts")
    server.overrides["archiver"] = {name: [] for name in lists}
    server.faults["archiver"] = fault
    await runner.settled(*close_session(runner))
    assert [(it.letter, it.source) for it in rows(workspace)] == [("C", "archiver")] * bool(fault)
