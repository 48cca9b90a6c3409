"""The skills in a vault, and which of them are active."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Literal

from engine.memory.skills.acceptance import Files, accepted, digests, read_files
from engine.workspace.errors import EXPLAINED, UsageError, UserError, explain
from engine.workspace.text import one_line, printable, series, tr
from engine.workspace.workspace import Workspace
from vault.fields import as_word
from vault.notes import Note, parse_note
from vault.own_folder import META

MAIN = "SKILL.md"
HOME = f"{META}/skills"
FOLDERS = (HOME, "skills")
MAX_LINES = 80

State = Literal["active", "inactive", "changed", "broken"]


@dataclass(frozen=True)
class Skill:
    folder: str
    files: Files = field(default_factory=dict)
    state: State = "inactive"
    problem: str = ""

    @property
    def name(self) -> str:
        """Its folder's, which unlike a field cannot be another skill's too."""
        return PurePosixPath(self.folder).name

    @property
    def path(self) -> str:
        return f"{self.folder}/{MAIN}"

    @property
    def note(self) -> Note:
        return parse_note(self.path, self.files.get(MAIN, b""))

    @property
    def description(self) -> str:
        return one_line(printable(self.note.fields.text("description")))


def skills(workspace: Workspace) -> list[Skill]:
    tree, found = workspace.tree, dict[str, Skill]()
    for parent in FOLDERS:
        # `skills` may be anything in somebody's own vault, such as a link out of it.
        for folder in [] if (tree.root / parent).is_symlink() else tree.folders(parent):
            if tree.has(f"{folder}/{MAIN}"):
                skill = _load(workspace, folder)
                if twin := found.get(as_word(skill.name)):
                    problem = tr("{path} has the same name.", path=twin.folder)
                    found[folder] = Skill(folder, state="broken", problem=problem)
                else:
                    found[as_word(skill.name)] = skill
    return list(found.values())


def named(workspace: Workspace, name: str) -> Skill:
    known = skills(workspace)
    if skill := next((each for each in known if as_word(each.name) == as_word(name)), None):
        return skill
    raise UsageError(
        tr("There is no skill {name!r}.", name=name),
        hint=tr("This vault's skills: {names}.", names=series(s.name for s in known) or tr("none")),
    )


def check_free(workspace: Workspace, name: str) -> None:
    taken = any(as_word(each.name) == as_word(name) for each in skills(workspace))
    if taken or read_files(workspace.tree.locate(f"{HOME}/{name}")):
        raise UserError(
            tr("There is already a skill {name!r}, and none is ever overwritten.", name=name),
            hint=tr("Edit that one, or name this one with --name on the command line."),
        )


def check_usable(skill: Skill) -> None:
    note = skill.note
    if MAIN not in skill.files:
        problem = tr("there is no such file")
    elif note.problem:
        problem = note.problem
    elif not (skill.description and note.body.strip()):
        problem = tr("it needs a `description` in its frontmatter, and instructions below")
    else:
        return
    raise UserError(
        tr("{path} cannot be used: {problem}.", path=f"{skill.name}/{MAIN}", problem=problem),
        hint=tr("Mend it in your editor, then try again."),
    )


def _load(workspace: Workspace, folder: str) -> Skill:
    files: Files = {}
    try:
        files = read_files(workspace.tree.locate(folder))
        check_usable(Skill(folder, files))
        if not (record := accepted(workspace, folder)):
            return Skill(folder, files)
    except EXPLAINED as error:
        return Skill(folder, files, "broken", " ".join(explain(error)))
    return Skill(folder, files, "active" if record == digests(files) else "changed")
