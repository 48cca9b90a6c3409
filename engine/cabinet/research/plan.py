"""What a piece of research will take, and whether it can start."""

from urllib.parse import urlsplit

from msgspec import structs

from engine.agents.providers.endpoint import parse
from engine.agents.providers.spending_caps import PlannedCall, priced
from engine.cabinet.kinds import Research
from engine.runs.events import CostEstimated
from engine.workspace.errors import UsageError, UserError
from engine.workspace.installation import require_extra
from engine.workspace.settings import HOSTED
from engine.workspace.text import later, tr
from engine.workspace.workspace import Workspace

ROLE = "researcher"
TOPIC_CHARS = 1000
PAGES = 4  # for each angle
PAGE_CHARS = 12_000

ANGLES = {
    "academic": later("Academic"),
    "practitioner": later("Practitioner"),
    "contrarian": later("Contrarian"),
    "origin": later("Origin"),
    "adjacent": later("Adjacent"),
}
DEEPER = {
    "mechanistic": later("Mechanism"),
    "data-statistics": later("Statistics"),
    "meta-review": later("Meta-review"),
}

_BRIEF_TOKENS = 800
_PAGE_TOKENS = PAGE_CHARS // 4
_FINDINGS_TOKENS = 700


def angles_of(request: Research) -> dict[str, str]:
    """Each angle's id, and the name that it is shown under."""
    return {id_: tr(name) for id_, name in (ANGLES | DEEPER if request.deep else ANGLES).items()}


def can_search(workspace: Workspace) -> bool:
    return bool(workspace.settings.research.search or workspace.settings.research.searxng)


def check(workspace: Workspace, request: Research) -> None:
    """Raises before anything is spent."""
    settings = workspace.settings
    if not 0 < len(request.text.strip()) <= TOPIC_CHARS:
        raise UsageError(
            tr("Research needs a topic, of at most {limit:,} characters.", limit=TOPIC_CHARS),
            hint=tr("Put it as one question or claim."),
        )
    if settings.research.searxng and not _is_base_url(settings.research.searxng):
        raise UserError(
            tr("`searxng` in the settings is not the URL of a server."),
            hint=tr("Give it in full, such as http://127.0.0.1:8888."),
        )
    for model in workspace.models_for(ROLE)[:1]:
        if settings.research.search and parse(model, settings)[0] not in HOSTED:
            raise UserError(
                tr("{model} has no web search of its own.", model=model),
                hint=tr("Set `searxng` under [research], or use an Anthropic or OpenAI model."),
            )
    if can_search(workspace):
        require_extra("research")


def estimate(workspace: Workspace, request: Research) -> CostEstimated:
    """From the angles and their synthesis alone, to those with both of the checks."""
    count, searching = len(angles_of(request)), can_search(workspace)
    angle = [PlannedCall(ROLE, _BRIEF_TOKENS + searching * PAGES * _PAGE_TOKENS)]
    if searching:
        angle.append(PlannedCall(ROLE, _BRIEF_TOKENS, bool(workspace.settings.research.search)))
    over_all = [PlannedCall(ROLE, _BRIEF_TOKENS + count * _FINDINGS_TOKENS)]
    fewest = angle * count + over_all
    most = fewest + angle * request.bias_check + over_all * (searching and request.citations)
    cost = priced(workspace, fewest, most)
    if searching:
        return cost
    hint = tr("Set `search` or `searxng` under [research] in the settings.")
    return structs.replace(cost, words=f"{cost.words} {unsearched()} {hint}")


def unsearched() -> str:
    return tr("No search is set up, so this comes from the model's memory and cites nothing.")


def _is_base_url(url: str) -> bool:
    try:
        parts = urlsplit(url.strip())
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
