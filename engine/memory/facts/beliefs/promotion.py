"""Promotion: ripe facts and the daily logs, distilled in one call into drafts of amendments."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import get_args

from engine.memory.claims import FOLDER, STAGED, Fact, id_for
from engine.memory.facts.beliefs.briefs import Asker, DistilBrief, Lesson, Target
from engine.memory.facts.beliefs.capture import said_since, target_of
from engine.memory.statements import repeats
from engine.rules.amendments import Amendment
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import one_line, printable
from engine.workspace.workspace import Workspace
from vault.amending import path_of
from vault.markdown import unescaped
from vault.notes import Note
from vault.writer import Writer

PER_RUN = 3
LATER_SHOWN = 5
FILE_CHARS = 4000
LOG_CHARS = 6000


@dataclass(frozen=True, slots=True)
class AmendmentDraft:
    amendment: Amendment
    facts: tuple[Fact, ...]


def is_known(workspace: Workspace, target: Target, text: str) -> bool:
    note = workspace.tree.note(path_of(workspace.layout, target))
    return bool(note and any(repeats(line, text) for line in unescaped(note.body).split("\n")))


async def distil(
    workspace: Workspace, ask: Asker, facts: Sequence[Fact], logs: Sequence[Note], source: str
) -> list[AmendmentDraft]:
    """A fact that the owner confirmed is drafted in their own words if the model passes it over."""
    reply = await ask(DistilBrief(tuple(_material(workspace, facts, logs))))
    numbered, paths = dict(enumerate(facts, 1)), {each.path for each in logs}

    def draft(lesson: Lesson) -> AmendmentDraft:
        own = tuple(numbered.pop(n) for n in lesson.facts if n in numbered)
        path = path_of(workspace.layout, target_of(own[0]) if own else lesson.target)
        text = one_line(printable(lesson.text))
        confirmed = own and all(each.status == "confirmed" for each in own)
        amendment = Amendment(
            id=id_for(path, text),
            path=path,
            text=text,
            source=source,
            confidence=1.0 if confirmed else lesson.confidence / 100,
            evidence=(
                *dict.fromkeys(map(transcript_of, own)),
                *(each for each in lesson.logs if each in paths),
            ),
        )
        return AmendmentDraft(amendment, own)

    drafts = [
        draft(lesson)
        for lesson in reply.lessons[:PER_RUN]
        if not is_known(workspace, lesson.target, lesson.text)
    ]
    for number, fact in list(numbered.items()):
        if fact.status == "confirmed":
            drafts.append(draft(Lesson(fact.text, target_of(fact), 100, (number,))))
    return sorted(drafts, key=lambda each: not each.facts)[:PER_RUN]


def transcript_of(fact: Fact) -> str:
    return f"{FOLDER}/said-{fact.last_seen:%Y-%m}.txt"


def transcribe(writer: Writer, fact: Fact) -> None:
    """Journals are outside the vault and staging forgets, but a cited file has to stay."""
    writer.append(transcript_of(fact), "".join(f"{it.day}  {it.quote}\n" for it in fact.evidence))


def _material(
    workspace: Workspace, facts: Sequence[Fact], logs: Sequence[Note]
) -> Iterator[Passage]:
    for target in get_args(Target):
        if target == "SOUL" and "soul" in workspace.layout.keeps:
            closed = "SOUL: here it holds their own values. Add nothing to it."
            yield Passage("identity_files", closed)
        elif note := workspace.tree.note(path_of(workspace.layout, target)):
            yield Passage("identity_files", f"{target}:\n{note.body[-FILE_CHARS:]}", note.path)
    for log in logs:
        yield Passage("daily_logs", f"{log.path}:\n{log.body[-LOG_CHARS:]}", log.path)
    # Words alone cannot tell that "I live in York" undoes "I live in Leeds".
    staged = STAGED.public(workspace)
    later = (each.text for fact in facts for each in said_since(fact, staged)[-LATER_SHOWN:])
    yield from (Passage("said_since", f"- {it}", STAGED.path) for it in dict.fromkeys(later))
    for number, fact in enumerate(facts, 1):
        quotes = " / ".join(dict.fromkeys(each.quote for each in fact.evidence))
        yield Passage(
            "facts", f"{number}. {quotes}", STAGED.path, essential=True, origins=fact.origins
        )
