"""YAML as notes hold it: every scalar is text, so `no`, `12:30` and `2026-02-30` stay as typed."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import yaml

from vault.fields import Fields, Value
from vault.wording import tr

MAX_CHARS = 256_000
MAX_VALUES = 50_000  # counted after aliases are expanded
MAX_DEPTH = 50

_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$\n?", re.MULTILINE)
_PLAIN_FIELD = re.compile(r"^([\w -]{1,80})[:：](.*)$", re.MULTILINE)
_PLACEHOLDER = re.compile(r"\{\{|<%|%%|\$\{")


class YamlError(ValueError):
    """Why a block of YAML cannot be read."""


class Parts(NamedTuple):
    fields: Fields
    body: str
    problem: str | None = None


def span(text: str) -> range | None:
    """The lines between the frontmatter's two fences, counted from 0."""
    opening = _OPENING.match(text)
    if not opening or not (closing := _CLOSING.search(text, opening.end())):
        return None
    if _is_rule(text[opening.end() : closing.start()]):
        return None
    return range(text.count("\n", 0, opening.end()), text.count("\n", 0, closing.start()))


def split(text: str) -> Parts:
    """Separate a note's fields from its body. Broken YAML still gives up its plain fields."""
    if not (opening := _OPENING.match(text)):
        return Parts(Fields(), text)
    start = opening.end()
    closing = _CLOSING.search(text, start)
    block = text[start : closing.start()] if closing else text[start:].partition("\n\n")[0]
    if _is_rule(block):
        return Parts(Fields(), text)
    if not closing:
        return Parts(salvage(block), text, tr("the frontmatter has no closing ---"))

    body = text[closing.end() :]
    try:
        value = load(block, first_line=text.count("\n", 0, start) + 1)
    except YamlError as error:
        is_template = _PLACEHOLDER.search(block)
        problem = None if is_template else tr("frontmatter: {error}", error=error)
        return Parts(salvage(block), body, problem)
    if value is None or isinstance(value, dict):
        return Parts(Fields(value), body)
    return Parts(salvage(block), body, tr("frontmatter: expected `key: value` lines"))


def _is_rule(block: str) -> bool:
    """Prose after an opening `---` makes that a horizontal rule, not frontmatter."""
    return bool(block.strip()) and ":" not in block and "：" not in block


def salvage(block: str) -> Fields:
    """The `key: value` lines of a block that is not valid YAML."""
    found = _PLAIN_FIELD.findall(block[:MAX_CHARS])
    return Fields({key: value.strip().strip("\"'") for key, value in reversed(found)})


def load(block: str, *, first_line: int = 1) -> Value:
    """Parse YAML within the limits above. Errors count lines from `first_line`."""
    if len(block) > MAX_CHARS:
        raise YamlError(tr("longer than the limit of {limit} characters", limit=f"{MAX_CHARS:,}"))
    try:
        return _Builder(yaml.parse(block, Loader=yaml.CBaseLoader)).document()
    except yaml.MarkedYAMLError as error:
        line = first_line + (error.problem_mark.line if error.problem_mark else 0)
        raise YamlError(tr("line {line}: {problem}", line=line, problem=error.problem)) from error
    except yaml.YAMLError as error:
        raise YamlError(str(error).splitlines()[0]) from error


def dump(fields: Mapping[str, object]) -> str:
    """A frontmatter block. Fields that are None are left out."""
    present = {key: value for key, value in fields.items() if value is not None}
    return f"---\n{yaml.safe_dump(present, allow_unicode=True, sort_keys=False, width=10**6)}---\n"


class _Builder:
    """Builds values from parser events.

    PyYAML's own constructor cannot bound what aliases expand to, and lets a repeated key win
    silently.
    """

    def __init__(self, events: Iterator[yaml.Event]) -> None:
        self._events = events
        self._anchors: dict[str | None, tuple[Value, int]] = {}
        self._size = 0

    def document(self) -> Value:
        nodes = (event for event in self._events if isinstance(event, yaml.NodeEvent))
        values = [self._value(event, depth=0) for event in nodes]
        return values[0] if values else None

    def _value(self, event: yaml.NodeEvent, depth: int) -> Value:
        if depth > MAX_DEPTH:
            raise YamlError(tr("nested deeper than the limit of {limit}", limit=MAX_DEPTH))
        before = self._size
        value: Value
        if isinstance(event, yaml.AliasEvent):
            value, size = self._anchors.get(event.anchor, (f"*{event.anchor}", 1))
            self._grow(size)
            return value
        self._grow(1)
        if isinstance(event, yaml.ScalarEvent):
            is_null = not event.style and event.value in ("", "~", "null", "Null", "NULL")
            value = None if is_null else event.value
        else:
            value = []
            while isinstance(child := next(self._events), yaml.NodeEvent):
                value.append(self._value(child, depth + 1))
            if isinstance(event, yaml.MappingStartEvent):
                value = _paired(value)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._size - before)
        return value

    def _grow(self, size: int) -> None:
        self._size += size
        if self._size > MAX_VALUES:
            raise YamlError(tr("expands past the limit of {limit} values", limit=f"{MAX_VALUES:,}"))


def _paired(values: list[Value]) -> dict[str, Value]:
    mapping: dict[str, Value] = {}
    for key, value in zip(values[::2], values[1::2], strict=True):
        if mapping.setdefault(str(key), value) != value:
            raise YamlError(tr("`{key}` is set twice, to different values", key=key))
    return mapping
