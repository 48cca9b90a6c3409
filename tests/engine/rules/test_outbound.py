"""The gate's API, its place in the approvals queue, and research as its first sender."""

import shutil

import pytest

from engine.cabinet.kinds import Research
from engine.rules import violations_log
from engine.rules.approvals.outbound import gate_of
from engine.rules.approvals.queue import Approvals
from engine.rules.approvals.sends import Trail
from engine.workspace.errors import UserError
from engine.workspace.guards.gate import Gate
from engine.workspace.workspace import open_workspace
from tests import STORED_FORMATS
from tests.support.harness import configure, contents, note, write
from tests.support.researchers import Researchers
from tests.support.web import SearXNG, Web, article

EMAIL = "ann@example.org"
TEXT = f"Write to {EMAIL} today"
TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def workspace(vault):
    return open_workspace(vault)


def clear(workspace, text=TEXT, to="notion", **options):
    return gate_of(workspace, "sync").clear(to, text, **options)


def waiting(workspace):
    return Approvals(workspace).read()[0]


def stored(workspace):
    return b"".join((contents(workspace.state) | contents(workspace.tree.root)).values()).decode(
        errors="replace"
    )


def test_clean_text_leaves_no_trace_and_a_tracker_is_only_logged(workspace):
    assert clear(workspace, "Hello").text == "Hello"
    assert Trail(workspace).read() == []
    assert clear(workspace, link := "https://a.example/?utm_source=x").text == link
    assert [(it.outcome, it.categories) for it in Trail(workspace).read()] == [
        ("passed", ("tracker",))
    ]


@pytest.mark.parametrize(
    ("answer", "outcome", "text"),
    [
        ("accept", "sanitized", "Write to [email] today"),
        ("override", "overridden", TEXT),
        ("decline", "skipped", None),
    ],
)
def test_a_held_text_waits_once_and_the_answer_is_remembered(workspace, answer, outcome, text):
    assert [clear(workspace).text, clear(workspace).outcome] == [None, "held"]
    (proposal,) = waiting(workspace)
    assert "+Write to [email] today" in proposal.edits[0].diff(workspace)
    getattr(Approvals(workspace), answer)(proposal)
    again = clear(workspace)
    assert (again.outcome, again.text, waiting(workspace)) == (outcome, text, [])
    assert EMAIL not in stored(workspace)
    assert clear(workspace, to="telegram").outcome == clear(workspace, f"{TEXT}!").outcome == "held"


def test_a_secret_is_blocked_with_no_override_and_logged_once_without_its_text(workspace):
    for _ in range(2):
        assert clear(workspace, f"{TEXT} {TOKEN}").text is None
    (_, row), _ = violations_log.read(workspace)
    assert (row.letter, row.source, waiting(workspace)) == ("F", "sync", [])
    assert row.detail.startswith("found=token,")
    assert TOKEN not in stored(workspace)


def test_an_override_does_not_outlast_its_note_becoming_private(workspace, vault):
    clear(workspace, sources=["USER.md"])
    Approvals(workspace).override(*waiting(workspace))
    assert clear(workspace, sources=["USER.md"]).text == TEXT
    write(vault, {"USER.md": note("mine", private=True)})
    assert clear(workspace, sources=["USER.md"]).outcome == "blocked"


def test_a_gate_that_fails_closes(workspace, vault):
    assert Gate(workspace.privacy, None).clear("notion", TEXT).text is None
    write(vault, {"_meta/compliance/violations.md": b"\xff\0"})
    assert clear(workspace, TOKEN).outcome == "blocked"
    clear(workspace)
    for file in workspace.state.glob("outbound/*.json"):
        file.write_text("{")
    with pytest.raises(UserError, match="damaged"):
        clear(workspace)


def test_format_1_opens_and_a_later_one_is_refused(workspace):
    shutil.copytree(STORED_FORMATS / "guards-1", workspace.state)
    assert [each.outcome for each in Trail(workspace).read()] == ["held"]
    Approvals(workspace).accept(*waiting(workspace))
    assert clear(workspace).text == "Write to [email] today"
    write(workspace.state, {"outbound/new.json": '{"format": 2}'})
    with pytest.raises(UserError, match="format 2"):
        Trail(workspace).read()


@pytest.fixture
def search(server, monkeypatch):
    web = Web()
    web.put("bread.example/a", article("Cold dough tastes better."))
    monkeypatch.setattr("engine.cabinet.research.fetch.on_the_web", lambda: web.fetcher)
    with SearXNG() as searxng:
        searxng.links = ["https://bread.example/a"]
        configure(f'[research]\nsearxng = "{searxng.url}"\n')
        yield Researchers(server), searxng, web


async def test_research_waits_for_an_answer_and_resumes_with_it(runner, search):
    staff, searxng, _ = search
    staff.replies["leads"] = {"queries": [TEXT]}
    run = await runner.settled(runner.start(Research(text=TEXT)))
    assert (run.status, searxng.queries) == ("failed", [])
    assert "waiting for your approval" in run.steps["origin"].headline
    Approvals(runner.workspace).accept(*waiting(runner.workspace))
    assert (await runner.settled(runner.resume(run.id))).status == "completed"
    assert set(searxng.queries) == {"Write to [email] today"}


async def test_research_goes_on_without_a_held_link_or_a_blocked_query(runner, search):
    staff, searxng, web = search
    urls = ["https://b.example/?who=ann%40example.org"]
    staff.replies["leads"] = {"queries": [f"{'long ' * 38}{TOKEN}"], "urls": urls}
    run = await runner.settled(runner.start(Research(text="Cold proofing")))
    assert (set(searxng.queries), set(web.looked_up)) == ({"Cold proofing"}, {"bread.example"})
    assert "waiting for your approval, as it holds an email address" in run.steps["origin"].text
    assert [row.letter for row in violations_log.read(runner.workspace)[0]] == ["C", "F"]
