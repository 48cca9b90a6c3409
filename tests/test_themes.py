import ast
import json
import re
from pathlib import Path

import click
import pytest
from rich.cells import cell_len
from textual import events
from textual.app import App

from engine.workspace.errors import UserError
from engine.workspace.folders import config_folder
from engine.workspace.text import term, tr
from engine.workspace.theming import all_themes, blanks, exported, theme_faults, theme_named, use
from screens.widgets.colours import textual_theme
from screens.widgets.composer import Composer
from screens.widgets.render import Ink
from tests.support import phrases
from tests.support.harness import cli, configure, until, write
from themes import BUILT_IN, TITLED, Wording, themes
from themes.triggers import Trigger, trigger_in
from tui.app import Console

ENGLISH, CHINESE, JAPANESE = BUILT_IN[:3], BUILT_IN[3:6], BUILT_IN[6:]
MINE = exported(themes()["en-roman"]).replace('"en-roman"', '"mine"')


def install(text, name="tenth.toml"):
    write(config_folder() / "themes", {name: text})


def install_speaking(strings, terms=""):
    lines = "".join(f'"{english}" = "{shown}"\n' for english, shown in strings.items())
    install(MINE.replace("English", "Ainu") + f"[strings]\n{lines}[terms]\n{terms}")


def contrast(*colours):
    def luminance(colour):
        parts = (int(colour[at : at + 2], 16) / 255 for at in (1, 3, 5))
        r, g, b = (v / 12.92 if v <= 0.04045 else ((v + 0.055) / 1.055) ** 2.4 for v in parts)
        return 0.2126 * r + 0.7152 * g + 0.0722 * b

    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_theme_has_every_role_and_can_be_read(name):
    theme = themes()[name]
    assert set(theme.roles) == set(TITLED)
    for colour in ("text", "muted", "accent", "good", "warn", "bad"):
        for ground in (theme.palette.background, theme.palette.surface):
            assert contrast(getattr(theme.palette, colour), ground) >= 4.5, colour
    is_light = name in ("zh-classical", "ja-kasumigaseki")
    assert textual_theme(name, theme.palette).dark != is_light
    assert [each.palette for each in themes().values()].count(theme.palette) == 1


@pytest.mark.slow
@pytest.mark.parametrize("name", BUILT_IN)
def test_an_exported_theme_needs_only_a_new_id(name):
    text = cli("themes", "--export", name).stdout.replace(f'"{name}"', '"mine"')
    install("\ufeff" + text.replace("\n", "\r\n"))
    assert theme_named("mine").roles == themes()[name].roles
    assert list(all_themes()) == [*BUILT_IN, "mine"]


@pytest.mark.parametrize("name", [*CHINESE, *JAPANESE])
def test_a_theme_has_every_string_and_no_other(name):
    given = themes()[name].translations
    terms = {key[5:]: shown for key, shown in given.items() if key.startswith("term:")}
    strings = {key: shown for key, shown in given.items() if not key.startswith("term:")}
    assert phrases.gaps(strings, terms) == {"strings": ({}, []), "terms": ({}, [])}
    assert [key for key, shown in given.items() if not shown or blanks(key) != blanks(shown)] == []


def test_each_kind_of_phrase_is_found():
    expected = {"Chat", "Reading…", "{n} threads", "Print JSON.", "Run jobs in parallel.", "quit"}
    assert expected <= set(phrases.phrases())
    assert {"cancelled", "interrupted", "hypothesis", "tag_audit"} <= set(phrases.terms())
    source = "".join(file.read_text() for file in Path(click.__file__).parent.glob("*.py"))
    assert [phrase for phrase in phrases.CLICK if phrase not in source] == []


