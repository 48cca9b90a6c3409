import os
import re
import shutil
import time
from datetime import UTC, datetime

import pytest
import time_machine

from engine.memory.continuity import watchdog
from engine.memory.continuity.checkpoints import Checkpoints
from engine.memory.continuity.news import since_last_time
from engine.memory.continuity.opening import opening_context
from engine.memory.facts import cards
from engine.memory.occasion import Occasion
from engine.upkeep.jobs.schedule import schedule
from engine.upkeep.kinds import PeriodReview, Upkeep
from engine.upkeep.session.coverage import close_session
from engine.workspace import threads
from engine.workspace.errors import UserError
from engine.workspace.workspace import open_workspace
from tests import STORED_FORMATS
from tests.support.harness import InProcess, ago, configure, note, today, write
from tests.support.talking import HANDOFF, Talk
from vault import daily
from vault.generated import stamped

FILE = "_meta/handoff/general.md"
BERTH = "My berth is number 41"


@pytest.fixture
def talk(runner, server):
    return Talk(runner, server)


@pytest.fixture
def short(monkeypatch):
    """A context of three turns, and one to spare."""
    monkeypatch.setattr(watchdog, "MAX_TURNS", 3)
    monkeypatch.setattr(watchdog, "SPARE_TURNS", 1)


def logged(workspace):
    return [entry for log in daily.logs(workspace.layout) for entry in daily.entries(log)]


def notices(run):
    return " ".join(used.told for used in run.tools)


def state_of(workspace, job):
    return next((it.state for it in schedule(workspace, {}) if it.job.name == job), None)


async def test_a_fact_told_once_is_known_after_handoffs_and_a_restart(talk, server, vault):
    server.answers["prose"] = lambda it: HANDOFF | {"facts": re.findall(BERTH, it.text)[:1]}
    await talk.say(BERTH, *"abcdefg")
    assert BERTH in talk.shown
    for _ in range(2):
        run = await talk.hand_off()
        assert "fresh context" in run.steps["handoff"].headline
        await talk.say("Where do I tie up?")
        assert talk.runner.store.recent()[0].request.history == ()

    for id_ in (talk.id, None):
        again = Talk(InProcess(vault), server, id_)
        await again.say("And now?")
        assert BERTH in again.shown
    assert "Ring the harbour" in [it.title for it in threads.listed(talk.runner.workspace)]


@pytest.mark.parametrize("fault", ["no current", "server", "read-only"])
async def test_the_context_is_kept_until_a_handoff_is_safe(talk, server, vault, fault):
    write(vault, {FILE: (old := stamped(b"## SUMMARY\nOld.\n"))})
    await talk.say(BERTH)
    server.overrides["prose"] = {"current": " "} if fault == "no current" else {}
    server.faults["prose"] = 400 if fault == "server" else None
    (vault / FILE).chmod(0o400 if fault == "read-only" else 0o600)
    run = await talk.hand_off()

    assert run.status == "failed"
    assert "context stays as it was" in run.end.reason
    assert (vault / FILE).read_bytes() == old
    await talk.say("Where?")
    assert f"They: {BERTH}" in talk.shown


async def test_a_message_sent_during_a_handoff_is_answered_and_kept(talk, server):
    await talk.say("First")
    release = server.hold("prose")
    run = talk.runner.start(talk.context.handoff(), talk.id)
    meanwhile = Talk(InProcess(talk.runner.workspace.tree.root), server, talk.id)
    await meanwhile.say("Second")
    assert "They: First" in talk.shown
    release.set()
    await talk.runner.settled(run)
    assert [turn.said for turn in talk.context.turns.values()] == ["Second"]


async def test_the_watchdog_counts_turns(talk, short):
    await talk.say("a", "b")
    assert await talk.watch() is None
    await talk.say("c")
    assert (await talk.watch()).status == "completed"
    assert await talk.watch() is None


