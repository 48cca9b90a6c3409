import shutil
import time

import pytest
import time_machine

from engine.agents.providers.spending_caps import spent_on
from engine.rules import ledger
from engine.runs.store import RunStore
from engine.status import monitors
from engine.status.views.greeting import greeting
from engine.upkeep.jobs.built_in import HEARTBEAT
from engine.upkeep.jobs.own import accept_checklist, is_accepted
from engine.upkeep.kinds import Upkeep
from engine.upkeep.scheduling import alerts
from engine.upkeep.scheduling.installing import install, remove
from engine.upkeep.scheduling.status import FIRST_SILENCE, LAST_RUN, SILENCE, folder, standing
from engine.worker.unattended import RETRY_AFTER, _Here, run_once
from engine.workspace.errors import UserError
from engine.workspace.workspace import open_workspace
from tests import STORED_FORMATS
from tests.support.harness import ago, configure, note, today, write
from vault.locks import locked

PRICE = '[prices."test-model"]\ninput = 0\noutput = 1000\n'


@pytest.fixture(autouse=True)
def installed(workspace, system):
    install(workspace, "cron")


def tick(workspace):
    return run_once(workspace, by_scheduler=True)


def troubles(workspace):
    return [each.what for each in standing(workspace).troubles]


def later(seconds):
    return time_machine.travel(time.time() + seconds)


def paying(vault, settings):
    """With one job due that needs a model, and the patrol, which would like one."""
    configure(settings)
    report = f"_meta/eval-history/advisor-monthly-{ago(70):%Y-%m}.md"
    decision = f"projects/shop/decisions/{ago(1)}-oven.md"
    write(vault, {report: note(date=ago(70)), decision: "Oven.", "wiki/rye.md": "Rye is slow."})
    return open_workspace(vault, "openai:test-model")


def test_due_jobs_run_once(workspace, vault):
    assert tick(workspace).troubles == tick(workspace).troubles == ()
    assert len(list(workspace.backups.iterdir())) == 1
    assert len(RunStore(workspace.state).ids()) == 1


def test_a_run_does_not_overlap_another(workspace, monkeypatch):
    monkeypatch.setattr("engine.worker.unattended.LOCK_WAIT", 0)
    with locked(folder(workspace) / "lock", 0):
        assert (tick(workspace), standing(workspace).running) == (None, True)
    assert RunStore(workspace.state).ids() == []


@pytest.mark.parametrize("settings", [PRICE, f"{PRICE}[spending]\nper_run = 100"])
def test_with_no_daily_cap_no_paid_model_is_asked(vault, server, settings):
    record = tick(paying(vault, settings))
    assert (server.requests, record.troubles) == ([], ())
    assert any("spending cap" in it and "advisor-monthly" in it for it in record.notices)
    assert list(vault.glob("_meta/eval-history/auditor-patrol/*"))


def test_the_client_itself_refuses_a_paid_model_with_no_daily_cap(vault, server):
    # As when recovery takes up a close, which has a model of its own.
    run = _Here(paying(vault, PRICE)).finish(Upkeep(("advisor-monthly",)))
    assert (server.requests, "daily spending cap" in run.end.reason) == ([], True)


def test_a_checklist_is_sent_on_a_timer_only_as_the_user_chose_it(vault, server):
    write(vault, {"HEARTBEAT.md": "- [ ] Is anything late?"})
    server.overrides["prose"] = {"alerts": []}
    workspace = paying(vault, f"{PRICE}[spending]\nper_day = 1000")
    assert tick(workspace).troubles == ()
    assert not any("anything late" in each.text for each in server.requests)

    accept_checklist(workspace)
    assert "heartbeat" in tick(workspace).notices[-1]
    write(vault, {"HEARTBEAT.md": "- [ ] Is anything else late?"})
    assert not is_accepted(workspace, HEARTBEAT)


def test_a_failed_sync_is_a_trouble_and_stops_no_job(workspace, vault):
    write(workspace.state, {"sync/notion.json": "{"})
    assert [it.what for it in tick(workspace).troubles] == ["sync"]
    assert list(workspace.backups.iterdir())


