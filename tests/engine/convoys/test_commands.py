from concurrent.futures import ThreadPoolExecutor

from engine.convoys import shell
from engine.convoys.attempt import AttemptOutcome, TaskAttempt
from engine.convoys.effects import Effects
from engine.convoys.results import file_results
from engine.convoys.store import RESULT_CHARS, Convoys
from engine.rules import anchors
from engine.rules.anchor import Anchor
from engine.status import changes
from engine.workspace import threads
from engine.workspace.workspace import open_workspace
from tests.support.convoying import drain, eventually, is_alive, manual, started, tickets
from tests.support.harness import KEY, configure, contents, note, write


def test_a_command_is_retried_as_often_as_its_plan_says(convoys):
    third_time = "echo $LIFEOS_ATTEMPT; test $LIFEOS_ATTEMPT = 3"
    id_ = started(
        convoys, a={"command": third_time, "retries": 2}, b={"command": third_time, "retries": 1}
    )
    drain(convoys)
    a, b = convoys.read(id_).tasks.values()
    assert (a.status, a.error, convoys.output(id_, "a")) == ("completed", "", "3")
    assert (b.status, b.error, convoys.output(id_, "b")) == (
        "failed",
        "It exited with status 1.",
        "2",
    )


def test_a_timeout_stops_even_a_command_that_ignores_the_request(convoys, monkeypatch):
    monkeypatch.setattr(shell, "GRACE", 0.05)
    stubborn = {"command": "trap '' TERM; sleep 300", "timeout": 0.1}
    id_ = started(convoys, a=stubborn, b=manual(timeout=5), c=manual(), d=manual())
    drain(convoys)
    errors = [task.error for task in convoys.read(id_).tasks.values()]
    assert errors == ["It timed out after 0.1 s.", "It timed out after 5 s.", "", ""]


def test_cancelling_stops_a_command_and_its_children(convoys):
    id_ = started(convoys, a="sleep 300 & echo $!; wait", b={"command": "true", "after": "a"})
    with ThreadPoolExecutor() as pool:
        working = pool.submit(drain, convoys)
        child = int(eventually(lambda: convoys.output(id_, "a")))
        assert is_alive(child)
        convoys.cancel(id_)
        working.result()
    eventually(lambda: not is_alive(child))
    assert {task.status for task in convoys.read(id_).tasks.values()} == {"cancelled"}


def test_a_command_is_held_to_the_bright_lines_of_its_convoys_locality(convoys, vault):
    configure("[localities.home]")
    workspace = open_workspace(vault, locality="home")
    line = Anchor(text="No payday loans", phrases=("payday loan",), locality="home")
    anchors.make(workspace, anchors.putting(workspace, line))
    id_ = started(Convoys(workspace), a="echo payday loan >> applied")
    drain(convoys)
    assert "bright line" in convoys.read(id_).tasks["a"].error
    assert not (vault / "applied").exists()


def test_no_part_of_a_key_is_stored(convoys, vault, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    halves = (
        'printf "is %.12s" $OPENAI_API_KEY; until test -e go; do sleep 0.05; done; '
        "echo $OPENAI_API_KEY | cut -c 13-"
    )
    cut_off = f"echo $OPENAI_API_KEY; yes | head -c {RESULT_CHARS - 12}"
    id_ = started(convoys, a=halves, b={"command": cut_off, "after": "a"})
    with ThreadPoolExecutor() as pool:
        pool.submit(drain, convoys)
        so_far = eventually(lambda: convoys.output(id_, "a"))
        (vault / "go").touch()
    assert (so_far, convoys.output(id_, "a")) == ("is", "is [secret masked]")
    assert convoys.output(id_, "b").startswith("[earlier output dropped]\ny\n")
    assert all(KEY.encode() not in it for it in contents(convoys.place.folder).values())


def test_output_is_kept_as_a_terminal_would_leave_it(convoys):
    id_ = started(convoys, a=r"printf '\033[31m1%%\r99%%\033[0m\r\n\000\377ok'; sleep 300 &")
    drain(convoys)
    assert convoys.output(id_, "a") == "99%\n\ufffdok"


def test_a_worker_that_was_taken_for_dead_can_no_longer_write(convoys):
    id_ = started(convoys, a={"command": "true", "repeatable": True})
    (ticket,) = tickets(convoys)
    slow, heir = (TaskAttempt.begin(convoys.database, *ticket, name) for name in ("slow", "heir"))
    assert (slow.goes_on("stale"), heir.goes_on("fresh")) == (False, True)
    slow.end(AttemptOutcome(error="stopped"))
    heir.end(AttemptOutcome("done"))
    assert (convoys.read(id_).status, convoys.output(id_, "a")) == ("completed", "done")
    assert TaskAttempt.begin(convoys.database, *ticket, "late") is None


def test_filed_results_are_inert_and_private_if_they_quote_a_private_note(convoys, vault):
    write(vault, {"diary.md": note("the biopsy came back on Tuesday", private="true")})
    id_ = started(convoys, a="printf '```\\n# heading'", b="grep -rh biopsy .")
    drain(convoys)
    public = file_results(convoys, id_, "a")
    assert "````\n```\n# heading\n````" in (vault / public).read_text()
    assert not convoys.workspace.privacy.hides_file(public)
    assert file_results(convoys, id_, "a") == public
    assert convoys.workspace.privacy.hides_file(file_results(convoys, id_))


def test_what_commands_change_can_be_undone(convoys, vault):
    workspace, before = convoys.workspace, contents(vault)
    started(
        convoys,
        a="echo more >> USER.md",
        b="cp USER.md SOUL.md; touch new.md",
    )
    drain(convoys)
    assert contents(vault) != before
    changes.undo(workspace, changes.find(workspace, None))
    assert contents(vault) == before


def test_so_can_what_a_command_had_changed_when_its_worker_died(convoys, vault):
    workspace, before = convoys.workspace, contents(vault)
    watching = Effects(convoys.place).watched("convoy", "Commands")
    watching.__enter__()
    (vault / "USER.md").unlink()
    threads.add(workspace, "Meanwhile")
    Effects(convoys.place).recover()
    assert list(changes.find(workspace, "convoy").files) == ["USER.md"]
    changes.undo(workspace, changes.find(workspace, "convoy"))
    assert before.items() <= contents(vault).items()
