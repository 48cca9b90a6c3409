"""The built-in themes, and the user's own from the config folder."""

import re
import tomllib
from collections.abc import Collection
from pathlib import Path
from string import Formatter
from typing import Any, get_args

import msgspec

from engine.workspace.errors import UsageError, UserError
from engine.workspace.folders import config_folder
from engine.workspace.text import printable, series, tr
from themes import BUILT_IN, DEFAULT_THEME, TITLED, Intent, Palette, Theme, built_in, themes
from vault.wording import speak

MAX_BYTES = 1_000_000

_TEXTS = ("id", "language", "name", "tone")


class ThemeError(UserError):
    """`names` are what the user may call the theme: its file's name, and the id inside it."""

    def __init__(self, file: Path, reason: str, names: Collection[str]) -> None:
        super().__init__(
            f"{file}: {reason}",
            hint=tr("Correct the file. `lifeos-tui themes --export ID` prints a sound one."),
        )
        self.names = names


def all_themes() -> dict[str, Theme]:
    return _survey()[0]


def theme_faults() -> list[ThemeError]:
    return _survey()[1]


def theme_named(name: str | None) -> Theme:
    if (name := name or DEFAULT_THEME) in BUILT_IN:
        return built_in(name)
    sound, faults = _survey()
    if name in sound:
        return sound[name]
    raise next((fault for fault in faults if name in fault.names), None) or UsageError(
        tr("There is no theme {name!r}.", name=name),
        hint=tr("Choose from {themes}.", themes=series(sound)),
    )


def use(theme: Theme) -> None:
    """Speak its language from now on, in this whole process."""
    speak(theme.translations)


def exported(theme: Theme) -> str:
    import tomli_w  # most launches write nothing

    return tomli_w.dumps(msgspec.to_builtins(theme))


def blanks(template: str) -> set[tuple[str, str | None, str | None]]:
    """With their formats, since `{path:d}` would fail and `{path:999999999}` would fill memory."""
    fields = Formatter().parse(template)
    return {(name, spec, conversion) for _, name, spec, conversion in fields if name is not None}


def _survey() -> tuple[dict[str, Theme], list[ThemeError]]:
    """Read afresh each time, so that a theme can be tried while it is being written."""
    sound, faults = dict(themes()), []
    for file in sorted((config_folder() / "themes").glob("[!.]*.[tT][oO][mM][lL]")):
        values: dict[str, Any] = {}
        try:
            values = _read(file)
            _check(values, taken=sound)
        except ValueError as fault:
            faults.append(ThemeError(file, str(fault), (file.stem, str(values.get("id")))))
        else:
            sound[values["id"]] = msgspec.convert(values, Theme)
    return sound, faults


def _read(file: Path) -> dict[str, Any]:
    try:
        if not file.is_file() or file.stat().st_size > MAX_BYTES:
            raise ValueError(tr("A theme must be a file of at most 1 MB."))
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise ValueError(tr("It cannot be read: {reason}.", reason=error.strerror)) from None
    except (ValueError, RecursionError) as error:
        raise ValueError(tr("It is not TOML in UTF-8: {reason}.", reason=error)) from None


def _check(values: dict[str, Any], *, taken: Collection[str]) -> None:
    """Not left to msgspec, which speaks only English and does not name a table's faulty key."""
    _check_keys("", values, Theme.__struct_fields__, required=(*_TEXTS, "roles", "palette"))
    for key in _TEXTS:
        _check_text(key, values[key], lines=key == "tone")
    if not re.fullmatch("[a-z0-9][a-z0-9_-]*", values["id"]):
        raise ValueError(tr("`id` may hold only a to z, digits, - and _."))
    if values["id"] in taken:
        raise ValueError(tr("`id` is {id!r}, which another theme has.", id=values["id"]))

    for name, required in (("roles", TITLED), ("short_roles", ())):
        for key, title in _entries(values, name, TITLED, required).items():
            _check_text(f"{name}.{key}", title)
    colours = Palette.__struct_fields__
    for key, colour in _entries(values, "palette", colours, colours).items():
        if not re.fullmatch("#[0-9a-fA-F]{6}", str(colour)):
            raise ValueError(tr('`{key}` must be a colour like "#1a2b3c".', key=f"palette.{key}"))
    for key, words in _entries(values, "triggers", get_args(Intent)).items():
        if not isinstance(words, list):
            raise ValueError(tr("`{key}` must be a list of words.", key=f"triggers.{key}"))
        for word in words:
            _check_text(f"triggers.{key}", word)
    for key, shown in _entries(values, "terms").items():
        _check_text(f"terms.{key}", shown)
    for english, shown in _entries(values, "strings").items():
        _check_translation(english, shown)


def _entries(
    values: dict[str, Any], name: str, known: Collection[str] = (), required: Collection[str] = ()
) -> dict[str, Any]:
    if not isinstance(table := values.get(name, {}), dict):
        raise ValueError(tr("`{key}` must be a table.", key=name))
    _check_keys(f"{name}.", table, known or table, required=required)
    return table


def _check_keys(
    prefix: str, table: Collection[str], known: Collection[str], *, required: Collection[str]
) -> None:
    for key in table:
        if key not in known:
            raise ValueError(
                tr("`{key}` is unknown. The keys are {keys}.", key=prefix + key, keys=series(known))
            )
    for key in required:
        if key not in table:
            raise ValueError(tr("`{key}` is missing.", key=prefix + key))


def _check_text(key: str, text: object, *, lines: bool = False) -> None:
    if not (isinstance(text, str) and text.strip()):
        raise ValueError(tr("`{key}` must be text, in quotes, and not empty.", key=key))
    if text != printable(text) or "\t" in text or ("\n" in text and not lines):
        raise ValueError(tr("`{key}` holds a control character or a line break.", key=key))


def _check_translation(english: str, shown: str) -> None:
    key = f'strings."{english}"'
    _check_text(key, shown, lines="\n" in english)
    try:
        used = blanks(shown)
        sound = used == blanks(english) and all(name.isidentifier() for name, _, _ in used)
    except ValueError:  # a brace with no partner
        sound = False
    if not sound:
        raise ValueError(
            tr("`{key}` must have the same blanks as its English, each a plain name.", key=key)
        )
