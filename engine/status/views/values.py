"""A value, and the latest dream, as the console and the command line show them."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from datetime import date

from engine.memory.dream.journal import Dream
from engine.memory.soul.health import SoulHealth, ValueStatus
from engine.runs.transcript import Message
from engine.workspace.text import tr
from vault.markdown import bullets
from vault.soul import HEADINGS

WIDTH = 44
HEIGHT = 5

_BLOCKS = " ▁▂▃▄▅▆▇█"


def chart(course: Sequence[tuple[date, float]]) -> str:
    """Always from 0 to 1, so that two charts can be compared and a small move looks small."""
    days = [day.toordinal() for day, _ in course]
    # The moves of one day share it out between them, or only the last would be drawn.
    times = [day + (index - days.index(day)) / days.count(day) for index, day in enumerate(days)]
    span = days[-1] + 1 - times[0]
    ends = (times[0] + span * (column + 0.5) / WIDTH for column in range(WIDTH))
    levels = [course[bisect_right(times, end) - 1][1] for end in ends]
    levels[0], levels[-1] = course[0][1], course[-1][1]
    eighths = [round(level * HEIGHT * 8) for level in levels]
    rows = (
        f"{(row + 1) / HEIGHT:.1f}┤"
        + "".join(_BLOCKS[min(max(each - row * 8, 0), 8)] for each in eighths)
        for row in reversed(range(HEIGHT))
    )
    first, last = str(course[0][0]), str(course[-1][0])
    return "\n".join([*map(str.rstrip, rows), f"    {first}{last.rjust(WIDTH - len(first))}"])


MAX_MARKS = 20


def of_value(standing: ValueStatus, course: Sequence[tuple[date, float]]) -> Iterator[Message]:
    dimension = standing.dimension
    yield Message(f"{dimension.name}: {standing.summary}", chart(course), "verbatim")
    prose = {
        tr("What IS"): dimension.what_is,
        tr("What SHOULD BE"): dimension.should_be or f"*{tr('Yours to write.')}*",
        tr("Gap"): dimension.gap,
    }
    titles = (
        tr("Evidence: {n}", n=dimension.evidence_count),
        tr("Challenges: {n}", n=dimension.challenges),
    )
    for side, title in zip(HEADINGS, titles, strict=True):
        marks = [each for each in reversed(dimension.marks) if each.side == side][:MAX_MARKS]
        prose[title] = bullets(f"{each.day} {each.text}" for each in marks)
    for title, text in prose.items():
        if text:
            yield Message(title, text, markdown=True, wikilinks=True)


def of_health(health: SoulHealth) -> Iterator[Message]:
    """What concerns no one row."""
    if health.problem:
        yield Message("", health.problem, "warning")
    for name in health.removed:
        yield Message(name, tr("removed"), "aside")


def of_dream(dream: Dream) -> Iterator[Message]:
    yield Message("", dream.note.body.strip(), markdown=True, wikilinks=True)
