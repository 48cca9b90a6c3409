"""Finding scores and action items in a note's text.

Its headings may be in any theme's language, so a table is known by its shape and the roles in it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from statistics import mean
from typing import NamedTuple
from unicodedata import normalize

from engine.runs.stages import DOMAINS, Domain
from engine.workspace.theming import all_themes
from vault.fields import as_word
from vault.markdown import prose_lines

Row = list[str]

_QUOTED = re.compile(r"^[\s>]+")
_PIPE = re.compile(r"(?<!\\)\|")
_RULE = re.compile(r"[|:\s-]+")
_SCORE = re.compile(r"\W*?(\d\d?(?:[.,]\d+)?)\W*?(?:/ ?10)?[分点]?\W*")
_ASIDE = re.compile(r"[()（）/·:：,、]")
_TITLE = re.compile(r"#+ |\[!\w+\]|\*\*.*\*\*$|.*[:：]$")
_ITEM = re.compile(r"(?:[-*+]|\d+[.)]) +(?:\[(.)\] +)?(.+)")
_DASH = re.compile(r" [—–|] |——")
_LABEL = re.compile(r"^[^\d:：]{1,20}[:：]\W*?\s*(?=\w)")
_ACTION_TITLES = ("Action items", "Actions", "Next steps", "行动项", "行动清单", "アクション")


class NotedAction(NamedTuple):
    """As Markdown."""

    text: str
    deadline: str = ""


def scores_in(body: str) -> dict[Domain, float]:
    """From the first table with domains down one side and a single column of marks.

    A comparison has several such columns, and the table of costs names other roles too.
    """
    for rows in _tables(_lines(body)):
        roles = [role_named(row[0]) for row in rows]
        if any(role and role not in DOMAINS for role in roles):
            continue
        rated = [(it, row) for it, row in zip(roles, rows, strict=True) if it in DOMAINS]
        columns = zip(*(map(score_in, row[1:]) for _, row in rated), strict=True)
        if len(marked := [column for column in columns if any(column)]) == 1:
            found: dict[str | None, list[float]] = defaultdict(list)
            for (role, _), score in zip(rated, marked[0], strict=True):
                found[role] += [score] if score else []
            return {domain: mean(found[domain]) for domain in DOMAINS if found[domain]}
    return {}


def actions_in(body: str) -> list[NotedAction]:
    """From the first table that ends in domains, or else whatever stands under a known title."""
    lines = _lines(body)
    for rows in _tables(lines):
        owned = sum(role_named(row[-1]) in DOMAINS for row in rows)
        if owned * 2 > len(rows) and not any(score_in(it) for row in rows for it in row):
            return list(map(_action, rows))
    titles = {theme.translations.get("Action items", "Actions") for theme in all_themes().values()}
    wanted = tuple(map(as_word, (*_ACTION_TITLES, *titles)))
    for number, line in enumerate(lines):
        if _TITLE.match(line) and as_word(re.sub(r"\[!\w+\]|\d", "", line)).startswith(wanted):
            return list(map(_action, _block(lines[number + 1 :])))
    return []


def score_in(text: str) -> float | None:
    found = _SCORE.fullmatch(normalize("NFKC", text)) if len(text) < 40 else None
    score = float(found[1].replace(",", ".")) if found and not {"%", "-", "$"} & set(text) else 0
    return score if 1 <= score <= 10 else None


def role_named(text: str) -> str | None:
    """The role that a cell such as `CFO`, `💰 户部` or `Finance (CFO)` names."""
    names = (as_word(each) for each in (text, *_ASIDE.split(text)))
    return next(filter(None, map(_roles().get, names)), None)


@cache
def _roles() -> dict[str, str]:
    titled = [
        (title, role)
        for theme in all_themes().values()
        for role, title in (*theme.roles.items(), *theme.short_roles.items())
    ]
    plain = [*zip(DOMAINS, DOMAINS, strict=True), ("infrastructure", "infra")]
    return {as_word(name): role for name, role in (*titled, *plain)}


def _lines(body: str) -> list[str]:
    return [_QUOTED.sub("", line).rstrip() for line in prose_lines(body)]


def _tables(lines: Sequence[str]) -> Iterator[list[Row]]:
    """The rows under each header, all of its width, less a column that only numbers them."""
    for is_table, group in groupby(lines, lambda line: "|" in line):
        table = list(group)
        if is_table and len(table) > 2 and _RULE.fullmatch(table[1]):
            header, _, *rows = map(_cells, table)
            start = len(header) > 2 and all(row[0].rstrip(".").isdigit() for row in rows)
            yield [(row + [""] * len(header))[start : len(header)] for row in rows]


def _cells(line: str) -> Row:
    return [cell.strip() for cell in _PIPE.split(re.sub(r"^\||(?<!\\)\|$", "", line))]


def _block(lines: Sequence[str]) -> Iterator[Row]:
    """The table, or the unticked items of the list, that comes before the next title."""
    for number, line in enumerate(lines):
        if item := _ITEM.match(line):
            if item[1] in (None, " "):
                text, *rest = _DASH.split(item[2])
                yield [text, *(_LABEL.sub("", each) for each in rest)]
        elif line.startswith("|"):
            yield from next(_tables(lines[number:]), ())
            return
        elif _TITLE.match(line):
            return


def _action(row: Row) -> NotedAction:
    text, *rest = row
    return NotedAction(text, next((it for it in rest if as_word(it) and not role_named(it)), ""))
