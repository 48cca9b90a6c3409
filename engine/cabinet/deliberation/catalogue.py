"""The six domains with their divisions, and the scenarios."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Literal

import msgspec
from msgspec import Struct

from engine.runs.stages import Domain
from vault.index.words import terms

ScenarioId = Literal[
    "career_change",
    "investment",
    "relocation",
    "annual_goals",
    "startup_or_product",
    "major_purchase",
    "relationship",
    "periodic_review",
    "health",
    "learning",
    "time_and_energy",
    "family_decision",
    "other",
]


class Portfolio(Struct, frozen=True):
    remit: str
    divisions: dict[str, str]
    cap: str | None = None  # the circumstance in which the score is capped
    disclaimer: str | None = None


class Scenario(Struct, frozen=True):
    category: str
    domains: tuple[Domain, ...]
    probes: tuple[str, ...]


class _Catalogue(Struct, frozen=True):
    domains: dict[Domain, Portfolio]
    scenarios: dict[ScenarioId, Scenario]


_source = files(__package__).joinpath("catalogue.toml").read_bytes()
_catalogue = msgspec.toml.decode(_source, type=_Catalogue)

PORTFOLIOS = _catalogue.domains
SCENARIOS = _catalogue.scenarios


@cache
def standing_searches() -> tuple[list[str], dict[Domain, list[str]]]:
    """The words that matter to every domain, and each domain's own."""
    found = tomllib.loads(files(__package__).joinpath("searches.toml").read_text(encoding="utf-8"))
    own = {
        domain: [it for name in each.divisions for it in terms(found[domain][name], limit=None)]
        for domain, each in PORTFOLIOS.items()
    }
    return terms(found["stakes"], limit=None), own
