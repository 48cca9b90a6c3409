"""What the agent has come to believe, and what it has added to its identity files."""

from functools import partial

from engine.rules.amendments import Amendment, read, roll_back
from engine.status.views import beliefs as desk
from engine.status.views.beliefs import of_amendment
from engine.status.views.details import of_problems
from engine.workspace.text import counted, later, series, term, tr
from screens.pages.listing import Listing
from screens.widgets.render import Colour
from screens.widgets.rows import Row
from tui.app import Console


def beliefs(app: Console) -> None:
    workspace = app.workspace

    def rows() -> tuple[str, list[Row]]:
        live = [each for each in desk.listed(workspace) if each.status not in desk.PAST]
        held = sum(each.kind == "belief" for each in live)
        title = tr(
            "{beliefs}, {facts} staged",
            beliefs=counted(held, "belief"),
            facts=counted(len(live) - held, "fact"),
        )
        return title, list(map(row, live))

    def row(shown: desk.BeliefRow) -> Row:
        word = shown.type if shown.kind == "belief" else shown.status
        colour: Colour = "warn" if word == "inferred" else "muted"
        return Row(shown.text, f"{term(word)} {shown.confidence:.2f}", colour, shown)

    acts = {
        ("approve", later("confirm")): lambda shown: app.change(
            partial(desk.confirm, workspace, shown)
        ),
        ("reject", later("drop")): lambda shown: app.change(partial(desk.drop, workspace, shown)),
        "open": lambda shown: app.read(tr("Beliefs"), desk.of_shown(shown)),
    }
    empty = later("Nothing yet. They grow from what you say about yourself.")
    app.push_screen(Listing(rows, desk.of_shown, acts, empty=empty))


def amendments(app: Console) -> None:
    workspace, preview = app.workspace, partial(of_amendment, app.workspace)

    def rows() -> tuple[str, list[Row]]:
        found, problems = read(workspace)
        if problems:
            app.call_from_thread(
                listing.call_after_refresh, listing.tell, list(of_problems(problems))
            )
        return tr("Amendments"), list(map(row, found))

    def row(each: Amendment) -> Row:
        note = series((each.path, term(each.state)))
        return Row(each.text, note, "warn" if each.waits else "muted", each)

    acts = {
        ("undo_change", later("roll back")): lambda each: app.change(
            partial(roll_back, workspace, each.id)
        ),
        "open": lambda each: app.read(tr("Amendments"), preview(each)),
    }
    listing = Listing(rows, preview, acts, empty=later("No amendment has been proposed yet."))
    app.push_screen(listing)
