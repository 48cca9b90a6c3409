"""Merging the outboxes that Life OS sessions on other platforms have left."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import combinations

from engine.memory.closed_session import PLATFORM
from engine.rules.approvals.approval import Approval
from engine.rules.approvals.edits import AppendTo, CreateNote, ReplaceNote, SetField, make_all
from engine.rules.approvals.queue import Approvals
from engine.workspace.errors import EXPLAINED, UserError, explain
from engine.workspace.folders import made_private
from engine.workspace.text import counted, series, tr
from engine.workspace.workspace import Workspace
from vault import frontmatter, records, soul
from vault.fields import Fields, as_word, mappings
from vault.layouts.base import DECISIONS, JOURNAL, OUTBOX, TASKS
from vault.locks import locked
from vault.markdown import literal
from vault.notes import Note, parse_note
from vault.own_folder import META
from vault.tree import is_note

MERGE_LOCK = f"{META}/.merge-lock"
LOCK_LIFE = timedelta(minutes=5)
CLASH = timedelta(minutes=1)

_FOLDERS = {"journal": JOURNAL, "sessions": records.SESSIONS, "wiki": "wiki"}
_TARGET = re.compile(r"#+\s*Target\s*[:：]\s*`?(.*?)`?\s*", re.IGNORECASE)
_FIELD = re.compile(r"\s*[-*]\s+([^:：]+)[:：]\s*[\"“']?(.*?)[\"”']?\s*")


@dataclass(frozen=True, slots=True)
class Merged:
    outbox: str
    merged: bool
    words: str


@dataclass(frozen=True)
class _Outbox:
    folder: str
    adjourned: datetime | None
    files: list[Note]
    changes: list[SetField]

    @property
    def name(self) -> str:
        return self.folder.rpartition("/")[2]


def merge_outboxes(workspace: Workspace) -> list[Merged]:
    """Oldest first. Each is merged whole or left whole, and can be undone."""
    if not workspace.tree.folders(OUTBOX):
        return []
    with locked(made_private(workspace.state) / "merge-lock", LOCK_LIFE.seconds):
        if holder := _lock_holder(workspace):
            words = tr("{platform} is merging the outboxes, so they were left.", platform=holder)
            return [Merged("", False, words)]
        with _announced(workspace):
            return list(_merge_all(workspace))


def _merge_all(workspace: Workspace) -> Iterator[Merged]:
    outboxes = []
    for folder in workspace.tree.folders(OUTBOX):
        try:
            if outbox := _read(workspace, folder):
                outboxes.append(outbox)
        except EXPLAINED as error:
            yield _left(folder, error)
    outboxes.sort(key=lambda each: (each.adjourned or workspace.now(), each.name))
    clashing = _clashes(outboxes)
    for outbox in outboxes:
        try:
            yield _merge(workspace, outbox, clashing)
        except EXPLAINED as error:
            yield _left(outbox.folder, error)


def _read(workspace: Workspace, folder: str) -> _Outbox | None:
    """None for the empty folders that a kill at the very end of a merge leaves."""
    tree = workspace.tree
    paths = [path for path, _ in tree.walk(folder)]
    if not paths:
        _prune(workspace, folder)
        return None
    manifest = _yaml_of(tree.note(f"{folder}/manifest.md"))
    if not manifest.text("session_id"):
        raise UserError(
            tr("Its manifest.md is missing, or has no session_id."), hint=tr("Mend it by hand.")
        )
    files = [tree.note(path) or Note(path) for path in paths]
    for note in files:
        if note.problem or not is_note(note.path):
            raise UserError(
                tr("{label}: {value}", label=note.path, value=note.problem or tr("not a note")),
                hint=tr("Mend it by hand."),
            )
    delta = tree.note(f"{folder}/index-delta.md")
    changes = list(_field_changes(workspace, delta)) if delta else []
    return _Outbox(folder, _moment(workspace, manifest.text("adjourned")), files, changes)


def _merge(workspace: Workspace, outbox: _Outbox, clashing: set[SetField]) -> Merged:
    edits = [edit for note in outbox.files for edit in _filing(workspace, outbox, note)]
    edits += [change for change in outbox.changes if change not in clashing]
    held = [change for change in outbox.changes if change in clashing]
    for change in held:
        title = tr("Set {key} to {value}", key=change.key, value=change.value)
        why = tr("Two sessions changed this within a minute. This is {name}.", name=outbox.name)
        Approvals(workspace).propose(title, [change], source="archiver", why=why, key=title + why)
    # The manifest goes last, so that a merge that is killed can still be finished.
    paths = sorted((note.path for note in outbox.files), key=lambda it: it.endswith("/manifest.md"))
    removals = [ReplaceNote(path, None, workspace.tree.digest(path)) for path in paths]
    make_all(
        workspace, [*edits, *removals], label=tr("Merge {name}", name=outbox.name), automatic=True
    )
    _prune(workspace, outbox.folder)
    counts = [counted(len(edits), "change"), tr("{n} to approve", n=len(held)) if held else ""]
    words = tr("Merged {name}: {counts}", name=outbox.name, counts=series(filter(None, counts)))
    return Merged(outbox.name, True, literal(words))


def _filing(workspace: Workspace, outbox: _Outbox, note: Note) -> Iterator[Approval]:
    inside = note.path.removeprefix(f"{outbox.folder}/")
    kind, _, rest = inside.partition("/")
    if kind in ("decisions", "tasks", *_FOLDERS) and rest:
        folder = _FOLDERS.get(kind) or _owners_folder(workspace, note, kind)
        yield CreateNote(f"{folder}/{rest}", (workspace.tree.read(note.path) or b"").decode())
    elif inside == "patterns-delta.md":
        yield AppendTo(records.PATTERNS, f"{note.body.strip()}\n")
    elif kind in ("soul", "soul-new-dimensions.md"):
        yield from _new_dimensions(workspace, note)
    elif inside not in ("manifest.md", "index-delta.md"):
        yield _kept(workspace, note)


def _new_dimensions(workspace: Workspace, note: Note) -> Iterator[Approval]:
    """Appended only if SOUL.md would then read as it does now, with just these added."""
    held = workspace.tree.note(soul.SOUL) or Note(soul.SOUL)
    joined = parse_note(soul.SOUL, f"{held.text}\n{note.text}".lstrip().encode())
    old, new, both = ([it.name for it in soul.dimensions(each)] for each in (held, note, joined))
    if new and sorted(both) == sorted(old + new) and not soul.fault(joined):
        yield AppendTo(soul.SOUL, note.text)
    elif not (new and note.text.strip() in held.text):
        yield _kept(workspace, note)


def _kept(workspace: Workspace, note: Note) -> CreateNote:
    """What has no place of its own goes to the inbox, and is not dropped."""
    name = note.path.removeprefix(f"{OUTBOX}/").replace("/", "-")
    text = (workspace.tree.read(note.path) or b"").decode()
    return CreateNote(f"{META}/inbox/to-process/{name}", text)


def _owners_folder(workspace: Workspace, note: Note, kind: str) -> str:
    owners = {"project": workspace.projects(), "area": records.areas(workspace.tree)}
    for key in ("project", "area") if kind == "tasks" else ("project",):
        for owner in owners[key]:
            if note.fields.word(key) in (as_word(owner.id), as_word(owner.name)):
                return f"{owner.folder}/{kind}"
    return TASKS if kind == "tasks" else DECISIONS


def _field_changes(workspace: Workspace, delta: Note) -> Iterator[SetField]:
    known = {each.note.path for each in workspace.projects() + records.areas(workspace.tree)}
    target = None
    for line in delta.body.split("\n"):
        if named := _TARGET.fullmatch(line):
            if (target := named[1].removeprefix("./")) not in known:
                raise UserError(
                    tr("It changes {path}, which is no project's or area's index.", path=target),
                    hint=tr("Mend it by hand."),
                )
        elif target and (field := _FIELD.fullmatch(line)):
            yield SetField(target, as_word(field[1]).replace("-", "_"), field[2])


def _clashes(outboxes: list[_Outbox]) -> set[SetField]:
    return {
        change
        for one, other in combinations(outboxes, 2)
        if one.adjourned and other.adjourned and abs(other.adjourned - one.adjourned) <= CLASH
        for ours in one.changes
        for theirs in other.changes
        if (ours.path, ours.key) == (theirs.path, theirs.key) and ours.value != theirs.value
        for change in (ours, theirs)
    }


def _lock_holder(workspace: Workspace) -> str | None:
    """Another platform's lock. Ours is stale, since we hold the real one."""
    if not (note := workspace.tree.note(MERGE_LOCK)):
        return None
    fields = _yaml_of(note)
    taken = _moment(workspace, fields.text("timestamp", "locked_at"))
    taken = taken or workspace.moment(workspace.tree.modified(MERGE_LOCK))
    holder = fields.text("platform", "session_id") or "?"
    return holder if holder != PLATFORM and abs(workspace.now() - taken) < LOCK_LIFE else None


