"""F1: the everyday commands on one screen, and all the rest as they are searched for."""

from collections.abc import Callable

from engine.workspace.text import later, tr
from keybindings import ACTIONS, BY_ID, HEADINGS, Action, key_name, keys_of
from keybindings.table import EVERYDAY
from screens.pages.listing import Listing
from screens.widgets.rows import Row

_FIRST = (*EVERYDAY[:-2], "interrupt", "new_line", "next_pane", "pane_keys", "quit")


class Help(Listing):
    AT_FIRST = len(_FIRST)

    def __init__(self, run: Callable[[Action], object], query: str = "") -> None:
        super().__init__(
            _rows,
            None,
            {("open", later("run")): run},
            empty="",
            query=query,
            sift=_by_any_name,
            example=later("search every key and command"),
            filtering=True,
        )


def _rows() -> tuple[str, list[Row]]:
    actions = dict.fromkeys([*map(BY_ID.__getitem__, _FIRST), *ACTIONS])
    return tr("Keys and commands"), [Row(tr(it.help), _ways(it), "accent", it) for it in actions]


def _ways(action: Action) -> str:
    keys = " ".join(map(key_name, keys_of(action)))
    if action.command:
        return f"/{action.command} {keys}".strip()
    return keys if action.scope == "console" else f"{tr(HEADINGS[action.scope])}: {keys}"


def _by_any_name(typed: str) -> Callable[[Row], bool]:
    def fits(row: Row) -> bool:
        action = row.subject
        assert isinstance(action, Action)
        names = (row.label, row.note, tr(HEADINGS.get(action.topic, "")), *keys_of(action))
        text = " /".join((*names, *action.aliases)).casefold()
        return all(word in text for word in typed.casefold().split())

    return fits
