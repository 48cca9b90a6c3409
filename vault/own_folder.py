"""Finding the one folder that we write in, which the owner of a vault may rename.

Code names every path in it under `META`. `Tree` leads those to where the folder really is.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

META = "_meta"
# Marks the folder as ours. Without it, a vault with `_meta/` and `projects/` is Life OS.
MARK_NAME = "about-this-folder.md"
TRUSTED_FOR = 1  # seconds. A mark can arrive in a folder without the vault's own time changing
# Notes that we begin unasked, and look for by name. Where the owner has a note of that name, ours
# ends in `APART`, or it would take over their links.
FIXED_NAMES = frozenset(
    {"WORKING.md", f"{META}/_archive/MEMORY.md"}
    | {f"{META}/{it}.md" for it in ("MEMORY", "USER", "SELF", "review-queue", "cards/INDEX")}
    | {f"{META}/{it}.md" for it in ("wiki/INDEX", "wiki/log", "knowledge/index", "knowledge/log")}
)
APART = "-lifeos.md"

_known: dict[Path, tuple[int, float, tuple[str, ...]]] = {}


def marked_folders(root: Path, *, afresh: bool = False) -> tuple[str, ...]:
    """The first is the one in use. `_meta` comes first, or a copy of it could take its place."""
    try:
        changed, now = os.stat(root).st_mtime_ns, time.monotonic()  # noqa: PTH116
        then, at, found = _known.get(root, (0, 0, ()))
        if afresh or then != changed or now - at > TRUSTED_FOR:
            with os.scandir(root) as entries:
                marked = [each.name for each in entries if _is_marked(each)]
            found = tuple(sorted(marked, key=lambda name: (name != META, name)))
            _known[root] = changed, now, found
    except OSError:
        return ()
    return found


def _is_marked(entry: os.DirEntry[str]) -> bool:
    if entry.name[0] == "." or not entry.is_dir(follow_symlinks=entry.name == META):
        return False
    mark = f"{entry.path}/{MARK_NAME}"
    with suppress(OSError):
        if os.path.isfile(mark):  # noqa: PTH113
            # Anybody might give a note that name.
            return entry.name == META or b"lifeos-tui" in Path(mark).read_bytes()
    return False
