"""A theme changes names, tone, language and colours, never behaviour. Each is one TOML file."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

_HERE = Path(__file__).parent  # importlib.resources would cost the recall hook 10 ms

DEFAULT_THEME = "en-csuite"

BUILT_IN = (
    *("en-roman", "en-usgov", "en-csuite"),
    *("zh-classical", "zh-gov", "zh-corp"),
    *("ja-meiji", "ja-kasumigaseki", "ja-corp"),
)

ROLES = (
    *("router", "planner", "reviewer", "dispatcher"),
    *("people", "finance", "growth", "execution", "governance", "infra"),
    *("council", "auditor", "advisor", "retrospective", "archiver", "strategist"),
)
TITLED = (*ROLES, "report")

Intent = Literal["start", "review", "adjourn", "quick", "debate", "update", "switch_theme"]


class Palette(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    background: str
    surface: str
    text: str
    muted: str
    border: str
    accent: str
    good: str
    warn: str
    bad: str


class Wording(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    strings: dict[str, str] = {}  # phrases, by their English
    terms: dict[str, str] = {}  # stored values, such as statuses

    @property
    def translations(self) -> dict[str, str]:
        return self.strings | {f"term:{word}": shown for word, shown in self.terms.items()}


class Theme(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    id: str
    language: str
    name: str
    tone: str
    roles: dict[str, str]
    palette: Palette
    # For the scoreboard, where a long title would crowd out the score.
    short_roles: dict[str, str] = {}
    triggers: dict[Intent, list[str]] = {}
    strings: dict[str, str] = {}
    terms: dict[str, str] = {}

    @property
    def translations(self) -> Mapping[str, str]:
        """The interface's strings, by their English: its language's, under the theme's own."""
        return wording(self.language).translations | Wording(self.strings, self.terms).translations

    def title(self, role: str) -> str:
        """What this theme calls a role. A job has no title but its name."""
        return self.roles.get(role, role)

    def short_title(self, role: str) -> str:
        return self.short_roles.get(role) or self.title(role)


@cache
def themes() -> dict[str, Theme]:
    """The built-in ones. `engine.workspace.theming` adds the user's."""
    return {name: built_in(name) for name in BUILT_IN}


@cache
def built_in(name: str) -> Theme:
    return msgspec.toml.decode((_HERE / f"{name}.toml").read_bytes(), type=Theme)


@cache
def wording(language: str) -> Wording:
    """Empty for English, and for any language that has no file in `strings/`."""
    name = "-".join(re.findall(r"\w+", language.lower()))
    for source in (_HERE / "strings").iterdir():
        if source.name == f"{name}.toml":
            return msgspec.toml.decode(source.read_bytes(), type=Wording)
    return Wording()
