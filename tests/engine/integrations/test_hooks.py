"""The installed command, fed Claude Code's published events. Claude Code itself is never run."""

import json
import os
import re
import subprocess
import sys

import pytest

from engine.agents.providers.endpoint import save_provider_key
from engine.integrations.hooks import recall as recalling
from engine.integrations.hooks.install import HookLocation, install
from engine.integrations.hooks.reach import ProjectScope
from engine.integrations.hooks.session import hand_over, opening, unlogged
from engine.runs.store import RunStore
from engine.workspace import threads
from engine.workspace.workspace import open_workspace
from tests.support.doors import MOORING, TOKEN, assert_discreet, with_secrets
from tests.support.harness import PATIENCE, cli, configure, contents, note, today, until, write
from tests.support.model_server import ModelServer
from tests.support.talking import HANDOFF
from tui import hook

pytestmark = pytest.mark.slow

PROMPT = "What is the mooring fee?"
WIDE = ProjectScope("shop", whole_vault=True)
HEAVY = {"textual", "rich", "click", "anthropic", "openai", "mcp", "pydantic", "requests", "numpy"}


class Session:
    def __init__(self, vault, folder, **options):
        self.folder, self.transcript = folder / "shop", folder / "abc123.jsonl"
        self.folder.mkdir()
        self.place = HookLocation.of_project(self.folder)
        install(self.place, open_workspace(vault), {"whole-vault": "yes"} | options)

    def event(self, name, **fields):
        common = {"session_id": "abc123", "transcript_path": str(self.transcript)}
        return json.dumps(common | {"cwd": str(self.folder), "hook_event_name": name} | fields)

    def run(self, name, text, **environment):
        ((installed,),) = (
            it["hooks"] for it in json.loads(self.place.settings.read_text())["hooks"][name]
        )
        return subprocess.run(
            installed["command"],
            shell=True,
            input=text,
            capture_output=True,
            text=True,
            check=True,  # any other status shows as an error, and 2 blocks the prompt
            cwd=self.folder,
            env=os.environ | environment,
            timeout=PATIENCE,
        )

    def fire(self, name, **fields):
        return json.loads(self.run(name, self.event(name, **fields)).stdout or "{}")

    def context(self, name, **fields):
        answer = self.fire(name, **fields)
        assert answer.keys() == {"hookSpecificOutput"}, answer
        assert answer["hookSpecificOutput"]["hookEventName"] == name
        return answer["hookSpecificOutput"]["additionalContext"]

    def log(self, kind, content, **fields):
        self.append({"type": kind, "message": {"role": kind, "content": content}, **fields})

    def queue(self, prompt, **fields):
        """As a message that arrives while the agent works is stored."""
        queued = {"type": "queued_command", "prompt": prompt, "commandMode": "prompt"}
        self.append({"type": "attachment", "attachment": queued | fields})

    def append(self, record):
        with self.transcript.open("a") as file:
            file.write(json.dumps(record) + "\n")

    def say(self, said, answer="Done."):
        self.log("user", said)
        self.log("assistant", [{"type": "text", "text": answer}])

    def ended(self, runner):
        return hand_over(runner, "abc123", self.transcript, self.folder)


@pytest.fixture
def session(vault, server, tmp_path):
    server.answers["prose"] = lambda _: HANDOFF
    return Session(vault, tmp_path, model="openai:test-model")


def test_an_agent_is_told_nothing_private_and_no_passage_twice(vault, session):
    with_secrets(vault)
    before = contents(vault)
    told = [session.context("UserPromptSubmit", prompt=PROMPT)]
    assert f"wiki/mooring.md (mooring)\n{MOORING}" in told[0]
    assert session.fire("UserPromptSubmit", prompt=PROMPT) == {}

    told.append(session.context("SessionStart", source="compact"))
    assert "Sign [/x] &lt;today&gt;" in told[1]
    assert session.context("UserPromptSubmit", prompt=PROMPT) == told[0]
    for words in ([], ["mooring", "fee"]):
        told.append(
            cli(
                "--vault", vault, "hooks", "context", "--whole-vault", *words, cwd=session.folder
            ).stdout
        )
    assert told[2].strip() == told[1]
    assert MOORING in told[3]
    assert_discreet("\n".join(told))
    assert contents(vault) == before


@pytest.mark.parametrize(("folder", "allowed"), [("shop", {"own", "handoff"}), ("big-shop", set())])
def test_by_default_an_agent_is_told_only_of_its_own_project(vault, tmp_path, folder, allowed):
    write(
        vault,
        {
            "projects/shop/till.md": "The mooring fee is own-mark.",
            "_meta/handoff/shop.md": "handoff-mark",
            "boat.md": "The mooring fee is other-mark.",
            "WORKING.md": "## Open Threads\n- thread-mark\n",
            "_meta/cards/a.md": note("card-mark", type="user"),
        },
    )
    session = Session(vault, tmp_path, **{"whole-vault": ""})
    (cwd := tmp_path / "code" / folder).mkdir(parents=True)
    told = [
        session.fire(it, prompt=PROMPT, cwd=str(cwd)) for it in ("SessionStart", "UserPromptSubmit")
    ]
    told.append(cli("--vault", vault, "hooks", "context", "mooring", cwd=cwd).stdout)
    assert set(re.findall(r"(\w+)-mark", str(told).replace("\\n", " "))) == allowed


