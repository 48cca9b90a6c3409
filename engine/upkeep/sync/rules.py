"""What every back end that copies files agrees on: what stays here, and what needs no choice."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from engine.workspace.guards.secrets import mask
from engine.workspace.settings import all_keys
from engine.workspace.text import and_more, series, tr
from engine.workspace.workspace import Workspace
from vault import guest_note
from vault.atomic import DRAFT_PREFIX
from vault.generated import is_generated
from vault.guest_note import GUEST_MARK
from vault.inbox import MANIFEST
from vault.joining import joined
from vault.layouts import Layout
from vault.layouts.base import ARCHIVES, PROVENANCE
from vault.lists import is_list
from vault.marker import MARKER, extended, parse_marker
from vault.own_folder import META
from vault.tree import printable_path

MAX_BYTES = 100_000_000  # hosts refuse more, and one such commit would block every later push
SCANNED_BYTES = 2_000_000
OWN_KEY_CHARS = 20  # a shorter one is a local server's placeholder, and may be an ordinary word
NAMED = 5  # of the files in one notice

_NEVER = (f"{ARCHIVES}/backup-*.tar.gz", f"*{DRAFT_PREFIX}*", "*.md.lock")
_TRASH = (".trash/*", "*/.trash/*", ".Trash*/*", "logseq/.recycle/*")
_KEY_NAMES = (
    *(".env", ".env.*", "*.env", ".envrc", ".netrc", ".npmrc", ".pypirc", ".git-credentials"),
    *("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "*.pem", "*.key", "*.p12", "*.pfx", "*.ppk"),
    *("keys.toml", "rclone.conf", "credentials.json", "token.json", "client_secret*.json"),
)
_SAMPLES = (".example", ".sample", ".template")
_SETTINGS = (".json", ".toml", ".yaml", ".yml", ".ini", ".conf")
# With some of its body, so that a note may explain what such a file looks like.
_PRIVATE_KEY = re.compile(r"(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----.{0,200}?[\w+/]{40}")
# Other programs write these afresh all the time too, and leave no stamp on them.
_COMPILED = (
    *(f"{META}/STATUS.md", f"{META}/STRATEGIC-MAP.md", f"{META}/sessions/INDEX.md"),
    *(f"{META}/concepts/*INDEX.md", ".obsidian/workspace*.json", MANIFEST),
)


def never_synced(path: str) -> bool:
    """Backup archives, and the traces of a write in progress."""
    return _matches(path, _NEVER)


def named_like_a_key(path: str) -> bool:
    name = PurePosixPath(path).name.lower()
    return _matches(name, _KEY_NAMES) and not name.endswith(_SAMPLES)


class Sieve:
    """Holds back the files that must not leave, and says which they were."""

    def __init__(self, workspace: Workspace) -> None:
        self._root = workspace.tree.root
        self._own_keys = [key for key in all_keys() if len(key) >= OWN_KEY_CHARS]
        self._keys: list[str] = []
        self._large: list[str] = []

    def passes(self, path: str) -> bool:
        file = self._root / path
        if never_synced(path) or _matches(path, _TRASH):
            return False
        if file.is_symlink() or not file.is_file():
            return True  # no content would be sent
        if named_like_a_key(path) or self._holds_a_key(path):
            self._keys.append(path)
            return False
        if file.stat().st_size > MAX_BYTES:
            self._large.append(path)
            return False
        return True

    def notices(self) -> list[str]:
        keys = tr("Left out, as holding a key: {paths}", paths=named(self._keys))
        limit = MAX_BYTES // 10**6
        large = tr("Left out, as over {limit} MB: {paths}", limit=limit, paths=named(self._large))
        return [keys] * bool(self._keys) + [large] * bool(self._large)

    def _holds_a_key(self, path: str) -> bool:
        with (self._root / path).open("rb") as file:
            text = file.read(SCANNED_BYTES).decode(errors="replace")
        if _PRIVATE_KEY.search(text) or any(key in text for key in self._own_keys):
            return True
        # An editor's plugins keep their tokens in hidden settings. A note is not judged so
        # loosely, or one that mentions a password would never be copied anywhere.
        return "/." in f"/{path}" and path.endswith(_SETTINGS) and mask(text) != text


def settled(
    layout: Layout, path: str, base: bytes | None, ours: bytes, theirs: bytes
) -> bytes | None:
    """What a file that was changed in both places becomes. None if the user has to choose."""
    usual = layout.tree.usual(path)
    if usual == GUEST_MARK:
        return guest_note.joined(ours, theirs)
    if usual == MARKER:
        return extended(ours, parse_marker(theirs))
    if is_generated(ours) != is_generated(theirs):
        return theirs if is_generated(ours) else ours
    if is_generated(ours) or _matches(usual, _COMPILED):
        return ours
    if usual.startswith(f"{PROVENANCE}/"):
        return b"".join(dict.fromkeys([*ours.splitlines(True), *theirs.splitlines(True)]))
    return joined(path, base, ours, theirs) if is_list(layout, path) else None


def is_emptied(path: str, data: bytes) -> bool:
    """Our own records of one line an entry do run empty."""
    return not data.strip() and not path.endswith(".jsonl")


def named(paths: Iterable[str]) -> str:
    shown = sorted(set(map(printable_path, paths)))
    return series(shown[:NAMED]) + and_more(len(shown) - NAMED)


def kept_both(path: str, copy: str) -> str:
    return tr(
        "{path} was changed in both places. The other version is beside it, as {copy}",
        path=printable_path(path),
        copy=printable_path(PurePosixPath(copy).name),
    )


def kept_the_edit(path: str) -> str:
    return tr(
        "{path} was edited in one place, and moved or deleted in the other. It has been kept",
        path=printable_path(path),
    )


def _matches(path: str, globs: Iterable[str]) -> bool:
    return any(fnmatchcase(path, glob) for glob in globs)
