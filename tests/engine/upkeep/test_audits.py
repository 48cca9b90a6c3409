from datetime import date, datetime, timedelta

import pytest

from engine.upkeep.kinds import Upkeep
from engine.workspace.workspace import Workspace, open_workspace
from tests.support.harness import InProcess, contents, note, write
from vault.review import QUEUE
from vault.threads.lifeos import queue_items

PATROL, ADVISOR, MONTHLY = "auditor-mode-2", "advisor-monthly", "eval-history-monthly"
MODEL = "openai:test-model"


def ago(days):
    return date(2026, 3, 15) - timedelta(days)


@pytest.fixture
def vault(tmp_path, monkeypatch):
    monkeypatch.setattr(Workspace, "now", lambda _: datetime(2026, 3, 15, 12).astimezone())
    write(tmp_path / "notes", {"_meta/config.md": "", "projects/shop/index.md": "# Shop"})
    return tmp_path / "notes"


async def run(vault, name, files, model=None):
    """The report, and the priority and summary of each item in the queue."""
    write(vault, files)
    before = {path: data for path, data in contents(vault).items() if path != vault / QUEUE}
    runner = InProcess(vault, model)
    step = (await runner.settled(runner.start(Upkeep((name,))))).steps[name]
    assert step.status == "done", step.headline
    before.pop(vault / step.path, None)
    assert contents(vault).items() >= before.items()
    queue = open_workspace(vault).tree.note(QUEUE)
    items = queue_items(queue, "Open items") if queue else ()
    found = [f"{item.text('priority')} {item.text('summary')}" for _, item in items]
    return (vault / step.path).read_text(), found


def value(confidence, idle=0):
    return {"SOUL.md": note(dimension="calm", confidence=confidence, last_validated=ago(idle))}


def entry(**fields):
    return {"wiki/a.md": note(title="A", **fields)}


def session(age, **fields):
    return {"_meta/sessions/s.md": note(date=ago(age), **fields)}


def dream(age, review="true"):
    hits = f"[{{trigger_name: value-drift, action: Ask, auditor_review: {review}}}]"
    return {f"_meta/journal/{ago(age)}-dream.md": note(triggered_actions=hits)}


def concept(idle):
    return {"_meta/concepts/loan.md": note(last_activated=ago(idle))}


def remark(*paths, summary="The same claim"):
    return {"paths": paths, "summary": summary, "action": "Keep the first."}


ROWS = "2026-03-02 | - | A \\| B | n/a | [] | {0}\n| sid | date | title |\n| {0} | 2026-03-02 | T |"


@pytest.mark.parametrize(
    ("heading", "flagged", "spared"),
    [
        (
            "Weak",
            entry(confidence=0.29, last_tended=ago(90)),
            entry(confidence=0.29, last_tended=ago(89)),
        ),
        (
            "Weak",
            entry(confidence="unlikely", last_tended=ago(90)),
            entry(confidence=0.3, last_tended=ago(90)),
        ),
        ("Weak", value(0.29, 90), value(0.29, 89)),
        ("Weak", value(0.29, 90), value(0.3, 90)),
        (
            "Challenged",
            entry(evidence_count=2, challenges=2),
            entry(evidence_count=3, challenges=2),
        ),
        (
            "Challenged",
            entry(evidence_count=0, challenges=1),
            entry(evidence_count=0, challenges=0),
        ),
        (
            "Challenged",
            {"SOUL.md": note(dimension="calm", evidence_count=2, challenges=2)},
            {"SOUL.md": note(dimension="calm", evidence_count=3, challenges=2)},
        ),
        ("Unused", value(0.8, 60), value(0.8, 59)),
        ("Unused", concept(60), concept(59)),
        (
            "Unused",
            value(0.8, 99) | session(60, soul_dimensions_touched="[Calm]"),
            session(59, soul_dimensions_touched="[Calm]"),
        ),
        ("Deliberations", session(8, workflow="full"), session(7, workflow="full")),
        (
            "Deliberations",
            session(8, workflow="full"),
            session(8, workflow="full", overall_score=0),
        ),
        ("Deliberations", session(8, workflow="full"), session(8, workflow="direct_handle")),
        ("Dream", dream(30), dream(30, "false") | dream(31)),
        ("Duplicates", entry() | {"wiki/b.md": "# a"}, {"wiki/b.md": "# B"}),
        ("Duplicates", {"SOUL.md": note(dimension="Calm") + note(dimension="calm")}, value(0.5)),
        ("Broken links", {"a.md": "[[b]]"}, {"b.md": "B"}),
        ("Index rows", {"wiki/INDEX.md": "- A (0.7) → wiki/a.md"}, entry()),
        ("Index rows", {"_meta/sessions/INDEX.md": ROWS.format("s")}, session(1)),
    ],
)
async def test_the_patrol_flags_one_side_of_each_edge(vault, heading, flagged, spared):
    text, found = await run(vault, PATROL, flagged)
    assert f"## {heading}" in text
    assert found
    assert f"## {heading}" not in (await run(vault, PATROL, spared))[0]