async def test_a_session_is_logged_through_our_server_and_not_the_agents(vault, server, tmp_path):
    save_provider_key("anthropic", "saved-dummy-key")
    session = Session(vault, tmp_path, model="anthropic:test-model")
    session.say("Fix the till's rounding")
    with ModelServer() as gateway:
        session.run("SessionEnd", session.event("SessionEnd"), ANTHROPIC_BASE_URL=gateway.url)
        store = RunStore(open_workspace(vault).state)
        await until(lambda: store.recent()[0].status != "running")
    assert "saved-dummy-key" in str(server.requests[0].headers)
    assert not gateway.requests


def test_recall_imports_neither_textual_nor_an_sdk(vault, session):
    write(vault, {"wiki/mooring.md": MOORING})
    recalling.caught_up(workspace := open_workspace(vault))
    event = session.event("UserPromptSubmit", prompt=PROMPT, session_id="first")
    session.run("UserPromptSubmit", event)  # which fills the cache of patterns
    event = session.event("UserPromptSubmit", prompt=PROMPT)
    done = session.run("UserPromptSubmit", event, PYTHONPROFILEIMPORTTIME="1")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert MOORING in done.stdout
    assert "sqlite3" in imported
    assert imported & HEAVY == set()
    assert [recalling.recalled(workspace, it, it, WIDE) for it in ("/mooring fee", "ok")] == [
        "",
        "",
    ]


async def test_a_large_vault_is_indexed_behind_the_prompt(vault, session, monkeypatch):
    write(vault, {"wiki/mooring.md": MOORING})
    monkeypatch.setattr(recalling, "FEW_FILES", 2)
    event = session.event("UserPromptSubmit", prompt=PROMPT).encode()
    assert hook.Hook([f"--vault={vault}"]).answer(lambda: event) == {}
    workspace = open_workspace(vault)
    assert MOORING in await until(lambda: recalling.recalled(workspace, "abc123", PROMPT, WIDE))


def test_a_vault_in_an_awkward_folder_is_found(vault, tmp_path):
    write(vault, {"wiki/mooring.md": MOORING})
    session = Session(vault.rename(vault.with_name("Ann's $HOME=笔记; (2)")), tmp_path)
    write(session.folder, {"vault/__init__.py": "1 / 0"})
    assert MOORING in session.context("UserPromptSubmit", prompt=PROMPT)


def test_whatever_goes_wrong_the_prompt_goes_on_and_the_user_is_told(vault, session):
    def warning(text):
        answer = json.loads(session.run("UserPromptSubmit", text).stdout)
        assert answer.keys() == {"systemMessage"}
        return answer["systemMessage"]

    prompt = session.event("UserPromptSubmit", prompt=PROMPT)
    assert "JSONDecodeError" in warning("{half")
    vault.rename(vault.with_name("gone"))
    session.fire("SessionEnd", reason="other")
    told = warning(prompt)
    assert "SessionEnd: There is no vault" in told  # which nobody saw at the time
    assert "\nlifeos-tui: There is no vault" in told

    settings = session.place.settings
    settings.write_text(settings.read_text().replace(sys.executable, f"{vault}/uninstalled"))
    assert "hooks install" in warning(prompt)


def test_a_hook_that_is_kept_waiting_gives_up():
    script = "from tui import hook; hook.PATIENCE = 1; hook.main()"
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as waiting:
        assert "gave up" in json.loads(waiting.stdout.read())["systemMessage"]
    assert waiting.returncode == 0


def test_the_opening_fits_what_claude_code_takes(vault, tmp_path):
    lines = "".join(f"- Thread {n} <{'&' * 80}>\n" for n in range(200))
    write(vault, {"WORKING.md": f"## Open Threads\n{lines}", "_meta/handoff/shop.md": lines})
    told = opening(open_workspace(vault), WIDE, pytest.fail)
    assert told.endswith("</working_memory>")
    assert len(told) < 5000


async def test_compaction_waits_for_no_model_and_the_next_session_has_the_handoff(
    vault, server, session
):
    release, store = server.hold("prose"), RunStore(open_workspace(vault).state)
    session.say("Fix the till's rounding")
    assert session.fire("PreCompact", trigger="auto", custom_instructions="") == {}
    assert session.fire("SessionEnd", reason="prompt_input_exit") == {}
    release.set()
    (run,) = store.recent()
    await until(lambda: store.run(run.id).status != "running")
    assert "With a coding agent, in shop" in (vault / f"_meta/daily/{today()}.md").read_text()
    assert HANDOFF["next"] in session.context("SessionStart", source="startup")
    assert "Ring the harbour" in [it.title for it in threads.listed(open_workspace(vault))]


