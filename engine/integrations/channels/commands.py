"""What a message asks for, and the commands that need no model."""

import re
from dataclasses import dataclass
from itertools import islice

from engine.integrations.channels.records import IncomingMessage, OutgoingReply, PendingDelivery
from engine.integrations.channels.redaction import sanitized
from engine.integrations.channels.services import Service
from engine.rules.approvals.drafts import redact
from engine.rules.approvals.queue import Approvals
from engine.status import monitors
from engine.upkeep.inbox.capture import TITLE_CHARS, capture, caveat
from engine.workspace.text import later, one_line, paragraphs, term, tr
from engine.workspace.threads import most_pressing
from engine.workspace.workspace import Workspace
from vault.markdown import callout, contained

LISTED = 15  # rows under one heading

HELP = {
    "capture": later("Put the text after it in the inbox"),
    "decide": later("Deliberate on the question after it, with scores"),
    "remind": later("Set a reminder, such as: on Friday at 9 to ring the bank"),
    "status": later("Say what needs attention"),
    "approvals": later("List what waits for your approval"),
    "new": later("Begin a new conversation"),
}
# Telegram's menu adds @bot, and its tappable commands join their argument with _.
_COMMAND = re.compile(r"(?s)[/!／！]([A-Za-z]+)(?:@\w+)?(?:[_\s]\s*(.*))?")


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    text: str = ""

    @property
    def is_a_turn(self) -> bool:
        """Turns wait for each other, so that each knows the one before. Nothing else waits."""
        return self.name in ("ask", "decide", "new")


def command_in(heard: IncomingMessage) -> Command:
    found = _COMMAND.fullmatch(text := heard.text.strip())
    command = Command(found[1].lower(), found[2] or "") if found else Command("ask", text)
    if heard.forwarded:
        # Whoever wrote it must not be able to command, nor be taken by a model for the owner.
        return Command("capture", command.text if command.name == "capture" else text)
    return command if text else Command("help")


def help_for(service: Service) -> OutgoingReply:
    return OutgoingReply(
        paragraphs(
            tr("Write to ask your cabinet. What you forward goes to the inbox."),
            "\n".join(
                tr("{label}: {value}", label=service.command(name), value=tr(about))
                for name, about in HELP.items()
            ),
        )
    )


def captured(workspace: Workspace, delivery: PendingDelivery, text: str) -> OutgoingReply:
    """The reply does not name the note, as the inbox may be private."""
    heard = delivery.heard
    if heard.forwarded:
        # It becomes the title, so it keeps no markup.
        opening = one_line(re.sub(r"[^\w,.?'’-]+", " ", redact(heard.forwarded)), TITLE_CHARS)
        quote = callout("quote", tr("Somebody else's words"), contained(heard.forwarded))
        text = paragraphs(text or tr("Forwarded: {words}", words=opening), quote)
    sent = workspace.moment(heard.sent)
    is_there = delivery.tries > 1 and any(
        f"/{sent:%Y-%m-%d-%H%M}-" in note.path and one_line(redact(text)) in one_line(note.text)
        for note in workspace.tree.notes(workspace.layout.inbox())
    )
    if not is_there:
        capture(workspace, text, sent)
    said = tr("Captured, as somebody else's words.") if heard.forwarded else tr("Captured.")
    return OutgoingReply(f"{said} {caveat(text)}".strip())


def status(workspace: Workspace) -> OutgoingReply:
    """Convoys, violations and problems are only counted: nothing says which notes they quote."""
    found, runs = monitors.status(workspace)
    convoys, unread = monitors.read_convoys(workspace)
    hidden = workspace.privacy.hides_file
    late = [each for each in found.due if each.state != "never"]
    jobs = [it for it in late if not (it.job.note and hidden(it.job.note))][:LISTED]
    threads = list(
        islice(
            (it for it in most_pressing(found.threads, found.today) if not hidden(it.path)), LISTED
        )
    )
    going = sum(each.is_open for each in convoys) + sum(run.is_open for run in runs)
    problems = len(found.problems) + len(unread)
    counts = [
        tr("Convoys: {n} open", n=going),
        tr("Violations: {n}", n=len(found.open_violations)),
        tr("Approvals: {n}", n=len(Approvals(workspace))),
        *([tr("Not fully read: {problem}", problem=problems)] if problems else []),
    ]
    text = paragraphs(
        listing(
            tr("Overdue jobs: {n}", n=len(late)),
            [f"{each.job.name} ({each.words})" for each in jobs],
            len(late),
        ),
        listing(
            tr("Open threads: {n}", n=found.open_count),
            [f"{each.title} ({term(each.state)})" for each in threads],
            found.open_count,
        ),
        "\n".join(counts),
    )
    sources = [
        *(each.path for each in threads),
        *(p for it in jobs for p in filter(None, [it.job.note])),
    ]
    return OutgoingReply(text, tuple(dict.fromkeys(sources)))


def listing(heading: str, rows: list[str], total: int) -> str:
    rest = [tr("{n} more in the console", n=total - len(rows))] if total > len(rows) else []
    return "\n".join([heading, *(f"• {row}" for row in [*map(sanitized, rows), *rest])])
