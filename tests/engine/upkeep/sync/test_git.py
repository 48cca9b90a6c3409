import os
import signal
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from engine.status import changes
from engine.upkeep.sync.rounds import sync
from engine.workspace.errors import UserError
from tests.engine.upkeep.sync.machines import NOTES, PLAN, Machine, git, publish, script
from tests.support.harness import command, configure, contents, write
from vault.guest_note import GUEST_MARK
from vault.locks import locked
from vault.marker import MARKER

pytestmark = pytest.mark.slow

PEM = f"-----BEGIN OPENSSH PRIVATE KEY-----\n{'A' * 70}\n-----END OPENSSH PRIVATE KEY-----\n"
OURS, THEIRS = PLAN.replace("line 5", "ours"), PLAN.replace("line 5", "theirs")


def pushed(origin):
    paths = git(origin, "ls-tree", "-rz", "--name-only", "main").strip("\0").split("\0")
    return {path for path in paths if not path.endswith((MARKER, GUEST_MARK))} - {
        MARKER,
        GUEST_MARK,
    }


def conflicted(pair):
    here, there, _ = pair
    there.write({"plan.md": THEIRS}).sync()
    assert "plan.md was changed in both places" in here.write({"plan.md": OURS}).sync()
    return here, there


def test_edits_to_different_lines_meet_and_leave_nothing_to_sync(pair):
    here, there, origin = pair
    odd = {"日記 [1]*.md": "---\nprivate: true\n---\n", ":(top) -x.md": "a\r\n"}
    there.write({"plan.md": PLAN.replace("line 1", "first"), **odd}).sync()
    (here.root / "other.md").unlink()
    here.write({"plan.md": PLAN.replace("line 9", "last")}).sync()
    there.sync()
    both = PLAN.replace("line 1", "first").replace("line 9", "last")
    assert here.notes == there.notes == {"plan.md": both, **odd}

    tip = git(origin, "rev-parse", "main")
    here.sync()
    assert (here.git("rev-parse", "HEAD"), here.git("status", "--porcelain")) == (tip, "")


def test_in_a_conflict_ours_stays_and_theirs_can_be_taken_from_a_diff(pair):
    here, there = conflicted(pair)
    (copy,) = here.notes.keys() - NOTES.keys()
    assert (here.notes["plan.md"], here.notes[copy]) == (OURS, THEIRS)
    assert here.workspace.privacy.hides_path(copy)
    there.sync()
    here.sync()
    assert len(there.waiting) == 1

    (question,) = here.waiting
    assert "-ours\n+theirs" in question.edits[0].diff(here.workspace)
    here.queue.accept(question)
    here.sync()
    there.sync()
    assert here.notes == there.notes == NOTES | {"plan.md": THEIRS}
    assert here.waiting == there.waiting == []


def test_declining_keeps_ours_and_an_undo_has_it_asked_again(pair):
    here, _ = conflicted(pair)
    here.queue.decline(*here.waiting)
    assert here.notes == NOTES | {"plan.md": OURS}
    changes.undo(here.workspace, changes.find(here.workspace, None))
    here.sync()
    assert THEIRS in here.notes.values()
    assert len(here.waiting) == 1


def test_an_edit_made_after_the_question_is_not_overwritten(pair):
    here, _ = conflicted(pair)
    here.write({"plan.md": "merged by hand\n"})
    with pytest.raises(UserError, match="edited since"):
        here.queue.accept(*here.waiting)
    assert here.notes["plan.md"] == "merged by hand\n"


