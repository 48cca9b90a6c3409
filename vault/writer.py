"""The one writer. Every change to a vault is atomic, locked, checked and recorded here."""

import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from itertools import count
from pathlib import PurePosixPath
from typing import TypeVar

from vault.atomic import draft_for, flush, publish, sweep_drafts
from vault.document import Document
from vault.errors import ChangedError, VaultError
from vault.generated import is_generated, stamped
from vault.guest_note import GUEST_MARK, guest_note
from vault.history import Change, Hand, History, digest
from vault.layouts import Layout
from vault.links import name_of
from vault.locks import locked
from vault.own_folder import MARK_NAME, META, marked_folders
from vault.trusted import BlockedError, Scan, added, is_trusted
from vault.wording import tr

LOCK_WAIT = 30  # seconds
SHARED_LOCK_WAIT = 5

T = TypeVar("T")
# Told, before a write, its path, the lines that it adds, and whether they are the whole file.
Trace = Callable[[str, str, bool], None]


class HandWrittenError(VaultError):
    """A generated note would replace text that we did not write. `text` is what it would be."""

    def __init__(self, path: str, text: str, version: str) -> None:
        super().__init__(
            tr("{path} was left as it is, because it holds somebody else's text.", path=path),
            hint=tr("Move that text to a note of its own, and delete the file."),
        )
        self.text, self.version = text, version


