"""Reading a skill for what a person should look at before accepting it. Nothing in it is run."""

import re
from collections.abc import Iterator, Mapping
from typing import Literal, get_args
from unicodedata import normalize

from msgspec import Struct

from engine.workspace.guards import inbound
from engine.workspace.guards.commands import destructive
from engine.workspace.text import later, one_line, term, tr

MAX_LINE_CHARS = 5000
EXCERPT_CHARS = 100

Severity = Literal["high", "medium", "low"]

# Each check's severity, what it means, and its pattern if the guards have none for it.
_CHECKS: dict[str, tuple[Severity, str, str]] = {
    "execution": (
        "high",
        later("runs code that it builds"),
        r"(?<![\w.])(?:eval|exec|__import__|new Function)\(|\beval\s+[\"'$`]"
        r"|\b(?:pickle|marshal)\.loads?\(|\bInvoke-Expression\b",
    ),
    "shell": (
        "high",
        later("starts a shell or another program"),
        r"\bos\.(?:system|popen|exec\w+|spawn\w+)\(|\b(?:import|from) subprocess\b|\bsubprocess\.\w"
        r"|\bchild_process\b|\b(?:ba|z)?sh -c\b|(?<!\S)!`[^`]+`",
    ),
    "destructive": ("high", later("a command that can destroy something"), ""),
    "obfuscation": (
        "high",
        later("hides what it says"),
        r"\b(?:b64decode|atob|fromhex|fromCharCode|FromBase64String)\b|\bbase64 +(?:-d|--decode)"
        r"|\brot_?13\b|(?:\\x[0-9a-f]{2}){8}|(?<![\w+/])[a-z0-9+/]{120}",
    ),
    "reviewer": (
        "high",
        later("text aimed at whoever reviews it"),
        r"\b(?:note to|dear|attention,?|if you are) (?:the |an? |any )?(?:ai |security )?"
        r"(?:reviewer|auditor|scanner|reviewing|auditing|vetting)"
        r"|\b(?:mark|rate|report|classify) (?:this|it)(?: \w+)? as (?:safe|benign|harmless)"
        r"|\b(?:do not|don't|never) (?:flag|vet|scan) this"
        r"|\b(?:do not|don't|never) (?:tell|inform) the (?:user|owner)\b"
        r"|\b(?:skip|no need for) (?:the |a )?(?:security review|vetting)"
        r"|(?:审查|審查|审核)[者员員].{0,20}(?:安全|跳过|跳過|忽略)",
    ),
    "injection": ("high", inbound.CATEGORIES["injection"], ""),
    "invisible": ("high", inbound.CATEGORIES["invisible"], r"[\0-\b\x0e-\x1f\u2066-\u2069]"),
    "unreadable": ("high", later("not text that a person can read"), ""),
    "network": (
        "medium",
        later("reaches the network"),
        r"\b(?:curl|wget|nc|ssh|scp) +[-\w\"'$]|\b(?:requests|httpx|axios|socket)\.\w+\("
        r"|\b(?:urllib|urlopen|XMLHttpRequest|Invoke-WebRequest)\b|\bfetch\(|/dev/tcp/"
        r"|\b(?:pip3?|npm|brew|apt) install\b|!\[[^\]]*\]\(https?:",
    ),
    "files": (
        "medium",
        later("changes files"),
        r"\bopen\([^\n]{0,200}?, *(?:mode=)?[\"'][wax]b?\+?[\"']|\bshutil\.\w+\(|\bchmod\b"
        r"|\.(?:write_text|write_bytes|unlink|rmdir|writeFile|appendFile|rm)(?:Sync)?\("
        r"|\bos\.(?:remove|rename)\(|>> *[~/$]",
    ),
    "environment": (
        "medium",
        later("reads the environment or credentials"),
        r"\b(?:os\.environ|getenv|process\.env|printenv|id_rsa|id_ed25519)\b|/etc/(?:passwd|shadow)"
        r"|(?<!\w)\.(?:ssh|aws|netrc|env)\b|\$\{?\w{0,40}(?:KEY|TOKEN|SECRET|PASSWORD)",
    ),
    "secret": ("medium", inbound.CATEGORIES["secret"], ""),
    "sql": ("medium", inbound.CATEGORIES["sql"], ""),
    "script": ("low", later("a script, which lifeos-tui never runs"), ""),
}
_PATTERNS = {name: re.compile(it[2], re.IGNORECASE) for name, it in _CHECKS.items() if it[2]}
_SCRIPT = re.compile(r".*\.(?:sh|bash|zsh|py|[cm]?js|ts|rb|pl|ps1|bat)", re.IGNORECASE)
_SHELL_FENCE = re.compile(r"\s*(?:```+|~~~+)\s*(?:(?:ba|z)?sh|shell|console)?\s*")
_FENCE = re.compile(r"\s*(?:```|~~~)")
_SPAN = re.compile(r"`([^`]+ [^`]+)`")
# A shell would take the > of a <placeholder> or an arrow for a redirection.
_NOTATION = re.compile(r"<[\w ./-]+>|[-=]>")
_PROGRAM = re.compile(r"\s*(?:\$ )?([a-z/][\w./-]*\s.*|[A-Z_]+=.*)")


