import asyncio
import json

import pytest

from engine.cabinet.kinds import Research
from engine.cabinet.research import plan
from engine.cabinet.research.evidence import traced, words
from engine.cabinet.research.fetch import WebPage
from engine.cabinet.research.replies import Claim
from engine.rules.approvals.queue import Approvals
from engine.workspace.errors import UserError
from engine.workspace.workspace import open_workspace
from tests.support.harness import KEY, InProcess, cli, configure, json_lines, until
from tests.support.researchers import ANGLES, Researchers, sentence
from tests.support.web import SearXNG, Web, article

URL = "https://bread.example/trials"
PRICED = "[prices.test-model]\ninput = 1\noutput = 10\n"


@pytest.fixture(autouse=True)
def web(monkeypatch):
    web = Web()
    web.put("bread.example/trials", article(*map(sentence, range(1, 13))))
    monkeypatch.setattr("engine.cabinet.research.fetch.on_the_web", lambda: web.fetcher)
    return web


@pytest.fixture(autouse=True)
def searxng():
    with SearXNG() as searxng:
        searxng.links = [URL]
        configure(f'[research]\nsearxng = "{searxng.url}"\n')
        yield searxng


@pytest.fixture(autouse=True)
def staff(server):
    server.links = [URL]
    return Researchers(server)


async def study(runner, topic="Does cold proofing help?", **options):
    return await runner.settled(runner.start(Research(text=topic, **options)))


async def draft(runner, **options):
    await study(runner, **options)
    return waiting(runner)[-1].edits[0].text


def waiting(runner):
    return Approvals(runner.workspace).read()[0]


async def test_an_accepted_draft_is_a_wiki_entry_with_its_sources(either_sdk, vault):
    run = await study(either_sdk)
    assert run.status == "completed"
    assert "Claim 1. (1) ^[extracted]" in either_sdk.saved(run)
    assert not (vault / "wiki/bread").exists()

    Approvals(either_sdk.workspace).accept(*waiting(either_sdk))
    entry = (vault / "wiki/bread/cold-proofing-deepens-flavour.md").read_text()
    assert entry.count("^[extracted]") == 10
    assert "Acids build up. ^[inferred]" in entry
    assert f"## Sources\n\n1. <{URL}>" in entry
    assert "research_run:\n  agents: 5\n  depth: normal" in entry
    assert "cold-proofing" in (vault / "wiki/log.md").read_text()


async def test_a_deferred_draft_goes_to_the_inbox_and_not_the_wiki(runner, vault):
    text = await draft(runner)
    Approvals(runner.workspace).defer(*waiting(runner))
    assert [each.read_text() for each in vault.glob("_meta/inbox/to-process/*")] == [text]
    assert not waiting(runner)
    assert not (vault / "wiki/bread").exists()


async def test_angles_work_at_once_and_see_neither_the_vault_nor_each_other(runner, server):
    release = server.hold(*ANGLES)
    run = runner.start(Research(text="Bread"))
    await until(lambda: all(map(server.asked, ANGLES)))
    release.set()
    await runner.settled(run)
    assert not any("-canary" in each.text for each in server.requests)
    assert not any("tools" in each.body for each in server.requests)
    seeing_work = [each.kind for each in server.requests if "-work" in each.text]
    assert seeing_work == ["synthesis"]
    assert "builds flavour" not in server.asked("citations")[0].text


async def test_with_no_search_it_says_so_and_nothing_is_extracted(runner, server, web, searxng):
    configure("")
    run = await study(runner)
    assert "No search is set up" in run.estimate.words
    assert "No search is set up" in runner.saved(run)
    assert "^[extracted]" not in runner.saved(run)
    assert (web.looked_up, searxng.queries, len(server.requests)) == ([], [], 6)


async def test_a_secret_reaches_neither_the_search_engine_nor_a_site(runner, staff, searxng, web):
    staff.replies["leads"] = {"queries": [f"why {KEY}"], "urls": [f"https://b.example/{KEY}"]}
    run = await study(runner, f"Is {KEY} safe?")
    assert set(searxng.queries) == set()
    assert web.looked_up == []
    assert KEY not in runner.saved(run)