def test_no_message_goes_round_the_translations():
    def has_words(node):
        parts = node.values if isinstance(node, ast.JoinedStr) else [node]
        return any(re.search("[a-z]", text) for part in parts for text in phrases.literals(part))

    bare = []
    for file, node in phrases.nodes():
        name = phrases.called(node)
        if name in ("tr", "later") and isinstance(node.args[0], ast.JoinedStr):
            bare.append(f"{file}:{node.lineno}")
        elif name.endswith("Error") or name == "__init__":
            hints = [keyword.value for keyword in node.keywords if keyword.arg == "hint"]
            if hints and any(map(has_words, (*node.args[:1], *hints))):
                bare.append(f"{file}:{node.lineno}")
    assert bare == []


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (MINE.replace('"mine"', "mine"), "line 1"),
        (MINE.encode("utf-16"), "UTF-8"),
        ("#" * 1_000_001, "1 MB"),
        ("", "`id` is missing"),
        ("mood = 1\n" + MINE, "`mood` is unknown"),
        ("terms = 1\n" + MINE, "`terms` must be a table"),
        (MINE.replace('"mine"', '"en-roman"'), "`id` is 'en-roman'"),
        (MINE.replace('"mine"', '"My theme"'), "`id` may hold"),
        (MINE.replace('router = "Consul"', ""), "`roles.router` is missing"),
        (MINE.replace("router =", "ruler ="), "`roles.ruler` is unknown"),
        (MINE.replace('"Consul"', "3"), "`roles.router` must be text"),
        (MINE.replace('"Consul"', '"\\u001b[2J"'), "`roles.router` holds a control"),
        (MINE.replace("#d9a94f", "gold"), "`palette.accent`"),
        (MINE.replace('[\n    "convene",\n]', '"convene"'), "`triggers.start` must be a list"),
        (MINE.replace("adjourn =", "leave ="), "`triggers.leave` is unknown"),
        *(
            (MINE + f'[strings]\n"At {{path}}" = "{shown}"', 'strings."At {path}"')
            for shown in ("At", "{x}", "{path.__class__}", "{path[0]}", "{path:d}", "{path")
        ),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_faulty_theme_is_refused_by_file_and_key(text, named):
    install(text)
    install(MINE.replace('"mine"', '"sound"'), "zed.toml")
    with pytest.raises(UserError, match=rf"tenth\.toml: .*{re.escape(named)}"):
        theme_named("tenth")
    assert len(theme_faults()) == 1
    assert list(all_themes()) == [*BUILT_IN, "sound"]


@pytest.mark.slow
def test_the_list_of_themes_works_when_the_default_is_faulty(vault):
    install(MINE.replace("#d9a94f", "gold"))
    configure('theme = "mine"')
    listed, status = cli("themes", "--json"), cli("--vault", vault, "status")
    assert (listed.returncode, status.returncode) == (1, 1)
    assert [each["id"] for each in json.loads(listed.stdout)] == list(BUILT_IN)
    assert "palette.accent" in listed.stderr
    assert "palette.accent" in status.stderr


def test_a_theme_overlays_its_language_and_the_rest_is_english(monkeypatch):
    monkeypatch.setattr("themes.wording", lambda _: Wording({"a": "A", "b": "B"}))
    install_speaking({"b": "mine"}, 'done = "済"')
    use(theme_named("mine"))
    assert (tr("a"), tr("b"), tr("c"), term("done")) == ("A", "mine", "c", "済")


@pytest.mark.slow
def test_the_command_line_speaks_the_theme_from_the_first_word():
    long = "一覧を表示します。" * 9
    install_speaking(
        {"Usage:": "使い方:", "Print JSON.": "JSONで", "List this vault's jobs.": long}
        | {"No such command {name!r}.": "{name!r}はない"}
    )
    assert "使い方" in cli("--help", "--theme", "mine").stdout
    configure('theme = "mine"')
    assert "'nope'はない" in cli("nope").stderr
    assert "JSONで" in cli("jobs", "list", "--help").stdout
    listing = cli("jobs", "--help").stdout
    assert long in "".join(listing.split())
    assert max(map(cell_len, listing.splitlines())) <= 80


