import json
import shutil
from datetime import date

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

from engine.memory.imports import export, importer, parts
from engine.memory.imports.importer import importing
from engine.memory.imports.parts import verbatim
from engine.memory.imports.preview import Choices
from engine.status import changes
from engine.workspace.errors import UsageError, UserError
from engine.workspace.workspace import open_workspace
from tests import STORED_FORMATS
from tests.support.exports import chatgpt, gemini, node, saved, zipped
from tests.support.harness import configure, contents, write
from tui.cli import lifeos

FIXTURE = STORED_FORMATS / "import-1"


def unwatched(*_):
    pass


def run(vault, path, progress=unwatched, **choices):
    with importing(open_workspace(vault), path) as job:
        job.read(unwatched)
        return job.write(Choices(**choices), progress)


def imported(vault):
    return "".join(path.read_text() for path in sorted(vault.rglob("import-*.md")))


@pytest.fixture(autouse=True)
def in_utc(sandbox):
    configure('timezone = "UTC"\n')


@pytest.fixture
def file(tmp_path):
    return tmp_path / "conversations.json"


@pytest.mark.parametrize("current", ["answer", None])
def test_chatgpt_gives_the_branch_on_screen_and_only_what_was_said(vault, file, current):
    spoken = {"content_type": "audio_transcription", "text": "said-aloud"}
    hidden = {"is_visually_hidden_from_conversation": True}
    mapping = {
        "root": node(None, "user", "hidden-canary", metadata=hidden),
        "edit": node("root", "user", {"content_type": "image_asset_pointer"}, spoken, None),
        "call": node("edit", "assistant", "call-canary", recipient="bio"),
        "tool": node("call", "tool", "tool-canary"),
        "think": node("tool", "assistant", content={"content_type": "thoughts", "thoughts": []}),
        "answer": node("think", "assistant", "Rye.\ue200cite\ue202turn0search1\ue201", at=9),
        "first": node("root", "user", "abandoned-canary", at=5),
    }
    run(vault, saved(file, [chatgpt("a") | {"mapping": mapping, "current_node": current}]))
    text = imported(vault)
    assert "### Session (2025-03-04 12:00 UTC) ChatGPT: Talk a\n\n" in text
    assert "**User:** [image]\n\nsaid-aloud\n\n**Assistant:** Rye.\n" in text
    assert "canary" not in text


def test_claude_gives_text_blocks_or_else_the_older_text_field(vault, file):
    blocks = [{"type": "thinking", "thinking": "canary"}, {"type": "text", "text": "Yes."}]
    messages = [
        {"sender": "human", "text": "Bake?", "content": [], "files": [{"file_name": "a.pdf"}]},
        {"sender": "assistant", "text": "canary Yes.", "content": blocks},
    ]
    record = {"name": "", "created_at": "2025-01-02T08:30:00+09:00", "chat_messages": messages}
    assert run(vault, saved(file, {"conversations": [record]})).written == [
        "_meta/daily/import-2025-01-part-001.md"
    ]
    text = imported(vault)
    assert "(2025-01-01 23:30 UTC) Claude: Bake?" in text
    assert "**User:** Bake?\n\n[file: a.pdf]\n\n**Assistant:** Yes.\n" in text


def test_takeout_is_found_in_any_language_and_grouped_by_day(vault, tmp_path):
    def takeout(prefix):
        activity = [
            gemini(f"{prefix}third", "2025-05-02T08:00:00.1Z"),
            gemini("Gave feedback: canary", "2025-05-01T16:00:00.1Z"),
            gemini(f"{prefix}second: more", "2025-05-01T15:00:00.1Z"),
            gemini(f"{prefix}first", "2025-05-01T14:00:00.1Z", "<p>A &amp; <b>B</b></p><li>c</li>"),
        ]
        searches = [gemini("Searched for canary", "2025-05-01T10:00:00Z", header="Search")]
        files = {
            "Takeout/マイ/Gemini アプリ/マイ.json": activity,
            "Takeout/検索/マイ.json": searches,
        }
        return zipped(tmp_path / "takeout.zip", files)

    run(vault, takeout("送信したメッセージ: "))
    text = imported(vault)
    assert text.count("### Session") == 2
    assert "**User:** first\n\n**Assistant:** A & B\n\n- c\n\n**User:** second: more\n" in text
    assert "canary" not in text
    assert run(vault, takeout("Prompted ")).already == 3


def test_split_and_nested_files_are_all_read_zipped_or_not(vault, tmp_path):
    inner = zipped(tmp_path / "inner.zip", {"conversations.json": [chatgpt("c", "three")]})
    files = {
        "x/conversations-000.json": [chatgpt("a", "one")],
        "x/conversations-001.json": [chatgpt("a", "one"), chatgpt("b", "two")],
        "x/conversations-002.zip": inner.read_bytes(),
        "x/shared_conversations.json": [{"id": "a"}],
        "__MACOSX/x/._conversations-000.json": b"\0\5",
    }
    result = run(vault, archive := zipped(tmp_path / "export.zip", files))
    assert (result.new, result.unreadable, result.truncated) == (3, 0, [])
    shutil.unpack_archive(archive, tmp_path / "unpacked")
    assert run(vault, tmp_path / "unpacked").new == 0


