"""`research`."""

import click

from engine.cabinet.kinds import Research
from engine.cabinet.research.plan import check
from engine.cabinet.runner import Runner
from tui.commands import Options, json_option
from tui.commands.follow import follow


@click.command()
@click.argument("topic")
@click.option(
    "--depth",
    type=click.Choice(["normal", "deep"]),
    default="normal",
    help="Five angles, or eight.",
)
@click.option("--deep", is_flag=True, help="The same as --depth deep.")
@click.option("--no-bias-check", is_flag=True, help="Skip the search for opposing evidence.")
@click.option("--no-citations", is_flag=True, help="Skip the citation check.")
@json_option
@click.pass_obj
def research(
    options: Options,
    topic: str,
    depth: str,
    deep: bool,
    no_bias_check: bool,
    no_citations: bool,
    json: bool,
) -> None:
    """Study a topic from several angles, and draft a wiki entry for approval."""
    runner = Runner(options.workspace())
    request = Research(
        text=topic,
        deep=deep or depth == "deep",
        bias_check=not no_bias_check,
        citations=not no_citations,
    )
    check(runner.workspace, request)
    follow(runner, runner.start(request), json=json)
