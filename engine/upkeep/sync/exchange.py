"""One sync with an rclone remote: each side is compared with their last agreement.

rclone only carries files to and from a staging folder. What enters the vault goes through the
writer, so it is atomic, checked against an edit in progress, and can be undone.
"""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from engine.upkeep.sync import git, ledger, questions, rules, sharing
from engine.upkeep.sync.answers import answer, answers_folder
from engine.upkeep.sync.backend import SyncTally
from engine.upkeep.sync.ledger import Agreed, check_same_vault
from engine.upkeep.sync.questions import Deletion
from engine.upkeep.sync.remote import Remote, RemoteFile
from engine.workspace.errors import EXPLAINED, UserError, explain
from engine.workspace.folders import made_private
from engine.workspace.text import and_more, tr
from engine.workspace.workspace import Workspace
from vault.conflicts import copy_of, original_of
from vault.history import digest
from vault.lists import is_list

CLOCK_TICK = 0.02  # seconds by which a file's time may lag behind the clock


class RemoteExchange:
    def __init__(self, workspace: Workspace, remote: Remote, tally: SyncTally) -> None:
        self._workspace, self._tree, self._remote = workspace, workspace.tree.as_is, remote
        self._tally, self._writer = tally, workspace.writer(label=tr("Sync"), by="sync")
        self._layout = workspace.layout
        self._agreed = ledger.read(workspace, remote.address)
        self._ours: dict[str, str] = {}  # digests
        self._theirs: dict[str, RemoteFile] = {}
        self._apart: set[str] = set()  # neither sent nor fetched, and not taken for deleted
        self._older: set[str] = set()  # here, than the version that was agreed on
        self._emptied: list[Deletion] = []
        self._troubles: list[BaseException] = []

    def run(self) -> None:
        listed = self._remote.files()
        if self._agreed and not self._agreed.keys() & listed.keys():
            raise UserError(
                tr(
                    "{target} is missing, or has none of the files that it had.",
                    target=self._remote.address,
                ),
                hint=tr("If that is as it should be, `lifeos-tui sync --afresh` fills it again."),
            )
        check_same_vault(self._workspace, self._remote, listed, self._agreed)
        self._survey(listed)
        before = dict(self._agreed)
        try:
            self._act_on_refusals()
            self._receive()
            for path in sharing.identify(self._workspace):
                self._ours[path] = str(self._tree.digest(path))
            self._send()
            self._settle_deletions(before)
        finally:
            ledger.write(self._workspace, self._remote.address, self._agreed)
        if self._troubles:
            reason, hint = explain(self._troubles[0])
            raise UserError(reason + and_more(len(self._troubles) - 1), hint=hint)

    def _survey(self, listed: dict[str, RemoteFile]) -> None:
        sieve, odd = rules.Sieve(self._workspace), []
        for path, entry in self._tree.walk():
            self._apart.add(path)
            if not entry.is_file(follow_symlinks=False) or not _can_be_named(path):
                odd.append(path)
                continue
            with self._trying(path):
                status, agreed = entry.stat(), self._agreed.get(path)
                stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
                if agreed and agreed.here == stamp:
                    self._ours[path] = agreed.digest
                elif sieve.passes(path) and (found := self._tree.digest(path)):
                    self._ours[path] = found
                    if agreed and agreed.digest == found:
                        self._agreed[path] = replace(agreed, here=stamp)
                    elif agreed and status.st_mtime < agreed.at:
                        # It differs, and yet was not edited since: an older copy has been put back.
                        self._older.add(path)
                        self._agreed[path] = replace(agreed, digest="", there="")
                    elif agreed and path in listed:
                        self._hold_if_emptied(path, agreed, listed[path])
        self._apart -= self._ours.keys()
        for path, file in listed.items():
            if rules.never_synced(path):
                self._apart.add(path)
            elif not _can_be_named(path) or not 0 <= file.size <= rules.MAX_BYTES:
                self._apart.add(path)
                odd.append(path)
        self._theirs = listed
        self._tally.notices += sieve.notices()
        if odd:
            words = tr(
                "Left out, as a link or for its name or size: {paths}", paths=rules.named(odd)
            )
            self._tally.notices.append(words)

    def _hold_if_emptied(self, path: str, agreed: Agreed, there: RemoteFile) -> None:
        is_emptied = there.size and rules.is_emptied(path, self._tree.read(path) or b"")
        if not (is_emptied and there.stamp == agreed.there):
            return
        emptying = self._deletion(path, made_here=True, emptied=True)
        if (confirmed := answer(self._workspace, emptying.token)) is None:
            self._emptied.append(emptying)
            del self._ours[path]
        elif not confirmed:  # as if the empty one had been agreed on, and theirs were newer
            self._agreed[path] = Agreed(self._ours[path], "")

    def _act_on_refusals(self) -> None:
        """With the agreement forgotten, the side that still has the file has a new one."""
        for deletion in self._deletions():
            if answer(self._workspace, deletion.token) is False:
                self._forget(deletion)

    def _receive(self) -> None:
        changed = [
            path
            for path, file in self._theirs.items()
            if path not in self._apart
            and (path not in self._agreed or self._agreed[path].there != file.stamp)
        ]
        with self._staging() as folder:
            self._remote.download(changed, folder)
            for path in changed:
                with self._trying(path):
                    self._take(path, (folder / path).read_bytes())

    def _take(self, path: str, data: bytes) -> None:
        agreed, ours, theirs = self._agreed.get(path), self._ours.get(path), digest(data)
        stamp = self._theirs[path].stamp
        if agreed and agreed.digest == theirs:
            self._agreed[path] = replace(agreed, there=stamp)
            return
        mine = (self._tree.read(path) or b"") if ours and ours != theirs else b""
        is_unchanged = agreed and ours == agreed.digest
        if ours == theirs:
            pass
        elif rules.is_emptied(path, data) and mine.strip():
            emptying = is_unchanged and self._deletion(path, made_here=False, emptied=True)
            if emptying and answer(self._workspace, emptying.token) is None:
                self._emptied.append(emptying)
                self._apart.add(path)
                return
        elif ours is None or is_unchanged or not mine.strip():
            self._write(path, data)
            if agreed and ours is None:
                self._tally.notices.append(rules.kept_the_edit(path))
        elif not self._came_by_git(path, data):
            self._reconcile(path, mine, data)
        self._agree(path, Agreed(theirs, stamp, at=time.time() - CLOCK_TICK), data)

    def _reconcile(self, path: str, ours: bytes, theirs: bytes) -> None:
        agreed = self._agreed.get(path)
        base = self._workspace.history.copy(agreed.digest) if agreed and agreed.digest else None
        if (data := rules.settled(self._layout, path, base, ours, theirs)) is None:
            data, other = (theirs, ours) if path in self._older else (ours, theirs)
            if (copy := copy_of(path, digest(other))) not in self._ours:
                self._write(copy, other)
            self._tally.notices.append(rules.kept_both(path, copy))
        if data != ours:
            self._write(path, data)

    def _agree(self, path: str, agreed: Agreed, data: bytes) -> None:
        if is_list(self._layout, path):  # to tell, next time, what each side has added
            self._workspace.history.keep(data)
        # If ours differs, it is owed to them, and is not to be taken for an older copy.
        self._agreed[path] = (
            agreed if self._ours.get(path) == agreed.digest else replace(agreed, at=0)
        )

    def _came_by_git(self, path: str, data: bytes) -> bool:
        """Then git has merged it already, or has kept both, and nobody need be asked twice."""
        return any(each.repository.has_held(path, data) for each in git.find(self._workspace))

    def _write(self, path: str, data: bytes) -> None:
        self._writer.restore(path, data, expected=self._ours.get(path))
        self._ours[path] = digest(data)
        self._tally.received += 1

    def _send(self) -> None:
        owed = [
            path
            for path, ours in self._ours.items()
            if path not in self._apart
            and (path not in self._agreed or self._agreed[path].digest != ours)
        ]
        sending: dict[str, Agreed] = {}
        with self._staging() as folder:
            for path in owed:
                with self._trying(path):
                    sending[path] = self._stage(path, folder / path)
            try:
                self._remote.upload(sending, folder)
                unchanged = self._still_as_listed([*sending])
                self._remote.withdraw(sending.keys() - {*unchanged})
                self._remote.publish(sending := {path: sending[path] for path in unchanged})
            finally:
                if owed:
                    self._remote.discard_upload()
        arrived = self._remote.files() if sending else {}
        for path, sent in sending.items():
            with self._trying(path):
                self._confirm(path, sent, arrived.get(path))

    def _stage(self, path: str, staged: Path) -> Agreed:
        """A copy is sent, so that what is on record is what went, whatever is saved meanwhile."""
        milliseconds, data = time.time_ns() // 10**6, self._tree.locate(path).read_bytes()
        if is_list(self._layout, path):
            self._workspace.history.keep(data)
        staged.parent.mkdir(parents=True, exist_ok=True)
        staged.write_bytes(data)
        os.utime(staged, ns=(milliseconds * 10**6,) * 2)
        return Agreed(
            digest(data), f"{len(data)} {milliseconds}", at=milliseconds / 1000 - CLOCK_TICK
        )

    def _confirm(self, path: str, sent: Agreed, arrived: RemoteFile | None) -> None:
        if not arrived:
            raise UserError(
                tr("{path} did not arrive under that name.", path=path),
                hint=tr("Rename it: the remote may not allow some character in it."),
            )
        if path in self._agreed and path not in self._theirs:
            self._tally.notices.append(rules.kept_the_edit(path))
        # Another stamp is a remote that keeps coarser times, or somebody's newer version.
        self._agreed[path] = sent if arrived.stamp == sent.there else replace(sent, there="")
        self._theirs[path] = arrived
        self._tally.sent += 1

    def _still_as_listed(self, paths: list[str]) -> list[str]:
        """A remote has no lock, so look again at the last moment before overwriting anything."""
        now = self._remote.files() if paths else {}
        if moved := {path for path in paths if now.get(path) != self._theirs.get(path)}:
            words = tr("Changed there during the sync: {paths}.", paths=rules.named(moved))
            self._troubles.append(UserError(words, hint=tr("Sync again.")))
        return [path for path in paths if path not in moved]

    def _settle_deletions(self, before: dict[str, Agreed]) -> None:
        for path in self._agreed.keys() - self._ours.keys() - self._theirs.keys() - self._apart:
            del self._agreed[path]
        # A file that has just turned up elsewhere, byte for byte, was moved: nothing is lost.
        moved = {it.digest for path, it in self._agreed.items() if path not in before}
        doomed, unsettled = {}, []
        for deletion in self._deletions():
            # A conflict's copy goes when the user chooses a version, which is confirmation enough.
            is_harmless = deletion.digest in moved or original_of(deletion.path)
            if not is_harmless and not answer(self._workspace, deletion.token):
                unsettled.append(deletion)
            elif deletion.made_here:
                doomed[deletion.path] = deletion
            else:
                with self._trying(deletion.path):
                    self._writer.restore(deletion.path, None, expected=deletion.digest)
                    self._forget(deletion)
                    self._tally.received += 1
        self._remote.delete(paths := self._still_as_listed([*doomed]))
        for path in paths:
            self._forget(doomed[path])
        self._tally.sent += len(paths)
        questions.ask_about_deletions(
            self._workspace, self._remote.address, unsettled + self._emptied
        )

    def _deletions(self) -> list[Deletion]:
        """The files that one side lacks, and the other has not changed."""
        found = []
        for path, agreed in self._agreed.items():
            ours, theirs = self._ours.get(path), self._theirs.get(path)
            made_here = not ours and theirs is not None and theirs.stamp == agreed.there
            if path not in self._apart and (made_here or (not theirs and ours == agreed.digest)):
                found.append(self._deletion(path, made_here=made_here))
        return found

    def _deletion(self, path: str, *, made_here: bool, emptied: bool = False) -> Deletion:
        agreed = self._agreed[path]
        named = f"{self._remote.address}\0{path}\0{agreed.at}\0{made_here}" + "\0emptied" * emptied
        return Deletion(path, agreed.digest, made_here, digest(named.encode()), emptied)

    def _forget(self, deletion: Deletion) -> None:
        del self._agreed[deletion.path]
        (answers_folder(self._workspace) / deletion.token).unlink(missing_ok=True)

    @contextmanager
    def _trying(self, path: str) -> Iterator[None]:
        """One file's trouble fails the sync, but not before the others have had their turn."""
        try:
            yield
        except EXPLAINED as error:
            self._troubles.append(error)
            self._apart.add(path)

    @contextmanager
    def _staging(self) -> Iterator[Path]:
        folder = self._workspace.state / "sync/staging"
        shutil.rmtree(folder, ignore_errors=True)  # what a killed sync left
        try:
            yield made_private(folder)
        finally:
            shutil.rmtree(folder)


def _can_be_named(path: str) -> bool:
    """In rclone's list of files, which is lines of UTF-8, and as a visible file in the vault."""
    visible = all(part and part[0] != "." for part in path.split("/"))
    return visible and not any(each < " " or "\ud800" <= each <= "\udfff" for each in path)