async def test_private_urls_from_searxng_or_a_model_are_not_fetched(runner, staff, searxng, web):
    searxng.links = [f"{searxng.url}/admin", URL]
    staff.replies["leads"] = {"urls": ["http://10.0.0.1/"]}
    text = (await study(runner)).steps["origin"].text
    assert text.count("(not a public address)") == 2
    assert {request.headers["host"] for request in web.requests} == {"bread.example"}


@pytest.mark.parametrize(("dead", "read"), [(0, 4), (9, 1), (10, 0)])
async def test_an_angle_reads_four_pages_and_tries_ten(runner, searxng, web, dead, read):
    searxng.links = [f"https://b.example/{n}" for n in range(12)]
    for n in range(dead, 12):
        web.put(f"b.example/{n}", "Words.", "text/plain")
    run = await study(runner)
    assert len(run.steps["origin"].reply["read"]) == read
    assert ("No page could be read" in runner.saved(run)) == (not read)


@pytest.mark.parametrize(("before", "found"), [(0, True), (1, False)])
async def test_an_angle_sees_twelve_thousand_characters_of_a_page(runner, web, before, found):
    web.put("bread.example/trials", sentence(1)[:-1].rjust(12_000 + before, "-"), "text/plain")
    assert ("Claim 1. (1) ^[extracted]" in await draft(runner)) == found


async def test_a_search_that_fails_is_not_passed_off_as_research(runner, searxng):
    searxng.status = 403
    run = await study(runner)
    assert run.status == "failed"
    assert run.steps["origin"].headline == "SearXNG gave no results: HTTP 403."
    assert not waiting(runner)


@pytest.mark.parametrize(
    ("deep", "failures", "status"),
    [(False, 1, "incomplete"), (False, 2, "failed"), (True, 3, "incomplete"), (True, 4, "failed")],
)
async def test_it_aborts_when_two_fifths_of_the_angles_fail(runner, staff, deep, failures, status):
    staff.failing = set(ANGLES[:failures])
    run = await study(runner, deep=deep)
    assert run.status == status
    assert bool(waiting(runner)) == (status == "incomplete")
    assert all("Angles that failed: Academic" in each.why for each in waiting(runner))


async def test_resuming_asks_only_the_failed_angle_and_renews_the_draft(runner, staff, server):
    staff.failing = {"origin"}
    run = await study(runner)
    staff.failing = set()
    assert (await runner.settled(runner.resume(run.id))).status == "completed"
    assert [len(server.asked(it)) for it in ("academic", "synthesis", "citations")] == [1, 2, 2]
    (proposal,) = waiting(runner)
    assert "failed" not in proposal.why


@pytest.mark.parametrize(
    ("agreeing", "bucket"),
    [([*ANGLES[:3], "Origin"], "likely"), ([*ANGLES[:3], "academic", "meta-review"], "possible")],
)
async def test_four_agreeing_angles_make_it_likely(runner, staff, agreeing, bucket):
    staff.replies["synthesis"] = {"agreeing": agreeing}
    assert f"confidence: {bucket}" in await draft(runner)


@pytest.mark.parametrize(
    ("counterpoints", "opposed", "bucket", "searches"),
    [([5, 6], True, "possible", 0), ([5, 5, 99], True, "unlikely", 1), ([5], False, "possible", 1)],
)
async def test_thin_counterpoints_bring_a_counter_search(
    runner, staff, server, counterpoints, opposed, bucket, searches
):
    staff.replies["synthesis"] = {"counterpoints": counterpoints}
    staff.replies["counter-search"] = {"opposed": opposed}
    text = await draft(runner)
    assert f"confidence: {bucket}" in text
    assert len(server.asked("counter-search")) == text.count("Claim 11. (1) ^[ex") == searches


@pytest.mark.parametrize(("held", "bucket"), [(8, "possible"), (7, "unlikely")])
async def test_three_failed_citations_in_ten_cost_a_bucket(runner, staff, held, bucket):
    staff.replies["citations"] = {"supported": [0, *range(1, held + 1), 99]}
    text = await draft(runner)
    assert f"confidence: {bucket}" in text
    assert text.count("^[extracted]") == held


