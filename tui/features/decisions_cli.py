"""`decisions list`, `outcome`, `review-on`, `tasks`, `tripwires`, `chart` and `export`."""

import sys
from typing import Literal

import click

from engine.cabinet.decisions import decision as past
from engine.cabinet.decisions import outcomes, page
from engine.cabinet.decisions import tasks as todo
from engine.cabinet.decisions import tripwires as wires
from engine.cabinet.decisions.chart import chart
from engine.cabinet.decisions.decision import Decision
from engine.cabinet.decisions.outcomes import OUTCOMES, Outcome
from engine.upkeep.reminders.asking import how_it_comes
from engine.workspace.errors import UsageError, UserError
from engine.workspace.text import counted, term, tr
from tui import output
from tui.options import Options, json_option
from vault.threads.tripwires import TripwireState

group = click.Group(
    "decisions",
    help="Name one by number, path, run id or `last`.",
)

name_argument = click.argument("name", metavar="DECISION")

_ANSWERS: dict[str, TripwireState] = {
    "keep": "kept",
    "happened": "happened",
    "did-not-happen": "did-not-happen",
    "skip": "skipped",
}
_FLAGS = {"private": "--yes", "replace": "--force"}


@group.command("list")
@json_option
@click.pass_obj
def list_decisions(options: Options, json: bool) -> None:
    """List the decisions, newest first."""
    listed = list(enumerate(past.listed(options.workspace()), start=1))
    if json:
        output.as_json([{"number": number} | _as_json(each) for number, each in listed])
    else:
        output.columns((n, it.day or "", it.mark, it.standing, it.title) for n, it in listed)
    _report_problems([each for _, each in listed])


@group.command()
@name_argument
@click.argument("outcome", type=click.Choice([*OUTCOMES, "tbd"], case_sensitive=False))
@click.argument("remark", default="")
@click.pass_obj
def outcome(options: Options, name: str, outcome: Outcome | Literal["tbd"], remark: str) -> None:
    """Record how a decision turned out, or correct that. `tbd` takes it back."""
    output.data(outcomes.record(past.find(options.workspace(), name), outcome, remark))


@group.command("review-on")
@name_argument
@click.argument("when", metavar="DATE|DAYS")
@click.pass_obj
def review_on(options: Options, name: str, when: str) -> None:
    """Set when a decision comes up for review."""
    output.data(outcomes.review_on(past.find(options.workspace(), name), when))


@group.command()
@name_argument
@click.argument("numbers", metavar="[ITEM…]", nargs=-1)
@click.option("--all", "every", is_flag=True, help="Accept every item.")
@json_option
@click.pass_obj
def tasks(options: Options, name: str, numbers: tuple[str, ...], every: bool, json: bool) -> None:
    """List a decision's action items. Those named by number become tasks."""
    decision = past.find(options.workspace(), name)
    items = {str(number): it for number, it in enumerate(todo.items(decision), start=1)}
    if unknown := [each for each in numbers if each not in items]:
        count = counted(len(items), "action item")
        raise UsageError(
            tr("There is no item {number!r}, of {items}.", number=unknown[0], items=count),
            hint=tr("Leave the numbers out to see the list."),
        )
    if not items:
        output.aside(tr("“{title}” has no action items.", title=decision.title))
    elif chosen := [item for number, item in items.items() if every or number in numbers]:
        output.aside(todo.told(todo.accept(decision, chosen)))
    listed = enumerate(todo.items(decision), start=1)
    if json:
        names = ("text", "deadline", "due", "task")
        output.as_json(
            [{"number": n} | {key: getattr(it, key) for key in names} for n, it in listed]
        )
    else:
        output.columns((number, item.label) for number, item in listed)


@group.command()
@name_argument
@click.argument("answer", type=click.Choice(list(_ANSWERS)), required=False)
@click.argument("numbers", metavar="[N…]", nargs=-1, type=click.IntRange(1))
@json_option
@click.pass_obj
def tripwires(
    options: Options, name: str, answer: str | None, numbers: tuple[int, ...], json: bool
) -> None:
    """List a decision's tripwires, keep them, or say what happened. `keep` alone keeps all."""
    workspace = options.workspace()
    for said in wires.check_balances(workspace):
        output.aside(said)
    listed = wires.of(decision := past.find(workspace, name))
    if not listed:
        output.aside(tr("“{title}” has no tripwires.", title=decision.title))
    if answer and (
        max(numbers, default=1) > len(listed)
        or not (numbers or answer == "keep" or len(listed) == 1)
    ):
        raise UsageError(
            tr("Name a tripwire by its number, of {n}.", n=len(listed)),
            hint=tr("Leave the numbers out to see the list."),
        )
    chosen = [listed[it - 1] for it in numbers] or [
        it for it in listed if answer != "keep" or it.state == "offered"
    ]
    if answer:
        wires.mark(decision, chosen, _ANSWERS[answer])
    if answer == "keep":
        output.aside(how_it_comes(workspace))
    found = enumerate(wires.of(past.at(workspace, decision.path)), start=1)
    if json:
        output.as_json(
            [
                {
                    "number": n,
                    "sign": it.sign,
                    "due": it.day,
                    "probability": it.chance / 100,
                    "state": it.state,
                }
                for n, it in found
            ]
        )
    else:
        output.columns((n, term(it.state), wires.label(it)) for n, it in found)


@group.command("chart")
@json_option
@click.pass_obj
def show_chart(options: Options, json: bool) -> None:
    """Chart scores against outcomes, overall and for each domain."""
    workspace = options.workspace()
    found = chart(listed := past.listed(workspace))
    if json:
        names = ("name", "n", "scores", "means", "verdict")
        output.as_json([{name: getattr(it, name) for name in names} for it in found.records])
    else:
        output.data(found.told(workspace.theme))
    _report_problems(listed)


@group.command()
@name_argument
@click.argument("file", default="")
@click.option("--yes", is_flag=True, help="Export it even if it is private.")
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@click.pass_obj
def export(options: Options, name: str, file: str, yes: bool, force: bool) -> None:
    """Write a decision as one HTML page, in the working directory. `-` prints it."""
    decision = past.find(options.workspace(), name)
    text, target = page.page(decision), None if file == "-" else page.target(decision, file)
    agreed = {"private": yes, "replace": force}
    for doubt, question in (asked := page.doubts(decision, target)).items():
        if not (agreed[doubt] or (sys.stdin.isatty() and click.confirm(question, err=True))):
            raise UserError(
                tr("{question} Not without a yes.", question=question),
                hint=tr("Pass {flag} to agree.", flag=_FLAGS[doubt]),
            )
    output.data(page.save(text, target, replace="replace" in asked) if target else text.rstrip())


def _as_json(it: Decision) -> dict[str, object]:
    return {
        "title": it.title,
        "path": it.path,
        "date": it.day,
        "score": it.score,
        "scores": it.scores,
        "outcome": it.outcome or None,
        "review_date": it.review,
        "run": it.run_id or None,
    }


def _report_problems(listed: list[Decision]) -> None:
    flawed = [each.note for each in listed if each.note.problem]
    for note in flawed:
        output.aside(tr("{label}: {value}", label=note.path, value=note.problem))
    sys.exit(1 if flawed else 0)