@pytest.mark.parametrize(("cached", "is_full"), [(140_000, False), (150_000, True)])
async def test_the_watchdog_counts_cached_tokens_too(vault, server, cached, is_full):
    configure("[providers.anthropic]\ncontext_tokens = 1000000\n")
    server.usage = {"cache_read_input_tokens": cached}
    talk = Talk(InProcess(vault, "anthropic:test-model"), server)
    await talk.say("Hello")
    assert talk.context.is_full is is_full


async def test_a_small_model_hands_off_sooner_and_reads_every_word(vault, server):
    configure("[providers.openai]\ncontext_tokens = 8192\n")
    talk = Talk(InProcess(vault), server)
    words = [f"w{n:04}" for n in range(2400)]
    await talk.say(" ".join(words[:1200]))
    assert await talk.watch() is None
    await talk.say(" ".join(words[1200:]))
    assert (await talk.watch()).status == "completed"
    read = [request.text for request in server.asked("prose")]
    assert len(read) == 2
    assert all(word in "".join(read) for word in words)


async def test_with_handoffs_off_the_user_is_told_what_does_not_fit(vault, server, short):
    configure("auto_summaries = false\n")
    talk = Talk(InProcess(vault), server)
    assert not notices(await talk.say(*"abcde")).strip()
    assert await talk.watch() is None
    assert "No room for 1 earlier turn" in notices(await talk.say("f"))


@pytest.mark.parametrize(("life", "braked"), [(50, True), (61, False)])
async def test_three_short_lived_contexts_stop_the_watchdog(talk, monkeypatch, life, braked):
    monkeypatch.setattr(watchdog, "MAX_TURNS", 1)
    with time_machine.travel(time.time()) as clock:
        for _ in range(3):
            await talk.say("a")
            clock.shift(life)
            assert await talk.watch()
        await talk.say("a")
        if braked:
            with pytest.raises(UserError, match="have stopped"):
                await talk.watch()
            await talk.hand_off()
            await talk.say("a")
        assert await talk.watch()


async def test_each_turn_is_summarised_once_and_only_on_success(talk, server, runner):
    await talk.say("First words")
    await Talk(runner, server).say("Other words")
    server.faults["prose"] = 400
    assert (await talk.summarise()).status == "failed"
    assert logged(runner.workspace) == []

    server.faults.clear()
    server.answers["prose"] = lambda it: {"report": " ".join(re.findall(r"They: (.*)", it.text))}
    await talk.summarise()
    assert await talk.summarise() is None
    await talk.say("Later words")
    await talk.summarise()
    texts = sorted(entry.text for entry in logged(runner.workspace))
    assert texts == ["First words", "Later words", "Other words"]


async def test_an_entry_cut_short_is_neither_doubled_nor_paid_for_twice(talk, server, runner):
    await talk.say("Hello")
    await talk.summarise()
    (path,) = (runner.workspace.state / "summaries").glob("*.json")
    path.write_text(path.read_text().replace('"logged":true', '"logged":false'))
    assert (await talk.summarise()).status == "completed"
    assert (len(logged(runner.workspace)), len(server.asked("prose"))) == (1, 1)


async def test_a_summary_stops_at_the_spending_cap(talk, server):
    await talk.say("Hello")
    configure("[spending]\nper_day = 0\n[prices.test-model]\ninput = 1\noutput = 1\n")
    run = await talk.summarise()
    assert (run.status, server.asked("prose")) == ("incomplete", [])


async def test_a_conversation_that_used_a_private_note_reaches_no_public_file(talk, server, vault):
    leak = {"report": "leak-canary", "todos": ["leak-canary"]}
    write(vault, {"clinic.md": "The biopsy is on Monday."})
    await talk.say("When is the biopsy?", "Thanks")
    write(vault, {"clinic.md": note("The biopsy is on Monday.", private="true")})
    assert "as a note has gone: 2 earlier turns" in notices(await talk.say("Hello", "Again"))
    server.answers["prose"] = lambda it: HANDOFF | (leak if it.role == "router" else {})
    await talk.summarise()
    await talk.hand_off()
    await talk.runner.settled(*close_session(talk.runner))

    assert not any("biopsy" in request.text for request in server.asked("prose"))
    workspace = talk.runner.workspace
    quoting = [each for each in workspace.tree.notes("") if "leak-canary" in each.text]
    assert [workspace.privacy.hides(each) for each in quoting] == [True, True]


