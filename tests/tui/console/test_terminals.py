"""Small, large, pale, plain and distant terminals."""

import gc
import logging
import os
import shlex
import shutil
import subprocess
import weakref
from base64 import b64encode

import pytest
from rich.cells import cell_len
from rich.color import ColorType
from rich.segment import Segment
from textual.color import Color
from textual.worker import WorkerFailed

from engine.runs.transcript import Message
from engine.workspace.errors import UserError
from engine.workspace.faults import _Discreet
from engine.workspace.folders import state_folder
from screens.dialogs.base import Confirm
from screens.widgets.ascii import Ascii
from tests.support.harness import command, configure, note, until, write
from tui import clipboard

PROSE = " ".join(f"word{number}" for number in range(900))


def styles(ui):
    strips = ui.app.screen._compositor.render_strips()
    return [each.style for strip in strips for each in strip if each.style and each.text]


def top_line(ui):
    return ui.app.view.chat.render_line(0).text.strip()


async def test_every_key_and_the_way_out_stay_on_the_bar_in_a_small_terminal(console, vault):
    async with console(vault, size=(60, 20)) as ui:
        await ui.sees("F1 help", "^q quit")
        for name, hints in {
            "approvals": ("y accept", "O override", "Enter open"),
            "decisions": ("o outcome", "w what if"),
            "map": ("a add line", "x remove"),
        }.items():
            await ui.send(f"/{name}")
            await ui.sees(*hints, "Esc back")
            await ui.press("escape")


async def test_a_dialog_taller_than_the_terminal_keeps_its_keys_and_can_be_read(console, vault):
    async with console(vault, size=(60, 20)) as ui:
        await ui.app.push_screen(Confirm("Long", f"{PROSE[:1200]} the-end", yes="send"))
        await ui.sees("word0", "Enter send", "Esc back")
        await ui.press("pagedown", "pagedown")
        await ui.sees("the-end", "Esc back")


async def test_a_key_that_cannot_act_says_why_until_the_next_key(console, vault):
    async with console(vault) as ui:
        for keys, words in (
            (["ctrl+c"], "^c again quits. ^y copies."),
            (["f6", "z"], "z does nothing here."),
            (["ctrl+r"], "^r works on the main screen."),
            (["question_mark", "r"], "nothing here to run"),
            (["right"], "This is the only page."),
        ):
            await ui.press(*keys)
            await ui.sees(words)
        await ui.press("down")
        await until(lambda: "only page" not in ui.text)


@pytest.mark.slow
async def test_the_chat_holds_still_while_text_arrives_and_through_a_resize(console, vault):
    async with console(vault) as ui:
        chat = ui.app.view.chat
        ui.app.tell(Message("", PROSE, markdown=True))
        await ui.sees("word899")
        await ui.pilot.resize_terminal(60, 20)
        await ui.sees("word899")
        await ui.press("pageup", "pageup", "pageup")
        await until(lambda: "word899" not in ui.text)
        top, shown = top_line(ui), list(chat._messages)

        # Text grows below, and a parallel agent's above.
        growing = [Message("above", PROSE[:500]), *shown, Message("below", PROSE[:500])]
        ui.app.conversation.messages = lambda _: growing[:]
        ui.app.sync()
        await ui.pilot.pause()
        assert top_line(ui) == top

        for size in ((200, 24), (80, 24)):
            await ui.pilot.resize_terminal(*size)
            await until(lambda: top.split()[0] in top_line(ui).split())

        await ui.pilot.resize_terminal(200, 100)  # in which there is nothing to scroll
        await ui.sees("above", "below")
        chat.redraw()
        await ui.pilot.resize_terminal(60, 20)
        await until(lambda: top_line(ui) == top)


async def test_resizing_keeps_the_selected_row_in_view(console, vault):
    write(vault, {f"projects/shop/tasks/{n}.md": note(status="waiting") for n in range(20)})
    async with console(vault, size=(200, 60)) as ui:
        await ui.press("f2", "tab", "end")
        rows = ui.app.focused
        await ui.pilot.resize_terminal(60, 20)
        await until(lambda: rows.cursor - rows.scroll_y < rows.size.height < rows.choices)


