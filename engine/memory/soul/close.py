"""What a close does to SOUL. It may be killed and run again, so it reports what the files hold."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import partial

from engine.agents.cabinet import Cabinet, together
from engine.memory.closed_session import FAILED, ClosedSession, Harvest, Judged
from engine.memory.soul import briefs, patterns, recent
from engine.memory.soul.briefs import Candidate, NewValues
from engine.memory.statements import compatible, content
from engine.rules.approvals.drafts import redact
from engine.workspace.errors import EXPLAINED, explain
from engine.workspace.text import counted, one_line, series, some, term, tr
from engine.workspace.workspace import Workspace
from vault import soul
from vault.document import Document
from vault.fields import as_word
from vault.markdown import literal, sections, wikilink
from vault.notes import Note
from vault.records import PATTERNS, day_of
from vault.soul import SOUL, Dimension, edits, snapshots
from vault.trusted import BlockedError
from vault.writer import Writer

STEP = "soul"
NEW_NEEDS = 2  # decisions
NEW_WITHIN_DAYS = 30
FRESH_DAYS = 3  # with no decision this recent, an earlier close has read the same ones
MAX_SHOWN = 20
MAX_NEW = 3
NAME_CHARS = 60
WHAT_IS_CHARS = 400


async def at_close(cabinet: Cabinet, sitting: ClosedSession, writer: Writer) -> Harvest:
    close = _Close(cabinet.workspace, sitting, writer)
    if "soul" in cabinet.workspace.layout.offers:
        return Harvest(())
    if (reason := await asyncio.to_thread(close.obstacle)) is not None:
        kept = await attempt(close.keep_patterns)
        return Harvest(
            (*filter(None, [reason]), *kept, *close.blocked), {"soul_dimensions_touched": []}
        )

    async def grow() -> list[str]:
        brief, decided = await asyncio.to_thread(close.brief)
        reply = await cabinet.try_ask(STEP, brief) if brief else NewValues("-")
        if not reply:
            reason = literal(cabinet.recorder.run.steps[STEP].headline)
            return [f"{FAILED} {tr('New dimensions were not looked for: {reason}', reason=reason)}"]
        return await attempt(lambda: close.found(reply.candidates[:MAX_NEW], decided))

    done = await together([attempt(close.mark), grow(), attempt(close.keep_patterns)])
    done.append(await attempt(close.snapshot))
    touched = await asyncio.to_thread(close.touched)
    lines = dict.fromkeys(line for part in (*done, close.blocked) for line in part)
    return Harvest(tuple(lines), {"soul_dimensions_touched": touched})


async def attempt(work: Callable[[], list[str]]) -> list[str]:
    """A part's lines of the checklist. A file that refuses it does not stop the other parts."""
    try:
        return await asyncio.to_thread(work)
    except EXPLAINED as error:
        return [f"{FAILED} {literal(' '.join(explain(error)))}"]