@pytest.mark.parametrize(("turns", "added"), [(3, []), (4, ["Do 1", "Do 2", "Do 3"])])
async def test_a_close_logs_the_tail_and_makes_up_to_three_threads(talk, server, turns, added):
    server.answers["prose"] = lambda _: {"todos": [f"Do {n}" for n in (1, 2, 3, 4)]}
    await talk.say(*"abcd"[:turns])
    run = await talk.runner.settled(*close_session(talk.runner))
    workspace = talk.runner.workspace
    assert (run.steps["close-daily"].status, len(logged(workspace))) == ("done", 1)
    assert [it.title for it in threads.listed(workspace) if it.path == "WORKING.md"] == added
    assert await talk.summarise() is None


def test_the_first_format_of_checkpoints_opens_and_a_later_one_is_refused(vault):
    workspace = open_workspace(vault)
    shutil.copytree(STORED_FORMATS / "continuity-1", workspace.state)
    (path,) = workspace.state.glob("summaries/*.json")
    assert Checkpoints(workspace).logged([path.stem]) == {path.stem}
    path.write_text(path.read_text().replace('"format":1', '"format":2'))
    with pytest.raises(UserError, match="format 2"):
        Checkpoints(workspace).logged([path.stem])


def opened(root, files):
    write(root, files)
    regions = {}
    for passage in opening_context(open_workspace(root), Occasion("Hello", None, "c", "r")):
        regions[passage.label] = regions.get(passage.label, "") + passage.text
    return regions


def test_homies_identity_opens_a_turn_without_the_profile_that_is_sent_anyway(tmp_path):
    files = {"SOUL.md": "Dry wit.", "USER.md": "Owner.", "MEMORY.md": "Afloat.", "SELF.md": "Shy."}
    files[f"daily/{today()}.md"] = "### Session (09:00)\n" + "Sails.\n" * 26
    assert opened(tmp_path / "v", files) == {
        "identity": "Dry wit.",
        "self_model": "Shy.",
        "durable_memory": "Afloat.",
        "continuity": f"{today()} 09:00: " + "\n".join(["Sails."] * 25),
    }


def test_aethroms_rules_last_session_and_threads_open_a_turn(tmp_path):
    files = {
        "Rules.md": "## Rules\r\n- **rule:** No jargon **why:** x\r\n- (add one here)\r\n",
        "Last-Session.md": "## Session: 2026-03-02 - Wiring\nNew.\n## Previous Sessions\nOld.",
        "Journal.md": "## 2026-03-01\nOld.\n## 2026-03-02\nCalm.",
        "Threads.md": "## Active Threads\n### Thread: Greenhouse\n**Status:** 🟢\n## Closed\n",
    }
    told = str(opened(tmp_path / "v", {f"🔮 850-Echo/{name}": it for name, it in files.items()}))
    assert all(word in told for word in ("No jargon", "Wiring", "Calm", "Greenhouse"))
    assert not any(word in told for word in ("add one", "Old"))


@pytest.mark.parametrize(("hours", "lines"), [(7.9, ()), (8.1, ("Frost", "Talked of sails"))])
def test_the_opening_brief_waits_for_eight_hours_and_for_news(vault, hours, lines):
    since = time.time() - hours * 3600
    working = f"## Heartbeat Observations\n- [{ago(3)}] Rain\n- [{today()}] Frost\n"
    episodes = {
        "episodes/a.md": note(summary="Talked of sails"),
        "episodes/b.md": note(summary="x"),
    }
    write(vault, {"WORKING.md": working} | episodes)
    os.utime(vault / "episodes/b.md", (since - 1,) * 2)
    assert since_last_time(open_workspace(vault), since).lines == lines


