"""A persona's context: its identity, its memory and its mail."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from msgspec import Struct

from engine.agents.cabinet import Cabinet
from engine.agents.providers.tools import Tool
from engine.cabinet.chat.proposals import Proposals
from engine.cabinet.deliberation.vault_tools import VaultTools
from engine.convoys.agents.briefs import Mind
from engine.convoys.agents.personas import Persona, memories
from engine.convoys.kinds import Letter
from engine.memory.skills import use as skills
from engine.runs.events import ToolUsed
from engine.workspace.errors import UserError
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import series, tr
from vault.links import folded

MEMORY_CHARS = 6_000  # the end of each note, where the newest lines are


def mind_of(cabinet: Cabinet, step: str, persona: Persona, letters: Iterable[Letter]) -> Mind:
    soul, known = persona.soul, list(memories(cabinet.workspace, persona))
    # So that what it says is withheld in turn, if one of these is made private later.
    paths = tuple(note.path for note in (soul, *known))
    cabinet.recorder.emit(ToolUsed(step=step, tool="persona", paths=paths))
    own = (
        Passage("persona", f"{persona.name}\n{soul.body}", soul.path, essential=True),
        *(Passage("your_memory", note.body[-MEMORY_CHARS:], note.path) for note in known),
        *(
            Passage("your_mail", it.text, origins=it.origins)
            for it in letters
            if it.to == persona.id
        ),
    )
    return Mind(persona.role, persona.name, own)


def tools_of(cabinet: Cabinet, step: str, persona: Persona) -> list[Tool]:
    if not persona.tools:
        return []
    tools = VaultTools(cabinet, step)
    learned = (tools.tool(*offer) for offer in skills.tools(cabinet.workspace))
    offered = {
        it.name: it for it in (*tools.lookups(), *Proposals(tools, None).additions(), *learned)
    }
    if unknown := [name for name in persona.tools if name not in offered]:
        raise UserError(
            tr("{path} names the unknown tool {name!r}.", path=persona.soul.path, name=unknown[0]),
            hint=tr("Choose from {known}.", known=series(offered)),
        )
    return [_kept_apart(cabinet, offered[name], persona) for name in persona.tools]


def _kept_apart(cabinet: Cabinet, tool: Tool, persona: Persona) -> Tool:
    """Looking through the vault is no way into another persona's folder."""

    def real(path: str) -> str:
        return folded(f"{cabinet.workspace.tree.locate(path)}/")

    own, everyones = real(persona.folder), real(persona.folder.rpartition("/")[0])

    def is_anothers(path: str) -> bool:
        return real(path).startswith(everyones) and not real(path).startswith(own)

    async def use(given: Struct) -> Sequence[Passage]:
        return [it for it in await tool.use(given) if not (it.source and is_anothers(it.source))]

    return replace(tool, use=use)
