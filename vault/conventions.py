"""Where the owner keeps things: by Obsidian's settings, else by the folders that are there."""

import re
from collections.abc import Callable
from contextlib import suppress

from vault import obsidian
from vault.errors import VaultError
from vault.fields import as_word
from vault.links import folded
from vault.tree import Tree

INBOXES = frozenset({"inbox", "posteingang", "收件箱", "收集箱", "受信箱", "インボックス"})
JOURNALS = frozenset(
    {"daily", "dailies", "daily-notes", "dailynotes", "daily-note", "journal", "journals", "diary"}
    | {"tagebuch", "日記", "日记", "デイリーノート"}
)
PROJECTS = frozenset(
    {"projects", "project", "projekte", "projets", "proyectos", "项目", "プロジェクト"}
)
TEMPLATES = frozenset({"templates", "template", "vorlagen", "modèles", "模板", "テンプレート"})


def plain_name(path: str) -> str:
    """A folder's name without the numbers and emoji that put it in order."""
    return re.sub(r"^[\d-]+", "", as_word(path.rpartition("/")[2]))


def folders_named(tree: Tree, names: frozenset[str], but: str) -> list[str]:
    """At the top, or else one level down, outside the folder `but` and any archive."""

    def inside(parent: str) -> list[str]:
        with suppress(VaultError):  # the index says which folders cannot be read
            return [each for each in tree.folders(parent) if each != but]
        return []

    top = inside("")
    if found := [each for each in top if plain_name(each) in names]:
        return found
    skipped = {"archive", "archives", "private", *TEMPLATES, *PROJECTS}
    below = (each for parent in top if plain_name(parent) not in skipped for each in inside(parent))
    return [each for each in below if plain_name(each) in names]


def is_in_templates(path: str) -> bool:
    """By the names of its folders alone."""
    return any(plain_name(folder) in TEMPLATES for folder in path.split("/")[:-1])


def template_places(tree: Tree) -> list[str]:
    """The beginnings of the paths that Obsidian is set to take for templates."""
    starts = [f"{folder}/" for folder in obsidian.template_folders(tree)]
    daily = obsidian.daily_settings(tree)
    if named := daily and (daily.template or daily.template_path):
        starts.append(f"{named.strip('/ ').removesuffix('.md')}.md")
    return starts


def template_test(tree: Tree) -> Callable[[str], bool]:
    starts = tuple(map(folded, template_places(tree)))
    return lambda path: folded(path).startswith(starts) or is_in_templates(path)