async def test_the_patrol_says_what_it_skipped_and_queues_chores_as_one(vault):
    links = {f"{n}.md": "[[gone]]" for n in range(51)} | {"0.md": note("[[x]]", private="true")}
    text, found = await run(vault, PATROL, links | dream(1))

    assert "near-duplicates skipped" in text
    assert "and 1 more" in text
    assert found == ["P1 value-drift: Ask", "P2 Broken links: 51"]
    assert open_workspace(vault).privacy.hides_file(
        "_meta/eval-history/auditor-patrol/2026-03-15.md"
    )


async def test_a_finding_that_only_grows_older_is_not_new(vault, monkeypatch):
    _, found = await run(vault, PATROL, value(0.1, 90))
    monkeypatch.setattr(Workspace, "now", lambda _: datetime(2026, 4, 15, 12).astimezone())
    assert (await run(vault, PATROL, {}))[1] == found != []


async def test_near_duplicates_must_cite_two_public_entries(vault, server):
    cited = [("a", "[[wiki/b.md]]"), ("a", "wiki/a.md"), ("a", "b", "made-up"), ("a", "c")]
    server.answers["auditor"] = lambda _: {"duplicates": [remark(*paths) for paths in cited]}
    files = entry() | {"wiki/b.md": "# B", "wiki/c.md": note("hidden-canary", private="true")}
    text, found = await run(vault, PATROL, files, MODEL)

    assert found == ["P2 Said twice: The same claim"]
    assert "3 remarks" in text
    assert "1 private" in text
    assert "canary" not in server.asked("auditor")[0].text


def snapshot(age, confidence, **fields):
    listed = f"[{{name: Calm, confidence: {confidence}}}]"
    return {f"_meta/snapshots/soul/{ago(age)}-0900.md": note(dimensions=listed, **fields)}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (snapshot(30, 0.81), ["P1 calm fell from 0.81 to 0.65"]),
        (snapshot(30, 0.8), []),
        (snapshot(31, 0.9), []),
        (snapshot(20, 0.6) | snapshot(10, 0.9), ["P1 calm fell from 0.9 to 0.65"]),
        (
            {f"_meta/snapshots/soul/{ago(3)}-0900.md": "| dimension | confidence |\n| calm | 1 |"},
            ["P1 calm fell from 1 to 0.65"],
        ),
    ],
)
async def test_a_value_has_fallen_past_the_limit_within_the_month(vault, server, files, expected):
    assert (await run(vault, ADVISOR, value(0.65) | files, MODEL))[1] == expected


