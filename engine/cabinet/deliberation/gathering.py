"""Each domain's evidence for one decision: what is looked up, how much of it, and how it reads."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from engine.agents.brief import Passages
from engine.agents.providers.connect import Limits
from engine.agents.providers.context_fit import BYTES_PER_TOKEN
from engine.cabinet.deliberation.briefs import DomainEvidence
from engine.cabinet.deliberation.catalogue import standing_searches
from engine.cabinet.deliberation.checking import LINK
from engine.cabinet.deliberation.dossier import Present
from engine.memory.evidence import Topic, evidence
from engine.memory.excerpts import EvidenceNote
from engine.memory.recall import Recalled, servable
from engine.rules.approvals.drafts import redact
from engine.runs.events import ToolUsed
from engine.runs.stages import DOMAINS, FRAMING, RECALL, Domain
from engine.runs.state import Run
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import counted, tr
from engine.workspace.workspace import Workspace
from vault import cards, links, records, scaffold, soul
from vault.notes import Note
from vault.tree import is_note
from vault.wiki import WikiEntry, wiki_folder

LABEL = "from_their_notes"
SHARE_OF_ROOM = 0.4  # the rest is for the brief, the profile and what a domain looks up
# Tokens. Between the two it is a sixteenth of the context: six domains pay for it.
USUAL, MOST = 4100, 8000
CARD_SHARE = 0.15  # of the room. Cards beyond that have to be found, as any note is
WHOLE_CHARS = 1_000_000  # of an attached note, which the journal has to hold
SEEN_IN_TRIAGE = 0.7  # how close to the question a note is that the router was shown in passing

# Values, patterns and earlier verdicts, which would anchor a score, and all else in `_meta/` that
# is not a plain record of facts.
_NOT_FOR_DOMAINS = re.compile(
    rf"{soul.SOUL}|{records.PATTERNS}|(?:.*/)?decisions/"
    r"|_meta/(?!(?:cards|daily|notes|knowledge|raw|tasks|inbox|wiki)/)"
)


@dataclass(frozen=True)
class Gathered:
    """Each passage by the path of its note, best first."""

    common: Mapping[str, str] = field(default_factory=dict)
    own: Mapping[Domain, Mapping[str, str]] = field(default_factory=dict)

    @classmethod
    def of(cls, run: Run) -> "Gathered":
        """As the journal has it, so that a resumed run and a what-if are told the same."""
        done = {used.step for used in run.tools if used.tool == RECALL}
        return cls(run.evidence(FRAMING), {it: run.evidence(it) for it in DOMAINS if it in done})

    def events(self) -> Iterator[ToolUsed]:
        read = {*self.common, *(path for each in self.own.values() for path in each)}
        told = tr("Evidence from {notes}.", notes=counted(len(read), "note"))
        yield recalled_event(FRAMING, passages(self.common), told)
        yield from (recalled_event(name, passages(each)) for name, each in self.own.items())

    def for_domain(self, domain: Domain, present: Present) -> DomainEvidence:
        money = present.money.passages if domain == "finance" else ()
        own, common = money + passages(self.own.get(domain, {})), passages(self.common)
        return DomainEvidence(present.for_domains + common, own, is_searched=domain in self.own)

    def digest(self, room: int) -> Passages:
        """For a role that looks across the domains: the best of each, as far as `room` bytes go."""
        kept = dict.fromkeys(passages(self.common))
        room -= sum(len(each.text.encode()) for each in kept)
        for row in zip_longest(*(_with_later_mentions(passages(it)) for it in self.own.values())):
            for group in filter(None, row):
                new = [each for each in group if each not in kept]
                if (size := sum(len(each.text.encode()) for each in new)) <= room:
                    kept, room = kept | dict.fromkeys(new), room - size
        return tuple(kept)


def passages(texts: Mapping[str, str]) -> Passages:
    return tuple(Passage(LABEL, text, path) for path, text in texts.items())


def recalled_event(step: str, shown: Passages, told: str = "") -> ToolUsed:
    paths, texts = tuple(str(it.source) for it in shown), tuple(it.text for it in shown)
    return ToolUsed(step=step, tool=RECALL, told=told, paths=paths, extracts=texts)


def room_for(limits: Limits) -> int:
    """Bytes of evidence for a model."""
    wanted = min(max(USUAL, limits.context // 16), MOST)
    return min(int(SHARE_OF_ROOM * limits.room), wanted) * BYTES_PER_TOKEN


def topics_for(rooms: Mapping[Domain, int]) -> dict[str, Topic]:
    terms = standing_searches()[1]
    return {name: Topic(terms[name], room, name == "finance") for name, room in rooms.items()}


def is_for_domains(workspace: Workspace, note: Note) -> bool:
    """Of the wiki, only what is trusted enough to be a premise."""
    layout = workspace.layout
    if _is_in_wiki(workspace, note.path):
        return records.is_entry(note) and WikiEntry(note).confidence in ("likely", "certain")
    is_ours = note.path == layout.card_index or scaffold.is_boilerplate(note)
    return not (is_ours or _NOT_FOR_DOMAINS.match(layout.tree.usual(note.path)))


def gather(
    workspace: Workspace,
    words: str,
    rooms: Mapping[Domain, int],
    sent: Iterable[Passage],
    used: Sequence[ToolUsed] = (),
    *,
    by_meaning: bool = True,
) -> Gathered:
    """For the user's `words`. The domains get `sent` anyway, and `used` is the router's work."""

    def admitted(paths: Iterable[str]) -> Iterator[Note]:
        notes = filter(None, (servable(workspace, path) for path in paths))
        return (note for note in notes if is_for_domains(workspace, note))

    have = {each.source for each in sent if each.source}
    read = (path for it in used if it.tool == "read_note" for path in it.paths)
    named = {it.path: it for it in (*attached(workspace, words), *admitted(read))}
    whole = [_whole(note) for path, note in named.items() if path not in have]
    remembered, spare = [], CARD_SHARE * min(rooms.values())
    for note in admitted(it.path for it in cards.in_force(workspace.layout)):
        if note.path not in named and (spare := spare - _size(card := _card(note))) >= 0:
            remembered.append(card)
    taken = sum(map(_size, remembered))
    found = evidence(
        workspace,
        words,
        topics_for({name: room - taken for name, room in rooms.items()}),
        stakes=standing_searches()[0],
        leads={path: SEEN_IN_TRIAGE for it in used for path in it.paths} | dict.fromkeys(named, 1),
        sent=have | {it.path for it in (*whole, *remembered)},
        admits=lambda note: is_for_domains(workspace, note),
        by_meaning=by_meaning,
    )

    def written(items: Iterable[Recalled]) -> dict[str, str]:
        return {it.path: _written(workspace, it) for it in items}

    common = written([*whole, *remembered, *found.common])
    return Gathered(common, {name: written(found.own[name]) for name in rooms})


def attached(workspace: Workspace, words: str) -> Iterator[Note]:
    """The notes that the user's words link to."""
    for target in LINK.findall(words):
        path = links.resolve(target.strip(), "", workspace.index.named, lambda _: ())
        if path and is_note(path) and (note := servable(workspace, path)):
            yield note


