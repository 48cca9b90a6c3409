"""A brief is all that an agent knows. Its fields are frozen, and none of them reaches the vault."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cache
from importlib.resources import files
from string import Template
from typing import ClassVar, Generic, TypeVar

from engine.agents.reply import Reply
from engine.workspace.guards.prompt import MAX_ROUNDS, Passage, Prompt
from themes import Theme
from vault.markdown import contained

R = TypeVar("R", bound=Reply)
Passages = tuple[Passage, ...]

# In a prompt, `{{their_values words}}` is said only if a passage of that label is sent.
_IF_GIVEN = re.compile(r"\{\{(\w+) (.*?)\}\}(\n(?=- |\{\{))?", re.DOTALL)


class Brief(Generic[R]):
    task: ClassVar[str]  # a file in the prompts/ folder beside the subclass
    shape: type[R]
    rounds: ClassVar[int] = MAX_ROUNDS  # of tools

    @property
    def role(self) -> str:
        """Who is billed, and whose model answers."""
        return "router"

    @property
    def speaker(self) -> str:
        """The role whose title the model takes."""
        return self.role

    @property
    def name(self) -> str:
        """Set for an agent that has a name of its own, whatever the theme."""
        return ""

    def blanks(self) -> Mapping[str, object]:
        return {}

    def shared(self) -> Iterable[Passage]:
        """What other requests will open with too. It goes first, where a provider can cache it."""
        return ()

    def passages(self) -> Iterable[Passage]:
        return ()

    def omitted(self) -> tuple[str, ...]:
        """Fields of the reply that this request has no use for."""
        return ()

    def checked(self, reply: R, sent: Sequence[Passage], today: date) -> R:
        """The reply, held against what its model was really sent."""
        return reply

    def headline(self, reply: R) -> str:
        return str(getattr(reply, "headline", "") or getattr(reply, "report", ""))

    def markdown(self, reply: R) -> str:
        return contained(getattr(reply, "report", ""))

    def prompt(self, theme: Theme, today: date) -> Prompt:
        common = _template(__package__, "common").substitute(
            tone=theme.tone, language=theme.language, today=f"{today:%A} {today}"
        )
        own = _template(type(self).__module__.rpartition(".")[0], f"prompts/{self.task}")
        passages = (*(replace(each, shared=True) for each in self.shared()), *self.passages())
        given = {each.label for each in passages if each.text.strip()}
        said = _IF_GIVEN.sub(
            lambda it: it[2] + (it[3] or "") if it[1] in given else "", own.template
        )
        task = Template(said).substitute(self.blanks()).strip()
        title = "" if self.name else f"You are the {theme.title(self.speaker)}. "
        task = f"{title}{task}\n\nReply with one JSON object that has exactly those fields."
        return Prompt(self.role, common, passages, task, self.omitted(), self.rounds)


@cache
def _template(package: str, name: str) -> Template:
    return Template(files(package).joinpath(f"{name}.md").read_text(encoding="utf-8").strip())
