import os
import subprocess
import sys
import tarfile
from datetime import UTC, datetime

import pytest

from engine.status import monitors
from engine.upkeep.jobs.built_in import JOBS
from engine.upkeep.jobs.wiki_decay import decay
from engine.upkeep.kinds import Upkeep
from engine.workspace.workspace import Workspace, open_workspace
from tests.support.harness import InProcess, ago, configure, contents, note, today, write
from vault.notes import parse_note
from vault.wiki import WikiEntry

REPORTS = "_meta/eval-history"


def states(vault):
    jobs = monitors.status(open_workspace(vault))[0].jobs
    return {each.job.name: (each.state, each.days_late) for each in jobs}


async def run_jobs(vault, *names):
    runner = InProcess(vault, model=None)
    return await runner.settled(runner.start(Upkeep(names)))


def output_of(vault, run, name):
    return (vault / run.steps[name].path).read_text()


@pytest.mark.parametrize(("age", "expected"), [(14, ("ok", 0)), (15, ("overdue", 1))])
def test_a_job_is_overdue_the_day_after_its_limit(vault, age, expected):
    write(vault, {f"{REPORTS}/spec-compliance-{ago(age)}.md": ""})
    assert states(vault)["spec-compliance"] == expected


def test_a_job_that_never_ran_is_not_late_and_a_future_date_hides_nothing(vault):
    write(vault, {f"{REPORTS}/wiki-decay-2999-01-01.md": ""})
    assert states(vault)["backup"] == ("never", 0)
    assert states(vault)["wiki-decay"] == ("overdue", 10)


def test_an_undated_output_is_judged_on_the_users_day(vault, monkeypatch):
    write(vault, {"_meta/sessions/INDEX.md": ""})
    written = datetime(2026, 3, 1, 12, tzinfo=UTC).timestamp()
    os.utime(vault / "_meta/sessions/INDEX.md", (written, written))
    monkeypatch.setattr(Workspace, "now", lambda self: self.moment(written + 56 * 3600))

    configure('timezone = "UTC"')
    assert states(vault)["reindex"] == ("ok", 0)
    configure('timezone = "Asia/Tokyo"')
    assert states(vault)["reindex"] == ("overdue", 1)


async def test_the_jobs_that_need_no_model_run_without_one_and_edit_no_note(vault):
    before = contents(vault)
    run = await run_jobs(vault, *(job.name for job in JOBS if not job.needs_model))

    assert run.status == "completed"
    assert {states(vault)[name] for name in run.steps} == {("ok", 0)}
    assert contents(vault).items() >= before.items()


@pytest.mark.parametrize(
    ("month", "text", "modified", "expected"),
    [
        ("2026-02", note(date="2026-02-08"), "2026-03-15", ("ok", 0)),
        ("2026-02", note(date="2026-02-07"), "2026-03-15", ("overdue", 1)),
        ("2026-02", "", "2026-02-07", ("overdue", 1)),
        ("2026-01", "", "2026-03-15", ("overdue", 8)),  # a checkout has reset its time
        ("2026-03", "", "2026-03-15", ("ok", 0)),
    ],
)
def test_a_monthly_report_dates_its_job(vault, monkeypatch, month, text, modified, expected):
    write(vault, {(path := f"{REPORTS}/advisor-monthly-{month}.md"): text})
    written = datetime.fromisoformat(f"{modified}T12:00").timestamp()
    os.utime(vault / path, (written, written))
    monkeypatch.setattr(Workspace, "now", lambda _: datetime(2026, 3, 15, 12).astimezone())
    assert states(vault)["advisor-monthly"] == expected


async def test_a_job_with_no_model_says_so_writes_nothing_and_is_ticked_only_once_it_has_run(vault):
    def status():
        jobs = monitors.status(open_workspace(vault))[0].jobs
        return next(each for each in jobs if each.job.name == "advisor-monthly")

    before = contents(vault)
    assert (status().due, status().ticked) == (True, False)
    run = await run_jobs(vault, "advisor-monthly")

    assert "needs a model" in run.steps["advisor-monthly"].headline
    assert (run.status, contents(vault)) == ("failed", before)
    assert (status().due, status().ticked) == (True, False)
    write(vault, {f"{REPORTS}/advisor-monthly-2020-01.md": ""})
    assert status().ticked


async def test_a_failed_job_stays_due_and_stops_no_other(vault):
    blocked = vault / REPORTS / f"daily-briefing-{today()}.md"
    blocked.mkdir()
    run = await run_jobs(vault, "daily-briefing", "wiki-decay")

    assert run.status == "incomplete"
    assert "not a regular file" in run.steps["daily-briefing"].headline
    assert (states(vault)["daily-briefing"][0], states(vault)["wiki-decay"][0]) == ("failed", "ok")

    blocked.rmdir()
    await run_jobs(vault, "daily-briefing")
    assert states(vault)["daily-briefing"][0] == "ok"


