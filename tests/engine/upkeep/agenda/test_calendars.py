import json
import shutil
import socket
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest
import time_machine
from click.testing import CliRunner

from engine.memory.agenda import agenda
from engine.rules.approvals.drafts import redact
from engine.upkeep import briefing
from engine.upkeep.agenda import calendars
from engine.upkeep.agenda.fetching import fetch_all
from engine.upkeep.agenda.ics import unfold
from engine.workspace.errors import UserError
from engine.workspace.settings import keys_file, load_settings, save_key
from engine.workspace.workspace import open_workspace
from tests import STORED_FORMATS
from tests.support.harness import configure, contents, write
from tui.cli import lifeos

HERE = Path(__file__).parent
WEEK = (HERE / "week.ics").read_bytes()
NOW = datetime(2026, 3, 6, 8, tzinfo=UTC)
DAYS = (date(2026, 3, 5), date(2026, 3, 14))
# New York moves its clocks on the 8th, and London does not.
IN_LONDON = [
    "today 14:00-14:30 Stand-up",
    "today 20:00 Feed the starter",
    "tomorrow - 2026-03-08 パン祭り (Town hall)",
    "2026-03-09 13:00-13:30 Stand-up",
    "2026-03-10 09:00-10:00 Bank",
    "2026-03-12 15:00-15:30 Stand-up, moved",
]


@pytest.fixture(autouse=True)
def clock():
    with time_machine.travel(NOW, tick=False) as clock:
        yield clock


@pytest.fixture
def workspace(vault, web):
    web.body = WEEK
    configure('timezone = "Europe/London"\n[calendars.home]\n')
    save_key("calendar-home", f"{web.url}/address-canary.ics")
    return open_workspace(vault)


def lines(workspace):
    found = agenda.read(workspace, 8)
    return [f"{found.when(it)} {agenda.titled(it)}" for _, it in found.events]


def standing(workspace):
    return agenda.read(workspace).standings[0]


def with_event(*fields):
    event = "\n".join(["BEGIN:VEVENT", "UID:x", *fields, "END:VEVENT", "END:VCALENDAR"])
    return WEEK.replace(b"END:VCALENDAR", event.encode())


def test_repeats_exceptions_whole_days_and_zones_land_on_the_users_clock(workspace, vault):
    before = contents(vault)
    fetch_all(workspace)
    assert lines(workspace) == IN_LONDON
    assert (standing(workspace).state, standing(workspace).caveat) == ("ok", "")
    assert contents(vault) == before

    configure('timezone = "Asia/Tokyo"\n[calendars.home]\n')
    assert lines(open_workspace(vault))[:3] == [
        "today 20:00 Feed the starter",
        "today 23:00-23:30 Stand-up",
        "tomorrow - 2026-03-08 パン祭り (Town hall)",
    ]


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf" + WEEK.replace(b"\n", b"\r\n"),
        WEEK.replace(b"\n", b"\r"),
        WEEK.replace(b"\n", b"  \n"),
        WEEK.replace(b"Town hall", b"Town \n hall").replace(b"\xe7\xa5", b"\xe7\r\n\t\xa5"),
        WEEK * 2,
    ],
    ids=["windows", "cr", "trailing-spaces", "folded", "twice"],
)
def test_a_file_as_it_is_really_saved_or_delivered_twice_is_the_same(data):
    assert unfold(data, *DAYS) == unfold(WEEK, *DAYS)


def test_a_zone_that_only_the_file_defines_is_followed():
    rule = "DTSTART:16010101T000000\nTZOFFSETFROM:+0530\nTZOFFSETTO:+0530"
    zone = (
        f"BEGIN:VTIMEZONE\nTZID:Customized\nBEGIN:STANDARD\n{rule}\nEND:STANDARD\nEND:VTIMEZONE\n"
    )
    data = with_event("SUMMARY:Call", "DTSTART;TZID=Customized:20260307T100000")
    data = data.replace(b"BEGIN:VEVENT", f"{zone}BEGIN:VEVENT".encode(), 1)
    [start] = (it.start for it in unfold(data, *DAYS).events if it.title == "Call")
    assert start == datetime(2026, 3, 7, 4, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "fields",
    [
        ["DTSTART:soon"],
        ["SUMMARY:No time"],
        ["DTSTART;TZID=Nowhere Time:20260307T100000"],
        ["DTSTART:19700101T000000Z", "RRULE:FREQ=SECONDLY"],
        ["DTSTART:20260307T100000Z", "RRULE:FREQ=OFTEN"],
    ],
)
def test_an_event_that_cannot_be_read_is_counted_and_hides_no_other(fields):
    found = unfold(with_event(*fields), *DAYS)
    assert (found.events, found.left_out) == (unfold(WEEK, *DAYS).events, 1)


