"""A note as Obsidian would show it: with what it embeds, and without its comments."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from engine.runs.transcript import Message
from engine.status.views.details import SHOWN_CHARS
from engine.workspace import library, threads
from engine.workspace.errors import EXPLAINED
from engine.workspace.library import LinkedNote
from engine.workspace.text import tr
from engine.workspace.threads import Thread
from engine.workspace.workspace import Workspace
from vault.comments import visible
from vault.markdown import find_section, prose_lines
from vault.notes import Note
from vault.tree import file_stamp

LEAD_IN_CHARS = 2000
MAX_EMBEDS = 20
EMBED_CHARS = 3000

_EMBED = re.compile(r"([ >]*)!\[\[([^\[\]|#]*)(?:#([^\[\]|]*))?(?:\|[^\[\]]*)?\]\]\s*")


def of_note(
    workspace: Workspace, note: Note, quote: str = "", tasks: Collection[int] = (), line: int = 0
) -> Iterator[Message]:
    """Of a note that is too long to show, the part that holds `quote`, or else `line`.

    `tasks` are the lines of those that can be chosen.
    """
    if note.problem:
        yield Message("", tr("Not fully read: {problem}", problem=note.problem), "warning")
    properties = [f"{key}: {', '.join(values)}" for key, values in note.fields.pairs() if values]
    if properties:
        yield Message("", "\n".join(properties)[:SHOWN_CHARS], "aside")
    body, first = visible(note.body, ""), note.text.count("\n") - note.body.count("\n")
    found = quote and re.search(r"\W*".join(re.findall(r"\w+", quote)[:8]), body, re.IGNORECASE)
    at = found.start() if found else len("\n".join(body.split("\n")[: max(0, line - first)]))
    start = 0
    if at > SHOWN_CHARS - LEAD_IN_CHARS:
        start = (
            body.rfind("\n", at - 2 * LEAD_IN_CHARS, at - LEAD_IN_CHARS) + 1 or at - LEAD_IN_CHARS
        )
        yield Message("", tr("The rest is in the note itself."), "aside")
    text, first = body[start : start + SHOWN_CHARS], first + body.count("\n", 0, start)
    lines, boxes, embeds = list[str](), [], 0
    for number, (each, prose) in enumerate(
        zip(text.split("\n"), prose_lines(text), strict=False), first
    ):
        if number in tasks:
            boxes.append((len(lines), number))
        if embeds < MAX_EMBEDS and (embed := _EMBED.fullmatch(prose)):
            embeds += 1
            lines += [embed[1] + it for it in _embedded(workspace, note, embed)] or [each]
        else:
            lines.append(each)
    if text.strip():
        yield Message("", "\n".join(lines), markdown=True, wikilinks=True, tasks=tuple(boxes))
    if len(body) > start + SHOWN_CHARS:
        yield Message("", tr("The rest is in the note itself."), "aside")


def with_links(workspace: Workspace, path: str) -> tuple[LinkedNote, list[Message]]:
    page = library.page(workspace, path)
    return page, list(of_note(workspace, page.note))


def _embedded(workspace: Workspace, host: Note, embed: re.Match[str]) -> list[str]:
    """A quotation under its link. What that embeds in turn stays a link."""
    name, part = embed[2].strip(), (embed[3] or "").rpartition("#")[2].strip()
    with suppress(*EXPLAINED):  # an attachment, or a link that lint reports
        text = visible((library.linked(workspace, name, host.path) if name else host).body, "")
        if part.startswith("^"):
            text = "".join([it for it in text.split("\n") if it.rstrip().endswith(part)][:1])
        elif part:
            found = filter(None, (find_section(text, level, part) for level in range(1, 7)))
            text = next((each.body for each in found), "")
        quoted = text.strip()[:EMBED_CHARS] + "…" * (len(text.strip()) > EMBED_CHARS)
        link = embed[0][len(embed[1]) :].strip()
        return [*(f"> {each}" for each in (link, "", *quoted.split("\n"))), ""] if quoted else []
    return []


@dataclass
class LiveNote:
    """A note on show, which is read again whenever its file has changed."""

    workspace: Workspace
    path: str
    quote: str = ""
    line: int | None = None
    tasks: dict[int, Thread] = field(default_factory=dict)  # by line
    _shown: tuple[object, list[Message]] = ((), [])

    def messages(self) -> list[Message]:
        tree = self.workspace.tree
        if (stamp := file_stamp(tree.root, self.path)) != self._shown[0]:
            gone = tr("{path} is no longer there.", path=self.path)
            note = tree.note(self.path) or Note(self.path, problem=gone)
            with suppress(*EXPLAINED):  # the monitors say that Obsidian's settings are damaged
                found = threads.checkboxes(self.workspace).read(note)
                self.tasks = {it.lines.start: it for it in found if isinstance(it, Thread)}
            shown = of_note(self.workspace, note, self.quote, self.tasks, self.line or 0)
            self._shown = stamp, list(shown)
        return self._shown[1]
