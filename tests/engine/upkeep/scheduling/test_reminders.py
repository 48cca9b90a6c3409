"""Setting reminders in words, and sending each of them once."""

import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
import time_machine

from engine.upkeep.reminders import asking, claims
from engine.upkeep.scheduling import alerts
from engine.upkeep.scheduling.installing import install
from engine.upkeep.scheduling.status import folder
from engine.upkeep.sync.rounds import sync
from engine.worker.reminding import send_due
from engine.worker.unattended import run_once
from engine.workspace import threads
from engine.workspace.errors import UsageError, UserError
from engine.workspace.workspace import open_workspace
from tests import STORED_FORMATS
from tests.support.harness import configure, note, write
from vault.guest_note import GUEST_MARK, guest_note
from vault.locks import locked

BERLIN = ZoneInfo("Europe/Berlin")
THURSDAY = datetime(2027, 3, 18, 15, 0, tzinfo=BERLIN)


def at(moment):
    return time_machine.travel(moment.astimezone(UTC), tick=False)


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setattr(claims, "SETTLE", 0)
    configure('timezone = "Europe/Berlin"\n')
    write(tmp_path / "notes", {"Home.md": "Hello."})
    return open_workspace(tmp_path / "notes")


def reminders(workspace):
    return [
        (f"{it.reminder:%m-%d %H:%M}", it.title) for it in threads.listed(workspace) if it.reminder
    ]


@pytest.mark.parametrize(
    ("words", "when", "what"),
    [
        ("remind me on Friday at 9 to ring the bank", "03-19 09:00", "ring the bank"),
        ("Remind me to ring the bank tomorrow at 5pm.", "03-19 17:00", "ring the bank"),
        ("remind me tomorrow to ring the bank at 8:15", "03-19 08:15", "ring the bank"),
        ("remind me tomorrow at 9 to book the table at 8", "03-19 09:00", "book the table at 8"),
        ("Can you remind me in 2 hours to go to the shop?", "03-18 17:00", "go to the shop"),
        ("remind me to stretch in half an hour", "03-18 15:30", "stretch"),
        ("remind me at 9 to sleep", "03-18 21:00", "sleep"),
        ("remind me at 06:30 to run", "03-19 06:30", "run"),
        ("remind me at 5 to leave", "03-18 17:00", "leave"),
        ("remind me tonight to lock up", "03-18 20:00", "lock up"),
        ("remind me next Monday morning that the bins go out", "03-22 09:00", "the bins go out"),
        ("remind me on 20 March at noon to check in on Sam", "03-20 12:00", "check in on Sam"),
        ("remind me at 12am on Saturday to bid", "03-20 00:00", "bid"),
        ("please remind me in 3 days to look at 5 houses", "03-21 09:00", "look at 5 houses"),
    ],
)
def test_a_reminder_in_words(workspace, words, when, what):
    with at(THURSDAY):
        said = asking.keep(workspace, asking.reminder_in(words))
        assert reminders(workspace) == [(when, what)]
    assert "only in the console" in said


@pytest.mark.parametrize(
    "words",
    [
        "remind me what I said to Anna on Friday",
        "remind me how to cook rice",
        "remind me to call May",
        "remind me to stay out of the sun",
        "Why did she remind me on Friday to go?",
    ],
)
def test_other_messages_are_left_to_the_model(words):
    assert asking.reminder_in(words) is None


def test_the_command_refuses_what_it_cannot_keep_and_a_second_time_is_kept(workspace):
    with at(THURSDAY):
        hidden = ("fri to get 50%% off", "fri to ring 📅 2027-09-09")
        for words in (
            *hidden,
            "",
            "to ring",
            "today at 8am to ring",
            "1/2 to ring",
            "whenever to ring",
        ):
            with pytest.raises(UsageError):
                asking.remind(workspace, words)
        for words in (
            "fri 9:00 to ring",
            "ring on Friday at 11",
            "fri 9:00 to ring",
            "明日 to 電話",
        ):
            asking.remind(workspace, words)
        assert reminders(workspace) == [
            ("03-19 09:00", "ring"),
            ("03-19 11:00", "ring"),
            ("03-19 09:00", "電話"),
        ]


def test_a_tasks_time_moves_with_it(workspace):
    tasks = "- [ ] A ⏰ 2027-03-19 08:00 📅 2027-06-01\n"
    tasks += "- [ ] B ⏰ 7:30pm 🔁 every day 📅 2027-03-18\n- [ ] ⏰ C\n"
    write(workspace.tree.root, {"Home.md": tasks})
    with at(THURSDAY):
        assert reminders(workspace) == [("03-18 19:30", "B"), ("03-19 08:00", "A")]
        threads.toggle(workspace, threads.listed(workspace)[0])
        threads.reschedule(workspace, threads.listed(workspace)[1], "2027-03-21")
        assert reminders(workspace) == [("03-19 19:30", "B"), ("03-21 08:00", "A")]


def test_private_words_stay_home_and_an_address_is_masked(workspace, phone):
    def task(words):
        return f"- [ ] {words} ⏰ 09:00 📅 2027-03-18\n"

    write(
        workspace.tree.root,
        {
            "Health.md": note(task("hush-scan"), private="true"),
            "Home.md": task("Write to anna@berg.se about [[Health]] %%hush-aside%%"),
        },
    )
    alerts.turn_on(workspace, phone.address)
    with at(THURSDAY):
        assert send_due(workspace) == 2
    assert sorted(it.removeprefix("notes: ")[:17] for it in phone.heard[1:]) == [
        "Reminder: Write t",
        "Something private",
    ]
    assert not [it for it in ("hush", "Health", "anna@") if it in "".join(phone.heard)]


