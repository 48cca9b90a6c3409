"""`soul` and `dream`."""

import sys
from collections.abc import Sequence
from datetime import date

import click

from engine.memory.dream import journal
from engine.memory.soul import health
from engine.memory.soul.health import ValueStatus
from engine.status.views.values import of_dream, of_health, of_value
from engine.workspace.text import tr
from tui import output
from tui.options import Options, json_option


@click.command()
@click.argument("name", nargs=-1)
@json_option
@click.pass_obj
def soul(options: Options, name: tuple[str, ...], json: bool) -> None:
    """Exits 1 if SOUL.md cannot be read in full."""
    workspace = options.workspace()
    now = health.read(workspace, today := workspace.today())
    courses = health.courses(workspace, now, today)
    chosen = now.find(" ".join(name)) if name else None
    if json:
        rows = {
            each.dimension.name: _as_json(each, courses[each.dimension.name])
            for each in now.standings
        }
        output.as_json(rows[chosen.dimension.name] if chosen else list(rows.values()))
    elif chosen:
        shown = of_value(chosen, courses[chosen.dimension.name])
        output.data("\n\n".join(map(output.spoken, shown)))
    elif now.standings:
        output.columns((each.dimension.name, each.summary) for each in now.standings)
    elif not now.problem:
        output.aside(tr("This vault holds no values of yours."))
    for remark in of_health(now):
        output.aside(output.spoken(remark))
    sys.exit(int(bool(now.problem)))


@click.command()
@json_option
@click.pass_obj
def dream(options: Options, json: bool) -> None:
    latest = next(iter(journal.recent(options.workspace())), None)
    if json:
        output.as_json(
            latest
            and {
                "path": latest.note.path,
                "time": latest.at.isoformat(timespec="seconds"),
                "stages": latest.note.fields.items("stages"),
                "triggers": latest.hits,
                "text": latest.note.body.strip(),
            }
        )
    elif latest:
        output.data("\n\n".join([latest.title, *map(output.spoken, of_dream(latest))]))
    else:
        output.aside(tr("There has been no dream yet."))


def _as_json(standing: ValueStatus, course: Sequence[tuple[date, float]]) -> dict[str, object]:
    dimension = standing.dimension
    return {
        "name": dimension.name,
        "confidence": dimension.confidence,
        "tier": dimension.tier,
        "trend": standing.trend,
        "flags": list(standing.flags),
        "evidence_count": dimension.evidence_count,
        "challenges": dimension.challenges,
        "last_validated": dimension.last_validated,
        "what_is": dimension.what_is,
        "should_be": dimension.should_be,
        "marks": [
            {"date": each.day, "effect": each.side, "text": each.text} for each in dimension.marks
        ],
        "history": [{"date": day, "confidence": confidence} for day, confidence in course],
    }
