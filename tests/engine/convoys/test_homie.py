import sqlite3
from contextlib import closing

import pytest

from engine.convoys.homie import import_homie
from engine.convoys.teams import Teams
from engine.workspace.errors import UsageError
from tests.support.convoying import statuses, tickets
from tests.support.harness import contents

# Only the columns that are read, under Homie's names.
ROWS = """
pragma journal_mode = wal;
create table convoys (id, title, description, status, created_at);
insert into convoys values
  (5, 'Ship [it]', null, 'active', 100), (6, 'Knot', '', 'draft', 101),
  (7, 'Old', '', 'completed', 9);
create table subtasks (id, convoy_id, title, status, seq, assigned_agent_id, error_message);
insert into subtasks values
  (1, 5, 'Design', 'completed', 0, null, null), (2, 5, 'rm -rf build', 'running', 1, 'Coder', null),
  (3, 5, 'Ask', 'failed', 2, null, 'No reply'), (4, 5, 'Stranded', 'pending', 3, null, null),
  (10, 5, 'Release', 'pending', 4, null, null),
  (7, 6, 'A', 'pending', 0, null, null), (8, 6, 'B', 'pending', 1, null, null),
  (9, 7, 'Done', 'completed', 0, null, null);
create table dependency_edges (from_subtask_id, to_subtask_id);
insert into dependency_edges values (1, 2), (3, 4), (2, 10), (7, 8), (8, 7);
create table agent_messages (id, convoy_id, from_agent, message_type, subject, body, created_at);
insert into agent_messages values (1, 5, 'Lead', 'command', null, 'Begin', 102);
create table agent_deliveries (message_id, recipient_agent, status);
insert into agent_deliveries values (1, 'Coder', 'claimed'), (1, 'qa', 'acked');
create table team_sessions (id, convoy_id, team_name, lead_agent_id, status, created_at);
insert into team_sessions values (3, 5, 'Core', 'Lead', 'active', 103);
create table team_members (team_session_id, agent_id, status);
insert into team_members values (3, 'Lead', 'active'), (3, 'Coder', 'active');
"""


@pytest.fixture
def homie(tmp_path):
    """Still open, so that all of it is in the write-ahead log."""
    (folder := tmp_path / "data").mkdir()
    with closing(sqlite3.connect(file := folder / "orchestration.db")) as running:
        running.executescript(ROWS)
        yield file


def test_a_running_homie_is_imported_once_and_left_untouched(convoys, homie):
    before = contents(homie.parent)
    report = import_homie(convoys, homie)
    assert contents(homie.parent) == before
    assert (report.convoys, report.messages, report.teams) == (2, 1, 1)
    (skipped,) = report.skipped
    assert "Knot" in skipped
    assert "cycle" in skipped

    assert [(it.title, it.status) for it in convoys.listed()] == [
        ("Old", "completed"),
        ("Ship [it]", "paused"),
    ]
    states = ["completed", "waiting", "failed", "cancelled", "pending"]
    assert list(statuses(convoys, 1).values()) == states
    teams = Teams(convoys)
    assert (list(teams.read(1).present), teams.read(1).convoy) == (["lead", "coder"], 1)
    assert [(it.body, it.status) for it in teams.mailbox.inbox("coder")] == [("Begin", "pending")]

    again = import_homie(convoys, homie)
    assert (again.convoys, again.messages, again.teams, again.known) == (0, 0, 0, 4)


def test_an_imported_convoy_goes_on_and_runs_nothing(convoys, homie):
    import_homie(convoys, homie)
    convoys.retry(1)
    convoys.resume(1)
    assert not tickets(convoys)
    for task in ("2", "3", "4", "10"):
        convoys.complete(1, task)
    assert convoys.read(1).status == "completed"


@pytest.mark.parametrize("data", [b"", b"title,status\n" * 50, None])
def test_any_other_file_is_refused(convoys, tmp_path, data):
    file = tmp_path / "other.db"
    if data is not None:
        file.write_bytes(data)
    with pytest.raises(UsageError, match="cannot be read as Homie's database"):
        import_homie(convoys, file)


def test_a_fault_late_in_the_file_imports_nothing(convoys, homie):
    with closing(sqlite3.connect(homie)) as other:
        other.executescript("alter table team_members drop agent_id")
    with pytest.raises(UsageError, match="agent_id"):
        import_homie(convoys, homie)
    assert convoys.listed() == []
