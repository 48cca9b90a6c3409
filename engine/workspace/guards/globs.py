"""The patterns by which settings name notes. Every doubt about one is settled by hiding."""

import os
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import combinations
from pathlib import Path
from unicodedata import normalize


def relative(globs: Iterable[str], root: Path) -> tuple[str, ...]:
    """Without the way to the vault, which differs between machines."""
    found = []
    for glob in map(str.strip, globs):
        # A full path may begin with `~`, or reach the vault through a link.
        is_full = glob.startswith(("~", "/"))
        real = os.path.realpath(os.path.expanduser(glob)) if is_full else glob  # noqa: PTH111
        if _folded(f"{real}/").startswith(_folded(f"{root}/")):
            glob = "/".join(real.split("/")[len(root.parts) :]) or "*"
        found.append(glob.removeprefix("./"))
    return tuple(found)


@lru_cache(maxsize=50_000)
def matches(path: str, globs: tuple[str, ...]) -> bool:
    """In any case and at any depth. A folder's match covers all that is under it."""
    parts = _folded(path).split("/")
    spans = ["/".join(parts[a:b]) for a, b in combinations(range(len(parts) + 1), 2)]
    spans.append(spans[-1].removesuffix(".md"))
    return any(
        span == glob.strip("/") or fnmatchcase(span, glob.replace("**/", "*").strip("/"))
        for glob in map(_folded, globs)
        for span in spans
    )


def _folded(path: str) -> str:
    return normalize("NFC", path).casefold().replace("\\", "/")