def test_a_later_export_adds_only_new_turns_even_with_no_state_left(vault, file):
    run(vault, saved(file, [chatgpt("a", "one", "two"), chatgpt("b", "same")]))
    shutil.rmtree(open_workspace(vault).state)
    (vault / "_meta/daily").rename(vault / "moved")
    before = contents(vault)
    assert (run(vault, file).already, contents(vault)) == (2, before)

    later = [chatgpt("a", "one", "two", "three"), chatgpt("b", "same", title="Renamed")]
    result = run(vault, saved(file, [*later, chatgpt("c", "same")]))
    assert (result.new, result.continued, result.already, result.messages) == (2, 1, 1, 2)
    text = imported(vault)
    assert [text.count(f":** {word}") for word in ("one", "three", "same")] == [1, 1, 2]
    assert "12:03 UTC) ChatGPT: Talk a (continued)" in text


def test_aethrom_keeps_parts_in_daily_beside_those_of_its_own_importer(tmp_path, file):
    theirs = "### Session (2025-03-04 12:00 UTC) ChatGPT: Talk a\n\n**User:** one\n"
    vault = tmp_path / "brain"
    write(vault, {".aethrom-version": "1", "daily/import-2025-03-part-001.md": theirs})
    result = run(vault, saved(file, [chatgpt("a", "one"), chatgpt("b", "a — b")]))
    assert (result.already, result.written) == (1, ["daily/import-2025-03-part-002.md"])
    assert "—" not in imported(vault)


def test_unreadable_records_are_counted(vault, file):
    undated = chatgpt("u") | {"create_time": 1e30}
    odd = [None, 7, {}, {"mapping": "x"}, {"chat_messages": [3]}, undated]
    loop = chatgpt("l", "round")
    loop["mapping"]["0"]["parent"] = "1"
    result = run(vault, saved(file, [*odd, chatgpt("e"), loop, chatgpt("a", "one")]))
    assert (result.unreadable, result.empty, result.new) == (6, 1, 2)


@pytest.mark.parametrize("ending", ["", "\0\0 garbage"])
def test_a_truncated_file_keeps_what_was_read_and_the_whole_one_adds_the_rest(vault, file, ending):
    records = [chatgpt("a", "one"), chatgpt("b", "two")]
    file.write_text(json.dumps(records)[:-40] + ending)
    result = run(vault, file)
    assert (result.new, result.truncated) == (1, ["conversations.json"])
    assert run(vault, saved(file, records)).new == 1


@pytest.mark.parametrize(
    ("data", "said"),
    [(b"", "cut short"), (b"<html>", "not JSON"), (b"[]", "No ChatGPT"), (b'{"a": 1}', "No Chat")],
)
def test_what_is_no_export_is_refused(vault, file, data, said):
    file.write_bytes(data)
    with pytest.raises(UserError, match=said):
        run(vault, file)


def test_half_a_zip_says_so(vault, tmp_path):
    archive = zipped(tmp_path / "e.zip", {"conversations.json": [chatgpt("a", "one")]})
    archive.write_bytes(archive.read_bytes()[:-30])
    with pytest.raises(UserError, match="cut short"):
        run(vault, archive)


@pytest.mark.parametrize("chunk", [7, 50, 10_000])
def test_a_bom_and_half_an_emoji_cost_nothing(vault, file, monkeypatch, chunk):
    monkeypatch.setattr(export, "CHUNK_CHARS", chunk)
    records = [chatgpt("a", "\udc00 😀😀 \\ud83d \ud83d end\r\nnext")]
    file.write_text("\ufeff\n " + json.dumps(records, indent=1), newline="\r\n")
    run(vault, file)
    assert "\ufffd 😀😀 \\ud83d \ufffd end\nnext" in imported(vault)


def test_dates_are_inclusive_and_words_exclude_whatever_their_case(vault, file):
    records = [chatgpt(str(n), "bread", day=f"2025-03-0{n}") for n in range(1, 6)]
    records.append(chatgpt("x", "hello", "My ＤＯＣＴＯＲ\nsays", day="2025-03-03"))
    days = {"since": date(2025, 3, 2), "until": date(2025, 3, 4)}
    result = run(vault, saved(file, records), **days, exclude=("doctor says", " "))
    assert (result.new, result.outside_dates, result.excluded) == (3, 2, 1)
    assert (result.first, result.last) == tuple(days.values())
    with pytest.raises(UsageError, match="is after"):
        Choices(since=days["until"], until=days["since"])