@contextmanager
def _announced(workspace: Workspace) -> Iterator[None]:
    """Life OS's own lock. Like any lock file, it is no change to the notes, and has no history."""
    lock = workspace.tree.locate(MERGE_LOCK)
    lock.write_text(f"platform: {PLATFORM}\ntimestamp: {workspace.now().isoformat()}\n")
    try:
        yield
    finally:
        lock.unlink(missing_ok=True)


def _yaml_of(note: Note | None) -> Fields:
    """These files hold their YAML as frontmatter, in a fence, or bare."""
    if note and not any(note.fields.pairs()):
        with suppress(frontmatter.YamlError):
            bare = re.sub(r"(?m)^(```|---).*$", "", note.text)
            return next(iter(mappings(frontmatter.load(bare))), Fields())
    return note.fields if note else Fields()


def _moment(workspace: Workspace, text: str) -> datetime | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        return moment if moment.tzinfo else moment.replace(tzinfo=workspace.now().tzinfo)
    return None


def _prune(workspace: Workspace, folder: str) -> None:
    for child in workspace.tree.folders(folder):
        _prune(workspace, child)
    with suppress(OSError):  # a hidden file is still in it
        workspace.tree.locate(folder).rmdir()


def _left(folder: str, error: BaseException) -> Merged:
    name = folder.rpartition("/")[2]
    words = tr("{name} was not merged. {reason}", name=name, reason=" ".join(explain(error)))
    return Merged(name, False, literal(words))
