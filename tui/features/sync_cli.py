"""`sync`, and `notion`, which connects a vault to one more target."""

import sys

import click
from msgspec.structs import asdict

from engine.upkeep.sync import questions
from engine.upkeep.sync.notion import link
from engine.upkeep.sync.report import NoTargetError, account
from engine.upkeep.sync.rounds import sync as sync_all
from engine.upkeep.sync.status import TargetStatus, standings
from engine.upkeep.sync.wording import described
from engine.workspace.installation import require_extra
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace
from tui import output
from tui.features.secret_cli import read_secret
from tui.options import Options, json_option


@click.command()
@click.option("--status", is_flag=True, help="Only say how each target stands, with no network.")
@click.option("--afresh", is_flag=True, help="Treat each rclone remote as new. Nothing is deleted.")
@click.option(
    "--yes", is_flag=True, help="Agree to each remote as it now is. It approves no deletion."
)
@json_option
@click.pass_obj
def sync(options: Options, status: bool, afresh: bool, yes: bool, json: bool) -> None:
    """It never prompts."""
    workspace = options.workspace()
    outcomes = [] if status else sync_all(workspace, afresh=afresh, yes=yes)
    if not (found := standings(workspace)):
        raise NoTargetError(workspace)
    if json:
        tallies = {each.target: vars(each.tally) for each in outcomes}
        targets = [_as_json(workspace, each) | tallies.get(each.target, {}) for each in found]
        waiting = [each.id for each in questions.waiting(workspace)]
        output.as_json({"targets": targets, "approvals": waiting})
    elif status:
        output.data("\n".join(described(workspace, each) for each in found))
    else:
        for line in account(workspace, outcomes):
            (output.aside if line.failed else output.data)(line.words)
    is_held = any(each.waiting for each in outcomes)
    sys.exit(1 if is_held or any(each.failure for each in found) else 0)


def _as_json(workspace: Workspace, standing: TargetStatus) -> dict[str, object]:
    success, failure = standing.last_success, standing.failure
    return {
        "target": standing.target,
        "ahead": standing.ahead,
        "behind": standing.behind,
        "last_success": success and workspace.moment(success),
        "waiting": standing.waiting or None,
        "failure": failure and asdict(failure) | {"since": workspace.moment(failure.since)},
    }


group = click.Group("notion")


@group.command()
@click.argument("page", default="")
@click.option("--only", multiple=True, type=click.Choice(link.PARTS), help="A part to sync.")
@click.option("--token-stdin", is_flag=True, help="Read a new token from standard input.")
@click.pass_obj
def setup(options: Options, page: str, only: tuple[str, ...], token_stdin: bool) -> None:
    """Make the databases in the Notion page with this link, and sync with them from now on."""
    require_extra("notion")
    from engine.upkeep.sync.notion.setup import set_up

    workspace = options.workspace()
    asks = token_stdin or (sys.stdin.isatty() and not link.token())
    output.data(set_up(workspace, page, only, read_secret(tr("Notion token")) if asks else ""))


@group.command("status")
@json_option
@click.pass_obj
def show(options: Options, json: bool) -> None:
    """List the parts that sync with Notion."""
    places = link.LINK.read(options.workspace().state).places
    if json:
        output.as_json([{"part": part, "id": id_} for part, id_ in places.items()])
    elif places:
        output.columns((part, tr(about)) for part, about in link.PARTS.items() if part in places)
    else:
        output.data(tr("This vault is not connected to Notion."))


@group.command()
@click.pass_obj
def disconnect(options: Options) -> None:
    """Stop syncing with Notion. Nothing there is deleted."""
    output.data(link.disconnect(options.workspace()))
