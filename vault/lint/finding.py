"""One thing that a check found."""

from dataclasses import dataclass
from typing import Literal, get_args

Level = Literal["error", "warning", "info"]
LEVELS: tuple[Level, ...] = get_args(Level)


@dataclass(frozen=True, slots=True)
class LintFinding:
    check: str
    level: Level
    path: str
    detail: str
