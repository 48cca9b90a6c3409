"""Each reply as a headline and as Markdown, the same for the console and for the note."""

from collections.abc import Iterable

from engine.agents.reply import Reply
from engine.cabinet.deliberation import replies
from engine.cabinet.deliberation.catalogue import PORTFOLIOS
from engine.cabinet.deliberation.checking import mark
from engine.cabinet.deliberation.scoring import ceiling
from engine.runs.stages import DOMAINS
from engine.workspace.guards.prompt import MONEY
from engine.workspace.text import counted, later, one_line, paragraphs, series, term, tr
from vault.markdown import bullets, citation, contained, literal

LEVELS = {
    "must": later("Must address"),
    "should": later("Needs attention"),
    "could": later("Room for improvement"),
    "strength": later("In favour"),
}
LIGHTS = {"must": "🔴", "should": "🟡", "could": "🔵", "strength": "🟢"}

_ROUTES = {
    "answer": later("Answer: {reason}"),
    "express": later("Express: {reason}"),
    "deliberate": later("Full deliberation: {reason}"),
}


def headline(reply: Reply) -> str:
    match reply:
        case replies.Triage():
            line = tr(_ROUTES[reply.route], reason=reply.reason)
        case replies.Framing():
            line = tr("{label}: {value}", label=reply.subject, value=reply.need)
        case replies.Plan():
            line = tr("Plan: {names}", names=series(each.name for each in reply.dimensions))
        case replies.Review(verdict="veto"):
            line = tr("Veto: {problem}", problem=reply.grounds.problem)
        case replies.Review() if reply.conditions:
            conditions = counted(len(reply.conditions), "condition")
            line = tr("Approved, with {conditions}.", conditions=conditions)
        case replies.Review():
            line = tr("Approved.")
        case replies.Weighing():
            line = " · ".join(f"{letter} {it.score}" for letter, it in _lettered(reply))
        case replies.DomainReport() | replies.Opinion() | replies.Advice():
            line = reply.headline or reply.report
        case replies.FinalReview():
            line = reply.conclusion
        case replies.Ruling():
            line = reply.recommendation
        case replies.Audit():
            line = reply.improvement
        case _:
            line = getattr(reply, "report", "")
    return line


def markdown(reply: Reply, role: str) -> str:
    report = contained(getattr(reply, "report", ""))
    reasoning = _labelled(tr("Reasoning"), getattr(reply, "reasoning", ""))
    return paragraphs(report, *_details(reply), reasoning, *_notices(reply, role))


def _details(reply: Reply) -> Iterable[str]:
    match reply:
        case replies.Framing():
            yield literal(reply.background)
            yield _labelled(tr("The need behind it"), reply.need)
        case replies.Plan():
            yield bullets(
                f"**{literal(each.name)}** ({term(each.domain)}, {term(each.part)}): "
                f"{literal(each.task)} *{tr('Test:')}* {literal(each.criterion)}"
                for each in reply.dimensions
            )
        case replies.Review():
            yield from _review(reply)
        case replies.DomainReport():
            yield bullets(
                f"{LIGHTS[each.kind]} {_labelled(tr(LEVELS[each.kind]), each.text)} {cited(each)}"
                for each in reply.findings
            )
            yield _list(tr("Looked for and not found"), reply.missing)
            yield _list(
                tr("Actions"), (f"{each.action} ({each.deadline})" for each in reply.actions)
            )
        case replies.Rescore():
            yield _labelled(tr("What moved it"), reply.moved_by)
        case replies.Weighing():
            yield _facts(*((f"{name} {it.score}/10", it.why) for name, it in _lettered(reply)))
            yield _list(tr("Looked for and not found"), reply.missing)
        case replies.FinalReview():
            yield _labelled(tr("Conclusion"), reply.conclusion)
            yield _labelled(tr("What would change the answer"), reply.would_change)
            yield _list(tr("Actions"), (f"{it.action} ({it.deadline})" for it in reply.actions))
        case replies.Ruling():
            yield _facts(
                (tr("They agree"), reply.agreement),
                (tr("They differ"), reply.disagreement),
                (tr("Best point for"), reply.best_point_for),
                (tr("Best point against"), reply.best_point_against),
                (tr("Recommendation"), reply.recommendation),
            )
        case replies.Audit():
            yield _labelled(tr("Next time"), reply.improvement)
        case replies.Advice():
            yield _list(
                tr("Your values"), (f"{it.value}: {term(it.effect)}" for it in reply.values)
            )
            yield _list(tr("Patterns"), reply.patterns)


def _review(review: replies.Review) -> Iterable[str]:
    yield _facts(
        (tr("In ten minutes"), review.regret.ten_minutes),
        (tr("In ten months"), review.regret.ten_months),
        (tr("In ten years"), review.regret.ten_years),
    )
    yield _list(tr("Likeliest failures"), review.failure_points)
    yield _labelled(tr("Verdict"), term(review.verdict))
    yield _list(tr("Conditions"), review.conditions)
    if review.verdict == "veto" and (why := review.objection):
        yield _facts(
            (tr("Fails on"), why.dimension),
            (tr("Problem"), why.problem),
            (tr("Revise"), why.direction),
            (tr("Missing"), why.missing),
        )


def _notices(reply: Reply, role: str) -> Iterable[str]:
    if role in DOMAINS:
        scored = reply.marks if isinstance(reply, replies.Weighing) else (reply,)
        for each in scored:
            if isinstance(each, replies.DomainReport | replies.Rescore | replies.Mark):
                most, why = ceiling(role, each)
                if each.given:
                    words = tr(
                        "Lowered from {given} to {n}, because {why}.",
                        given=each.given,
                        n=most,
                        why=why,
                    )
                    yield f"*{words}*"
                elif each.too_little_known:
                    yield f"*{tr('Too little is known for this score to be more than a guess.')}*"
        if disclaimer := PORTFOLIOS[role].disclaimer:
            yield f"*{tr(disclaimer)}*"


def cited(finding: replies.Finding, limit: int | None = None) -> str:
    """Its quotation, and where that stands."""
    if not finding.quote:
        return ""
    quote = f"“{literal(one_line(finding.quote, limit))}”"
    if finding.check == "misquoted":
        return quote + mark()
    if finding.note == MONEY:
        return f"{quote} {tr('(your budget)')}"
    return f"{quote} {citation(finding.note) if finding.note else tr('(your words)')}"


def _lettered(reply: replies.Weighing) -> Iterable[tuple[str, replies.Mark]]:
    return zip("ABC", reply.marks, strict=False)


def _labelled(label: str, text: str) -> str:
    return labelled(label, literal(text)) if text.strip() else ""


def labelled(label: str, markdown: str) -> str:
    # The space stays in every language: without it, Markdown does not close the bold.
    return f"**{tr('{label}:', label=label)}** {markdown}"


def _facts(*pairs: tuple[str, str]) -> str:
    return bullets(filter(None, (_labelled(label, text) for label, text in pairs)))


def _list(label: str, items: Iterable[str]) -> str:
    listed = bullets(map(literal, items))
    return f"**{label}**\n\n{listed}" if listed else ""
