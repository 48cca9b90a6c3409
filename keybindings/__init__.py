"""The action table. Keys, slash commands, the key bar, help, the palette and docs all read it."""

import re
from collections.abc import Callable, Mapping

from keybindings.names import key_name
from keybindings.table import ACTIONS, HEADINGS, Action, Scope

__all__ = ["ACTIONS", "HEADINGS", "Action", "Scope", "key_name"]

_COMMAND = re.compile(r"/([a-z][a-z-]*)(?:\s+(.*))?", re.DOTALL | re.IGNORECASE)

BY_ID = {action.id: action for action in ACTIONS}
BY_COMMAND = {action.command: action for action in ACTIONS if action.command}
BY_ANY_NAME = {alias: action for action in ACTIONS for alias in action.aliases} | BY_COMMAND
REMAPPED: dict[str, tuple[str, ...]] = {}  # the user's keys, by action id


def remap(keymap: Mapping[str, tuple[str, ...]]) -> None:
    """Use these keys from now on, in this whole process."""
    REMAPPED.clear()
    REMAPPED.update(keymap)


def keys_of(action: Action) -> tuple[str, ...]:
    """Those in force. `action.keys` are only the defaults."""
    return REMAPPED.get(action.id, action.keys)


def way_to(id_: str) -> str:
    """What a message calls an action by: its first key, or else its command."""
    action = BY_ID[id_]
    return key_name(keys[0]) if (keys := keys_of(action)) else action.usage.partition(" ")[0]


def action_for(scope: Scope, key: str) -> Action | None:
    return next((each for each in ACTIONS if each.scope == scope and key in keys_of(each)), None)


def parse_command(text: str) -> tuple[str, str] | None:
    """A slash command's name and argument. `/etc/hosts is broken` is a message, not a command."""
    found = _COMMAND.fullmatch(text.strip())
    return (found[1].lower(), found[2] or "") if found else None


def nearest_commands(name: str) -> list[str]:
    """For one that is mistyped."""
    from difflib import get_close_matches

    near = get_close_matches(name, BY_ANY_NAME, n=3, cutoff=0.65)
    return sorted(near, key=lambda it: abs(len(it) - len(name)))


def reference(translated: Callable[[str], str] = str) -> str:
    """The table as Markdown."""
    blocks = []
    unnamed = {it.topic: it.topic.capitalize() for it in ACTIONS if it.topic not in ("", *HEADINGS)}
    for group, heading in (HEADINGS | unnamed).items():
        rows = [f"| {translated(heading)} | |", "|---|---|"]
        for action in ACTIONS:
            if (action.topic or action.scope) == group:
                usage = (
                    action.command and f"/{action.command} {translated(action.argument)}".strip()
                )
                keys = map(key_name, keys_of(action))
                aliases = (f"/{alias}" for alias in action.aliases)
                ways = " ".join(f"`{way}`" for way in (*keys, usage, *aliases) if way)
                cells = (ways.replace("|", "\\|"), translated(action.help))
                rows.append(f"| {' | '.join(cells)} |")
        blocks.append("\n".join(rows))
    return "\n\n".join(blocks)
