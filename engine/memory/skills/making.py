"""Making a skill, to order or from a turn that took many tool calls."""

from collections.abc import Iterable
from pathlib import Path

from engine.agents.brief import Passages
from engine.agents.cabinet import Cabinet, together
from engine.memory.kinds import SKILL, LearnSkill, MakeSkill
from engine.memory.skills import briefs, offers
from engine.memory.skills.briefs import Draft, DraftBrief
from engine.memory.skills.shelf import HOME, MAIN, MAX_LINES, Skill, check_free, skills
from engine.memory.skills.use import usable
from engine.memory.skills.vetting import vet
from engine.rules.approvals.drafts import redact
from engine.runs.events import StepFinished, StepQueued
from engine.runs.stages import PROPOSE
from engine.runs.state import Run
from engine.runs.turns import answer_of, sources_of
from engine.workspace.errors import UsageError, UserError
from engine.workspace.guards.inbound import reads_as_instruction
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import one_line, paragraphs, series, tr
from engine.workspace.workspace import Workspace
from vault import frontmatter
from vault.fields import as_word
from vault.markdown import bullets, contained, literal, slug
from vault.notes import parse_note

DESCRIPTION_CHARS = 1024  # the most that other programs which read SKILL.md allow
REQUIRED = ("name", "purpose", "use_when", "not_when", "steps", "degraded", "prohibitions")


def drafted(workspace: Workspace, draft: Draft, name: str, *, generated: bool = False) -> Skill:
    def lines(items: Iterable[str]) -> list[str]:
        return [contained(one_line(redact(item))) for item in items if item.strip()]

    name = slug(name or redact(draft.name))
    description = redact(f"{draft.purpose} {draft.use_when} {draft.not_when}")
    fields = {
        "name": name,
        "description": one_line(description, DESCRIPTION_CHARS),
        "version": 1,
        "created": workspace.today(),
        "generated": generated or None,
    }
    sections = {
        tr("Inputs"): bullets(lines(draft.inputs)),
        tr("Steps"): "\n".join(f"{n}. {step}" for n, step in enumerate(lines(draft.steps), 1)),
        tr("Output"): "".join(lines([draft.output])),
        tr("When something is missing or fails"): bullets(lines(draft.degraded)),
        tr("Never"): bullets(lines(draft.prohibitions)),
    }
    body = (f"## {title}\n\n{text}" for title, text in sections.items() if text)
    text = paragraphs(frontmatter.dump(fields), f"# {name}", *body)
    return Skill(
        workspace.tree.own(f"{HOME}/{name}"),
        {MAIN: workspace.layout.conformed(f"{text}\n").encode()},
    )


def faults(draft: Draft, skill: Skill, also_required: Iterable[str] = ()) -> list[str]:
    """Any of these keeps a draft from being offered."""
    found = [str(finding) for finding in vet(skill.files) if finding.severity == "high"]
    fields = (*REQUIRED, *also_required)
    if empty := [field for field in fields if not "".join(getattr(draft, field)).strip()]:
        found.append(tr("It lacks these parts: {parts}.", parts=series(empty)))
    if len(skill.note.text.splitlines()) > MAX_LINES:
        found.append(tr("It is longer than the {n} lines that a skill should be.", n=MAX_LINES))
    return found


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


def lesson_in(runs: Iterable[Run]) -> LearnSkill:
    """From the latest of `runs` that was answered with the help of tools."""
    for run in runs:
        if run.kind == "chat" and run.status == "completed" and any(it.told for it in run.tools):
            return LearnSkill(run.id)
    raise UsageError(
        tr("No answer here used a tool, so there are no steps to learn."),
        hint=tr("Describe the skill in your own words instead."),
    )


async def learn_skill(cabinet: Cabinet, request: LearnSkill) -> None:
    turn = cabinet.runs.run(request.turn)
    workspace = cabinet.workspace
    cabinet.recorder.enter(SKILL)
    if turn.start.locality != cabinet.workspace.locality:
        return _dropped(cabinet, tr("That turn belongs to another locality."))
    privacy = workspace.privacy
    if any(map(privacy.hides_file, sources_of(turn))) or privacy.hides_work(turn.id):
        return _dropped(cabinet, tr("A note that the turn drew on is private."))
    material = (
        Passage("their_message", turn.request.words, essential=True),
        Passage("what_was_done", bullets(used.told for used in turn.tools if used.told)),
        Passage("the_answer", answer_of(turn), origins=(turn.id,)),
    )
    draft = await cabinet.ask("draft", DraftBrief(material, existing(workspace)))
    skill = drafted(workspace, draft, "", generated=True)
    if found := faults(draft, skill):
        return _dropped(cabinet, " ".join(found))
    if twin := _twin(workspace, skill.name, draft.covered_by):
        return _dropped(cabinet, tr("The skill {name} does this already.", name=twin))
    origin = tr("Drafted from “{text}”, with no trial or review.", text=one_line(turn.title))
    return hand_in(cabinet, skill, [origin])


def _twin(workspace: Workspace, name: str, covered_by: str) -> str | None:
    """A skill, or one that was ever offered, whose name holds this one's words or fits in them."""
    words = set(name.split("-"))
    for other in (*(skill.name for skill in skills(workspace)), *offers.ever_offered(workspace)):
        theirs = set(as_word(other).split("-"))
        if words <= theirs or theirs <= words or other == covered_by.strip():
            return other
    return None


def _dropped(cabinet: Cabinet, reason: str) -> None:
    said = tr("No skill was drafted. {reason}", reason=reason)
    cabinet.recorder.emit(
        StepQueued(step="offer", role="planner"), StepFinished(step="offer", headline=said, text="")
    )
