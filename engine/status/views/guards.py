"""A scan's findings, the gate's trail, and what lies behind a violation."""

from collections.abc import Iterator, Sequence
from datetime import date
from math import ceil
from pathlib import Path

from engine.rules import violations, violations_log
from engine.rules.approvals.sends import Trail
from engine.runs.store import RunStore
from engine.runs.transcript import Message, Tone
from engine.status.views import details
from engine.status.views.notes import of_note
from engine.workspace.errors import UsageError, UserError
from engine.workspace.guards.outbound import Scanned, described, group_of, scan
from engine.workspace.settings import all_keys
from engine.workspace.text import counted, later, series, term, tr
from engine.workspace.workspace import Workspace
from vault.violations import KEPT_DAYS, RUNGS, Violation, ladder

MAX_BYTES = 20_000_000
LINES_SHOWN = 8
DAYS_A_BAR = 3

_BARS = "·▁▂▃▄▅▆▇█"
_VERDICTS: dict[str, tuple[str, Tone]] = {
    "pass": (later("Nothing was found. It would be sent as it is."), "agent"),
    "info": (later("It would be sent as it is, and logged."), "agent"),
    "warn": (later("It would be held until you sanitize it, skip it or override."), "warning"),
    "block": (later("It would be blocked."), "error"),
}
_RUNGS = {
    "none": later("below the first rung"),
    "reminder": later("reminder in the briefing"),
    "watch": later("compliance watch"),
    "patrol": later("time to run the patrol"),
}


def scan_file(file: Path) -> Scanned:
    with file.open("rb") as opened:
        return scan_bytes(opened.read(MAX_BYTES + 1), str(file))


def scan_bytes(data: bytes, name: str) -> Scanned:
    """What cannot be read in full gets no verdict, since it might be the wrong one."""
    if len(data) > MAX_BYTES:
        raise UserError(
            tr("{path} is over {n} MB, so it was not scanned.", path=name, n=MAX_BYTES // 10**6),
            hint=tr("Scan it in parts."),
        )
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise UserError(
            tr("{path} is not UTF-8 text, so it was not scanned.", path=name),
            hint=tr("Save it as UTF-8, then try again."),
        )
    return scan(text.replace("\r\n", "\n").replace("\r", "\n"), all_keys())


def file_named(workspace: Workspace, name: str) -> Path:
    """A note of the vault first, as the console has no working directory on show."""
    typed = Path(name.strip().strip("\"'").removeprefix("[[").removesuffix("]]")).expanduser()
    for file in (workspace.tree.root / typed, workspace.tree.root / f"{typed}.md", typed):
        if file.is_file():
            return file
    raise UsageError(
        tr("There is no file {path}.", path=typed), hint=tr("Give its path inside the vault.")
    )


def of_scan(found: Scanned) -> Iterator[Message]:
    """By line number. What was found is never repeated."""
    words, tone = _VERDICTS[found.verdict]
    yield Message("", tr(words), tone)
    rows = (
        tr(
            "{group}  {what}, on line {lines}",
            group=group_of(category),
            what=described([category]),
            lines=series(map(str, lines[:LINES_SHOWN])) + "…" * (len(lines) > LINES_SHOWN),
        )
        for category, lines in found.lines().items()
    )
    if found.spans:
        yield Message("", "\n".join(rows), "verbatim")


def trail(workspace: Workspace) -> list[tuple[str, ...]]:
    return [
        (
            f"{workspace.moment(each.at):%Y-%m-%d %H:%M}",
            term(each.outcome),
            each.destination,
            described(each.categories),
        )
        for each in Trail(workspace).read()
    ]


def of_standing(rows: Sequence[Violation], today: date) -> Iterator[Message]:
    """The trend and the ladder. Resolved rows count too: it is the repeating that matters."""
    days = violations_log.trend(rows, today)
    bars = [sum(days[at : at + DAYS_A_BAR]) for at in range(0, KEPT_DAYS, DAYS_A_BAR)]
    drawn = "".join(_BARS[ceil(each * 8 / max(1, *bars))] for each in bars)
    total = counted(sum(days), "violation")
    yield Message("", tr("{drawn} {total} in 90 days", drawn=drawn, total=total), "verbatim")
    for each in ladder(rows, today):
        words = tr(
            "{letter}  {meaning}: {month} in 30 days, {quarter} in 90; {rung}",
            letter=each.letter,
            meaning=each.meaning or "?",
            month=each.month,
            quarter=each.quarter,
            rung=tr(_RUNGS[each.rung]),
        )
        yield Message("", words, "agent" if each.rung == "none" else "warning")
    rule = tr(
        "One class {reminder} times in 30 days brings a reminder, {watch} times a watch, and "
        "{patrol} times in 90 days a patrol.",
        **RUNGS,
    )
    yield Message("", rule, "aside")


def of_violation(workspace: Workspace, violation: Violation) -> Iterator[Message]:
    """The row, and its evidence. The log holds no text, so that is read from the run's journal."""
    yield from details.of_violation(violation)
    store, run, step = RunStore(workspace.state), violation.run, violation.value("step")
    if run in store.ids():
        exchanges = [each for each in store.exchanges(run).read() if each.sent.step == step]
        found = (
            violations.invented(workspace, exchanges)
            if violation.value("missing_notes")
            else violations.placeholders(workspace, run, exchanges)
        )
        if step in found:
            yield Message(tr("The model wrote"), series(found[step]), "warning")
        whole = store.run(run)
        steps = [it for it in whole.steps.values() if it.id == step or it.status == "failed"]
        yield Message(tr("Run"), f"{whole.title} ({term(whole.status)})", "aside")
        for each in steps:
            text = each.text or each.headline
            yield Message(each.label(workspace.theme), text, markdown=True, wikilinks=True)
    elif run:
        yield Message("", tr("Its run is not on this machine."), "aside")
        if violation.note and (note := workspace.tree.note(violation.note)):
            yield from of_note(workspace, note)
