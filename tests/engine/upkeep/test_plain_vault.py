"""A day in somebody else's vault."""

import asyncio

import pytest

from engine.memory.facts.beliefs.prompting import amended
from engine.memory.facts.cards import edits as cards
from engine.memory.pages.knowledge.ingest import ingest
from engine.memory.search import search
from engine.memory.strategy import edits
from engine.rules import amendments
from engine.rules.amendments import Amendment
from engine.status import changes
from engine.status.setup import adopting
from engine.upkeep import briefing
from engine.upkeep.inbox.capture import capture
from engine.upkeep.jobs.schedule import jobs_of, last_report, schedule
from engine.upkeep.kinds import PeriodReview, Upkeep
from engine.upkeep.sync.rules import settled
from engine.upkeep.sync.sharing import keep_private
from engine.workspace import library, threads
from engine.workspace.errors import UsageError
from engine.workspace.workspace import open_workspace
from tests.engine.upkeep.test_inbox import accept_all, processed, propose
from tests.support.harness import ago, contents, note, today, until, write
from vault import amending, wiki
from vault.cards import in_force
from vault.guest_note import GUEST_MARK
from vault.links import name_of

SHED = f"# Shed\n- [ ] Order felt 📅 {ago(2)}\n- [x] Pour the base ✅ {ago(1)}\n"


@pytest.fixture
def vault(tmp_path):
    files = {
        ".obsidian/daily-notes.json": '{"folder": "Journal"}',
        f"Journal/{ago(1)}.md": "daily-canary\n- [ ] Ring Anna\n",
        f"Journal/{ago(2)}.md": "secret-canary #private\n- [x] secret-task\n",
        "Kitchen.md": f"The tiles: see [[{today()}]].\n",
        "Projects/Shed.md": SHED,
        "Health.md": note(f"- [ ] secret-task 📅 {ago(1)}\n", private="true"),
        "Inbox/README.md": "",
    }
    write(tmp_path / "notes", files)
    return tmp_path / "notes"


def paths(root):
    return {str(path.relative_to(root)) for path in contents(root)}


async def a_day(runner):
    runs = [
        await runner.decide("Should I redo the kitchen tiles?"),
        await runner.say("Which tiles?"),
    ]
    jobs = tuple(job.name for job in jobs_of(runner.workspace) if job.needs != "projects")
    runs += [await runner.settled(runner.start(Upkeep(jobs))), *await runner.close_session()]
    assert not [it.headline for run in runs for it in run.steps.values() if it.status != "done"]
    return runs[-1]


@pytest.mark.parametrize("folder", ["_meta", "Assistant (AI)"])
async def test_a_day_adds_few_files_in_one_folder_and_changes_none(runner, vault, server, folder):
    before, workspace = contents(vault), runner.workspace
    adopting.name_folder(workspace, folder)
    close = await a_day(runner)
    added = paths(vault) - {str(it.relative_to(vault)) for it in before}
    assert len(added) <= 6
    assert {it.partition("/")[0] for it in added} == {folder}
    assert before.items() <= contents(vault).items()
    assert not [it for it in added if it.endswith(f"/{today()}.md")]
    assert not [word for word in (" 0 ", "none") if word in close.report.summary]
    assert "secret" not in "".join(it.text for it in server.requests).replace("secrets", "")
    workspace.index.refresh()
    assert search(workspace, "kitchen tiles", 9)[0].path == "Kitchen.md"
    assert [it.path for it in library.check(workspace)] == ["Kitchen.md"]
    assert (b"_meta" in b"".join(contents(vault).values())) == (folder == "_meta")


async def test_another_machine_knows_what_has_run_and_this_one_keeps_the_report(
    runner, vault, tmp_path
):
    await a_day(runner)
    other = open_workspace(vault, state=tmp_path / "elsewhere")
    assert [it.job.name for it in schedule(other, {}) if it.due] == []
    job = next(it for it in jobs_of(other) if it.name == "daily-briefing")
    assert "Order felt" in last_report(runner.workspace, job).text


