"""`scan`, and `violations` with its subcommands."""

import sys
from pathlib import Path

import click

from engine.rules import violations_log
from engine.rules.approvals.sends import Trail
from engine.status.views import guards
from engine.workspace.errors import UsageError
from engine.workspace.guards.outbound import group_of
from engine.workspace.text import term, tr
from tui import output
from tui.options import Options, json_option
from vault.violations import State, Violation, ladder

numbers_argument = click.argument("numbers", metavar="N…", type=int, nargs=-1, required=True)


@click.command()
@click.argument("file", required=False)
@click.option("--sanitize", is_flag=True, help="Print the text with each finding taken out.")
@click.option("--trail", is_flag=True, help="List what the gate has held, blocked and logged.")
@json_option
@click.pass_obj
def scan(options: Options, file: str | None, sanitize: bool, trail: bool, json: bool) -> None:
    """It takes any file, or - for standard input."""
    if trail == bool(file):
        raise UsageError(tr("Give either a file or --trail."), hint=tr("- is standard input."))
    if not file:
        _print_trail(options, json=json)
        return
    found = (
        guards.scan_bytes(sys.stdin.buffer.read(guards.MAX_BYTES + 1), file)
        if file == "-"
        else guards.scan_file(Path(file))
    )
    if json:
        findings = [
            {"group": group_of(category), "category": category, "lines": lines}
            for category, lines in found.lines().items()
        ]
        more = {"sanitized": found.sanitized} if sanitize else {}
        output.as_json(
            {"verdict": found.verdict, "groups": found.groups, "findings": findings} | more
        )
    elif sanitize:
        output.data(found.sanitized.removesuffix("\n"))
    else:
        output.data("\n".join(map(output.spoken, guards.of_scan(found))))
    sys.exit(1 if found.verdict == "block" and not sanitize else 0)


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def violations(context: click.Context, json: bool) -> None:
    if context.invoked_subcommand is None:
        context.invoke(list_rows, json=json)


@violations.command("list")
@click.option("--all", "everything", is_flag=True, help="Include the resolved ones.")
@json_option
@click.pass_obj
def list_rows(options: Options, everything: bool, json: bool) -> None:
    """List the unresolved ones, oldest first."""
    rows, problems = violations_log.read(options.workspace())
    shown = [(n, it) for n, it in enumerate(rows, 1) if everything or not it.resolved]
    if json:
        output.as_json([{"number": number} | _fields(each) for number, each in shown])
    else:
        output.columns(
            (
                n,
                it.day or it.time,
                it.meaning or it.letter,
                it.severity,
                term(it.state),
                it.source,
                it.detail,
            )
            for n, it in shown
        )
    for problem in problems:
        output.aside(f"{problem.path}: {problem.reason}")
    sys.exit(1 if problems else 0)


@violations.command()
@click.argument("number", metavar="N", type=int)
@click.pass_obj
def show(options: Options, number: int) -> None:
    """Print one, with its evidence."""
    workspace = options.workspace()
    messages = guards.of_violation(workspace, violations_log.numbered(workspace, number))
    output.data("\n\n".join(map(output.spoken, messages)))


@violations.command()
@numbers_argument
@click.option("--partial", is_flag=True, help="It is fixed, but not yet proven.")
@click.pass_obj
def resolve(options: Options, numbers: tuple[int, ...], partial: bool) -> None:
    """Mark them resolved."""
    _mark(options, numbers, "partial" if partial else "resolved")


@violations.command()
@numbers_argument
@click.pass_obj
def reopen(options: Options, numbers: tuple[int, ...]) -> None:
    """Mark them unresolved again."""
    _mark(options, numbers, "open")


@violations.command()
@json_option
@click.pass_obj
def trend(options: Options, json: bool) -> None:
    """Show the last 90 days, and where each class stands on the ladder."""
    workspace = options.workspace()
    rows, today = violations_log.read(workspace)[0], workspace.today()
    if json:
        classes = [
            {"class": it.letter, "meaning": it.meaning, "rung": it.rung}
            | {"last_30_days": it.month, "last_90_days": it.quarter}
            for it in ladder(rows, today)
        ]
        output.as_json({"days": violations_log.trend(rows, today), "ladder": classes})
    else:
        output.data("\n".join(map(output.spoken, guards.of_standing(rows, today))))


@violations.command()
@click.pass_obj
def archive(options: Options) -> None:
    """Move resolved rows of over 90 days into a file for their quarter."""
    output.data(violations_log.archive(options.workspace()))


def _mark(options: Options, numbers: tuple[int, ...], state: State) -> None:
    workspace = options.workspace()
    for each in [violations_log.numbered(workspace, number) for number in dict.fromkeys(numbers)]:
        output.data(violations_log.mark(workspace, each, state))


def _fields(each: Violation) -> dict[str, object]:
    names = ("time", "severity", "detail", "resolved", "state", "meaning", "source", "run", "note")
    return {"class": each.letter} | {name: getattr(each, name) for name in names}


def _print_trail(options: Options, *, json: bool) -> None:
    workspace = options.workspace()
    if json:
        output.as_json(
            [
                {"time": workspace.moment(it.at).isoformat(timespec="seconds")}
                | {"outcome": it.outcome, "destination": it.destination}
                | {"categories": it.categories}
                for it in Trail(workspace).read()
            ]
        )
    else:
        output.columns(guards.trail(workspace))
