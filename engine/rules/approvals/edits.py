"""The ordinary changes to notes that can be proposed."""

from collections.abc import Sequence
from datetime import date
from functools import partial

from engine.rules.approvals.approval import Approval
from engine.workspace import threads
from engine.workspace.workspace import Workspace
from vault import cards, inbox, wiki
from vault.diff import unified
from vault.document import Document
from vault.errors import ChangedError
from vault.notes import parse_note
from vault.soul import Side
from vault.soul.edits import Ground, mark
from vault.writer import Writer


class AddThread(Approval, frozen=True, tag="thread"):
    text: str

    def make(self, workspace: Workspace, writer: Writer) -> str:
        threads.add(workspace, self.text, writer=writer)
        return workspace.layout.thread_list()[0]

    def diff(self, workspace: Workspace) -> str:
        return f"+{self.text}"


class NoteChange(Approval, frozen=True):
    """A change to part of a note, as it is when it is accepted."""

    def change(self, workspace: Workspace, document: Document) -> None:
        raise NotImplementedError

    def make(self, workspace: Workspace, writer: Writer) -> str:
        self._read(workspace)
        writer.edit(self.path, partial(self.change, workspace), template=self.opening or "")
        return self.path

    def diff(self, workspace: Workspace) -> str:
        before = self._read(workspace)
        document = Document(self.path, (self.opening or "").encode() if before is None else before)
        self.change(workspace, document)
        return unified(before, bytes(document))

    @property
    def opening(self) -> str | None:
        """What a missing note begins as. With None, it has to be there."""
        return None

    def _read(self, workspace: Workspace) -> bytes | None:
        if (data := workspace.tree.read(self.path)) is None and self.opening is None:
            raise ChangedError(self.path)
        return data


class AddTask(NoteChange, frozen=True, tag="task"):
    """A checkbox at the end of a note."""

    text: str
    due: date | None = None

    def change(self, workspace: Workspace, document: Document) -> None:
        threads.checkboxes(workspace).add(document, self.text, self.due, None)


class CreateNote(Approval, frozen=True, tag="create"):
    """It is numbered if its path has been taken by another note."""

    text: str

    def make(self, workspace: Workspace, writer: Writer) -> str:
        is_there = workspace.tree.read(self.path) == workspace.layout.conformed(self.text).encode()
        return self.path if is_there else writer.create(self.path, self.text)

    def diff(self, workspace: Workspace) -> str:
        return unified(None, self.text.encode())


class AppendTo(Approval, frozen=True, tag="append"):
    text: str
    opening: str = ""  # for a note that does not exist yet

    def make(self, workspace: Workspace, writer: Writer) -> str:
        writer.append(self.path, self.text, opening=self.opening)
        return self.path

    def diff(self, workspace: Workspace) -> str:
        return unified(None, self.text.encode())


class ReplaceNote(Approval, frozen=True, tag="replace"):
    """With no text, it is removed. Refused unless the note still has the digest `expected`."""

    text: str | None
    expected: str | None

    def make(self, workspace: Workspace, writer: Writer) -> str:
        if workspace.tree.read(self.path) != self._data:
            writer.restore(self.path, self._data, expected=self.expected)
        return self.path

    def diff(self, workspace: Workspace) -> str:
        return unified(workspace.tree.read(self.path), self._data)

    @property
    def _data(self) -> bytes | None:
        return None if self.text is None else self.text.encode()


class MoveNote(Approval, frozen=True, tag="move"):
    """Refused unless the note still has the digest `expected`."""

    to: str
    expected: str | None

    def make(self, workspace: Workspace, writer: Writer) -> str:
        return writer.move(self.path, self.to, expected=self.expected)

    def diff(self, workspace: Workspace) -> str:
        return f"-{self.path}\n+{self.to}"


class SetField(NoteChange, frozen=True, tag="field"):
    key: str
    value: str

    def change(self, workspace: Workspace, document: Document) -> None:
        document.set_field(self.key, self.value)


class SupersedeCard(Approval, frozen=True, tag="supersede"):
    successor: str

    def make(self, workspace: Workspace, writer: Writer) -> str:
        if not workspace.tree.has(self.path):
            raise ChangedError(self.path)
        cards.supersede(writer, workspace.layout, self.path, self.successor)
        return self.path

    def diff(self, workspace: Workspace) -> str:
        return f"+superseded: true\n+superseded_by: {self.successor}"


class MarkValue(Approval, frozen=True, tag="mark"):
    """Counts the note `source` for a dimension of SOUL, or against it."""

    name: str
    side: Side
    day: date
    source: str
    title: str

    def make(self, workspace: Workspace, writer: Writer) -> str:
        writer.edit(self.path, self._mark)
        return self.path

    def diff(self, workspace: Workspace) -> str:
        before = workspace.tree.read(self.path)
        self._mark(document := Document(self.path, before or b""))
        return unified(before, bytes(document))

    def _mark(self, document: Document) -> None:
        mark(document, self.name, self.side, Ground(self.day, self.source, self.title))


class AddEntry(CreateNote, frozen=True, tag="wiki-entry"):
    """Its log and index lines are made last, when its path and its day are known."""

    why: str

    def make(self, workspace: Workspace, writer: Writer) -> str:
        note = parse_note(super().make(workspace, writer), self.text.encode())
        if not note.fields.flag("private"):  # both lines would quote its title
            wiki.announce(writer, workspace.layout, workspace.now(), note, self.why)
        return note.path


class LogWiki(Approval, frozen=True, tag="wiki-log"):
    """`path` is what the line is about."""

    action: str
    why: str

    def make(self, workspace: Workspace, writer: Writer) -> str:
        wiki.log(writer, workspace.layout, workspace.now(), self.action, self.path, self.why)
        return f"{wiki.wiki_folder(workspace.layout)}/log.md"

    def diff(self, workspace: Workspace) -> str:
        return f"+{self.action} | {self.path} | {self.why}"


class SettleItem(Approval, frozen=True, tag="inbox-item"):
    """Refused unless the item still has the digest `expected`."""

    expected: str
    outcome: inbox.Outcome
    run: str  # when it was proposed, which is how the manifest knows a run

    def make(self, workspace: Workspace, writer: Writer) -> str:
        path = inbox.settle(writer, self.path, self.expected, self.outcome, workspace.today())
        if not workspace.layout.writes_little:  # the manifest is for Life OS
            inbox.count(writer, workspace.tree, self.path, self.outcome, self.run)
        return path

    def diff(self, workspace: Workspace) -> str:
        return inbox.described(workspace.tree, self.path, self.outcome, workspace.today())


def make_all(
    workspace: Workspace,
    edits: Sequence[Approval],
    *,
    label: str,
    automatic: bool = False,
    origin: str = "",
) -> list[str]:
    """One change in the history. If any edit fails, those before it are taken back."""
    with workspace.all_or_nothing(label, automatic=automatic, origin=origin) as writer:
        return [edit.make(workspace, writer) for edit in edits]
