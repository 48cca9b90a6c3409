from engine.integrations.hooks.install import HookLocation
from tests.support.harness import until


async def test_the_hooks_are_installed_and_removed_on_one_key(console, vault):
    async with console(vault) as ui:
        await ui.send("/hooks")
        await ui.sees("Every project", "not installed", "Claude Code is shown")
        await ui.press("down", "enter")
        await until(lambda: ui.text.count("not installed") == 1)
        assert HookLocation.of_user().is_installed
        await ui.press("enter")
        await until(lambda: ui.text.count("not installed") == 2)
        assert not HookLocation.of_user().settings.exists()
