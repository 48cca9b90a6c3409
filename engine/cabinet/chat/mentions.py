"""The notes and files that a message names, as `[[Note]]`, `@path` or `@"a path"`."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from engine.workspace.workspace import Workspace
from vault.comments import without_code
from vault.tree import is_note

OFFERED = 30

_MENTION = re.compile(
    r"\[\[(?P<link>[^\[\]|#\n]+)[^\[\]\n]*\]\]"
    r"""|(?<![A-Za-z0-9_.@/])@(?:["“'](?P<quoted>[^"”\n]+?)["”'](?![a-z])"""
    r"""|(?P<bare>(?:\\ |[^\s"“@，。、])+))"""
)
UNFINISHED = re.compile(r"""(?:\[\[(?P<link>[^\[\]|#\n]*)|(?<!\S)@(?P<path>"[^"\n]*|[^\s"]*))\Z""")


class Mention(NamedTuple):
    name: str
    is_link: bool


def mentions(text: str) -> list[Mention]:
    def read(found: re.Match[str]) -> Mention:
        bare = (found["bare"] or "").rstrip(".,;:!?)").replace("\\ ", " ")
        return Mention((found["link"] or found["quoted"] or bare).strip(), bool(found["link"]))

    found = map(read, _MENTION.finditer(without_code(text)))
    return [it for it in dict.fromkeys(found) if it.name and "\0" not in it.name]


def outside_files(text: str, pasted: Iterable[str] = ()) -> dict[str, str]:
    """Where each path leads from here. One whose `@` was pasted may be a stranger's, and is not."""
    foreign = {it for each in pasted for it in mentions(each)}
    names = (it.name for it in mentions(text) if not (it.is_link or it in foreign))
    return {it: os.path.abspath(os.path.expanduser(it)) for it in names}  # noqa: PTH100, PTH111


def completions(workspace: Workspace, typed: str) -> Iterator[tuple[str, str, str]]:
    """For a mention that `typed` ends in: all of it completed, how that is listed, and where."""
    if not (found := UNFINISHED.search(typed)):
        return
    before, words = typed[: found.start()], (found["link"] or found["path"] or "").lstrip('"')
    if found["path"] and words.startswith(("/", "~/", "./", "../")):
        for path in paths_beginning(words):
            yield before + _at(path), path, ""
        return
    for path in workspace.index.paths_with(words, OFFERED):
        folder, _, name = path.rpartition("/")
        name = name[:-3] if is_note(name) else name
        link = f"{folder}/{name}".lstrip("/") if workspace.index.named(name)[1:] else name
        yield before + (_at(path) if found["link"] is None else f"[[{link}]] "), name, folder


def paths_beginning(typed: str) -> list[str]:
    """On this machine's disk. A folder ends in a slash."""
    folder, slash, start = typed.rpartition("/")
    try:
        with os.scandir(Path(folder + slash or ".").expanduser()) as entries:
            fitting = (it for it in entries if it.name.startswith(start))
            shown = (it for it in fitting if start or it.name[0] != ".")
            return sorted(folder + slash + it.name + "/" * it.is_dir() for it in shown)[:OFFERED]
    except (OSError, RuntimeError, ValueError):
        return []


def _at(path: str) -> str:
    is_open = path.endswith("/")
    if re.search(r"[\s，。、]", path):
        return f'@"{path}' if is_open else f'@"{path}" '
    return f"@{path}" if is_open else f"@{path} "
