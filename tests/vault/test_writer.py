import errno
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from engine.workspace.workspace import open_workspace
from tests.support.harness import contents, write
from vault.errors import ChangedError, VaultError
from vault.history import digest


@pytest.fixture
def writer(vault):
    return open_workspace(vault).writer(label="A test")


def test_a_file_changed_since_it_was_read_is_left_alone(vault, writer):
    with pytest.raises(ChangedError):
        writer.replace("USER.md", "ours", expected=digest(b"what we read"))
    assert (vault / "USER.md").read_text() == "owner-canary\n"


def test_an_edit_made_during_our_write_wins(vault, writer, monkeypatch):
    monkeypatch.setattr("vault.writer.flush", lambda _: (vault / "USER.md").write_text("theirs"))
    with pytest.raises(ChangedError):
        writer.append("USER.md", "ours\n")
    assert (vault / "USER.md").read_text() == "theirs"


def test_a_full_disk_changes_nothing(vault, writer, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents(vault)
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(VaultError, match=r"USER\.md was not written: No space"):
        writer.append("USER.md", "more\n")
    assert contents(vault) == before


def test_appending_keeps_the_bytes_the_line_ends_and_the_mode(vault, writer):
    write(vault, {"log.md": b"\xef\xbb\xbf# Log\r\ncaf\xe9"})
    (vault / "log.md").chmod(0o640)
    writer.append("log.md", "one\ntwo\n")
    writer.append("log.md", "one\ntwo\n")
    assert (vault / "log.md").read_bytes() == b"\xef\xbb\xbf# Log\r\ncaf\xe9\r\n\r\none\r\ntwo\r\n"
    assert stat.S_IMODE((vault / "log.md").stat().st_mode) == 0o640


def test_writers_at_the_same_moment_lose_nothing(vault):
    def add(number):
        open_workspace(vault).writer(label="A test").append("log.md", f"entry {number}.\n")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(20)))
    assert (vault / "log.md").read_text().count("entry") == 20


def test_no_write_leaves_the_vault(vault, writer, tmp_path):
    (vault / "out").symlink_to(tmp_path)
    for path in ("../x.md", "out/x.md", str(tmp_path / "x.md")):
        with pytest.raises(VaultError, match="outside the vault"):
            writer.create(path, "x")
    assert not list(tmp_path.rglob("x.md"))


def test_a_vault_that_has_gone_is_not_made_again(vault, writer):
    shutil.rmtree(vault)
    with pytest.raises(VaultError, match="no vault"):
        writer.create("a/b.md", "x")
    assert not vault.exists()


def test_what_we_write_never_changes_a_vaults_layout(tmp_path):
    write(tmp_path / "v", {"projects/mine.md": ""})
    workspace = open_workspace(tmp_path / "v")
    workspace.writer(label="A test").create("_meta/decisions/a.md", "x")
    assert workspace.layout.name == "plain Markdown"