def _whole(note: Note) -> Recalled:
    source = EvidenceNote(note, is_derived=False)
    text, is_part = redact(source.text[:WHOLE_CHARS]).strip(), len(source.text) > WHOLE_CHARS
    return Recalled(note.path, text, 1, note.title, source.day, is_part)


def _card(note: Note) -> Recalled:
    card = cards.Card(note)
    return Recalled(note.path, redact(card.text), 1, day=card.day)


def _size(item: Recalled) -> int:
    return len(f"{item.path}{item.day}{item.text}".encode())


def _is_in_wiki(workspace: Workspace, path: str) -> bool:
    return "wiki/" in path and path.startswith(f"{wiki_folder(workspace.layout)}/")


def _written(workspace: Workspace, item: Recalled) -> str:
    marks = (
        str(item.day or "undated"),
        "part" * item.is_part,
        "their wiki" * _is_in_wiki(workspace, item.path),
        _LATER * item.is_update,
    )
    return f"[[{item.path[:-3]}]] ({', '.join(filter(None, marks))})\n{item.text}"


_LATER = "may update the above"


def _with_later_mentions(shown: Passages) -> Iterator[list[Passage]]:
    group: list[Passage] = []
    for each in shown:
        if group and not each.text.partition("\n")[0].endswith(f"{_LATER})"):
            yield group
            group = []
        group.append(each)
    yield group
