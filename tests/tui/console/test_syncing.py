import pytest

from engine.upkeep.sync.rounds import sync
from tests.engine.upkeep.sync.machines import git_config, pair
from tests.support.harness import contents

__all__ = ["git_config", "pair"]


@pytest.mark.slow
async def test_a_key_syncs_and_a_conflict_is_chosen_from_its_diff(console, pair):
    here, there, _ = pair
    there.write({"other.md": "theirs\n"}).sync()
    here.commit({"other.md": "ours\n"})
    before = contents(here.root)
    async with console(here.root) as ui:
        await ui.sees("↑1 sync waiting")
        await ui.press("ctrl+s")
        await ui.sees("It waits for your yes")
        assert contents(here.root) == before
        await ui.press("f6")
        await ui.sees("Sync with", "+other.md")
        await ui.press("y")
        await ui.sees("Accepted")
        await ui.press("escape", "ctrl+s")
        await ui.sees("changed in both places", "1 to approve  synced 0m")
        await ui.press("f6")
        await ui.sees("-ours", "+theirs")
        await ui.press("y")
        await ui.sees("Accepted")
    assert here.notes["other.md"] == "theirs\n"


@pytest.mark.slow
async def test_a_failure_shows_at_launch_until_any_process_mends_it(console, pair):
    here, _, origin = pair
    origin.rename(away := origin.with_name("away"))
    here.fails()
    async with console(here.root) as ui:
        await ui.sees("sync failing 0m", "git: failing since")
        away.rename(origin)
        sync(here.workspace)
        await ui.sees("synced 0m")