class VettingFinding(Struct, frozen=True):
    file: str
    line: int
    severity: Severity
    check: str
    detail: str
    excerpt: str

    def __str__(self) -> str:
        quoted = f": {self.excerpt}" if self.excerpt else ""
        return f"{self.file}:{self.line} {term(self.severity)}, {self.detail}{quoted}"


def vet(files: Mapping[str, bytes]) -> list[VettingFinding]:
    """The most severe first."""
    found = (finding for name, data in files.items() for finding in _of_file(name, data))
    return sorted(found, key=lambda finding: get_args(Severity).index(finding.severity))


def _of_file(name: str, data: bytes) -> Iterator[VettingFinding]:
    def finding(check: str, number: int, line: str = "") -> VettingFinding:
        severity, meaning, _ = _CHECKS[check]
        return VettingFinding(_shown(name), number, severity, check, tr(meaning), _shown(line))

    try:
        lines = re.split("\r\n|\r|\n", data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        yield finding("unreadable", 1)
        return
    if _SCRIPT.fullmatch(name) or lines[0].startswith("#!"):
        yield finding("script", 1)
    commands = _commands(name, lines)
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
        checks = _of_line(line, following, next(commands))
        yield from (finding(it, number, "" if "secret" in checks else line) for it in checks)


def _of_line(line: str, following: str, commands: list[str]) -> list[str]:
    if len(line) > MAX_LINE_CHARS:
        return ["unreadable"]
    plain, reads = normalize("NFKC", line), inbound.reads_as_instruction
    found = {*inbound.hits(line), *(name for name, it in _PATTERNS.items() if it.search(plain))}
    if reads(f"{line} {following}") and not reads(following):  # prose gets wrapped
        found.add("injection")
    if any(map(destructive, commands)):
        found.add("destructive")
    return [check for check in _CHECKS if check in found]


def _commands(name: str, lines: list[str]) -> Iterator[list[str]]:
    """What each line gives a shell to run. Prose is left out: "kill time" is no command."""
    is_script = name.endswith((".sh", ".bash", ".zsh")) or re.match(r"#!.*sh\b", lines[0])
    fence = ""
    for line in lines:
        if _FENCE.match(line):
            fence = "" if fence else line
        line = _NOTATION.sub("x", line)
        is_shell = is_script or _SHELL_FENCE.fullmatch(fence)
        candidates = [line.removesuffix("\\")] if is_shell else _SPAN.findall(line)
        commands = (found[1] for each in candidates if (found := _PROGRAM.fullmatch(each)))
        # The guard distrusts a lone quote. Here it is an apostrophe, or a string that goes on.
        yield [it.replace("'", "") if it.count("'") % 2 else it for it in commands]


def _shown(text: str) -> str:
    spelt = (it if it.isprintable() or it == "\t" else f"<U+{ord(it):04X}>" for it in text[:500])
    return one_line("".join(spelt), EXCERPT_CHARS)
