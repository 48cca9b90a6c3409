"""The approvals queue."""

import asyncio
import threading
from collections.abc import Callable
from functools import partial

from engine.rules.approvals.queue import Approvals, Proposal
from engine.status.views.details import of_problems, of_proposal
from engine.workspace.searching import catch_up
from engine.workspace.text import later, term, tr
from screens.pages.listing import Listing
from screens.widgets.keys import remark
from screens.widgets.rows import Row
from tui.app import Console
from tui.flows import flow


def approvals(app: Console) -> None:
    queue, preview = Approvals(app.workspace), partial(of_proposal, app.workspace)

    def rows() -> tuple[str, list[Row]]:
        waiting, _ = queue.read()
        return tr("Waiting for you: {n}", n=len(waiting)), list(map(row, waiting))

    def row(proposal: Proposal) -> Row:
        return Row(proposal.title, term(app.look.short_title(proposal.source)), "muted", proposal)

    acts = {
        "approve": lambda proposal: app.change(partial(queue.accept, proposal)),
        "reject": lambda proposal: app.change(partial(queue.decline, proposal)),
        "defer": lambda proposal: app.change(partial(queue.defer, proposal)),
        "override": lambda proposal: app.change(partial(queue.override, proposal)),
        "open": lambda proposal: app.read(proposal.title, preview(proposal)),
    }
    listing = Listing(rows, preview, acts, empty=later("Nothing is waiting for you."))
    app.push_screen(listing)
    if problems := queue.read()[1]:
        app.call_after_refresh(listing.tell, list(of_problems(problems)))


def accept_proposed(app: Console, which: str = "") -> None:
    _settle(app, Approvals.accept, which)


def decline_proposed(app: Console, which: str = "") -> None:
    _settle(app, Approvals.decline, which)


accept_first, decline_first = accept_proposed, decline_proposed
accept_every = partial(accept_proposed, which="all")

_ONE_AT_A_TIME = threading.Lock()


@flow
async def _settle(app: Console, answer: Callable[[Approvals, Proposal], str], which: str) -> None:
    """Only those whose diff is in the chat. One that fails does not hold up the others."""
    conversation, queue = app.conversation, Approvals(app.workspace)
    views = conversation.proposals
    shown = [it for it in conversation.proposed if it in views.diffs and it not in views.settling]
    if which.strip() not in ("", "all"):
        app.decline(tr("{text!r} is not one of the choices.", text=which))
        return
    if not shown:
        remark(app.screen, tr("Nothing in this chat waits for your yes."))
        return

    def settle(id_: str) -> str:
        with _ONE_AT_A_TIME:
            said = answer(queue, queue.find(id_))
            catch_up(app.workspace)
        return said

    views.settling.update(chosen := shown if which else shown[:1])
    for id_ in chosen:
        try:
            with app.attempt():
                app.say(await asyncio.to_thread(settle, id_))
        finally:
            views.settling.discard(id_)
    app.reread()
