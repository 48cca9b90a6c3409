"""The end of a debate: each persona's vote, a tally that code counts, and the note."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import msgspec

from engine.agents.brief import Passages
from engine.agents.cabinet import Cabinet
from engine.agents.providers.tools import Tool
from engine.agents.providers.transport import UnusableError
from engine.convoys.agents.briefs import Ballot, BallotBrief, Mind, Outcome, OutcomeBrief, Vote
from engine.convoys.kinds import PromptTask, TaskResult
from engine.rules.approvals.drafts import new_note
from engine.runs.events import StepFinished
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import paragraphs, term, tr
from vault.markdown import bullets, contained, literal, table

_AT_THE_END = re.compile(r"(?m)^(\{.*\})\s*(?:```\s*)?\Z")


async def cast(cabinet: Cabinet, step: str, brief: BallotBrief, tools: Sequence[Tool]) -> None:
    """A reply that holds no vote abstains. A model that gave no reply fails the task."""
    try:
        await cabinet.ask(step, brief, tools=tools)
    except UnusableError as error:
        blank = Ballot(str(error), _unread(), "", "abstain", 0)
        text, reply = brief.markdown(blank), msgspec.to_builtins(blank)
        cabinet.recorder.emit(StepFinished(step=step, headline=_unread(), text=text, reply=reply))


def vote_in(result: str) -> Vote:
    found = _AT_THE_END.search(result)
    try:
        return msgspec.json.decode(found[1] if found else "", type=Vote)
    except (msgspec.DecodeError, RecursionError):
        return Vote(vote="abstain", rationale=_unread())


def votes_in(findings: Iterable[TaskResult]) -> dict[str, Vote]:
    return {each.agent: vote_in(each.result) for each in findings if each.part == "vote"}


def verdict(votes: Mapping[str, Vote]) -> str:
    counts = Counter(each.vote for each in votes.values())
    ayes, noes = counts["for"], counts["against"]
    result = tr("Carried") if ayes > noes else tr("Rejected") if noes > ayes else tr("Undecided")
    return tr(
        "{result}: {ayes} for, {noes} against, {n} abstaining.",
        result=result,
        ayes=ayes,
        noes=noes,
        n=counts["abstain"],
    )


async def conclude(cabinet: Cabinet, step: str, errand: PromptTask, material: Passages) -> None:
    ballots = [each for each in errand.findings if each.part == "vote"]
    votes = votes_in(ballots)
    tally = paragraphs(f"**{verdict(votes)}**", _table(votes))
    brief = OutcomeBrief(Mind(), (Passage("tally", tally, essential=True), *material))
    outcome = await cabinet.ask(step, brief)
    summary = paragraphs(tally, contained(outcome.report), *_sections(outcome))
    body = paragraphs(summary, f"## {tr('Final positions')}", *map(_position, ballots))
    title = tr("Debate: {question}", question=errand.goal.partition("\n")[0])
    note = new_note(cabinet.workspace, title, body)
    cabinet.file(note.path, note.text, label=title, summary=summary)


def _table(votes: Mapping[str, Vote]) -> str:
    header = (tr("Persona"), tr("Vote"), tr("Confidence"), tr("Reason"), tr("Blocking issue"))
    rows = (
        (who, term(it.vote), f"{it.confidence:.0%}", it.rationale, it.blocking_issue)
        for who, it in votes.items()
    )
    return table(header, rows)


def _sections(outcome: Outcome) -> list[str]:
    parts = {
        tr("Decisions"): outcome.decisions,
        tr("Bets accepted"): outcome.accepted_bets,
        tr("Bets rejected"): outcome.rejected_bets,
        tr("Your actions"): outcome.owner_actions,
        tr("Open questions"): outcome.open_questions,
        tr("The strongest objection"): tuple(filter(None, [outcome.strongest_objection])),
    }
    return [f"## {name}\n\n{bullets(map(literal, it))}" for name, it in parts.items() if it]


def _position(ballot: TaskResult) -> str:
    words = _AT_THE_END.sub("", ballot.result).rstrip().removesuffix("```")
    return paragraphs(f"### {literal(ballot.agent)}", contained(words))


def _unread() -> str:
    return tr("No vote could be read in the reply.")
