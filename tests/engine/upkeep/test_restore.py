import gzip
import io
import os
import shutil
import tarfile

import pytest

from engine.upkeep.jobs.archives import archives
from engine.upkeep.jobs.restore import find_archive, restore
from engine.upkeep.kinds import Upkeep
from engine.workspace.errors import UsageError, UserError
from engine.workspace.workspace import open_workspace
from tests.support.harness import InProcess, cli, contents, json_lines, write


def picture(root):
    def held(path):
        if path.is_symlink():
            return path.readlink()
        return path.is_dir() or (path.read_bytes(), path.stat().st_mode, int(path.stat().st_mtime))

    return {path.relative_to(root): held(path) for path in root.rglob("*")}


async def backed_up(vault):
    runner = InProcess(vault, model=None)
    await runner.settled(runner.start(Upkeep(("backup",))))
    return find_archive(archives(open_workspace(vault)), vault)


def packed(*members):
    """Each member is its name, and optionally its type and what it links to."""
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as tar:
        for name, *more in members:
            info = tarfile.TarInfo(name)
            info.type, info.linkname = more or (tarfile.REGTYPE, "")
            tar.addfile(info)
    return data.getvalue()


@pytest.fixture
def room(tmp_path):
    (tmp_path / "room").mkdir()
    return tmp_path / "room"


@pytest.mark.parametrize("folder", [".", "new", "new/deeper"])
async def test_a_round_trip_is_exact(vault, room, folder):
    write(vault, {"写真/a b.png": os.urandom(70_000), "crlf.md": b"\xef\xbb\xbfA\r\nB", "none": ""})
    (vault / "areas/empty").mkdir(parents=True)
    (vault / "_meta/snapshots").mkdir()
    (vault / "crlf.md").chmod(0o640)
    (vault / "twin.md").hardlink_to(vault / "crlf.md")
    (vault / "out.md").symlink_to("../elsewhere.md")
    (vault / "loop").symlink_to(".")
    before = picture(vault)

    restore(await backed_up(vault), room / folder, vault)
    assert picture(room / folder) == before


@pytest.mark.parametrize("folder", [".", "new/deeper"])
@pytest.mark.parametrize(
    "damage", ["half", "tail", "checksum", "header", "no end", "text", "empty"]
)
async def test_a_damaged_archive_leaves_nothing(vault, room, tmp_path, damage, folder):
    whole, three = (await backed_up(vault)).read_bytes(), packed(["a"], ["b"], ["c"])
    data = {
        "half": whole[: len(whole) // 2],
        "tail": whole[:-1],
        "checksum": whole[:-8] + bytes([whole[-8] ^ 1]) + whole[-7:],
        "header": gzip.compress(three[:512] + b"?" + three[513:]),
        "no end": gzip.compress(three[:1024]),
        "text": b"# A note",
        "empty": b"",
    }
    write(tmp_path, {"bad.tar.gz": data[damage]})
    with pytest.raises(UserError, match="damaged"):
        restore(tmp_path / "bad.tar.gz", room / folder, vault)
    assert not list(room.iterdir())


@pytest.mark.parametrize(
    "members",
    [
        [["../../../escaped"]],
        [["{tmp}/escaped"]],
        [["door", tarfile.SYMTYPE, "{tmp}"], ["door/escaped"]],
        [["door", tarfile.SYMTYPE, "{tmp}"], ["door/escaped", tarfile.SYMTYPE, "x"]],
        [["door", tarfile.SYMTYPE, "{tmp}/kept"], ["door"]],
        [["copy", tarfile.LNKTYPE, "{tmp}/kept"]],
        [["copy", tarfile.LNKTYPE, "../../../kept"]],
        [["pipe", tarfile.FIFOTYPE, ""]],
        [["first"]],
        [["first/under-a-file"]],
    ],
)
def test_a_member_that_would_escape_or_overwrite_is_refused(room, tmp_path, members):
    filled = (
        [it.format(tmp=tmp_path) if isinstance(it, str) else it for it in each] for each in members
    )
    write(tmp_path, {"kept": "mine", "bad.tar.gz": gzip.compress(packed(["first"], *filled))})
    before = picture(tmp_path)
    with pytest.raises(UserError, match="cannot be unpacked safely"):
        restore(tmp_path / "bad.tar.gz", room / "new", None)
    assert picture(tmp_path) == before


async def test_only_a_new_or_empty_folder_outside_the_vault_will_do(vault, room):
    archive = await backed_up(vault)
    write(room, {"full/.hidden": "", "file": ""})
    (room / "door").symlink_to(vault)
    before = contents(vault)
    for folder in (vault, vault / "new", room / "door/new", room / "full", room / "file"):
        with pytest.raises(UsageError):
            restore(archive, folder, vault)
    assert contents(vault) == before


def test_the_newest_is_known_by_its_name(vault):
    names = ["2026-03-01-0900-10", "2026-03-01-0900-2", "2026-03-01-0900", "2026-02-28-2300"]
    paths = [f"_meta/snapshots/backup-{name}.tar.gz" for name in names]
    write(vault, dict.fromkeys(paths, ""))
    assert [each.path for each in archives(open_workspace(vault))] == paths


@pytest.mark.slow
async def test_the_commands_list_and_restore_even_when_the_vault_is_gone(vault, room):
    assert "no backup yet" in cli("--vault", vault, "backup", "restore", room / "a").stderr
    archive = await backed_up(vault)
    ([listed],) = json_lines(cli("--vault", vault, "backup", "list", "--json"))
    assert vault / listed["path"] == archive
    assert cli("--vault", vault, "backup", "restore", archive).returncode == 2
    cli("--vault", vault, "backup", "restore", listed["path"], room / "a")

    copy = shutil.copy(archive, room)
    shutil.rmtree(vault)
    assert "Restored" in cli("--vault", vault, "backup", "restore", room / "c").stdout
    assert "Restored" in cli("--vault", vault, "backup", "restore", copy, room / "b").stdout
    assert picture(room / "a") == picture(room / "b") != {}
