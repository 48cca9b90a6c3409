"""Plans that code writes: a debate among personas, and a decision's action items."""

from collections.abc import Sequence

from engine.agents.providers.roles import check_cast
from engine.cabinet.decisions.decision import Decision
from engine.cabinet.decisions.tasks import items
from engine.convoys.agents.personas import persona_named
from engine.convoys.plan import MAX_TEXT_BYTES, TITLE_CHARS, ConvoyPlan, Planned
from engine.convoys.store import Convoys
from engine.rules.approvals.drafts import redact
from engine.workspace.errors import UsageError, UserError
from engine.workspace.text import one_line, printable, tr

ROUNDS = 2  # of cross-talk
MAX_ROUNDS = 4
SEATS = range(2, 9)
OUTCOME = "outcome"  # the last task


def start_debate(store: Convoys, question: str, names: Sequence[str], rounds: int = ROUNDS) -> int:
    speakers = list(dict.fromkeys(persona_named(store.workspace, name).id for name in names))
    if len(speakers) not in SEATS or not 0 < len(question.strip()) <= MAX_TEXT_BYTES:
        raise UsageError(
            tr(
                "A debate takes a question, and {low} to {high} personas.",
                low=SEATS[0],
                high=SEATS[-1],
            ),
            hint=tr("See `lifeos-tui personas list`."),
        )
    check_cast(store.workspace)
    store.resume(id_ := store.create(_plan(redact(question).strip(), speakers, rounds)))
    return id_


def _plan(question: str, speakers: Sequence[str], rounds: int) -> ConvoyPlan:
    """Each phase reads the agenda and the two phases before it. Within one, all speak at once."""
    clerk = [""]
    phases = [
        ("agenda", "agenda", clerk, tr("Frame the motion")),
        ("proposal", "proposal", speakers, tr("Propose")),
        *((f"talk{n + 1}", "cross-talk", speakers, tr("Answer the others")) for n in range(rounds)),
        ("review", "review", clerk, tr("Attack every position")),
        ("vote", "vote", speakers, tr("Revise, and vote")),
        (OUTCOME, "outcome", clerk, tr("Count the votes, and file the outcome")),
    ]
    steps: list[Planned] = []
    earlier: list[list[str]] = []
    for name, part, agents, text in phases:
        read = (id_ for phase in (*earlier[:1], *earlier[-2:]) for id_ in phase)
        after = tuple(dict.fromkeys(read))
        earlier.append(ids := [f"{name}-{agent}".rstrip("-") for agent in agents])
        steps += (
            Planned(
                id=id_, kind="prompt", text=text, after=after, retries=1, agent=agent, part=part
            )
            for id_, agent in zip(ids, agents, strict=True)
        )
    title = one_line(question, TITLE_CHARS)
    return ConvoyPlan(title, tuple(steps), "" if title == question else question)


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
