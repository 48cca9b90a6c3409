"""`ask`, `decide`, `compare` and `what-if`."""

from typing import Any

import click

from engine.agents.providers.roles import check_cast
from engine.cabinet.chat import conversations
from engine.cabinet.chat.mentions import outside_files
from engine.cabinet.deliberation.options import checked_options
from engine.cabinet.kinds import WhatIf
from engine.cabinet.runner import Runner
from engine.runs.requests import Ask
from engine.runs.state import Run, seat
from engine.runs.store import RunStore
from engine.upkeep.reminders import asking
from engine.upkeep.session.marks import bound_project
from engine.workspace.text import counted, tr
from engine.workspace.workspace import Workspace
from tui import output
from tui.features.memory_cli import follow_turn, is_only_for_cards
from tui.follow import follow
from tui.options import Options, json_option

context_option = click.option(
    "--context", default="", help="Facts and limits. They stand in for clarifying questions."
)
project_option = click.option("--project", help="The project that this belongs to.")
estimate_option = click.option(
    "--estimate", "only_estimate", is_flag=True, help="Say what it may cost and read. Send nothing."
)


@click.command()
@click.argument("text")
@context_option
@project_option
@click.option("--quick", is_flag=True, help="Get specialists' views, with no scores.")
@click.option("--conversation", metavar="ID", help="Go on with this conversation, or with `last`.")
@json_option
@click.pass_obj
def ask(
    options: Options,
    text: str,
    context: str,
    project: str | None,
    quick: bool,
    conversation: str | None,
    json: bool,
) -> None:
    """Send a message. It is answered, analysed or deliberated, as it needs.

    [[Note]], @path and @"a path" attach notes, text, PDFs and images.
    """
    runner = Runner(options.workspace())
    if reminder := asking.reminder_in(text):
        (output.aside if json else output.data)(asking.keep(runner.workspace, reminder))
    if (reminder and not json) or is_only_for_cards(runner.workspace, text, json=json):
        return
    store, theme = runner.store, runner.workspace.theme
    id_ = conversations.find(store, conversation) if conversation else None
    earlier = conversations.runs_of(store, id_) if id_ else []
    project = project or bound_project(runner.workspace)
    request = Ask(
        text=text, context=context, project=project, quick=quick, files=outside_files(text)
    )
    run = runner.start(conversations.in_context(request, earlier, store, theme), id_)
    follow_turn(runner, run, json=json)


@click.command()
@click.argument("question")
@context_option
@project_option
@click.option("--council", is_flag=True, help="Debate even if the scores agree.")
@estimate_option
@json_option
@click.pass_obj
def decide(options: Options, /, question: str, only_estimate: bool, json: bool, **how: Any) -> None:
    request = Ask(text=question, decide=True, files=outside_files(question), **how)
    _put(options.workspace(), request, only_estimate, json)


@click.command()
@click.argument("question")
@click.argument("choices", metavar="OPTION…", nargs=-1, required=True)
@context_option
@project_option
@estimate_option
@json_option
@click.pass_obj
def compare(
    options: Options,
    /,
    question: str,
    choices: tuple[str, ...],
    only_estimate: bool,
    json: bool,
    **how: Any,
) -> None:
    request = Ask(text=question, decide=True, options=checked_options(choices), **how)
    _put(options.workspace(), request, only_estimate, json)


@click.command("what-if")
@click.argument("fact")
@click.option("--run", "name", metavar="ID", help="The deliberation. By default, the latest.")
@estimate_option
@json_option
@click.pass_obj
def what_if(options: Options, fact: str, name: str | None, only_estimate: bool, json: bool) -> None:
    from engine.cabinet.deliberation.what_if import latest_decision

    workspace = options.workspace()
    store = RunStore(workspace.state)
    base = latest_decision(workspace, [store.run(store.find(name))] if name else store.recent())
    _put(workspace, WhatIf(text=fact, base=base.id), only_estimate, json, base)


def _put(
    workspace: Workspace,
    request: Ask | WhatIf,
    only_estimate: bool,
    json: bool,
    base: Run | None = None,
) -> None:
    request = request.in_project(lambda named, _: named or bound_project(workspace))
    if not only_estimate:
        runner = Runner(workspace)
        follow(runner, runner.start(request), json=json)
    import asyncio

    from engine.cabinet.deliberation.estimate import estimate_with_notes

    check_cast(workspace)
    cost = asyncio.run(estimate_with_notes(workspace, request, base))
    if json:
        output.as_json(cost)
        return
    output.data(cost.words)
    for domain, paths in cost.notes.items():
        count = counted(len(paths), "note")
        output.data("\n" + tr("{label}: {value}", label=seat(workspace.theme, domain), value=count))
        for path in paths:
            output.data(f"  {path}")
