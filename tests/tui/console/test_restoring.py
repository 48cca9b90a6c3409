import gzip
import tarfile

from tests.support.harness import write


async def test_a_backup_is_picked_and_restored_beside_the_vault(console, vault):
    write(vault, {"_meta/snapshots/backup-2026-03-02-0900.tar.gz": gzip.compress(b"junk")})
    with tarfile.open(vault / "_meta/snapshots/backup-2026-03-01-0900.tar.gz", "w:gz") as tar:
        tar.add(vault / "USER.md", "USER.md")

    async with console(vault) as ui:
        await ui.send("/restore ~/other")
        await ui.sees("Restore which backup?")
        await ui.press("enter")
        await ui.sees("damaged")

        await ui.send("/restore")
        await ui.sees("Restore which backup?")
        await ui.press("down", "enter")
        await ui.sees("Restore into")
        await ui.press("enter")
        await ui.sees("Restored 1 file")

    assert (vault.parent / "notes-restored/USER.md").read_text() == "owner-canary\n"
    assert not (vault.parent / "other").exists()