MOVED = {"plan.md": None}
TANGLES = {
    "both add": ({"new.md": "ours\n"}, {"new.md": "theirs\n"}),
    "binary": ({"a.png": "\0ours"}, {"a.png": "\0theirs"}),
    "we delete": (MOVED | {"x.md": "ours"}, {"plan.md": THEIRS}),
    "they delete": ({"plan.md": OURS}, MOVED | {"x.md": "theirs"}),
    "they move": ({"plan.md": OURS}, MOVED | {"b.md": THEIRS}),
    "both move": (MOVED | {"a.md": OURS}, MOVED | {"b.md": THEIRS}),
    "a move lands on theirs": (MOVED | {"a.md": OURS}, {"plan.md": THEIRS, "a.md": "new\n"}),
    "file and folder": ({"new": "ours\n"}, {"new/a.md": "theirs\n"}),
}


@pytest.mark.parametrize("tangle", TANGLES)
def test_every_version_survives_with_no_marker(pair, tangle):
    here, there, _ = pair
    for machine, edits in zip((here, there), TANGLES[tangle], strict=True):
        machine.write({path: text for path, text in edits.items() if text})
        if edits.keys() >= MOVED.keys() and not edits["plan.md"]:
            (machine.root / "plan.md").unlink()
    there.sync()
    assert here.sync()
    versions = {text for edits in TANGLES[tangle] for text in edits.values() if text}
    assert set(here.notes.values()) == versions | ({*NOTES.values()} & {*here.notes.values()})
    assert here.git("status", "--porcelain") == ""


def test_a_capture_is_not_sent_after_an_emptied_inbox(pair):
    here, there, _ = pair
    here.write({"inbox/a.md": PLAN * 2}).sync()
    there.sync()
    there.write({"inbox/b.md": "new\n"}).sync()
    (here.root / "inbox").rename(here.root / "archive")
    assert here.sync() == ""
    assert {"archive/a.md", "inbox/b.md"} <= here.notes.keys()


def test_the_status_and_the_log_are_never_a_question(pair):
    here, there, _ = pair
    for machine, name in ((there, "b"), (here, "a")):
        machine.write({"_meta/STATUS.md": name, "_meta/sync-log.md": f"- {name}\n"}).sync()
    assert here.waiting == []
    assert (here.root / "_meta/sync-log.md").read_text() == "- a\n- b\n"


def test_keys_archives_and_huge_files_stay_here(pair, monkeypatch):
    here, _, origin = pair
    monkeypatch.setattr("engine.upkeep.sync.rules.MAX_BYTES", 1000)
    monkeypatch.setenv("OPENAI_API_KEY", key := "dummy-key-of-some-length")
    keys = {".env": "A=1", "a/id_rsa": "x", "server.md": PEM, "pasted.md": f"use {key}"}
    keys[".obsidian/plugins/x/data.json"] = '{"apiKey": "abcdef1234567890"}'
    fit = {".env.example": "A=", "wifi.md": "password: hunter2", "full.md": "x" * 1000}
    rest = {"_meta/snapshots/backup-1.tar.gz": "x", ".lifeos-draft-1": "", "big.md": "x" * 1001}
    told = here.write(keys | fit | rest).sync()
    assert pushed(origin) == {*NOTES, *fit}
    assert all(path in told for path in [*keys, "big.md"])


def test_a_key_that_the_user_committed_is_not_pushed_for_them(pair):
    here, _, origin = pair
    here.commit({".env": "A=1"})
    assert "hold a key file or a backup: .env" in here.fails()
    assert pushed(origin) == set(NOTES)


def test_what_the_user_staged_stays_staged_through_a_merge(pair):
    here, there, origin = pair
    there.write({"theirs.md": "x"}).sync()
    here.write({"other.md": "staged\n"}).git("add", "other.md")
    assert "as staged: other.md" in here.write({"other.md": "more\n", "new.md": "x"}).sync()
    assert here.git("status", "--porcelain") == "MM other.md"
    assert git(origin, "show", "main:other.md") == "other"
    assert {"new.md", "theirs.md"} <= pushed(origin)


