"""`doctor`."""

import sys

import click

from engine.status.doctor import examine, tally
from engine.workspace.text import term, tr
from tui import output
from tui.options import Options, json_option


@click.command()
@json_option
@click.pass_obj
def doctor(options: Options, json: bool) -> None:
    """It changes nothing."""
    if options.address:
        from tui.remote.doctor import examine_there

        findings = examine_there(options.address, options)
    else:
        findings = examine(options.workspace)
    if json:
        output.as_json(findings)
    else:
        rows = []
        for each in findings:
            rows.append((term(each.level), each.check, each.detail))
            rows += [("", "", tr("Fix: {fix}", fix=each.fix))] if each.fix else []
        output.columns(rows)
        output.aside(tr("{tally}.", tally=tally(findings)))
    sys.exit(int(any(each.level == "red" for each in findings)))
