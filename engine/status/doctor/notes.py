"""Checks on the notes themselves. They name a place, and never quote it."""

import re
import stat
from collections.abc import Iterator
from pathlib import PurePosixPath

from engine.status.doctor.examined import ExaminedVault
from engine.status.doctor.finding import CheckVerdict, graded, green, red, some_of, yellow
from engine.upkeep.sync.rules import OWN_KEY_CHARS, named_like_a_key
from engine.workspace.guards.secrets import credentials
from engine.workspace.settings import all_keys, keys_file
from engine.workspace.text import tr
from engine.workspace.withheld import idle_hint, idle_warning, withheld
from vault.lint.notes import broken_links
from vault.markdown import prose_lines

INDEX_YELLOW, INDEX_RED = 150, 300  # lines
RULES_READ = 60  # lines, by aethrom
MANY_BROKEN = 20

_PLACEHOLDER = re.compile(r"\{\{[A-Z][A-Z0-9_]*\}\}")
_TEMPLATE = re.compile(r"(?i)template")
_NUMBERED_COPY = re.compile(r"(.*) [2-9](\.[^./]+)")  # iCloud
_CONFLICT_COPY = re.compile(r"\.sync-conflict-\d|conflicted copy")  # Syncthing, Dropbox, Nextcloud
_CREDENTIALS = ("private-key", "token", "jwt", "password")
# The whole scan is slow, and a line with neither of these cannot hold what it looks for.
_LONG_WORD = re.compile(r"[!-~]{16}")
_TELLING_WORD = re.compile(r"pass|secret|token|key|密|パスワード")


def readable(patient: ExaminedVault) -> Iterator[CheckVerdict]:
    """The other checks would pass a note that they could not read."""
    if flawed := [f"{note.path} ({note.problem})" for note in patient.notes if note.problem]:
        said = tr("Not read in full: {paths}.", paths=some_of(flawed))
        yield yellow(said, tr("Mend each in an editor, or check its permissions."))
    else:
        yield green(tr("Every note can be read."))


def placeholders(patient: ExaminedVault) -> Iterator[CheckVerdict]:
    unfilled = [
        note.path
        for note in patient.notes
        if _PLACEHOLDER.search(note.text)
        and not _TEMPLATE.search(note.path)
        and any(map(_PLACEHOLDER.search, prose_lines(note.text)))
    ]
    if unfilled:
        said = tr("A placeholder is unfilled in {paths}.", paths=some_of(unfilled))
        yield yellow(said, tr("Replace each word in double braces."))
    else:
        yield green(tr("No placeholder is left unfilled."))


def index_lines(patient: ExaminedVault) -> Iterator[CheckVerdict]:
    """Some layouts load their index into every session, and cut it short."""
    layout = patient.workspace.layout
    path = layout.concepts.index if layout.loads_concept_index and layout.concepts else ""
    if note := path and patient.workspace.tree.note(path):
        lines = len(note.text.splitlines())
        said = tr("{path} has {n:,} lines.", path=path, n=lines)
        fix = tr("Only the first {n} are loaded. Merge or archive pages.", n=INDEX_YELLOW)
        yield graded(lines, INDEX_YELLOW, INDEX_RED, said, fix)


def sync_copies(patient: ExaminedVault) -> Iterator[CheckVerdict]:
    files = set(patient.files)

    def is_copy(path: str) -> bool:
        # "Chapter 2.md" is a copy only if there is a "Chapter.md".
        numbered = _NUMBERED_COPY.fullmatch(path)
        return bool(
            _CONFLICT_COPY.search(path) or (numbered and "".join(numbered.groups()) in files)
        )

    if copies := sorted(filter(is_copy, files)):
        said = tr("These look like a sync tool's copies: {paths}.", paths=some_of(copies))
        yield yellow(said, tr("Compare each with its original, then delete or rename it."))
    else:
        yield green(tr("No sync tool has left a copy."))


def rules(patient: ExaminedVault) -> Iterator[CheckVerdict]:
    folder = patient.workspace.layout.companion_folder()
    if folder is None:
        return
    path = str(PurePosixPath(folder, "Rules.md"))
    if not (note := patient.workspace.tree.note(path)):
        fix = tr("Create it, with your standing rules under `## Rules`.")
        yield yellow(tr("{path} is missing.", path=path), fix)
        return
    lines = len(note.text.splitlines())
    said = tr("{path} has {n:,} lines.", path=path, n=lines)
    fix = tr("aethrom loads only the first {n}. Merge or drop rules.", n=RULES_READ)
    yield yellow(said, fix) if lines > RULES_READ else green(said)


def privacy(patient: ExaminedVault) -> Iterator[CheckVerdict]:
    if idle := idle_warning(patient.workspace):
        yield yellow(idle, idle_hint())
    found = withheld(patient.workspace)
    said = tr(
        "Private notes: {marked:,}. Made from them: {inheriting:,} whole, {in_part:,} in part.",
        marked=len(found.marked),
        inheriting=len(found.inheriting),
        in_part=len(found.in_part),
    )
    yield green(said)


def secrets(patient: ExaminedVault) -> Iterator[CheckVerdict]:
    """A private note may hold passwords on purpose. No note has a reason to hold a model's key."""
    keys = [key for key in all_keys() if len(key) >= OWN_KEY_CHARS]
    live, stray = [], []
    for note in patient.notes:
        if any(key in note.text for key in keys):
            live.append(note.path)
        elif (line := _first_secret(note.text)) and not patient.workspace.privacy.is_private(note):
            stray.append(f"{note.path}:{line}")
    if live:
        said = tr("One of your model keys is written in {paths}.", paths=some_of(live))
        yield red(said, tr("Delete it there, and replace the key if the vault was ever synced."))
    if stray:
        said = tr("Something like a key or a password is at {paths}.", paths=some_of(stray))
        yield yellow(said, tr("Move it to a password manager, or mark the note `private: true`."))
    if not (live or stray):
        yield green(tr("No key or password was found in the notes."))


def _first_secret(text: str) -> int | None:
    for number, line in enumerate(text.split("\n"), 1):
        worth_a_look = _LONG_WORD.search(line) or _TELLING_WORD.search(line.lower())
        if worth_a_look and any(span.category in _CREDENTIALS for span in credentials(line)):
            return number
    return None


def key_files(patient: ExaminedVault) -> Iterator[CheckVerdict]:
    def among(paths: list[str]) -> list[str]:
        return list(filter(named_like_a_key, paths))

    faults = []
    if tracked := among(patient.git("ls-files", "-z") or []):
        said = tr("git tracks a key file: {paths}.", paths=some_of(tracked))
        faults.append(red(said, tr("Untrack it with `git rm --cached`, and replace its keys.")))
    if loose := [path for path in among(patient.files) if path not in tracked]:
        said = tr("A key file lies among the notes: {paths}.", paths=some_of(loose))
        faults.append(yellow(said, tr("Move it out of the vault, or backups will hold it.")))
    if (ours := keys_file()).exists() and ours.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH):
        said = tr("Other users can read {path}.", path=ours)
        faults.append(red(said, tr("Run `chmod 600` on it.")))
    yield from faults or [green(tr("No key file is exposed."))]


def links(patient: ExaminedVault) -> Iterator[CheckVerdict]:
    patient.index.refresh()
    broken = sum(1 for _ in broken_links(patient.workspace.layout, patient.index.edges()))
    said = tr("Broken links: {n:,}.", n=broken)
    yield graded(broken, 0, MANY_BROKEN, said, tr("`lifeos-tui lint` lists them."))
