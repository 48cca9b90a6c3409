"""Checks on our own records: the search index, the ledger and the anchors."""

from collections.abc import Iterator

from engine.rules.anchor import PATH, parsed
from engine.rules.anchors import agreed
from engine.rules.ledger import verify
from engine.status.doctor.examined import ExaminedVault
from engine.status.doctor.finding import CheckVerdict, green, red, yellow
from engine.workspace.text import tr
from vault.index import database
from vault.locks import is_held


def index(patient: ExaminedVault) -> Iterator[CheckVerdict]:
    lock = patient.workspace.cache / "lock"
    if lock.exists() and is_held(lock):
        yield green(tr("The search index is being brought up to date."))
    elif not (patient.index.folder / f"index-{database.FORMAT}.sqlite").exists():
        yield yellow(tr("The search index is not built yet."), tr("Run `lifeos-tui index`."))
    elif not _is_sound(patient):
        yield red(tr("The search index is damaged."), tr("Run `lifeos-tui index --rebuild`."))
    else:
        done = patient.index.refresh()
        said = tr(
            "The search index is sound. Its next use takes in {n:,} of {files:,} files.",
            n=done.read,
            files=done.files,
        )
        yield green(said)


def _is_sound(patient: ExaminedVault) -> bool:
    try:
        with database.opened(patient.index.folder) as copy:
            is_sound: bool = copy.execute("PRAGMA quick_check").fetchone() == ("ok",)
    except database.DamagedError:
        return False
    if not is_sound:
        database.discard(patient.index.folder)  # so that links are read from the notes afresh
    return is_sound


def ledger(patient: ExaminedVault) -> Iterator[CheckVerdict]:
    audit = verify(patient.workspace)
    if audit.faults:
        first = audit.faults[0]
        yield red(
            tr("Line {line} of the ledger: {detail}", line=first.line, detail=first.detail),
            tr("`lifeos-tui ledger verify` lists every fault. Restore the ledger from a copy."),
        )
    else:
        yield green(tr("The ledger's chain is whole. Entries: {n:,}.", n=audit.entries))


def anchors(patient: ExaminedVault) -> Iterator[CheckVerdict]:
    # Not `anchors.trusted`, which makes a lock file when the two differ.
    try:
        on_file = parsed(patient.workspace.tree.read(PATH) or b"")
    except ValueError as fault:
        why = str(fault).replace("$.", "")
        yield red(
            tr("{path} cannot be read, so no model is asked: {why}.", path=PATH, why=why),
            tr("Correct it, or restore it with /anchors or `lifeos-tui anchors restore`."),
        )
        return
    if on_file == agreed(patient.workspace):
        yield green(tr("The anchors are as you agreed them: {n}.", n=len(on_file)))
    else:
        yield red(
            tr("{path} is not as you last agreed it, so no model is asked.", path=PATH),
            tr(
                "See the difference, then accept or restore it: /anchors, or "
                "`lifeos-tui anchors diff`, `accept` and `restore`."
            ),
        )
