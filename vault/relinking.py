"""Keeping links whole when a file moves. Each keeps its form, its anchor and its label."""

import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from urllib.parse import quote, unquote

from vault.comments import code_spans
from vault.document import Document
from vault.links import is_a_file, name_of, resolve

_LINK = re.compile(
    r"\[\[(?P<wiki>[^\[\]|#\n]+?)(?=\\?[|#]|\]\])"
    r"|(?:\]\(|^ {0,3}\[[^\]^\n]+\]: +)"
    r"(?:<(?P<pointed>[^>#\n]+)|(?P<bare>(?:[^\s()#<]|\([^\s()]*\))+))",
    re.MULTILINE,
)
_ENDS_A_LINK = re.compile(r"[\s()%]")


@dataclass(frozen=True)
class Move:
    path: str
    to: str
    named: Callable[[str], Sequence[str]]  # the files that have a name, before the move

    def mend(self, document: Document) -> None:
        """Each link that would break or lead elsewhere. `document` is still in its old place."""
        text, source = document.text, document.path
        code = code_spans(text)
        for found in reversed(list(_LINK.finditer(text))):
            form = str(found.lastgroup)
            target = (found[form] if form == "wiki" else unquote(found[form])).strip()
            if any(found.start() in span for span in code) or not is_a_file(target):
                continue
            if new := self._target(target, source, is_wiki=form == "wiki"):
                new = _ENDS_A_LINK.sub(lambda it: quote(it[0]), new) if form == "bare" else new
                document.splice(*found.span(form), new)

    def _target(self, old: str, source: str, *, is_wiki: bool) -> str | None:
        if not (meant := resolve(old, source, self.named, lambda _: ())):
            return None
        meant, here = (self.to if it == self.path else it for it in (meant, source))
        if self._leads(old, here) == meant:
            return None
        relative = posixpath.relpath(meant, posixpath.dirname(here) or ".")
        dotted = relative if relative.startswith("../") else f"./{relative}"
        if old.startswith(("./", "../")):
            ways = [dotted]
        elif is_wiki:
            ways = [*([] if "/" in old else [posixpath.basename(meant)]), meant, dotted]
        else:
            ways = [meant] * (name_of(old) != old.lower().removesuffix(".md")) + [relative, dotted]
        new = next(it for it in ways if self._leads(it, here) == meant)
        return new if old.lower().endswith(".md") else new.removesuffix(".md")

    def _leads(self, target: str, source: str) -> str | None:
        def named(name: str) -> list[str]:
            others = [it for it in self.named(name) if it != self.path]
            return others + [self.to] * (name == name_of(self.to))

        return resolve(target, source, named, lambda _: ())
