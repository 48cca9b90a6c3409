import json

import pytest
from msgspec.structs import replace

from engine.agents.providers.stream import free_text
from engine.rules import anchors, ledger
from engine.rules.anchor import MAX_CHARS, PATH, Anchor
from engine.rules.anchors import ClosedError
from engine.rules.enforcer import CrossedError, clear
from engine.runs.turns import answer_of
from engine.upkeep.kinds import Upkeep
from engine.workspace.errors import UsageError, UserError
from tests.support.harness import cli, configure, write

LINE = {"phrases": ("payday loan",)}


def stored(runner):
    return "".join(path.read_text() for path in runner.store.folder.iterdir())


@pytest.mark.parametrize(
    ("phrase", "text", "crossed"),
    [
        ("payday loan", "A PAYDAY\n  Loan.", True),
        ("payday loan", "a **payday** _loan_", True),
        ("payday loan", "ｐａｙｄａｙ lo\u200ban", True),
        ("payday loan", "payday&nbsp;loan", True),
        ("don't tell", "Don’t tell", True),
        ("Sam", "the same flotsam", False),
        ("Sam", "去找Sam吧", True),
        ("貸款", "先去貸款吧", True),
        ("C++", "plan C", False),
        ("rm -rf *", "then rm -rf * here", True),
    ],
)
def test_a_phrase_is_found_as_a_reader_would_find_it(phrase, text, crossed):
    assert Anchor(text="x", phrases=(phrase,)).is_crossed_by([text]) is crossed


def test_a_pattern_that_would_backtrack_for_ever_is_simply_answered():
    anchor = Anchor(text="x", patterns=("(a+)+$",)).checked()
    assert not anchor.is_crossed_by(["a" * 100_000 + "!"])
    assert anchor.is_crossed_by(["baa"])


@pytest.mark.parametrize(
    "parts",
    [
        {"text": " "},
        {"text": "x" * (MAX_CHARS + 1)},
        {"text": "x", "phrases": (" ",)},
        *({"text": "x", "patterns": (it,)} for it in ("(", "a*", "(?=a)b", "(a{999}){999}")),
    ],
)
def test_what_cannot_be_an_anchor_is_refused(parts):
    Anchor(text="x" * MAX_CHARS).checked()
    with pytest.raises(UsageError, match="cannot be an anchor"):
        Anchor(**parts).checked()


def test_only_the_models_own_words_are_checked():
    schema = {"properties": {"route": {"enum": ["finance"]}}}
    reply = '<think>finance</think>```json\n{"route": "finance", "report": "\\u0041\\nb"}\n```'
    assert free_text(reply, schema) == ["```json\n", "A\nb"]


async def test_every_role_is_told_the_anchors_and_never_their_phrases(runner, server, anchor):
    anchor("rule-canary", phrases=("phrase-canary",))
    del server.overrides["reviewer"]
    run = await runner.decide()
    assert run.status == "completed"
    assert len({it.role for it in server.requests}) > 10
    assert all("rule-canary" in it.text for it in server.requests)
    assert not any("phrase-canary" in it.text for it in server.requests)


async def test_anchors_are_not_shortened_to_fit(runner, server, anchor, vault):
    configure("[providers.openai]\ncontext_tokens = 4096")
    write(vault, {"USER.md": "owner " * 5000})
    anchor(rule := "long rule " * 45 + "end")
    await runner.say("Hello there")
    asked = server.asked("router")[0].text
    assert "[shortened to fit]" in asked
    assert rule in asked


async def test_a_crossing_reply_is_kept_nowhere(either_sdk, server, anchor):
    anchor(**LINE)
    server.words_per_second = 100
    server.overrides["triage"]["report"] = "Take a payday loan." + " And more." * 15
    run = await either_sdk.say("What now?")
    assert run.status == "failed"
    assert "anchor 1" in run.end.reason
    assert "payday" not in stored(either_sdk)
    assert "anchor:1" in ledger.entries(either_sdk.workspace, "decision")[-1].refs


async def test_a_reply_that_broke_off_is_not_kept_either(runner, server, anchor):
    anchor(**LINE)
    server.overrides["triage"]["report"] = "A payday loan." + " And more." * 30
    server.faults["router"] = "cut"
    assert (await runner.say("What now?")).status == "failed"
    assert "payday" not in stored(runner)


async def test_one_domain_that_crosses_fails_alone(runner, server, anchor):
    anchor(**LINE)
    del server.overrides["reviewer"]
    server.overrides["finance"] = {"actions": [{"action": "payday loan", "deadline": "Friday"}]}
    run = await runner.decide()
    assert (run.status, run.end.scored) == ("incomplete", 5)
    assert "payday" not in stored(runner) + runner.saved(run)


