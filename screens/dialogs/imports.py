"""What an import would bring in, over the filters that decide it."""

import re

from textual.app import ComposeResult

from engine.memory.imports.preview import Choices, Preview, day_typed
from engine.workspace.errors import UserError, explain
from engine.workspace.text import later, tr
from keybindings import way_to
from screens.dialogs.base import Choice, Dialog, TextBox, field, words


class ImportForm(Dialog[Choices]):
    heading = later("Import")
    hints = (("accept", later("go ahead")), "decline")

    def __init__(self, preview: Preview, choices: Choices) -> None:
        super().__init__()
        self._preview, self._error = preview, words("", "error")
        self._since = TextBox(str(choices.since or ""), later("YYYY-MM-DD, or empty for all"))
        self._until = TextBox(str(choices.until or ""), later("YYYY-MM-DD, or empty for all"))
        self._exclude = TextBox(", ".join(choices.exclude), later("words, with commas between"))
        self._private = Choice([(tr("no"), False), (tr("yes"), True)], choices.private)
        self._error.display = False

    def body(self) -> ComposeResult:
        yield words("\n".join(self._preview.facts()))
        yield from (words(line, "error") for line in self._preview.warnings())
        again = tr("Change any of these, and {key} shows the preview again.", key=way_to("accept"))
        yield words(again, "aside question")
        yield field(later("Since"), self._since)
        yield field(later("Until"), self._until)
        yield field(later("Exclude"), self._exclude)
        yield field(later("Private"), self._private)
        yield self._error

    def action_accept(self) -> None:
        exclude = (word.strip() for word in re.split("[,，、]", self._exclude.value))
        try:
            choices = Choices(
                since=day_typed(self._since.value),
                until=day_typed(self._until.value),
                exclude=tuple(filter(None, exclude)),
                private=self._private.value is True,
            )
        except UserError as error:
            self._error.update(" ".join(explain(error)))
            self._error.display = True
        else:
            self.dismiss(choices)
