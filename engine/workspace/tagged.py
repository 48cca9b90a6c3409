"""Stored records whose tag names a class that a feature declares.

Journals and proposals are read below the features that give them meaning. So, as with a plugin,
a table says which module declares each tag, and it is imported when that tag is first read.
"""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Generic, TypeVar

import msgspec
from msgspec import Struct

S = TypeVar("S", bound=Struct)


class TaggedFamily(Generic[S]):
    """The subclasses of `base`. `modules` gives the tags that each module declares."""

    def __init__(self, base: type[S], modules: Mapping[str, str]) -> None:
        self._base = base
        self._homes = {tag: module for module, tags in modules.items() for tag in tags.split()}
        self._found: dict[str, type[S]] = {}

    def restore(self, record: object) -> S:
        """A record as JSON gave it. In a `__post_init__`, an unknown tag counts as damage."""
        if isinstance(record, self._base):
            return record
        field = self._base.__struct_config__.tag_field
        tag = record.get(field) if isinstance(record, dict) else None
        if not isinstance(tag, str) or tag not in self._homes:
            raise ValueError(f"unknown {field} {tag!r}")
        return msgspec.convert(record, self.member(tag))

    def member(self, tag: str) -> type[S]:
        if tag not in self._found:
            import_module(self._homes[tag])
            known = {each.__struct_config__.tag: each for each in _subclasses(self._base)}
            self._found[tag] = known[tag]
        return self._found[tag]

    def members(self) -> list[type[S]]:
        return [self.member(tag) for tag in self._homes]


def _subclasses(base: type[S]) -> Iterator[type[S]]:
    """Each after its own subclasses, which may have inherited its tag."""
    for each in base.__subclasses__():
        yield from _subclasses(each)
        yield each
