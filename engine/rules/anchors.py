"""The anchors in force, and the only ways in which they change.

The file is in the vault, so that it travels with it. The ledger holds what the user last agreed
to. While the two differ, whoever edited the file, no model is asked and no action is cleared.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count

import msgspec
from msgspec.structs import replace

from engine.rules import ledger
from engine.rules.anchor import MAX_ANCHORS, PATH, Anchor, Anchors, difference, parsed, written
from engine.rules.ledger import USER, LedgerEntry
from engine.workspace.errors import UsageError, UserError
from engine.workspace.folders import made_private
from engine.workspace.text import one_line, series, tr
from engine.workspace.workspace import Workspace
from vault.diff import unified
from vault.history import digest
from vault.locks import locked
from vault.writer import Writer

LOCK_WAIT = 40  # seconds; longer than a write may wait for its own lock


class ClosedError(UserError):
    """The anchors cannot be trusted, so nothing that they govern goes ahead."""


@dataclass(frozen=True, slots=True)
class AnchorChange:
    """Shown to the user first, and then made exactly as it was shown."""

    before: Anchors
    after: Anchors
    expected: str | None  # the file's digest
    discards: str = ""  # a diff, of edits to the file that were never agreed

    @property
    def diff(self) -> str:
        """Empty if there is nothing to agree to."""
        return difference(self.before, self.after) if self.after != self.before else self.discards

    @property
    def summary(self) -> str:
        old, new = ({it.id: it for it in side} for side in (self.before, self.after))
        said = [
            tr("Anchor {id} changed: {text}", id=it.id, text=it.text)
            if it.id in old
            else tr("Anchor {id} added: {text}", id=it.id, text=it.text)
            for it in self.after
            if it != old.get(it.id)
        ] + [
            tr("Anchor {id} removed: {text}", id=it.id, text=it.text)
            for it in self.before
            if it.id not in new
        ]
        return " ".join(said) or tr("The anchors are as they were.")


def in_force(workspace: Workspace) -> Anchors:
    """The global ones, and this locality's."""
    return tuple(it for it in trusted(workspace) if it.locality in ("", workspace.locality))


def trusted(workspace: Workspace) -> Anchors:
    """Of every locality."""
    if (anchors := _on_file(workspace)) == agreed(workspace):
        return anchors
    with _lock(workspace):  # a change may be halfway between the file and the ledger
        return _matching(workspace)


def agreed(workspace: Workspace) -> Anchors:
    changes = ledger.entries(workspace, "anchor_change")
    return left_by(changes[-1]) if changes else ()


def left_by(change: LedgerEntry) -> Anchors:
    return msgspec.convert(change.data.get("anchors", ()), Anchors)


def numbered(workspace: Workspace, id_: int) -> Anchor:
    if found := next((it for it in trusted(workspace) if it.id == id_), None):
        return found
    raise UsageError(tr("There is no anchor {id}.", id=id_), hint=tr("See `lifeos-tui anchors`."))


def putting(workspace: Workspace, anchor: Anchor) -> AnchorChange:
    """With an id it replaces that anchor, and with none it is added."""
    others = [it for it in trusted(workspace) if it.id != anchor.id]
    if any(_content(it) == _content(anchor.checked()) for it in others):
        raise UsageError(tr("That is an anchor already."), hint=tr("See `lifeos-tui anchors`."))
    if anchor.locality:
        workspace.settings.locality_named(anchor.locality)
    return _change(workspace, [*others, anchor])


def removing(workspace: Workspace, anchor: Anchor) -> AnchorChange:
    return _change(workspace, [it for it in trusted(workspace) if it.id != anchor.id])


def accepting(workspace: Workspace) -> AnchorChange:
    """The file as it now is, after an edit by hand, a sync or an undo."""
    wanted, known = _on_file(workspace), {it.locality for it in agreed(workspace)}
    for name in {it.locality for it in wanted} - known - {""}:
        workspace.settings.locality_named(name)  # or a misspelling would quietly switch it off
    return _change(workspace, wanted)


