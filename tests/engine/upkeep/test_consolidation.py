from collections import Counter

import pytest

from engine.rules import amendments
from engine.rules.approvals.queue import Approvals
from engine.workspace.errors import UserError
from tests.support.harness import InProcess, ago, note, write
from tests.support.reflecting import run_job, say, waiting
from vault.amending import ARCHIVE

STIRRING = ("No, that's wrong.", "Remember this: the mooring moved.")


@pytest.fixture
def homie(tmp_path, server):
    write(tmp_path / "homie", {"SOUL.md": "Blunt.\n", "MEMORY.md": "## Facts\n- One.\n- Two.\n"})
    return InProcess(tmp_path / "homie")


async def consolidate(runner, memory=None):
    if memory:
        write(runner.workspace.tree.root, {"MEMORY.md": memory})
    step = await run_job(runner, "dream-consolidation")
    assert step.status == "done", step.headline
    return waiting(runner.workspace)


def of_lines(count):
    head = ["---", "tags:", "- memory", "---", "Prose stays.", "## Key Decisions", "- Keep it."]
    head += ["## Facts", "- The first.", "", "  With more."]
    return "".join(
        f"{it}\r\n" for it in [*head, *(f"- Fact {n}." for n in range(count - len(head)))]
    )


@pytest.mark.parametrize(
    ("said", "calls"),
    [
        (STIRRING, 1),
        ((STIRRING[0], "I am stuck."), 0),
        (("Ask about Mara.",) * 3 + ("I am stuck.",), 1),
        (("Ask about Mara.",) * 2 + ("I am stuck.",), 0),
    ],
)
async def test_a_model_is_asked_only_on_a_signal_of_four(homie, server, said, calls):
    say(homie.workspace, *said)
    await consolidate(homie)
    say(homie.workspace, *STIRRING * calls)
    await consolidate(homie)  # within 12 hours
    assert len(server.requests) == calls


async def test_two_hundred_lines_are_left_alone(homie):
    assert await consolidate(homie, of_lines(200)) == []


async def test_pruning_loses_no_line_and_can_be_rolled_back(homie, server):
    tree, memory = homie.workspace.tree, of_lines(230)
    (proposal,) = await consolidate(homie, memory)
    assert (tree.read("MEMORY.md"), server.requests) == (memory.encode(), [])
    Approvals(homie.workspace).accept(proposal)
    kept, archived = (tree.note(path).text.splitlines() for path in ("MEMORY.md", ARCHIVE))
    assert len(kept) == 200
    assert kept[:8] == memory.splitlines()[:8]
    assert not Counter(memory.splitlines()) - Counter(kept + archived)
    amendments.roll_back(homie.workspace, proposal.edits[0].amendment)
    assert tree.read("MEMORY.md") == memory.encode()


async def test_two_lines_cannot_merge_each_other_away(homie, server):
    say(homie.workspace, *STIRRING)
    pairs = [(1, 2), (2, 1), (2, 2), (9, 1)]
    server.overrides["archiver"] = {
        "overlaps": [{"redundant": a, "covered_by": b} for a, b in pairs]
    }
    Approvals(homie.workspace).accept(*await consolidate(homie))
    assert homie.workspace.tree.read("MEMORY.md") == b"## Facts\n- Two.\n"


async def test_a_pruning_of_a_file_edited_since_is_refused_then_superseded(homie):
    (stale,) = await consolidate(homie, of_lines(201))
    assert await consolidate(homie) == [stale]
    write(homie.workspace.tree.root, {"MEMORY.md": of_lines(205)})
    with pytest.raises(UserError, match="has changed since"):
        Approvals(homie.workspace).accept(stale)
    assert len(await consolidate(homie)) == 1
    assert [it.state for it in amendments.read(homie.workspace)[0]] == ["pending", "superseded"]


async def test_a_private_memory_is_neither_sent_nor_moved_to_a_public_archive(homie, server):
    say(homie.workspace, *STIRRING)
    assert await consolidate(homie, note("- Same.\n- Same.\n", private=True)) == []
    assert server.requests == []


async def test_no_thread_is_archived_for_its_age(homie):
    working = f"## Open Threads\n- [{ago(80)}] Old\n"
    write(homie.workspace.tree.root, {"WORKING.md": working})
    await consolidate(homie)
    assert homie.workspace.tree.note("WORKING.md").text == working