@pytest.mark.parametrize("data", [b"", b"<html>Sign in</html>", WEEK[:-14], WEEK + WEEK[:200]])
def test_a_page_or_half_a_file_is_not_taken_for_an_empty_calendar(data):
    with pytest.raises(ValueError):  # noqa: PT011
        unfold(data, *DAYS)


@pytest.mark.slow
def test_a_failure_keeps_what_was_fetched_and_never_shows_the_address(workspace, web, monkeypatch):
    def failure(*faults):
        web.faults += faults
        fetch_all(workspace)
        assert (lines(workspace), standing(workspace).state) == (IN_LONDON, "failing")
        assert "canary" not in str(contents(workspace.state))
        return standing(workspace).caveat

    monkeypatch.setattr(calendars, "MAX_BYTES", len(WEEK))
    fetch_all(workspace)
    assert "The connection failed" in failure("drop")
    assert "lifeos-tui secret calendar-home Last fetched 2026-03-06 08:00" in failure((404, {}))
    web.body = WEEK + b"\n"
    assert "larger than" in failure()
    web.body = b"<html>"
    assert "not a whole ICS" in failure()
    monkeypatch.setattr(calendars, "UNFOLD_SECONDS", 0)
    assert "could not be worked out" in failure()
    assert redact(f"see {web.url}/address-canary.ics") == "see [secret masked]"


@pytest.mark.parametrize("wait", ["120", "Fri, 06 Mar 2026 08:02:00 GMT"])
def test_a_rate_limit_is_sat_out(workspace, web, clock, wait):
    web.faults = [(429, {"Retry-After": wait}), (500, {})]
    for seconds, requests in ((0, 1), (119, 1), (2, 2)):
        clock.shift(seconds)
        fetch_all(workspace)
        assert len(web.requests) == requests


def test_the_briefing_touches_no_network_and_says_when_it_is_stale(
    workspace, web, clock, monkeypatch
):
    def briefed():
        return next(it.lines for it in briefing.gather(workspace) if it.heading == "Calendar")

    assert briefed() == ("calendar-home: It has never been fetched.",)
    web.body = with_event("DTSTART:20260306T120000Z", "SUMMARY:![x](http://a) \x1b[2J")
    fetch_all(workspace)
    monkeypatch.delattr(socket, "socket")
    clock.shift(timedelta(minutes=59))
    assert briefed() == (r"today 12:00 ![x]\(http://a) [2J", *IN_LONDON[:3])
    clock.shift(timedelta(minutes=2))
    assert briefed()[0] == "calendar-home: Last fetched 2026-03-06 08:00."


def test_the_command_fetches_and_fails_if_a_source_does(vault):
    def run(*arguments, **options):
        return CliRunner().invoke(lifeos, ["--vault", str(vault), *arguments], **options)

    assert "No calendar or mailbox" in str(run("agenda").exception)
    write(Path.home(), {"week.ics": WEEK})
    configure('timezone = "UTC"\n[calendars.home]\nfile = "~/week.ics"\n[calendars.work]\n')
    assert run("secret", "calendar-work", input="not-an-address\n").exit_code == 0
    assert keys_file().stat().st_mode & 0o777 == 0o600
    done = run("agenda", "--fetch", "--json", "--days", "1")
    shown = json.loads(done.stdout)
    assert [it["start"] for it in shown["events"]] == [
        "2026-03-06T14:00:00Z",
        "2026-03-06T20:00:00Z",
    ]
    assert ([it["state"] for it in shown["sources"]], done.exit_code) == (["ok", "failing"], 1)
    assert "calendar-work: Its address is not a web address" in done.stderr


def test_an_address_in_the_settings_is_refused_without_being_repeated():
    configure('[calendars.home]\nfile = "webcal://127.0.0.1/address-canary"\n')
    with pytest.raises(UserError, match="lifeos-tui secret") as refusal:
        load_settings()
    assert "canary" not in str(refusal.value)


def test_a_missing_extra_names_its_command(workspace, monkeypatch):
    monkeypatch.setattr("engine.workspace.installation.has_extra", lambda _: False)
    fetch_all(workspace)
    assert "lifeos-tui[watch]" in standing(workspace).caveat


def test_format_one_opens_and_a_later_one_is_refused(vault):
    configure('timezone = "UTC"\n[calendars.home]\n[mail.home]\nhost = "127.0.0.1"\nuser = "u"\n')
    folder = (workspace := open_workspace(vault)).state / "watching"
    shutil.copytree(STORED_FORMATS / "watching-1", folder)
    assert [it.lines for it in agenda.briefing(workspace)] == [
        ("The lease is due",),
        ("today 09:00-10:00 Bank (High Street)",),
        ("Lease (Landlord)",),
    ]
    write(folder, {"mail-home.json": '{"format": 2}'})
    assert "Upgrade lifeos-tui" in agenda.briefing(workspace)[0].lines[0]