async def test_sixteen_colours_are_the_terminals_own(console, vault, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    async with console(vault) as ui:
        await ui.sees("10d late")
        used = {it for style in styles(ui) for it in (style.color, style.bgcolor) if it}
        assert {it.type for it in used} == {ColorType.DEFAULT, ColorType.STANDARD}
        assert {"red", "yellow", "cyan"} <= {it.name for it in used}


async def test_without_colour_ticks_the_cursor_and_the_focus_still_show(
    console, vault, monkeypatch
):
    monkeypatch.setenv("NO_COLOR", "1")
    async with console(vault) as ui:
        await ui.press("f2")
        await ui.sees("┏━ Overdue jobs", "╭─ Chat")
        await ui.press("ctrl+r")
        await ui.sees("[x] wiki-decay")
        await ui.press("space")
        await ui.sees("[ ] wiki-decay")
        strips = ui.app.screen._compositor.render_strips()
        row = next(strip for strip in strips if "[ ] wiki-decay" in strip.text)
        assert any(each.style.reverse for each in row if "wiki-decay" in each.text)


@pytest.mark.parametrize(("theme", "colours"), [("en-roman", "light"), ("zh-classical", "dark")])
async def test_any_theme_can_be_light_or_dark(console, vault, theme, colours):
    configure(f'theme = "{theme}"\n[terminal]\ncolours = "{colours}"')
    async with console(vault) as ui:
        background = Color.from_rich_color(styles(ui)[0].bgcolor)
        assert (background.brightness > 0.5, ui.app.look.id) == (colours == "light", theme)


@pytest.mark.slow
async def test_ascii_mode_covers_every_screen_and_leaves_the_users_words(
    console, vault, monkeypatch
):
    monkeypatch.setenv("LIFEOS_ASCII", "1")
    async with console(vault) as ui:
        for keys, words in (
            (["ctrl+r"], "Upkeep"),
            (["ctrl+p", "s"], "/quick"),
            (["ctrl+f"], "Links"),
            (["f1"], "Keys and commands"),
        ):
            await ui.press(*keys)
            await ui.sees(words)
            assert ui.text.isascii(), ui.text
            await ui.press("escape")
        ui.app.say("「日本語」、café €5")
        await ui.sees("「日本語」、café €5")


def test_no_ascii_stand_in_bends_a_border():
    marks = [Segment(chr(code)) for code in (*range(0xA0, 0x3100), *range(0x1F300, 0x1F800))]
    plain = Ascii().apply(marks, Color(0, 0, 0))
    assert [cell_len(each.text) for each in plain] == [cell_len(each.text) for each in marks]


async def test_copying_over_ssh_sends_the_latest_answer_and_claims_no_more(console, vault):
    async with console(vault) as ui:
        written = []
        ui.app._driver.write = written.append
        ui.app.tell(Message("CFO", "**十一** months", markdown=True), Message("", "Saved", "aside"))
        await ui.press("ctrl+y")
        await ui.sees("Sent to your terminal. If it does not paste")
        assert written == [f"\x1b]52;c;{b64encode('**十一** months'.encode()).decode()}\a"]


@pytest.mark.parametrize(
    ("term", "text", "why"),
    [("linux", "x", "offers no clipboard"), ("xterm", "x" * 80_000, "at most 74 KB")],
    ids=["console", "long"],
)
def test_a_copy_that_cannot_be_made_says_so(console, monkeypatch, term, text, why):
    monkeypatch.setenv("TERM", term)
    with pytest.raises(UserError, match=f"Nothing was copied.*{why}"):
        clipboard.copy(text, pytest.fail)


@pytest.mark.slow
@pytest.mark.parametrize(("status", "told"), [(0, "Copied."), (1, "Sent to your terminal")])
def test_a_desktops_own_program_is_believed_only_if_it_succeeds(
    console, monkeypatch, tmp_path, status, told
):
    program = tmp_path / "pbcopy"
    program.write_text(f"#!/bin/sh\n/bin/cat > {tmp_path}/copied\nexit {status}\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("SSH_CONNECTION")
    monkeypatch.delenv("SSH_TTY", raising=False)
    assert clipboard.copy("words", len).startswith(told)
    assert (tmp_path / "copied").read_text() == "words"


async def test_a_message_whose_sending_crashes_is_the_next_draft_until_it_is_sent(console, vault):
    async def crash():
        async with console(vault) as ui:
            ui.app.conversation.say = lambda text, _: {}[text]
            await ui.send("draft-canary")

    with pytest.raises(KeyError):
        await crash()
    assert "canary" not in (state_folder() / "crash.log").read_text()
    async with console(vault) as ui:
        assert ui.app.view.composer.text == "draft-canary"
        await ui.press("enter")
    assert not list(state_folder().rglob("chat-draft.md"))


async def test_a_fault_in_the_background_is_logged_as_itself_and_keeps_a_capture(console, vault):
    async def fail():
        int((vault / "USER.md").read_text())

    async def crash():
        async with console(vault) as ui:
            await ui.press("f7", "h", "i")
            ui.app.run_worker(fail())
            await until(lambda: not ui.app.is_running or ui.app.return_code)

    with pytest.raises(WorkerFailed):
        await crash()
    log = (state_folder() / "crash.log").read_text()
    assert ("ValueError" in log, "canary" in log) == (True, False)
    assert next(state_folder().rglob("capture-draft.md")).read_text() == "hi"


def test_a_workers_log_names_each_fault_and_none_of_their_words():
    note = "note-canary"
    try:
        try:
            int(note)
        except ValueError as error:
            raise ExceptionGroup(note, [KeyError(note)]) from error
    except ExceptionGroup as group:
        record = logging.makeLogRecord({"exc_info": (ExceptionGroup, group, None)})
    told = _Discreet().format(record)
    assert all(name in told for name in ("ValueError", "KeyError", "int(note)"))
    assert note not in told


@pytest.mark.slow
@pytest.mark.parametrize(
    ("shell", "script"),
    [
        (
            "bash",
            'eval "$(_LIFEOS_TUI_COMPLETE=bash_source lifeos-tui)"; COMP_CWORD=2\n'
            "COMP_WORDS=(lifeos-tui runs re); _lifeos_tui_completion lifeos-tui\n"
            'echo "${COMPREPLY[@]}"',
        ),
        (
            "zsh",
            "compdef() { :; }; _describe() { print -l -- ${(P)3}; }\n"
            'eval "$(_LIFEOS_TUI_COMPLETE=zsh_source lifeos-tui)"\n'
            "words=(lifeos-tui runs re); CURRENT=3; _lifeos_tui_completion",
        ),
        (
            "fish",
            "_LIFEOS_TUI_COMPLETE=fish_source lifeos-tui | source\n"
            "complete -C 'lifeos-tui runs re'",
        ),
    ],
    ids=["bash", "zsh", "fish"],
)
def test_the_shell_completes_commands(shell, script, tmp_path, request):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    program = tmp_path / "lifeos-tui"
    program.write_text(f'#!/bin/sh\nexec {shlex.join(command())} "$@"\n')
    program.chmod(0o755)
    env = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    env["PYTHONPATH"] = str(request.config.rootpath)
    done = subprocess.run([shell, "-c", script], capture_output=True, text=True, env=env)
    assert "resume" in done.stdout, done.stderr


async def test_closed_screens_are_let_go(console, vault):
    async with console(vault) as ui:
        opened = []
        for _ in range(4):
            await ui.press("ctrl+f")
            await ui.sees("Esc")
            opened.append(weakref.ref(ui.app.screen))
            await ui.press("escape")
            await until(lambda: ui.app.screen is ui.app.view)
        gc.collect()
        assert [each() for each in opened[:-1]] == [None] * 3
