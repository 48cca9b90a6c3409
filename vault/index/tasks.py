"""The checkbox tasks of a whole vault. A launch reads them, so this loads none of the search."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from unicodedata import normalize

from vault.conflicts import original_of
from vault.conventions import is_in_templates
from vault.index.database import is_whole
from vault.notes import Problem
from vault.own_folder import META
from vault.patterns import lazy
from vault.threads.base import Thread
from vault.threads.checkboxes import CLOSED, Checkboxes, TaskLine
from vault.tree import Tree

WEEK = timedelta(days=7)

# Checklists for a model, copies of other notes, and other people's text.
_NOBODYS = lazy(
    rf"HEARTBEAT\.md|(?:.*/)?(?:SKILL\.md|logseq/(?:bak|version-files)/|daily/import-)"
    rf"|{META}/(?:eval-history|runtime|outbox|raw|snapshots|skills|jobs|_archive|inbox/archive)/"
)


def may_hold_tasks(tree: Tree, path: str) -> bool:
    return not (_NOBODYS.match(tree.usual(path)) or original_of(path) or is_in_templates(path))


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
    holder: Checkboxes
    today: date
    todays_note: str
    templates: Sequence[str]  # the beginnings of their paths
    taken: frozenset[tuple[str, int]]  # lines that a thread file has listed already

    def read(self, db: sqlite3.Connection, *, everything: bool = False) -> IndexedTasks:
        found, statuses = IndexedTasks(is_whole=is_whole(db)), self.holder.statuses
        shut = [symbol for symbol, status in statuses.items() if status in ("", *CLOSED)]
        counts = """(:required = '' OR instr(text, :required)) AND file NOT IN (
            SELECT files.id FROM json_each(:templates) CROSS JOIN files
            WHERE files.path >= value AND files.path < value || char(0x10FFFF))"""
        is_open = "symbol NOT IN (SELECT value FROM json_each(:shut))"
        # A day to spare, for a time in another zone. `_is_near` has the last word.
        may_be_near = """(due BETWEEN '0' AND :soon OR scheduled BETWEEN '0' AND :soon
            OR start BETWEEN :yesterday AND :soon OR unclear != '' OR symbol != ' '
            OR instr(text, '⏰') OR instr(text, 'reminder::')
            OR file IN (SELECT files.id FROM json_each(:whole) JOIN files ON files.path = value))"""
        spellings = (normalize(form, it) for it in self.templates for form in ("NFC", "NFD"))
        values = {
            "required": self.holder.required,
            "templates": json.dumps([*spellings]),
            "shut": json.dumps(shut),
            "soon": str(self.today + WEEK + timedelta(2)),
            "yesterday": str(self.today - timedelta(1)),
            "whole": json.dumps([self.todays_note, *{path for path, _ in self.taken}]),
        }

        def tasks(condition: str) -> Iterator[tuple[str, float, TaskLine]]:
            sql = f"""SELECT path, modified, tasks.* FROM tasks CROSS JOIN files ON id = file
                      WHERE {condition} AND {counts}"""
            for row in db.execute(sql, values):
                if (row[0], row[3]) not in self.taken:
                    yield row[0], row[1], TaskLine._make(row[3:])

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
                for path, modified, task in tasks(f"NOT ({is_open})")
                if statuses[task.symbol]
            )
            found.closed = [self.holder.thread(*it[1:]) for it in sorted(ended, reverse=True)]
        else:
            sql = f"SELECT count(*) FROM tasks WHERE {is_open} AND {counts} AND NOT {may_be_near}"
            found.later_count += db.execute(sql, values).fetchone()[0]
            found.later = []
        return found

    def _is_near(self, thread: Thread) -> bool:
        soon, day, start = self.today + WEEK, thread.day, thread.start
        if thread.status == "in-progress" or (start and self.today <= start <= soon):
            return True
        if thread.reminder and thread.reminder.date() <= soon:
            return True
        return day <= soon if day else thread.path == self.todays_note


_RANKS = {"highest": 0, "high": 1, "medium": 2, "low": 4, "lowest": 5}


def urgency(thread: Thread) -> tuple[date, int, str, int]:
    day = thread.day or thread.start or date.max
    return day, _RANKS.get(thread.priority, 3), thread.path, thread.lines.start
