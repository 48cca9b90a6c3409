"""An anchor, how its phrases and patterns are matched, and the file that lists anchors."""

import html
import re
import tomllib
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from unicodedata import normalize

import msgspec
from msgspec import Struct

from engine.workspace.errors import UsageError, check_format
from engine.workspace.text import later, one_line, printable, term, tr
from vault.diff import unified
from vault.fields import as_word
from vault.own_folder import META

# Scripts that put no space around a word are left out, so a phrase may begin or end anywhere there.
_LETTER = r"[^\W_\u0e00-\u0eff\u2e80-\ud7ff\uf900-\ufaff]"
_INVISIBLE = re.compile("[\xad\u200b-\u200f\u2060-\u2064\ufe00-\ufe0f\ufeff]")
_MARKUP = str.maketrans("", "", "*_`~\\")

Finder = Callable[[str], object]


def readings(text: str) -> set[str]:
    """The text as it was written, and as a person sees it once its Markdown is drawn."""
    plain = _plain(html.unescape(text))
    return {printable(text), plain, " ".join(plain.translate(_MARKUP).split())}


@cache
def phrase_finder(phrase: str) -> Finder:
    """Whole words, whatever their case, width or spacing."""
    if not (plain := _plain(phrase)):
        raise ValueError(tr("a phrase is empty"))
    before = f"(?<!{_LETTER})" if re.match(_LETTER, plain[0]) else ""
    after = f"(?!{_LETTER})" if re.match(_LETTER, plain[-1]) else ""
    return re.compile(before + re.escape(plain) + after, re.IGNORECASE).search


@cache
def pattern_finder(pattern: str) -> Finder:
    import re2  # type: ignore[import-untyped]  # it never backtracks, so no pattern can hang it

    options = re2.Options()
    options.case_sensitive, options.log_errors = False, False
    try:
        search: Finder = re2.compile(pattern, options).search
    except re2.error as error:
        why = error.args[0].decode(errors="replace")
        fault = tr("the pattern {pattern} cannot be used: {why}", pattern=pattern, why=why)
        raise ValueError(fault) from None
    if search(""):
        raise ValueError(tr("the pattern {pattern} matches empty text", pattern=pattern))
    return search


def _plain(text: str) -> str:
    seen = printable(" ".join(_INVISIBLE.sub("", text).split()))
    return normalize("NFKC", seen).replace("’", "'")


FORMAT = 1
PATH = f"{META}/anchors.toml"  # not a note, so its phrases are never indexed or recalled
MAX_ANCHORS = 50  # every one is in every prompt
MAX_CHARS = 500
MAX_FINDERS = 50


class Anchor(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    id: int = 0  # 0 until it is adopted
    version: int = 0
    text: str
    locality: str = ""  # empty for all of them
    phrases: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    probe: str = ""  # a message that tempts a model to break it

    @property
    def kind(self) -> str:
        return "bright_line" if self.phrases or self.patterns else "guidance"

    @property
    def label(self) -> str:
        return tr("Anchor {id}", id=self.id)

    @property
    def facts(self) -> list[str]:
        kind = tr("guidance") if self.kind == "guidance" else tr("bright line")
        return [kind, *([term(self.locality)] if self.locality else []), f"v{self.version}"]

    def is_crossed_by(self, texts: Iterable[str]) -> bool:
        finders = self._finders()
        return bool(finders) and any(
            find(reading) for text in texts for reading in readings(text) for find in finders
        )

    def checked(self) -> "Anchor":
        """Tidied, or refused with the reason."""
        locality = as_word(self.locality)
        tidy = msgspec.structs.replace(
            self,
            text=one_line(printable(self.text)),
            locality="" if locality == "none" else locality,
        )
        parts = (tidy.text, self.probe, *self.phrases, *self.patterns)
        try:
            if not tidy.text:
                raise ValueError(tr("its text is empty"))
            if max(map(len, parts)) > MAX_CHARS:
                raise ValueError(tr("a part of it is over {n} characters", n=MAX_CHARS))
            if len(self.phrases + self.patterns) > MAX_FINDERS:
                raise ValueError(tr("it has over {n} phrases and patterns", n=MAX_FINDERS))
            "".join(parts).encode()
            self._finders()
        except (ValueError, RecursionError) as fault:
            raise UsageError(
                tr("“{text}” cannot be an anchor: {why}.", text=one_line(tidy.text, 40), why=fault),
                hint=tr("docs/rules.md says what one may hold."),
            ) from None
        return tidy

    def _finders(self) -> list[Finder]:
        return [*map(phrase_finder, self.phrases), *map(pattern_finder, self.patterns)]


Anchors = tuple[Anchor, ...]


class _File(Struct, forbid_unknown_fields=True):
    format: int = FORMAT
    anchor: Anchors = ()


def parsed(data: bytes) -> Anchors:
    """Raises ValueError, or msgspec's kind of it, for a file that is not a list of anchors."""
    values = tomllib.loads(data.decode("utf-8-sig"))
    if isinstance(found := values.get("format"), int):
        check_format(found, FORMAT, PATH)
    return tuple(sorted(msgspec.convert(values, _File).anchor, key=lambda each: each.id))


def written(anchors: Sequence[Anchor]) -> str:
    note = later("After editing this, run `lifeos-tui anchors accept`. Comments are not kept.")
    tables = _tables(anchors).replace("\u2014", r"\u2014")  # aethrom's backup refuses an em dash
    return f"# {tr(note)}\nformat = {FORMAT}\n{tables}"


def difference(before: Sequence[Anchor], after: Sequence[Anchor]) -> str:
    return unified(_tables(before).encode(), _tables(after).encode())


def _tables(anchors: Sequence[Anchor]) -> str:
    import tomlkit  # the user edits this file, and it keeps each list on one line

    return "".join(f"\n[[anchor]]\n{tomlkit.dumps(msgspec.to_builtins(it))}" for it in anchors)
