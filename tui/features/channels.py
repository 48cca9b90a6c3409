"""How the chat channels stand."""

from engine.integrations.channels.overview import ChannelOverview, Condition, described, overviews
from engine.workspace.text import later, term, tr
from screens.pages.listing import Listing
from screens.widgets.render import Colour
from screens.widgets.rows import Row
from tui.app import Console

REFRESH = 2  # seconds; another process does the serving, and changes nothing in the vault

_COLOURS: dict[Condition, Colour] = {
    "listening": "good",
    "connecting": "warn",
    "incomplete": "warn",
    "failed": "bad",
}


def channels(app: Console) -> None:
    def rows() -> tuple[str, list[Row]]:
        return tr("Channels"), [
            Row(each.title, term(each.state), _COLOURS.get(each.state, "muted"), each)
            for each in overviews(app.workspace)
        ]

    def read(it: ChannelOverview) -> None:
        app.read(it.title, described(it))

    listing = Listing(rows, described, {"open": read}, empty=later("No channel is set up."))
    app.push_screen(listing)
    listing.set_interval(REFRESH, listing.reload)
