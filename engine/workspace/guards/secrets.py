"""Passwords in a Markdown table, where the label is rows away from the value."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from engine.workspace.guards.denylist import denylist
from engine.workspace.guards.numbers import ibans, identifiers
from engine.workspace.guards.spans import Span, in_urls, narrowed, replaced

_LABEL = re.compile(
    r"(?i)\bpass(?:word|wd|phrase|code)s?\b|\b(?:pw|pwd|pin|cvv|cvc)s?\b|密码|密碼|パスワード|暗証"
)
_HEADING = re.compile(r" {0,3}#{1,6} ")
_RULE = re.compile(r"[\s>|:]*-[\s|:-]*")
_CELL = re.compile(r"(?:\\.|[^|\\])+")


def password_cells(text: str) -> Iterator[Span]:
    """A column with such a name. Under such a heading, failing that, all but the first column."""
    if "|" not in text or not _LABEL.search(text):
        return
    start, above, is_under_heading = 0, "", False
    columns: range | list[int] | None = None
    for line in text.split("\n"):
        if "|" not in line:
            columns = None
            if _HEADING.match(line):
                is_under_heading = bool(_LABEL.search(line))
        elif columns is None and _RULE.fullmatch(line):
            names = [cell[0] for cell in _cells(above)]
            named = [n for n, name in enumerate(names) if _LABEL.search(name)]
            columns = named or range(1, len(names) if is_under_heading else 0)
        elif columns is not None:
            cells = _cells(line)
            # A row may be the label, as in a table of one account's details.
            is_labelled = cells and _LABEL.fullmatch(cells[0][0].strip(" *:"))
            for n, cell in enumerate(cells):
                if (n in columns or (n and is_labelled)) and (value := cell[0].strip()):
                    at = start + cell.start() + cell[0].index(value)
                    yield Span(at, at + len(value), "password")
        start, above = start + len(line) + 1, line


def _cells(line: str) -> list[re.Match[str]]:
    first = len(line) - len(line.lstrip(" \t>"))
    return list(_CELL.finditer(line, first, len(line.rstrip())))


MASK = "[secret masked]"
MIN_KEY_LENGTH = 8  # anything shorter is a placeholder, and would match ordinary words
MIN_ENTROPY = 4.2  # bits a character. Hexadecimal cannot pass 4
MIN_SWITCHES = 0.25  # of the characters. Random text has 0.45, and a camelCase name under 0.2


_JWT = r"(?a)(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"
# What detect-secrets lacks: model providers' keys, whole key blocks, and secrets in prose.
# Where a pattern has a `value` group, only that group is masked.
_PATTERNS = {
    "private-key": (
        r"(?s)-----BEGIN [A-Z0-9 ]{0,40}PRIVATE KEY[A-Z ]{0,20}-----"
        r".*?(?:-----END [A-Z0-9 ]{0,60}-----|\Z)",
    ),
    "token": (
        r"(?<![A-Za-z0-9])"
        r"(?:sk-|gsk_|xai-|hf_|npm_|ntn_|github_pat_|[rs]k_test_|AIza|xox[abeprs]-|xapp-)"
        r"(?=[a-z_-]{0,80}[A-Z0-9])[A-Za-z0-9_-]{16,}",
        r"(?a)\d{8,10}:AA[\w-]{33}",
        r"(?ai)\bbearer +(?P<value>[\w.~+/=-]{20,})",
        r"(?i)(?:secret|token|(?:api|access|private|secret)[ _-]?key)"
        r"[\"'*` ]{0,4}[:=][\"'*` ]{0,4}(?P<value>(?=[^\s\d]{0,80}\d)[\w.~+/=-]{12,})",
    ),
    "jwt": (_JWT,),
    "password": (
        r"(?i)(?:pass(?:word|wd|phrase|code)|密码|密碼|パスワード)[\"'*` ]{0,4}[:=][* ]{0,4}"
        r"(?P<value>\"[^\"\n]+\"|\S+)",
        r"(?i)\bpwd?[\"'*` ]{0,4}[:=][* ]{0,4}(?P<value>\"[^\"\n]+\"|[^\s/~]\S*)",
        r"(?i)\bpwd? (?:is |was )?(?P<value>(?=\S{0,80}[a-z])(?=\S{0,80}[\d!@#$%^&*])\S{6,})",
        r"(?i)(?:(?<![a-z])pin(?: ?(?:code|number|no\.?|码))?|暗証番号)[\"'*` ]{0,4}"
        r"(?:[:=は是]|is|was)?[\"'*` ]{0,4}(?P<value>\d{4,8})(?![\d-])",
        r"(?i)pass(?:word|phrase|code) (?:is|was) (?P<value>(?=\S{0,80}[\d!@#$%^&*])\S{4,})",
    ),
}
_REST_OF_TOKEN = re.compile(r"[A-Za-z0-9_-]*")
_LONG_RUN = re.compile(r"(?a)(?<![\w+/-])(?<!ssh-rsa )(?<!ssh-ed25519 )[\w+/-]{40,}+={0,2}")
_DIGEST = re.compile(r"(?i)^sha\d{1,3}-.*|[0-9a-f-]{16,}+")
_SLUG = re.compile(r"[/-]sk(?:-[a-z0-9]{1,15}+)++")  # /sk-telecom-results-2026
_SWITCH = re.compile(r"[a-z](?=[A-Z0-9])|[A-Z](?=[0-9])|[0-9](?=[A-Za-z])")


def mask(text: str, known: Iterable[str] = ()) -> str:
    """Replace whatever looks like a credential, and every key in `known`."""
    return replaced(text, credentials(text, known), lambda _: MASK)


def credentials(text: str, known: Iterable[str] = ()) -> list[Span]:
    """Keys, passwords, and the numbers of cards, IBANs and national ids."""
    keys = [re.compile(re.escape(key)) for key in known if len(key) >= MIN_KEY_LENGTH]
    spans = [Span(*found.span(), "token") for key in keys for found in key.finditer(text)]
    text = narrowed(text)
    in_url = in_urls(text)
    for category, pattern in _patterns():
        spans += _spans(pattern, text, category, in_url)
    # The parts of a JWT are random too, but it has a category of its own.
    rest = re.sub(_JWT, lambda found: " " * len(found[0]), text)
    return [
        *spans,
        *identifiers(text, in_url),
        *_random_runs(rest, in_url),
        *ibans(text),
        *password_cells(text),
    ]


def _spans(
    pattern: re.Pattern[str], text: str, category: str, in_url: Callable[[int], bool]
) -> Iterator[Span]:
    position = 0
    while found := pattern.search(text, position):
        if "value" in pattern.groupindex or found[0].endswith("@"):  # the password of a URL
            start, end = found.span(1)
            # `token = read_token_v2` is masked like a key, but is not sure enough to block.
            yield Span(start, end, category if _is_jumbled(found[1]) else "password")
        else:
            # A pattern of fixed length would leave the end of a longer token showing.
            start, end = found.start(), (_REST_OF_TOKEN.match(text, found.end()) or found).end()
            if not (in_url(start) and _SLUG.fullmatch(text, start - 1, end)):
                yield Span(start, end, category)
        position = max(end, found.end())


def _random_runs(text: str, in_url: Callable[[int], bool]) -> Iterator[Span]:
    for found in _LONG_RUN.finditer(text):
        run = _DIGEST.sub("", found[0])
        if (
            len(run) >= 32
            and _is_jumbled(run)
            and not in_url(found.start())
            and _entropy(run) >= MIN_ENTROPY
        ):
            yield Span(*found.span(), "high-entropy")


def _entropy(run: str) -> float:
    from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString  # slow

    return Base64HighEntropyString().calculate_shannon_entropy(run)


def _is_jumbled(run: str) -> bool:
    return len(_SWITCH.findall(run)) >= MIN_SWITCHES * len(run)


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [
        *((name, re.compile(each)) for name, patterns in _PATTERNS.items() for each in patterns),
        *(("token", pattern) for pattern in denylist()),
    ]
