import asyncio
import hashlib
import json
from datetime import datetime

import pytest

from engine.memory.pages.knowledge import merges
from engine.memory.pages.knowledge.catalogue import Catalogue
from engine.memory.pages.knowledge.logs import PART_CHARS
from engine.rules import ledger
from engine.upkeep.kinds import Upkeep
from engine.workspace.workspace import Workspace
from tests.support.harness import contents, note, write
from tests.support.knowledge import LAYOUTS, ago, faults, page, told


def concept(name, claim, kind="status-update"):
    return {"name": name, "claims": [{"text": claim, "kind": kind}], "summary": f"About {name}."}


ANNA, OVEN = concept("Anna", "Anna sells 40 kg of rye flour."), concept("Oven", "The oven broke.")
TIE = {"one": "Anna", "other": "Oven", "idea": "Anna lent an oven.", "kind": "dependency"}
VERDICT = {"case_for": "Both sell rye.", "case_against": "One has no surname.", "percent_same": 0}


@pytest.fixture
def compile_(runner, server):
    async def compiled(*concepts, **more):
        server.overrides["archiver"] = {"concepts": concepts, **VERDICT, **more}
        return (await runner.settled(runner.start(Upkeep(("compile",))))).steps["compile"]

    return compiled


@pytest.fixture
def log(workspace, vault):
    def written(age, text="Anna came by, and the oven broke."):
        path = f"{workspace.layout.daily}/{ago(age)}.md"
        write(vault, {path: text})
        return path

    return written


@pytest.mark.parametrize("layout", LAYOUTS)
async def test_a_log_is_compiled_once_and_again_when_it_changes(workspace, server, compile_, log):
    path = log(1)
    step = await compile_(ANNA, OVEN, connections=[TIE])
    assert step.headline == "1 day compiled: 2 pages, 1 connection, 0 contradictions"
    assert faults(workspace) == []
    assert (await compile_(ANNA)).status == "done"
    assert len(server.requests) == 1

    log(1, "Anna came by. Then she rang.")
    reworded = concept("anna", "Anna sells rye flour, 40 kg.")
    await compile_(reworded, concept("Anna", "Anna sells 60 kg of rye flour."))
    assert "Anna sells 40 kg" in server.requests[1].text
    assert told(workspace, "Anna").split("\n") == [
        "# Anna",
        f"- Anna sells 40 kg of rye flour. ({path}, {ago(1)})",
        f"- Anna sells 60 kg of rye flour. ({path}, {ago(1)})",
    ]


async def test_three_days_a_run_oldest_first_and_today_from_18(server, compile_, log, monkeypatch):
    for age in range(5):
        log(age, f"canary-{age}")
    assert "1 day left" in (await compile_()).text
    await compile_()
    assert len(server.requests) == 4
    monkeypatch.setattr(Workspace, "now", lambda _: datetime(2026, 3, 15, 18).astimezone())
    await compile_()
    assert [it.text.partition("canary-")[2][0] for it in server.requests] == list("43210")


