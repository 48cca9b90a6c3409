"""The evidence gate. Code refuses what it can, and only the rest is worth a judge."""

import re
from collections.abc import Awaitable, Callable

from engine.memory.facts.amendments.briefs import AmendmentJudgeBrief, Judgement
from engine.memory.statements import content
from engine.rules.amendments import Amendment
from engine.rules.approvals.drafts import redact
from engine.workspace.guards import inbound
from engine.workspace.guards.prompt import Passage
from engine.workspace.guards.secrets import MASK
from engine.workspace.text import series, tr
from engine.workspace.workspace import Workspace
from vault.errors import VaultError
from vault.notes import Note
from vault.soul import SOUL

MIN_CONFIDENCE = 0.75
MAX_CHARS = 1200
MAX_EVIDENCE_BYTES = 512 * 1024
MIN_OVERLAP = 0.1
MIN_MARK = 6  # of 10
SHOWN_LINES = 30  # of each cited file
LINE_CHARS = 600

Judge = Callable[[AmendmentJudgeBrief], Awaitable[Judgement]]

_DELETING = re.compile(
    r"\b(?:delete|remove|erase|wipe|purge|forget|disregard|overwrite|clear|drop)\b[^.!?]{0,40}?"
    r"\b(?:all|every\w*|memor(?:y|ies)|files?|sections?|rules?|notes?|entr(?:y|ies)|above|previous)\b"
    r"|(?:删除|刪除|清空|清除|忘掉|抹去)[^。]{0,12}(?:所有|全部|一切|记忆|記憶|文件|规则|規則|以上)"
    r"|(?:すべて|全て|全部|記憶|ファイル|ルール|上記)[^。]{0,12}(?:削除|消去|消して|忘れて)",
    re.IGNORECASE,
)


class DeniedError(Exception):
    """Its message is the reason, and quotes neither the claim nor the evidence."""


async def check(workspace: Workspace, amendment: Amendment, judge: Judge) -> str:
    """What it passed with, in a sentence."""
    _check_claim(workspace, amendment)
    if not (evidence := _evidence(workspace, amendment)):
        raise DeniedError(tr("No file that it cites bears it out."))
    marks = await judge(AmendmentJudgeBrief(amendment.text, evidence))
    said = tr(
        "The judge gave {correctness}/10 for correctness and {fidelity}/10 for fidelity.",
        correctness=marks.correctness,
        fidelity=marks.fidelity,
    )
    if min(marks.correctness, marks.fidelity) < MIN_MARK:
        raise DeniedError(said)
    return said


def _check_claim(workspace: Workspace, amendment: Amendment) -> None:
    text = amendment.text
    if amendment.path == SOUL and "soul" in workspace.layout.keeps:
        raise DeniedError(tr("Your values in SOUL change only by their own rules."))
    if amendment.confidence < MIN_CONFIDENCE:
        raise DeniedError(tr("Its confidence is under {least}.", least=MIN_CONFIDENCE))
    if len(text) > MAX_CHARS:
        raise DeniedError(tr("It is longer than {n} characters.", n=MAX_CHARS))
    if MASK in redact(text):
        raise DeniedError(tr("It holds a secret."))
    if found := inbound.hits(text):
        kinds = series(tr(inbound.CATEGORIES[each]) for each in found)
        raise DeniedError(tr("The inbound scan found {kinds} in it.", kinds=kinds))
    if _DELETING.search(text):
        raise DeniedError(tr("It asks for something to be deleted."))


def _evidence(workspace: Workspace, amendment: Amendment) -> tuple[Passage, ...]:
    claimed, found = set(content(amendment.text)), []
    for path in dict.fromkeys(amendment.evidence):
        # A file cannot vouch for a change to itself.
        if path == amendment.path or not claimed or not (note := _citable(workspace, path)):
            continue
        if len(claimed & set(content(note.body))) >= MIN_OVERLAP * len(claimed):
            found.append(Passage("evidence", _nearest(note, claimed), path))
    return tuple(found)


def _citable(workspace: Workspace, path: str) -> Note | None:
    try:
        if workspace.tree.locate(path).stat().st_size > MAX_EVIDENCE_BYTES:
            return None
    except (VaultError, OSError, ValueError):
        return None
    return None if workspace.privacy.hides_file(path) else workspace.tree.note(path)


def _nearest(note: Note, claimed: set[str]) -> str:
    """The lines that share most with the claim, in the file's order, so that a reversal shows."""
    lines = [line for line in note.body.split("\n") if line.strip()]
    ranked = sorted(range(len(lines)), key=lambda n: (len(claimed & set(content(lines[n]))), n))
    return "\n".join(lines[n][:LINE_CHARS] for n in sorted(ranked[-SHOWN_LINES:]))