class Writer:
    """Makes the changes of one run."""

    def __init__(
        self,
        layout: Layout,
        history: History,
        *,
        run: str,
        label: str,
        undoes: str | None = None,
        scan: Scan | None = None,
        by: Hand = "",
        trace: Trace | None = None,
    ) -> None:
        """With a `scan`, nobody has read what it writes, so it is checked on the way in."""
        self._layout, self._tree, self._history = layout, layout.tree, history
        self._tree = self._tree.as_is if undoes or by == "sync" else self._tree
        self.run, self._label, self._undoes = run, label, undoes
        self._scan, self._undoable = None if undoes else scan, True
        self._by, self._trace = by, trace

    def for_good(self) -> "Writer":
        """For a log. Undo neither takes its rows back nor finds them in the way of a change."""
        writer = copy(self)
        writer._undoable, writer._trace = False, None
        return writer

    def untraced(self) -> "Writer":
        """For what holds no new words, and so inherits from nothing."""
        writer = copy(self)
        writer._trace = None
        return writer

    def create(self, path: str, text: str) -> str:
        """Write a new note and return its path, which is numbered if `path` is taken."""
        with self._writing(path):
            path = self._free(self._tree.real(path))
            self._put(path, None, self._encoded(text))
        return path

    def replace(self, path: str, text: str, *, expected: str) -> None:
        """Overwrite a note, provided that it still has the digest `expected`."""
        self.restore(path, self._encoded(text), expected=expected)

    def compile(self, path: str, text: str) -> None:
        """Write a generated note, unless what is there is not ours to replace."""
        with self._writing(path):
            before, after = self._tree.read(path), stamped(self._encoded(text))
            if not self._is_ours(path, before):
                raise HandWrittenError(path, after.decode(), digest(before or b""))
            self._put(path, before, after, is_whole=True)
            self._tree.locate(path).touch()  # even unchanged, it is the evidence that its job ran

    def compile_beside(self, path: str, text: str) -> str:
        """For a report, whose name may be numbered. Returns its path."""
        paths = _numbered(self._tree.real(path))
        while not self._is_ours(path := next(paths), self._tree.read(path)):
            pass
        self.compile(path, text)
        return path

    def _is_ours(self, path: str, data: bytes | None) -> bool:
        if not data or not data.strip() or is_generated(data):
            return True
        return self._history.wrote_all_of(path, digest(data))

    def append(self, path: str, text: str, *, opening: str = "") -> None:
        """Add a block to the end of a note, once, in the note's own line ends."""
        with self._writing(path):
            before = self._tree.read(path)
            existing = before or self._encoded(opening)
            newline = b"\r\n" if b"\r\n" in existing else b"\n"
            block = self._encoded(text).replace(b"\n", newline)
            if block not in existing:
                gap = newline if existing.endswith(b"\n") else newline * 2
                after = existing + gap + block if existing else block
                self._put(path, before, after, template=opening)

    def edit(self, path: str, change: Callable[[Document], T], *, template: str = "") -> T:
        """Change part of a note, as it is at this moment. A missing one starts as `template`."""
        with self._writing(path):
            before = self._tree.read(path)
            document = Document(path, template.encode() if before is None else before)
            result = change(document)
            self._put(path, before, bytes(document), template=template)
        return result

    def restore(self, path: str, data: bytes | None, *, expected: str | None) -> None:
        """Put back exact bytes, or with None remove the file, if it has the digest `expected`."""
        with self._writing(path):
            before = self._tree.read(path)
            if (None if before is None else digest(before)) != expected:
                raise ChangedError(path)
            self._put(path, before, data)

    def move(self, path: str, to: str, *, expected: str | None) -> str:
        """Move a file that has the digest `expected`. `to` is numbered if another file has it."""
        with self._writing(to):
            to = self._tree.real(to)
            data = self._tree.read(path)
            if data is None or digest(data) != expected:
                raise ChangedError(path)
            if self._tree.read(to) != data:  # or a move that was killed halfway left it there
                mover = self.untraced()
                if is_trusted(self._layout, path):
                    mover._scan = None  # it adds nothing to what is trusted
                mover._put(to := self._free(to, but=path), None, data)
            self._put(path, data, None)
        return to

    def record(self, path: str, before: bytes | None, after: bytes | None) -> None:
        """Put in the history a change that another program has made, so that it can be undone."""
        with _explained(path), locked(self._history.folder / "lock", LOCK_WAIT):
            self._history.record(self._change(path, before, self._kept(after), ()))

    @contextmanager
    def holding(self) -> Iterator[None]:
        """Keep every other write out, while git moves the files itself."""
        with _explained(self._tree.root.name), locked(self._history.folder / "lock", LOCK_WAIT):
            yield

    @contextmanager
    def _writing(self, path: str) -> Iterator[None]:
        with self._logged(), _explained(path), ExitStack() as locks:
            locks.enter_context(locked(self._history.folder / "lock", LOCK_WAIT))
            self._tree.check()  # or making the parent folders would resurrect an unmounted vault
            sweep_drafts(self._tree.locate(path).parent)
            if shared := self._layout.shared_lock(path):
                locks.enter_context(locked(self._tree.locate(shared), SHARED_LOCK_WAIT, tidy=True))
            marked_folders(self._tree.root, afresh=True)  # it may just have been renamed
            is_guest = self._tree.usual(path).startswith(f"{META}/") and not self._layout.owns_meta
            # A sync may be filling an empty folder with a vault that does own `_meta/`.
            if is_guest and not (self._undoes or self._by == "sync" or self._tree.has(GUEST_MARK)):
                self.untraced()._put(GUEST_MARK, None, self._encoded(guest_note()))
            yield

    @contextmanager
    def _logged(self) -> Iterator[None]:
        try:
            yield
        except BlockedError as error:
            if self._scan:
                self._scan.log(error)
            raise

    def _put(
        self,
        path: str,
        before: bytes | None,
        after: bytes | None,
        *,
        template: str = "",
        is_whole: bool = False,
    ) -> None:
        if after == before:
            return
        path = self._tree.real(path)
        apart = (
            before is None and not (self._undoes or self._by == "sync") and self._tree.apart(path)
        )
        if apart and name_of(path) in self._their_names():
            path = apart
        if self._scan and after and is_trusted(self._layout, path):
            self._scan.check(path, added(before, after))
        if self._trace and after:
            known = b"" if is_whole else before or self._encoded(template)
            self._trace(path, added(known, after), is_whole or before is None)
        target, folders = self._tree.locate(path), self._missing_folders(path)
        # A rename would get past a read-only bit, which somebody set on purpose.
        if before is not None and not target.stat().st_mode & stat.S_IWUSR:
            raise VaultError(
                tr("{path} is read-only.", path=path), hint=tr("Make it writable, then try again.")
            )
        if after is None:
            with self._recorded(path, before, None, folders):
                target.unlink()
            return
        with draft_for(target) as (draft, file):
            if before is not None:
                shutil.copymode(target, draft)
            file.write(after)
            flush(file)
            with self._recorded(path, before, self._kept(after), folders):
                publish(draft, target)
        if path.endswith(MARK_NAME):
            marked_folders(self._tree.root, afresh=True)

    @contextmanager
    def _recorded(
        self, path: str, before: bytes | None, after: str | None, folders: tuple[str, ...]
    ) -> Iterator[None]:
        """Recorded first: after a crash, a record of nothing is harmless. The reverse is not."""
        change = self._change(path, before, after, folders)
        record = self._history.record(change) if self._undoable else None
        try:
            # Editors do not take our lock, so look again at the last possible moment.
            if self._tree.read(path) != before:
                raise ChangedError(path)
            yield
        except Exception:
            if record:
                record.unlink()
            raise

    def _change(
        self, path: str, before: bytes | None, after: str | None, folders: tuple[str, ...]
    ) -> Change:
        return Change(
            run=self.run,
            label=self._label,
            path=path,
            before=self._kept(before),
            after=after,
            folders=folders,
            undoes=self._undoes,
            by=self._by,
        )

    def _kept(self, data: bytes | None) -> str | None:
        return self._history.keep(data) if self._undoable else None

    def _encoded(self, text: str) -> bytes:
        return self._layout.conformed(text).encode()

    def _missing_folders(self, path: str) -> tuple[str, ...]:
        return tuple(
            str(each) for each in PurePosixPath(path).parents if not self._tree.has(str(each))
        )

    def _free(self, path: str, but: str = "") -> str:
        """Nor does a note of ours take the name of one of the owner's, and with it their links."""
        tree = self._tree
        theirs = self._their_names(but) if path.startswith(f"{tree.own_folder}/") else set()
        return next(it for it in _numbered(path) if not (tree.has(it) or name_of(it) in theirs))

    def _their_names(self, but: str = "") -> set[str]:
        if not self._layout.writes_little:  # other programs look for our notes by name
            return set()
        own, files = f"{self._tree.own_folder}/", self._tree.walk("", lambda *_: None)
        return {name_of(each) for each, _ in files if each != but and not each.startswith(own)}


def _numbered(path: str) -> Iterator[str]:
    yield path
    folder, slash, name = path.rpartition("/")
    stem, dot, suffix = name.partition(".")
    yield from (f"{folder}{slash}{stem}-{number}{dot}{suffix}" for number in count(2))


@contextmanager
def _explained(path: str) -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise VaultError(
            tr(
                "{path} was not written, because another program is writing to the vault.",
                path=path,
            ),
            hint=tr("Try again when it has finished."),
        ) from None
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        raise VaultError(
            tr(
                "{path} was not written: {reason}.",
                path=path,
                reason=f"{error.strerror or error}{where}",
            ),
            hint=tr(
                "Nothing was changed. Check the free space and the permissions, then try again."
            ),
        ) from error
