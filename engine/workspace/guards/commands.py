"""Which shell commands need a yes first. It reads a command as a shell would, and runs nothing.

This catches accidents. It is no sandbox: what a script does inside is not seen.
"""

import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from itertools import dropwhile
from pathlib import PurePosixPath

from engine.workspace.text import later, tr

MAX_CHARS = 20_000
MAX_DEPTH = 8  # of commands inside commands

Words = Sequence[str]

_DELETES = later("{program} deletes files")
_OVERWRITES = later("{program} can overwrite files")
_DISK = later("{program} can erase a disk")
_STOPS = later("{program} stops programs or the machine")
_DISCARDS = later("{program} discards work or history")
_RIGHTS = later("{program} changes the rights to a whole folder")
_ROOT = later("{program} runs with another user's rights")
_DATA = later("{program} deletes data")
_UNSEEN = later("{program} runs commands that cannot be read beforehand")

_OPERATORS = "();<>|&\n`"
_KEYWORDS = {"!", "{", "}", "if", "then", "elif", "else", "do", "while", "until", "function"}
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "fish"}
_INTERPRETERS = {"python", "perl", "ruby", "node", "php"}
_WRAPPERS = {
    *("env", "command", "builtin", "exec", "nohup", "nice", "ionice", "time", "timeout", "stdbuf"),
    *("setsid", "xargs", "parallel", "watch", "flock", "busybox", "caffeinate", "ssh", "eval"),
}
_ASSIGNMENT = re.compile(r"\w+\+?=")
_LITERAL = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.|(?<!\S)#[^\n]*|(?<!\S)\d(?=[<>])""", re.S)
_EXPANDS = re.compile(r"[$*?]|[\[{]\w")
_SUBSTITUTION = re.compile(r"\$\((.*)\)|`(.*)`", re.DOTALL)
_HARMLESS_TARGET = re.compile(r"/dev/(?:null|stdout|stderr|tty)|\d|-")
_DROPS = re.compile(r"(?i)\b(?:drop\s+(?:table|database|schema)|truncate\s|delete\s+from|flushall)")
_REMOVES = re.compile(r"\b(?:rmtree|unlink(?:Sync)?|rm(?:Sync|_rf|dir)|os\.(?:remove|system))\b")


def destructive(command: str) -> str | None:
    """Why it could destroy something, or None. What cannot be read counts as destructive."""
    try:
        return _judge(command, 0)
    except ValueError:
        return tr("it cannot be read as a shell command")


def _judge(command: str, depth: int) -> str | None:
    if depth > MAX_DEPTH or len(command) > MAX_CHARS:
        raise ValueError
    return next(filter(None, _reasons(command, depth)), None)


