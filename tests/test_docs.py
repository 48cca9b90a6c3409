import re
from importlib import import_module

from engine.workspace.settings import load_settings
from keybindings import ACTIONS, reference
from tests import ROOT
from tests.support.harness import configure
from tests.support.reference import command_table


def test_the_key_reference_is_the_action_table(request):
    page, expected = ROOT / "docs/keys.md", f"# Keys\n\n`^r` means Ctrl+R.\n\n{reference()}\n"
    if request.config.getoption("--snapshot-update"):
        page.write_text(expected, encoding="utf-8")
    assert page.read_text(encoding="utf-8") == expected


def test_the_command_reference_is_the_command_line(request):
    page = ROOT / "docs/commands.md"
    text = page.read_text(encoding="utf-8")
    expected = re.sub(r"(?s)\| Command \| Does \|.*?(?=\n\n)", lambda _: command_table(), text)
    if request.config.getoption("--snapshot-update"):
        page.write_text(expected, encoding="utf-8")
    assert page.read_text(encoding="utf-8") == expected


def test_no_key_means_two_things_in_one_place():
    keys = [(action.scope, key) for action in ACTIONS for key in action.keys]
    assert len(keys) == len(set(keys))


def test_the_example_settings_load():
    configure(
        re.search(r"```toml\n(.*?)```", (ROOT / "docs/settings.md").read_text(), re.DOTALL)[1]
    )
    assert load_settings().providers["work"].concurrency == 2


def test_links_between_pages_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_every_command_has_its_function():
    for action in ACTIONS:
        if action.topic:
            assert callable(getattr(import_module(f"tui.features.{action.topic}"), action.id))
