import pytest

from engine.status import monitors
from engine.upkeep.jobs.own import PROMPT_CHARS
from engine.upkeep.jobs.reading import MAX_NOTES, NOTE_CHARS, TOTAL_CHARS
from engine.upkeep.kinds import Upkeep
from engine.workspace.workspace import open_workspace
from tests.support.harness import ago, cli, contents, note, today, write

JOB = "_meta/jobs/digest.md"


def status(vault):
    found = monitors.status(open_workspace(vault))[0]
    return {each.job.name: each for each in found.jobs}, found.problems


async def run(runner, files, name="digest", **fields):
    job = {f"_meta/jobs/{name}.md": note("prompt-canary $x {y}", every=7, **fields)}
    write(runner.workspace.tree.root, job | files)
    return (await runner.settled(runner.start(Upkeep((name,))))).steps[name]


@pytest.mark.parametrize(
    ("every", "days"),
    [
        ("1", 1),
        ("Weekly", 7),
        ("2 weeks", 14),
        ("every 3 months", 90),
        ("１０d", 10),
        ("毎週", 7),
        ("3660", 3660),
    ],
)
def test_a_cadence_is_read_as_people_write_it(vault, every, days):
    write(vault, {JOB: "\ufeff" + note("Sum up.", Every=every).replace("\n", "\r\n")})
    assert status(vault)[0]["digest"].job.every == days


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        *(
            ("bad", note("Go", every=it), "`every` is")
            for it in (0, -3, 3661, "1.5 weeks", "biweekly", "every")
        ),
        ("bad", "Go", "`every` is missing"),
        ("bad", note(every=7), "no prompt"),
        ("bad", note("x" * (PROMPT_CHARS + 1), every=7), "over the limit"),
        ("bad", note("Go", every=7, reads="../up"), "`reads` has ../up"),
        ("bad", note("Go", every="[7"), "frontmatter"),
        ("Backup", note("Go", every=7), "backup is taken"),
    ],
    ids=lambda each: each[:30],
)
def test_a_faulty_job_is_named_and_hides_no_other(vault, name, text, reason):
    write(vault, {JOB: note("x" * PROMPT_CHARS, every=7), f"_meta/jobs/{name}.md": text})
    jobs, (problem,) = status(vault)
    assert problem.path == f"_meta/jobs/{name}.md"
    assert reason in problem.reason
    assert "digest" in jobs


@pytest.mark.parametrize(("age", "state"), [(7, "ok"), (8, "overdue")])
def test_it_is_due_by_its_own_reports_alone(vault, age, state):
    reports = (f"digest-{ago(age)}", f"digest-2027-{today()}")
    write(vault, {JOB: note("Go", every=7)} | {f"_meta/eval-history/{it}.md": "" for it in reports})
    assert status(vault)[0]["digest"].state == state


async def test_it_reads_what_it_names_but_nothing_private_and_only_writes_its_report(
    vault, runner, server
):
    files = {
        "Diary/a.md": "a-canary",
        "Diary/deep/b.md": "b-canary",
        "Diary/c.md": note("hidden-canary oven", private="true"),
        "found.md": "found-canary oven",
        "other.md": "other-canary",
    }
    write(vault, files)
    before = contents(vault)
    step = await run(runner, {}, reads='["diary/**/*.md", nowhere]', search="oven")

    (request,) = server.asked("retrospective")
    assert "prompt-canary $x {y}" in request.text
    assert [path for path, text in files.items() if text in request.text] == [
        "Diary/a.md",
        "Diary/deep/b.md",
        "found.md",
    ]
    assert "hidden" not in request.text
    assert "tools" not in request.body
    assert contents(vault).keys() - before.keys() == {vault / JOB, vault / step.path}
    for said in ("retrospective-work", "[[found]]", "1 private", "No note matches: nowhere"):
        assert said in (vault / step.path).read_text()
    assert status(vault)[0]["digest"].state == "ok"


@pytest.mark.parametrize(
    ("notes", "size", "over"),
    [
        (MAX_NOTES, 10, 0),
        (MAX_NOTES + 1, 10, 1),
        (TOTAL_CHARS // NOTE_CHARS, NOTE_CHARS + 1, 0),
        (TOTAL_CHARS // NOTE_CHARS + 1, NOTE_CHARS, 1),
    ],
)
async def test_what_is_read_is_bounded_newest_first(runner, notes, size, over):
    files = {f"log/{ago(n)}.md": ("word " * size)[:size] for n in range(notes)}
    text = (await run(runner, files, reads="log")).text
    assert (str(ago(notes - 1)) not in text, "1 over the limit" in text) == (over, over)
    assert ("shortened" in text) == (size > NOTE_CHARS)


async def test_a_private_job_is_not_sent(runner, server):
    step = await run(runner, {}, private="true")
    assert (step.status, server.requests) == ("failed", [])
    assert "is private" in step.headline


async def test_with_nothing_to_read_no_model_is_paid(runner, server):
    step = await run(runner, {}, reads="nowhere")
    assert (step.status, server.requests) == ("done", [])
    assert "nothing to read" in step.headline


async def test_a_job_may_share_its_name_with_a_role(runner):
    assert (await run(runner, {}, name="finance")).status == "done"


@pytest.mark.slow
def test_a_new_job_is_listed_and_left_out_of_what_is_overdue(vault):
    assert cli("--vault", vault, "jobs", "new", "My Digest").stdout == "_meta/jobs/my-digest.md\n"
    assert cli("--vault", vault, "jobs", "new", "my-digest").returncode == 2
    write(vault, {"_meta/jobs/bad.md": "Go"})
    listed = cli("--vault", vault, "jobs", "list")
    assert "my-digest" in listed.stdout
    assert "_meta/jobs/bad.md: `every` is missing" in listed.stderr

    done = cli("--vault", vault, "jobs", "run", "--overdue")
    assert done.returncode == 0
    assert "my-digest" in done.stderr
    assert status(vault)[0]["my-digest"].state == "never"
