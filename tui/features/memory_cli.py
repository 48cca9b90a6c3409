"""`remember` and `cards`; `handoff` and `summarise`, and the watchdog after `ask`."""

import sys
from typing import NoReturn

import click

from engine.agents.providers.roles import check_cast
from engine.cabinet.chat import conversations
from engine.cabinet.runner import Runner
from engine.memory.facts import cards as keeping
from engine.memory.facts.cards import cues
from engine.memory.facts.cards.edits import hits
from engine.runs.state import Run
from engine.workspace.errors import EXPLAINED, UsageError, explain
from engine.workspace.text import term, tr
from engine.workspace.workspace import Workspace
from tui import output
from tui.follow import follow, watch
from tui.options import Options, json_option
from vault.cards import Card, cards, in_force


@click.command()
@click.argument("fact")
@json_option
@click.pass_obj
def remember(options: Options, fact: str, json: bool) -> None:
    _report(keeping.remember(options.workspace(), fact), json)


@click.group(invoke_without_command=True)
@click.option("--about", default="", metavar="WORDS", help="Only what holds these words.")
@json_option
@click.pass_context
def memory(context: click.Context, about: str, json: bool) -> None:
    """Your profile, cards, beliefs, values, rules and pages, each with its id and source."""
    from engine.status.views import memory as known  # `ask` has no need of it

    if context.invoked_subcommand:
        return
    found = known.listed(context.obj.workspace(), about)
    rows = [(it.id, it.kind, it.text, it.source) for it in found]
    if json:
        output.as_json(
            [dict(zip(("id", "kind", "text", "source"), it, strict=True)) for it in rows]
        )
    else:
        output.columns((id_, term(kind), *rest) for id_, kind, *rest in rows)


@memory.command("edit")
@click.argument("id_", metavar="ID")
@click.argument("text")
@click.pass_obj
def reword(options: Options, id_: str, text: str) -> None:
    """Put a card or a belief in your own words."""
    from engine.status.views import memory as known

    workspace = options.workspace()
    output.data(known.reword(workspace, known.find(workspace, id_), text))


@memory.command()
@click.argument("id_", metavar="ID")
@click.pass_obj
def forget(options: Options, id_: str) -> None:
    """Forget a card, a belief, a value or a page. It can be undone."""
    from engine.status.views import memory as known

    workspace = options.workspace()
    output.data(known.forget(workspace, known.find(workspace, id_)))


@click.group("cards", invoke_without_command=True)
@click.option("--all", "every", is_flag=True, help="List the corrected and retired ones too.")
@json_option
@click.pass_context
def group(context: click.Context, every: bool, json: bool) -> None:
    """NAME is a card's name, or a part of it."""
    if context.invoked_subcommand:
        return
    workspace = context.obj.workspace()
    found = (cards if every else in_force)(workspace.layout)
    count = hits(workspace, found)
    if json:
        output.as_json([_card_json(card, count[card.path]) for card in found])
    else:
        output.columns((card.name, _state(card), count[card.path], card.text) for card in found)


@group.command()
@click.argument("name")
@click.argument("fact")
@json_option
@click.pass_obj
def correct(options: Options, name: str, fact: str, json: bool) -> None:
    """Replace a card with what is true."""
    workspace = options.workspace()
    _report(keeping.replace(workspace, keeping.named(workspace, name), fact), json)


@group.command()
@click.argument("name")
@click.pass_obj
def retire(options: Options, name: str) -> None:
    """Stop serving a card. Its note stays."""
    workspace = options.workspace()
    output.data(keeping.retire(workspace, keeping.named(workspace, name)))


def is_only_for_cards(workspace: Workspace, message: str, *, json: bool) -> bool:
    """Heed a message's cue, and say whether that is all there is to do with it.

    With `--json` it is always sent on, since a script is waiting for the events of a run.
    """
    if not (cue := cues.cue_in(message)):
        return False
    is_all = not json and (cue.kind == "remember" or not workspace.models_for("router"))
    try:
        kept = cues.heed(workspace, cue)
    except UsageError as refusal:
        if is_all:
            raise
        output.aside(f"{refusal} {refusal.hint}")
        return False
    if kept:
        (output.data if is_all else output.aside)(kept.words)
    return is_all and bool(kept)


def _report(kept: keeping.Kept, json: bool) -> None:
    if json:
        old = kept.superseded.path if kept.superseded else None
        output.as_json({"path": kept.path, "text": kept.text, "hits": kept.hits, "replaces": old})
    else:
        output.data(kept.words)


def _state(card: Card) -> str:
    if card.superseded:
        return term("superseded")
    return term("correction") if card.is_pitfall else term("fact")


def _card_json(card: Card, count: int) -> dict[str, object]:
    return {
        "name": card.name,
        "path": card.path,
        "kind": "pitfall" if card.is_pitfall else "atom",
        "text": card.text,
        "hits": count,
        "said": card.hits,
        "superseded": card.superseded,
        "superseded_by": card.successor or None,
    }


@click.command()
@click.argument("name", metavar="[ID]", default="last")
@json_option
@click.pass_obj
def handoff(options: Options, name: str, json: bool) -> None:
    runner = Runner(options.workspace())
    id_ = conversations.find(runner.store, name)
    request = conversations.context_of(runner.store, id_).handoff()
    check_cast(runner.workspace)
    _follow_to_path(runner, runner.start(request, id_), json)


@click.command()
@json_option
@click.pass_obj
def summarise(options: Options, json: bool) -> None:
    """Bring the daily log up to date with the last week's conversations."""
    runner = Runner(options.workspace())
    if request := conversations.summary_due(runner.workspace, runner.store):
        check_cast(runner.workspace)
        follow(runner, runner.start(request), json=json)
    output.aside(tr("Nothing for the daily log"))


def _follow_to_path(runner: Runner, run: Run, json: bool) -> NoReturn:
    completed = watch(runner, run, json=json)
    if completed and not json:
        output.data("\n".join(step.path for step in run.steps.values() if step.path))
    sys.exit(0 if completed else 1)


def follow_turn(runner: Runner, run: Run, *, json: bool) -> NoReturn:
    """A handoff that the turn makes due is left to the worker, and cannot change the exit code."""
    completed = watch(runner, run, json=json)
    try:
        if started := conversations.watch(runner, run.start.conversation):
            output.aside(
                tr("The context is full, so run {id} is writing a handoff.", id=started.id)
            )
    except EXPLAINED as error:
        output.aside(" ".join(explain(error)))
    sys.exit(0 if completed else 1)
