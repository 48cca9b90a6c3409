"""The inbox: capturing into it, and sorting it."""

from collections.abc import Callable, Iterable
from functools import partial

from engine.rules.approvals.queue import Approvals, Proposal
from engine.runs.transcript import Message
from engine.status.views.details import complaint, of_proposal
from engine.upkeep.inbox import capture as capturing
from engine.upkeep.inbox import table
from engine.upkeep.inbox.items import InboxItem, items
from engine.upkeep.kinds import ProcessInbox
from engine.workspace.errors import UserError
from engine.workspace.text import later, paragraphs, term, tr
from screens.dialogs.capture import Capture
from screens.pages.listing import Acts, Listing
from screens.widgets.rows import Row
from tui.app import Console


def capture(app: Console, text: str = "") -> None:
    if not app.view.is_running or isinstance(app.screen, Capture):
        return  # no vault has been chosen yet, or the box is open
    workspace = app.workspace

    def save(text: str) -> str:
        said = tr("Captured in {path}", path=capturing.capture(workspace, text, workspace.now()))
        return paragraphs(said, capturing.caveat(text))

    def keep(text: str) -> None:
        try:
            capturing.keep_draft(workspace, text)
        except OSError as error:
            app.tell(*complaint(error), Message("", text, "verbatim"))

    if text:
        app.change(partial(save, text))
    else:
        box = Capture(capturing.draft(workspace), save, keep)
        app.push_screen(box, lambda saved: app.say(saved) if saved else None)


def inbox_process(app: Console) -> None:
    with app.attempt():
        app.conversation.start(ProcessInbox())


def inbox(app: Console) -> None:
    workspace, queue, shown = app.workspace, Approvals(app.workspace), list[Proposal]()

    def rows() -> tuple[str, list[Row]]:
        shown[:] = table.rows(workspace)
        taken = {item.path for proposal in shown for item in table.items_of(proposal)}
        found = items(workspace, workspace.today())
        return tr("Inbox: {n}", n=len(found)), [
            *(Row(each.title, tr("proposed"), "warn", each) for each in shown),
            *(
                Row(it.title, term(it.state), "muted", it)
                for it in found
                if it.note.path not in taken
            ),
        ]

    def preview(subject: Proposal | InboxItem) -> Iterable[Message]:
        if isinstance(subject, Proposal):
            return of_proposal(workspace, subject)
        about = Message("", f"{subject.note.path} {subject.detail}", "aside")
        return about, Message("", subject.note.body, markdown=True, wikilinks=True)

    def settle(how: Callable[[Proposal], str], subject: Proposal | InboxItem) -> None:
        if isinstance(subject, Proposal):
            app.change(partial(how, subject))
        else:
            app.decline(tr("Nothing has been proposed."), tr("Type /inbox-process."))

    def accept_all(proposals: list[Proposal]) -> str:
        if not proposals:
            raise UserError(tr("Nothing has been proposed."), hint=tr("Type /inbox-process."))
        told, failures = table.accept_all(workspace, proposals)
        if failures:
            raise UserError(told, hint="\n".join(failures))
        return told

    def edit(subject: Proposal | InboxItem) -> None:
        app.edit(subject.note.path if isinstance(subject, InboxItem) else subject.edits[0].path)

    acts: Acts = {
        "approve": partial(settle, queue.accept),
        "reject": partial(settle, queue.decline),
        "approve_all": lambda _: app.change(partial(accept_all, list(shown))),
        "edit": edit,
    }
    app.push_screen(Listing(rows, preview, acts, empty=later("The inbox is empty.")))