async def test_a_backup_holds_every_visible_file_and_no_older_backup(vault, tmp_path):
    write(vault, {"my own/写真.png": b"\x89PNG", ".git/config": "x"})
    write(tmp_path, {"outside.md": "not mine"})
    (vault / "link.md").symlink_to(tmp_path / "outside.md")
    await run_jobs(vault, "backup")
    await run_jobs(vault, "backup")

    archives = list(open_workspace(vault).backups.iterdir())
    assert len(archives) == 2
    for path in archives:
        with tarfile.open(path) as archive:
            assert archive.extractfile("my own/写真.png").read() == b"\x89PNG"
            assert archive.getmember("link.md").issym()
            assert not [name for name in archive.getnames() if name.endswith(("gz", "config"))]


async def test_reindex_lists_sessions_newest_first_and_both_concept_indexes(vault):
    edges = '[{target: "[[rent]]", weight: 3}]'
    write(
        vault,
        {
            "_meta/sessions/a.md": note(date="2026-02-01", subject="Old", keywords="[a, b, c, d]"),
            "_meta/sessions/b.md": note(date="2026-03-02", subject="A | B", outcome_score=6.5),
            "_meta/concepts/money/loan.md": note(id="loan", name="Loan", outgoing_edges=edges),
        },
    )
    run = await run_jobs(vault, "reindex")

    assert output_of(vault, run, "reindex").split("\n\n")[2:-1] == [
        "## 2026-03",
        "2026-03-02 | - | A \\| B | 6.5/10 | [] | b",
        "## 2026-02",
        "2026-02-01 | - | Old | n/a | [a, b, c] | a",
    ]
    assert "| loan | Loan |" in (vault / "_meta/concepts/INDEX.md").read_text()
    assert "| rent | loan | 3 |" in (vault / "_meta/concepts/SYNAPSES-INDEX.md").read_text()


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"review_by": ago(0), "last_tended": ago(1), "confidence": "certain"}, "due for review"),
        ({"review_by": ago(-1), "last_tended": ago(1), "confidence": "certain"}, "active"),
        ({"last_tended": ago(181), "confidence": "possible"}, "stale"),
        ({"last_validated": ago(181), "confidence": "0,59"}, "stale"),
        ({"last_tended": ago(180), "confidence": "possible"}, "borderline"),
        ({"last_tended": ago(181), "confidence": "60%"}, "borderline"),
        ({"last_tended": ago(91), "confidence": "likely"}, "borderline"),
        ({"last_updated": ago(90), "confidence": "Likely"}, "active"),
        ({"confidence": "certain"}, "borderline"),
        ({"last_tended": ago(1), "confidence": "quite"}, "borderline"),
        ({"last_tended": ago(1), "confidence": "certain", "review_by": "01/02/2026"}, "borderline"),
    ],
)
def test_wiki_decay(fields, expected):
    assert (
        decay(WikiEntry(parse_note("wiki/a.md", note(**fields).encode())), today())[0] == expected
    )


async def test_the_briefing_counts_from_files(vault):
    snapshot = note(dimensions="[{name: core-canary, confidence: 0.6}]")
    write(
        vault, {"inbox/idea.md": "# An idea", "_meta/snapshots/soul/2026-01-01-0900.md": snapshot}
    )
    text = output_of(vault, await run_jobs(vault, "daily-briefing"), "daily-briefing")

    assert "1 open thread, 1 due, 1 in the inbox, 1 active project." in text
    assert "[urgent] Sign [/x] \\<today>: waiting" in text
    assert "core-canary: core, 0.8 ↗" in text
    assert "private" not in text


async def test_a_report_that_quotes_a_private_note_is_private(vault):
    write(vault, {"projects/shop/tasks/x.md": note(status="waiting", private="true")})
    run = await run_jobs(vault, "daily-briefing")
    assert open_workspace(vault).privacy.hides_file(run.steps["daily-briefing"].path)


async def test_compliance_is_met_over_met_and_gaps(vault):
    trails = {f"_meta/runtime/s/archiver-phase-{phase}.json": "{}" for phase in (1, 2, 4)}
    write(vault, {"_meta/sessions/s.md": note(date=ago(3)), **trails})
    text = output_of(vault, await run_jobs(vault, "spec-compliance"), "spec-compliance")
    promised = sum(not job.needs_model for job in JOBS)  # less itself, and with the session
    assert f"1 of {promised} routines met ({1 / promised:.0%})" in text
    assert "no trail for closing phase 3" in text


def test_listing_jobs_loads_no_audit_and_nothing_that_asks_a_model():
    code = "import sys, engine.status.monitors; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "engine.upkeep.jobs.built_in" in loaded
    heavy = (
        "upkeep.jobs.patrol",
        "upkeep.jobs.own_answer",
        "agents.brief",
        "agents.providers.client",
    )
    assert not {f"engine.{name}" for name in heavy} & set(loaded)


async def test_a_vaults_first_upkeep_finds_no_fault_with_it(tmp_path):
    write(root := tmp_path / "new", {"_meta/config.md": "", "projects/shop/index.md": ""})
    run = await run_jobs(root, "spec-compliance", "eval-history-monthly")
    assert run.steps["spec-compliance"].headline == "No routine has been due yet"
    assert run.steps["eval-history-monthly"].headline.endswith("0 warnings")
