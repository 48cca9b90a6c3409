"""Obsidian's `%%comments%%`, which their writer does not expect anybody to see."""

import re

BLANK = "\0"

_CODE = r"^[ \t>]*+(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+).*?^[ \t>]*+(?P=fence)|`[^`\n]*+`"
# One that is never closed runs to the end of the note, as in Obsidian's editor.
_CODE_OR_COMMENT = re.compile(
    rf"{_CODE}|(?<!\\)(?P<comment>%%.*?(?:(?P<closed>%%)|\Z))", re.DOTALL | re.MULTILINE
)
_CODE_OR_ANY = re.compile(
    rf"{_CODE}|(?P<comment>(?<!\\)%%.*?(?:%%|\Z)|<!--.*?-->)", re.DOTALL | re.MULTILINE
)
_ONLY_CODE = re.compile(_CODE, re.DOTALL | re.MULTILINE)


def comments_in(text: str) -> list[str]:
    found = _CODE_OR_COMMENT.finditer(text) if "%%" in text else ()
    return [each["comment"] for each in found if each["comment"]]


def blanked(text: str) -> str:
    """With `BLANK` for each character of a comment, so that positions still match."""
    if "%%" not in text:
        return text
    return _CODE_OR_COMMENT.sub(lambda it: BLANK * len(it[0]) if it["comment"] else it[0], text)


def visible(text: str, blank: str = BLANK) -> str:
    """As Obsidian shows it, without HTML's comments either. Every line keeps its number."""
    if "%%" not in text and "<!--" not in text:
        return text
    return _CODE_OR_ANY.sub(lambda it: re.sub(".", blank, it[0]) if it["comment"] else it[0], text)


def uncommented(text: str, *, closed_only: bool = False) -> str:
    if "%%" not in text:
        return text
    dropped = "closed" if closed_only else "comment"
    return _CODE_OR_COMMENT.sub(lambda it: "" if it[dropped] else it[0], text)


def without_code(text: str) -> str:
    return _ONLY_CODE.sub(" ", text)


def code_spans(text: str) -> list[range]:
    return [range(*each.span()) for each in _ONLY_CODE.finditer(text)]
