"""A team's notes, which are files in the vault. Its personas are given them with their work."""

import re
from dataclasses import dataclass

from engine.convoys.agents.personas import home_of
from engine.convoys.change import NotFoundError
from engine.convoys.store import RESULT_CHARS
from engine.convoys.teams import Team
from engine.rules.approvals.drafts import redact
from engine.workspace.errors import UsageError, UserError
from engine.workspace.text import one_line, printable, tr
from engine.workspace.workspace import Workspace
from vault.notes import Note
from vault.tree import is_note
from vault.writer import Writer

_PLAIN = re.compile(r"\w[\w .-]{0,59}")


@dataclass(frozen=True)
class TeamNotes:
    workspace: Workspace
    team: Team
    automatic: bool = False  # it is a program that asks, and private notes are out of its reach

    @property
    def folder(self) -> str:
        return f"{home_of(self.workspace, 'teams')}/{self.team.folder}"

    def listed(self) -> list[Note]:
        return [it for it in self.workspace.tree.notes(self.folder) if not self._hides(it)]

    def path(self, name: str) -> str:
        if not _PLAIN.fullmatch(name):
            raise UsageError(
                tr("{name!r} cannot be a note's name.", name=one_line(name, 60)),
                hint=tr("Use up to 60 letters, digits, spaces, dots and hyphens."),
            )
        return f"{self.folder}/{name if is_note(name) else name + '.md'}"

    def read(self, name: str) -> Note:
        if not (note := self.workspace.tree.note(path := self.path(name))) or self._hides(note):
            raise NotFoundError(
                tr("There is no note {path}.", path=path),
                hint=tr("See `lifeos-tui team status {id}`.", id=self.team.id),
            )
        return note

    def write(self, name: str, text: str, *, overwrite: bool = False) -> str:
        path, text = self.path(name), printable(text).strip() + "\n"
        if not 1 < len(text) <= RESULT_CHARS + 1 or redact(text) != text:
            raise UsageError(
                tr("A team's note has 1 to {n:,} characters, and no credential.", n=RESULT_CHARS),
                hint=tr("Nothing was written."),
            )
        before, old = self.workspace.tree.digest(path), self.workspace.tree.note(path)
        if before and not (overwrite and old and not self._hides(old)):
            raise UserError(
                tr("{path} exists already.", path=path),
                hint=tr("Choose another name, or ask to overwrite it."),
            )
        data = self.workspace.layout.conformed(text).encode()
        self._writer(name).restore(path, data, expected=before)
        return path

    def delete(self, name: str) -> None:
        path = self.read(name).path
        self._writer(name).restore(path, None, expected=self.workspace.tree.digest(path))

    def _hides(self, note: Note) -> bool:
        return self.automatic and self.workspace.privacy.hides(note)

    def _writer(self, name: str) -> Writer:
        label = tr("Team note: {name}", name=name)
        return self.workspace.writer(label=label, automatic=self.automatic)