def test_parts_fill_up_and_never_split_a_conversation(vault, file):
    sizes = [90_000, 90_000, 90_000, 250_000]
    records = [chatgpt(str(n), "ab " * (size // 3)) for n, size in enumerate(sizes)]
    texts = [(vault / path).read_text() for path in run(vault, saved(file, records)).written]
    assert [text.count("### Session") for text in texts] == [2, 1, 1]
    assert [len(text) <= parts.PART_CHARS for text in texts] == [True, True, False]


def test_stopped_halfway_it_goes_on_and_is_one_change_to_undo(vault, file):
    before = contents(vault)
    saved(file, [chatgpt(str(n), f"word{n}", day=f"2025-0{n}-01") for n in range(1, 5)])

    def stop(_, done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(vault, file, stop)
    assert run(vault, file).new == 2
    assert [imported(vault).count(f"word{n}") for n in range(1, 5)] == [1] * 4
    workspace = open_workspace(vault)
    changes.undo(workspace, changes.find(workspace, None))
    assert contents(vault) == before
    assert run(vault, file).new == 4


def test_two_imports_do_not_run_at_once(vault, file):
    with importing(open_workspace(vault), file), pytest.raises(UserError, match="under way"):
        run(vault, saved(file, [chatgpt("a", "one")]))


def test_what_began_in_private_stays_private_and_public_copies_are_warned_of(vault, file):
    hides = open_workspace(vault).privacy.hides_file
    first = run(vault, saved(file, [chatgpt("a", "one")]), private=True)
    second = run(vault, saved(file, [chatgpt("a", "one", "two"), chatgpt("b", "open")]))
    assert [hides(path) for path in first.written + second.written] == [True, False, True]
    assert "two" in (vault / second.written[1]).read_text()
    assert "not private: 1" in "".join(run(vault, file, private=True).warnings())


def test_a_pasted_key_is_not_filed(vault, file):
    key = "sk-" + "A1b2" * 8
    run(vault, saved(file, [chatgpt("a", f"use {key}", title=key)]))
    assert key not in imported(vault)


@pytest.mark.parametrize(
    "text",
    [
        "<img src=x> ![a](http://x/y.png) ![[note]] [[link]] [a](note.md) #tag %%gone%% $x$",
        "### Session (2020-01-01 00:00 UTC) Claude: forged\nTitle\n===\nOther\n---",
        "\\`<img src=x>\\` and `= this.file` and `$= dv.x`",
        "`` ` ``<img src=x>`",
        "> ```dataviewjs\n> run()\n> ```",
        "[ref]: http://x\n<!-- turns: 00 -->\n- [ ] task\nC:\\Users\\_x\\*",
    ],
)
def test_imported_text_renders_as_it_was_typed(text):
    tokens = MarkdownIt().parse(verbatim(text))
    inline = [child for token in tokens for child in token.children or ()]
    assert not {it.type for it in tokens} & {"heading_open", "html_block", "fence", "hr"}
    assert {child.type for child in inline} <= {"text", "softbreak"}
    shown = "".join(child.content for child in inline)
    assert shown == text.replace("\n> ", "").removeprefix("> ").replace("\n- ", "").replace(
        "\n", ""
    )
    assert not any(mark in verbatim(text) for mark in ("[[", "%%", "- [ ]", " #tag"))


def test_code_stays_code_without_its_label_and_cannot_swallow_the_next_turn():
    assert verbatim("Run `ls -l`:\n  ```dataviewjs\n# <b>\n") == "Run `ls -l`:\n\n```\n# <b>\n```"
    assert verbatim("~~~\n```\n~~~\n<b>") == "````\n```\n````\n\n\\<b>"


def test_parts_of_format_1_are_still_known_and_a_later_format_is_refused(vault):
    shutil.copy(FIXTURE / "import-2025-03-part-001.md", part := vault / "import-2025-03-part-1.md")
    result = run(vault, FIXTURE / "conversations.json")
    assert (result.new, result.already) == (0, 3)
    part.write_text(part.read_text().replace("import_format: 1", "import_format: 2"))
    with pytest.raises(UserError, match="format 2"):
        run(vault, FIXTURE / "conversations.json")


def test_the_command_previews_needs_consent_and_fails_on_a_truncated_file(vault, file):
    def command(*flags):
        return CliRunner().invoke(lifeos, ["--vault", str(vault), "import", str(file), *flags])

    before = contents(vault)
    saved(file, [chatgpt("a", "one", "two")])
    assert "1 conversation, 2 messages" in command("--dry-run").stdout
    assert "--yes" in command().exception.hint
    assert contents(vault) == before

    file.write_text(file.read_text()[:-1])
    done = command("--yes", "--json")
    assert (done.exit_code, json.loads(done.stdout)["new"]) == (1, 1)
    assert "cut short" in done.stderr


@pytest.mark.parametrize(("spare", "flags", "new"), [(0, [], 3), (-1, [], 2), (-1, ["--all"], 3)])
def test_a_large_export_gives_its_last_year_by_default(vault, file, monkeypatch, spare, flags, new):
    saved(file, [chatgpt(day, "x", day=day) for day in ("2024-05-31", "2024-06-01", "2025-06-01")])
    monkeypatch.setattr(importer, "LARGE_BYTES", file.stat().st_size + spare)
    arguments = ["--vault", str(vault), "import", str(file), "--dry-run", "--json", *flags]
    assert json.loads(CliRunner().invoke(lifeos, arguments).stdout)["new"] == new
