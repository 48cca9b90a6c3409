"""The approvals queue."""

from functools import partial

from engine.rules.approvals.queue import Approvals, Proposal
from engine.status.views.details import of_problems, of_proposal
from engine.workspace.text import later, term, tr
from screens.pages.listing import Listing
from screens.widgets.rows import Row
from tui.app import Console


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
