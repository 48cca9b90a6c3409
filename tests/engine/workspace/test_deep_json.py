"""JSON that is nested without end is refused at once, wherever it comes from."""

import json

import pytest

from engine.agents.providers.structured import decoded
from engine.agents.providers.tools import Links
from engine.memory.claims import BELIEFS
from engine.memory.imports import export
from engine.workspace.errors import UserError
from engine.workspace.workspace import open_workspace
from tests.support.harness import write
from vault import inbox

DEEP = '{"a":' + "[[]," * 300_000


def records(file):
    with export.members_of(file) as members:
        return [record for member in members for record in member.records(lambda _: None)]


def test_an_export_is_refused_but_not_for_brackets_in_its_text(tmp_path, monkeypatch):
    monkeypatch.setattr(export, "CHUNK_CHARS", 1000)
    texts = ['\\"[{' * 2000, "\\", "[" * 3000]
    write(tmp_path, {"deep.json": DEEP, "text.json": json.dumps(texts)})
    assert records(tmp_path / "text.json") == texts
    with pytest.raises(UserError, match="levels deep"):
        records(tmp_path / "deep.json")


def test_a_reply_and_a_vaults_own_files_fail_in_words(vault):
    write(vault, {inbox.MANIFEST: DEEP, BELIEFS.path: DEEP})
    workspace = open_workspace(vault)
    assert inbox.seen(workspace.tree) == set()
    with pytest.raises(UserError, match="Line 1"):
        BELIEFS.read(workspace)
    with pytest.raises(UserError):
        decoded(DEEP + "}", Links)
