"""An import reads as the conversation did on screen, and says what it left out."""

import json
import re

import pytest
from click.testing import CliRunner

from engine.memory.imports.conversation import key_of
from engine.workspace.errors import UserError
from tests.engine.memory.test_import import imported, run
from tests.support.exports import chatgpt, claude, manifest, marker, node, research, saved, zipped
from tests.support.harness import write
from tui.cli import lifeos

EDITED = (
    (0, "human", "Rent is 9000."),
    (1, "assistant", "Too high."),
    (0, "human", "Rent is 900."),
    (3, "assistant", "First try."),
    (3, "assistant", "Fine."),
)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "conversations.json"


def said(vault):
    return re.findall(r"\*\*\w+:\*\* (.*)", imported(vault))


@pytest.mark.parametrize("order", [1, -1])
def test_claude_gives_the_branch_written_last(vault, file, order):
    record = claude(*EDITED)
    record["chat_messages"] = record["chat_messages"][::order]
    assert run(vault, saved(file, [record])).skipped == {"other_branches": 3}
    assert said(vault) == ["Rent is 900.", "Fine."]


def test_one_claude_conversation_gives_the_branch_that_it_names(vault, file):
    run(vault, saved(file, claude(*EDITED) | {"current_leaf_message_uuid": "m2"}))
    assert said(vault) == ["Rent is 9000.", "Too high."]


@pytest.mark.parametrize("parents", [(0, 1, 99), (0, 0, 0)])
def test_claude_messages_with_missing_links_are_all_kept(vault, file, parents):
    record = claude(*zip(parents, ("human", "assistant", "human"), "abc", strict=True))
    run(vault, saved(file, [record]))
    assert said(vault) == ["a", "b", "c"]


def test_a_manifest_says_what_to_download_and_shows_no_link(vault, tmp_path):
    (folder := tmp_path / "export").mkdir()
    file = saved(folder / "manifest-1.json", manifest("https://example.org/canary"))
    for path in (file, folder):
        with pytest.raises(UserError, match="manifest of download links") as refusal:
            run(vault, path)
        assert "export_url" in refusal.value.hint
        assert "canary" not in f"{refusal.value}{refusal.value.hint}"
    zipped(folder / "conversations-000.zip", {"conversations.json": [claude(*EDITED)]})
    result = run(vault, folder)
    assert (result.new, result.unreadable, result.other_files) == (1, 0, 1)


@pytest.mark.parametrize(
    ("stored", "reference", "shown"),
    [
        (marker("entity", '["city","Braga \\u00e9",0]'), {}, "Braga é"),
        (marker("product_entity", '["turn0product1","Banneton"]'), {}, "Banneton"),
        (marker("products", '{"selections":[["turn0product0","A"],["x","B"]]}'), {}, "A, B"),
        (marker("url", "Rail", "https://example.org/a"), {}, "[Rail](https://example.org/a)"),
        (marker("url", "Rail", "turn0search0"), {}, "Rail"),
        (marker("link_title", "Rail", "s1"), {"url": "https://a.test"}, "[Rail](https://a.test)"),
        (marker("genui", '{"math_block_widget":{"content":"y=2x"}}'), {}, "y=2x"),
        (marker("cite", "turn0news1"), {"alt": "([AP](https://a.test))"}, "([AP](https://a.test))"),
        (marker("navlist", "News", "turn0news1"), {}, "News"),
        (marker("image_group", '{"query":["rye"]}'), {}, "[image]"),
        (marker("filecite", "turn0file3", "L3-L7"), {}, ""),
        (marker("a_later_kind", '{"id":7}'), {}, ""),
        ("【12†L3-L7】", {}, ""),
        ("\ue203【重要】\ue204", {}, "【重要】"),
    ],
)
def test_a_chatgpt_marker_becomes_its_text_or_is_counted(vault, file, stored, reference, shown):
    record = chatgpt("a", "Where?", f"See {stored}.")
    references = [reference | {"matched_text": stored}]
    record["mapping"]["2"]["message"]["metadata"] = {"content_references": references}
    result = run(vault, saved(file, [record]))
    assert said(vault) == ["Where?", f"See {shown}."]
    assert result.skipped.get("markers", 0) == (not shown)