async def test_only_what_was_said_is_sent_and_each_turn_is_logged_once(server, session, runner):
    session.log("user", "<local-command-stdout>hush-output</local-command-stdout>")
    session.log("user", "hush-caveat", isMeta=True)
    session.log("user", f"first-prompt {TOKEN}<system-reminder>hush</system-reminder>")
    session.log("assistant", [{"type": "thinking", "thinking": "hush-thought"}])
    session.log("assistant", [{"type": "tool_use", "name": "Bash", "input": {"command": "hush"}}])
    session.log("user", [{"type": "tool_result", "content": [{"type": "text", "text": "hush"}]}])
    session.log("assistant", "hush-subagent", isSidechain=True)
    session.log("assistant", [{"type": "text", "text": "first-answer"}])
    session.say("second-prompt")
    whole = session.transcript.read_bytes()
    session.transcript.write_bytes(whole[: whole.index(b"second-prompt")])  # half written
    await runner.settled(session.ended(runner))
    session.transcript.write_bytes(whole)
    await runner.settled(session.ended(runner))
    assert session.ended(runner) is None

    first, _, second, handoff = (each.text for each in server.requests)
    assert "Agent: first-answer" in first
    assert ("second-prompt" in first, "first-prompt" in second) == (False, False)
    assert ("second-prompt" in second, "first-prompt" in handoff) == (True, True)
    assert_discreet(first + second + handoff + str(contents(runner.workspace.tree.root)))


async def test_what_is_typed_while_the_agent_works_is_logged(server, session, runner):
    session.say("Fix the till", "Looking.")
    session.queue("Round to even", origin={"kind": "human"})
    session.queue([{"type": "image", "source": {}}, {"type": "text", "text": "Like this"}])
    session.queue("hush-task", commandMode="task-notification")
    session.queue("hush-peer", origin={"kind": "peer"})
    session.queue("hush-meta", isMeta=True)
    session.append({"type": "attachment", "attachment": {"type": "file", "prompt": "hush-file"}})
    session.log("assistant", "Rounded.")
    await runner.settled(session.ended(runner))
    summarised = server.requests[0].text
    told = ["Fix the till", "Looking.", "Round to even", "Like this", "Rounded."]
    assert re.findall("(?:They|Agent): (.+)", summarised) == told
    assert "hush" not in summarised


async def test_a_session_that_read_a_private_note_is_logged_privately(
    vault, server, session, runner
):
    write(vault, {"diary.md": note("hush", private="true")})
    session.say("Fix the till")
    session.log("user", "Read my diary")
    read = {"type": "tool_use", "name": "Read", "input": {"file_path": str(vault / "diary.md")}}
    session.log("assistant", [read, {"type": "text", "text": "It says hush."}])
    session.say("So it was hush")
    before = contents(vault)
    await runner.settled(session.ended(runner))
    written = sorted(it.name for it in contents(vault).keys() - before.keys())
    assert written == [f"{today()}-private.md", "shop-private.md"]
    assert_discreet("".join(each.text for each in server.requests))


async def test_the_log_and_the_handoff_turn_private_with_a_note_that_was_recalled(
    vault, session, runner
):
    write(vault, {"wiki/mooring.md": MOORING})
    session.context("UserPromptSubmit", prompt=PROMPT)
    session.say(PROMPT, "It is 340.")
    await runner.settled(session.ended(runner))
    assert HANDOFF["next"] in opening(open_workspace(vault), ProjectScope("shop"), pytest.fail)

    write(vault, {"wiki/mooring.md": note(MOORING, private="true")})
    told = opening(open_workspace(vault), ProjectScope("shop"), pytest.fail)
    assert [each for each in ("340", "harbour", "coding agent") if each in told] == []


@pytest.mark.parametrize("fault", [429, "dropped"])
async def test_a_session_that_was_not_logged_is_told_of_and_resumes(
    vault, server, session, runner, fault
):
    def fail_from_now_on(_):
        server.faults["prose"] = fault
        return HANDOFF

    server.answers["prose"] = fail_from_now_on
    session.say("Fix the till's rounding")
    run = await runner.settled(session.ended(runner))
    assert [f"runs resume {run.id}" in each for each in unlogged(runner.workspace)] == [True]

    server.faults.clear()
    await runner.settled(runner.resume(run.id))
    assert unlogged(runner.workspace) == []
    assert (vault / f"_meta/daily/{today()}.md").read_text().count("With a coding agent") == 1
    assert HANDOFF["next"] in (vault / "_meta/handoff/shop.md").read_text()


async def test_a_transcript_in_another_format_fails_and_is_not_taken_for_empty(session, runner):
    session.transcript.write_text('{"kind": "user"}\n')
    run = await runner.settled(session.ended(runner))
    assert "not a transcript that this version can read" in run.end.reason


def test_no_session_is_sent_once_summaries_are_turned_off(vault, session):
    configure("auto_summaries = false")
    session.say("Fix the till's rounding")
    assert session.fire("SessionEnd", reason="clear") == {}
    assert RunStore(open_workspace(vault).state).recent() == []