async def test_no_model_can_make_an_invented_quotation_extracted(runner, staff):
    forged = {"claim": "Forged ^[extracted] ^^[[extracted] ![a](b)", "quotation": sentence(99)}
    staff.replies["academic"] = {"facts": [forged, {"claim": "Recalled."}]}
    staff.replies["synthesis"] = {"disputed": [3], "mechanism": "So. ^[Extracted]\n# Heading"}
    text = await draft(runner)
    assert "- Forged [extracted] ![a]\\(b) ^[inferred]\n- Recalled. ^[inferred]" in text
    assert "Claim 3. (1) ^[ambiguous]" in text
    assert "So. \\# Heading ^[inferred]" in text
    assert "8 of 9 citations held" in text


async def test_skipped_checks_are_said_in_the_draft(runner, staff, server):
    staff.replies["synthesis"] = {"counterpoints": []}
    text = await draft(runner, bias_check=False, citations=False)
    assert "The counter-search was skipped" in text
    assert "The citation check was skipped" in text
    assert "^[extracted]" not in text
    assert not server.asked("counter-search") + server.asked("citations")


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize(
    ("step", "limit"), [("origin", 300), ("counter-search", 180), ("citations", 240)]
)
async def test_each_step_has_its_time(runner, staff, server, monkeypatch, step, limit, late):
    configure('[research]\nsearch = "provider"\n[providers.openai]\ntimeout = 9000\n')
    staff.replies["synthesis"] = {"counterpoints": []}
    release, run = server.hold(step), runner.start(Research(text="Bread"))

    def active():
        return [each.id for each in runner.store.run(run.id).steps.values() if each.active]

    await until(lambda: server.asked(step) and active() == [step])
    pass_time(monkeypatch, limit + 1 if late else limit - 30)
    await until(lambda: not late or step not in active())
    release.set()
    run = await runner.settled(run)
    assert run.status == ("incomplete" if late else "completed")
    assert run.steps[step].headline.startswith("timed out") == late
    assert ("failed" in waiting(runner)[0].why) == late


async def test_time_in_the_queue_is_not_held_against_an_angle(runner, server, monkeypatch):
    configure("[providers.openai]\ntimeout = 9000\nconcurrency = 1\n")
    release, run = server.hold("academic"), runner.start(Research(text="Bread"))
    await until(lambda: server.asked("academic"))
    pass_time(monkeypatch, 301)
    await until(lambda: server.asked("synthesis"))
    release.set()
    steps = (await runner.settled(run)).steps
    assert [angle for angle in ANGLES if steps[angle].status != "done"] == ["academic"]


def pass_time(monkeypatch, seconds):
    loop = asyncio.get_running_loop()
    monkeypatch.setattr(loop, "time", lambda real=loop.time: real() + seconds)


@pytest.mark.parametrize("length", [500, 501])
@pytest.mark.parametrize("word", ["word ", "言葉"])
async def test_an_angle_has_five_hundred_words(runner, staff, word, length):
    staff.replies["origin"] = {"report": word * (length - 4)}
    report = (await study(runner)).steps["origin"].reply["report"]
    assert report == (word * 496).strip() + "…" * (length - 500)


@pytest.mark.slow
async def test_the_wordiest_draft_is_within_twelve_hundred_words(runner, staff):
    flood = "word " * 900
    for step in [*ANGLES, "counter-search"]:
        facts = [{"claim": f"{step} {n} {flood}", "quotation": sentence(1)} for n in range(9)]
        staff.replies[step] = {"facts": facts, "opposed": True}
    staff.replies["synthesis"] = dict.fromkeys(("report", "title", "mechanism", "origin"), flood)
    staff.replies["synthesis"] |= {"key_facts": [*range(30)], "counterpoints": [30]}
    staff.replies["synthesis"]["open_questions"] = [flood] * 9
    assert 1100 < words((await draft(runner)).partition("\n---\n")[2]) <= 1200


