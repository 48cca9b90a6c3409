"""The four monitors."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from rich.cells import cell_len

from engine.runs.state import Run, Step
from engine.status.monitors import Glance, Monitors, Problem
from engine.workspace.text import counted, later, term, tr
from engine.workspace.threads import Thread, Threads, timing
from keybindings import way_to
from screens.widgets.render import Colour
from screens.widgets.rows import Row, Rows

SHORT_STATUS = 11  # cells
LATE_SHOWN = 5  # the most recent
MOST_SHOWN = 200
TALLEST = 8  # rows that earn a pane more of the column


class Monitor(Rows):
    FOCUS_ON_CLICK = False  # or the next letters typed would act on a row

    def __init__(self, title: str, empty: str, *actions: str, id: str) -> None:
        super().__init__(*actions, id=id)
        self._title, self._empty = title, empty
        self._count, self._note, self._stale = "", "", False

    def relabel(self) -> None:
        title = f"{tr(self._title)} {self._count}".strip()
        self.label(title, tr("stale") if self._stale else self._note)

    def report(
        self, rows: Sequence[Row], count: int, *, is_whole: bool = True, note: str = ""
    ) -> None:
        """Unless it `is_whole`, there may be more, and so no all-clear is given."""
        self._count, self._stale = f"{count}{'' if is_whole else '+'}", False
        self._note = note
        self.relabel()
        self.styles.height = f"{2 + max(1, min(len(rows), TALLEST))}fr"
        self.show(rows, self._empty if is_whole else later("Reading…"))

    def report_error(self, reason: str) -> None:
        """Rows that may no longer be true are not left standing."""
        self._count, self._stale = "?", True
        self.relabel()
        self.show((), reason, "bad")


def bar(done: int, total: int, width: int) -> str:
    """Drawn in half cells. The weight of the line tells it, so it needs no colour."""
    full, half = divmod(2 * width * done // total if total else 0, 2)
    return ("━" * full + "╸" * half).ljust(width, "┈")


def job_rows(monitors: Monitors, running: Mapping[str, Step]) -> Iterator[Row]:
    """Jobs that never ran share a row: a new vault has a dozen, and none of them is late."""
    unrun = []
    for status in monitors.due + [each for each in monitors.jobs if not each.due]:
        if step := running.get(status.job.name):
            note = bar(*step.progress, 6) if step.progress else term("running")
            yield Row(term(status.job.name), note, "accent", status)
        elif status.state == "never":
            unrun.append(status)
        elif status.due:
            colour: Colour = "bad" if status.state == "failed" else "warn"
            yield Row(term(status.job.name), status.words, colour, status)
    if unrun:
        yield Row(counted(len(unrun), "job"), unrun[0].words, "muted", tuple(unrun))


@dataclass(frozen=True)
class MoreThreads:
    """The subject of a row that stands for many. `query` finds them in the full list."""

    query: str = ""


def thread_rows(monitors: Monitors) -> Iterator[Row]:
    today = monitors.today
    if problems := tuple(monitors.problems):
        files = counted(len({each.path for each in problems}), "file")
        yield Row(tr("{files} not fully read", files=files), "!", "warn", problems)

    def place(thread: Thread) -> tuple[int, date]:
        if (day := thread.day) and day <= today:
            return (0, thread.due) if thread.due and thread.due < today else (1, today)
        return 2 if thread.status == "in-progress" else 3, day or thread.start or date.max

    threads = sorted(monitors.threads, key=place)
    late = sum(bool(each.due and each.due < today) for each in threads)
    # Years of forgotten tasks would bury today's.
    folded = late - LATE_SHOWN if late > LATE_SHOWN + 1 else 0
    for n, thread in enumerate(threads[folded : folded + MOST_SHOWN], start=folded + 1):
        age, due = timing(thread, today)
        state = term(thread.state)
        # There is room for one fact, and a free-text status is not the one.
        note = due or (f"{state} {age}" if cell_len(state) <= SHORT_STATUS else age).strip()
        yield Row(thread.title, note, _urgency(thread, today), thread)
        if folded and n == late:
            older = MoreThreads(f"before:{today}")
            yield Row(tr("{n} more overdue", n=f"{folded:,}"), "", "warn", older)
    if rest := monitors.found.later_count + len(threads[folded + MOST_SHOWN :]):
        words = counted(rest, "other task") if threads else counted(rest, "open task")
        yield Row(words, way_to("working"), "muted", MoreThreads())


def working_rows(found: Threads, today: date) -> list[Row]:
    """Every thread, open ones first, with the numbers that commands take."""
    return [
        Row(
            f"{'✓' * thread.resolved}{number}. {thread.title}",
            " · ".join(filter(None, (_kind(thread), *timing(thread, today)))),
            _urgency(thread, today),
            thread,
        )
        for threads in (found.near + found.later, found.resolved)
        for number, thread in enumerate(threads, start=1)
    ]


def _kind(thread: Thread) -> str:
    """For a task that is simply to do, its note says more."""
    name = thread.path.rpartition("/")[2][:-3]
    return name if thread.status == "todo" and thread.is_checkbox else term(thread.state)


def _urgency(thread: Thread, today: date) -> Colour:
    return "warn" if thread.due and thread.due <= today and not thread.resolved else "muted"


def convoy_rows(
    runs: Sequence[Run], convoys: Sequence[Glance] = (), problems: Sequence[Problem] = ()
) -> Iterator[Row]:
    """Open ones first. What blocks a convoy is on a row of its own, where there is room for it."""
    if problems:
        yield Row(tr("Convoys not read"), "!", "bad", tuple(problems))
    listed: list[Run | Glance] = [*convoys, *runs]
    for each in sorted(listed, key=lambda it: not it.is_open):
        yield glance_row(each)
        if isinstance(each, Glance) and each.is_open and each.blocker:
            yield Row(f"└ {each.blocker}", "", "warn", each)


def glance_row(work: Run | Glance) -> Row:
    counts = f"{work.done}/{work.total}"
    if work.status in ("running", "active"):
        is_blocked = isinstance(work, Glance) and work.blocker
        note = f"{bar(work.done, work.total, 4)} {counts}" if len(counts) < 8 else counts
        return Row(work.title, note, "warn" if is_blocked else "accent", work)
    colours: dict[str, Colour] = {"completed": "muted", "cancelled": "muted", "failed": "bad"}
    words = term("done" if work.status == "completed" else work.status)
    note = f"{words} {counts}" if work.status == "paused" else words
    return Row(work.title, note, colours.get(work.status, "warn"), work)


def violation_rows(monitors: Monitors) -> Iterator[Row]:
    for each in monitors.open_violations:
        grave = each.severity.lower() in ("p0", "critical", "high")
        yield Row(each.summary, monitors.age(each), "bad" if grave else "warn", each)
