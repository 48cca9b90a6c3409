"""Git: commit, pull and push.

The working tree only ever moves by a fast-forward, to a merge that is already finished. So there is
no moment at which a kill could leave a merge or a rebase half done.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from engine.upkeep.sync import losses, questions, rules, sharing
from engine.upkeep.sync.answers import forget_answers
from engine.upkeep.sync.backend import Distance, SyncTally, UnsettledError, WaitingError
from engine.upkeep.sync.merging import merge, with_restored
from engine.upkeep.sync.repository import Repository, Upstream, failure
from engine.workspace.errors import UserError
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace
from vault.marker import MARKER

ATTEMPTS = 3  # when a note is saved, or another machine pushes, while we are at work


def find(workspace: Workspace) -> Iterator["Git"]:
    if workspace.sync.git and (repository := Repository.around(workspace.tree.root)):
        try:
            # A vault that merely lies under a repository, such as one of dotfiles, is not in it.
            wanted = repository.has_upstream() and not (
                repository.prefix and not repository.listed("ls-files", "--", repository.vault)
            )
        except UserError:
            wanted = not repository.prefix  # git cannot read it, which a sync then reports
        if wanted:
            yield Git(workspace, repository)


@dataclass(frozen=True)
class Git:
    workspace: Workspace
    repository: Repository
    name: str = "git"

    def address(self) -> str:
        try:
            return self.repository.upstream().url
        except UnsettledError:
            self.repository.check_at_rest()  # a rebase is the better reason for a detached head
            raise

    def outgoing(self) -> list[str]:
        repository = self.repository
        repository.check_at_rest()
        committed = self._outgoing(repository.commit_at(repository.upstream().tracking))
        paths = {*committed, *self._changes(SyncTally())}
        return sorted(path.removeprefix(repository.prefix) for path in paths)

    def distance(self) -> Distance | None:
        with suppress(UserError):
            span = f"HEAD...{self.repository.upstream().tracking}"
            counts = self.repository.git("rev-list", "--left-right", "--count", span, "--")
            return Distance(*map(int, counts.split()))
        return None

    def exchange(self, tally: SyncTally) -> None:
        repository = self.repository
        repository.check_at_rest()
        upstream = repository.upstream()
        questions.withdraw_deletions(self.workspace, self.name)
        self._hold_losses(tally)
        if self.workspace.tree.has(MARKER):
            sharing.share(self.workspace)
        self._commit(tally)  # first, so that it is done offline too
        theirs = self._fetch(upstream)
        for attempts_left in reversed(range(ATTEMPTS)):
            self._check_outgoing(theirs)
            try:
                self._pull(theirs, tally)
            except WaitingError:
                raise
            except UserError:
                repository.check_at_rest()
                if not (attempts_left and self._commit(tally)):
                    raise
                continue
            if sharing.identify(self.workspace):
                self._commit(tally)
            try:
                self._push(upstream, theirs, tally)
                return forget_answers(self.workspace, losses.TOKENS)
            except UserError:
                known, theirs = theirs, self._fetch(upstream)
                if not attempts_left or theirs == known:
                    raise
        return None

    def _hold_losses(self, tally: SyncTally) -> None:
        repository, changed = self.repository, self._changes(tally)
        if not (changed and (head := repository.commit_at("HEAD"))):
            return
        before = losses.files_at(repository, head)
        after = losses.files_now(repository, before, [*changed])
        writer, tree = self.workspace.writer(label=tr("Sync"), by="sync"), self.workspace.tree.as_is
        for path in losses.unwanted(self.workspace, before, after, made_here=True):
            data = os.fsencode(repository.git("cat-file", "--filters", f"{head}:{path}"))
            path = path.removeprefix(repository.prefix)
            writer.restore(path, data, expected=tree.digest(path))
            tally.received += 1

    def _commit(self, tally: SyncTally) -> bool:
        return bool(changed := self._changes(tally)) and self._commit_only(changed)

    def _changes(self, tally: SyncTally) -> dict[str, str]:
        """Those that are ours to commit, each with its state."""
        repository, sieve = self.repository, rules.Sieve(self.workspace)
        status = repository.listed(
            *("status", "--porcelain", "--untracked-files=all", "--no-renames"),
            *("--ignore-submodules=all", "--", repository.vault),
        )
        changes = [(each[:2], each[3:].removeprefix(repository.prefix)) for each in status]
        staged = {path for state, path in changes if state[0] not in " ?"}
        nested = {path for _, path in changes if path.endswith("/")}
        ours = {
            repository.prefix + path: state
            for state, path in changes
            if path not in staged and path not in nested and sieve.passes(path)
        }
        notices = sieve.notices()
        if staged:
            notices.append(
                tr("Left for you to commit, as staged: {paths}", paths=rules.named(staged))
            )
        if nested:
            notices.append(
                tr("Left out, as another repository: {paths}", paths=rules.named(nested))
            )
        tally.notices += notices
        return ours

    def _commit_only(self, states: dict[str, str]) -> bool:
        repository, before = self.repository, self.repository.commit_at("HEAD")
        try:
            if new := [path for path, state in states.items() if state == "??"]:
                repository.on_paths("add", "--intent-to-add", paths=new)
            # A file can be listed and yet not differ, as when only its line ends have changed.
            if before and not states.keys() & set(
                repository.listed("diff", "--name-only", "--no-renames", before, "--")
            ):
                return False
            repository.on_paths("commit", "--quiet", "--only", "-m", "[life-os] sync", paths=states)
        finally:
            # A hook that refuses or rewrites leaves entries that would pass for the user's staging.
            with suppress(UserError):
                repository.on_paths("reset", "--quiet", paths=states)
        return True

    def _fetch(self, upstream: Upstream) -> str | None:
        """Their commit. None if the branch is not there yet."""
        refs = f"+{upstream.ref}:{upstream.tracking}"
        done = self.repository.attempt("fetch", "--progress", "--", upstream.remote, refs)
        if done.code and "couldn't find remote ref" not in done.err:
            raise failure("fetch", done)
        return None if done.code else self.repository.commit_at(upstream.tracking)

    def _check_outgoing(self, theirs: str | None) -> None:
        """The user's own commits would go with ours. Some of them are not ours to publish."""
        prefix = self.repository.prefix
        if foreign := [path for path in self._outgoing(theirs) if not path.startswith(prefix)]:
            raise UserError(
                tr(
                    "Commits that are not pushed yet change files outside the vault: {paths}.",
                    paths=rules.named(foreign),
                ),
                hint=tr("Push those yourself when they are ready, then sync again."),
            )
        added = (path.removeprefix(prefix) for path in self._outgoing(theirs, "--diff-filter=A"))
        if unfit := [it for it in added if rules.named_like_a_key(it) or rules.never_synced(it)]:
            raise UserError(
                tr(
                    "Commits that are not pushed yet hold a key file or a backup: {paths}.",
                    paths=rules.named(unfit),
                ),
                hint=tr("Take it out of those commits, or push them yourself."),
            )

    def _outgoing(self, theirs: str | None, *only: str) -> set[str]:
        if not self.repository.commit_at("HEAD"):
            return set()
        plainly = ("--format=", "--name-only", "--no-renames", "--no-show-signature", "--root")
        span = f"{theirs}..HEAD" if theirs else "HEAD"
        return set(self.repository.listed("log", *plainly, *only, span, "--"))

    def _pull(self, theirs: str | None, tally: SyncTally) -> None:
        repository, ours = self.repository, self.repository.commit_at("HEAD")
        if not theirs or (ours and repository.contains(ours, theirs)):
            return
        diverged = ours and not repository.contains(theirs, ours)
        goal, notices = theirs, list[str]()
        if ours and diverged:
            goal, notices = merge(repository, self.workspace.layout, ours, theirs)
        if ours:
            before, after = (losses.files_at(repository, each) for each in (ours, goal))
            if kept := losses.unwanted(self.workspace, before, after, made_here=False):
                goal = with_restored(repository, goal, kept, ours)
        with self.workspace.writer(label=tr("Sync")).holding():
            repository.git(
                *("merge", "--ff-only", "--quiet", "--no-squash"),
                *("--no-autostash", "--no-overwrite-ignore", goal),
            )
        compared = ("diff-tree", "-r", "--name-only", ours) if ours else ("ls-files",)
        goals = (goal,) if ours else ()
        tally.received += len(repository.listed(*compared, *goals, "--", repository.vault))
        tally.notices += notices

    def _push(self, upstream: Upstream, theirs: str | None, tally: SyncTally) -> None:
        if (ours := self.repository.commit_at("HEAD")) and ours != theirs:
            sending = self._outgoing(theirs)
            self.repository.git(
                "push", "--progress", "--", upstream.remote, f"{ours}:{upstream.ref}"
            )
            tally.sent += len(sending)
