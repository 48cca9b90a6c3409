"""From the settings to the keys in force."""

from engine.workspace.errors import UserError
from engine.workspace.settings import Settings, settings_file
from engine.workspace.text import tr
from keybindings import remap


def use_keymap(settings: Settings) -> None:
    if not settings.keymap:
        remap({})
        return
    from keybindings.keymap import KeymapError, checked  # most launches have nothing to check

    try:
        remap(checked(settings.keymap, tr))
    except KeymapError as error:
        where = f"{settings_file()} [keymap]"
        raise UserError(tr("{label}: {value}", label=where, value=error), hint=error.hint) from None
