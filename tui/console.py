"""From what the user types or presses to the action that it means."""

import asyncio
import os
from collections.abc import Iterable
from functools import partial
from importlib import import_module
from typing import Any, get_args

from msgspec.structs import replace
from textual.app import SystemCommand
from textual.screen import Screen

from engine.memory.kinds import Period
from engine.runs.transcript import Message
from engine.status.views.details import complaint
from engine.workspace.errors import EXPLAINED
from engine.workspace.settings import load_settings
from engine.workspace.text import term, tr
from engine.workspace.theming import all_themes, theme_named
from engine.workspace.workspace import Workspace
from keybindings import ACTIONS, BY_COMMAND, BY_ID, key_name, keys_of, parse_command, way_to
from screens.board import Board
from screens.composer import Composer
from screens.document import Document
from screens.rows import Rows
from themes import Theme
from themes.triggers import Trigger, trigger_in
from tui.keymap import use_keymap
from tui.manners import MannerlyApp


class Console(MannerlyApp):
    def __init__(
        self,
        workspace: Workspace | None,
        theme: Theme,
        *,
        model: str | None = None,
        demo: bool = False,
    ) -> None:
        settings = workspace.settings if workspace else load_settings()
        use_keymap(settings)
        terminal = settings.terminal
        if wish := os.environ.get("LIFEOS_ASCII"):
            terminal = replace(terminal, ascii=wish != "0")
        super().__init__(theme, terminal)
        self._first, self.launch_model, self.is_demo = workspace, model, demo
        self.view.completions.choices = self._choices

    async def on_mount(self) -> None:
        if not self._first:
            self.action_do("setup")
            return
        await self.open(self._first, place=tr("DEMO") if self.is_demo else None)
        if self.is_demo:
            from engine.cabinet import sample

            notice = tr(
                "This is a throwaway copy of an invented vault. The deliberation below is a "
                "written sample, replayed: no model is being asked."
            )
            self.tell(Message("", notice, "warning"))
            with self.attempt():
                self.conversation.start(sample.question())

    def action_do(self, name: str, argument: str = "") -> None:
        action = BY_ID[name]
        if argument and not action.argument:
            words = tr("{command} takes nothing after it.", command=action.usage)
            self.decline(words, tr("{key} brings your text back.", key=way_to("older")))
        elif name == "quit":
            self.exit()
        else:
            self._call(action.topic, name, *filter(None, [argument]))

    async def action_next_pane(self) -> None:
        # Tab overtakes the letters typed just before it, which is what it has to complete.
        typed = asyncio.Event()
        if self.view.composer.has_focus and self.view.composer.call_later(typed.set):
            await typed.wait()
        if not self.view.complete():
            self.view.step_focus(1)

    def action_previous_pane(self) -> None:
        self.view.step_focus(-1)

    def on_composer_sent(self, sent: Composer.Sent) -> None:
        try:
            self.sync()  # a question may have been asked since the last repaint
            self._heed(sent)
        except Exception:
            self.view.composer.put(sent.text)  # so that the crash keeps it as the draft
            raise

    def _heed(self, sent: Composer.Sent) -> None:
        from engine.memory.facts.cards.cues import cue_in

        if command := parse_command(sent.text):
            name, argument = command
            if sent.pasted and name == "remember":
                self._call("remembering", "confirm_pasted", argument)
            elif action := BY_COMMAND.get(name):
                self.action_do(action.id, argument)
            else:
                words = tr("There is no command /{name}.", name=name)
                keys = {"help": way_to("help"), "older": way_to("older")}
                self.decline(words, tr("{help} lists them. {older} brings it back.", **keys))
        elif not sent.pasted and (trigger := self._trigger_in(sent.text)):
            self.run_worker(self._fire(trigger), group="flows")
        elif not (sent.pasted or self.conversation.waiting) and (cue := cue_in(sent.text)):
            self._call("remembering", "heed", cue, sent.text)
        else:
            with self.attempt():
                self.conversation.say(sent.text, pasted=sent.pasted)

    def on_board_chosen(self, chosen: Board.Chosen) -> None:
        work = {"open": "read_step", "retry": "retry_step", "inspect_step": "inspect_run"}
        self._call("runs", work[chosen.action], chosen.run, chosen.step)

    def on_document_followed(self, link: Document.Followed) -> None:
        self._call("recalling", "read_cited", link.target, link.quote)

    def on_rows_chosen(self, chosen: Rows.Chosen) -> None:
        self._call("rows", "act_on", chosen.action, chosen.subject)

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        widest = max(map(len, BY_COMMAND))
        for action in ACTIONS:
            if action.command:
                # All in the title, which is the only part that Textual searches.
                keys = "".join(f" ({key_name(key)})" for key in keys_of(action))
                title = f"/{action.command:{widest}} {tr(action.help)}{keys}"
                yield SystemCommand(title, "", partial(self.action_do, action.id))

    def _call(self, module: str, function: str, *arguments: object) -> None:
        try:
            getattr(import_module(f"tui.actions.{module}"), function)(self, *arguments)
        except EXPLAINED as error:
            self.tell(*complaint(error))
        if self.view.is_running:
            self.sync()

    def _trigger_in(self, text: str) -> Trigger | None:
        # While a question is waiting, "done" is its answer.
        if self.conversation.waiting:
            return None
        among = list(all_themes().values())
        return trigger_in(text, self.look, among, chosen=self.theme_is_chosen)

    async def _fire(self, trigger: Trigger) -> None:
        from tui.actions.general import offer_themes

        if trigger.selects:
            self.switch_theme(theme_named(trigger.selects))
        elif trigger.offers:
            await offer_themes(self, trigger.offers)
        if trigger.intent != "switch_theme":
            self.action_do("close" if trigger.intent == "adjourn" else trigger.intent)

    def _choices(self, command: str) -> list[tuple[str, str]]:
        """What may follow a command, each with a word about it."""
        if command == "theme":
            return [(each.id, each.name) for each in all_themes().values()]
        if command == "project":
            return [(each.id, each.name) for each in self.workspace.projects()]
        if command == "locality":
            return [
                (each, term(each)) for each in (*self.workspace.settings.all_localities, "none")
            ]
        if command == "review":
            return [(each, term(each)) for each in get_args(Period)]
        return []
