"""The checkbox tasks of a whole vault. A launch reads them, so this loads none of the search."""

import json
import re
import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache

from vault.conflicts import original_of
from vault.index.database import is_whole
from vault.notes import Problem
from vault.own_folder import META
from vault.threads.base import Thread
from vault.threads.checkboxes import CLOSED, Checkboxes, TaskLine
from vault.tree import Tree

WEEK = timedelta(days=7)

# Checklists for a model, copies of other notes, and other people's text.
_NOBODYS = re.compile(
    rf"HEARTBEAT\.md|(?:.*/)?(?:SKILL\.md|logseq/(?:bak|version-files)/|daily/import-)"
    rf"|{META}/(?:eval-history|runtime|outbox|raw|snapshots|skills|jobs|_archive|inbox/archive)/"
)


@dataclass
class IndexedTasks:
    near: list[Thread] = field(default_factory=list)  # late, under way, or due within a week
    later: list[Thread] = field(default_factory=list)  # only if they were asked for
    later_count: int = 0
    closed: list[Thread] = field(default_factory=list)  # likewise; the latest first
    problems: list[Problem] = field(default_factory=list)
    is_whole: bool = False


@dataclass(frozen=True)
class TaskQuery:
    tree: Tree
    holder: Checkboxes
    today: date
    todays_note: str
    is_template: Callable[[str], bool]
    taken: frozenset[tuple[str, int]]  # lines that a thread file has listed already

    def read(self, db: sqlite3.Connection, *, everything: bool = False) -> IndexedTasks:
        found, statuses = IndexedTasks(is_whole=is_whole(db)), self.holder.statuses
        shut = [symbol for symbol, status in statuses.items() if status in ("", *CLOSED)]
        is_open = "instr(text, :required) AND symbol NOT IN (SELECT value FROM json_each(:shut))"
        # A day to spare, for a time in another zone. `_is_near` has the last word.
        may_be_near = """(due BETWEEN '0' AND :soon OR scheduled BETWEEN '0' AND :soon
            OR start BETWEEN :yesterday AND :soon OR unclear != '' OR symbol != ' '
            OR path IN (SELECT value FROM json_each(:whole)))"""
        values = {
            "required": self.holder.required,
            "shut": json.dumps(shut),
            "soon": str(self.today + WEEK + timedelta(2)),
            "yesterday": str(self.today - timedelta(1)),
            "whole": json.dumps([self.todays_note, *{path for path, _ in self.taken}]),
        }
        counts = cache(
            lambda path: (
                not (
                    _NOBODYS.match(self.tree.usual(path))
                    or original_of(path)
                    or self.is_template(path)
                )
            )
        )

        def tasks(condition: str) -> Iterator[tuple[str, float, TaskLine]]:
            sql = "SELECT path, modified, tasks.* FROM tasks JOIN files ON id = file WHERE "
            for path, modified, _, *row in db.execute(sql + condition, values):
                if counts(path) and (path, row[0]) not in self.taken:
                    yield path, modified, TaskLine(*row)

        for path, _, task in tasks(is_open if everything else f"{is_open} AND {may_be_near}"):
            thread = self.holder.thread(path, task)
            (found.near if self._is_near(thread) else found.later).append(thread)
            if task.unclear:
                found.problems.append(self.holder.problem(path, task))
        found.near.sort(key=urgency)
        found.later.sort(key=urgency)
        found.later_count = len(found.later)
        if everything:
            ended = (
                (task.completion[:10] or str(date.fromtimestamp(modified)), path, task)  # noqa: DTZ012
                for path, modified, task in tasks(f"instr(text, :required) AND NOT ({is_open})")
                if statuses[task.symbol]
            )
            found.closed = [self.holder.thread(*it[1:]) for it in sorted(ended, reverse=True)]
        else:
            sql = f"""SELECT path, count(*) FROM tasks JOIN files ON id = file
                      WHERE {is_open} AND NOT {may_be_near} GROUP BY file"""
            found.later_count += sum(n for path, n in db.execute(sql, values) if counts(path))
            found.later = []
        return found

    def _is_near(self, thread: Thread) -> bool:
        soon, day, start = self.today + WEEK, thread.day, thread.start
        if thread.status == "in-progress" or (start and self.today <= start <= soon):
            return True
        return day <= soon if day else thread.path == self.todays_note


_RANKS = {"highest": 0, "high": 1, "medium": 2, "low": 4, "lowest": 5}


def urgency(thread: Thread) -> tuple[date, int, str, int]:
    day = thread.day or thread.start or date.max
    return day, _RANKS.get(thread.priority, 3), thread.path, thread.lines.start
