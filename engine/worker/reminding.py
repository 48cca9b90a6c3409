"""Sending the reminders, tripwires and briefing that have fallen due. No model is asked."""

from collections.abc import Iterator
from contextlib import ExitStack
from datetime import datetime

from engine.integrations.channels import commands, outreach
from engine.integrations.channels.records import OutgoingReply
from engine.integrations.channels.redaction import sanitized, without_private_names
from engine.rules import enforcer
from engine.upkeep.reminders import fallen_due
from engine.upkeep.reminders.claims import Claims
from engine.upkeep.scheduling import alerts
from engine.upkeep.scheduling.status import folder
from engine.workspace import threads
from engine.workspace.errors import UserError
from engine.workspace.folders import made_private
from engine.workspace.guards.entries import withheld_lines
from engine.workspace.text import paragraphs, tr
from engine.workspace.threads import Thread
from engine.workspace.workspace import Workspace
from vault.history import digest
from vault.locks import locked


def send_due(workspace: Workspace) -> int:
    """Returns how many went. One that could not is tried again by the next run."""
    settings, claims, now = workspace.settings, Claims(workspace), workspace.now()
    if not (settings.reminders.send and (alerts.are_on() or settings.channels.any)):
        return 0
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(made_private(folder(workspace)) / "reminding", 0))
        except TimeoutError:
            return 0
        if settings.reminders.is_quiet(now.time()):
            return 0
        due = dict(_due(workspace, now))
        left = won = claims.win(due)
        try:
            for key in filter(won.__contains__, due):
                _send(workspace, key, due[key])
                claims.mark([key], "sent")
                left = left - {key}
        finally:
            claims.mark(left, None)
            if won:
                claims.publish()
        return len(won)


def _due(workspace: Workspace, now: datetime) -> Iterator[tuple[str, Thread | None]]:
    """Each under a name that every machine gives it. None is the briefing."""

    def key(*facts: object) -> str:
        return digest(" ".join(map(str, facts)).encode())[:16]

    found = threads.current(workspace)
    tripped = [it for it in found.resolved if it.status == "happened"]
    for each in sorted(fallen_due(found.near + tripped, now), key=lambda it: str(it.reminder)):
        yield key(each.title, each.reminder, each.resolved), each
    if (at := workspace.settings.reminders.briefing_at) and now.time() >= at:
        yield key("briefing", now.date()), None


def _send(workspace: Workspace, key: str, thread: Thread | None) -> None:
    notice = _of_thread(workspace, thread) if thread else _briefing(workspace)
    try:
        enforcer.clear(workspace, notice.text, actor=alerts.ACTOR)
    except enforcer.CrossedError:
        notice = _wordless(thread)
    if outreach.tell(workspace, key, notice):
        return
    if not alerts.are_on():
        raise UserError(
            tr("A reminder is due, and no channel could take it."),
            hint=tr(
                "Keep `lifeos-tui channels run` going and write to the bot, or turn alerts on."
            ),
        )
    alerts.send(workspace, notice.text, notice.sources)


def _of_thread(workspace: Workspace, thread: Thread) -> OutgoingReply:
    privacy, note = workspace.privacy, workspace.tree.note(thread.path)
    lines = note.text.split("\n")[thread.lines.start : thread.lines.stop] if note else []
    if not note or privacy.hides_file(thread.path) or withheld_lines(note, privacy) & {*lines}:
        return _wordless(thread)
    # An address in it is masked, since a reminder that waited for approval would come too late.
    title = sanitized(without_private_names(workspace, thread.title))
    return OutgoingReply(threads.announcement(thread, title), (thread.path,))


def _wordless(thread: Thread | None) -> OutgoingReply:
    when = f" ({thread.reminder:%Y-%m-%d %H:%M})" if thread else ""
    return OutgoingReply(tr("Something private is due. The console shows it.") + when)


def _briefing(workspace: Workspace) -> OutgoingReply:
    status = commands.status(workspace)
    text = paragraphs(tr("Briefing, {day}", day=workspace.today()), status.text)
    return OutgoingReply(without_private_names(workspace, text), status.sources)
