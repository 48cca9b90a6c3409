import pytest

from engine.rules.approvals.edits import AppendTo, CreateNote, ReplaceNote, SetField
from engine.rules.approvals.queue import Approvals
from engine.status import changes
from engine.workspace.errors import UsageError, UserError
from engine.workspace.workspace import open_workspace
from tests.support.harness import contents, write
from vault.errors import ChangedError

LEASE = "projects/shop/tasks/lease.md"


@pytest.fixture
def queue(vault):
    return Approvals(open_workspace(vault))


def proposed(queue, *edits, key=""):
    queue.propose("Tidy up", edits, source="router", key=key)
    return queue.read()[0][-1]


def test_a_proposal_survives_a_restart_and_is_one_undoable_change(queue, vault):
    before = contents(vault)
    proposed(queue, CreateNote("a/new.md", "New\n"), SetField(LEASE, "status", "done"))
    later = Approvals(open_workspace(vault))
    (waiting,), _ = later.read()
    assert "+status: done" in waiting.edits[1].diff(later.workspace)
    later.accept(waiting)
    assert "status: done" in (vault / LEASE).read_text()
    with pytest.raises(UsageError):
        queue.accept(waiting)
    changes.undo(queue.workspace, changes.find(queue.workspace, None))
    assert contents(vault) == before


def test_if_one_edit_fails_none_stands_and_the_proposal_waits(queue, vault):
    moved_on = ReplaceNote("USER.md", None, queue.workspace.tree.digest("USER.md"))
    proposal = proposed(queue, AppendTo("SOUL.md", "More\n"), moved_on)
    write(vault, {"USER.md": "Edited since\n"})
    before = contents(vault)
    with pytest.raises(ChangedError):
        queue.accept(proposal)
    assert (contents(vault), len(queue)) == (before, 1)


def test_what_was_declined_is_not_proposed_again(queue):
    queue.decline(proposed(queue, CreateNote("new.md", "One"), key="same"))
    assert not queue.propose("Again", [CreateNote("new.md", "Two")], source="router", key="same")
    assert not queue


def test_only_what_was_shown_is_accepted(queue):
    shown = proposed(queue, CreateNote("new.md", "One"), key="same")
    proposed(queue, CreateNote("new.md", "Two"), key="same")
    with pytest.raises(UserError, match="changed since it was shown"):
        queue.accept(shown)


@pytest.mark.parametrize(("text", "words"), [("{", "damaged"), ('{"format": 9}', "in format 9")])
def test_a_file_that_cannot_be_read_does_not_hide_the_others(queue, text, words):
    proposed(queue, CreateNote("new.md", "One"))
    write(queue.workspace.state, {"approvals/bad.json": text})
    waiting, (problem,) = queue.read()
    assert len(waiting) == 1
    assert words in problem.reason
