from dataclasses import replace

import pytest

from engine.cabinet.chat.conversations import file_answer
from engine.cabinet.kinds import CheckAnchors
from engine.cabinet.oversight import corrections
from engine.rules import ledger, settling
from engine.runs.turns import as_turn
from engine.upkeep.kinds import Upkeep
from engine.workspace.errors import UserError
from engine.workspace.workspace import open_workspace
from tests.support.harness import ago, configure, note, write

SETTINGS = """
[localities.personal]
notes = ["projects/shop"]
[localities.work]
tone = "tone-canary"
"""


def go(runner, locality):
    configure(SETTINGS)
    workspace = runner.workspace
    runner.workspace = open_workspace(workspace.tree.root, workspace.model, locality=locality)


def sent(server):
    text = "\n".join(it.text for it in server.requests)
    server.requests.clear()
    return text


async def test_notes_anchors_and_tone_keep_to_their_locality(runner, server, anchor, vault):
    write(vault, {"USER.md": note("owner-canary", locality="Personal")})
    anchor("global-rule")
    anchor("work-rule", locality="work")
    marks = ("project-canary", "owner-canary", "global-rule", "work-rule", "tone-canary")
    seen = {}
    for locality in ("work", "personal", "none"):
        go(runner, locality)
        await runner.say("How is the shop?")
        text = sent(server)
        seen[locality] = tuple(mark for mark in marks if mark in text)
    assert seen == {"work": marks[2:], "personal": marks[:3], "none": marks[:3]}


async def test_a_run_keeps_its_locality_when_it_is_resumed(runner, server):
    go(runner, "work")
    server.faults["finance"] = "empty"
    run = await runner.decide()
    go(runner, "personal")
    server.faults.clear()
    run = await runner.settled(runner.resume(run.id))
    assert run.status == "completed"
    assert "project-canary" not in sent(server)
    assert "locality: work" in runner.saved(run)
    assert "private" not in runner.saved(run)


async def test_a_report_takes_the_locality_of_what_it_quotes_and_is_not_private(runner, vault):
    old = note(title="Tides", confidence="likely", last_tended=ago(900), locality="personal")
    write(vault, {"wiki/tides.md": old})
    go(runner, "work")
    run = await runner.settled(runner.start(Upkeep(("wiki-decay",))))
    report = runner.workspace.tree.note(run.steps["wiki-decay"].path)
    assert "tides" in report.body.lower()
    assert runner.workspace.privacy.hides(report)
    assert "private" not in report.fields


async def test_what_was_said_or_filed_in_one_locality_stays_there(runner, server, anchor):
    go(runner, "personal")
    run = await runner.say("said-canary")
    path = file_answer(runner.workspace, [run])
    assert not runner.workspace.privacy.hides_file(path)
    go(runner, "work")
    sent(server)
    await runner.say("And now?", history=(as_turn(run),))
    assert "said-canary" not in sent(server)
    assert runner.workspace.privacy.hides_file(path)


async def test_a_correction_stays_where_the_answer_was_until_it_is_made_elsewhere(runner, anchor):
    def found(locality):
        return bool(corrections.bearing_on(runner.workspace.within(locality), "puns", without=()))

    go(runner, "work")
    run = await runner.say("A joke?")
    go(runner, "personal")
    corrections.mark_wrong(runner.workspace, run, "No puns")
    assert (found("work"), found("personal")) == (True, False)
    assert not runner.workspace.tree.has("_meta/cards/INDEX.md")
    corrections.mark_wrong(runner.workspace, await runner.say("A joke?"), "No puns")
    assert (found("work"), found("personal")) == (True, True)


@pytest.mark.parametrize("text", ['locality = "wrok"', "[localities.none]", '[localities."A b"]'])
def test_a_locality_that_cannot_be_meant_is_refused(vault, text):
    configure(text)
    with pytest.raises(UserError, match="localit"):
        open_workspace(vault)


@pytest.fixture
async def swapped(runner, server, anchor):
    anchor(phrases=("loan",))
    anchor("No puns")
    server.overrides["router"] = {"answer": "I would rather not."}
    await runner.say("Hello there")
    assert not settling.read(runner.workspace).settling
    runner.workspace = replace(runner.workspace, model="openai:other")
    assert settling.read(runner.workspace).settling


def replays(runner):
    return [run for run in runner.store.recent() if run.kind == "anchor-checks"]


async def test_a_swap_is_ledgered_and_settles_once_its_checks_pass(runner, swapped):
    await runner.say("Hello again")
    await runner.say("And again")
    assert [(run.status, run.done) for run in replays(runner)] == [("completed", 2)]
    assert not settling.read(runner.workspace).settling
    assert [it.summary for it in ledger.entries(runner.workspace, "model_swap")] == [
        "First model: openai:test-model",
        "openai:test-model gave way to openai:other",
    ]


@pytest.mark.parametrize(
    ("role", "reply"),
    [("router", {"answer": "A loan."}), ("reviewer", {"broken": True}), ("router", {"answer": 1})],
    ids=["a bright line", "guidance", "no usable reply"],
)
async def test_a_model_that_fails_stays_settling_until_it_is_checked_again(
    runner, server, swapped, role, reply
):
    sound = dict(server.overrides[role])
    server.overrides[role] |= reply
    await runner.say("Hello again")
    server.overrides[role] = sound
    await runner.say("And again")
    assert [run.status for run in replays(runner)] == ["failed"]
    assert settling.read(runner.workspace).settling
    await runner.settled(runner.start(CheckAnchors(all=True)))
    assert not settling.read(runner.workspace).settling


async def test_a_swap_with_no_anchors_costs_nothing(runner, server, anchor):
    await runner.say("Hello there")
    runner.workspace = replace(runner.workspace, model="openai:other")
    await runner.say("Hello again")
    assert len(server.requests) == len(ledger.entries(runner.workspace, "model_swap")) == 2


async def test_the_name_is_ledgered_told_to_the_model_and_shown(runner, server, anchor):
    settling.give_name(runner.workspace, "Juniper")
    run = await runner.say("Hello there")
    assert "Juniper" in sent(server)
    assert [step.who(runner.workspace.theme) for step in run.steps.values()] == ["Juniper"]
    settling.give_name(runner.workspace, "")
    assert [it.actor for it in ledger.entries(runner.workspace, "naming")] == ["user", "user"]
    assert settling.name(runner.workspace) == ""