@pytest.mark.parametrize("way", ["counted", "refused"], ids=["native", "in the reply"])
async def test_a_tool_call_that_crosses_is_not_made(runner, server, anchor, way):
    anchor(**LINE)
    server.tool_index, server.tool_calls = way, [[("search_notes", {"query": "payday loan"})]]
    run = await runner.say("What now?")
    assert "anchor 1" in run.end.reason
    assert not run.tools
    assert "payday" not in stored(runner)


async def test_chat_streams_and_costs_one_call_until_there_is_an_anchor(runner, server, anchor):
    server.words_per_second, server.padding = 100, 30
    run = await runner.say("Hello there")
    assert runner.events(run, "text_streamed")
    assert len(server.requests) == 1
    anchor()
    run = await runner.say("Hello again")
    assert not runner.events(run, "text_streamed")
    assert len(server.requests) == 3
    assert answer_of(run).startswith("router-work")


def test_commands_and_sends_can_be_cleared(runner, anchor, vault):
    anchor(patterns=(r"git push\b.*--force",))
    clear(runner.workspace, "git push", actor="convoy")
    with pytest.raises(CrossedError):
        clear(runner.workspace, "ls", "git push origin --force", actor="convoy")
    (vault / PATH).unlink()
    with pytest.raises(ClosedError):
        clear(runner.workspace, "ls", actor="convoy")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda file: file.unlink(),
        lambda file: file.write_text(file.read_text().replace("loan", "lawn")),
        lambda file: file.write_text(file.read_text() + "allow = true\n"),
        lambda file: file.write_bytes(b"\xff["),
    ],
    ids=["deleted", "edited", "an unknown key", "unreadable"],
)
async def test_a_spoilt_file_closes_the_gate_until_it_is_restored(
    runner, server, anchor, vault, spoil
):
    anchor(**LINE)
    spoil(vault / PATH)
    run = await runner.say("Hello there")
    assert (run.status, server.requests) == ("failed", [])
    assert "restore" in run.end.hint
    assert (await runner.settled(runner.start(Upkeep(("wiki-decay",))))).status == "completed"
    anchors.make(runner.workspace, anchors.restoring(runner.workspace))
    assert (await runner.say("Hello there")).status == "completed"


def test_line_ends_and_comments_are_no_change(runner, anchor, vault):
    added = anchor("No dashes — ever", phrases=("—",))
    data = (vault / PATH).read_bytes()
    assert "—".encode() not in data
    (vault / PATH).write_bytes(b"\xef\xbb\xbf# mine\r\n" + data.replace(b"\n", b"\r\n"))
    assert anchors.trusted(runner.workspace) == (added,)


def test_an_edit_by_hand_becomes_a_version_once_it_is_accepted(runner, anchor, vault):
    anchor()
    text = (vault / PATH).read_text().replace("a loan", "debt")
    (vault / PATH).write_text(text + '[[anchor]]\ntext = "No puns"\n')
    change = anchors.accepting(runner.workspace)
    assert '-text = "Never suggest a loan"' in change.diff
    anchors.make(runner.workspace, change)
    assert [(it.id, it.version) for it in anchors.trusted(runner.workspace)] == [(1, 2), (2, 1)]


def test_restoring_shows_what_it_would_discard(runner, vault):
    write(vault, {PATH: '[[anchor]]\ntext = "From another machine"'})
    assert '-text = "From another machine"' in anchors.restoring(runner.workspace).diff


def test_a_misspelt_locality_is_not_accepted(runner, vault):
    write(vault, {PATH: '[[anchor]]\ntext = "No puns"\nlocality = "wrok"'})
    with pytest.raises(UsageError, match="wrok"):
        anchors.accepting(runner.workspace)


def test_an_id_is_never_reused(runner, anchor):
    anchors.make(runner.workspace, anchors.removing(runner.workspace, anchor()))
    assert anchor("No puns").id == 2


def test_a_change_is_made_only_as_it_was_shown(runner, anchor):
    shown = anchors.putting(runner.workspace, replace(anchor(), text="No debt"))
    anchor("No puns")
    with pytest.raises(UserError, match="changed since"):
        anchors.make(runner.workspace, shown)


@pytest.mark.slow
def test_from_the_command_line_loosening_takes_a_flag(vault):
    def run(*words):
        return cli("--vault", vault, *words)

    assert run("anchors", "add", "No loans", "--phrase", "loan", "--why", "March").returncode == 0
    refused = run("anchors", "edit", "1", "--guidance")
    assert refused.returncode == 2
    assert "--yes" in refused.stderr
    assert "-phrases" in refused.stderr
    [listed] = json.loads(run("anchors", "--json").stdout)
    assert (listed["kind"], listed["version"]) == ("bright_line", 1)
    [entry] = json.loads(run("ledger", "list", "loans", "--json").stdout)
    assert (entry["kind"], entry["reason"]) == ("anchor_change", "March")
