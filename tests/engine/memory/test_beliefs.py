import shutil
from datetime import date, timedelta

import pytest
from msgspec.structs import replace

from engine.memory import context
from engine.memory.claims import BELIEFS, STAGED, Belief, Sighting
from engine.memory.facts.beliefs import confidence as holding
from engine.memory.facts.beliefs import conflicts, progress
from engine.memory.facts.beliefs.prompting import for_turn, in_prompt
from engine.memory.occasion import Occasion
from engine.rules import amendments
from engine.rules.approvals.queue import Approvals
from engine.status.views import beliefs as desk
from engine.workspace.errors import UserError
from engine.workspace.workspace import open_workspace
from tests import STORED_FORMATS
from tests.support.harness import InProcess, configure, contents, write
from tests.support.reflecting import noticed, run_job, say, waiting

DAY = date(2026, 3, 1)
TURN = Occasion("Hello", None, "c", "r")
STORED = STORED_FORMATS / "beliefs-1"


def belief(text, source="explicit", confidence=0.8, runs=("r1",), **fields):
    evidence = tuple(Sighting(run, DAY, text) for run in runs)
    return Belief(
        id=text, text=text, source=source, confidence=confidence, evidence=evidence, **fields
    )


def told(workspace):
    found = context.gather(workspace, TURN)
    return "\n".join(each.text for each in found if each.label == "beliefs")


async def reflect(runner, server, said, *found, relation="compatible"):
    say(runner.workspace, *said)
    server.overrides["retrospective"] = {"beliefs": list(found)}
    server.overrides["auditor"] = {"relations": [{"pair": 1, "relation": relation}]}
    step = await run_job(runner)
    assert step.status == "done", step.headline
    return BELIEFS.read(runner.workspace)


async def test_an_explicit_belief_is_their_whole_sentence_and_an_unquoted_one_is_nothing(
    runner, server
):
    said = ["Well. I do not like early meetings.", "Can we start at eleven?"]
    found = noticed("like early meetings"), noticed("I adore spreadsheets")
    asked = noticed("Can we start at eleven?") | {"belief": "I start work late."}
    held = await reflect(runner, server, said, *found, asked)
    assert [(each.text, each.source, each.confidence) for each in held] == [
        ("I do not like early meetings.", "explicit", 0.8),
        ("I start work late.", "inferred", 0.5),
    ]
    assert told(runner.workspace).index("I do not like") < told(runner.workspace).index("I start")


async def test_a_message_is_paid_for_once_and_an_idle_reflection_asks_nothing(runner, server):
    await reflect(runner, server, ["I cycle to work."], noticed("I cycle to work."))
    server.requests.clear()
    assert len((await reflect(runner, server, []))[0].evidence) == 1
    assert server.requests == []


async def test_what_they_asked_to_have_remembered_is_left_to_its_card(runner, server):
    assert await reflect(runner, server, ["Remember this: I cycle."], noticed("I cycle.")) == []


async def test_a_failed_call_fails_the_job_keeps_what_was_staged_and_is_asked_again(runner, server):
    say(runner.workspace, "I prefer the train.")
    server.faults["retrospective"] = 400
    assert (await run_job(runner)).status == "failed"
    assert len(STAGED.read(runner.workspace)) == 1
    server.faults.clear()
    assert len(await reflect(runner, server, [], noticed("I prefer the train."))) == 1


async def test_an_inference_never_overrules_what_they_said(runner, server):
    said = ["I enjoy running.", *["I skipped the run again."] * 4]
    found = noticed("I enjoy running."), noticed("I skipped the run", "I find running a chore.")
    stated, inferred = await reflect(runner, server, said, *found, relation="conflict")
    assert (stated.confidence, inferred.confidence, inferred.status) == (0.8, 0.65, "confirmed")
    assert "chore" not in told(runner.workspace)
    assert waiting(runner.workspace) == []
    assert (await reflect(runner, server, [], relation="conflict"))[1].confidence == 0.65


@pytest.mark.parametrize(("answer", "stands"), [("accept", False), ("decline", True)])
async def test_two_things_they_said_both_stand_until_they_choose(runner, server, answer, stands):
    said = ["I like early meetings.", "I do not like early meetings."]
    # Not even the judge can merge these.
    held = await reflect(runner, server, said, *map(noticed, said), relation="same")
    assert [each.confidence for each in held] == [0.8, 0.8]
    (proposal,) = waiting(runner.workspace)
    getattr(Approvals(runner.workspace), answer)(proposal)
    held = await reflect(runner, server, [], relation="conflict")
    assert [each.stands for each in held] == [stands, True]
    assert waiting(runner.workspace) == []


async def test_dropping_one_side_of_a_conflict_withdraws_the_question(runner, server):
    said = ["I live in Leeds.", "I live in York."]
    held = await reflect(runner, server, said, *map(noticed, said), relation="conflict")
    desk.drop(runner.workspace, desk.find(runner.workspace, held[1].id))
    assert waiting(runner.workspace) == []
    assert "York" not in told(runner.workspace)
    assert [each.status for each in STAGED.read(runner.workspace)] == ["staged", "dropped"]


