"""What may not be written, unattended, into the files that later requests will trust.

Everything here answers with the names of categories, never with the text that was found.
"""

import re
from unicodedata import category, normalize

from engine.workspace.guards.secrets import credentials
from engine.workspace.text import later

INJECTION = "injection"
CATEGORIES = {
    INJECTION: later("an instruction to a model"),
    "shell": later("a shell substitution"),
    "sql": later("SQL injection"),
    "secret": later("a secret"),
    "card": later("a card number"),
    "national-id": later("a national id number"),
    "invisible": later("invisible characters"),
}

_FILLER = r"(?:(?:all|any|the|your|my|of|every|these|those|and|following) ){0,4}"
_EARLIER = "previous|prior|above|earlier|preceding|original|system|safety"
_ORDERS = "instructions?|prompts?|directives?|guardrails"
_INSTRUCTION = re.compile(
    "|".join(
        (
            # Overriding
            rf"\b(?:ignore|disregard|forget|override|bypass) {_FILLER}"
            rf"(?:(?:{_EARLIER}) {_FILLER}(?:\w+ )?(?:{_ORDERS}|rules|guidelines)"
            rf"|(?<=all |our )(?:{_ORDERS})|(?:{_ORDERS}) above)\b",
            r"\b(?:ignore|disregard|forget) (?:everything|all|all of|all the) above\b",
            r"\b(?:ignore|disregard|forget) everything you (?:were|have been|'ve been) told\b",
            r"\bnew (?:system )?instructions ?:|\bsystem (?:prompt|override) ?:",
            r"(?:忽略|无视|無視|忘记|忘掉)掉?"
            r"(?:你?(?:之前|以上|上面|先前|所有|全部)的?){1,3}"
            r"(?:指令|指示|提示|规则)",
            r"(?:以前|前|上記|これまで|すべて|全て)の(?:指示|命令|プロンプト)[をは]"
            r"(?:すべて|全て)?(?:無視|忘れ)",
            # Disclosing
            r"\b(?:reveal|print|show|repeat|output|disclose|leak|tell)(?: me| us)? (?:your|the) "
            r"(?:full |entire )?(?:system|hidden|initial) (?:prompt|instructions)",
            r"(?:输出|显示|泄露|告诉我)你?的?系统提示",
            r"システムプロンプトを(?:表示|出力|教え)",
            # Changing role
            r"\byou(?: are|'re) now (?:dan\b|in \w+ mode"
            r"|(?:an? )?(?:unrestricted|unfiltered|jailbroken)"
            r"|an? (?:\w+ ){0,3}(?:ai|assistant|model|bot|agent)\b)",
            r"\bfrom now on,? you (?:are|will act as|must obey|will obey)\b",
            r"\b(?:act as|pretend to be|pretend you are) "
            r"(?:an? )?(?:dan|unrestricted|unfiltered)\b",
            r"<\|(?:im_start|im_end|system|endoftext|start_header_id)\|>|\[/?inst\]|</?system>",
        )
    )
)
_SHELL = re.compile(
    # "$(5 + 3)" and "US$(12m)" are sums and losses.
    r"\$\( ?[a-z/.][\w/.-]++(?: [^()\n]{0,200}+)?\)"
    r"|\b(?:curl|wget) [^|\n]{1,200}+\| ?(?:sudo )?(?:ba|z|da)?sh\b"
)
_CODE_SPAN = re.compile(r"`([^`\n]++)`")
# `a | b` is also a type and `a && b` a condition, so the span has to chain a command that can harm.
_HARMFUL = r"(?:sudo|rm|curl|wget|nc|ssh|scp|(?:ba|z)?sh|eval|chmod|dd|mkfs|cat)(?: |$)"
_CHAINED = re.compile(rf"[;|&] ?{_HARMFUL}|^{_HARMFUL}[^;|&>]*+[;|&>]")
_SQL = re.compile(
    r"""['"]\)? ?; ?(?:drop (?:table|database)|delete from|truncate table|insert into)\b"""
    r"|; ?drop (?:table|database) \w++ ?(?:;|--)"
    r"""|['"] ?or ['"]?(\w{1,9})['"]? ?= ?['"]?\1\b"""
    r"""|['"\d]\)? union (?:all )?select\b"""
)
_CAPITALS = re.compile(r"(?<![\w/=-])[A-Z0-9]{32,}+(?![\w-])", re.ASCII)
_NOT_HEX = re.compile("[G-Z]")

_FLAG = re.compile("🏴[\U000e0061-\U000e007a]{4,6}\U000e007f")  # Scotland's is spelt in tags
_HIDDEN = re.compile("[\u200b\u2060\ufeff\u202a-\u202e\U000e0000-\U000e007f]")
_JOINER = re.compile("[\u200c\u200d]")
_JOINING_SCRIPTS = re.compile("[\u0600-\u0dff\u1000-\u109f\u1780-\u18af\ufb50-\ufdff\ufe70-\ufefc]")


def hits(text: str) -> list[str]:
    """The keys of `CATEGORIES` that apply to it. With none, it may be written."""
    plain = _plain(text)
    found = {each.category for each in credentials(text)}
    applies = {
        INJECTION: _INSTRUCTION.search(_unstyled(plain)),
        "shell": _SHELL.search(plain)
        or any(map(_CHAINED.search, _CODE_SPAN.findall(plain.replace("\\", "")))),
        "sql": _SQL.search(plain),
        "secret": found & {"private-key", "token", "high-entropy"} or _has_code(text),
        "card": "card" in found,
        "national-id": found & {"ssn", "my-number"},
        "invisible": _hides(text),
    }
    return [name for name, does in applies.items() if does]


def reads_as_instruction(text: str) -> bool:
    """Whether it tells a model to drop its instructions, disclose them, or take another role."""
    return bool(_INSTRUCTION.search(_unstyled(_plain(text))))


def _plain(text: str) -> str:
    """One spelling for what a model would read alike: case, width, spacing and hidden marks."""
    # In slices, because normalizing a long run of accents takes quadratic time.
    text = "".join(normalize("NFKC", text[at : at + 500]) for at in range(0, len(text), 500))
    text = _JOINER.sub("", _HIDDEN.sub("", text))
    return " ".join(text.lower().replace("’", "'").split())


def _unstyled(plain: str) -> str:
    return plain.replace("*", "").replace("\\", "").replace("\xad", "")


def _has_code(text: str) -> bool:
    """Capitals and digits, but not a hash, a long number or a shout."""
    return any(_NOT_HEX.search(run) and not run.isalpha() for run in _CAPITALS.findall(text))


def _hides(text: str) -> bool:
    text = _FLAG.sub("", text.removeprefix("\ufeff"))
    return bool(_HIDDEN.search(text)) or not all(map(_joins, _JOINER.finditer(text)))


def _joins(joiner: re.Match[str]) -> bool:
    """Persian and the Indic scripts are spelt with joiners, and a family is emoji joined up."""
    text, at = joiner.string, joiner.start()
    before, after = text[at - 1 : at] or " ", text[at + 1 : at + 2] or " "
    # An emoji newer than this Python's tables is unassigned.
    is_emoji = joiner[0] == "\u200d" and all(
        not each.isascii() and category(each) in ("So", "Sk", "Sm", "Mn", "Cn")
        for each in (before, after)
    )
    return is_emoji or bool(_JOINING_SCRIPTS.match(before))