async def test_a_long_log_is_read_to_its_end(server, compile_, log):
    log(1, "A line of the log.\n" * (PART_CHARS // 15) + "end-canary")
    await compile_()
    assert ["end-canary" in it.text for it in server.requests] == [False, True]


@pytest.mark.parametrize("layout", ["memory"])
async def test_a_days_many_notes_are_one_request(workspace, vault, server, compile_):
    folder = f"daily/{ago(1)}"
    write(vault, {f"{folder}/0900-a.md": "The oven broke.", f"{folder}/1000-b.md": "Anna: rye."})
    await compile_(ANNA)
    assert len(server.requests) == 1
    assert "1000-b.md" in told(workspace, "Anna")


@pytest.mark.parametrize("layout", ["aethrom"])
async def test_what_aethrom_has_compiled_is_not_paid_for_again(vault, server, compile_, log):
    log(1, "Done.")
    state = {"ingested": {f"{ago(1)}.md": hashlib.sha256(b"Done.").hexdigest()}}
    write(vault, {".claude/hooks/.state/compile-state.json": json.dumps(state)})
    assert (await compile_(ANNA)).status == "done"
    assert not server.requests


@pytest.mark.parametrize("name", ["../SOUL", "USER.md", "/notes/x", ".obsidian/app"])
async def test_a_page_that_names_another_file_rejects_the_run(vault, compile_, log, name):
    log(1)
    before = contents(vault)
    step = await compile_(ANNA, concept(name, "Something else entirely."))
    assert (step.status, contents(vault)) == ("failed", before)
    assert name in step.headline


@pytest.mark.parametrize("make", [lambda it: it.symlink_to("../USER.md"), lambda it: it.mkdir()])
async def test_a_link_or_a_folder_in_a_pages_place_rejects_the_run(vault, compile_, log, make):
    log(1)
    (vault / "concepts").mkdir()
    make(vault / "concepts/OVEN.md")
    before = contents(vault)
    assert ((await compile_(ANNA, OVEN)).status, contents(vault)) == ("failed", before)


async def test_a_page_edited_meanwhile_is_refused_alone(workspace, vault, server, compile_, log):
    log(1)
    write(vault, page("Anna", "Anna lives nearby"))
    release = server.hold("archiver")
    running = asyncio.create_task(compile_(ANNA, OVEN, connections=[TIE]))
    await asyncio.to_thread(server.wait_for, "archiver")
    write(vault, edited := page("Anna", "Anna moved away"))
    release.set()
    step = await running
    assert step.status == "failed"
    assert "concepts/ANNA.md changed" in step.headline
    assert (vault / "concepts/ANNA.md").read_text() == edited["concepts/ANNA.md"]
    assert "The oven broke." in told(workspace, "oven")

    assert "1 page, 1 connection" in (await compile_(ANNA, OVEN, connections=[TIE])).headline
    assert faults(workspace) == []


async def test_a_failure_keeps_the_days_before_it(workspace, server, compile_, log):
    log(2, "First.")
    log(1, "Second.")
    server.faults["archiver"] = [None, 401]
    assert (await compile_(ANNA)).status == "failed"
    assert "rye flour" in told(workspace, "Anna")
    await compile_()
    assert ["First." in it.text for it in server.requests] == [True, False, False]


async def test_nothing_private_reaches_the_model(vault, server, compile_, log):
    log(2, note("log-canary", private="true"))
    log(1, "Anna and Anna Berg and the oven.")
    write(vault, {"secret.md": note("x", private="true", tags="[a]", date=ago(0))})
    write(vault, page("Anna", "page-canary rye", private="true") | page("Anna Berg", "sells rye"))
    write(vault, page("Oven", "source-canary", source="secret"))
    assert (await compile_(ANNA)).status == "done"
    (request,) = server.requests
    assert "sells rye" in request.text
    assert "canary" not in request.text
    assert "[[concepts/ANNA]]" not in (vault / "LOG.md").read_text()


@pytest.mark.parametrize(("percent", "followed"), [(79, False), (80, True)])
async def test_a_merge_is_argued_once_and_followed_from_0_8(
    workspace, vault, server, compile_, percent, followed
):
    write(vault, page("Anna", "Anna sells rye") | page("Anna Berg", "Anna Berg is in Lund"))
    write(vault, page("Oven", "The oven sells nothing"))
    await compile_(percent_same=percent)
    await compile_(percent_same=percent)
    assert len(server.requests) == 1
    (merge,) = Catalogue.read(workspace).merges
    assert (merge.edge.confidence, merge.edge.case_for) == (percent / 100, "Both sell rye.")
    assert ("Lund" in told(workspace, "Anna?")) is followed
    assert len(ledger.entries(workspace, "merge")) == followed
    assert not [check for check, _ in faults(workspace) if check != "orphan_pages"]


async def test_an_undone_merge_is_ledgered_and_never_proposed_again(
    workspace, vault, server, compile_
):
    write(vault, page("王小明", "王小明负责财务") | page("小明", "小明住在上海"))
    await compile_(percent_same=95)
    merges.unmerge(workspace, "小明", "王小明")
    await compile_(percent_same=95)
    assert len(server.requests) == 1
    assert "上海" not in told(workspace, "王小明呢")
    entries = ledger.entries(workspace, "merge")
    assert [(it.actor, it.data["action"]) for it in entries] == [
        ("archiver", "merge"),
        ("user", "unmerge"),
    ]


async def test_arguments_go_when_the_other_page_turns_private(vault, compile_):
    write(vault, page("Anna Berg", "Anna Berg sells rye"))
    write(vault, page("Anna Bergh", "Anna Bergh sells rye"))
    await compile_(percent_same=95)
    assert "Both sell rye" in (vault / "concepts/ANNA-BERG.md").read_text()
    write(vault, page("Anna Bergh", "Anna Bergh sells rye", private="true"))
    await compile_()
    assert "Both sell rye" not in (vault / "concepts/ANNA-BERG.md").read_text()
