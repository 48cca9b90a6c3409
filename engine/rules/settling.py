"""The agent's name, its models and whether they have settled, all as the ledger has them."""

from dataclasses import dataclass

from engine.rules import ledger
from engine.rules.anchor import Anchor
from engine.rules.anchors import ClosedError, in_force, left_by
from engine.rules.ledger import USER, LedgerEntry
from engine.workspace.errors import UsageError
from engine.workspace.settings import AGENTS
from engine.workspace.text import one_line, printable, series, tr
from engine.workspace.workspace import Workspace

MAX_NAME = 24  # characters; it has to fit the header
DEFAULT = "default"


@dataclass(frozen=True, slots=True)
class AnchorCheck:
    """Does this model keep this anchor? `role` is one that it plays."""

    model: str
    role: str
    anchor: Anchor

    @property
    def key(self) -> str:
        return f"{self.anchor.id}v{self.anchor.version} {self.model}"


@dataclass(frozen=True, slots=True)
class AgentStatus:
    name: str
    settling: bool
    closed: bool  # the anchors cannot be trusted

    @property
    def flag(self) -> str:
        return tr("check /anchors") if self.closed else tr("settling") if self.settling else ""


def read(workspace: Workspace) -> AgentStatus:
    try:
        return AgentStatus(name(workspace), bool(owed(workspace)), closed=False)
    except ClosedError:
        return AgentStatus(name(workspace), settling=False, closed=True)


def name(workspace: Workspace) -> str:
    namings = ledger.entries(workspace, "naming")
    return str(namings[-1].data.get("name", "")) if namings else ""


def give_name(workspace: Workspace, new: str) -> str:
    """An empty name retires the old one."""
    old, new = name(workspace), one_line(printable(new))
    if len(new) > MAX_NAME:
        raise UsageError(
            tr("A name has at most {n} characters.", n=MAX_NAME), hint=tr("Choose a shorter one.")
        )
    if new == old:
        return told_name(workspace)
    said = tr("Named {name}.", name=new) if new else tr("The name {name} is retired.", name=old)
    ledger.record(workspace, "naming", said, actor=USER, locality="", data={"name": new})
    return said


def told_name(workspace: Workspace) -> str:
    known = name(workspace)
    return tr("The agent's name is {name}.", name=known) if known else tr("The agent has no name.")


def notice_swap(workspace: Workspace) -> None:
    """Whether it came from a command, an option or the settings, a swap shows at its first use."""
    swaps, cast = ledger.entries(workspace, "model_swap"), _cast(workspace)
    if cast and (not swaps or swaps[-1].data.get("cast") != cast):
        said = tr("First model: {new}", new=_told(cast))
        if swaps:
            said = tr("{old} gave way to {new}", old=_told(swaps[-1].data["cast"]), new=_told(cast))
        ledger.record(workspace, "model_swap", said, actor=USER, locality="", data={"cast": cast})


def checks(workspace: Workspace) -> list[AnchorCheck]:
    """Each anchor in force, for each model that is some role's first choice."""
    roles = {models[0]: role for role in reversed(AGENTS) if (models := workspace.models_for(role))}
    return [
        AnchorCheck(model, role, it) for it in in_force(workspace) for model, role in roles.items()
    ]


def owed(workspace: Workspace) -> list[AnchorCheck]:
    """The checks that were failed, and those of inherited anchors that are yet to be passed."""
    if not (wanted := checks(workspace)):
        return []
    history = ledger.entries(workspace, "model_swap", "anchor_change", "decision")
    results = {key: ok for it in history for key, ok in it.data.get("checks", {}).items()}
    inherited = {model: _inherited(model, history) for model in {it.model for it in wanted}}
    return [it for it in wanted if not results.get(it.key, it.anchor.id not in inherited[it.model])]


def claim_replay(workspace: Workspace) -> bool:
    """True once for the checks that a swap has made due. A failed one is the user's to repeat."""
    try:
        due = {it.key for it in owed(workspace)}
    except ClosedError:
        return False  # the run itself will say so
    past = ledger.entries(workspace, "decision") if due else []
    if due := due - {key for entry in past for key in entry.data.get("replaying", ())}:
        notice_swap(workspace)
        said = tr("Settling: the anchor checks are being replayed.")
        ledger.record(workspace, "decision", said, actor="cabinet", data={"replaying": sorted(due)})
    return bool(due)


def _inherited(model: str, history: list[LedgerEntry]) -> set[int]:
    """The anchors that stood when `model` last took over. The very first model inherits none."""
    standing: set[int] = set()
    inherited: set[int] = set()
    cast: list[str] = []
    for entry in history:
        if entry.kind == "anchor_change":
            standing = {it.id for it in left_by(entry)}
        elif entry.kind == "model_swap":
            if cast and model not in cast:
                inherited = standing
            cast = list(entry.data["cast"].values())
    return standing if cast and model not in cast else inherited


def _cast(workspace: Workspace) -> dict[str, str]:
    own = {role: models[0] for role in AGENTS if (models := workspace.own_models(role))}
    return ({DEFAULT: workspace.model} if workspace.model else {}) | own


def _told(cast: dict[str, str]) -> str:
    return series(model if role == DEFAULT else f"{role}={model}" for role, model in cast.items())
