"""Changes to the user's own notes, as the chat proposes them."""

import re
from datetime import date
from functools import cache

from engine.rules.approvals.approval import Approval
from engine.rules.approvals.drafts import redact
from engine.rules.approvals.edits import NoteChange
from engine.workspace import threads
from engine.workspace.errors import UserError
from engine.workspace.guards.entries import withheld_lines
from engine.workspace.searching import catch_up
from engine.workspace.text import counted, tr
from engine.workspace.workspace import Workspace
from vault.comments import BLANK, blanked, comments_in
from vault.diff import unified
from vault.document import Document, shared_ends
from vault.errors import ChangedError, VaultError
from vault.history import digest
from vault.markdown import live_lines
from vault.relinking import Move
from vault.threads.base import add_item, add_lines
from vault.writer import Writer

INDEX_PATIENCE = 20  # times a chat turn's

_ADDRESS = re.compile(r"(?i)(?:[a-z][a-z+.-]*:)?//[^\s)>\"']+")


class EditText(NoteChange, frozen=True, tag="text"):
    """`old` has to stand once in what a model may be shown of the note.

    If the rest were searched too, whether a guess matched would give it away.
    """

    old: str
    new: str

    def change(self, workspace: Workspace, document: Document) -> None:
        before, shown = document.text, _as_shown(workspace, document)
        old = self.old.replace("\xa0", " ")
        places = [it.start() for it in re.finditer(f"(?={re.escape(old)})", shown)]
        if not (old and places) or BLANK in old:
            raise UserError(
                tr("{path} does not hold the text that is to be replaced.", path=self.path),
                hint=tr("Read the note again, and copy the text exactly."),
            )
        if places[1:]:
            raise UserError(
                tr("{path} holds that text {n} times.", path=self.path, n=len(places)),
                hint=tr("Give more of what stands around it."),
            )
        head, tail = shared_ends(self.old, self.new)
        new = workspace.layout.conformed(self.new[head : len(self.new) - tail])
        document.splice(places[0] + head, places[0] + len(old) - tail, new)
        self._check(before, document)

    def _check(self, before: str, document: Document) -> None:
        after = document.text
        was, now = (set(live_lines(it)) for it in (before, after))
        if problem := document.note.problem:
            why = problem
        elif comments_in(before) != comments_in(after):
            why = tr("it would change what is commented out")
        elif len(now) > len(was) or {*_ADDRESS.findall(" ".join(now))} - {
            *_ADDRESS.findall(" ".join(was))
        }:
            why = tr("it would add HTML, an image or code that the note app may run")
        else:
            return
        raise UserError(
            tr("{path} cannot be edited so: {reason}.", path=self.path, reason=why),
            hint=tr("Make that change in your editor."),
        )


def _as_shown(workspace: Workspace, document: Document) -> str:
    """As long as its text, with comments, secrets and withheld entries covered over."""
    note, text = document.note, document.text.replace("\xa0", " ")
    hidden, unmasked = withheld_lines(note, workspace.privacy), set(redact(text).split("\n"))
    return "\n".join(
        shown if line in unmasked and not (line and line in hidden) else BLANK * len(line)
        for line, shown in zip(text.split("\n"), _blanked_lines(text), strict=True)
    )


def _blanked_lines(text: str) -> list[str]:
    """A comment's own line ends are covered too, so it is cut where the text is."""
    covered = blanked(text)
    return [covered[it.start() : it.end()] for it in re.finditer(r"(?m)^.*$", text)]


class AddLines(NoteChange, frozen=True, tag="lines"):
    text: str
    template: str | None = None  # for a daily note, which is made if need be and takes items

    @property
    def opening(self) -> str | None:
        return self.template

    def change(self, workspace: Workspace, document: Document) -> None:
        text = workspace.layout.conformed(self.text)
        if self.template is None or text.startswith(("#", "|", ">")):
            add_lines(document, text.split("\n"))
        else:
            add_item(document, text)


class ChangeTask(NoteChange, frozen=True, tag="change-task"):
    """Tick an open thread, or move it to `to`. It is known by its title and its day."""

    title: str
    due: date | None
    line: int  # decides between two that are alike
    is_done: bool
    to: date | None = None

    def change(self, workspace: Workspace, document: Document) -> None:
        found = threads.open_in(workspace, document.note)
        if not (same := [it for it in found if (it.title, it.due) == (self.title, self.due)]):
            raise ChangedError(self.path)
        thread = min(same, key=lambda it: abs(it.lines.start - self.line))
        if self.is_done:
            thread.holder.resolve(document, thread, workspace.now())
        else:
            thread.holder.reschedule(document, thread, self.to, workspace.now())


class MoveAndRelink(Approval, frozen=True, tag="relink"):
    """The links are found when it is accepted. Those in a private note are left as they are."""

    to: str

    def make(self, workspace: Workspace, writer: Writer) -> str:
        catch_up(workspace, patience=INDEX_PATIENCE)
        changes, _ = self._planned(workspace)
        before, after = changes.pop(self.path)
        if (to := writer.move(self.path, self.to, expected=digest(before))) != self.to:
            raise ChangedError(self.to)
        writer = writer.untraced()
        for path, (old, new) in {to: (before, after), **changes}.items():
            writer.restore(path, new, expected=digest(old))
        return to

    def diff(self, workspace: Workspace) -> str:
        changes, left = self._planned(workspace)
        mended = (f"{path}\n{unified(*it)}" for path, it in changes.items() if it[0] != it[1])
        notes = counted(left, "note")
        warning = tr("Private or unreadable, so links to it will break in {notes}.", notes=notes)
        return "\n".join([f"-{self.path}", f"+{self.to}", *[warning] * bool(left), *mended])

    def _planned(self, workspace: Workspace) -> tuple[dict[str, tuple[bytes, bytes]], int]:
        """Each file's bytes before and after, and how many notes cannot be mended."""
        tree, index = workspace.tree, workspace.index
        if not tree.has(self.path) or tree.has(self.to):
            raise ChangedError(self.to if tree.has(self.path) else self.path)
        move, changes, left = Move(self.path, self.to, cache(index.named)), {}, 0
        for path in dict.fromkeys([self.path, *index.linking(self.path), *index.linking(self.to)]):
            if (before := tree.read(path)) is None:
                continue
            try:
                move.mend(document := Document(path, before))
            except VaultError:
                if path == self.path:
                    raise
                left += 1
                continue
            if path == self.path or bytes(document) != before:
                if path != self.path and workspace.privacy.hides(document.note):
                    left += 1
                else:
                    changes[path] = before, bytes(document)
        return changes, left
