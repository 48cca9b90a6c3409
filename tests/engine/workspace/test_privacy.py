import asyncio
import re

import pytest

from engine.agents.providers.endpoint import NO_KEY, resolve, save_provider_key
from engine.convoys.agents.personas import persona_named
from engine.integrations.outside_model import released
from engine.memory.recall import recall
from engine.runs.requests import Ask
from engine.upkeep.inbox.capture import capture, caveat
from engine.upkeep.jobs.schedule import schedule
from engine.upkeep.kinds import Upkeep
from engine.workspace.errors import UserError
from engine.workspace.guards.corrections import Corrections
from engine.workspace.guards.gate import Gate
from engine.workspace.guards.privacy import Privacy
from engine.workspace.guards.prompt import Passage
from engine.workspace.guards.provenance import Provenance
from engine.workspace.guards.secrets import MASK, mask
from engine.workspace.settings import load_settings
from tests.support.harness import KEY, InProcess, ago, configure, note, write
from vault.tree import Tree

# Assembled, so that this file does not itself look like a leak.
SECRETS = [
    "sk-ant-" + "api03-Zx9Qw8Er7Ty6Ui5Op4As3Df2",
    "sk-proj-" + "Ab1Cd2Ef3Gh4Ij5Kl6Mn7",
    "AKIA" + "IOSFODNN7EXAMPLE",
    "npm_" + "a1B2" * 9,
    "ghp_" + "a1B2" * 10,
    "4111 1111 " + "1111 1111",
    "536-90-" + "4399",
    "q7Zp2Lx9Vb4Nk8Rt1Wc6" + "Hy3Jd5Fg0Ms7Ae2Ui9Oo",
    "xoxb-" + "1234-5678-AbCdEfGhIjKlMnOp",
    "eyJhbGciOiJIUzI1NiJ9." + "eyJzdWIiOiIxMjM0In0.c2lnbmF0dXJl",
    "-----BEGIN RSA " + "PRIVATE KEY-----\nMIIEowIBAAKCAQEA\n-----END RSA PRIVATE KEY-----",
]


def privacy_in(root, globs):
    return Privacy(Provenance(Tree(root), root / ".state"), globs)


def everything_sent(server):
    return "\n".join(request.text for request in server.requests)


@pytest.mark.parametrize("secret", SECRETS)
def test_a_secret_is_masked_whole(secret):
    assert mask(f"鍵は{secret} and more") == f"鍵は{MASK} and more"


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("password: hunter2 today", f"password: {MASK} today"),
        ("**Password:** hunter2", f"**Password:** {MASK}"),
        ("my password is hunter2", f"my password is {MASK}"),
        ("wifi pw: blue77", f"wifi pw: {MASK}"),
        ("My PIN is 4821.", f"My PIN is {MASK}."),
        ("暗証番号は４８２１です", f"暗証番号は{MASK}です"),
        ("to DE89 3704 0044 0532 0130 00 now", f"to {MASK} now"),
        ("a | Password\n-|-\nb | c d", f"a | Password\n-|-\nb | {MASK}"),
        ("# Passwords\n|a|b|\n|-|-|\n|c|d|", f"# Passwords\n|a|b|\n|-|-|\n|c|{MASK}|"),
        ("|a|b|\n|-|-|\n|PIN|c|\n|d|e|", f"|a|b|\n|-|-|\n|PIN|{MASK}|\n|d|e|"),
        ("postgres://me:s3cret@db/x", f"postgres://me:{MASK}@db/x"),
        ('API_KEY="abcd1234efgh5678"', f'API_KEY="{MASK}"'),
    ],
)
def test_only_the_value_of_a_labelled_secret_is_masked(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "A risk-averse-and-very-careful-person with 31,000 saved on 2026-03-02.",
        "Rent is 250 pw and rising. Pin 2026-03-02, a spin 1200 class, pwd: /home.",
        "| Site | Spinning |\n|---|---|\n| a | b |",
        "My password is weak, and the secret: patience.",
        "Commit 4f2a9c1d7e8b3a6f5c0d9e8f7a6b5c4d3e2f1a0b, my APARTMENTBUILDING at 8.8.8.8",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    "glob", ["health", "health/", "Health/**", "health/*", "**/scan.md", "*.md", "./health", "scan"]
)
def test_a_glob_hides_whatever_it_could_be_taken_to_mean(tmp_path, glob):
    assert privacy_in(tmp_path, [glob]).hides_path("areas/health/2026/scan.md")