def test_one_that_is_lost_is_told_and_sent_again_even_while_jobs_run(workspace, phone):
    alerts.turn_on(workspace, phone.address)
    install(workspace, "cron")
    with at(THURSDAY):
        assert "within 15 minutes" in asking.remind(workspace, "at 16:00 to go")
        assert "after your quiet hours" in asking.remind(workspace, "at 23:00 to sleep")
    with at(THURSDAY + timedelta(hours=1)):
        phone.status = 500
        assert [it.what for it in run_once(workspace).troubles] == ["alert"]
        phone.status = 200
        with locked(folder(workspace) / "lock", 0):
            assert run_once(workspace) is None
        assert phone.heard[1:] == ["notes: Reminder: go"]
        assert run_once(workspace).troubles == ()
    assert len(phone.heard) == 2


def test_two_machines_that_tick_together_send_it_once(workspace, phone, tmp_path, monkeypatch):
    alerts.turn_on(workspace, phone.address)
    machines = [open_workspace(workspace.tree.root, state=tmp_path / it) for it in "ab"]
    write(workspace.tree.root, {GUEST_MARK: guest_note()})  # or both would make it at once
    meeting = threading.Barrier(2, timeout=30)
    # Both have looked before either claims, and both have claimed before either looks again.
    marking = claims.Claims.mark

    def mark(self, keys, state):
        if state == "claimed":
            meeting.wait()
        marking(self, keys, state)

    monkeypatch.setattr(claims.Claims, "mark", mark)
    monkeypatch.setattr(claims.Claims, "_exchange", lambda _: meeting.wait())
    with at(THURSDAY):
        asking.remind(workspace, "at 16:00 to go")
    with at(THURSDAY + timedelta(hours=1)), ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(send_due, machines)) == [0, 1]
    assert phone.heard[1:] == ["notes: Reminder: go"]


def test_a_stored_record_opens_and_a_damaged_one_is_named(workspace, phone):
    shutil.copytree(STORED_FORMATS / "reminders-1", workspace.tree.root, dirs_exist_ok=True)
    alerts.turn_on(workspace, phone.address)
    with at(THURSDAY + timedelta(hours=2)):
        assert send_due(workspace) == 1
        assert phone.heard[1:] == ["notes: Reminder: not yet sent"]
        write(workspace.tree.root, {"_meta/reminders/other.json": "{"})
        with pytest.raises(UserError, match=r"other\.json is damaged"):
            send_due(workspace)


@pytest.mark.slow
def test_thirty_days_on_two_machines_over_a_clock_change(
    tmp_path, phone, server, system, monkeypatch
):
    """They sync through git. Each tick is a fresh start, and the laptop is shut at weekends."""
    monkeypatch.setenv("PATH", f"{system.folder}:/usr/bin:/bin")
    configure('timezone = "Europe/Berlin"\n[reminders]\nbriefing = "07:30"\n')
    desk, laptop = two_clones(tmp_path)

    def opened(root):
        return open_workspace(root, "openai:test-model")

    alerts.turn_on(opened(desk), phone.address)
    for root in (desk, laptop):
        install(opened(root), "cron")
        sync(opened(root), yes=True)
    first, expected, heard = THURSDAY.replace(hour=0), {}, {}
    with at(first):
        # The clocks go forward on the 28th, which has no half past two.
        for n, (day, time, sent) in enumerate(
            [
                (19, "09:00", "09:00"),
                (20, "12:05", "12:15"),
                (27, "23:30", "28 07:00"),
                (28, "02:30", "07:00"),
                (28, "09:00", "09:00"),
                (31, "21:45", "21:45"),
            ]
        ):
            root = (desk, laptop)[n % 2]
            asking.remind(opened(root), f"on 2027-03-{day} at {time} to do-{n}")
            sync(opened(root))
            expected[f"notes: Reminder: do-{n}"] = [sent if " " in sent else f"{day} {sent}"]
    for day in (first + timedelta(n) for n in range(30)):
        # The ticks on both sides of each moment that matters. The others find nothing new.
        busy = (
            "01:45",
            "03:00",
            "06:45",
            "07:00",
            "08:45",
            "09:00",
            "12:00",
            "12:15",
            "21:30",
            "21:45",
            "23:30",
        )
        times = sorted(("07:30", *(busy if day.day in (19, 20, 27, 28, 31) else ())))
        for time in times:
            now = day.replace(hour=int(time[:2]), minute=int(time[3:]))
            awake = [desk] * (day.day != 19) + [laptop] * (day.weekday() < 5)
            with at(now):
                for root in awake[:: 1 if day.day % 2 else -1]:
                    assert run_once(opened(root), by_scheduler=True).troubles == ()
            while phone.heard[1:]:
                heard.setdefault(phone.heard.pop().split("\n")[0], []).append(f"{now:%d %H:%M}")
    for day in (first + timedelta(n) for n in range(30)):
        expected[f"notes: Briefing, {day:%Y-%m-%d}"] = [f"{day:%d} 07:30"]
    assert heard == expected
    assert server.requests == []


def two_clones(folder):
    def git(*arguments):
        subprocess.run(["git", *map(str, arguments)], check=True, capture_output=True)

    git("config", "--global", "user.name", "Test")
    git("config", "--global", "user.email", "test@example.invalid")
    git("init", "--bare", "-b", "main", folder / "remote")
    git("clone", folder / "remote", desk := folder / "desk/notes")
    write(desk, {"Home.md": "Hello."})
    for command in (("add", "."), ("commit", "-m", "Begin"), ("push", "-u", "origin", "HEAD:main")):
        git("-C", desk, *command)
    git("clone", folder / "remote", laptop := folder / "laptop/notes")
    return desk, laptop