def _reasons(command: str, depth: int) -> Iterator[str | None]:
    lexer = shlex.shlex(_protected(command), posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    words: list[str] = []
    operator, is_fed = "", False
    for token in (*lexer, ";"):
        if token and not token.strip(_OPERATORS):
            operator = token
            if token.strip("<>&") or token in ("&", "&&"):
                if token.endswith(">|"):
                    continue
                yield _simple(words, depth, is_fed=is_fed or token.startswith("<("))
                words, is_fed = [], "|" in token.replace("||", "")
            is_fed = is_fed or "<" in token
            continue
        word = token.replace("\0", "")
        if inner := _SUBSTITUTION.search(word):
            yield _judge(inner[1] or inner[2] or "", depth + 1)
        if not operator.rstrip("&|").endswith(("<", ">")):
            words.append(word)
        elif ">" in operator and not _is_harmless(operator, word):
            yield tr("it overwrites {path}", path=word)
        operator = ""


def _protected(command: str) -> str:
    """Without comments or joined lines, and with a NUL on each quoted part.

    shlex drops quotes, and `echo ">"` would then look like a redirection.
    """

    def marked(found: re.Match[str]) -> str:
        is_dropped = found[0] == "\\\n" or found[0][0] not in "'\"\\"
        return "" if is_dropped else f"\0{found[0]}"

    return _LITERAL.sub(marked, command)


def _is_harmless(operator: str, target: str) -> bool:
    is_appended = ">>" in operator and not target.startswith("/dev/")
    return is_appended or bool(_HARMLESS_TARGET.fullmatch(target))


def _simple(words: Words, depth: int, *, is_fed: bool = False) -> str | None:
    """One program with its arguments. It is fed if its input is a pipe or a redirection."""
    words = list(dropwhile(lambda word: word in _KEYWORDS or _ASSIGNMENT.match(word), words))
    if not words:
        return None
    program, arguments = PurePosixPath(words[0]).name.lower(), words[1:]
    family = re.sub(r"(?<=[a-z])[\d.]+$|(?<=^mkfs)\..*", "", program)
    if _EXPANDS.search(program):
        return tr(_UNSEEN, program=words[0])
    if family in _WRAPPERS:
        return _wrapped(program, arguments, depth, is_fed=is_fed)
    if family == "find" and {"-exec", "-execdir", "-ok", "-okdir"} & {*arguments}:
        after = list(dropwhile(lambda word: not word.startswith(("-exec", "-ok")), arguments))
        if reason := _wrapped(program, after, depth, is_fed=False):
            return reason
    if family in _SHELLS and _has(arguments, "c"):
        return next(filter(None, (_judge(each, depth + 1) for each in _operands(arguments))), None)
    if family in {*_SHELLS, *_INTERPRETERS, "source"} and is_fed and not _operands(arguments):
        return tr(_UNSEEN, program=program)
    if family in _SHELLS and is_fed and _has(arguments, "s"):
        return tr(_UNSEEN, program=program)
    for programs, applies, why in _RULES:
        if family in programs.split() and applies(arguments):
            return tr(why, program=program)
    return None


def _wrapped(program: str, arguments: Words, depth: int, *, is_fed: bool) -> str | None:
    """Each wrapper has options of its own, so any of its words may be where the command starts."""
    if program == "command" and _has(arguments[:1], "vV"):
        return None
    for at, word in enumerate(arguments):
        if program in ("eval", "ssh", "watch", "flock", "parallel", "env") and " " in word:
            reason = _judge(word, depth + 1)
        elif word in _WRAPPERS - {"eval", "ssh"} or word == "find":
            continue  # its words are among these
        elif at and _EXPANDS.search(word) and program != "eval":
            continue  # an argument, far more often than a program
        else:
            if depth > MAX_DEPTH:
                raise ValueError
            reason = _simple(arguments[at:], depth + 1, is_fed=is_fed)
        if reason:
            return reason
    return tr(_DELETES, program="find") if "-delete" in arguments else None


def _has(arguments: Words, short: str, *long: str) -> bool:
    """Whether an option is there, alone or in a cluster such as -rf."""
    return any(
        word.startswith(long) if word.startswith("--") else word[:1] == "-" and {*word} & {*short}
        for word in arguments
    )


def _operands(arguments: Words) -> list[str]:
    return [word for word in arguments if not word.startswith("-")]


def _git_discards(arguments: Words) -> bool:
    while arguments and arguments[0].startswith("-"):
        arguments = arguments[
            2 if arguments[0] in ("-C", "-c", "--git-dir", "--work-tree") else 1 :
        ]
    match arguments:
        case ["push", *rest]:
            forced = _has(rest, "fd", "--force", "--delete", "--mirror", "--prune")
            return forced or any(word.startswith(("+", ":")) for word in rest)
        case ["reset", *rest]:
            return "--hard" in rest
        case ["clean", *rest]:
            return not _has(rest, "n", "--dry-run")
        case ["checkout" | "switch", *rest]:
            return bool({"--", "."} & {*rest}) or _has(rest, "f", "--force", "--discard-changes")
        case ["restore", *rest]:
            return not _has(rest, "S", "--staged") or _has(rest, "W", "--worktree")
        case ["branch", *rest]:
            return _has(rest, "DMf", "--force")
        case ["rm", *rest]:
            return "--cached" not in rest
        case ["stash", "drop" | "clear", *_] | ["reflog", "expire" | "delete", *_]:
            return True
        case ["filter-branch" | "filter-repo" | "prune", *_]:
            return True
    return False


def _always(_: Words) -> bool:
    return True


def _says(*verbs: str) -> Callable[[Words], bool]:
    return lambda arguments: any(word.startswith(verbs) for word in arguments)


def _is(*verbs: str) -> Callable[[Words], bool]:
    return lambda arguments: bool({*verbs} & {*arguments})


_RULES: tuple[tuple[str, Callable[[Words], bool], str], ...] = (
    ("rm unlink shred srm", _always, _DELETES),
    ("find", _is("-delete"), _DELETES),
    ("rsync", _says("--del", "--remove-source-files"), _DELETES),
    ("rclone", _is("sync", "move", "delete", "deletefile", "purge"), _DELETES),
    ("truncate", _always, _OVERWRITES),
    ("mv", lambda it: not _has(it, "n", "--no-clobber"), _OVERWRITES),
    ("cp ln", lambda it: _has(it, "f", "--force") or "/dev/null" in it, _OVERWRITES),
    ("sed perl", lambda it: _has(it, "i", "--in-place"), _OVERWRITES),
    ("tee", lambda it: bool(_operands(it)) and not _has(it, "a", "--append"), _OVERWRITES),
    ("dd", _says("of="), _OVERWRITES),
    ("mkfs mke2fs mkswap wipefs fdisk sfdisk parted blkdiscard", _always, _DISK),
    ("diskutil", _says("erase", "zero", "partition"), _DISK),
    ("kill killall pkill shutdown reboot halt poweroff", _always, _STOPS),
    ("systemctl", _is("stop", "kill", "disable", "poweroff", "reboot", "halt"), _STOPS),
    ("chmod chown chgrp", lambda it: _has(it, "R", "--recursive"), _RIGHTS),
    ("sudo doas su pkexec", _always, _ROOT),
    ("git", _git_discards, _DISCARDS),
    ("crontab", lambda it: _has(it, "r"), _DATA),
    ("dropdb", _always, _DATA),
    ("psql mysql mariadb sqlite redis-cli", lambda it: any(map(_DROPS.search, it)), _DATA),
    ("docker podman", _is("rm", "rmi", "prune"), _DATA),
    ("kubectl terraform gh aws gcloud", _is("delete", "destroy", "rm", "rb"), _DATA),
    (" ".join(_INTERPRETERS), lambda it: any(map(_REMOVES.search, it)), _DELETES),
)
