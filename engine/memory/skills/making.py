"""Making a skill to order: a draft, checks, a trial and a hostile review, for a few rounds."""

from pathlib import Path

from engine.agents.brief import Passages
from engine.agents.cabinet import Cabinet, together
from engine.memory.kinds import SKILL, MakeSkill
from engine.memory.skills import briefs, offers
from engine.memory.skills.drafts import drafted, faults
from engine.memory.skills.replies import Draft
from engine.memory.skills.shelf import Skill, check_free
from engine.memory.skills.use import usable
from engine.runs.events import StepFinished, StepQueued
from engine.runs.stages import PROPOSE
from engine.workspace.errors import UsageError, UserError
from engine.workspace.guards.inbound import reads_as_instruction
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import one_line, tr
from engine.workspace.workspace import Workspace
from vault.markdown import literal, slug
from vault.notes import parse_note

MAX_ROUNDS = 3
MAX_DOCUMENT_BYTES = 100_000


def request_for(workspace: Workspace, wish: str, document: Path | None, name: str) -> MakeSkill:
    """Whatever can be refused without a model is refused here, before a run exists."""
    if name:
        check_free(workspace, slug(name))
    if document:
        _document(workspace, document := document.absolute())
        wish = wish.strip() or tr("Make a skill of {name}", name=document.name)
    if not wish.strip():
        raise UsageError(
            tr("A skill needs something to be made from."),
            hint=tr("Describe it, or give a document with --from."),
        )
    return MakeSkill(text=wish, document=str(document or ""), name=name)


async def make_skill(cabinet: Cabinet, request: MakeSkill) -> None:
    workspace = cabinet.workspace
    material: Passages = (Passage("what_they_want", request.text, essential=True),)
    remarks, earlier, blocking, doubts = [], "", list[str](), list[str]()
    if request.document:
        material += (document := _document(workspace, Path(request.document)),)
        if reads_as_instruction(document.text):
            remarks.append(tr("The document gives orders to a model. Read this with extra care."))

    cabinet.recorder.enter(SKILL)
    for round_ in range(1, MAX_ROUNDS + 1):
        brief = briefs.DraftBrief(material, existing(workspace), earlier, [*blocking, *doubts])
        draft = await cabinet.ask(f"draft/{round_}", brief)
        skill = drafted(workspace, draft, request.name)
        if not request.name:
            _check_uncovered(workspace, draft)
        check_free(workspace, skill.name)
        earlier, doubts, minor = skill.note.text, [], list[str]()
        if blocking := faults(draft, skill, ("matching", "not_matching")):
            continue
        doubts = await _tried(cabinet, draft, skill, round_)
        critique = await cabinet.ask(f"critique/{round_}", briefs.CritiqueBrief(material, earlier))
        for flaw in critique.flaws:
            (blocking if flaw.severity == "high" else minor).append(one_line(flaw.problem))
        if not (blocking or doubts):
            break
    if blocking:
        raise UserError(
            tr(
                "No skill was made. After {n} drafts this still stood: {flaws}",
                n=MAX_ROUNDS,
                flaws=" ".join(blocking),
            ),
            hint=tr("Start again, and say how it should deal with that."),
        )
    hand_in(cabinet, skill, [*remarks, *doubts, *minor])


def existing(workspace: Workspace) -> Passages:
    return tuple(
        Passage("existing_skills", f"{skill.name}: {skill.description}", skill.path)
        for skill in usable(workspace)
    )


def hand_in(cabinet: Cabinet, skill: Skill, remarks: list[str]) -> None:
    cabinet.recorder.enter(PROPOSE)
    proposal = offers.offer(cabinet.workspace, skill, is_new=True, remarks=remarks)
    said = tr(
        "{name} waits for your approval as {id}, and is inactive until then.",
        name=skill.name,
        id=proposal.id,
    )
    cabinet.recorder.emit(
        StepQueued(step="offer", role="planner"),
        StepFinished(step="offer", headline=said, text=literal(said)),
    )


async def _tried(cabinet: Cabinet, draft: Draft, skill: Skill, round_: int) -> list[str]:
    """A miss is sent back to be mended, but is left to the user in the end: it harms nothing."""
    trials = {"matching": draft.matching, "not-matching": draft.not_matching}
    wanted, unwanted = await together(
        cabinet.ask(f"{step}/{round_}", briefs.TrialBrief(skill.description, message))
        for step, message in trials.items()
    )
    misses = (
        not wanted.applies
        and tr("In a trial it was passed over for “{text}”.", text=draft.matching),
        unwanted.applies
        and tr("In a trial it was wrongly used for “{text}”.", text=draft.not_matching),
    )
    return [miss for miss in misses if miss]


def _check_uncovered(workspace: Workspace, draft: Draft) -> None:
    if draft.covered_by.strip() in (skill.name for skill in usable(workspace)):
        raise UserError(
            tr("The skill {name} does this already.", name=draft.covered_by.strip()),
            hint=tr("Edit that one, or name this one with --name on the command line."),
        )


def _document(workspace: Workspace, file: Path) -> Passage:
    if not file.is_file() or file.stat().st_size > MAX_DOCUMENT_BYTES:
        raise UsageError(
            tr("{path} is not a file of up to {n} KB.", path=file, n=MAX_DOCUMENT_BYTES // 1000),
            hint=tr("Give a text or Markdown file that holds just the method."),
        )
    root, note = workspace.tree.root, parse_note(file.name, file.read_bytes())
    if (note.problem and not note.bad_frontmatter) or not note.text.strip():
        raise UsageError(
            tr("{path} is empty, or is not UTF-8 text.", path=file),
            hint=tr("Give a text or Markdown file that holds just the method."),
        )
    real = file.resolve()
    source = real.relative_to(root).as_posix() if real.is_relative_to(root) else None
    if workspace.privacy.hides_file(source) if source else workspace.privacy.hides(note):
        raise UserError(
            tr("{path} is private, so it is not sent to a model.", path=source or file),
            hint=tr("Describe the skill in your own words instead."),
        )
    return Passage("document", note.text, source, essential=True)
