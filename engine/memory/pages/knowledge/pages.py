"""The text of compiled pages, in the form of each layout's own compiler.

Headings are in English whatever the theme: other programs look for them.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from engine.workspace.text import one_line, paragraphs
from vault import frontmatter
from vault.claims import KEY_POINTS, Conflict, PageClaim
from vault.document import Document
from vault.layouts.base import Shelf
from vault.links import name_of
from vault.markdown import bullets, callout, find_section, literal, sections, wikilink

SUMMARY_CHARS = 140
EMPTY_INDEX, EMPTY_LOG = "# Index\n", "# Log\n"
CONTRADICTIONS, RELATED = "Contradictions", "Related Concepts"

_TABLE = ("", "| Article | Summary | Source | Updated |", "|---|---|---|---|")
# A row opens with its page: as a wikilink, a Markdown link or, in a table, a bare name.
_ROW = re.compile(r"\s*[-*|]\s*(?:\[\[|\[[^\[\]]*\]\()?([^\[\]|()#\\]+)[\]|\\)#]")
_READ = re.compile(r"SHA-256:? *`?([0-9a-f]{64})")


@dataclass(frozen=True, slots=True)
class PageDraft:
    """What one reading says of one thing. Each claim's source is a path."""

    name: str
    claims: tuple[PageClaim, ...]
    summary: str = ""
    aliases: tuple[str, ...] = ()
    concept_id: str = ""  # of its node in Life OS's concept graph

    @property
    def gist(self) -> str:
        return one_line(self.summary or self.claims[0].text, SUMMARY_CHARS)


@dataclass(frozen=True, slots=True)
class Bond:
    """Two names, and what connects them."""

    between: tuple[str, str]
    claims: tuple[PageClaim, ...]
    kind: str = "shared-context"