@dataclass(frozen=True)
class _Close:
    workspace: Workspace
    sitting: ClosedSession
    writer: Writer
    blocked: list[str] = field(default_factory=list)

    def edit(self, path: str, change: Callable[[Document], None], template: str = "") -> None:
        """One item at a time, so that the scan's refusal of one costs no other."""
        try:
            self.writer.edit(path, change, template=template)
        except BlockedError as error:
            self.blocked.append(literal(" ".join(explain(error))))

    @property
    def today(self) -> date:
        return self.sitting.closed.date()

    @property
    def note(self) -> Note:
        return self.workspace.tree.note(SOUL) or Note(SOUL)

    def obstacle(self) -> str | None:
        """Empty where the vault keeps no values, which is no news."""
        layout = self.workspace.layout
        # In some folders a new SOUL.md would change which layout the vault is taken for.
        if "soul" not in layout.keeps or not (layout.owns_meta or self.workspace.tree.has(SOUL)):
            return ""
        if problem := soul.fault(self.note):
            said = tr(
                "{path} was left untouched, because it cannot be read in full: {problem}.",
                path=SOUL,
                problem=literal(problem),
            )
            return f"{FAILED} {said}"
        return None

    def mark(self) -> list[str]:
        def apply(judged: Judged, document: Document) -> None:
            for name, effect in judged.values.items():
                dimension = soul.named(document.note, name)
                if dimension and effect != "neutral" and not self._is_new(dimension):
                    edits.mark(document, name, effect, self._ground(judged.note))

        for judged in self.sitting.decisions if self.workspace.tree.has(SOUL) else ():
            self.edit(SOUL, partial(apply, judged))
        return [_movement(each, marks) for each, marks in self._marked() if not self._is_new(each)]

    def brief(self) -> tuple[briefs.NewValuesBrief | None, Sequence[Note]]:
        """No brief, where the rule for a new dimension could not be met or checked."""
        decided = recent.decisions(self.workspace, self.today, NEW_WITHIN_DAYS)[:MAX_SHOWN]
        if len(decided) < NEW_NEEDS or self.workspace.privacy.hides(self.note):
            return None, ()
        if not (
            self.sitting.decisions or recent.within(day_of(decided[0]), self.today, FRESH_DAYS)
        ):
            return None, ()
        values = recent.held(soul.dimensions(self.note))
        return briefs.NewValuesBrief(values, recent.cited("decisions", decided)), decided

    def found(self, candidates: Sequence[Candidate], decided: Sequence[Note]) -> list[str]:
        for candidate in candidates:
            cited = [note for note in reversed(decided) if note.path in candidate.paths]
            if candidate.kind == "value" and not candidate.covered and len(cited) >= NEW_NEEDS:
                self._found(candidate, cited)
        return [
            tr(
                "SOUL: new dimension {name}, at {confidence}. What it should be is yours to write",
                name=literal(each.name),
                confidence=soul.SECONDARY,
            )
            for each in soul.dimensions(self.note)
            if self._is_new(each)
        ]

    def keep_patterns(self) -> list[str]:
        seen = [(each.note, said) for each in self.sitting.decisions for said in each.patterns]
        conformed = self.workspace.layout.conformed

        def add(note: Note, said: str, document: Document) -> None:
            text = patterns.entry(said, self._ground(note).day, "advisor", [note.path])
            patterns.keep(document, said, conformed(text))

        if not seen:
            return []
        opening = patterns.opening(self.workspace, PATTERNS, self.today)
        for note, said in seen:
            self.edit(PATTERNS, partial(add, note, said), opening)
        kept = self.workspace.tree.note(PATTERNS) or Note(PATTERNS)
        ours = [f"Evidence: {wikilink(note.path)}\n" for note, _ in seen]
        new = sum(any(line in each.body for line in ours) for each in sections(kept.body, 3))
        known = sum(patterns.is_known(kept, said) for _, said in seen) - new
        counts = some((new, tr("{n} new", n=new)), (known, tr("{n} known", n=known)))
        return [tr("{label}: {value}", label=tr("Patterns"), value=counts)] if counts else []

    def snapshot(self) -> list[str]:
        tree, note = self.workspace.tree, self.note
        if not (held := soul.dimensions(note)):
            return []
        private = self.workspace.privacy.is_private(note)
        path = snapshots.take(
            tree, self.writer, held, self.sitting.closed, self.sitting.id, private
        )
        snapshots.retire(tree, self.writer, self.today, private)
        # Not a link, which would break when the snapshot is retired.
        return [tr("SOUL snapshot: {path}", path=literal(path))]

    def touched(self) -> list[str]:
        """The session's summary is not private, so it names nothing from a SOUL that is."""
        if self.workspace.privacy.hides(self.note):
            return []
        new = (each.name for each in soul.dimensions(self.note) if self._is_new(each))
        return sorted({*new, *(each.name for each, _ in self._marked())})

    def _found(self, candidate: Candidate, cited: Sequence[Note]) -> None:
        def fit(text: str, limit: int) -> str:
            return edits.plain(self.workspace.layout.conformed(one_line(redact(text), limit)))

        name, what_is = fit(candidate.name, NAME_CHARS), fit(candidate.what_is, WHAT_IS_CHARS)
        # A dimension that its owner has deleted must not come back at the next close.
        once = {point.name for point in snapshots.history(self.workspace.tree)}

        def add(document: Document) -> None:
            known = {*once, *(each.name for each in soul.dimensions(document.note))}
            if not any(_covers(each, name) for each in known):
                grounds = [self._ground(note) for note in cited]
                edits.found(document, name, what_is, grounds, self.today, self.sitting.id)

        if as_word(name):
            self.edit(SOUL, add)

    def _marked(self) -> Iterator[tuple[Dimension, list[soul.Mark]]]:
        for dimension in sorted(soul.dimensions(self.note), key=lambda each: each.name):
            found = (edits.mark_by(dimension, each.note.path) for each in self.sitting.decisions)
            if marks := [mark for mark in found if mark]:
                yield dimension, marks

    def _is_new(self, dimension: Dimension) -> bool:
        return dimension.fields.text("session") == self.sitting.id

    def _ground(self, note: Note) -> edits.Ground:
        title = self.workspace.layout.conformed(one_line(redact(note.title), NAME_CHARS))
        return edits.Ground(day_of(note) or self.today, note.path, title)


def _covers(known: str, name: str) -> bool:
    """A value's name is a word or two, and "Family" covers "Family time"."""
    one, other = set(content(known)), set(content(name))
    return bool(one and other) and compatible(known, name) and (one <= other or other <= one)


def _movement(dimension: Dimension, marks: Sequence[soul.Mark]) -> str:
    moves = [each.move for each in marks if each.move] or [(dimension.confidence,) * 2]
    supporting = sum(each.side == "support" for each in marks)
    facts = (
        f"{moves[0][0]:g} → {moves[-1][1]:g}",
        term(soul.tier_of(moves[-1][1])),
        counted(supporting, "supporting decision") if supporting else "",
        counted(len(marks) - supporting, "challenge") if supporting < len(marks) else "",
    )
    name = literal(dimension.name)
    return tr("SOUL: {name} {facts}", name=name, facts=series(filter(None, facts)))
