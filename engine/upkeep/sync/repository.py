"""The git repository that a vault is in, through the user's own git."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from engine.upkeep.sync import programs
from engine.upkeep.sync.backend import UnsettledError
from engine.upkeep.sync.programs import Finished
from engine.workspace.errors import UserError
from engine.workspace.text import tr

LOCAL_SILENCE = 120  # seconds; the user's hooks run within it
NETWORK_SILENCE = 45

_ENVIRONMENT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",  # empty, it also overrides core.askPass and SSH_ASKPASS
    "GCM_INTERACTIVE": "never",
    "GIT_OPTIONAL_LOCKS": "0",
    "LANGUAGE": "en",  # some failures are told apart by their words
}
_NOISE = re.compile(r"(remote: )?([A-Z][a-z]+ (objects|deltas):|Delta comp|Total \d|hint:|To |$)")
_WANTS_CREDENTIALS = re.compile(
    "prompts disabled|Authentication failed|Permission denied \\(|Host key verification"
)
_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}


@dataclass(frozen=True)
class Upstream:
    remote: str
    branch: str
    url: str

    @property
    def ref(self) -> str:
        return f"refs/heads/{self.branch}"

    @property
    def tracking(self) -> str:
        return f"refs/remotes/{self.remote}/{self.branch}"


@dataclass(frozen=True)
class Repository:
    top: Path
    prefix: str  # the vault's folder in it, ending in a slash, or empty

    @classmethod
    def around(cls, vault: Path) -> "Repository | None":
        for top in (vault, *vault.parents):
            if os.path.lexists(top / ".git"):
                return cls(top, "" if top == vault else f"{vault.relative_to(top)}/")
        return None

    @property
    def vault(self) -> str:
        """As a pathspec."""
        return f":(literal){self.prefix}" if self.prefix else "."

    def attempt(self, *arguments: str, given: bytes = b"", **env: str) -> Finished:
        silence = NETWORK_SILENCE if arguments[0] in ("fetch", "push") else LOCAL_SILENCE
        return programs.run(
            ["git", *arguments], cwd=self.top, silence=silence, env=_ENVIRONMENT | env, given=given
        )

    def git(self, *arguments: str, given: bytes = b"", **env: str) -> str:
        if (done := self.attempt(*arguments, given=given, **env)).code:
            raise failure(arguments[0], done)
        return done.out

    def listed(self, command: str, *arguments: str) -> list[str]:
        return [each for each in self.git(command, "-z", *arguments).split("\0") if each]

    def on_paths(self, *arguments: str, paths: Iterable[str]) -> None:
        given = b"".join(os.fsencode(f":(literal){path}\0") for path in paths)
        self.git(*arguments, "--pathspec-from-file=-", "--pathspec-file-nul", given=given)

    def commit_at(self, ref: str) -> str | None:
        return self.attempt("rev-parse", "--quiet", "--verify", ref).out.strip() or None

    def blob(self, name: str) -> bytes:
        return os.fsencode(self.git("cat-file", "blob", name))

    def contains(self, commit: str, ancestor: str) -> bool:
        return self.attempt("merge-base", "--is-ancestor", ancestor, commit).code == 0

    def has_held(self, path: str, data: bytes) -> bool:
        """Whether this version of a file of the vault's is in the branch's history."""
        path = self.prefix + path
        blob = self.git("hash-object", "--stdin", f"--path={path}", given=data).strip()
        search = ("-1", "--format=%H", "--no-show-signature", "--full-history")
        found = self.attempt("log", *search, f"--find-object={blob}", "--", f":(literal){path}")
        return bool(found.out)

    def config(self) -> dict[str, str]:
        return dict(entry.partition("\n")[::2] for entry in self.listed("config", "--list"))

    def has_upstream(self) -> bool:
        """On any branch, so that leaving that branch is reported and does not just end syncing."""
        settings = self.listed("config", "--local", "--includes", "--list")
        return any(re.fullmatch(r"branch\..+\.remote\n(?!\.$).+", each) for each in settings)

    def upstream(self) -> Upstream:
        if not (branch := self.git("branch", "--show-current").strip()):
            raise UnsettledError(
                tr("The repository is on no branch: its HEAD is detached."),
                hint=tr("Go back to your branch with `git switch`, then sync again."),
            )
        config = self.config()
        remote, ref = (config.get(f"branch.{branch}.{key}") for key in ("remote", "merge"))
        if not ref or not remote or remote == ".":
            raise UnsettledError(
                tr("The branch {branch} has no upstream.", branch=branch),
                hint=tr("Switch to one that has, or give it one with `git push -u`."),
            )
        # Whoever pulls from a template and pushes to a fork must not send their life to the first.
        own = config.get(f"branch.{branch}.pushremote") or config.get("remote.pushdefault", remote)
        url = config.get(f"remote.{own}.pushurl") or config.get(f"remote.{own}.url", own)
        return Upstream(own, ref.removeprefix("refs/heads/") if own == remote else branch, url)

    def check_at_rest(self) -> None:
        """Whatever somebody else has begun is theirs to finish."""
        folder = Path(self.git("rev-parse", "--absolute-git-dir").removesuffix("\n"))
        begun = [name for mark, name in _UNFINISHED.items() if (folder / mark).exists()]
        if begun or self.git("ls-files", "--unmerged"):
            raise UnsettledError(
                tr("A git {operation} is in progress.", operation=begun[0] if begun else "merge"),
                hint=tr("Finish or abort it with git, then sync again."),
            )
        if (lock := folder / "index.lock").exists():
            raise UserError(
                tr("{path} exists, so git is at work here or was interrupted.", path=lock),
                hint=tr("If no git is running, delete that file. Then sync again."),
            )


def failure(command: str, done: Finished) -> UserError:
    lines = (line.strip() for line in (done.err or done.out).splitlines())
    said = " ".join(line for line in lines if not _NOISE.match(line))
    if _WANTS_CREDENTIALS.search(said):
        hint = tr("A sync never prompts. Use an ssh agent or a git credential helper.")
    elif command in ("fetch", "push"):
        hint = tr("Your changes are committed here, and the next sync tries again.")
    elif "unrelated histories" in said:
        hint = tr("That remote holds another vault. Give this one a remote of its own.")
    elif "usage: git merge-tree" in said:
        hint = tr("Merging needs git 2.38 or later.")
    else:
        hint = tr("Mend that in the repository, then sync again.")
    words = said or tr("exit status {n}", n=done.code)
    return UserError(
        tr("`{command}` failed: {said}", command=f"git {command}", said=words), hint=hint
    )