@dataclass(frozen=True, slots=True)
class Forms:
    shelf: Shelf
    today: date

    def link(self, path: str) -> str:
        return f"[[{self.shelf.target(path)}]]"

    def concept(self, draft: PageDraft) -> str:
        fields: dict[str, object] = {"title": draft.name, "aliases": list(draft.aliases) or None}
        if self.shelf.as_articles:
            fields["created"] = self.today
            return self._page(fields, "concept", draft.name, literal(draft.summary))
        fields |= {"status": "current", "summary": draft.gist}
        return self._page(fields | {"concept_id": draft.concept_id or None}, "concept", draft.name)

    def add_claims(self, page: Document, claims: Sequence[PageClaim]) -> None:
        for claim in claims:
            link, kind = wikilink(claim.source), claim.kind and f" <!-- {claim.kind} -->"
            if self.shelf.as_articles:
                _add(page, KEY_POINTS, f"- {literal(claim.text)} ({link}, {claim.day}){kind}")
                _add(page, "Sources", f"- {link}")
            else:
                _add(page, f"From {link} ({claim.day})", f"- {literal(claim.text)}{kind}")
        self._cite(page, claims, "sources" if self.shelf.as_articles else "compiled_from")

    def flag(self, page: Document, conflict: Conflict) -> None:
        sides = bullets(
            literal(
                f"{claim.text} ({', '.join(map(str, filter(None, (claim.source, claim.day))))})"
            )
            for claim in (conflict.one, conflict.other)
        )
        text = callout("warning", f"Contradiction ({conflict.severity})", sides)
        _add(page, CONTRADICTIONS, text, apart=True)

    def connection(self, bond: Bond, ends: Sequence[str]) -> str:
        title, links = " / ".join(bond.between), [self.link(end) for end in ends]
        fields: dict[str, object] = {"title": title, "created": self.today}
        if self.shelf.as_articles:
            fields["connects"] = [end.rpartition("/")[2].removesuffix(".md") for end in ends]
        else:
            fields |= {"connection_type": bond.kind, "connects": links}
        heading = "Connection" if self.shelf.as_articles else "The Connection"
        return self._page(fields, "connection", title, f"## {heading}", " ↔ ".join(links))

    def add_evidence(self, page: Document, claims: Sequence[PageClaim]) -> None:
        heading = "Key Idea" if self.shelf.as_articles else "Evidence"
        before = bytes(page)
        for claim in claims:
            _add(page, heading, f"- {literal(claim.text)} ({wikilink(claim.source)}, {claim.day})")
        if bytes(page) != before:
            self._cite(page, claims, "sources")

    def relate(self, page: Document, others: Sequence[str]) -> None:
        for other in others:
            _add(page, RELATED, f"- {self.link(other)}")

    def list_pages(self, index: Document, pages: Mapping[str, tuple[str, str]]) -> list[str]:
        """Each path has its summary and its source. Returns those that had no row.

        Rows are only added, since the layout's own tools and the user write here too.
        """
        listed = set(_rows(index).values())
        new = [path for path in pages if name_of(path) not in listed]
        rows = [self._row(path, *pages[path]) for path in new]
        if rows and self.shelf.as_articles:
            lines = enumerate(index.read(range(len(index))))
            ends = [number + 1 for number, line in lines if line.lstrip().startswith("|")]
            index.insert(ends[-1] if ends else len(index), rows if ends else [*_TABLE, *rows])
        elif rows:
            _add(index, "Concepts", "\n".join(rows))
        return new

    def unlist(self, index: Document, paths: Iterable[str]) -> None:
        names = set(map(name_of, paths))
        for number, name in reversed(_rows(index).items()):
            if name in names:
                index.remove(range(number, number + 1))

    def unquote(self, index: Document, paths: Iterable[str]) -> None:
        """Leave nothing in their rows but the link."""
        links = {name_of(path): self.link(path) for path in paths}
        for number, name in _rows(index).items():
            if link := links.get(name):
                (row,) = index.remove(range(number, number + 1))
                is_cell = row.lstrip().startswith("|")
                index.insert(number, [f"| {link} | | | |" if is_cell else f"- {link}"])

    def log_entry(self, now: datetime, event: str, title: str, lines: Sequence[str]) -> str:
        when = now.isoformat(timespec="seconds") if self.shelf.as_articles else f"{now:%F %H:%M}"
        return f"## [{when}] {event} | {literal(title)}\n\n{bullets(lines)}\n"

    def _row(self, path: str, summary: str, source: str) -> str:
        link, summary = self.link(path), literal(summary)
        if self.shelf.as_articles:
            return f"| {link} | {summary} | {literal(source.rpartition('/')[2])} | {self.today} |"
        return f"- {link} — {summary}" if summary else f"- {link}"

    def _cite(self, page: Document, claims: Sequence[PageClaim], field: str) -> None:
        listed = page.note.fields.items(field)
        for source in dict.fromkeys(claim.source for claim in claims):
            # aethrom lists a daily log by its file's name.
            cited = source.removeprefix("daily/") if self.shelf.as_articles else wikilink(source)
            if cited not in listed:
                is_list = isinstance(page.note.fields.raw(field), list)
                page.set_field(
                    *((field, len(listed)), cited) if is_list else (field, [*listed, cited])
                )
                listed.append(cited)
        page.set_field("updated" if self.shelf.as_articles else "date", str(self.today))

    def _page(self, fields: dict[str, object], tag: str, title: str, *body: str) -> str:
        # Homie reads tags only as an inline list.
        head = frontmatter.dump(fields).replace("---\n", f"---\ntags: [{tag}, auto-compiled]\n", 1)
        return paragraphs(head, f"# {literal(title)}", *body) + "\n"


def receipt(source: str, digest: str) -> str:
    """The log's line for a source that was read. It is all that is kept of what has been."""
    return f"{literal(source)}, SHA-256 `{digest}`"


def receipts(log: str) -> set[str]:
    return set(_READ.findall(log))


def _rows(index: Document) -> dict[int, str]:
    """By line, the name of the file that each row is about."""
    rows = enumerate(map(_ROW.match, index.read(range(len(index)))))
    return {number: name_of(row[1].strip()) for number, row in rows if row}


def _add(page: Document, heading: str, text: str, *, apart: bool = False) -> None:
    """At the end of a section, once. A section that is missing goes before the closing ones."""
    whole = page.note.text
    found = next((each for each in sections(whole, 2) if each.title == heading), None)
    if found and f"\n{text}\n" in f"\n{found.body}\n":
        return
    if found:
        at, gap = page.end_of_text(found.lines), [""] * (apart or not found.body)
        page.insert(at, [*gap, *text.split("\n")])
        return
    closing = [CONTRADICTIONS, RELATED, "Sources"]
    after = closing[closing.index(heading) + 1 :] if heading in closing else closing
    following = find_section(whole, 2, *after) if after else None
    at = page.end_of_text(range(following.lines.start if following else len(page)))
    page.insert(at, ["", f"## {heading}", "", *text.split("\n")])