async def test_private_beliefs_reach_no_model(vault, server):
    runner = InProcess(vault)
    await reflect(runner, server, ["I keep belief-canary."], noticed("I keep belief-canary."))
    configure('private = ["_meta/beliefs"]')
    server.requests.clear()
    await reflect(runner, server, ["I keep bees."], noticed("I keep bees."))
    assert server.requests
    assert not any("belief-canary" in each.text for each in server.requests)


def test_three_sightings_confirm_and_a_paraphrase_keeps_their_words():
    stated = belief("I like tea.", runs=("r1",))
    guess = belief("I am a tea drinker.", "inferred", 0.5, ("r2",))
    (both,) = conflicts.settled([guess, stated], [((guess, stated), "same")])
    assert (both.text, both.confidence, both.status) == ("I like tea.", 0.9, "active")
    (third,) = holding.learned([both], [belief("I like tea", runs=("r3",))])
    assert (third.confidence, third.status) == (1, "confirmed")


def test_a_dropped_belief_returns_only_if_they_say_it_again():
    dropped = belief("I like tea.", status="dropped")
    assert holding.learned([dropped], [belief("I like tea.", "inferred", runs=("r2",))]) == [
        dropped
    ]
    assert holding.learned([dropped], [belief("I like tea.")]) == [dropped]
    assert holding.learned([dropped], [belief("I like tea.", runs=("r2",))])[0].stands


@pytest.mark.parametrize(
    ("days", "before", "after", "status"),
    [(13, 0.5, 0.5, "active"), (14, 0.4, 0.35, "active"), (14, 0.35, 0.3, "decayed")],
)
def test_an_idle_belief_fades_once_a_day(days, before, after, status):
    today, idle = DAY + timedelta(days), belief("I like tea.", confidence=before)
    faded = holding.faded(holding.faded(idle, today), today)
    assert (faded.confidence, faded.status) == (after, status)
    assert holding.faded(replace(idle, status="confirmed"), today).confidence == before


def test_between_inferences_less_evidence_loses_then_age_and_never_below_the_floor():
    old, new = belief("a", "inferred", 0.2, ("r1",)), belief("b", "inferred", 0.5, ("r2",))
    assert [it.confidence for it in conflicts.settled([old, new], [((new, old), "conflict")])] == [
        0.1,
        0.5,
    ]
    assert holding.weaker_first(belief("c", "inferred", runs=("r0", "r1")), new)[0] is new


def test_ten_are_told_from_a_confidence_of_a_half():
    assert len(in_prompt([belief(f"I like {n}.") for n in range(11)])) == 10
    edge = [belief("a", confidence=0.5), belief("b", confidence=0.49)]
    assert in_prompt(edge) == edge[:1]
    assert len(in_prompt([belief(letter * 490) for letter in "abc"])) == 2


def test_what_was_just_said_is_listed_without_a_write_and_a_dropped_fact_stays_dropped(vault):
    workspace = open_workspace(vault)
    say(workspace, "I prefer the train.")
    before = contents(vault)
    (shown,) = desk.listed(workspace)
    assert contents(vault) == before
    desk.drop(workspace, shown)
    say(workspace, "I prefer the train.")
    assert [each.status for each in desk.listed(workspace)] == ["dropped"]


@pytest.fixture
def stored(tmp_path):
    workspace = open_workspace(shutil.copytree(STORED / "vault", tmp_path / "stored"))
    shutil.copytree(STORED / "state", workspace.state)
    return workspace


def test_the_first_format_opens(stored):
    assert [each.type for each in STAGED.read(stored)] == ["preference"]
    assert "I prefer the night train." in told(stored)
    assert progress.read(stored).noticed
    (amendment,), _ = amendments.read(stored)
    amendments.roll_back(stored, amendment.id)
    assert stored.tree.read("USER.md") == b"# User\n"


def test_a_file_saved_on_windows_reads_alike_and_keeps_its_line_ends(stored):
    (clean,) = BELIEFS.read(stored)
    saved = b"\xef\xbb\xbf\r\n" + stored.tree.read(BELIEFS.path).replace(b"\n", b" \r\n")
    write(stored.tree.root, {BELIEFS.path: saved})
    assert BELIEFS.read(stored) == [clean]
    desk.confirm(stored, desk.find(stored, clean.id))
    assert stored.tree.read(BELIEFS.path).endswith(b"\r\n")
    assert BELIEFS.read(stored)[0].confidence == 1


@pytest.mark.parametrize(
    ("line", "said"), [("<<<<<<< HEAD", "Line 2 of"), ('{"format": 2}', "format 2")]
)
def test_a_line_that_cannot_be_read_is_named_and_blocks_no_turn(stored, line, said):
    write(stored.tree.root, {BELIEFS.path: stored.tree.read(BELIEFS.path) + line.encode()})
    with pytest.raises(UserError, match=said):
        desk.listed(stored)
    assert for_turn(stored, TURN) == ()
