"""The note that marks our folder in somebody else's vault, and holds what its machines share."""

from collections.abc import Iterable
from datetime import date

from vault.dates import find_day
from vault.document import Document
from vault.fields import Fields
from vault.notes import parse_note
from vault.own_folder import MARK_NAME, META
from vault.tree import Tree
from vault.wording import tr

GUEST_MARK = f"{META}/{MARK_NAME}"

_ADOPTED, _LAST_RUN = "adopted", "last_run"


def guest_note() -> str:
    about = tr(
        "lifeos-tui keeps its decisions and reports here. It finds the folder by this note, so "
        "leave the note in it. You may rename the folder."
    )
    return f"# {tr('About this folder')}\n\n{about}\n"


def adopted(tree: Tree) -> list[str]:
    """What the owner has agreed to keep in a plain vault."""
    return _fields(tree).items(_ADOPTED)


def last_runs(tree: Tree) -> dict[str, date]:
    """For jobs that leave no report in the vault."""
    return _days(_fields(tree))


def adopt(document: Document, names: Iterable[str]) -> None:
    if new := {*names} - {*(known := document.note.fields.items(_ADOPTED))}:
        document.set_field(_ADOPTED, [*known, *sorted(new)])


def record_run(document: Document, job: str, day: date) -> None:
    document.set_field((_LAST_RUN, job), str(day))


def joined(ours: bytes, theirs: bytes) -> bytes:
    """Two machines' versions: all that either adopted, and each job's later day."""
    if parse_note(GUEST_MARK, ours).problem:
        return theirs
    document, fields = Document(GUEST_MARK, ours), parse_note(GUEST_MARK, theirs).fields
    adopt(document, fields.items(_ADOPTED))
    known = _days(document.note.fields)
    for job, day in _days(fields).items():
        record_run(document, job, max(day, known.get(job, day)))
    return bytes(document)


def _fields(tree: Tree) -> Fields:
    return note.fields if (note := tree.note(GUEST_MARK)) else Fields()


def _days(fields: Fields) -> dict[str, date]:
    written = fields.child(_LAST_RUN).pairs()
    return {job: day for job, values in written if (day := find_day("".join(values)))}
