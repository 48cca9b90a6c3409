"""A confidence over time, in block characters."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import date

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
