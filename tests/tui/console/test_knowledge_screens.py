from engine.memory.pages.knowledge import merges
from engine.memory.pages.knowledge.catalogue import Catalogue
from engine.workspace.workspace import open_workspace
from tests.support.harness import write


async def test_a_file_is_ingested_read_and_its_merge_undone(console, vault, tmp_path):
    text = "[[Anna]] delivers [red] flour weekly.\n\n[[Anna Berg]] lives near Lund station.\n"
    write(tmp_path / "home", {"my notes.md": text})
    workspace = open_workspace(vault)
    async with console(vault) as ui:
        await ui.send("/ingest ~/my\\ notes.md")
        await ui.sees("2 pages")
        merges.merge(workspace, "Anna", "Anna Berg")
        await ui.send("/knowledge")
        await ui.sees("1 entity", "Anna = Anna Berg", "followed 1.00")
        await ui.press("n")
        await ui.sees("2 entities", "undone")
        assert Catalogue.read(workspace).merges[0].state == "undone"
        await ui.press("escape")
        await ui.send("/knowledge anna")
        await ui.sees("delivers [red] flour weekly")
