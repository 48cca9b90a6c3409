"""`strategist` and `thinkers`."""

import click

from engine.cabinet.kinds import Mode, StrategistTalk
from engine.cabinet.runner import Runner
from engine.cabinet.strategist.catalogue import FIELDS
from engine.cabinet.strategist.company import SEATS, gather
from engine.workspace.settings import load_settings
from engine.workspace.theming import theme_named
from tui import output
from tui.follow import follow
from tui.options import Options, json_option


@click.command()
@click.argument("topic")
@click.option(
    "--with",
    "names",
    multiple=True,
    metavar="NAME",
    help="A thinker, listed or not. With none, the strategist chooses.",
)
@click.option(
    "--mode",
    type=click.Choice(list(SEATS), case_sensitive=False),
    help="By default, whichever fits their number.",
)
@click.option("--keep-open", is_flag=True, help="Wait after each round for `runs resume --answer`.")
@json_option
@click.pass_obj
def strategist(
    options: Options,
    topic: str,
    names: tuple[str, ...],
    mode: Mode | None,
    keep_open: bool,
    json: bool,
) -> None:
    names = gather(names, mode).names if names else ()
    runner = Runner(options.workspace())
    request = StrategistTalk(text=topic, thinkers=names, mode=mode, keep_open=keep_open)
    follow(runner, runner.start(request), json=json)


@click.command()
@json_option
@click.pass_obj
def thinkers(options: Options, json: bool) -> None:
    """List the thinkers, by field."""
    language = theme_named(options.theme or load_settings().theme).language
    if json:
        output.as_json(
            [
                {"name": it.name, "zh": it.zh, "ja": it.ja, "field": home.name, "thinks": it.thinks}
                for it, home in FIELDS.items()
            ]
        )
        return
    for home in dict.fromkeys(FIELDS.values()):
        output.data(home.shown(language))
        rows = ((each.shown(language), each.thinks) for each in home.thinkers)
        output.columns((row if language == "English" else row[:1] for row in rows), indent="  ")
