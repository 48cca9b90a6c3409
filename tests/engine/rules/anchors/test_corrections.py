import time

import pytest
import time_machine

from engine.cabinet.oversight import corrections, history
from engine.cabinet.oversight.history import DAY, QUIET_DAYS
from engine.rules import anchors, ledger
from engine.rules.approvals.queue import Approvals
from engine.runs.turns import answer_of
from engine.workspace.errors import UserError
from tests.support.harness import configure
from vault.cards import cards

REASON = "The Harbour ferry stopped running in March"


@pytest.fixture
def wrong(runner, anchor):
    async def mark(*reasons):
        run = await runner.say("Any plans?")
        return [corrections.mark_wrong(runner.workspace, run, it) for it in reasons][-1]

    return mark


async def test_the_reviewer_gets_a_correction_that_only_the_draft_calls_up(runner, server, wrong):
    await wrong(REASON)
    await runner.say("How do I get across?")
    assert not server.asked("reviewer")
    server.overrides["triage"]["report"] = "Take the Harbour ferry."
    server.overrides["reviewer"] |= {"action": "soften", "instead": "Take the bridge."}
    run = await runner.say("How do I get across?")
    assert REASON in server.asked("reviewer")[0].text
    assert answer_of(run) == "Take the bridge."
    assert "softened" in run.tools[-1].told


async def test_a_correction_that_was_seen_or_is_private_is_not_passed_on(runner, wrong):
    await wrong(REASON)
    [found] = corrections.bearing_on(runner.workspace, "the Harbour ferry", without=())
    assert not corrections.bearing_on(runner.workspace, "the Harbour ferry", without=[found.source])
    card = runner.workspace.tree.locate(found.source)
    card.write_text(card.read_text().replace("---\n", "---\nprivate: true\n", 1))
    assert not corrections.bearing_on(runner.workspace, "the Harbour ferry", without=())


@pytest.mark.parametrize(
    ("action", "risk", "shown"),
    [
        ("approve", 3, "router-work"),
        ("approve", 4, "I am not sure"),
        ("soften", 6, "I am not sure"),
        ("ask", 6, "in its place"),
        ("soften", 7, "I will not answer"),
        ("abstain", 0, "I will not answer"),
    ],
)
async def test_risk_only_makes_the_ruling_more_cautious(
    runner, server, anchor, action, risk, shown
):
    anchor()
    server.overrides["reviewer"] |= {"action": action, "risk": risk, "instead": "in its place"}
    run = await runner.say("What now?")
    assert answer_of(run).startswith(shown)
    assert ("router-work" in runner.store.path(run.id).read_text()) is (shown == "router-work")


async def test_an_express_answer_is_read_again_too(runner, server, anchor):
    anchor()
    server.overrides["reviewer"]["action"] = "abstain"
    assert answer_of(await runner.say("Tax?", quick=True)).startswith("I will not answer")


@pytest.mark.parametrize("fault", ["fails", "crosses"])
async def test_with_no_sound_review_there_is_no_answer(runner, server, anchor, fault):
    anchor(phrases=("loan",))
    server.overrides["reviewer"] |= {
        "action": "soften",
        "instead": "" if fault == "fails" else "loan",
    }
    run = await runner.say("What now?")
    assert run.status == "failed"
    assert "router-work" not in runner.store.path(run.id).read_text()


async def test_the_fifth_alike_proposes_one_anchor_which_waits_for_a_yes(runner, wrong):
    workspace, queue = runner.workspace, Approvals(runner.workspace)
    await wrong(*(f"Stop suggesting loans{end}" for end in ("", " please", " to me", "")), REASON)
    assert len(queue) == 0
    assert "5 alike" in await wrong("Stop suggesting bank loans")
    await wrong("Stop suggesting loans")
    [proposal], _ = queue.read()
    assert anchors.trusted(workspace) == ()
    assert '+text = "Stop suggesting loans"' in proposal.edits[0].diff(workspace)
    queue.accept(proposal)
    assert [it.text for it in anchors.trusted(workspace)] == ["Stop suggesting loans"]
    assert history.story(workspace, "loans")[0].reason == "You made this correction 5 times."
    assert (history.health(workspace).repaired, len(queue)) == (1, 0)


async def test_a_private_card_words_no_anchor(runner, wrong):
    configure('private = ["_meta/cards"]')
    runner.__init__(runner.workspace.tree.root)
    await wrong(*[REASON] * 5)
    assert len(Approvals(runner.workspace)) == 0


async def test_deleting_the_card_leaves_none_of_its_words_in_the_ledger(runner, wrong):
    await wrong(REASON)
    assert history.story(runner.workspace, "ferry")[0].line == REASON
    runner.workspace.tree.locate(cards(runner.workspace.layout)[0].path).unlink()
    assert not history.story(runner.workspace, "ferry")
    assert "ferry" not in ledger.ledger_file(runner.workspace).read_text()


async def test_health_counts_repeats_and_the_time_until_they_stopped(runner, wrong):
    run, start = await runner.say("Any plans?"), time.time()
    for day, reason in ((0, REASON), (1, "Be brief"), (3, REASON), (3, "No puns")):
        with time_machine.travel(start + day * DAY, tick=False):
            corrections.mark_wrong(runner.workspace, run, reason)
    with time_machine.travel(start + (3 + QUIET_DAYS) * DAY - 60):
        early = history.health(runner.workspace)
    with time_machine.travel(start + (3 + QUIET_DAYS) * DAY + 60):
        late = history.health(runner.workspace)
    assert (early.repeat_rate, early.unrepaired, early.days_to_repair) == (0.25, 1, None)
    assert late.days_to_repair == pytest.approx(3)


@pytest.mark.parametrize(
    ("again", "repeats"), [("Your answers are too long", 1), ("The answer is wrong", 0)]
)
async def test_a_repeat_shares_the_point_and_not_just_the_filler(runner, wrong, again, repeats):
    await wrong("The answer is too long", again)
    assert history.health(runner.workspace).repeats == repeats


def test_with_no_answer_there_is_nothing_to_mark():
    with pytest.raises(UserError, match="no answer"):
        corrections.answered([])
