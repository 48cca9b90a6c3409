"""Sync in words: for the header, the briefing and whoever asked for it."""

import time
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from engine.memory.closed_session import FAILED, Part
from engine.upkeep.sync.answers import answers_folder
from engine.upkeep.sync.marks import MARKS
from engine.upkeep.sync.status import TargetStatus, standings
from engine.upkeep.sync.targets import strays
from engine.workspace.errors import EXPLAINED, explain
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace
from vault.markdown import literal

MINUTE, HOUR, DAY = 60, 3600, 86400


class GaugeReading(NamedTuple):
    words: str
    failing: bool = False


class Gauge:
    """The header's reading. It may be asked at every heartbeat, and runs git once a minute."""

    def __init__(self, workspace: Workspace) -> None:
        self._files = MARKS.path(workspace.state), answers_folder(workspace)
        self._standings = lru_cache(maxsize=1)(lambda *_: standings(workspace))

    def read(self) -> GaugeReading:
        now = time.time()
        try:
            marked = tuple(each.stat().st_mtime_ns for each in self._files if each.exists())
            return reading(self._standings(marked, now // MINUTE), now)
        except EXPLAINED:
            return GaugeReading(tr("sync unknown"), failing=True)  # the briefing says why


def reading(found: Sequence[TargetStatus], now: float) -> GaugeReading:
    """The target that is worst off speaks for all."""
    if not found:
        return GaugeReading("")
    ahead, behind = max(it.ahead or 0 for it in found), max(it.behind or 0 for it in found)
    arrows = f"↑{ahead} " * bool(ahead) + f"↓{behind} " * bool(behind)
    if since := [each.failure.since for each in found if each.failure]:
        return GaugeReading(
            arrows + tr("sync failing {age}", age=_age(now - min(since))), failing=True
        )
    if any(each.waiting for each in found):
        return GaugeReading(arrows + tr("sync waiting"))
    if not (oldest := min(each.last_success or 0 for each in found)):
        return GaugeReading(arrows + tr("not synced"))
    return GaugeReading(arrows + tr("synced {age}", age=_age(now - oldest)))


def briefing(workspace: Workspace) -> Part:
    """A failure is told at every launch until a sync succeeds."""
    try:
        lines = [described(workspace, each) for each in standings(workspace) if each.failure]
        lines += filter(None, [strays(workspace)])
    except EXPLAINED as error:
        lines = [" ".join(explain(error))]
    return Part(tr("Sync"), tuple(f"{FAILED} {literal(line)}" for line in lines))


def described(workspace: Workspace, standing: TargetStatus) -> str:
    def when(moment: float) -> str:
        return f"{workspace.moment(moment):%Y-%m-%d %H:%M}"

    if failure := standing.failure:
        words = tr("failing since {when}.", when=when(failure.since))
        words = f"{words} {failure.reason} {failure.hint}"
    elif standing.waiting:
        words = standing.waiting
    elif standing.last_success:
        words = tr("last synced {when}", when=when(standing.last_success))
    else:
        words = tr("not synced")
    if standing.ahead or standing.behind:
        apart = tr("{ahead} ahead, {behind} behind", ahead=standing.ahead, behind=standing.behind)
        words = f"({apart}) {words}"
    return tr("{label}: {value}", label=standing.target, value=words)


def _age(seconds: float) -> str:
    if seconds >= DAY:
        return tr("{n}d", n=int(seconds // DAY))
    if seconds >= HOUR:
        return tr("{n}h", n=int(seconds // HOUR))
    return tr("{n}m", n=max(0, int(seconds // MINUTE)))
