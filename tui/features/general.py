"""Moving about, help, themes and setup."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version

from rich.cells import cell_len, set_cell_size
from textual.command import CommandPalette
from textual.widgets import Input, TextArea

from engine.runs.transcript import Message
from engine.workspace.text import later, tr
from engine.workspace.theming import all_themes, theme_faults, theme_named
from keybindings import ACTIONS, BY_ID, Action, key_name, keys_of, way_to
from screens.dialogs.forms import Pick
from screens.pages.help import Help
from screens.widgets.keys import KeyBar, remark
from screens.widgets.messages import Messages
from tui.app import Console
from tui.flows import flow


def monitors(app: Console) -> None:
    app.view.toggle_monitors()


def palette(app: Console) -> None:
    app.push_screen(CommandPalette(placeholder=tr("Search the commands"), id="--command-palette"))


def help(app: Console, words: str = "") -> None:
    def run(action: Action) -> None:
        if not action.topic and action.id != "quit":
            remark(app.screen, tr("Go back, and press its key."))
            return
        app.come_back()
        if action.argument and action.command:
            app.view.composer.put(f"/{action.command} {app.view.composer.whole}")
        else:
            app.action_do(action.id)

    if isinstance(app.screen, Help):
        app.pop_screen()
    else:
        app.push_screen(Help(run, words))


def pane_keys(app: Console) -> None:
    """Those of the key bar, with the ones that it has no room for."""
    hints = {name: it for bar in app.screen.query(KeyBar) for name, it in bar.hints.items()}
    bound = (each.binding.id for each in app.screen.active_bindings.values())
    names = [it for it in bound if it in BY_ID and not BY_ID[it].topic]
    if app.focused is app.view.composer:
        names = [each.id for each in ACTIONS if each.scope in ("input", "proposal")]
    rows = [
        (" ".join(map(key_name, keys_of(BY_ID[name]))) or way_to(name), _purpose(name, hints))
        for name in dict.fromkeys([*hints, *names])
        if name in BY_ID
    ]
    width = max(cell_len(key) for key, _ in rows) + 2
    text = "\n".join(set_cell_size(key, width) + purpose for key, purpose in rows)
    app.read(tr("Keys here"), [Message("", text, "verbatim")])


def _purpose(name: str, hints: Mapping[str, tuple[str, str]]) -> str:
    """A screen may give a key a label of its own."""
    action = BY_ID[name]
    label = hints[name][1] if name in hints else tr(action.label)
    return tr(action.help) if label == tr(action.label) else label.capitalize()


def copy(app: Console) -> None:
    focused = app.focused
    panes = [focused] if isinstance(focused, Messages) else list(app.screen.query(Messages))
    # Of several panes, the largest is the page. The others are notices.
    page = max(panes, key=lambda pane: pane.size.area, default=None)
    selected = focused.selected_text if isinstance(focused, Input | TextArea) else ""
    if isinstance(focused, Input) and focused.password:
        selected = ""
    if text := selected or app.screen.get_selected_text() or (page and page.text):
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
        if workspace.model:
            await _check_model(app)
    elif current:
        app.wear(current.theme)
    else:
        app.exit()


async def _check_model(app: Console) -> None:
    from engine.agents.providers.check import check
    from engine.agents.providers.endpoint import resolve

    settings = app.workspace.settings
    app.say(tr("Trying {model}…", model=app.workspace.model))
    found = await check(resolve(app.workspace.model, settings), settings)
    app.tell(Message("", " ".join(found.lines), "aside" if found.works else "error"))
