from tests.support.harness import write


async def test_the_worst_comes_first_with_its_fix_and_can_be_checked_again(console, vault):
    write(vault, {"a.md": " ".join(f"[[gone-{n}]]" for n in range(21))})
    async with console(vault) as ui:
        await ui.send("/doctor")
        await ui.sees("Doctor: 1 red", "Broken links: 21.", "`lifeos-tui lint` lists them.")
        write(vault, {"a.md": "mended"})
        await ui.press("r")
        await ui.sees("Doctor: 0 red")
