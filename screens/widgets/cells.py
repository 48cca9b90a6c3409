"""Text measured in a terminal's cells, of which a Chinese or Japanese character takes two."""

import re
from itertools import pairwise

from rich import _wrap
from rich.cells import cell_len

_UNSPACED = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
_NEVER_LAST = "（「『【《〈〔“‘(‹"
_NEVER_FIRST = "、。，．：；！？）」』】》〉〕”’…・ー々ぁぃぅぇぉっゃゅょァィゥェォッャュョ,.:;!?)›"

# Rich breaks lines only at spaces, so one stray space in Japanese leaves most of a line empty. It
# has no setting for this, and its Markdown, its tables and Textual's labels all use this pattern.
_wrap.re_word = re.compile(rf"\s*[{_NEVER_LAST}]*(?:[^\s{_UNSPACED}]+|\S)[{_NEVER_FIRST}]*\s*")


def folded(line: str, width: int) -> list[str]:
    breaks = _wrap.divide_line(line, width)
    return [line[start:end] for start, end in pairwise([0, *breaks, len(line)])]


def padded(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))
