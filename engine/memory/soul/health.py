"""How each value stands. It reads files and nothing else."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from engine.memory.closed_session import Part
from engine.workspace.errors import UsageError
from engine.workspace.text import series, term, tr
from engine.workspace.workspace import Workspace
from vault import soul
from vault.fields import as_word
from vault.markdown import literal
from vault.notes import Note
from vault.soul import CORE, EMERGING, SOUL, Dimension, snapshots
from vault.soul.snapshots import ConfidencePoint
from vault.tree import Tree

TREND = 0.05
DORMANT_DAYS = 30
CONFLICT_RUN = 3
ARROWS = {"up": "↗", "down": "↘", "steady": "→"}


@dataclass(frozen=True, slots=True)
class ValueStatus:
    dimension: Dimension
    before: float | None
    is_new: bool
    idle_days: int | None

    @property
    def trend(self) -> str:
        change = 0 if self.before is None else round(self.dimension.confidence - self.before, 6)
        return "up" if change > TREND else "down" if change < -TREND else "steady"

    @property
    def flags(self) -> dict[str, str]:
        """What needs attention, most pressing first: each name, with its words."""
        now, last = self.dimension.confidence, self.dimension.marks[-CONFLICT_RUN:]
        before, flags = now if self.before is None else self.before, {}
        if [each.side for each in last] == ["challenge"] * CONFLICT_RUN:
            flags["conflict"] = tr("in conflict: its last {n} decisions go against it", n=len(last))
        if before >= CORE > now:
            flags["left-core"] = tr("no longer core")
        if now >= CORE > before:
            flags["became-core"] = tr("newly core")
        if self.is_new:
            flags["new"] = tr("new")
        if (self.idle_days or 0) > DORMANT_DAYS:
            flags["dormant"] = tr("dormant: not confirmed for {n} days", n=self.idle_days)
        return flags

    @property
    def figure(self) -> str:
        return f"{self.dimension.confidence:g} {ARROWS[self.trend]}"

    @property
    def summary(self) -> str:
        return series((term(self.dimension.tier), self.figure, *self.flags.values()))


@dataclass(frozen=True, slots=True)
class SoulHealth:
    note: Note | None = None  # None where the vault keeps no SOUL of its owner's
    standings: tuple[ValueStatus, ...] = ()
    removed: tuple[str, ...] = ()
    problem: str | None = None

    def find(self, name: str) -> ValueStatus:
        """By its name, or by a part that no other name has."""
        names = {as_word(each.dimension.name): each for each in self.standings}
        partly = [each for known, each in names.items() if as_word(name) in known]
        if found := names.get(as_word(name)) or (partly[0] if len(partly) == 1 else None):
            return found
        known = series(each.dimension.name for each in self.standings) or tr("none")
        raise UsageError(
            tr("There is no dimension {name!r}.", name=name),
            hint=tr("This vault's dimensions: {names}.", names=known),
        )


def read(workspace: Workspace, today: date | None = None) -> SoulHealth:
    if "soul" not in workspace.layout.keeps or not (note := workspace.tree.note(SOUL)):
        return SoulHealth()
    today, held, problem = today or workspace.today(), soul.dimensions(note), soul.fault(note)
    before = _baseline(workspace.tree, held)
    names = {as_word(each.name) for each in held}
    return SoulHealth(
        note,
        tuple(_standing(each, before, today) for each in held),
        () if problem else tuple(each.name for name, each in before.items() if name not in names),
        problem and tr("{path} cannot be read in full: {problem}.", path=SOUL, problem=problem),
    )


def briefing(workspace: Workspace, today: date | None = None) -> Part:
    health = read(workspace, today)
    ranked = sorted(health.standings, key=lambda it: ("conflict" not in it.flags, not it.flags))
    lines = (
        *([f"⚠ {literal(health.problem)}"] if health.problem else []),
        *(f"{literal(each.dimension.name)}: {each.summary}" for each in ranked),
        *(f"{literal(name)}: {tr('removed')}" for name in health.removed),
    )
    return Part("SOUL", lines, (health.note,) if health.note else ())


def idle_days(dimension: Dimension, today: date) -> int | None:
    since = dimension.last_validated or dimension.fields.day("created")
    return (today - since).days if since else None


def courses(
    workspace: Workspace, health: SoulHealth, today: date
) -> dict[str, list[tuple[date, float]]]:
    """Each dimension's confidence over time, oldest first, with a point for each change."""
    recorded = snapshots.history(workspace.tree)
    held = (each.dimension for each in health.standings)
    return {each.name: list(_course(each, recorded, today)) for each in held}


def _course(
    dimension: Dimension, recorded: Sequence[ConfidencePoint], today: date
) -> Iterator[tuple[date, float]]:
    points = [(mark.day, value) for mark in dimension.marks for value in mark.move or ()]
    # A snapshot from a day with marks could have been taken before them, or between two.
    marked, name = {day for day, _ in points}, as_word(dimension.name)
    own = (each for each in recorded if as_word(each.name) == name and each.day not in marked)
    points += [(each.day, each.confidence) for each in own]
    points = points or [(dimension.last_validated or today, dimension.confidence)]
    last = None
    for point in sorted(points, key=lambda point: point[0]):
        if point[0] <= today and (not last or point[1] != last[1]):
            yield (last := point)
    if last != (today, dimension.confidence):
        yield today, dimension.confidence


def _baseline(tree: Tree, held: Sequence[Dimension]) -> dict[str, ConfidencePoint]:
    """The last snapshot, or the one before it if nothing has changed since.

    A close takes its snapshot after its marks, so against that alone no decision would show.
    """
    now = {as_word(each.name): each.confidence for each in held if each.confidence >= EMERGING}
    points: dict[str, ConfidencePoint] = {}
    for snapshot in reversed(latest := snapshots.snapshots(tree)[-2:]):
        points = {as_word(each.name): each for each in snapshot.points(tree)}
        if {name: each.confidence for name, each in points.items()} != now:
            return points
    if len(latest) == 1:  # the first close of all: its marks say what came before
        for each in held:
            moves = [mark.move for mark in each.marks if mark.move]
            if moves and (point := points.get(as_word(each.name))):
                points[as_word(each.name)] = point._replace(confidence=moves[0][0])
    return points


def _standing(
    dimension: Dimension, before: Mapping[str, ConfidencePoint], today: date
) -> ValueStatus:
    idle = idle_days(dimension, today)
    if point := before.get(as_word(dimension.name)):
        return ValueStatus(dimension, point.confidence, False, idle)
    taken = max((each.day for each in before.values()), default=date.max)
    # Snapshots leave out the faintest dimensions, so absence alone does not make one new.
    created = dimension.fields.day("created") or taken
    is_new = bool(before) and created >= taken and dimension.confidence >= EMERGING
    return ValueStatus(dimension, None, is_new, idle)
