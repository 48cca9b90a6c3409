"""`research`."""

from typing import Any

import click

from engine.cabinet.kinds import Research
from engine.cabinet.research.plan import check
from engine.cabinet.runner import Runner
from tui.follow import follow
from tui.options import Options, json_option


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
def research(options: Options, /, json: bool, **given: Any) -> None:
    runner = Runner(options.workspace())
    check(runner.workspace, request := request_from(**given))
    follow(runner, runner.start(request), json=json)


def request_from(
    topic: str, depth: str, deep: bool, no_bias_check: bool, no_citations: bool
) -> Research:
    return Research(
        text=topic,
        deep=deep or depth == "deep",
        bias_check=not no_bias_check,
        citations=not no_citations,
    )
