"""Asking for a remark on an outcome."""

from engine.workspace.text import later
from screens.forms import Question


class Remark(Question):
    """It may be left empty, which is not the same as backing out."""

    hints = (("accept", later("record")), "decline")

    def __init__(self, lead: str) -> None:
        super().__init__(later("Remark"), lead, later("what happened, if you care to say"))

    def action_accept(self) -> None:
        self.dismiss(self._text.value)