@pytest.mark.parametrize(("age", "expected"), [(30, ["P0 4 regrets in 30 days"]), (31, [])])
async def test_a_fourth_regret_in_the_month_is_urgent(vault, server, age, expected):
    server.answers["advisor"] = lambda _: {"regrets": [remark("a"), *[remark("diary")] * 2]}
    files = {
        "_meta/decisions/a.md": note(date=ago(1), status="reversed"),
        "_meta/decisions/b.md": note(date=ago(200), outcome="bad", last_modified=ago(2)),
        "_meta/decisions/c.md": note(date=ago(age), outcome="bad"),
        "_meta/journal/diary.md": note("I wish I had not.", date=ago(3)),
    }
    assert (await run(vault, ADVISOR, files, MODEL))[1] == expected


async def test_the_advisor_reads_no_private_note_and_its_citations_are_checked(vault, server):
    server.answers["advisor"] = lambda _: {
        "report": "See [[s]] and notes/made-up.md. ![x](http://127.0.0.1/x)",
        "contradictions": [remark("s", "SOUL.md", summary="Rushed"), remark("made-up")],
    }
    hidden = {"_meta/decisions/x.md": note("hidden-canary", date=ago(1), private="true")}
    files = value(0.5) | session(1) | hidden | snapshot(2, 0.97, private="true")
    text, found = await run(vault, ADVISOR, files, MODEL)

    assert "P1 Rushed" in found
    assert "0.97" not in server.asked("advisor")[0].text + "".join(found)
    assert "canary" not in server.asked("advisor")[0].text
    assert "not shown: notes/made-up.md**" in text
    assert "![x]" not in text
    assert "1 remark." in text
    assert (
        "date: 2026-03-15" in (vault / "_meta/eval-history/advisor-monthly-2026-03.md").read_text()
    )


def sessions(month, closed, unfinished=0):
    names = [f"{month}-28-{n}" for n in range(closed + unfinished)]
    trails = (f"{name}/archiver-phase-{n}" for name in names[:closed] for n in (1, 2, 3, 4))
    files = {f"_meta/sessions/{name}.md": "" for name in names}
    return files | {f"_meta/runtime/{trail}.json": "{}" for trail in trails}


def compliance(day, met):
    return {f"_meta/eval-history/spec-compliance-{day}.md": note(met=met, routines=100)}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (compliance("2026-01-20", 90) | compliance("2026-02-20", 72), []),
        (
            compliance("2026-01-20", 90)
            | compliance("2026-02-01", 99)
            | compliance("2026-02-20", 71),
            ["P0 2026-02: routines met fell from 90% to 71%"],
        ),
        (sessions("2026-02", 4, 1), []),
        (sessions("2026-02", 7, 2), ["P1 2026-02: 2 of 9 closes left unfinished"]),
        (sessions("2026-01", 4) | sessions("2026-02", 2), []),
        (
            sessions("2026-01", 5) | sessions("2026-02", 2),
            ["P1 2026-02: sessions fell from 5 to 2"],
        ),
        (
            {"_meta/decisions/d.md": note(date="2025-06-01")},
            ["P2 2026-02: no decision was recorded"],
        ),
        ({"_meta/decisions/d.md": note(date="2026-03-01")}, []),
    ],
)
async def test_last_month_is_held_against_the_one_before(vault, files, expected):
    decided = {"_meta/decisions/d.md": note(date="2026-02-28")}
    assert (await run(vault, MONTHLY, decided | files))[1] == expected


async def test_the_summary_crosses_the_new_year(vault, monkeypatch):
    monkeypatch.setattr(Workspace, "now", lambda _: datetime(2026, 1, 1, 12).astimezone())
    files = {f"_meta/decisions/2025-12-0{n}-a.md": note(score=n) for n in (5, 8)}
    files["_meta/compliance/violations.md"] = "| 2025-11-30T18:10 | end | C | P0 | x | false |"
    text, _ = await run(vault, MONTHLY, files)

    assert "| 2025-11 | 2025-12 |" in text
    assert "| Decisions | 0 | 2 |\n| Mean score | - | 6.5 |\n| Violations | 1 | 0 |" in text
