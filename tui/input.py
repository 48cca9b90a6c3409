"""From what the user types or presses to the action that it means."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, get_args

from textual import events
from textual.app import SystemCommand
from textual.screen import ModalScreen

from engine.memory.kinds import Period
from engine.workspace.errors import EXPLAINED
from engine.workspace.text import term, tr
from engine.workspace.theming import all_themes, theme_named
from keybindings import (
    ACTIONS,
    BY_ANY_NAME,
    BY_COMMAND,
    action_for,
    key_name,
    keys_of,
    nearest_commands,
    parse_command,
    way_to,
)
from screens.widgets.composer import Composer
from screens.widgets.keys import remark
from themes.triggers import Trigger, trigger_in

if TYPE_CHECKING:
    from tui.app import Console


def handle_input(app: "Console", sent: Composer.Sent) -> None:
    from engine.memory.facts.cards.cues import cue_in
    from engine.upkeep.reminders.asking import keep, reminder_in

    if command := parse_command(sent.text):
        name, argument = command
        if sent.pastes and name == "remember":
            app.call_feature("memory", "confirm_pasted", argument)
        elif action := BY_ANY_NAME.get(name):
            app.action_do(action.id, argument)
        else:
            words = tr("There is no command /{name}.", name=name)
            if near := nearest_commands(name):
                words += " " + tr("Did you mean {name}?", name=f"/{near[0]}")
            keys = {"help": way_to("help"), "older": way_to("older")}
            app.decline(words, tr("{help} lists them. {older} brings it back.", **keys))
    elif not sent.pastes and (trigger := _trigger_in(app, sent.text)):
        app.run_worker(_fire(app, trigger), group="flows")
    elif not (sent.pastes or app.conversation.waiting) and (reminder := reminder_in(sent.text)):
        app.change(partial(keep, app.workspace, reminder))
    elif not (sent.pastes or app.conversation.waiting) and (cue := cue_in(sent.text)):
        app.call_feature("memory", "act_on_cue", cue, sent.text)
    else:
        with app.attempt():
            app.conversation.say(sent.text, sent.pastes)


def _trigger_in(app: "Console", text: str) -> Trigger | None:
    # While a question is waiting, "done" is its answer.
    if app.conversation.waiting:
        return None
    among = list(all_themes().values())
    return trigger_in(text, app.look, among, chosen=app.theme_is_chosen)


async def _fire(app: "Console", trigger: Trigger) -> None:
    from tui.features.general import offer_themes

    if trigger.selects:
        app.switch_theme(theme_named(trigger.selects))
    elif trigger.offers:
        await offer_themes(app, trigger.offers)
    if trigger.intent != "switch_theme":
        app.action_do("close" if trigger.intent == "adjourn" else trigger.intent)


def choices(app: "Console", command: str) -> list[tuple[str, str]]:
    """What may follow a command, each with a word about it."""
    if command == "theme":
        return [(each.id, each.name) for each in all_themes().values()]
    if command == "project":
        return [(each.id, each.name) for each in app.workspace.projects()]
    if command == "locality":
        return [(each, term(each)) for each in (*app.workspace.settings.all_localities, "none")]
    if command in ("accept", "decline"):
        return [("all", "")]
    if command == "review":
        return [(each, term(each)) for each in get_args(Period)]
    return []


def mentions(app: "Console", typed: str) -> list[tuple[str, str, str]]:
    from engine.cabinet.chat.mentions import completions  # not at launch

    try:
        return list(completions(app.workspace, typed))
    except EXPLAINED:  # the monitors say what is wrong with the index
        return []


def palette_entries(app: "Console") -> Iterable[SystemCommand]:
    widest = max(map(len, BY_COMMAND))
    for action in ACTIONS:
        if action.command:
            # All in the title, which is the only part that Textual searches.
            keys = "".join(f" ({key_name(key)})" for key in keys_of(action))
            title = f"/{action.command:{widest}} {tr(action.help)}{keys}"
            yield SystemCommand(title, "", partial(app.action_do, action.id))


async def explain_idle_key(app: "Console", event: events.Key) -> None:
    """No widget has taken this key. Unless a binding will, say why nothing happens."""
    if event.key in app.screen.active_bindings:
        return
    key, action = key_name(event.key), action_for("console", event.key)
    if action and action.id == "help" and not isinstance(app.screen, ModalScreen):
        await app.run_action("do('help')")
    elif action and action.topic:
        remark(app.screen, tr("{key} works on the main screen. Go back first.", key=key))
    elif event.is_printable or event.key.startswith(("ctrl+", "f")):
        remark(app.screen, tr("{key} does nothing here.", key=key))