def restoring(workspace: Workspace) -> AnchorChange:
    """Back to what the ledger holds. The file that it replaces stays in the history."""
    anchors, data = agreed(workspace), workspace.tree.read(PATH)
    wanted = written(anchors).encode()
    discards = unified(data, wanted) if data and data != wanted else ""
    return AnchorChange(anchors, anchors, None if data is None else digest(data), discards)


def make(
    workspace: Workspace,
    change: AnchorChange,
    *,
    why: str = "",
    refs: Iterable[str] = (),
    writer: Writer | None = None,
) -> str:
    """Only ever on the user's word: no tool or job reaches this. Returns what was done."""
    writer = writer or workspace.writer(label=one_line(change.summary, 60))
    with _lock(workspace):
        if agreed(workspace) != change.before:
            raise UserError(
                tr("The anchors have changed since this was shown."), hint=tr("Try again.")
            )
        if change.after or change.expected:
            writer.restore(PATH, written(change.after).encode(), expected=change.expected)
        if change.after != change.before:
            touched = set(change.before) ^ set(change.after)
            places = {it.locality for it in touched}
            ledger.record(
                workspace,
                "anchor_change",
                change.summary,
                actor=USER,
                refs=[*sorted({f"anchor:{it.id}" for it in touched}), *refs],
                locality=places.pop() if len(places) == 1 else "",
                data={"anchors": change.after, "why": one_line(why, ledger.SUMMARY_CHARS)},
            )
    return change.summary


def _change(workspace: Workspace, wanted: Sequence[Anchor]) -> AnchorChange:
    if len(wanted) > MAX_ANCHORS:
        raise UsageError(
            tr("There can be at most {n} anchors.", n=MAX_ANCHORS), hint=tr("Remove one first.")
        )
    ids = [it.id for it in wanted if it.id]
    if twice := {str(id_) for id_ in ids if ids.count(id_) > 1}:
        raise UsageError(
            tr("Two anchors in {path} have the id {id}.", path=PATH, id=series(sorted(twice))),
            hint=tr("Delete the `id` line of the new one."),
        )
    past = [left_by(entry) for entry in ledger.entries(workspace, "anchor_change")]
    last = {it.id: it for anchors in past for it in anchors}
    fresh = count(max([0, *last, *ids]) + 1)  # an id is never used for another rule

    def versioned(anchor: Anchor) -> Anchor:
        old = last.get(anchor.id)
        if old and _content(old) == _content(anchor):
            return old
        version = max(anchor.version, old.version + 1 if old else 1)
        return replace(anchor, id=anchor.id or next(fresh), version=version)

    after = sorted((versioned(it.checked()) for it in wanted), key=lambda it: it.id)
    return AnchorChange(past[-1] if past else (), tuple(after), workspace.tree.digest(PATH))


def _content(anchor: Anchor) -> Anchor:
    return replace(anchor, id=0, version=0)


def _on_file(workspace: Workspace) -> Anchors:
    try:
        return parsed(workspace.tree.read(PATH) or b"")
    except (ValueError, RecursionError, OSError) as fault:
        raise ClosedError(
            tr(
                "{path} cannot be read, so no model is asked: {why}.",
                path=PATH,
                why=str(fault).replace("$.", ""),
            ),
            hint=tr("Correct it, or restore it with /anchors or `lifeos-tui anchors restore`."),
        ) from None


def _matching(workspace: Workspace) -> Anchors:
    if (anchors := _on_file(workspace)) != agreed(workspace):
        raise ClosedError(
            tr("{path} is not as you last agreed it, so no model is asked.", path=PATH),
            hint=tr(
                "See the difference, then accept or restore it: /anchors, or "
                "`lifeos-tui anchors diff`, `accept` and `restore`."
            ),
        )
    return anchors


@contextmanager
def _lock(workspace: Workspace) -> Iterator[None]:
    with locked(made_private(workspace.state) / "anchors.lock", LOCK_WAIT):
        yield
