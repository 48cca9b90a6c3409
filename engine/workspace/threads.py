"""Adding, resolving and reopening threads, in whichever file the vault keeps them."""

from datetime import date

from engine.workspace.errors import UsageError
from engine.workspace.text import counted, later, one_line, printable, term, tr
from engine.workspace.workspace import Workspace
from vault.threads.base import Thread, ThreadKind
from vault.threads.decisions import ReviewThreads
from vault.writer import Writer

__all__ = ["Thread", "ThreadKind", "add", "checked", "listed", "numbered", "timing", "toggle"]

MAX_THREAD_CHARS = 1000


def listed(workspace: Workspace, *, resolved: bool = False) -> list[Thread]:
    workspace.tree.check()
    found = workspace.layout.threads(workspace.today())
    return [each for each in found if isinstance(each, Thread) and each.resolved == resolved]


def numbered(workspace: Workspace, number: str, *, resolved: bool = False) -> Thread:
    """The thread with this number, counting from 1 in its list."""
    threads = listed(workspace, resolved=resolved)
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
        hint=tr("`{command}` and /working show their numbers.", command=command),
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
    workspace: Workspace, text: str, kind: ThreadKind = "thread", *, writer: Writer | None = None
) -> str:
    """Returns what happened, in a sentence."""
    line = checked(workspace, text, kind)
    path, holder = workspace.layout.thread_list()
    label = tr("Add {kind}: {title}", kind=term(kind), title=one_line(line, 60))
    return (writer or workspace.writer(label=label)).edit(
        path,
        lambda document: holder.add(document, line, kind, workspace.now()),
        template=holder.template,
    )


def awaits_outcome(thread: Thread) -> bool:
    return isinstance(thread.holder, ReviewThreads) and not thread.resolved


def toggle(workspace: Workspace, thread: Thread) -> str:
    """Resolve an open thread, or reopen a resolved one."""
    if thread.resolved:
        label, done = later("Reopen: {title}"), later("Reopened: {title}")
    elif awaits_outcome(thread):
        label = later("Resolve: {title}")
        done = later("Skipped “{title}”. `lifeos-tui decisions outcome` records how it went.")
    else:
        label, done = later("Resolve: {title}"), later("Resolved: {title}")
    workspace.writer(label=tr(label, title=one_line(thread.title, 60))).edit(
        thread.path, lambda document: thread.holder.toggle(document, thread, workspace.now())
    )
    return tr(done, title=thread.title)


def timing(thread: Thread, today: date) -> tuple[str, str]:
    """Its age and its due date, in a few letters each. Either may be empty."""
    age = tr("{n}d", n=max(0, (today - thread.opened).days)) if thread.opened else ""
    if not thread.due or thread.resolved:
        return age, ""
    days = (thread.due - today).days
    if days < 0:
        return age, tr("{n}d late", n=-days)
    return age, tr("due in {n}d", n=days) if days else tr("due today")