@pytest.mark.parametrize(
    "text",
    [
        "---\ntags: [money, Private]\n---\n",
        "---\ntags:\n  - private/health\n---\n",
        "---\ntags: diary private\n---\n",
        "---\nvisibility: Private\n---\n",
        "---\nsharing:\n  private: true\n---\n",
        "---\nprivate: false\n---\n#private",
        "+++\nprivate = true\n+++\n",
        "# Title\r\n---\r\nprivate: yes\r\n---\r\n",
        "Saw the doctor. #Private/health",
        "日記#private",
        "- **Private**:: true",
        "Saw the doctor [private:: yes] today.",
        "Saw the doctor. %% private: true %%",
        "tags:: health, [[private]]",
        "#[[private]]",
        "visibility:: private",
    ],
)
def test_any_sign_of_privacy_withholds_a_note(tmp_path, text):
    write(tmp_path, {"a.md": text})
    assert privacy_in(tmp_path, []).hides_file("a.md")


@pytest.mark.parametrize(
    "text",
    [
        "A private word with the baker.",
        "Private: lessons are 30 an hour.",
        "# Private\nThe school's fees.",
        "#private-equity and #privateer",
        "private:: false",
        "See [[Schools#Private]], [it](#private) and https://example.org/a#private.",
        "In JavaScript, `#private` is a field.\n```yaml\nprivate: true\n```",
    ],
)
def test_the_word_alone_is_no_sign(tmp_path, text):
    write(tmp_path, {"a.md": text})
    assert not privacy_in(tmp_path, []).hides_file("a.md")


def test_a_folder_is_private_by_its_name_its_project_or_the_note_apps_settings(tmp_path):
    freed = note("x", private="false")
    hidden = dict.fromkeys(
        ("a/PRIVATE/b.md", "hush/a.md", "Drafts/2026 x.md", "old/a.md", "projects/exit/tasks/a.md"),
        "x",
    ) | {"projects/exit/index.md": "#private", "logseq/bak/a.md": freed, "mine/a.md": freed}
    shown = {"Private school/a.md": "x", "a/Hush/b.md": "x", "projects/shop/a.md": "x"}
    shown |= dict.fromkeys(("a/PRIVATE/c.md", "hush/b.md", "projects/exit/b.md"), freed)
    settings = {
        ".obsidian/app.json": '{"userIgnoreFilters": ["Hush/", "/\\\\d{4} x/", "/*/"]}',
        "logseq/config.edn": '{;; :hidden ["a"]\n :hidden ["/old"]}',
    }
    write(tmp_path, hidden | shown | settings)
    privacy = privacy_in(tmp_path, ["mine"])
    assert set(filter(privacy.hides_file, hidden | shown)) == set(hidden)


async def test_exclusions_that_cannot_be_read_stop_the_request(runner, server, vault):
    write(vault, {".obsidian/app.json": '{"userIgnoreFilters": ["Hush/"'})
    run = await runner.say("What is in my notes?")
    assert ".obsidian/app.json cannot be read" in run.end.reason
    assert not server.requests


@pytest.mark.parametrize(("start", "end"), [(0, None), (20, None), (0, 28), (19, 36), (0, 70)])
def test_no_cut_of_a_note_carries_its_comments(runner, vault, start, end):
    text = "The rent is due.\n%%\n- sue the landlord\n%% Pay it. `a %% b` %%秘密 unclosed"
    write(vault, {"a.md": text})
    shown = released(runner.workspace, [Passage("note", text[start:end], "a.md")])
    assert not re.search("sue|land|秘|密|uncl", "".join(each.text for each in shown))
    if (start, end) == (0, None):
        assert shown[0].text == "The rent is due.\n Pay it. `a %% b` "


def test_a_row_that_is_recalled_without_its_header_is_still_masked(runner, vault):
    rows = "".join(f"| site{n} | word{n}-canary |\n" for n in range(900))
    write(vault, {"logins.md": f"| site | password |\n|---|---|\n{rows}| heron | last-canary |\n"})
    (found,) = recall(runner.workspace, "heron")
    assert ("heron" in found.text, "canary" in found.text) == (True, False)


def test_a_capture_is_saved_masked_and_its_writer_is_told(runner, vault):
    text = f"The token is {SECRETS[4]}"
    path = capture(runner.workspace, text, runner.workspace.now())
    assert f"The token is {MASK}" in (vault / path).read_text()
    assert ("masked" in caveat(text), caveat("Milk")) == (True, "")


def test_no_comment_goes_out_by_another_way(runner, vault):
    write(vault, {"a.md": "%%\n- sue him\n%%\nPay."})
    gate = Gate(runner.workspace.privacy, Corrections(runner.workspace.layout))
    assert "sue" not in gate.clear("notion", "- sue him · open", sources=["a.md"]).text


@pytest.mark.parametrize("glob", ["~/notes/health", "~/link/health/", "~/notes", " health "])
def test_a_full_path_hides_what_it_names(vault, glob):
    (vault.parent / "link").symlink_to(vault)
    assert privacy_in(vault, [glob]).hides_path("health/scan.md")


def test_a_private_setting_that_strayed_into_a_table_stops_everything():
    configure('[keymap]\nprivate = ["notes"]')
    with pytest.raises(UserError, match="`private` is inside a table"):
        load_settings()


