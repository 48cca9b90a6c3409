"""Listing, adding, resolving and moving threads, in whichever file the vault keeps them."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from engine.workspace.errors import UsageError, explain
from engine.workspace.folders import made_private
from engine.workspace.text import counted, later, one_line, printable, term, tr
from engine.workspace.workspace import Workspace
from vault import obsidian
from vault.conventions import template_places
from vault.daily_notes import daily_notes
from vault.dates import day_meant
from vault.errors import VaultError
from vault.fields import as_word
from vault.index import database
from vault.index.tasks import WEEK, IndexedTasks, TaskQuery
from vault.notes import Note, Problem
from vault.threads.base import Thread, ThreadKind
from vault.threads.checkboxes import Checkboxes
from vault.threads.decisions import ReviewThreads
from vault.threads.markers import Marked
from vault.threads.tripwires import TripwireThreads
from vault.threads.working import Working
from vault.writer import Writer

__all__ = ["Thread", "ThreadKind"]

MAX_THREAD_CHARS = 1000
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


@dataclass(frozen=True)
class Threads:
    near: list[Thread]  # those of thread files, then the checkbox tasks that are pressing
    later: list[Thread]  # the other open tasks, if everything was asked for
    later_count: int
    resolved: list[Thread]
    problems: list[Problem]
    is_whole: bool  # false while there are notes that have not been read for tasks


def read(workspace: Workspace, *, everything: bool = False) -> Threads:
    """Checkbox tasks are as the index has them, so this does not wait for it."""
    workspace.tree.check()
    found = list(workspace.layout.threads(workspace.today(), workspace.settings.zone))
    own = [each for each in found if isinstance(each, Thread)]
    problems = [each for each in found if isinstance(each, Problem)]
    try:
        query = _query(workspace, own, problems)
        with database.opened(made_private(workspace.cache)) as db:
            tasks = query.read(db, everything=everything)
    except database.DamagedError:  # the next refresh builds it again
        tasks = IndexedTasks()
    except (VaultError, OSError) as error:
        tasks = IndexedTasks(problems=[Problem(tr("Tasks"), " ".join(explain(error)))])
    return Threads(
        [each for each in own if not each.resolved] + tasks.near,
        tasks.later,
        tasks.later_count,
        [each for each in own if each.resolved] + tasks.closed,
        problems + tasks.problems,
        tasks.is_whole,
    )


def checkboxes(workspace: Workspace) -> Checkboxes:
    return Checkboxes(obsidian.task_settings(workspace.tree), workspace.settings.zone)


def _query(workspace: Workspace, own: list[Thread], problems: list[Problem]) -> TaskQuery:
    tree, today = workspace.tree, workspace.today()
    taken = frozenset((it.path, it.lines.start) for it in own if isinstance(it.holder, Working))
    try:
        todays = daily_notes(tree).path(today)
        return TaskQuery(checkboxes(workspace), today, todays, template_places(tree), taken)
    except VaultError as error:
        problems.append(Problem(".obsidian", " ".join(explain(error))))
        return TaskQuery(Checkboxes(zone=workspace.settings.zone), today, "", (), taken)


def current(workspace: Workspace, *, everything: bool = False) -> Threads:
    """After indexing what has changed, for as long as somebody can wait."""
    from engine.workspace.searching import catch_up  # not at launch

    with suppress(VaultError):  # `read` says what is wrong with the index
        catch_up(workspace)
    return read(workspace, everything=everything)


def listed(workspace: Workspace, *, resolved: bool = False) -> list[Thread]:
    found = current(workspace, everything=resolved)
    return found.resolved if resolved else found.near


def open_in(workspace: Workspace, note: Note) -> list[Thread]:
    """Those of one note, as `note` has it."""
    holders = (
        it
        for other, it in workspace.layout.thread_sources(workspace.settings.zone)
        if other and other.path == note.path
    )
    found: dict[int, Thread] = {}
    for holder in (checkboxes(workspace), *holders):
        found |= {it.lines.start: it for it in holder.read(note) if isinstance(it, Thread)}
    return [it for it in found.values() if not it.resolved]


def most_pressing(threads: list[Thread], today: date) -> list[Thread]:
    """For a list that will be cut short: today's first, and what is long overdue last."""

    def distance(thread: Thread) -> int:
        return abs((thread.day - today).days) if thread.day else WEEK.days

    return sorted(threads, key=distance)


def numbered(workspace: Workspace, number: str, *, resolved: bool = False) -> Thread:
    """The thread with this number, counting from 1 in its list."""
    found = current(workspace, everything=True)
    threads = found.resolved if resolved else found.near + found.later
    if number in map(str, range(1, len(threads) + 1)):
        return threads[int(number) - 1]
    missing = (
        later("There is no resolved thread {number}, of {threads} listed.")
        if resolved
        else later("There is no open thread {number}, of {threads} listed.")
    )
    command = "lifeos-tui threads list" + " --resolved" * resolved
    raise UsageError(
        tr(missing, number=repr(number), threads=counted(len(threads), "thread")),
        hint=tr("`{command}` and /threads show their numbers.", command=command),
    )


