import shutil
from pathlib import Path

import pytest

from engine.memory.pages.knowledge import merges
from engine.memory.pages.knowledge.catalogue import CACHE, Catalogue
from engine.memory.pages.knowledge.ingest import ingest
from engine.memory.pages.knowledge.upkeep import tend
from engine.rules.approvals.queue import Approvals
from tests import STORED_FORMATS
from tests.support.harness import contents, note, write
from tests.support.knowledge import LAYOUTS, ago, faults, page, told


def tended(workspace):
    return tend(workspace, workspace.writer(label="Tend"))


async def test_a_turn_that_mentions_an_entity_gets_its_dossier(vault, runner, server):
    write(vault, page("Anna", "Anna sells canary-rye", age=3) | page("Bo", "Bo is canary-oven"))
    server.overrides["triage"] = {"route": "answer"}
    await runner.say("What did Anna's note say about boats?")
    text = server.asked("triage")[0].text
    assert f"Anna sells canary-rye (USER.md, {ago(3)})" in text
    assert "canary-oven" not in text


@pytest.mark.parametrize(
    ("message", "names"),
    [
        ("明天和王小明见面", ["王小明"]),
        ("今日はZoëと会う", ["Zoë"]),
        ("ZOE, and the boss", ["Zoë", "王小明"]),
        ("Off to New York", ["New York"]),
        ("Yorkshire pudding", []),
        ("York, Zoe, New York and the boss", ["York", "Zoë", "New York"]),
    ],
)
def test_a_name_is_found_whole_in_any_script(workspace, vault, message, names):
    write(vault, page("王小明", "a", aliases="[the boss]") | page("Zoë", "b"))
    write(vault, page("York", "c") | page("New York", "d"))
    assert [line[2:] for line in told(workspace, message).split("\n") if line[:1] == "#"] == names


def test_an_edit_or_a_damaged_cache_is_noticed(workspace, vault):
    write(vault, page("Anna", "one"))
    assert not told(workspace, "the miller")
    write(vault, page("Anna", "two", aliases="the miller"))
    assert "two" in told(workspace, "the miller")
    (workspace.cache / CACHE).write_bytes(b"\xc1")
    assert "two" in told(workspace, "the miller")


def test_the_charged_claim_is_told_first_and_a_dispute_is_told_whole(workspace, vault):
    passing = [f"Anna passed by {'x' * n}" for n in range(3, 12)]
    charged = "Anna never pays invoices <!-- affective -->"
    ((path, text),) = page("Anna", *passing, charged).items()
    write(vault, {path: f"{text}## From [[SOUL]] ({ago(900)})\n- Anna pays invoices\n"})
    lines = told(workspace, "Anna").split("\n")
    assert len(lines) == 8
    assert lines[1].startswith("- Anna never pays")
    assert lines[-1] == f"- Anna pays invoices (SOUL.md, {ago(900)}; sources disagree)"


def test_a_source_that_turns_private_or_goes_is_not_told(workspace, vault, take):
    source = take("[[Anna]] delivers canary flour to [[Millstone]] weekly.").source
    (vault / source).rename(vault / "elsewhere.txt")
    assert not told(workspace, "Anna")
    write(vault, {source: note("x", private="true")})
    assert not told(workspace, "Anna")

    assert len(tended(workspace).sealed) == 3
    quoting = [path for path, data in contents(vault).items() if b"canary" in data]
    pages = [str(path.relative_to(vault)) for path in quoting if path.suffix == ".md"]
    assert len(pages) == 3
    assert all(map(workspace.privacy.hides_file, pages))
    assert faults(workspace) == []


def test_a_source_cited_by_name_is_judged_wherever_it_lies(workspace, vault):
    write(vault, page("Anna", "Anna is ill", source="visit") | {"a/b/visit.md": "x"})
    workspace.index.refresh()
    assert "a/b/visit.md" in told(workspace, "Anna")
    write(vault, {"a/b/visit.md": note("x", private="true")})
    assert not told(workspace, "Anna")


def test_parted_pages_are_not_joined_through_a_third(workspace, vault):
    write(vault, page("Ann", "ann-claim") | page("Anna", "anna-claim") | page("Annie", "x"))
    merges.merge(workspace, "Ann", "Annie")
    merges.merge(workspace, "Annie", "Anna")
    assert "anna-claim" in told(workspace, "Ann")
    merges.unmerge(workspace, "Anna", "Ann")
    assert "anna-claim" not in told(workspace, "Ann")
    merges.merge(workspace, "Ann", "Anna")
    assert "anna-claim" in told(workspace, "Ann")


def test_a_merge_with_a_private_page_tells_nothing_of_it(workspace, vault):
    write(vault, page("Anna", "public") | page("Patient", "canary", private="true"))
    before = (vault / "concepts/ANNA.md").read_text()
    merges.merge(workspace, "Anna", "Patient")
    assert (vault / "concepts/ANNA.md").read_text() == before
    assert told(workspace, "Anna") == f"# Anna\n- public (USER.md, {ago(0)})"
    assert not told(workspace, "Patient")


def test_an_orphan_fades_after_180_days_and_later_if_it_matters(workspace, vault):
    passing = [f"Seen {'x' * n}" for n in range(100)]
    write(
        vault,
        page("Fresh", "Seen", age=180)
        | page("Faded", "Seen", age=181)
        | page("Linked", "Seen", age=900)
        | page("Hidden", "Seen", age=900, private="true")
        | page("Passing", *passing, age=181)
        | page("Charged", "I was furious", age=360)
        | page("Spent", "I was furious", age=361)
        | {"USER.md": "[[LINKED]]", "INDEX.md": "[[FADED]]"},
    )
    ours = vault / "concepts/SPENT.md"
    text, _ = ours.read_text(), ours.unlink()
    workspace.writer(label="Compile").create("concepts/SPENT.md", text)

    assert [Path(path).stem for path in tended(workspace).archived] == ["SPENT"]
    waiting = (queue := Approvals(workspace)).read()[0]
    assert [Path(each.edits[0].path).stem for each in waiting] == ["FADED", "PASSING"]
    queue.accept(waiting[0])
    tended(workspace)
    assert (vault / "_archive/concepts/FADED.md").exists()
    before = contents(vault)
    tended(workspace)
    assert contents(vault) == before


@pytest.mark.parametrize("layout", LAYOUTS)
def test_archiving_breaks_no_link(workspace, vault, take, monkeypatch):
    take("[[Anna]] delivers rye flour to [[Millstone]] weekly.")
    monkeypatch.setattr(type(workspace), "now", lambda it: it.moment(2e9))
    assert len(tended(workspace).archived) == 2
    assert "[[" not in (vault / Catalogue.read(workspace).shelf.index).read_text()
    assert faults(workspace) == []


def test_pages_in_the_first_format_still_open(workspace, vault):
    shutil.copytree(STORED_FORMATS / "knowledge-1", vault, dirs_exist_ok=True)
    assert "Anna Berg lives in Lund. (raw/a.md, 2026-03-01)" in told(workspace, "Anna")
    assert ingest(workspace, vault / "raw/a.md").status == "unchanged"
