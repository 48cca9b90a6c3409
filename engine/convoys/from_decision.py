"""A decision's action items as a convoy of manual steps."""

from engine.cabinet.decisions.decision import Decision
from engine.cabinet.decisions.tasks import items
from engine.convoys.plan import ConvoyPlan, Planned
from engine.convoys.store import Convoys
from engine.workspace.errors import UserError
from engine.workspace.text import one_line, printable, tr


def convoy_of(decision: Decision, convoys: Convoys) -> int:
    """A draft. A decision has one convoy, unless that was cancelled."""
    if not (found := items(decision)):
        raise UserError(
            tr("“{title}” has no action items.", title=decision.title),
            hint=tr("Choose another decision, or give a goal."),
        )
    steps = (
        Planned(
            id=str(n), kind="manual", text=f"{it.text} ({it.deadline})" if it.deadline else it.text
        )
        for n, it in enumerate(found, start=1)
    )
    plan = ConvoyPlan(one_line(printable(decision.title), 200), tuple(steps))
    return convoys.create(plan, source=decision.path, key=f"decision {decision.path}")
