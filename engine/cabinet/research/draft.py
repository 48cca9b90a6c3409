"""The wiki draft: written by code, kept as the run's note, and put up for approval."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from urllib.parse import quote

from engine.agents.cabinet import Cabinet
from engine.cabinet.kinds import ANGLES, CITATIONS, COUNTER
from engine.cabinet.research import plan
from engine.cabinet.research.dossier import ResearchDossier
from engine.cabinet.research.evidence import FoundFact, cut
from engine.memory.pages.wiki.entries import TITLE_CHARS, EntryDraft, edits_for
from engine.rules.approvals.drafts import redact
from engine.rules.approvals.edits import CreateNote
from engine.rules.approvals.queue import Approvals
from engine.workspace.text import one_line, paragraphs, series, term, tr
from vault import frontmatter
from vault.layouts.base import JOURNAL, TO_PROCESS
from vault.markdown import bullets, callout, literal, slug

# With the limits on the thesis and the facts, these keep a draft within 1,200 words.
MECHANISM_WORDS = 160
ORIGIN_WORDS = 110
QUESTION_WORDS = 25
QUESTIONS = 3
TAGS = 3


def hand_in(cabinet: Cabinet, dossier: ResearchDossier) -> None:
    workspace, run = cabinet.workspace, cabinet.recorder.run
    now, method = workspace.now(), list(_method(dossier, searched=plan.can_search(workspace)))
    draft = _draft(dossier, method, now.date())
    title = tr("Research: {topic}", topic=one_line(redact(dossier.request.text), 60))
    rating = tr("Confidence: {bucket}", bucket=term(draft.confidence))

    edits = edits_for(workspace, draft, now, why=title)
    entry = edits[0]
    assert isinstance(entry, CreateNote)
    is_waiting = Approvals(workspace).propose(
        tr("Wiki entry: {title}", title=draft.title),
        edits,
        source=plan.ROLE,
        why=" ".join(method),
        key=f"research {run.id}",
        deferral=[
            CreateNote(
                f"{workspace.tree.own(TO_PROCESS)}/{now.date()}-{slug(draft.title)}.md", entry.text
            )
        ],
    )

    steps = run.finished(ANGLES, COUNTER, CITATIONS)
    day = workspace.moment(run.start.at).date()
    note = paragraphs(
        frontmatter.dump({"title": title, "date": day, "type": "research", "run": run.id}),
        f"# {literal(draft.title)}",
        f"**{rating}**",
        redact(draft.body),
        *(f"## {step.label(workspace.theme)}\n\n{redact(step.text)}" for step in steps),
    )
    summary = paragraphs(
        f"**{literal(draft.title)}**",
        literal(dossier.thesis),
        bullets([rating, *method]),
        tr("The draft waits in approvals: accept it, decline it, or defer it to the inbox.")
        if is_waiting
        else tr("You have already answered an earlier draft, so this one is only in the note."),
    )
    cabinet.file(
        f"{JOURNAL}/{day}-research-{slug(redact(dossier.request.text))}.md",
        f"{note}\n",
        label=title,
        summary=summary,
        rating=rating,
        role=plan.ROLE,
    )


def _draft(dossier: ResearchDossier, method: Sequence[str], today: date) -> EntryDraft:
    synthesis, request = dossier.synthesis, dossier.request
    sources = [*dict.fromkeys(it.url for it in dossier.quoted if dossier.is_verified(it))]

    def line(fact: FoundFact) -> str:
        cited = f" ({sources.index(fact.url) + 1})" if dossier.is_verified(fact) else ""
        return f"{literal(fact.claim)}{cited} ^[{dossier.tag(fact)}]"

    def inferred(text: str) -> str:
        """In the wiki, what has no tag counts as extracted."""
        return text and f"{literal(text)} ^[inferred]"

    questions = (cut(each, QUESTION_WORDS) for each in synthesis.open_questions[:QUESTIONS])
    parts = {
        "Key facts": bullets(map(line, dossier.key_facts)),
        "Mechanism / How it works": inferred(cut(synthesis.mechanism, MECHANISM_WORDS)),
        "Origin & evolution": inferred(cut(synthesis.origin, ORIGIN_WORDS)),
        "Counterpoints": bullets(map(line, dossier.counterpoints)) or tr("None was put forward."),
        "Open questions": bullets(map(literal, filter(None, questions))),
        tr("How this was researched"): bullets(method),
        "Sources": "\n".join(f"{n}. {_autolink(url)}" for n, url in enumerate(sources, 1)),
    }
    title = cut(synthesis.title, TITLE_CHARS) or dossier.thesis
    return EntryDraft(
        title=one_line(redact(title), TITLE_CHARS),
        domain=redact(synthesis.domain).strip() or "research",
        confidence=dossier.confidence,
        body=paragraphs(
            callout("summary", "TL;DR", inferred(dossier.thesis)),
            *(f"## {heading}\n\n{text}" for heading, text in parts.items() if text),
        ),
        sources=tuple(sources),
        tags=tuple(map(redact, synthesis.tags[:TAGS])),
        fields={
            "research_run": {
                "agents": len(dossier.findings),
                "depth": "deep" if request.deep else "normal",
                "thesis": one_line(redact(dossier.thesis)),
                "date": today,
            }
        },
    )


def _method(dossier: ResearchDossier, *, searched: bool) -> Iterator[str]:
    """What was done and what was not, which is also the reasoning behind the confidence."""
    request, angles = dossier.request, plan.angles_of(dossier.request)
    studies = filter(None, [*dossier.findings.values(), dossier.counter])
    read = {url for found in studies for url in found.read}
    if read:
        yield tr("Web pages read: {n}.", n=len(read))
    elif searched:
        yield tr("No page could be read, so this comes from the model's memory.")
    else:
        yield plan.unsearched()
    yield tr("{n} of {of} angles agree.", n=dossier.agreeing, of=len(angles))
    if failed := [name for angle, name in angles.items() if angle not in dossier.findings]:
        yield tr("Angles that failed: {names}.", names=series(failed))

    if dossier.is_opposed:
        yield tr("The counter-search found opposition, which lowered the confidence.")
    elif dossier.counter:
        yield tr("The counter-search found no substantial opposition.")
    elif not request.bias_check:
        yield tr("The counter-search was skipped.")
    elif dossier.is_one_sided:
        yield tr("The counter-search failed, so opposing evidence may be missing.")

    if not request.citations:
        yield tr("The citation check was skipped, so nothing is tagged as extracted.")
    elif dossier.verified is None:
        yield tr("The citation check failed, so nothing is tagged as extracted.")
    elif not dossier.quoted:
        yield tr("No fact quotes a page, so nothing is tagged as extracted.")
    else:
        held, of = len(dossier.verified), len(dossier.quoted)
        yield tr("{n} of {of} citations held, and any others are inferred.", n=held, of=of)
    if dossier.is_unreliable:
        yield tr("The failed citations lowered the confidence.")


def _autolink(url: str) -> str:
    # Two percent signs would open a comment in Obsidian.
    return f"<{quote(re.sub('%(?=%)', '%25', url), safe='%/:?&=+,;@()')}>"