def test_two_machines_records_are_joined(runner):
    ours, theirs = (
        note(
            last_run=f"{{compile: 2026-01-0{a}, backup: 2026-01-0{b}}}", adopted=f"[{kept}]"
        ).encode()
        for a, b, kept in ((1, 4, "soul"), (2, 3, "wiki"))
    )
    write(
        runner.workspace.tree.root,
        {GUEST_MARK: settled(runner.workspace.layout, GUEST_MARK, None, ours, theirs)},
    )
    fields = runner.workspace.tree.note(GUEST_MARK).fields
    assert fields.items("adopted") == ["soul", "wiki"]
    assert fields.raw("last_run") == {"compile": "2026-01-02", "backup": "2026-01-04"}


async def test_the_folder_is_followed_when_it_is_renamed_with_its_rules(runner, vault, server):
    workspace = runner.workspace
    keep_private(workspace, ["Kitchen.md"])
    decision = (await runner.decide()).report.path
    with pytest.raises(UsageError, match="in use"):
        adopting.name_folder(workspace, "Mine")
    (vault / "_meta").rename(vault / "Mine")
    assert workspace.privacy.hides_file("Kitchen.md")
    assert workspace.tree.note(decision).path == decision.replace("_meta", "Mine")
    assert workspace.tree.as_is.note(decision) is None
    await a_day(runner)
    assert not (vault / "_meta").exists()


async def test_a_note_of_ours_does_not_take_the_name_of_one_of_theirs(runner):
    writer = runner.workspace.writer(label="x")
    assert writer.create("_meta/notes/kitchen.md", "x") == "_meta/notes/kitchen-2.md"


@pytest.mark.parametrize("folder", ["_meta", "Mine"])
async def test_nor_does_one_that_we_look_for_by_name(runner, vault, tmp_path, folder):
    theirs = {
        f"Old notes/By topic/{it}.md": "Mine." for it in ("Index", "Log", "Memory", "Working")
    }
    write(vault, theirs)
    write(tmp_path, {"bread.md": "**Cold proofing** is a slow rise. Cold proofing helps rye.\n"})
    workspace, before = runner.workspace, paths(vault)
    adopting.name_folder(workspace, folder)
    adopting.adopt(workspace, "wiki")
    for n, fact in enumerate(("I take the night train", "Ana is vegan")):
        card = cards.remember(workspace, fact)
        threads.add(workspace, f"Ring {n}")
        wiki.log(workspace.writer(label="x"), workspace.layout, workspace.now(), "a", "b", fact)
        path = amending.path_of(workspace.layout, "MEMORY")
        said = Amendment(id=f"a{n}", path=path, text=fact, source="reflection")
        said = amendments.move(workspace, said, "pending", actor="user")
        amendments.apply(workspace, workspace.writer(label="x"), said)
        assert ingest(workspace, tmp_path / "bread.md").status == ("compiled", "unchanged")[n]

    ours = paths(vault) - before
    assert {*map(name_of, ours)}.isdisjoint(map(name_of, theirs))
    assert len([it for it in ours if it.endswith("-lifeos.md")]) == 6
    assert {"Ring 0", "Ring 1"} <= {it.title for it in threads.listed(workspace)}
    assert (len(in_force(workspace.layout)), wiki.wiki(workspace.tree)) == (2, [])
    assert all(it in amended(workspace, None)[0].text for it in ("night train", "vegan"))
    assert [it.path for it in library.check(workspace) if it.level == "error"] == ["Kitchen.md"]
    write(vault, {card.path: note("Ana is vegan", private="true")})
    assert open_workspace(vault).privacy.hides_file(workspace.layout.card_index)