def test_a_saved_key_goes_only_to_the_server_that_it_was_saved_for(monkeypatch):
    def key():
        return resolve("openai:m", load_settings()).key

    configure('[providers.openai]\nbase_url = "http://127.0.0.1:1/v1"')
    save_provider_key("openai", "saved")
    assert key() == "saved"
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:2/v1")
    assert key() == NO_KEY
    configure('[providers.openai]\nbase_url = "http://127.0.0.1:2/v1"')
    with pytest.raises(UserError, match="was saved for"):
        key()


def test_a_persona_cannot_add_a_provider(runner, vault):
    write(vault, {"_meta/agents/coach/SOUL.md": note("A coach.", model="anthropic:large")})
    with pytest.raises(UserError, match="never name that provider"):
        persona_named(runner.workspace, "coach")
    configure("[providers.anthropic]")
    assert persona_named(InProcess(vault).workspace, "coach").models == ("anthropic:large",)


async def test_a_job_that_came_with_the_vault_waits_until_it_is_run_here(runner, vault):
    def is_ticked():
        return next(it for it in schedule(runner.workspace, {}) if it.job.name == "mine").ticked

    job = {"_meta/jobs/mine.md": note("Sum up.", every="daily", reads="[wiki]")}
    write(vault, job | {f"_meta/eval-history/mine-{ago(9)}.md": "Done."})
    assert not is_ticked()
    await runner.settled(runner.start(Upkeep(("mine",))))
    (vault / f"_meta/eval-history/mine-{ago(0)}.md").unlink(missing_ok=True)
    assert is_ticked()
    write(vault, {"_meta/jobs/mine.md": note("Sum up.", every="daily", reads='["*"]')})
    assert not is_ticked()


def test_a_glob_hides_nothing_else(tmp_path):
    assert not privacy_in(tmp_path, ["health/**", "scan"]).hides_path("healthy/scanner.md")


@pytest.mark.parametrize(
    "content",
    [
        "---\nprivate: true\n---\nx",
        "\ufeff\r\n---\r\nPrivate: Yes\r\n---\r\nx",
        '---\nprivate: "true" # keep\n---\nx',
        "---\nprivate:true\n---\nx",
        "---\ntitle: a: b\nprivate: true\n---\nx",
        "---\nprivate: false\nprivate: true\n---\nx",
        "---\ntitle: never closed\n\nprivate: true\nx",
        "---\nprivate: true\n---\nx".encode("utf-16"),
    ],
)
def test_a_note_is_private_however_the_flag_was_saved(tmp_path, content):
    write(tmp_path, {"a.md": content, "open.md": note("x", private="false")})
    privacy = privacy_in(tmp_path, [])
    assert privacy.hides_file("a.md")
    assert not privacy.hides_file("open.md")


async def test_no_private_note_and_no_secret_reaches_a_model(either_sdk, server, vault):
    configure('private = ["projects/shop/**"]\n')
    write(
        vault,
        {
            "user-patterns.md": note("### Late\npattern-canary", private="true"),
            ".hidden/me.md": "owner-canary",
            "SOUL.md": f"I keep {SECRETS[2]} and {KEY} here.",
        },
    )
    (vault / "USER.md").unlink()
    (vault / "USER.md").symlink_to(vault / ".hidden/me.md")
    run = await either_sdk.decide(f"Close the shop? {SECRETS[0]}")

    sent = everything_sent(server)
    assert run.status == "completed"
    assert "wiki-canary" in sent
    assert f"I keep {MASK} and {MASK} here." in sent
    for word in (
        "project-canary",
        "flow-canary",
        "decision-canary",
        "pattern-canary",
        "owner-canary",
    ):
        assert word not in sent
    assert SECRETS[0] not in sent + either_sdk.saved(run)


async def test_the_advice_on_a_private_decision_is_private_too(runner, server):
    await runner.decide()
    configure('private = ["_meta/decisions"]')
    await runner.decide()
    assert "advisor-work" not in server.asked("advisor")[1].text


async def test_half_a_key_in_the_question_costs_the_note_nothing_else(runner):
    run = await runner.decide(SECRETS[-1].partition("-----END")[0])
    saved = runner.workspace.tree.note(run.end.path)
    assert (saved.fields.text("question"), saved.problem) == (MASK, None)
    assert "finance-work" in saved.body


async def test_a_note_made_private_in_mid_run_is_withheld_from_then_on(vault, server):
    runner, release = InProcess(vault), server.hold("review")
    run = runner.start(Ask(text="Move?", decide=True))
    await asyncio.to_thread(server.wait_for, "review")
    write(vault, {"USER.md": note("owner-canary", private="true")})
    release.set()
    await runner.settled(run)

    assert "owner-canary" in server.asked("planner")[0].text
    assert "owner-canary" not in server.asked("finance")[0].text
