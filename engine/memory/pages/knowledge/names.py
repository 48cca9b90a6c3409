"""Names, as they are compared and as they are found in running text."""

import re
from collections.abc import Iterable
from unicodedata import normalize

_UNSPACED = "\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
_TOKEN = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+(?:\+\+|#)?")
_ACCENTS = re.compile("[\u0300-\u036f]")


def key(text: str) -> str:
    """Its words, each between spaces, with no case or accents. So `in` finds only whole names.

    Each character of a script that has no spaces is a word.
    """
    plain = text if text.isascii() else normalize("NFC", _ACCENTS.sub("", normalize("NFKD", text)))
    return f" {' '.join(_TOKEN.findall(plain.casefold()))} "


def is_name(name: str) -> bool:
    """One letter or character, or a bare number, would be found in anything."""
    letters = key(name).replace(" ", "")
    return len(letters) > 1 and not letters.isdigit()


def mentioned(text: str, keys: Iterable[str]) -> list[str]:
    """The keys that occur, in the order of the text. New York does not also mention York."""
    rest, found = key(text), {}
    for name in sorted((each for each in keys if each in rest), key=len, reverse=True):
        if (at := rest.find(name)) >= 0:
            found[name] = at
            rest = rest.replace(name, f" {'_' * (len(name) - 2)} ")
    return sorted(found, key=found.__getitem__)
