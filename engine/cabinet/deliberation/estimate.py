"""What a deliberation is likely to cost, before any of it is spent."""

from collections import Counter

from msgspec.structs import replace

from engine.agents.providers.connect import Limits, connect
from engine.agents.providers.context_fit import BYTES_PER_TOKEN, tokens
from engine.agents.providers.endpoint import resolve
from engine.agents.providers.spending_caps import PlannedCall, priced
from engine.cabinet.deliberation.briefs import LOOKUP_ROUNDS
from engine.cabinet.deliberation.dossier import Present, options, read_present
from engine.cabinet.deliberation.gathering import Gathered, gather, room_for
from engine.cabinet.kinds import WhatIf
from engine.memory import search
from engine.runs.events import CostEstimated
from engine.runs.requests import Ask
from engine.runs.stages import DOMAINS
from engine.runs.state import Run
from engine.workspace.errors import UserError
from engine.workspace.workspace import Workspace

INSTRUCTIONS = 2000  # tokens in each call: its task, its schema and colleagues' work

_SCORING = Counter[str](DOMAINS)
_LOOKUPS = Counter[str](DOMAINS * LOOKUP_ROUNDS)
_INQUIRY = _SCORING + Counter(router=1, planner=1, reviewer=1)
_REVIEWS = Counter(reviewer=1, auditor=1, advisor=1)
_VETOES = Counter(planner=2, reviewer=2)
_COUNCIL = Counter(council=7)


def estimate(workspace: Workspace, request: Ask | WhatIf, present: Present) -> CostEstimated:
    """From a smooth run with six domains to one with both vetoes, every lookup and a council."""
    if isinstance(request, WhatIf):
        fewest, most = _SCORING, _SCORING
    elif request.options:
        fewest, most = _INQUIRY, _INQUIRY + _VETOES
    else:
        fewest = _INQUIRY + _REVIEWS + (_COUNCIL if request.council else Counter())
        most = _INQUIRY + _REVIEWS + _VETOES + _COUNCIL
    said = "".join(request.typed[:2])
    read = INSTRUCTIONS + tokens(said + "".join(each.text for each in present.everything))
    evidence = room_for(Limits()) // BYTES_PER_TOKEN

    def calls(roles: Counter[str]) -> list[PlannedCall]:
        readers = (*DOMAINS, "planner")
        return [PlannedCall(it, read + evidence * (it in readers)) for it in roles.elements()]

    return priced(workspace, calls(fewest), calls(most + _LOOKUPS))


async def estimate_with_notes(
    workspace: Workspace, request: Ask | WhatIf, base: Run | None = None
) -> CostEstimated:
    """With the notes that each domain would be shown. A local server is asked only its context."""
    ask = base.request if base else request
    assert isinstance(ask, Ask)
    project = workspace.project_for(ask.project, ask.text)
    present = read_present(workspace, project)
    if not (gathered := Gathered.of(base) if base else Gathered()).own:
        models = {domain: workspace.models_for(domain)[:1] for domain in DOMAINS}
        limits = {it: await _limits(workspace, it) for it in set(models.values())}
        rooms = {domain: room_for(limits[model]) for domain, model in models.items()}
        workspace.index.refresh()
        search.embed_a_little(workspace)
        words = "\n".join((ask.text, options(ask).text, ask.context))
        gathered = gather(workspace, words, rooms, present.for_domains)
    shown = {it: gathered.for_domain(it, present) for it in DOMAINS}
    notes = {
        domain: tuple(dict.fromkeys(str(it.source) for it in (*each.common, *each.own)))
        for domain, each in shown.items()
    }
    return replace(estimate(workspace, request, present), notes=notes)


async def _limits(workspace: Workspace, models: tuple[str, ...]) -> Limits:
    try:
        connection = await connect(
            resolve(next(iter(models), None), workspace.settings), workspace.settings
        )
    except UserError:
        return Limits()
    await connection.transport.close()
    return connection.limits