@pytest.mark.parametrize(
    ("now", "state"), [("20:29", "ok"), ("20:31", "overdue"), ("21:59", "overdue"), ("22:00", "ok")]
)
def test_a_heartbeat_is_due_every_half_hour_by_day(vault, now, state):
    configure('timezone = "UTC"\n')
    workspace = open_workspace(vault)
    assert state_of(workspace, "heartbeat") is None
    write(vault, {"HEARTBEAT.md": "", (path := "_meta/eval-history/heartbeat-2026-03-02.md"): ""})
    os.utime(vault / path, (datetime(2026, 3, 2, 20, tzinfo=UTC).timestamp(),) * 2)
    with time_machine.travel(datetime.fromisoformat(f"2026-03-02T{now}Z")):
        assert state_of(workspace, "heartbeat") == state


async def test_a_heartbeat_raises_an_alert_once_and_admits_what_it_cannot_see(
    runner, server, vault
):
    async def beat(**reply):
        server.overrides["prose"] = {"alerts": []} | reply
        return (await runner.settled(runner.start(Upkeep(("heartbeat",))))).steps["heartbeat"]

    write(
        vault, {"HEARTBEAT.md": "\ufeff## Daily\r\n- [ ] Anything late?\r\n* [ ] Urgent mail?\r\n"}
    )
    assert (await beat()).headline == "HEARTBEAT_OK"
    assert "1 check that the vault cannot answer" in (await beat(unknown=[2])).headline
    for words in ("The lease is late", "Lease overdue"):
        await beat(alerts=[{"check": n, "summary": words, "action": "Sign"} for n in (1, 9)])

    assert "2. Urgent mail?" in server.requests[0].text
    assert [entry.text for entry in logged(runner.workspace)] == ["- The lease is late"]
    assert sum("ease" in it.title for it in threads.listed(runner.workspace)) == 1


@pytest.mark.parametrize("request_", [Upkeep(("weekly-synthesis",)), PeriodReview("week")])
async def test_the_weekly_synthesis_and_the_weeks_review_are_one_thing(tmp_path, server, request_):
    files = {"SOUL.md": "Persona", "USER.md": "Owner", "GOALS.md": "goal-canary"}
    files |= {f"daily/{ago(n)}.md": f"### Session (09:00)\nday-{n}-canary" for n in (6, 7)}
    write(
        root := tmp_path / "v", files | {f"daily/{ago(1)}.md": note("hid-canary", private="true")}
    )
    runner = InProcess(root)
    assert state_of(runner.workspace, "weekly-synthesis") == "never"
    assert (await runner.settled(runner.start(request_))).status == "completed"

    assert re.findall(r"\S+-canary", server.requests[0].text) == ["goal-canary", "day-6-canary"]
    assert "tags: [weekly]" in (root / f"weekly/{today():%G-W%V}.md").read_text()
    assert state_of(runner.workspace, "weekly-synthesis") == "ok"


async def test_what_is_said_in_a_locality_stays_there(vault, server):
    configure("[localities.work]\n[localities.home]\n")
    server.answers["prose"] = lambda _: HANDOFF | {"report": "work-canary"}
    talk = Talk(runner := InProcess(vault), server)
    runner.workspace = runner.workspace.within("work")
    cards.remember(runner.workspace, "The code name is card-canary")
    await talk.say("Hello")
    await talk.hand_off()
    runner.workspace = runner.workspace.within("home")
    await talk.summarise()
    assert [entry.path for entry in logged(runner.workspace)] == [f"_meta/daily/{today()}@work.md"]

    assert "handoff is left out" in notices(await talk.say("Which work canary, or code name?"))
    assert not re.search("work-canary|card-canary", talk.shown)
    runner.workspace = runner.workspace.within("work")
    await Talk(runner, server).say("Hello")
    assert {"work-canary", "card-canary"} <= set(re.findall(r"\w+-canary", talk.shown))