def test_an_entry_may_end_as_our_lists_do_and_they_stay_lists_in_another_layout(vault):
    lists = {"_meta/cards/INDEX-lifeos.md": "- [a](a.md)", "_meta/wiki/log-lifeos.md": "- x"}
    write(vault, lists | {"_meta/wiki/tools/why-lifeos.md": "x", ".aethrom-version": "1"})
    workspace = open_workspace(vault)
    assert [it.note.stem for it in wiki.wiki(workspace.tree)] == ["why-lifeos"]
    assert in_force(workspace.layout) == []


async def test_undo_passes_over_the_record_of_jobs(runner, vault):
    decision = (await runner.decide()).report.path
    await runner.settled(runner.start(Upkeep(("daily-briefing",))))
    changes.undo(runner.workspace, changes.find(runner.workspace, None))
    assert not (vault / decision).exists()
    assert "daily-briefing" in (vault / GUEST_MARK).read_text()


async def test_the_briefing_the_review_and_the_dream_read_their_notes(runner, server):
    said = briefing.in_full(briefing.gather(runner.workspace))
    assert all(it in said for it in ("Order felt (2d late)", "Ring Anna", "Shed: 1 overdue"))
    review = await runner.settled(runner.start(PeriodReview("week")))
    assert "| Tasks done | 1 | 0 |" in review.report.summary
    await runner.say("Hello there")
    await runner.close_session()
    for request in (server.asked("retrospective")[0], server.requests[-1]):
        assert all(it in request.text for it in ("daily-canary", "Order felt", "Shed"))
        assert "secret-" not in request.text


async def test_soul_the_wiki_and_the_map_are_kept_only_once_adopted(runner, vault, server):
    write(vault, {"USER.md": "Me"})
    close = await a_day(runner)
    assert "/adopt" in close.report.summary
    assert "wiki" not in close.steps
    for name in adopting.offered(workspace := runner.workspace):
        adopting.adopt(workspace, name)
    assert (workspace.layout.name, adopting.offered(workspace)) == ("plain Markdown", {})
    edits.new_line(workspace, {"name": "Home", "purpose": "A dry shed"})
    edits.place(workspace, "shed", "home", "critical-path")
    write(vault, {"SOUL.md": note(dimension="Craft", confidence=0.8)})
    close = await a_day(runner)
    assert close.steps["wiki"].status == "done"
    assert "SOUL snapshot" in close.report.summary
    assert "Shed" in (vault / "_meta/STRATEGIC-MAP.md").read_text()
    assert (vault / "Projects/Shed.md").read_text().endswith(SHED)


async def test_an_item_of_the_inbox_becomes_a_task_or_is_filed_to_a_project(runner, vault, server):
    workspace = runner.workspace
    for text in ("Nails are needed", "Felt comes in rolls of ten", "Ring the bank"):
        capture(workspace, text, workspace.now())
    propose(
        server,
        Nails={"action": "task", "text": "Buy nails", "project": "Shed", "due": "2031-05-06"},
        Felt={"action": "file", "project": "shed"},
        Ring={"action": "task", "text": "Ring the bank", "project": "", "due": ""},
    )
    await processed(runner)
    assert (vault / "Projects/Shed.md").read_text() == SHED
    accept_all(runner)
    shed = (vault / "Projects/Shed.md").read_text()
    assert "- [ ] Buy nails 📅 2031-05-06" in shed
    assert "Felt comes in rolls of ten" in shed
    assert threads.listed(workspace)[0].title == "Ring the bank"
    assert not [it for it in paths(vault) if it.endswith("manifest.json")]


async def test_the_summaries_of_ten_conversations_are_asked_for_together(runner, server):
    for number in range(10):
        await runner.say(f"Question {number}")
    before, release = len(server.asked("router")), server.hold("router")
    closing = asyncio.create_task(runner.close_session())
    await until(lambda: len(server.asked("router")) == before + 10)
    release.set()
    (close,) = await closing
    assert close.status == "completed"
