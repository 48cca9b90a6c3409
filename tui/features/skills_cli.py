"""`skills list`, `show`, `vet`, `add`, `new`, `enable` and `disable`."""

import sys
from pathlib import Path

import click

from engine.cabinet.runner import Runner
from engine.memory.skills import offers, shelf, vetting
from engine.rules.approvals.queue import Approvals, Proposal
from engine.workspace.text import term, tr
from engine.workspace.workspace import Workspace
from tui import output
from tui.follow import follow
from tui.options import Options, json_option

group = click.Group("skills")

name_option = click.option("--name", default="", metavar="NAME", help="What to call it.")
yes_option = click.option("--yes", is_flag=True, help="Accept it too, if vetting finds nothing.")


@group.command("list")
@json_option
@click.pass_obj
def list_skills(options: Options, json: bool) -> None:
    """List the skills, and whether each is active."""
    workspace = options.workspace()
    found: list[tuple[shelf.Skill, str]] = [(it, it.state) for it in shelf.skills(workspace)]
    found += [(skill, "waiting") for _, skill in offers.waiting(workspace)]
    if json:
        output.as_json(
            [
                {"name": it.name, "state": state, "description": it.description}
                | {"path": it.path, "problem": it.problem or None}
                for it, state in found
            ]
        )
    elif found:
        output.columns((it.name, term(state), it.problem or it.description) for it, state in found)
    else:
        output.aside(tr("This vault has no skills yet."))


@group.command()
@click.argument("name")
@click.pass_obj
def show(options: Options, name: str) -> None:
    """Print a skill."""
    workspace = options.workspace()
    offered = (skill for _, skill in offers.waiting(workspace) if skill.name == name)
    skill = next(offered, None) or shelf.named(workspace, name)
    output.data(skill.note.text.rstrip())
    if skill.problem:
        output.aside(skill.problem)
        sys.exit(1)


@group.command()
@click.argument("path", type=click.Path(path_type=Path))
@json_option
def vet(path: Path, json: bool) -> None:
    """Read a skill's folder for anything dangerous, running none of it. Exits 1 on findings."""
    findings = vetting.vet(offers.files_at(path))
    if json:
        output.as_json(findings)
    else:
        output.data("\n".join(map(str, findings)) or tr("Vetting found nothing."))
    sys.exit(1 if findings else 0)


@group.command()
@click.argument("path", type=click.Path(path_type=Path))
@name_option
@yes_option
@click.pass_obj
def add(options: Options, path: Path, name: str, yes: bool) -> None:
    """Vet somebody else's skill, and put a copy up for your approval."""
    workspace = options.workspace()
    _offered(workspace, offers.add(workspace, path, name), yes=yes)


@group.command()
@click.argument("wish", metavar="[DESCRIPTION]", default="")
@click.option(
    "--from",
    "document",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="A document that describes the method.",
)
@name_option
@json_option
@click.pass_obj
def new(options: Options, wish: str, document: Path | None, name: str, json: bool) -> None:
    """Have a skill written, tried and reviewed, and put it up for your approval."""
    from engine.memory.skills.making import request_for  # it brings in the model client

    runner = Runner(options.workspace())
    follow(runner, runner.start(request_for(runner.workspace, wish, document, name)), json=json)


@group.command()
@json_option
@click.pass_obj
def learn(options: Options, json: bool) -> None:
    """Have a skill drafted from the steps of the latest answer."""
    from engine.memory.skills.making import lesson_in  # it brings in the model client

    runner = Runner(options.workspace())
    follow(runner, runner.start(lesson_in(runner.store.recent())), json=json)


@group.command()
@click.argument("name")
@yes_option
@click.pass_obj
def enable(options: Options, name: str, yes: bool) -> None:
    """Vet a skill that is in the vault, and put it up for your approval."""
    workspace = options.workspace()
    _offered(workspace, offers.enable(workspace, shelf.named(workspace, name)), yes=yes)


@group.command()
@click.argument("name")
@click.pass_obj
def disable(options: Options, name: str) -> None:
    """Make a skill inactive, and keep its files."""
    workspace = options.workspace()
    output.data(offers.disable(workspace, shelf.named(workspace, name)))


def _offered(workspace: Workspace, proposal: Proposal, *, yes: bool) -> None:
    output.data(proposal.why)
    if yes and offers.is_clean(proposal):
        Approvals(workspace).accept(proposal)
        output.data(tr("It is active."))
        return
    output.data(
        tr(
            "It is inactive until you run `lifeos-tui approvals accept {id}`. "
            "`approvals show {id}` prints it whole.",
            id=proposal.id,
        )
    )
    sys.exit(1 if yes else 0)
