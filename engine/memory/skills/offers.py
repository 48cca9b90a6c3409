"""Putting a skill before the user. Whatever its origin, the approvals queue is its only way in."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path

from engine.memory.skills.acceptance import (
    MAX_BYTES,
    AcceptSkill,
    Files,
    digests,
    read_files,
    withdraw,
)
from engine.memory.skills.shelf import HOME, MAIN, MAX_LINES, Skill, check_free, check_usable
from engine.memory.skills.vetting import vet
from engine.rules.approvals.queue import Approvals, Proposal
from engine.workspace.errors import UsageError, UserError
from engine.workspace.folders import made_private
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace
from vault.markdown import slug

SHOWN_FINDINGS = 30


def files_at(path: Path) -> Files:
    """`path` is a skill's folder, or its SKILL.md, which stands for the folder."""
    if path.is_file() and path.name != MAIN and path.stat().st_size <= MAX_BYTES:
        return {path.name: path.read_bytes()}
    if files := read_files(path.parent if path.is_file() and path.name == MAIN else path):
        return files
    raise UsageError(
        tr("There is no skill at {path}.", path=path),
        hint=tr("Give the folder that holds its SKILL.md."),
    )


def add(workspace: Workspace, path: Path, name: str = "") -> Proposal:
    """Offer a copy of somebody else's skill. Nothing reaches the vault until it is accepted."""
    files = files_at(path)
    if len(files) == 1 and path.is_file():
        files = {MAIN: next(iter(files.values()))}
    for file, data in files.items():
        with suppress(UnicodeDecodeError):
            files[file] = workspace.layout.conformed(data.decode()).encode()
    place = (path.parent if path.name == MAIN else path).resolve().name.removesuffix(".md")
    check_usable(foreign := Skill(place, files))
    name = slug(name or foreign.note.fields.text("name") or place)
    check_free(workspace, name)
    return offer(workspace, Skill(workspace.tree.own(f"{HOME}/{name}"), files), is_new=True)


def enable(workspace: Workspace, skill: Skill) -> Proposal:
    if skill.state == "broken":
        raise UserError(skill.problem, hint="")
    if skill.state == "active":
        raise UserError(
            tr("{name} is already active.", name=skill.name), hint=tr("There is nothing to do.")
        )
    return offer(workspace, skill, is_new=False)


def disable(workspace: Workspace, skill: Skill) -> str:
    withdraw(workspace, skill.folder)
    return tr("{name} is inactive. Its files are still in the vault.", name=skill.name)


def offer(
    workspace: Workspace, skill: Skill, *, is_new: bool, remarks: Iterable[str] = ()
) -> Proposal:
    queue, edit = Approvals(workspace), AcceptSkill(skill.folder, skill.files, is_new)
    title, why = tr("Skill: {name}", name=skill.name), "\n".join([*remarks, *verdict(skill)])
    # The queue asks nothing twice, but a skill may be wanted again after it was turned down.
    # One that is in the vault keeps one proposal, which is brought up to date as it is edited.
    subject = f"skill {skill.folder} {digests(skill.files) if is_new else ''}"
    for attempt in count():
        if queue.propose(title, [edit], source="skill", why=why, key=f"{subject} {attempt}"):
            break
    (made_private(_offered(workspace)) / skill.name).touch()
    return next(each for each in reversed(queue.read()[0]) if each.edits == (edit,))


def waiting(workspace: Workspace) -> list[tuple[Proposal, Skill]]:
    """The new skills in the queue."""
    return [
        (proposal, Skill(edit.path, edit.files))
        for proposal in Approvals(workspace).read()[0]
        for edit in proposal.edits
        if isinstance(edit, AcceptSkill) and edit.is_new
    ]


def ever_offered(workspace: Workspace) -> list[str]:
    return [mark.name for mark in _offered(workspace).glob("*")]


def is_clean(proposal: Proposal) -> bool:
    return not any(vet(edit.files) for edit in proposal.edits if isinstance(edit, AcceptSkill))


def unaccepted(workspace: Workspace, skill: Skill) -> str:
    """A diff from its files as they were last accepted, if they ever were."""
    return AcceptSkill(skill.folder, skill.files, is_new=False).diff(workspace)


def verdict(skill: Skill) -> list[str]:
    findings = vet(skill.files)
    lines = list(map(str, findings[:SHOWN_FINDINGS])) or [tr("Vetting found nothing.")]
    if more := findings[SHOWN_FINDINGS:]:
        lines.append(tr("And {n} more, which `lifeos-tui skills vet` lists.", n=len(more)))
    if len(skill.note.text.splitlines()) > MAX_LINES:
        lines.append(tr("It is longer than the {n} lines that a skill should be.", n=MAX_LINES))
    return lines


def _offered(workspace: Workspace) -> Path:
    return workspace.state / "skills" / "offered"
