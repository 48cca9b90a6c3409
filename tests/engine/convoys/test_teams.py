import sqlite3
from contextlib import closing

import pytest

from engine.convoys.mail import Blocked, HandoffMail, Mail, ShutdownAck
from engine.convoys.team_move import ticks
from engine.convoys.team_notes import TeamNotes
from engine.convoys.teams import Teams
from engine.workspace.errors import UsageError, UserError
from tests import STORED_FORMATS
from tests.support.convoying import manual, started, statuses
from tests.support.harness import note, write

FORMAT_1 = STORED_FORMATS / "teams-1"


@pytest.fixture
def teams(cast):
    return Teams(cast)


def moves(teams, id_):
    return [each.move for each in ticks(teams, id_)]


def test_personas_do_the_steps_and_the_leader_sums_up(teams, cast, server, vault):
    server.overrides["persona:head-baker"] = {"report": "Rye and spelt", "stuck": False}
    server.overrides["persona:cfo"] = {"headline": "Done"}
    convoy = started(
        cast,
        menu={"manual": "Plan the menu", "agent": "team"},
        other={"manual": "other-canary"},
        price={"manual": "Price it", "after": "menu", "agent": "Head Baker"},
    )
    id_ = teams.create("Launch", "cfo", ["head baker"], convoy)
    notes = TeamNotes(cast.workspace, teams.read(id_))
    notes.write("rules", "No plastic bags")
    write(vault, {f"{notes.folder}/pay.md": note("wage-canary", private="true")})

    assert moves(teams, id_) == ["assign", "answer", "finish"] * 2 + ["wait"]
    assert statuses(cast, convoy) == {"menu": "completed", "other": "waiting", "price": "completed"}
    _, pricing = server.asked("persona:head-baker")
    assert "Rye and spelt" in pricing.text
    assert "No plastic bags" in pricing.text
    assert "canary" not in pricing.text

    cast.complete(convoy, "other")
    assert moves(teams, id_) + moves(teams, id_) == ["summarise", "wait", "wait"]
    assert [(it.sender, it.type) for it in teams.mailbox.inbox("user")] == [("cfo", "result")]


def test_an_outside_worker_can_report_only_on_what_it_was_given(teams, cast):
    convoy = started(cast, post=manual(agent="team"), mine=manual())
    id_ = teams.create("Errands", "user", ["courier"], convoy)
    assert [it.told for it in ticks(teams, id_)] == [
        "Gave post to courier.",
        "Waiting for courier.",
    ]
    assert teams.mailbox.claim("courier")[0].content.subtask_id == "post"
    for report in (HandoffMail("mine", "Did yours"), Blocked("post", "It is shut", "A stamp")):
        teams.mailbox.send(Mail.of(report, sender="courier", convoy=convoy), ["user"])
    assert [it.told for it in ticks(teams, id_)][-1] == "post waits for you. Your mailbox says why."
    assert statuses(cast, convoy) == {"post": "stalled", "mine": "waiting"}
    assert [it.reason for it in teams.mailbox.dead_letters()] == ["courier was not given mine."]
    assert "A stamp" in teams.mailbox.inbox("user")[0].body


def test_work_that_keeps_failing_is_a_dead_letter_and_never_done(teams, cast, server):
    server.overrides["persona:lawyer"] = {"stuck": False}
    server.faults["persona:lawyer"] = 401
    task = teams.assign(id_ := teams.create("Lease", "user", ["lawyer"]), "Read clause 14")
    for _ in range(3):
        with pytest.raises(UserError, match="lawyer: key refused"):
            moves(teams, id_)
    assert next(ticks(teams, id_)).told.startswith("Delivery 1 is a dead letter.")
    assert statuses(cast, 1) == {task: "running"}
    del server.faults["persona:lawyer"]
    teams.mailbox.requeue(1)
    assert moves(teams, id_) == ["answer", "finish", "summarise", "wait"]


def test_mail_that_quotes_a_private_note_reaches_no_persona(teams, server, vault):
    write(vault, {"diary.md": note("The biopsy came back\nclear on Tuesday", private="true")})
    id_ = teams.create("Lease", "user", ["lawyer"])
    teams.mailbox.send(Mail(sender="user", body='{"a": "x\\nThe biopsy came back"}'), ["lawyer"])
    assert moves(teams, id_) == ["answer", "wait"]
    assert (len(teams.mailbox.dead_letters()), server.requests) == (1, [])


def test_a_shutdown_waits_for_outside_workers(teams):
    id_ = teams.create("Mixed", "cfo", ["lawyer", "courier"])
    teams.shut_down(id_)
    teams.shut_down(id_)
    assert list(teams.read(id_).present) == ["cfo", "courier"]
    assert [it.form for it in teams.mailbox.inbox("courier")] == ["shutdown_request"]
    with pytest.raises(UserError, match="shutdown requested"):
        teams.assign(id_, "More")
    teams.mailbox.send(Mail.of(ShutdownAck(), sender="courier"), ["cfo"])
    assert moves(teams, id_) == ["finish", "wait"]
    assert (teams.read(id_).status, teams.read(id_).present) == ("closed", {})


def test_a_note_stays_in_its_folder_and_is_overwritten_only_on_request(teams, cast):
    notes = TeamNotes(cast.workspace, teams.read(teams.create("Launch", "user")))
    assert notes.write("plan", "One") == "_meta/teams/team-1-launch/plan.md"
    with pytest.raises(UserError, match="exists already"):
        notes.write("plan.md", "Two")
    for name, text in (("../x", "a"), (".hidden", "a"), ("key", "sk-ant-api03-" + "Ab3dE" * 18)):
        with pytest.raises(UsageError):
            notes.write(name, text)
    notes.write("plan", "Three", overwrite=True)
    assert [it.body for it in notes.listed()] == ["Three\n"]
    notes.delete("plan")
    assert notes.listed() == []


def test_released_teams_and_mail_are_still_read(teams, cast):
    cast.place.folder.mkdir(parents=True)
    with closing(sqlite3.connect(cast.place.file)) as file:
        file.executescript((FORMAT_1 / "teams.sql").read_text())
    assert [(it.agent, it.task) for it in teams.read(1).members] == [
        ("user", None),
        ("bot", "task-1"),
    ]
    assert teams.mailbox.claim("bot")[0].content.description == "Post it"