@pytest.mark.parametrize("hook", ["pre-commit", "pre-push"])
def test_a_hook_may_refuse(pair, hook):
    here, _, origin = pair
    file = here.hook(hook, "echo no em dashes >&2; exit 1")
    assert "no em dashes" in here.write({"new.md": "x"}).fails()
    assert (pushed(origin), here.git("diff", "--cached", "HEAD")) == (set(NOTES), "")
    file.unlink()
    here.sync()
    assert "new.md" in pushed(origin)


def test_a_hook_that_rewrites_leaves_nothing_staged(pair):
    here, _, _ = pair
    here.hook("pre-commit", "echo tidy > new.md; git add new.md")
    here.write({"new.md": "x"}).sync()
    assert here.git("status", "--porcelain") == ""


def test_settings_for_a_pull_by_hand_do_not_leave_it_half_done(pair):
    for setting in ("merge.ff=false", "pull.rebase=true", "branch.main.mergeOptions=--squash"):
        pair[0].git("config", *setting.split("="))
    here, _ = conflicted(pair)
    assert (here.git("status", "--porcelain"), here.standing[0].behind) == ("", 0)


@pytest.mark.parametrize(
    ("begin", "told"),
    [
        (("merge", "origin/main"), "merge is in progress"),
        (("rebase", "origin/main"), "rebase is in progress"),
        (("switch", "--detach"), "detached"),
        (("switch", "-c", "idea"), "idea has no upstream"),
    ],
)
def test_what_the_user_has_begun_is_reported_and_left_alone(pair, begin, told):
    here, there, _ = pair
    there.write({"plan.md": THEIRS}).sync()
    here.commit({"plan.md": OURS})
    here.git("fetch")
    here.git(*begin, check=False)
    before = contents(here.root)
    assert told in here.fails()
    assert contents(here.root) == before


def test_an_index_lock_is_reported_and_left_alone(pair):
    here, _, _ = pair
    assert "index.lock exists" in here.write({".git/index.lock": "", "new.md": "x"}).fails()
    assert (here.root / ".git/index.lock").exists()


def test_a_password_is_never_asked_for(pair, tmp_path, monkeypatch):
    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", "Basic")
            self.end_headers()

    here, _, _ = pair
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    here.git("config", "core.askPass", script(tmp_path / "ask", f"touch {tmp_path}/asked"))
    with HTTPServer(("127.0.0.1", 0), Refusing) as host:
        threading.Thread(target=host.serve_forever, args=(0.01,)).start()
        here.git("remote", "set-url", "origin", f"http://127.0.0.1:{host.server_port}/notes")
        try:
            assert "never prompts" in here.fails()
        finally:
            host.shutdown()
    assert not (tmp_path / "asked").exists()


def test_a_remote_that_says_nothing_is_given_up(pair, tmp_path, monkeypatch):
    here, _, _ = pair
    monkeypatch.setattr("engine.upkeep.sync.repository.NETWORK_SILENCE", 0.3)
    here.git("config", "remote.origin.uploadpack", script(tmp_path / "mute", "exec sleep 600"))
    assert "`git fetch` was stopped" in here.fails()


def test_a_push_that_loses_a_race_merges_and_forces_nothing(pair):
    here, there, origin = pair
    there.commit({"theirs.md": "x"})
    here.hook("pre-push", f'rm "$0"; git -C {there.root} push -q')
    here.write({"ours.md": "x"}).sync()
    assert {"ours.md", "theirs.md"} <= pushed(origin)


def test_a_note_saved_during_the_sync_is_merged_too(pair):
    here, there, _ = pair
    there.write({"plan.md": THEIRS}).sync()
    here.hook("post-commit", 'rm "$0"; echo late > plan.md')
    here.write({"new.md": "x"}).sync()
    assert (here.notes["plan.md"], THEIRS in here.notes.values()) == ("late\n", True)


def test_a_pull_waits_for_the_writer(pair, monkeypatch):
    here, there, _ = pair
    there.write({"plan.md": THEIRS}).sync()
    monkeypatch.setattr("vault.writer.LOCK_WAIT", 0)
    here.workspace.history.folder.mkdir(parents=True)
    with locked(here.workspace.history.folder / "lock", 0):
        assert "another program is writing" in here.fails()
    assert here.notes == NOTES