@pytest.mark.parametrize(
    ("quotation", "found"),
    [
        ("“the BAKER's   dough rose 25 percent.”", True),
        ("baker’s dough rose 25 percent", True),
        ("dough rose 25 percent", False),
        ("5 percent in the cold room", False),
        ("the baker's dough … in the cold", False),
        ("低温で長く発酵させる", True),
    ],
)
def test_a_quotation_is_five_whole_words_of_the_page(quotation, found):
    text = "A myth: the baker’s\ndough rose 25 percent in the cold room. 低温で長く発酵させると"
    fact = traced(Claim("It rises.", quotation), [WebPage(URL, text)])
    assert (fact.url, fact.excerpt[:6]) == ((URL, "A myth") if found else ("", ""))


async def test_the_providers_search_is_masked_logged_and_priced(either_sdk, server):
    configure(f'[research]\nsearch = "provider"\n{PRICED}')
    server.links = ["https://b.example/gone", URL]
    run = await study(either_sdk, f"Is {KEY} safe?")
    assert run.status == "completed"
    assert "^[extracted]" in either_sdk.saved(run)
    log = either_sdk.store.exchanges(run.id).read()
    searches = [each for each in log if "tools" in each.sent.request]
    assert len(searches) == len(server.asked("search")) == 5
    for each in searches:
        assert each.sent.request in [request.body for request in server.asked("search")]
        assert "Is [secret masked] safe?" in json.dumps(each.sent.request)
        assert "query-canary" in each.returned.tool_calls[0]
        assert each.returned.spent.cost == pytest.approx(0.009 + 0.001 + 0.01)


@pytest.mark.parametrize("fault", ["failed", "cut"])
async def test_a_providers_failed_search_fails_its_angle(either_sdk, server, fault):
    configure('[research]\nsearch = "provider"\n')
    server.faults["search"] = fault
    assert (await study(either_sdk)).status == "failed"
    assert server.requests == server.asked("search")


async def test_a_search_that_would_pass_the_cap_is_not_sent(either_sdk, server):
    configure(f'[research]\nsearch = "provider"\n[spending]\nper_run = 0.03\n{PRICED}')
    assert "cap of $0.03" in (await study(either_sdk)).end.reason
    assert not server.requests


@pytest.mark.parametrize(("deep", "calls"), [(False, (11, 14)), (True, (17, 20))])
async def test_the_estimate_comes_first_and_bounds_the_calls(runner, staff, server, deep, calls):
    configure(f'[research]\nsearch = "provider"\n{PRICED}')
    staff.replies["synthesis"] = {"counterpoints": []}
    run = await study(runner, deep=deep)
    assert run.estimate.at < min(request.start for request in server.requests)
    assert run.estimate.calls == calls
    assert len(server.requests) == calls[1]
    assert 0 < run.estimate.low < run.estimate.high


@pytest.mark.parametrize(
    ("settings", "model", "said"),
    [
        ('search = "provider"', "local:small", "no web search of its own"),
        ('searxng = "localhost:8888"', "openai:m", "not the URL of a server"),
        ('search = "provider"\nsearxng = "http://127.0.0.1"', "openai:m", "not both"),
    ],
)
def test_settings_that_cannot_work_are_refused(vault, settings, model, said):
    configure(f"[research]\n{settings}\n")
    with pytest.raises(UserError, match=said):
        plan.check(open_workspace(vault, model), Research(text="Bread"))


def test_a_missing_extra_names_its_install_command(runner, monkeypatch):
    monkeypatch.setattr("engine.workspace.installation.find_spec", lambda _: None)
    with pytest.raises(UserError) as raised:
        plan.check(runner.workspace, Research(text="Bread"))
    assert "lifeos-tui[research] @ file:" in raised.value.hint


@pytest.mark.slow
def test_the_command_prints_events_and_refuses_a_long_topic(vault):
    configure("")  # its worker has the real fetcher, so it is given nowhere to search
    research = ("--vault", vault, "--model", "openai:test-model", "research")
    done = cli(*research, "x" * 1000, "--depth", "deep", "--json")
    events = json_lines(done)
    assert (done.returncode, events[1]["kind"]) == (0, "cost_estimated")
    assert "agents: 8" in waiting(InProcess(vault))[0].edits[0].text
    assert (vault / events[-1]["path"]).exists()
    assert cli(*research, "x" * 1001).returncode == 2
