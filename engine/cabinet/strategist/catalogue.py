"""The thinkers and their fields, by any of their names."""

from importlib.resources import files
from unicodedata import normalize

import msgspec
from msgspec import Struct

from engine.workspace.errors import UsageError
from engine.workspace.text import one_line, printable, tr

MAX_NAME = 60  # characters


class Named(Struct, frozen=True):
    name: str
    zh: str = ""
    ja: str = ""
    also: tuple[str, ...] = ()

    @property
    def spellings(self) -> set[str]:
        return set(map(folded, (self.name, self.zh, self.ja, *self.also))) - {""}

    def shown(self, language: str) -> str:
        own = {"chinese": self.zh, "japanese": self.ja}
        return own.get(language.partition(" ")[0].casefold()) or self.name


class Thinker(Named, frozen=True):
    thinks: str = ""  # empty for one who is not listed


class Field(Named, frozen=True):
    thinkers: tuple[Thinker, ...] = ()


class _Catalogue(Struct, frozen=True):
    modes: tuple[Named, ...]
    fields: tuple[Field, ...]


def folded(text: str) -> str:
    """Its letters and digits alone, so that case, accents and punctuation make no difference."""
    return "".join(filter(str.isalnum, normalize("NFKD", text.casefold()))).casefold()


_source = files(__package__).joinpath("catalogue.toml").read_bytes()
_catalogue = msgspec.toml.decode(_source, type=_Catalogue)

MODES = {spelling: mode.name for mode in _catalogue.modes for spelling in mode.spellings}
FIELDS = {thinker: field for field in _catalogue.fields for thinker in field.thinkers}
_LISTED = {spelling: thinker for thinker in FIELDS for spelling in thinker.spellings}


def listed(name: str) -> Thinker | None:
    return _LISTED.get(folded(name))


def thinker_named(name: str) -> Thinker:
    """Somebody who is not listed goes by the name as it was typed."""
    name = printable(one_line(name)).strip()
    if len(name) > MAX_NAME or not folded(name):
        raise UsageError(
            tr("{name!r} is not a name.", name=one_line(name, MAX_NAME)),
            hint=tr("A name has letters, and at most {limit} characters.", limit=MAX_NAME),
        )
    return listed(name) or Thinker(name)


def matching(query: str) -> list[Thinker]:
    """By name and then by field. A name that is, or starts with, the query comes first."""
    wanted = folded(query)

    def ranks(thinker: Thinker) -> tuple[bool, ...]:
        names = thinker.spellings
        return (
            wanted in names,
            any(name.startswith(wanted) for name in names),
            any(wanted in name for name in names),
            any(wanted in name for name in FIELDS[thinker].spellings),
        )

    found = (thinker for thinker in FIELDS if any(ranks(thinker)))
    return sorted(found, key=ranks, reverse=True)