def test_within_a_daily_cap_a_chosen_job_is_paid_for(vault, server):
    record = tick(paying(vault, f"{PRICE}[spending]\nper_day = 1000"))
    assert (record.troubles, spent_on(today()) > 0) == ((), True)
    assert "advisor-monthly" in record.notices[-1]
    assert "strategic-consistency" not in record.notices[-1]


@pytest.mark.parametrize(("prices", "reason"), [(PRICE, "cap of $1"), ("", "no known price")])
def test_a_request_that_could_pass_the_cap_is_not_sent(vault, server, prices, reason):
    # A typical reply costs $0.70 at this price, and would fit.
    record = tick(paying(vault, f"{prices}[spending]\nper_day = 1"))
    assert server.requests == []
    assert reason in record.troubles[0].reason


def test_a_failure_shows_until_it_is_mended_and_is_not_retried_at_once(workspace, vault):
    write(workspace.backups.parent, {workspace.backups.name: "in the way"})
    tick(workspace)
    assert "backup" in greeting(workspace, None, "F4").plain.partition("Schedule")[2].split("\n")[0]
    assert [it.path for it in monitors.status(workspace)[0].problems].count("schedule") == 1
    workspace.backups.unlink()
    with later(RETRY_AFTER - 60):
        assert [it.what for it in tick(workspace).troubles] == ["job"]
    with later(RETRY_AFTER + 60):
        tick(workspace)
        assert troubles(workspace) == []


def test_a_missing_vault_is_a_failure_and_is_not_made_anew(workspace, vault):
    shutil.rmtree(vault)
    tick(workspace)
    assert (troubles(workspace), vault.exists()) == (["run"], False)


def test_a_killed_run_shows_until_another_finishes(workspace, monkeypatch):
    def killed(_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("engine.worker.unattended.sync", killed)
        with pytest.raises(KeyboardInterrupt):
            tick(workspace)
    assert troubles(workspace) == ["run"]
    tick(workspace)
    assert troubles(workspace) == []


@pytest.mark.parametrize(("has_run", "limit"), [(False, FIRST_SILENCE), (True, SILENCE)])
def test_silence_shows_and_only_the_scheduler_ends_it(workspace, has_run, limit):
    if has_run:
        tick(workspace)
    with later(limit - 60):
        assert troubles(workspace) == []
    with later(limit + 60):
        run_once(workspace)
        assert troubles(workspace) == ["silence"]
        assert "has not run since" in greeting(workspace, None, "F4").plain
        tick(workspace)
        assert troubles(workspace) == []


def test_the_first_stored_formats_open_and_a_damaged_one_is_a_trouble(workspace):
    stored = STORED_FORMATS / "schedule-1"
    shutil.copytree(stored, folder(workspace), dirs_exist_ok=True)
    assert [each.what for each in LAST_RUN.read(workspace.state).troubles] == ["sync"]
    assert troubles(workspace) == ["silence"]
    (folder(workspace) / "record.json").write_text("{")
    assert "damaged" in standing(workspace).troubles[0].reason
    remove(workspace)
    assert troubles(workspace) == []


@pytest.mark.slow
def test_an_alert_tells_of_each_change_once_and_is_retried_if_lost(workspace, vault, phone):
    alerts.turn_on(workspace, phone.address)
    write(workspace.backups.parent, {workspace.backups.name: "in the way"})
    phone.status = 500
    tick(workspace)
    assert troubles(workspace) == ["job", "alert"]
    phone.status = 200
    tick(workspace)
    tick(workspace)
    workspace.backups.unlink()
    run_once(workspace)
    assert phone.heard[1:] == [
        "notes: A scheduled job failed. `lifeos-tui schedule status` says why.",
        "notes: All is well again.",
    ]
    assert len(ledger.entries(workspace, "outward_action")) == 4
    assert "dummy-topic" not in ledger.ledger_file(workspace).read_text()


def test_alerts_stay_off_unless_the_first_passes_the_gate_and_arrives(workspace, vault, phone):
    phone.status = 500
    for address, reason in ((phone.address, "did not reach"), ("nonsense", "not an address")):
        with pytest.raises(UserError, match=reason):
            alerts.turn_on(workspace, address)
    phone.status = 200
    with pytest.raises(UserError, match="your approval"):
        alerts.turn_on(open_workspace(vault.rename(vault.with_name("anna@berg.se"))), phone.address)
    assert (alerts.are_on(), phone.heard) == (False, [])
