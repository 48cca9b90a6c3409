"""Search by meaning, on a real ONNX model of eight words."""

from tests.support.meaning import tiny_model  # isort: skip, since it skips where the rest would fail

import json
import shutil

import pytest
from huggingface_hub.errors import LocalEntryNotFoundError

from engine.memory import semantic
from engine.memory.embedder import Onnx
from engine.memory.recall import recall
from engine.memory.search import search
from engine.memory.semantic import embed_until
from engine.memory.similarity import likeness
from engine.workspace.errors import UserError
from engine.workspace.workspace import open_workspace
from tests.support.harness import cli, configure, note, write

FILLER = "Nothing much happened, and then it rained again all afternoon.\n"


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.setenv("LIFEOS_EMBEDDINGS", str(tmp_path / "model"))
    return tiny_model(tmp_path / "model")


@pytest.fixture
def root(tmp_path):
    write(tmp_path / "v", {"rex.md": f"{FILLER * 200}Rex is a hound.", "bank.md": "My savings."})
    return tmp_path / "v"


@pytest.fixture
def embedded(monkeypatch):
    texts, real = [], Onnx.__call__
    monkeypatch.setattr(Onnx, "__call__", lambda self, it: texts.append(it) or real(self, it))
    return texts


def brought_up_to_date(root):
    workspace = open_workspace(root)
    workspace.index.refresh()
    semantic.embed(workspace, lambda *_: None)
    return workspace


def test_a_passage_is_found_with_no_word_in_common(model, root):
    workspace = brought_up_to_date(root)
    (found,) = recall(workspace, "Who is my puppy?")
    assert found.text.endswith("Rex is a hound.")
    assert recall(workspace, "Who is my puppy?", by_meaning=False) == []
    assert likeness(workspace, ["dog", ""], ["puppy", "cash"]) == [[1, 0], [0, 0]]

    write(root, {"rex.md": "Gone.", "new.md": "Bo is a dog."})
    assert [each.path for each in recall(workspace, "Who is my puppy?")] == ["new.md"]


def test_the_nearest_passage_survives_a_shortlist_by_signs(model, root, monkeypatch):
    monkeypatch.setattr("vault.index.vectors.SHORTLIST", 2)
    assert [each.path for each in recall(brought_up_to_date(root), "Who is my puppy?")] == [
        "rex.md"
    ]


def test_a_private_note_is_never_embedded_and_loses_its_vectors(model, root, embedded):
    write(root, {"diary.md": note("My secret dog.", private="true")})
    assert [each.path for each in search(brought_up_to_date(root), "secret", 5)] == ["diary.md"]
    assert not any("secret dog" in text for text in embedded)

    def stored(workspace):
        return workspace.index.using(lambda db: db.execute("SELECT * FROM vectors").fetchall())

    assert stored(open_workspace(root))
    configure('private = ["rex.md", "bank.md"]')
    assert stored(brought_up_to_date(root)) == []
    assert search(open_workspace(root), "puppy", 5) == []


def test_stopped_work_is_kept_and_a_moved_note_costs_nothing(model, root, embedded):
    workspace, shown = open_workspace(root), []
    workspace.index.refresh()
    assert embed_until(workspace, lambda: len(embedded) > 2, shown.append) == []
    assert semantic.pending(workspace)
    assert (shown[0], shown[-1]) == ("embedding 0%", "")

    brought_up_to_date(root)
    (root / "rex.md").rename(root / "moved.md")
    assert not semantic.pending(brought_up_to_date(root))
    assert len(embedded) == len(set(embedded))


async def test_a_broken_model_is_shown_and_words_still_find_the_note(model, runner, server, vault):
    (model / "model.onnx").write_text("Not a model")
    write(vault, {"oven.md": "The oven takes gas-fact."})
    server.overrides["triage"] = {"route": "answer"}
    run = await runner.say("What does the oven take?")
    assert "gas-fact" in server.requests[0].text
    assert ["cannot be used" in each.told for each in run.tools if each.failed] == [True]


def test_a_model_is_downloaded_once_and_a_failure_is_reported(model, root, monkeypatch):
    def fetch(name, file, local_dir):
        if name != "some/model":
            raise LocalEntryNotFoundError("No network.")
        (local_dir / file).parent.mkdir(exist_ok=True)
        return shutil.copy(model / ("model.onnx" if "onnx" in file else file), local_dir / file)

    monkeypatch.setattr("huggingface_hub.hf_hub_download", fetch)
    workspace = open_workspace(root)
    monkeypatch.setenv("LIFEOS_EMBEDDINGS", "other/model")
    (problem,) = embed_until(workspace, bool, print)
    assert "No network" in problem.reason
    assert [each.path for each in recall(workspace, "savings")] == ["bank.md"]

    monkeypatch.setenv("LIFEOS_EMBEDDINGS", "some/model")
    assert embed_until(workspace, bool, print) == []
    assert semantic.missing_model(workspace) is None
    assert [each.path for each in recall(workspace, "cash")] == ["bank.md"]


def test_without_the_extra_a_chosen_model_names_the_install_command(root, monkeypatch):
    monkeypatch.delenv("LIFEOS_EMBEDDINGS")
    monkeypatch.setattr("engine.workspace.installation.find_spec", lambda _: None)
    assert semantic.model_name(open_workspace(root)) is None
    configure('embeddings = "some/model"')
    with pytest.raises(UserError) as raised:
        semantic.model_name(open_workspace(root))
    assert "lifeos-tui[semantic]" in raised.value.hint


@pytest.mark.slow
def test_the_index_command_embeds(model, root):
    assert json.loads(cli("--vault", root, "index", "--json").stdout)["embedded"] == 2
    (result,) = json.loads(cli("--vault", root, "search", "cash", "--json").stdout)
    assert (result["path"], result["snippet"]) == ("bank.md", "My savings.")
