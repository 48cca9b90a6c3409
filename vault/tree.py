"""Reading a folder of notes, without ever leaving it."""

import os
import stat
from collections.abc import Callable, Iterator
from copy import copy
from itertools import accumulate
from pathlib import Path

from vault.errors import VaultError
from vault.history import digest
from vault.notes import MAX_NOTE_BYTES, Note, parse_note
from vault.own_folder import APART, FIXED_NAMES, META, marked_folders
from vault.wording import later, tr

OUTSIDE = later("a link that leads outside the vault")
MISNAMED = later("the file's name is not UTF-8; rename it")

_FIXED_ENDINGS = tuple({it.rpartition("/")[2] for it in FIXED_NAMES})


class Tree:
    def __init__(self, root: Path) -> None:
        self.root = Path(os.path.expanduser(root)).resolve()  # noqa: PTH111 (~nobody would raise)
        self._follows_names = True
        self.check()

    @property
    def own_folder(self) -> str:
        return (*marked_folders(self.root), META)[0]

    def own(self, path: str) -> str:
        """A path of ours as it is in this vault. Any other is left as it is."""
        is_inside = f"{path}/".startswith(f"{META}/")
        if is_inside and (folder := self.own_folder) != META and not self._is_file(path):
            path = folder + path.removeprefix(META)
        apart = self.apart(path)
        return apart if apart and self._is_file(apart) and not self._is_file(path) else path

    def apart(self, path: str) -> str | None:
        """The other name that a note of ours may have, if it is one of `FIXED_NAMES`."""
        is_fixed = path.endswith(_FIXED_ENDINGS) and self.usual(path) in FIXED_NAMES
        return path.removesuffix(".md") + APART if is_fixed else None

    def _is_file(self, path: str) -> bool:
        return os.path.isfile(f"{self.root}/{path}")  # noqa: PTH113

    def usual(self, path: str) -> str:
        """The reverse, for comparing a path with those in the code."""
        folder = self.own_folder
        path = META + path.removeprefix(folder) if f"{path}/".startswith(f"{folder}/") else path
        first = path.removesuffix(APART) + ".md"
        return first if path.endswith(APART) and first in FIXED_NAMES else path

    @property
    def as_is(self) -> "Tree":
        """For sync and undo, to which a path in a renamed folder must be a file that has gone."""
        tree = copy(self)
        tree._follows_names = False
        return tree

    def real(self, path: str) -> str:
        may_differ = path.startswith(META) or path.endswith(_FIXED_ENDINGS)
        return self.own(path) if self._follows_names and may_differ else path

    def check(self) -> None:
        """Raise unless the vault is there. A missing vault must never read as an empty one."""
        try:
            os.scandir(self.root).close()
        except FileNotFoundError:
            raise VaultError(
                tr("There is no vault at {path}.", path=self.root),
                hint=tr("Check the path, or create one with `lifeos-tui init PATH`."),
            ) from None
        except OSError as error:
            raise VaultError(
                tr(
                    "The vault {path} cannot be opened: {reason}.",
                    path=self.root,
                    reason=error.strerror,
                ),
                hint=tr("A vault is a folder of Markdown notes that you can read."),
            ) from None

    def locate(self, path: str) -> Path:
        """Where `path` really is, once links are followed."""
        return self.root / self.target(path)

    def target(self, path: str) -> str:
        """The same, from the root. It is all strings: pathlib would cost more than the read."""
        inside = os.path.join(self.root, "")  # noqa: PTH118
        names = (path := self.real(path)).split("/")
        # `realpath` would look at each of the root's own folders again, for every note.
        if {"", ".", ".."}.isdisjoint(names) and "\0" not in path:
            steps = accumulate(names, lambda folder, name: f"{folder}/{name}")
            if not any(os.path.islink(inside + step) for step in steps):  # noqa: PTH114
                return path
        real = os.path.realpath(os.path.join(inside, path))  # noqa: PTH118
        if not f"{real}/".startswith(inside):
            raise VaultError(
                tr("{path} leads outside the vault.", path=path),
                hint=tr("Move its target into the vault, or remove the link."),
            )
        return real[len(inside) :]

    def has(self, path: str) -> bool:
        return (self.root / self.real(path)).exists()

    def read(self, path: str) -> bytes | None:
        """A file's exact bytes, or None if there is no such file."""
        real = self.locate(path)
        if real.is_file():
            return real.read_bytes()
        if real.exists():
            raise VaultError(
                tr("{path} is not a regular file.", path=path), hint=tr("Move it out of the way.")
            )
        return None

    def digest(self, path: str) -> str | None:
        return None if (data := self.read(path)) is None else digest(data)

    def modified(self, path: str) -> float:
        return (self.root / self.real(path)).lstat().st_mtime

    def note(self, path: str, entry: os.DirEntry[str] | None = None) -> Note | None:
        """The note at `path`. One that cannot be read comes back empty, saying why.

        An `entry` from `walk` is known to be inside the vault, which saves resolving its path.
        """
        if path != (shown := printable_path(path)):
            return Note(shown, problem=tr(MISNAMED))
        path = self.real(path)
        try:
            real = entry if entry and not entry.is_symlink() else self.locate(path)
            status = real.stat()
            if not stat.S_ISREG(status.st_mode):
                return Note(path, problem=tr("not a regular file"))
            if status.st_size > MAX_NOTE_BYTES:
                limit = MAX_NOTE_BYTES // 10**6
                return Note(path, problem=tr("larger than the limit of {limit} MB", limit=limit))
            with open(real, "rb", buffering=0) as file:  # noqa: PTH123
                return parse_note(path, file.read())
        except (FileNotFoundError, NotADirectoryError):
            return None
        except VaultError:
            return Note(path, problem=tr(OUTSIDE))
        except OSError as error:
            return Note(path, problem=error.strerror)

    def notes(self, *folders: str) -> list[Note]:
        """Every live note under `folders`. An unreadable folder comes as a note with a problem."""
        unreadable: list[Note] = []

        def on_error(folder: str, reason: str) -> None:
            unreadable.append(Note(printable_path(folder), problem=tr(reason)))

        found = [
            self.note(path, entry)
            for folder in folders
            for path, entry in self.walk(folder, on_error)
            if is_note(path)
        ]
        return [note for note in found if note and not note.deleted] + unreadable

    def folders(self, parent: str) -> list[str]:
        """The paths of the visible folders directly in `parent`."""
        entries = self._entries(parent, _refuse)
        return [path for path, entry in entries if entry.is_dir() and self.holds(entry)]

    def files(self, parent: str) -> list[str]:
        """The paths of the visible files directly in `parent`."""
        return [path for path, entry in self._entries(parent, _refuse) if entry.is_file()]

    def walk(
        self, folder: str = "", on_error: Callable[[str, str], None] | None = None
    ) -> Iterator[tuple[str, os.DirEntry[str]]]:
        """Every visible file under `folder`. Linked folders are not entered: they can loop.

        `on_error` is given a folder and a reason that is not yet translated.
        """
        pending, tree = [self.real(folder)], self.as_is
        while pending:
            for path, entry in tree._entries(pending.pop(), on_error or _refuse):
                if entry.is_dir(follow_symlinks=False):
                    pending.append(path)
                else:
                    yield path, entry

    def holds(self, entry: os.DirEntry[str]) -> bool:
        return not entry.is_symlink() or Path(os.path.realpath(entry)).is_relative_to(self.root)

    def _entries(
        self, folder: str, on_error: Callable[[str, str], None]
    ) -> list[tuple[str, os.DirEntry[str]]]:
        prefix = f"{self.real(folder)}/" if folder else ""
        try:
            with os.scandir(self.locate(folder)) as entries:
                found = {prefix + each.name: each for each in entries if each.name[0] != "."}
            return sorted(found.items())
        except (FileNotFoundError, NotADirectoryError):
            pass
        except VaultError:
            on_error(folder, OUTSIDE)
        except OSError as error:
            on_error(folder, str(error.strerror))
        return []


def is_note(path: str) -> bool:
    return path[-3:].lower() == ".md"


def printable_path(path: str) -> str:
    return path if path.isascii() else path.encode(errors="replace").decode()


def _refuse(folder: str, reason: str) -> None:
    raise VaultError(
        tr("The folder {folder} cannot be read: {reason}.", folder=folder, reason=tr(reason)),
        hint=tr("Make it an ordinary, readable folder inside the vault."),
    )


def file_stamp(root: Path, name: str) -> tuple[int, ...] | None:
    """For caching a file of rules. None only if it is absent: one that cannot be read raises."""
    try:
        status = os.stat(f"{root}/{name}")  # noqa: PTH116
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size
