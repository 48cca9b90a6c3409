"""Checking a setup and its vault. Nothing is changed, and no model is asked anything."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from engine.status.doctor import machine, notes, records, upkeep
from engine.status.doctor.examined import ExaminedVault
from engine.status.doctor.finding import LEVELS, CheckFinding, CheckVerdict, guarded, red
from engine.workspace.errors import EXPLAINED, explain
from engine.workspace.settings import load_settings
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace

__all__ = ["CheckFinding", "examine", "tally", "worst_first"]

# A check yields nothing where the vault lacks its subject. Its function's name is its name in
# `--json`, so none is ever renamed.
CHECKS: tuple[Callable[[ExaminedVault], Iterable[CheckVerdict]], ...] = (
    machine.vault,
    machine.providers,
    machine.ssh,
    records.index,
    records.ledger,
    records.anchors,
    upkeep.jobs,
    upkeep.schedule,
    upkeep.daily_log,
    upkeep.compile,
    upkeep.backup,
    upkeep.sync,
    upkeep.git,
    notes.readable,
    notes.placeholders,
    notes.index_lines,
    notes.sync_copies,
    notes.rules,
    notes.privacy,
    notes.secrets,
    notes.key_files,
    notes.links,
)


def examine(open_workspace: Callable[[], Workspace]) -> list[CheckFinding]:
    """Worst first. A vault that does not open is a finding too."""
    findings, failing = guarded("terminal", machine.terminal), "settings"
    try:
        load_settings()
        failing = "vault"
        workspace = open_workspace()
    except EXPLAINED as error:
        return [CheckFinding(failing, *red(*explain(error))), *findings]
    with TemporaryDirectory(prefix="lifeos-doctor-") as scratch:
        patient = ExaminedVault(workspace, Path(scratch))
        for check in CHECKS:
            findings += guarded(check.__name__, partial(check, patient))
    return worst_first(findings)


def worst_first(findings: Iterable[CheckFinding]) -> list[CheckFinding]:
    return sorted(findings, key=lambda each: LEVELS.index(each.level))


def tally(findings: Sequence[CheckFinding]) -> str:
    counts = {level: sum(each.level == level for each in findings) for level in LEVELS}
    return tr("{red} red, {yellow} yellow, {green} green", **counts)
