"""A value, and the latest dream, as the console and the command line show them."""

from collections.abc import Iterator, Sequence
from datetime import date

from engine.memory.dream.journal import Dream
from engine.memory.soul.chart import chart
from engine.memory.soul.health import Health, Standing
from engine.runs.transcript import Message
from engine.workspace.text import tr
from vault.markdown import bullets
from vault.soul import HEADINGS

MAX_MARKS = 20


def of_value(standing: Standing, course: Sequence[tuple[date, float]]) -> Iterator[Message]:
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


def of_health(health: Health) -> Iterator[Message]:
    """What concerns no one row."""
    if health.problem:
        yield Message("", health.problem, "warning")
    for name in health.removed:
        yield Message(name, tr("removed"), "aside")


def of_dream(dream: Dream) -> Iterator[Message]:
    yield Message("", dream.note.body.strip(), markdown=True, wikilinks=True)
