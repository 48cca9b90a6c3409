import json
import re

import pytest

from engine.workspace.errors import UserError
from engine.workspace.settings import load_settings, settings_file
from keybindings import BY_ID, keys_of, remap
from tests import ROOT
from tests.support.harness import cli, configure, until
from tui.keymap import use_keymap


@pytest.fixture(autouse=True)
def default_keys_afterwards():
    yield
    remap({})


def use(text):
    configure(f"[keymap]\n{text}")
    use_keymap(load_settings())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('search = "ctrl+r"', "'ctrl+r' is bound to both upkeep and search"),
        ('retry = "enter"', "both open and retry"),
        ('close_page = "ctrl+q"', "both quit and close_page"),
        ('preset = "vim"\napprove = "G"', "'G' is bound to both scroll_end and approve"),
        ('serach = "f10"', "no action 'serach'. The nearest is search"),
        ('search = "ctrl+foo"', "search: 'ctrl+foo' is not a key"),
        ('new_line = "shift+enter"', "not one that terminals pass on"),
        ('search = "ctrl+m"', "not one that terminals pass on"),
        ('search = "s"', "search: 's' is needed for typing"),
        ('accept = "ctrl+w"', "needed for typing"),
        ("send = []", "send has no command"),
        ('preset = "emacs"', "no preset 'emacs'. Choose from default, vim"),
        ("search = 5", "keymap"),
    ],
)
def test_a_faulty_keymap_is_refused_by_name(text, words):
    with pytest.raises(UserError) as refusal:
        use(text)
    assert words in f"{refusal.value} {refusal.value.hint}"
    assert str(settings_file()) in str(refusal.value)


@pytest.mark.parametrize("written", ["ctrl+k", "Ctrl+K", "^k", "ctrl-k", " Control + k "])
def test_a_key_may_be_written_as_people_write_it(written):
    use(f'what-if = "{written}"')
    assert keys_of(BY_ID["what_if"]) == ("ctrl+k",)


def test_the_documented_example_is_accepted():
    page = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
    configure("\n".join(re.findall(r"```toml\n(.*?)```", page, re.DOTALL)))
    use_keymap(load_settings())
    assert keys_of(BY_ID["scroll_end"])[0] == "G"


@pytest.mark.slow
def test_the_listing_follows_and_a_clash_stops_only_what_uses_keys(vault):
    configure('[keymap]\nsearch = ["f10", "ctrl+k"]')
    listed = {each["action"]: each["keys"] for each in json.loads(cli("keys", "--json").stdout)}
    assert listed["search"] == ["f10", "ctrl+k"]

    configure('[keymap]\nsearch = "f1"')
    refused = cli("keys")
    assert (refused.returncode, "both search and help" in refused.stderr) == (1, True)
    assert cli("--vault", vault, "status").returncode == 0


async def test_keys_bar_help_palette_and_messages_follow_the_remap(console, vault):
    use(
        """help = "f12"\nreview = "f11"\nmonitors = "f10"\nsearch = "ctrl+r"\nupkeep = "ctrl+f"
        lint = "ctrl+l"\nhistory = []\nsend = "ctrl+j"\nnew_line = "enter"\nolder = "ctrl+u"
        """
    )
    async with console(vault, size=(70, 30)) as ui:
        await ui.sees("F12 help", "^r search", "F11 has the rest", "F10")
        await ui.press("f1", "f3", "a", "enter", "b")
        assert (ui.app.screen, ui.app.view.composer.text) == (ui.app.view, "a\nb")
        ui.app.view.composer.put("/zzz")
        await ui.press("ctrl+j")
        await ui.sees("F12 lists them. ^u brings")
        ends = {
            it.title.split()[0]: it.title[-4:] for it in ui.app.get_system_commands(ui.app.screen)
        }
        assert (ends["/search"], ends["/lint"]) == ("(^r)", "(^l)")
        assert "(" not in ends["/history"]

        for key, title in (("ctrl+r", "Recent notes"), ("ctrl+l", "save report")):
            await ui.press(key)
            await ui.sees(title)
            await ui.press("escape")
        await ui.press("f12")
        await ui.sees("Keys and commands")
        await ui.sees("/search ^r")


async def test_the_vim_preset_and_a_users_own_keys_work_on_every_kind_of_screen(console, vault):
    use('preset = "vim"\nnext_pane = "ctrl+l"\nadd_thread = "+"\ndecline = "f10"')
    async with console(vault) as ui:
        await ui.press("j", "f2")
        for key, row in (("j", 1), ("k", 0), ("G", 1)):
            await ui.press(key)
            assert (ui.app.view.composer.text, ui.app.focused.cursor) == ("j", row)

        await ui.press("q", "ctrl+t")
        await ui.sees("+ add", "Sign")
        await ui.press("plus")
        await ui.sees("F10 back")
        await ui.press("f10", "ctrl+l")
        assert ui.app.focused.id == "detail"
        await ui.press("q", "f1")
        await ui.sees("Keys and commands")
        await ui.press("down", "j", "j")
        await until(lambda: ui.app.focused.cursor == 2)
