"""The opening brief: what jobs and other programs have noticed since the last visit."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from engine.memory.closed_session import Part
from engine.workspace.text import one_line, tr
from engine.workspace.workspace import Workspace
from vault import amending, daily
from vault.dates import find_day
from vault.markdown import literal, prose_lines, section
from vault.notes import Note
from vault.threads.working import WORKING

ABSENCE = timedelta(hours=8)
PER_KIND = 5
LINE_CHARS = 120  # four kinds of five such lines keep within 2,400
ALERT = "Heartbeat"  # the label of its entries in the daily log
AMENDED = ("SOUL", "SELF", "USER", "MEMORY")

_DATED = re.compile(r"- \[([^\]]+)\] +(.+)")
_AMENDMENT = re.compile(r"<!-- HOMIE_AUTO_AMENDMENT:.*-->\s*- (.+)")

News = Iterator[tuple[str, Note]]


def since_last_time(workspace: Workspace, since: float | None) -> Part:
    found: list[tuple[str, Note]] = []
    if since and workspace.now() - workspace.moment(since) >= ABSENCE:
        for kind in (_alerts, _observations, _episodes, _amendments):
            found += list(kind(workspace, since))[-PER_KIND:]
    lines = dict.fromkeys(literal(one_line(text, LINE_CHARS)) for text, _ in found)
    return Part(tr("Since last time"), tuple(lines), tuple(note for _, note in found))


def _alerts(workspace: Workspace, since: float) -> News:
    then = workspace.moment(since)
    for log in daily.logs(workspace.layout, then.date()):
        for entry in daily.entries(log):
            is_new = (entry.day, entry.time) > (then.date(), f"{then:%H:%M}")
            is_alert = entry.label == ALERT or log.stem.endswith(ALERT.lower())
            if is_new and is_alert and "HEARTBEAT_OK" not in entry.text:
                yield entry.text.lstrip("- "), log


def _observations(workspace: Workspace, since: float) -> News:
    """Homie's own, and the threads that its heartbeat opened."""
    for note in _changed(workspace, since, WORKING):
        opened = [
            it for it in section(note.text, 2, "Open Threads").split("\n") if "[heartbeat]" in it
        ]
        for line in (*prose_lines(section(note.text, 2, "Heartbeat Observations")), *opened):
            item = _DATED.fullmatch(line)
            if item and (find_day(item[1]) or date.min) >= workspace.moment(since).date():
                yield item[2], note


def _episodes(workspace: Workspace, since: float) -> News:
    for note in _changed(workspace, since, *workspace.tree.files("episodes")):
        if summary := note.fields.text("summary"):
            yield summary, note


def _amendments(workspace: Workspace, since: float) -> News:
    """They carry no date, so the last in a file that has changed stands for what is new."""
    paths = (amending.path_of(workspace.layout, target) for target in AMENDED)
    for note in _changed(workspace, since, *paths):
        for text in _AMENDMENT.findall(note.text)[-1:]:
            yield tr("Latest amendment to {path}: {text}", path=note.path, text=text), note


def _changed(workspace: Workspace, since: float, *paths: str) -> Iterator[Note]:
    tree = workspace.tree
    fresh = (path for path in paths if tree.has(path) and tree.modified(path) > since)
    return filter(None, map(tree.note, fresh))
