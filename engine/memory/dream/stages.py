"""The three stages: N1-N2 in code, while the archiver does N3 and REM."""

import asyncio
from collections.abc import Awaitable
from typing import Any

from engine.agents.brief import Passages
from engine.agents.cabinet import Cabinet, together
from engine.memory.closed_session import FAILED, ClosedSession, Harvest
from engine.memory.dream import briefs, counted, journal
from engine.memory.dream.briefs import Connections, Consolidation
from engine.memory.dream.counted import loose_ends
from engine.memory.dream.journal import Dream
from engine.memory.dream.material import LINES, Material, gather
from engine.memory.dream.outcome import FIELD, STEPS, Night, harvest
from engine.memory.soul import patterns
from engine.memory.soul.recent import cited, held
from engine.workspace.errors import explain
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import tr
from vault.errors import VaultError
from vault.markdown import literal
from vault.notes import Note
from vault.records import PATTERNS
from vault.writer import Writer

MAX_NOTES = 25
MAX_DECISIONS = 10
MAX_PROJECTS = 12
MAX_PATTERNS = 20


async def run_stages(
    cabinet: Cabinet, sitting: ClosedSession, writer: Writer, changed: Awaitable[list[Note]]
) -> Harvest:
    """`changed` is its scope, which may be read ahead."""
    workspace = cabinet.workspace
    path = journal.path_for(workspace, sitting.closed.date(), sitting.id)
    try:
        # Its own effects have changed the vault since, so a second dream would not be the same.
        if (note := workspace.tree.note(path)) and set(STEPS) <= set(note.fields.items("stages")):
            return harvest(Dream(note, sitting.closed), {})
        material = await asyncio.to_thread(gather, workspace, sitting, await changed)
        night = await _sleep(cabinet, material)
        await asyncio.to_thread(night.record, writer, path)
    except (VaultError, OSError) as error:
        reason = literal(" ".join(explain(error)))
        return Harvest(
            (f"{FAILED} {tr('DREAM did not finish: {reason}', reason=reason)}",), {FIELD: []}
        )
    return harvest(Dream(workspace.tree.note(path) or Note(path), sitting.closed), night.missing)


async def _sleep(cabinet: Cabinet, material: Material) -> Night:
    decisions = material.decisions[:MAX_DECISIONS]
    taken = {note.path for note in (*decisions, *material.entries)}
    lately = {note.path: note for note in (*material.daily, *material.changed)}
    notes = [note for path, note in lately.items() if path not in taken][:MAX_NOTES]
    projects = [each for each in material.projects if each.active][:MAX_PROJECTS]
    shown = [*decisions, *notes, *material.entries, *(each.note for each in projects)]
    shown += (note for _, note in material.pressing)

    def passages() -> tuple[Passages, Passages, Passages]:
        common = (
            *material.sitting.record,
            *cited("recent_decisions", decisions),
            *cited("changed_notes", notes),
            *cited("their_wiki", material.entries),
            *(
                Passage("their_open_tasks", f"- {it.title} (due {it.due}; {it.path})", it.path)
                for it, _ in material.pressing
            ),
            *held(material.dimensions),
        )
        known = patterns.observed(material.patterns)[-MAX_PATTERNS:]
        strategy = (
            *cited("projects", (each.note for each in projects)),
            *(
                Passage("flows", f"- {flow}", path)
                for flow, path in counted.flows(material).items()
            ),
            *(Passage("driving_forces", f"- {force}", LINES) for force in material.forces),
        )
        return (
            common,
            tuple(Passage("their_patterns", f"- {it}", PATTERNS) for it in known),
            strategy,
        )

    quiet = tr("Nothing has changed lately.")
    n3: Consolidation | None = Consolidation(quiet)
    rem: Connections | None = Connections(quiet)
    counting = asyncio.create_task(
        asyncio.to_thread(lambda: (loose_ends(material), counted.hard_hits(material)))
    )
    if lately or material.sitting.record:
        common, known, strategy = await asyncio.to_thread(passages)
        asked: list[Any] = [
            cabinet.try_ask(STEPS["N3"], briefs.ConsolidationBrief(common, known)),
            cabinet.try_ask(
                STEPS["REM"], briefs.ConnectionsBrief(common, strategy, counted.SPELL_DAYS)
            ),
        ]
        n3, rem = await together(asked)
    loose, hits = await counting
    steps = cabinet.recorder.run.steps
    failed = [stage for stage, reply in zip(STEPS, (n3, rem), strict=True) if not reply]
    return Night(
        material,
        {note.path: note for note in shown},
        loose,
        hits,
        n3 or Consolidation(quiet),
        rem or Connections(quiet),
        {stage: steps[STEPS[stage]].headline for stage in failed},
    )
