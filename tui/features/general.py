"""Moving about, help, themes and setup."""

from collections.abc import Sequence
from importlib.metadata import version

from textual.command import CommandPalette
from textual.widgets import Input, TextArea

from engine.runs.transcript import Message
from engine.workspace.text import later, tr
from engine.workspace.theming import all_themes, theme_faults, theme_named
from keybindings import reference
from screens.dialogs.forms import Pick
from screens.pages.reader import Reader
from screens.widgets.keys import remark
from screens.widgets.messages import Messages
from tui.app import Console
from tui.flows import flow


def monitors(app: Console) -> None:
    app.view.toggle_monitors()


def palette(app: Console) -> None:
    app.push_screen(CommandPalette(placeholder=tr("Search the commands"), id="--command-palette"))


def help(app: Console) -> None:
    title = tr("Keys and commands")
    if isinstance(app.screen, Reader) and app.screen.page.title == title:
        app.pop_screen()
    else:
        app.read(title, [Message("", reference(tr), markdown=True)])


def copy(app: Console) -> None:
    focused = app.focused
    panes = [focused] if isinstance(focused, Messages) else list(app.screen.query(Messages))
    # Of several panes, the largest is the page. The others are notices.
    page = max(panes, key=lambda pane: pane.size.area, default=None)
    selected = focused.selected_text if isinstance(focused, Input | TextArea) else ""
    if isinstance(focused, Input) and focused.password:
        selected = ""
    if text := selected or (page and page.text):
        app.copy_to_clipboard(text)
    else:
        remark(app.screen, tr("There is nothing here to copy."))


def update(app: Console) -> None:
    words = tr(
        "This is lifeos-tui {version}. To update it, quit and run `uv tool upgrade lifeos-tui`.",
        version=version("lifeos-tui"),
    )
    app.say(words)


def theme(app: Console, name: str = "") -> None:
    if name:
        app.switch_theme(theme_named(name.strip()))
    else:
        _pick_theme(app)


@flow
async def _pick_theme(app: Console) -> None:
    app.tell(*(Message("", str(fault), "warning") for fault in theme_faults()))
    await offer_themes(app, list(all_themes()))


async def offer_themes(app: Console, ids: Sequence[str]) -> None:
    options = [(f"{each:17}{theme_named(each).name}", each) for each in ids]
    if chosen := await app.answer_to(Pick(later("Theme"), options, app.look.id)):
        app.switch_theme(theme_named(chosen))


@flow
async def setup(app: Console) -> None:
    from tui.first_run import set_up

    if app.is_demo:
        app.decline(tr("The demo saves no settings."), tr("Quit, and run `lifeos-tui` to set up."))
        return
    current = app.workspace if app.view.is_running else None
    if result := await set_up(app, current, app.launch_model):
        workspace, warning = result
        await app.open(workspace)
        if warning:
            app.tell(Message("", warning, "warning"))
    elif current:
        app.wear(current.theme)
    else:
        app.exit()
