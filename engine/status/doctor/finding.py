"""What a check says."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from engine.workspace.errors import explain
from engine.workspace.text import series, tr

Level = Literal["red", "yellow", "green"]
LEVELS: tuple[Level, ...] = get_args(Level)
EXAMPLES = 3


class CheckVerdict(NamedTuple):
    level: Level
    detail: str
    fix: str


@dataclass(frozen=True, slots=True)
class CheckFinding:
    check: str
    level: Level
    detail: str
    fix: str  # empty if it is green


def green(detail: str) -> CheckVerdict:
    return CheckVerdict("green", detail, "")


def yellow(detail: str, fix: str) -> CheckVerdict:
    return CheckVerdict("yellow", detail, fix)


def red(detail: str, fix: str) -> CheckVerdict:
    return CheckVerdict("red", detail, fix)


def graded(
    amount: float, yellow_over: float, red_over: float, detail: str, fix: str
) -> CheckVerdict:
    if amount <= yellow_over:
        return green(detail)
    return CheckVerdict("red" if amount > red_over else "yellow", detail, fix)


def guarded(name: str, check: Callable[[], Iterable[CheckVerdict]]) -> list[CheckFinding]:
    """A check that cannot be made is red, and stops no other."""
    verdicts: list[CheckVerdict] = []
    try:
        verdicts.extend(check())
    except Exception as error:
        verdicts.append(red(*explain(error)))
    return [CheckFinding(name, *verdict) for verdict in verdicts]


def some_of(items: Sequence[str]) -> str:
    shown, more = series(items[:EXAMPLES]), len(items) - EXAMPLES
    return tr("{items} and {n} more", items=shown, n=more) if more > 0 else shown
