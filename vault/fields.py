"""Typed reading of values that people typed."""

import re
from collections.abc import Iterator, Mapping
from datetime import date, datetime
from functools import lru_cache
from typing import TypeAlias
from unicodedata import normalize

from vault.dates import find_day, read_date

Value: TypeAlias = "str | list[Value] | dict[str, Value] | None"

# Past 300 digits a float is infinite, and no count can be made of it.
_NUMBER = re.compile(r"(-?(?:\d{1,300}(?:[.,]\d+)?|\.\d+)) ?(%|/ ?10)?")


def caseless(text: str) -> str:
    """One spelling for every case and width of a letter."""
    return normalize("NFKC", text).casefold()


@lru_cache(maxsize=4096)  # the same few keys recur in every note
def as_word(text: str) -> str:
    """One spelling for `In Progress`, `in_progress` and `⏳ in-progress`."""
    return "-".join(re.findall(r"[^\W_]+", caseless(text)))


class Fields:
    """A YAML mapping. Keys match in any spelling; of several keys, the first one set wins."""

    def __init__(self, values: Mapping[str, Value] | None = None) -> None:
        self._values = {as_word(key): value for key, value in (values or {}).items()}

    def __contains__(self, key: str) -> bool:
        return as_word(key) in self._values

    def raw(self, *keys: str) -> Value:
        return next(filter(None, (self._values.get(as_word(key)) for key in keys)), None)

    def text(self, *keys: str) -> str:
        """The value on one line. Obsidian's property editor turns values into lists at will."""
        return " ".join(", ".join(_scalars(self.raw(*keys))).split())

    def word(self, *keys: str) -> str:
        return as_word(self.text(*keys))

    def items(self, *keys: str) -> list[str]:
        """A list, whether it was typed as one or as `a, b`."""
        value = self.raw(*keys)
        parts = value.split(",") if isinstance(value, str) else _scalars(value)
        return [part.strip() for part in parts if part.strip()]

    def flag(self, key: str) -> bool:
        return self.word(key) not in ("", "false", "no", "off", "0")

    def day(self, *keys: str) -> date | None:
        """As it was written, whatever zone it names."""
        text = self.text(*keys)
        when = text and (find_day(text) or read_date(text))
        return when.date() if isinstance(when, datetime) else when or None

    def number(self, *keys: str) -> float | None:
        if not (found := _NUMBER.fullmatch(normalize("NFKC", self.text(*keys)))):
            return None
        number = float(found[1].replace(",", "."))
        return number / 100 if found[2] == "%" else number

    def pairs(self) -> Iterator[tuple[str, list[str]]]:
        """Each key, with all the text under it."""
        return ((key, list(_scalars(value))) for key, value in self._values.items())

    def child(self, key: str) -> "Fields":
        value = self.raw(key)
        return Fields(value if isinstance(value, dict) else None)

    def children(self, key: str) -> list["Fields"]:
        return mappings(self.raw(key))


def mappings(value: Value) -> list[Fields]:
    """The mappings in a list. A lone mapping counts as a list of one."""
    values = value if isinstance(value, list) else [value]
    return [Fields(each) for each in values if isinstance(each, dict)]


def _scalars(value: Value) -> Iterator[str]:
    # An unquoted [[link]] parses as nested lists, so nesting is flattened.
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for each in value:
            yield from _scalars(each)
