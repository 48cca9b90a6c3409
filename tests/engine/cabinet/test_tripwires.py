"""A decision's tripwires, from being set to being counted."""

import json
import shutil

import pytest

from engine.cabinet.decisions import decision as past
from engine.cabinet.decisions import tripwires
from engine.cabinet.decisions.chart import chart
from engine.cabinet.decisions.outcomes import record
from engine.workspace import threads
from engine.workspace.workspace import open_workspace
from tests import STORED_FORMATS
from tests.support.harness import ago, cli, note, write
from tests.support.money import imported, table


def sign(words, days, probability=30, cash_below=0):
    return {
        "sign": words,
        "by": str(ago(-days)),
        "probability": probability,
        "cash_below": cash_below,
    }


def kept(workspace):
    return [(it.title, it.due) for it in threads.listed(workspace) if threads.is_tripwire(it)]


async def test_only_those_that_are_kept_become_threads_and_they_outlive_the_review(
    runner, server, vault
):
    signs = [
        sign("Fewer than ten *regulars*", 60),
        sign("Too late to check", -1),
        sign("No lease", 90, 10),
    ]
    server.overrides["final"] = {"tripwires": signs}
    run, workspace = await runner.decide(), runner.workspace
    assert "It sets 2 tripwires" in run.report.summary
    assert kept(workspace) == []
    done = cli("--vault", vault, "decisions", "tripwires", "last", "keep", "1", "--json")
    assert [(it["probability"], it["state"]) for it in json.loads(done.stdout)] == [
        (0.3, "kept"),
        (0.1, "offered"),
    ]
    assert "only in the console" in done.stderr
    record(past.find(workspace, "last"), "good")
    assert kept(workspace) == [("Fewer than ten *regulars*", ago(-60))]
    assert cli("--vault", vault, "decisions", "tripwires", "last", "happened").returncode == 2
    cli("--vault", vault, "decisions", "tripwires", "last", "happened", "1")
    assert kept(workspace) == []
    told = chart(past.listed(workspace)).told(workspace.theme)
    assert "1 tripwire answered: 0.3 were expected to happen, and 1 did. Brier score 0.49" in told


def decided(lines, **fields):
    return note(
        "# Shop\n\n" + "\n".join(lines) + "\n",
        type="decision",
        title="Shop",
        date=ago(90),
        tripwires="kept",
        **fields,
    )


@pytest.mark.parametrize(
    ("limit", "last", "state"), [(900, 1, "happened"), (700, 1, "did-not-happen"), (900, 6, "kept")]
)
def test_one_on_the_cash_is_answered_by_code_for_its_own_day(vault, limit, last, state):
    line = f"- {ago(5)} · 20% · Cash is low [cash_below:: {limit} EUR] [tripwire:: kept]"
    write(vault, {"_meta/decisions/shop.md": decided([line])})
    workspace = open_workspace(vault)
    imported(workspace, table([(ago(9), "A", "-200"), (ago(last), "B", "-700")], 1000))
    tripwires.check_balances(workspace)
    assert [it.state for it in tripwires.of(past.at(workspace, "_meta/decisions/shop.md"))] == [
        state
    ]


@pytest.mark.parametrize("count", [9, 10])
async def test_their_record_is_shown_once_there_is_enough(runner, server, vault, count):
    tasks = "".join(
        f"- [x] Job {n} 📅 {ago(20)} ✅ {ago(20 - 4 * (n % 2))}\n" for n in range(count)
    )
    answers = [f"- {ago(5)} · 20% · Sign {n} [tripwire:: happened]" for n in range(count)]
    hidden = {
        "secret.md": note(tasks, private="true"),
        "_meta/decisions/b.md": decided(answers, private="true"),
    }
    write(vault, {"jobs.md": tasks, "_meta/decisions/a.md": decided(answers)} | hidden)
    await runner.decide()
    (request,) = (it for it in server.asked("domain") if it.role == "execution")
    told = (
        "last 10 dated tasks, 5 were finished late, by a median of 4 days",
        "2 were expected and 10 happened",
    )
    assert [it in str(request.body) for it in told] == [count == 10] * 2


def test_stored_tripwires_open(tmp_path):
    workspace = open_workspace(shutil.copytree(STORED_FORMATS / "tripwires-1", tmp_path / "v"))
    found = tripwires.of(past.find(workspace, "last"))
    assert [(it.chance, it.cash_below, it.state) for it in found] == [
        (20, 900, "kept"),
        (40, None, "happened"),
        (5, None, "offered"),
    ]