def test_an_answer_stopped_inside_a_marker_leaves_none_of_it(vault, file):
    run(vault, saved(file, [chatgpt("a", "Where?", 'To\ue200entity\ue202["city","Br')]))
    assert said(vault) == ["Where?", "To"]


def test_a_turn_imported_with_its_marker_undrawn_is_not_imported_again(vault, file):
    key = key_of("ChatGPT", "a", "1", 'To entity["city","Braga"].')
    write(vault, {"import-2025-03-part-001.md": f"<!-- turns: {key} -->\n"})
    text = "To " + marker("entity", '["city","Braga"]') + "."
    assert run(vault, saved(file, [chatgpt("a", text)])).already == 1


@pytest.mark.parametrize("carriers", [["state"], ["response"], ["text"], ["state", "text"]])
def test_a_research_report_is_kept_once_and_in_its_place(vault, file, carriers):
    cite = marker("cite", "turn0search0")
    references = [{"matched_text": cite, "alt": "([AP](https://a.test))"}]
    mapping, last = {"ask": node(None, "user", "Research rye.")}, "ask"
    for carrier in carriers:
        mapping[carrier], last = research(last, f"Rye is old. {cite}", carrier, references), carrier
    mapping |= {"blank": node(last, "assistant", ""), "end": node("blank", "user", "Thanks.")}
    run(vault, saved(file, [chatgpt("a") | {"mapping": mapping, "current_node": "end"}]))
    assert said(vault) == ["Research rye.", "Rye is old. ([AP](https://a.test))", "Thanks."]
    assert run(vault, file).already == 1


def test_all_that_is_skipped_is_counted_and_shown(vault, tmp_path):
    blocks = ({"type": "thinking"}, {"type": "tool_use", "name": "artifacts"}, {"type": "later"})
    attached = {"attachments": [{"name": "a.pdf", "mime_type": "application/pdf"}]}
    mapping = {
        "old": node(None, "user", "Draw"),
        "ask": node(None, "user", "Draw this", metadata=attached),
        "call": node("ask", "assistant", "{}", recipient="dalle.text2im"),
        "image": node("call", "tool", {"content_type": "image_asset_pointer"}),
    }
    records = [
        claude((0, "human", "Plan"), (1, "assistant", *blocks, "Here.")),
        chatgpt("a") | {"mapping": mapping, "current_node": "image"},
    ]
    archive = zipped(tmp_path / "e.zip", {"conversations.json": records, "projects.json": []})
    done = CliRunner().invoke(lifeos, ["--vault", vault, "import", str(archive), "--yes", "--json"])
    counts = {"other_branches": 1, "internal": 2, "artifacts": 1, "attachments": 2, "unknown": 1}
    assert json.loads(done.stdout)["skipped"] == counts
    assert "artifacts and canvases (1); pictures, recordings and attached files (2)" in done.stderr
    assert "Other files, which were not imported: 1." in done.stderr
    assert "Draw this\n\n[file: a.pdf]" in imported(vault)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_text_that_is_not_utf_8_is_refused(vault, file, encoding):
    file.write_text(json.dumps([chatgpt("a", "crème")], ensure_ascii=False), encoding)
    with pytest.raises(UserError, match=r"conversations\.json is not UTF-8"):
        run(vault, file)
    assert not imported(vault)


def test_a_file_cut_inside_a_character_is_only_cut_short(vault, file):
    data = json.dumps([chatgpt("a", "one"), chatgpt("b", "面")], ensure_ascii=False).encode()
    file.write_bytes(data[: data.index("面".encode()) + 1])
    assert (run(vault, file).truncated, said(vault)) == (["conversations.json"], ["one"])


def test_a_conversation_all_of_an_unknown_kind_is_unreadable_and_not_empty(vault, file):
    result = run(vault, saved(file, [claude((0, "human", {"type": "later", "text": "Hello"}))]))
    assert (result.unreadable, result.empty) == (1, 0)
