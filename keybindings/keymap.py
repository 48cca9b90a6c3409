"""The user's own keys, checked against the action table."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from itertools import combinations

from keybindings.names import ARRIVING, PRINTABLE, key_written
from keybindings.table import ACTIONS, Action

Keymap = dict[str, tuple[str, ...]]  # by action id

PRESETS: dict[str, Keymap] = {
    "default": {},
    "vim": {
        "page_up": ("ctrl+u", "pageup"),
        "page_down": ("ctrl+d", "pagedown"),
        "scroll_home": ("g", "home"),
        "scroll_end": ("G", "end"),
        "previous_page": ("h", "left"),
        "next_page": ("l", "right"),
        "faster": ("l", "right"),
        "leave": ("escape", "q"),
        "close_browser": ("escape", "q"),
    },
}

# The scopes and single actions whose keys are live at the same time.
_EVERYWHERE = {"app", "next_pane", "previous_pane", "help"}
_PLACES = (
    {"console", "input", "proposal"},
    {"console", "list", "text", "row"},
    {"console", "list", "text", "board"},
    {"list", "text", "map"},
    {"list", "text", "convoy"},
    {"list", "text", "browser"},
    {"text", "reader"},
    {"text", "replay"},
    {"input", "decline"},
    {"dialog", "page_up", "page_down"},
)
# By action, how many of its keys it cannot do without.
_SPARE = {"scroll_up": 1, "scroll_down": 1, "previous_row": 2, "next_row": 2, "filter": 0}
_SPARE |= dict.fromkeys(("accept_first", "accept_every", "decline_first", "unfold"), 0)
_SPARE |= dict.fromkeys(("undo_last", "pane_keys", "interrupt", "forget"), 0)
_WHILE_TYPING = ("app", "console", "input", "proposal", "dialog")
_TYPING = PRINTABLE | {"backspace", "delete", "left", "right", "home", "end"}
# A dialog is given only the keys that its fields have no use for.
_IN_FIELDS = {"up", "down", *(f"ctrl+{letter}" for letter in "adekuvwx")}


class KeymapError(Exception):
    def __init__(self, message: str, *, hint: str) -> None:
        super().__init__(message)
        self.hint = hint


def checked(wishes: Mapping[str, str | Sequence[str]], tr: Callable[..., str]) -> Keymap:
    """What `wishes` change. They are keys by action id, and perhaps a `preset` to start from."""
    own = dict(wishes)
    if (preset := str(own.pop("preset", "default")).lower()) not in PRESETS:
        raise KeymapError(
            tr("There is no preset {name!r}.", name=preset),
            hint=tr("Choose from {known}.", known=tr(", ").join(PRESETS)),
        )
    keymap = dict(PRESETS[preset])
    for name, written in own.items():
        action = _action_named(name, tr)
        texts = [written] if isinstance(written, str) else written
        keymap[action.id] = tuple(dict.fromkeys(_key(action, it, tr) for it in texts if it))
        if not (keymap[action.id] or action.command):
            raise KeymapError(
                tr("{action} has no command, so it cannot do without a key.", action=action.id),
                hint=tr("Give it another key."),
            )
    _give_way(keymap)
    for key, first, second in _clashes(keymap):
        raise KeymapError(
            tr(
                "{key!r} is bound to both {first} and {second}.",
                key=key,
                first=first,
                second=second,
            ),
            hint=tr("Give one of them another key. `lifeos-tui keys` lists the keys in use."),
        )
    return keymap


def _give_way(keymap: Keymap) -> None:
    """A convenience with another way to it yields its key, rather than refuse the user's choice."""
    spare = [it for it in ACTIONS if it.id in _SPARE and it.id not in keymap]
    clashes = list(_clashes(keymap))
    for action in spare:
        lost = {key for key, *ids in clashes if action.id in ids}
        if lost := lost.intersection(action.keys[_SPARE[action.id] :]):
            keymap[action.id] = tuple(key for key in action.keys if key not in lost)


def _action_named(name: str, tr: Callable[..., str]) -> Action:
    known = {name: it for it in ACTIONS for name in (it.command, *it.aliases) if name}
    known |= {each.id: each for each in ACTIONS}
    if action := known.get(name.replace("-", "_")) or known.get(name):
        return action
    hint = tr("`lifeos-tui keys` lists the actions.")
    for close in get_close_matches(name.lower(), known, n=1):
        hint = tr("The nearest is {action}. `lifeos-tui keys` lists them.", action=known[close].id)
    raise KeymapError(tr("There is no action {name!r}.", name=name), hint=hint)


def _key(action: Action, text: str, tr: Callable[..., str]) -> str:
    key = key_written(text)
    if key not in ARRIVING:
        raise KeymapError(
            tr(
                "{action}: {key!r} is not a key, or not one that terminals pass on.",
                action=action.id,
                key=text,
            ),
            hint=tr("Use one such as ctrl+k, f10, pageup or x. docs/settings.md lists them."),
        )
    taken = {"ctrl+c"}
    if action.scope in _WHILE_TYPING:
        taken |= _TYPING | (_IN_FIELDS if action.scope == "dialog" else set())
    if key in taken:
        raise KeymapError(
            tr("{action}: {key!r} is needed for typing and editing.", action=action.id, key=text),
            hint=tr("Give it another key."),
        )
    return key


def _clashes(keymap: Keymap) -> Iterator[tuple[str, str, str]]:
    holders: dict[str, list[Action]] = {}
    for action in ACTIONS:
        for key in keymap.get(action.id, action.keys):
            holders.setdefault(key, []).append(action)
    for key, actions in holders.items():
        for first, second in combinations(actions, 2):
            # Two that share a key in the table are one gesture, such as Down in a list or a page.
            if not set(first.keys) & set(second.keys) and _meet(first, second):
                yield key, first.id, second.id


def _meet(first: Action, second: Action) -> bool:
    one, other = {first.id, first.scope}, {second.id, second.scope}
    if first.scope == second.scope or (one | other) & _EVERYWHERE:
        return True
    return any(place & one and place & other for place in _PLACES)
