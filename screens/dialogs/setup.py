"""The first-run screen, and the questions that a new vault asks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Input, Select, Static

from engine.agents.providers.endpoint import LOCAL
from engine.agents.providers.local.machine import size_warning
from engine.status.setup.models import NONE, ModelChoice, ModelSource
from engine.status.setup.vaults import Owner
from engine.workspace.text import later, series, tr
from screens.dialogs.base import Choice, Dialog, TextBox, field, words
from screens.dialogs.forms import AskForText
from screens.widgets.render import clean
from screens.widgets.themed import themed
from themes import Theme


@dataclass(frozen=True)
class Answers:
    vault: str
    theme: str
    model: ModelChoice


class SetupScreen(Dialog[Answers]):
    heading = later("Set up lifeos")
    hints = (
        ("accept", later("start")),
        ("next_pane", later("next field")),
        ("down", later("choose")),
        "decline",
    )

    def __init__(
        self,
        answers: Answers,
        themes: Mapping[str, Theme],
        sources: Callable[[], Sequence[ModelSource]],
        describe: Callable[[str], str],
        folders: Callable[[str], Sequence[str]],
        error: str,
    ) -> None:
        """`sources` and `describe` are asked again when the language changes."""
        super().__init__()
        self._themes, self._list_sources = themes, sources
        self._describe, self._error, self._provider = describe, error, answers.model.provider
        self._vault = TextBox(answers.vault, completions=folders)
        self._theme = Choice([(each.name, each.id) for each in themes.values()], answers.theme)
        self._source = Choice(self._read_sources(), self._provider)
        self._model = TextBox(answers.model.model, later("empty, to pick from the provider's list"))
        self._url = TextBox(answers.model.url, "http://127.0.0.1:8080/v1")
        self._key = TextBox(answers.model.key, later("paste it here"), password=True)

    def body(self) -> ComposeResult:
        yield field(later("Vault"), self._vault)
        yield words("", "aside note", id="about-vault")
        yield field(later("Theme"), self._theme)
        yield words("", "aside note", id="about-theme")
        yield field(later("Model"), self._source)
        yield field(later("Name"), self._model)
        yield field(later("URL"), self._url)
        yield field(later("Key"), self._key)
        yield words("", "aside note", id="about-model")
        if self._error:
            yield words(self._error, "error")

    def relabel(self) -> None:
        super().relabel()
        self._source.rename(self._read_sources())
        self._explain()

    def _read_sources(self) -> list[tuple[str, str]]:
        self._sources = {source.provider: source for source in self._list_sources()}
        return [(each.label, each.provider) for each in self._sources.values()]

    @on(Input.Changed)
    @on(Select.Changed)
    def _explain(self) -> None:
        source, theme = self._sources[str(self._source.value)], self._themes[str(self._theme.value)]
        if source.provider != self._provider:
            self._provider = source.provider
            self._model.value, self._url.value, self._key.value = source.model, source.url or "", ""
        for control, shown in (
            (self._model, source.provider != NONE),
            (self._url, source.url is not None),
            (self._key, source.asks_key),
        ):
            control.query_ancestor(Horizontal).display = shown
        if theme != (app := themed(self)).look:
            if theme.language != app.look.language:
                self.query(".error").remove()  # Enter says it again, in the new language
            app.wear(theme)
        warning = size_warning(self._model.value) if source.provider == LOCAL else None
        cast = series(map(theme.title, ("router", "reviewer", "finance")))
        self._say("about-vault", self._describe(self._vault.value))
        self._say("about-theme", tr("{roles} and the rest.", roles=cast))
        self._say("about-model", warning or source.about)

    def action_accept(self) -> None:
        typed = (each.value.strip() for each in (self._model, self._url, self._key))
        model = ModelChoice(self._provider, *typed)
        self.dismiss(Answers(self._vault.value, str(self._theme.value), model))

    def _say(self, where: str, text: str) -> None:
        self.query_one(f"#{where}", Static).update(clean(text))


class OwnerQuestions(Dialog[Owner]):
    heading = later("About you")
    hints = (("accept", later("next")), ("decline", later("skip all")))

    def body(self) -> ComposeResult:
        yield words(
            tr(
                "Advice is better when it knows you. Answer any of these, or none. "
                "They go into USER.md and SOUL.md, which you can edit later."
            ),
            "aside",
        )
        for question, example in (
            (tr("What should it call you?"), ""),
            (tr("What does your life look like now?"), later("work, home, who depends on you")),
            (tr("What matters most to you?"), later("a few things, separated by commas")),
        ):
            yield words(question, "question")
            yield TextBox("", example)

    def action_accept(self) -> None:
        name, about, values = self.query(Input)
        if self.focused is values:
            self.dismiss(Owner(name.value, about.value, tuple(values.value.split(","))))
        else:
            self.focus_next()


class PrivateNotes(AskForText):
    """Gives what was typed, which may be nothing."""

    def __init__(self, lead: str, typed: str) -> None:
        super().__init__(later("Private notes"), lead, "journal, health/*", typed)

    def action_accept(self) -> None:
        self.dismiss(self._text.value.strip())
