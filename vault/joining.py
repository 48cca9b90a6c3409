"""Joining two versions of a list or a log that were both added to. No line of either is lost."""

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from itertools import pairwise

from vault import frontmatter
from vault.notes import parse_note

_HEADING = re.compile(r"(#{1,6})[ \t]")
_ITEM = re.compile(r"\S|\s*- id:")
# Rewritten at every edit, so two values of one are no disagreement.
_DATED = re.compile(r"""\A(date|updated|modified|last_\w+): *["']?\d[-\d:T +Z.]*["']?\Z""")


def joined(path: str, base: bytes | None, ours: bytes, theirs: bytes) -> bytes | None:
    """None if the two have changed one entry in different ways. `base` is what both began from."""
    try:
        texts = [each.decode("utf-8-sig") for each in (base or b"", ours, theirs)]
    except UnicodeDecodeError:
        return None
    splits: tuple[Callable[[str], list[str]], ...] = (_entries, _lines)
    for split in splits:
        was, here, there = map(split, texts)
        if (merged := _merged(was, here, there)) is not None:
            newline = "\r\n" if b"\r\n" in ours else "\n"
            data = "".join(merged).replace("\n", newline).encode()
            data = b"\xef\xbb\xbf" * ours.startswith(b"\xef\xbb\xbf") + data
            return None if parse_note(path, data).problem else data
    return None


def _merged(base: list[str], ours: list[str], theirs: list[str]) -> list[str] | None:
    (our_kept, our_new), (their_kept, their_new) = _changes(base, ours), _changes(base, theirs)
    merged: list[str] = []
    for at in range(len(base) + 1):
        if at < len(base) and at not in our_kept and at not in their_kept:
            here, there = (
                _instead(at, *it) for it in ((our_kept, our_new), (their_kept, their_new))
            )
            if here and there and _keys(here) != _keys(there):
                return None
        merged += _both(our_new.get(at, []), their_new.get(at, []))
        if at in our_kept and at in their_kept:
            merged.append(max(our_kept[at], their_kept[at], key=len))
    return merged


def _changes(base: list[str], version: list[str]) -> tuple[dict[int, str], dict[int, list[str]]]:
    """By place in `base`: each entry that is kept, as it now reads, and what comes before it."""
    kept: dict[int, str] = {}
    new: dict[int, list[str]] = {}
    for tag, start, end, first, last in _opcodes(base, version):
        if tag == "equal":
            kept.update(zip(range(start, end), version[first:last], strict=True))
        else:
            new[start] = version[first:last]
    return kept, new


def _instead(at: int, kept: dict[int, str], new: dict[int, list[str]]) -> list[str]:
    """What has taken the place of the stretch that `at` is in."""
    while at and at - 1 not in kept:
        at -= 1
    return new.get(at, [])


def _both(ours: list[str], theirs: list[str]) -> Iterator[str]:
    for tag, start, end, first, last in _opcodes(ours, theirs):
        yield from ours[start:end]
        if tag != "equal":
            yield from theirs[first:last]


def _opcodes(one: list[str], other: list[str]) -> list[tuple[str, int, int, int, int]]:
    return [*SequenceMatcher(None, _keys(one), _keys(other), autojunk=False).get_opcodes()]


def _keys(entries: list[str]) -> list[str]:
    return [_DATED.sub(r"\1", each.strip()) for each in entries]


def _lines(text: str) -> list[str]:
    lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
    return [f"{line}\n" for line in lines]


def _entries(text: str) -> list[str]:
    """A `###` section, or else a line with those indented under it. A field's lines are apart."""
    lines, starts, is_in_section = _lines(text), [0], False
    head = frontmatter.span("".join(lines)) or range(0)
    for number, line in enumerate(lines):
        if is_start := bool((heading := _HEADING.match(line)) and len(heading[1]) <= 3):
            is_in_section = line.startswith("###")
        if number and (is_start or number in head or (_ITEM.match(line) and not is_in_section)):
            starts.append(number)
    return ["".join(lines[start:end]) for start, end in pairwise([*starts, len(lines)]) if lines]