@pytest.mark.parametrize(
    ("message", "name", "intent"),
    [
        ("\n  Brief  ME! ", "en-usgov", "review"),
        ("brief me", "en-roman", None),
        ("brief\nme", "en-usgov", None),
        ("ＤＯＮＥ。", "ja-corp", "adjourn"),
        ("ｸｲｯｸ", "ja-kasumigaseki", "quick"),
        ("ending my lease", "en-csuite", None),
        ("end my lease", "en-csuite", None),
        ("done\nand more", "en-csuite", None),
        ("done" + "." * 96, "en-csuite", "adjourn"),
        ("done" + "." * 97, "en-csuite", None),
        ("done" + "\n" * 496, "en-csuite", "adjourn"),
        ("done" + "\n" * 497, "en-csuite", None),
        ("早朝", "zh-classical", "review"),
        ("更新", "zh-gov", "update"),
        ("上朝", "en-csuite", None),
        ("court debate", "zh-corp", "debate"),
        ("...", "en-csuite", None),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_trigger_is_the_whole_message(message, name, intent):
    found = trigger_in(message, themes()[name], themes().values(), chosen=True)
    assert found == (intent and Trigger(intent))


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("上朝！", Trigger("start", selects="zh-classical")),
        ("閣議開始", Trigger("start", selects="ja-kasumigaseki")),
        ("Begin", Trigger("start", offers=ENGLISH)),
        ("convene", Trigger("start", offers=ENGLISH)),
        ("开会", Trigger("start", offers=CHINESE)),
        ("朝礼", Trigger("start", offers=JAPANESE)),
        ("開始", Trigger("start", offers=BUILT_IN)),
        ("switch theme", Trigger("switch_theme", offers=BUILT_IN)),
        ("standup", Trigger("review")),
        ("退朝", None),
    ],
)
def test_before_a_theme_is_chosen_a_start_word_picks_or_offers(message, expected):
    assert trigger_in(message, theme_named(None), themes().values(), chosen=False) == expected


async def test_pasted_text_is_known_through_edits_and_recall():
    sent = []

    class Typing(App):
        def compose(self):
            yield Composer()

        def on_composer_sent(self, message):
            sent.append((message.text, message.pastes))

    async with Typing().run_test() as pilot:
        pilot.app.post_message(events.Paste("don"))
        await pilot.press("e", "enter", *"end", "enter", "up", "up", "enter")
        pilot.app.post_message(events.Paste("x"))
        await pilot.press("backspace", *"done", "enter")
    assert sent == [("done", ("don",)), ("end", ()), ("done", ("don",)), ("done", ())]


def on_screen(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def test_a_switch_relabels_setup_and_then_the_console():
    setup = {"Set up lifeos": "初期設定", "Vault": "保管庫の場所", "next field": "次の欄"}
    console = {"Chat": "会話", "Convoys": "船団", "No runs yet.": "まだない", "help": "助け"}
    console |= {"Ask, or type /help": "質問をどうぞ"}
    install_speaking(setup | console)
    app = Console(None, theme_named(None))

    async def sees(words):
        await until(lambda: all(word in on_screen(app) for word in words))

    async with app.run_test() as pilot:
        await sees(setup)
        await pilot.press("tab", "down", "end", "enter")
        await sees([*setup.values(), "None for now"])
        await pilot.press("enter")
        await sees(["About you"])
        await pilot.press("escape")
        await sees(console.values())
        app.wear(theme_named(None))
        await sees(console)


def test_text_without_spaces_fills_its_lines():
    ink, text = Ink(theme_named(None).palette), "まず Life OS について「考えて」みましょう。" * 6
    for width in range(20, 40):
        for lines in (ink.wrapped(text, width), ink.markdown(text, width)):
            shown = [line.text.strip() for line in lines]
            assert "".join(shown).replace(" ", "") == text.replace(" ", "")
            assert all(cell_len(line) >= width - 6 for line in shown[:-1])
            assert not any(line[0] in "。」" or line[-1] == "「" for line in shown)