def checked(workspace: Workspace, text: str, kind: ThreadKind = "thread") -> str:
    """`text` as the line that would be added."""
    # An opening comment mark would hide the rest of the file.
    line = workspace.layout.conformed(one_line(printable(text))).replace("<!--", "<! --")
    if not 0 < len(line) <= MAX_THREAD_CHARS:
        raise UsageError(
            tr(
                "A {kind} is one line, of 1 to {limit} characters.",
                kind=term(kind),
                limit=f"{MAX_THREAD_CHARS:,}",
            ),
            hint=tr("Put anything longer in a note, and link to it."),
        )
    return line


def add(
    workspace: Workspace,
    text: str,
    kind: ThreadKind = "thread",
    due: str = "",
    *,
    writer: Writer | None = None,
) -> str:
    """Returns what happened, in a sentence. `due` is as it was typed."""
    line, day = checked(workspace, text, kind), day_named(workspace, due) if due else None
    line = Marked(line).moved(day).text if day else line
    path, holder = workspace.layout.thread_list()
    label = tr("Add {kind}: {title}", kind=term(kind), title=one_line(line, 60))
    said = (writer or workspace.writer(label=label)).edit(
        path,
        lambda document: holder.add(document, line, kind, workspace.now()),
        template=holder.template,
    )
    return (
        f"{said} ({_spoken(day)})"
        if day and said.startswith(tr("Added: {title}", title=""))
        else said
    )


def add_task(
    workspace: Workspace, path: str, text: str, due: str = "", after: int | None = None
) -> str:
    """A checkbox in any note: beside the task on the line `after`, or else at its end."""
    line, day = checked(workspace, text), day_named(workspace, due) if due else None
    label = tr("Add {kind}: {title}", kind=term("thread"), title=one_line(line, 60))
    holder = checkboxes(workspace)
    workspace.writer(label=label).edit(path, lambda it: holder.add(it, line, day, after))
    return tr("Added: {title}", title=line) + (f" ({_spoken(day)})" if day else "")


def day_named(workspace: Workspace, words: str) -> date | None:
    """None for "none"."""
    if as_word(words) in ("none", "never", "no-date", as_word(tr("none"))):
        return None
    try:
        return day_meant(words, workspace.today(), workspace.settings.zone)
    except VaultError as error:
        raise UsageError(str(error), hint=error.hint) from None


def reschedule(
    workspace: Workspace, thread: Thread, when: str, *, writer: Writer | None = None
) -> str:
    day, holder = day_named(workspace, when), thread.holder
    label = tr("Reschedule: {title}", title=one_line(thread.title, 60))
    (writer or workspace.writer(label=label)).edit(
        thread.path,
        lambda it: holder.reschedule(it, holder.current(it, thread), day, workspace.now()),
    )
    return tr("{title}: {day}", title=thread.title, day=_spoken(day) if day else tr("no date"))


def _spoken(day: date) -> str:
    return tr("due {day}", day=with_weekday(day))


def with_weekday(day: date) -> str:
    """So that a misread "fri" is seen at once."""
    return f"{term(WEEKDAYS[day.weekday()])} {day}"


def awaits_outcome(thread: Thread) -> bool:
    return isinstance(thread.holder, ReviewThreads) and not thread.resolved


def is_tripwire(thread: Thread) -> bool:
    return isinstance(thread.holder, TripwireThreads)


def announcement(thread: Thread, title: str) -> str:
    """For one whose time has come."""
    if not is_tripwire(thread):
        return tr("Reminder: {title}", title=title)
    if thread.resolved:
        return tr("By your budget, a tripwire has been hit: {title}", title=title)
    return tr(
        "A tripwire is due. Did it happen? “{title}” /tripwires takes your answer.", title=title
    )


def toggle(workspace: Workspace, thread: Thread, *, writer: Writer | None = None) -> str:
    """Resolve an open thread, or reopen a resolved one."""
    if thread.resolved:
        label, done = later("Reopen: {title}"), later("Reopened: {title}")
    elif is_tripwire(thread):
        label = later("Resolve: {title}")
        done = later("Skipped “{title}”. `lifeos-tui decisions tripwires` takes an answer.")
    elif awaits_outcome(thread):
        label = later("Resolve: {title}")
        done = later("Skipped “{title}”. `lifeos-tui decisions outcome` records how it went.")
    else:
        label, done = later("Resolve: {title}"), later("Resolved: {title}")
    change = thread.holder.reopen if thread.resolved else thread.holder.resolve
    more = (writer or workspace.writer(label=tr(label, title=one_line(thread.title, 60)))).edit(
        thread.path, lambda it: change(it, thread.holder.current(it, thread), workspace.now())
    )
    said = tr(done, title=thread.title)
    return f"{tr('{sentence}.', sentence=said.rstrip('.。'))} {more}" if more else said


def timing(thread: Thread, today: date) -> tuple[str, str]:
    """Its age and its due date, in a few letters each. Either may be empty."""
    age = tr("{n}d", n=max(0, (today - thread.opened).days)) if thread.opened else ""
    if thread.resolved or not thread.due:
        waits = not thread.resolved and thread.start and (thread.start - today).days
        return age, tr("starts in {n}d", n=waits) if waits and waits > 0 else ""
    days = (thread.due - today).days
    if thread.scheduled and thread.scheduled <= today < thread.due:
        return age, tr("scheduled")
    if days < 0:
        return age, tr("{n}d late", n=-days)
    if thread.reminder and thread.reminder.date() == today and not is_tripwire(thread):
        return age, tr("at {time}", time=f"{thread.reminder:%H:%M}")
    return age, tr("due in {n}d", n=days) if days else tr("due today")
