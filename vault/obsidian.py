"""What Obsidian and its plugins are set to do in a vault, from the files in `.obsidian/`."""

from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from vault.errors import VaultError
from vault.tree import Tree, file_stamp
from vault.wording import tr

T = TypeVar("T")


class _Settings(Struct, frozen=True, rename="camel"):
    pass


class DailySettings(_Settings, frozen=True):
    folder: str | None = None
    format: str | None = None
    template: str | None = None
    template_path: str | None = None  # Periodic Notes' name for it, from 1.0
    enabled: bool = False  # only Periodic Notes has this


class _CalendarSet(_Settings, frozen=True):
    id: str = ""
    day: DailySettings | None = None


class _Periodic(_Settings, frozen=True):
    daily: DailySettings | None = None
    calendar_sets: tuple[_CalendarSet, ...] = ()
    active_calendar_set: str = ""


class _Status(_Settings, frozen=True):
    symbol: str | None = None
    type: str = "TODO"


class _Statuses(_Settings, frozen=True):
    core_statuses: tuple[_Status, ...] = ()
    custom_statuses: tuple[_Status, ...] = ()


class TaskSettings(_Settings, frozen=True):
    """The Tasks plugin's, with its defaults."""

    global_filter: str = ""
    task_format: str = "tasksPluginEmoji"
    set_done_date: bool = True
    set_created_date: bool = False
    recurrence_on_next_line: bool = False
    remove_scheduled_date_on_recurrence: bool = False
    status_settings: _Statuses = _Statuses()

    @property
    def statuses(self) -> dict[str, str]:
        """The type of each symbol. Of two rows for one symbol, the plugin takes the first."""
        rows = (*self.status_settings.core_statuses, *self.status_settings.custom_statuses)
        return {each.symbol: each.type for each in reversed(rows) if each.symbol}


def task_settings(tree: Tree) -> TaskSettings | None:
    """None without the plugin. It saves no file until a setting is changed."""
    name = "obsidian-tasks-plugin"
    found = _plugin(tree, name, TaskSettings)
    return found or (TaskSettings() if name in (_enabled(tree) or ()) else None)


def daily_settings(tree: Tree) -> DailySettings | None:
    """Periodic Notes takes over from the core plugin once its daily notes are switched on."""
    if periodic := _plugin(tree, "periodic-notes", _Periodic):
        sets = sorted(periodic.calendar_sets, key=lambda it: it.id != periodic.active_calendar_set)
        if (day := sets[0].day if sets else periodic.daily) and day.enabled:
            return day
    return _read(tree, "daily-notes.json", DailySettings)


def template_folders(tree: Tree) -> list[str]:
    core = _read(tree, "templates.json", dict[str, Any]) or {}
    templater = _plugin(tree, "templater-obsidian", dict[str, Any]) or {}
    named = (core.get("folder"), templater.get("templates_folder"))
    return [folder for each in named if isinstance(each, str) and (folder := each.strip("/ "))]


def _enabled(tree: Tree) -> tuple[str, ...] | None:
    return _read(tree, "community-plugins.json", tuple[str, ...])


def _plugin(tree: Tree, name: str, shape: type[T]) -> T | None:
    """A plugin that is switched off leaves its settings behind."""
    enabled = _enabled(tree)
    return (
        _read(tree, f"plugins/{name}/data.json", shape)
        if enabled is None or name in enabled
        else None
    )


def _read(tree: Tree, name: str, shape: type[T]) -> T | None:
    path = f".obsidian/{name}"
    try:
        stamp = file_stamp(tree.root, path)
        return _decoded(tree.root / path, shape, stamp) if stamp else None  # type: ignore[arg-type]
    except (ValueError, RecursionError, OSError) as error:
        raise VaultError(
            tr("{path} cannot be read: {problem}.", path=path, problem=error),
            hint=tr("Mend it, or let Obsidian save it again."),
        ) from None


@lru_cache(maxsize=64)
def _decoded(file: Path, shape: type[T], _stamp: object) -> T | None:
    text = file.read_text(encoding="utf-8-sig").strip()
    return msgspec.json.decode(text, type=shape) if text not in ("", "null") else None
