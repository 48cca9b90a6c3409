"""Whether two sentences say the same thing, as far as their words can tell: `repeats`.

Likeness is not enough. By words or by vectors, "I like tea" is very like "I do not like tea",
and "My rent is 900" very like "My rent is 1200".
"""

import re

from vault.fields import caseless

UNIT = 3  # letters at most, in a word that goes with the figure before it

_HAN_OR_KANA = "\u3005\u3041-\u30fa\u30fc\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_HAN_OR_KANA}]|\d+(?:[.,:]\d+)*|(?:(?![{_HAN_OR_KANA}])[^\W_])+")
_NUMBER = re.compile(
    r"\d+(?:[.,:]\d+)*|[零二两兩三四五六七八九十百千万萬]+"
    r"|\b(?:two|three|four|five|six|seven|eight|nine|ten|twenty|hundred|thousand)\b"
)
_DENIAL = re.compile(
    r"\b(?:not|no|never|cannot|neither|without|hardly|rarely|seldom|used to|stopped|quit"
    r"|(?:do|does|did|ca|wo|is|are)nt)\b|n't\b"
    r"|[不没沒别別无無未]|以前|曾经|曾經|ない|ません|なかった|なく|やめた|やめま"
)
_VERB = re.compile(r"\b(?:is|are|was|were|costs?)\b|是|(?<=[^\u3041-\u3096])は")
_FILLER = re.compile(r"'(?:m|s|re|ve|d|ll)\b|n't\b|です|ます|真的|非常|とても|本当に")
_SLIGHT = frozenset(
    re.findall(
        r"\w+",
        "i me my we our you your a an the am is are be do does have has that this it and so also"
        " really very just still quite actually honestly well to of in on at for not"
        " 我 你 的 是 了 很 也 还 還 啊 吧 私 僕 俺 は が を に の だ よ ね",
    )
)


def content(text: str) -> list[str]:
    """The words that carry its meaning, in order. In Chinese and Japanese, its characters."""
    words = _TOKEN.findall(_FILLER.sub(" ", _plain(text)))
    return [word.removesuffix("s") or word for word in words if word not in _SLIGHT]


def compatible(one: str, other: str) -> bool:
    """They have the same figures, and neither denies more than the other."""
    a, b = _plain(one), _plain(other)
    return _denials(a) == _denials(b) and _NUMBER.findall(a) == _NUMBER.findall(b)


def repeats(one: str, other: str) -> bool:
    """One has the other's words in the same order, and at most one more for every three."""
    return compatible(one, other) and _within(one, other)


def reverses(one: str, other: str) -> bool:
    """They are one sentence, but for a denial or a figure."""
    a, b = (_NUMBER.sub(" ", _DENIAL.sub(" ", _plain(text))) for text in (one, other))
    return not compatible(one, other) and _within(a, b)


def subject(text: str) -> list[str] | None:
    """The words before "is". None if it has no such verb, and empty if they are only "it"."""
    head, *rest = _VERB.split(_plain(text), maxsplit=1)
    return content(head) if rest else None


def same_subject(one: str, other: str) -> bool:
    """Both are about one thing, and say the same kind of thing about it."""
    if bool(_NUMBER.search(_plain(one))) != bool(_NUMBER.search(_plain(other))):
        return False
    if subject(one) or subject(other):
        return subject(one) == subject(other)
    a, b = content(one), content(other)
    return reverses(one, other) or (len(a) > 1 and a[:-1] == b[: len(a) - 1])


def _within(one: str, other: str) -> bool:
    short, long = sorted((_figures_last(content(one)), _figures_last(content(other))), key=len)
    rest = iter(long)
    return 0 < len(long) * 3 <= len(short) * 4 and all(word in rest for word in short)


def _figures_last(words: list[str]) -> list[str]:
    """Each with its unit: "40 kg of flour" is "flour, 40 kg"."""
    figures = {at for at, word in enumerate(words) if word[0].isdecimal()}
    amounts = figures | {at + 1 for at in figures if len("".join(words[at + 1 : at + 2])) <= UNIT}
    return [word for _, word in sorted(enumerate(words), key=lambda it: it[0] in amounts)]


def _denials(text: str) -> int:
    return len(_DENIAL.findall(text))


def _plain(text: str) -> str:
    return caseless(text).replace("’", "'")