@pytest.mark.parametrize("hook", ["post-commit", "post-merge", "pre-push"])
def test_killed_at_any_step_it_is_simply_run_again(pair, tmp_path, hook):
    here, there, origin = pair
    there.write({"plan.md": THEIRS}).sync()
    os.mkfifo(pipe := tmp_path / "pid")
    here.write({"plan.md": OURS}).hook(hook, f'rm "$0"; kill -9 $(cat {pipe}) $PPID')
    with subprocess.Popen(command("--vault", here.root, "sync", "--yes")) as process:
        pipe.write_text(str(process.pid))
    assert process.returncode == -signal.SIGKILL
    assert here.notes["plan.md"] == OURS

    here.sync()
    assert sorted(here.notes.values()) == sorted([OURS, THEIRS, "other\n"])
    assert (pushed(origin), len(here.waiting)) == (here.notes.keys(), 1)


def test_a_vault_in_a_subfolder_commits_and_publishes_only_itself(pair):
    whole, there, origin = pair
    whole.commit({"vault/a.md": "a\n"})
    vault = Machine(whole.root / "vault")
    whole.write({"plan.md": "unfinished", "code.py": ""})
    vault.write({"b.md": "b"}).sync()
    assert pushed(origin) == {*NOTES, "vault/a.md", "vault/b.md"}

    there.sync()
    there.write({"vault/a.md": "theirs\n"}).sync()
    vault.write({"a.md": "ours\n"}).sync()
    assert vault.waiting[0].edits[0].path == "a.md"
    assert whole.git("status", "--porcelain") == " M plan.md\n?? code.py"

    whole.commit()
    assert "outside the vault: code.py, plan.md" in vault.fails()


def test_only_an_upstream_that_holds_the_vault_is_a_target(pair, tmp_path):
    here, _, _ = pair
    alone = Machine(tmp_path / "alone")
    alone.git("init")
    configure(f'[sync."{here.root}"]\ngit = false\n')
    for machine in (alone, here, Machine(here.root / "untracked").write(NOTES)):
        assert sync(machine.workspace) == machine.standing == []


def test_clones_of_an_empty_repository_fill_it_and_are_filled(tmp_path):
    git(tmp_path, "init", "--bare", "empty.git")
    for name in "ab":
        git(tmp_path, "clone", "empty.git", name)
        Machine(tmp_path / name).sync()
    Machine(tmp_path / "a").write(NOTES).sync()
    (second := Machine(tmp_path / "b")).sync()
    assert second.notes == NOTES


def test_notes_go_to_the_fork_and_not_to_the_template(pair, tmp_path):
    here, _, template = pair
    git(tmp_path, "init", "--bare", "fork.git")
    here.git("remote", "add", "fork", tmp_path / "fork.git")
    here.git("config", "remote.pushDefault", "fork")
    here.write({"diary.md": "x"}).sync()
    assert ("diary.md" in pushed(tmp_path / "fork.git"), pushed(template)) == (True, set(NOTES))


def test_an_unrelated_history_is_not_merged(pair, tmp_path):
    here, _, _ = pair
    write(tmp_path / "stranger", {"x.md": "x"})
    here.git("remote", "set-url", "origin", publish(tmp_path / "stranger", tmp_path / "x.git"))
    assert "unrelated histories" in here.fails()
    assert here.notes == NOTES


def test_commits_and_merges_are_signed_if_the_user_signs(pair, tmp_path):
    signer = "cat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo signature"
    pair[0].git("config", "gpg.program", script(tmp_path / "gpg", signer))
    pair[0].git("config", "commit.gpgSign", "yes")
    here, _ = conflicted(pair)
    assert all("gpgsig" in here.git("cat-file", "commit", it) for it in ("HEAD", "HEAD^"))
