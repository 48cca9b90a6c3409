"""Golden queries: what recall must go on answering, whatever is amended."""

import random
import re
import shutil
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean, quantiles
from tempfile import TemporaryDirectory

from engine.memory.facts.amendments.gate import DeniedError
from engine.memory.recall import recall
from engine.workspace.errors import EXPLAINED, UserError
from engine.workspace.folders import made_private
from engine.workspace.text import counted, one_line, tr
from engine.workspace.workspace import Workspace
from vault.amending import ARCHIVE
from vault.links import folded
from vault.own_folder import META
from vault.tree import Tree, is_note

# Not a note, or it would itself be recalled as the best answer to each of them.
GOLDEN = f"{META}/golden-queries.txt"
MAX_PINNED = 100
MAX_ASKED = 20
QUERY_CHARS = 300

_BULLET = re.compile(r"^(?:[-*+]|\d+[.)]) ")
_PINNED = re.compile(
    r"(?P<query>[^\[]+?)[\s:：>→=-]*\[\[(?P<note>[^\]|#]+)[^\]]*\]\]\s*(?P<least>[01]?[.,]\d+|[01])?"
)


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    note: str = ""  # for a pinned one, the note that must stay on top
    least: float = 0


def queries(workspace: Workspace, asked: Sequence[str]) -> list[Query]:
    """Those that the owner pinned, and the latest of their own messages."""
    recent = list(dict.fromkeys(one_line(text, QUERY_CHARS) for text in reversed(asked)))
    return [*_pinned(workspace), *map(Query, recent[:MAX_ASKED])]


def _pinned(workspace: Workspace) -> list[Query]:
    if not (note := workspace.tree.note(GOLDEN)):
        return []
    hint = tr("Write each as `your question [[the note]]`, and at most {n}.", n=MAX_PINNED)
    if note.problem:
        raise UserError(f"{GOLDEN}: {note.problem}.", hint=hint)
    pinned: list[Query] = []
    for number, line in enumerate(map(one_line, note.text.split("\n")), 1):
        if not line or line.startswith("#"):
            continue
        found = len(line) <= 2 * QUERY_CHARS and _PINNED.fullmatch(_BULLET.sub("", line))
        if not found or len(pinned) == MAX_PINNED:
            said = tr("Line {line} of {path} is not a golden query.", line=number, path=GOLDEN)
            raise UserError(said, hint=hint)
        least = float((found["least"] or "0").replace(",", "."))
        pinned.append(Query(found["query"], found["note"].strip(), least))
    return pinned


HIT = 0.5  # a weaker top note answers too little of its query for anyone to miss it
MAX_HIT_RATE_DROP = 0.05
MAX_MEAN_DROP = 0.03
MAX_LOST = 1
SOFT_DROP = 0.15
SOFT_DELAY = 0.2  # seconds, at the 90th percentile
RESAMPLES = 1000
ROUNDING = 6  # digits, so that a drop of exactly a limit is not over it


@dataclass(frozen=True, slots=True)
class Answer:
    paths: tuple[str, ...] = ()  # best first
    score: float = 0  # of the best
    seconds: float = 0
    failed: bool = False


def check(
    workspace: Workspace, queries: Sequence[Query], path: str, files: Mapping[str, bytes]
) -> str:
    """What it passed with. `files` are as the amendment to `path` would leave them."""
    if not queries:
        return tr("There are no golden queries, so recall was not replayed.")
    with _copy_of(workspace) as copy:
        before = _answers(copy, queries)
        for name, data in files.items():
            copy.tree.locate(name).parent.mkdir(parents=True, exist_ok=True)
            copy.tree.locate(name).write_bytes(data)
        return compare(queries, before, _answers(copy, queries), path)


def compare(
    queries: Sequence[Query], before: Sequence[Answer], after: Sequence[Answer], path: str
) -> str:
    """A query's hit is the note that was on top, and it is lost once that is not recalled."""
    pairs = list(zip(before, after, strict=True))
    if any(new.failed and not old.failed for old, new in pairs):
        raise DeniedError(tr("With it, a golden query fails."))
    for query, (old, new) in zip(queries, pairs, strict=True):
        if query.note and _holds(query, old) and not _holds(query, new):
            raise DeniedError(
                tr("With it, a pinned query loses {note} or its score.", note=query.note)
            )
    # What was pruned and is recalled from the archive has not been lost.
    lost = sum(
        old.paths[0] not in new.paths
        and not (
            old.paths[0] == path
            and any(it.endswith(ARCHIVE.removeprefix(META)) for it in new.paths)
        )
        for old, new in pairs
        if old.score >= HIT
    )
    shifts = [new.score - old.score for old, new in pairs]
    low, high = _interval(shifts)
    said = tr(
        "Replay of {queries}: {lost} lost, top score {mean:+.2f} (95%: {low:+.2f} to {high:+.2f}).",
        queries=counted(len(queries), "golden query", "golden queries"),
        lost=lost,
        mean=fmean(shifts),
        low=low,
        high=high,
    )
    worse = round(-fmean(shifts), ROUNDING) > MAX_MEAN_DROP
    if worse or lost > MAX_LOST or lost / len(queries) > MAX_HIT_RATE_DROP:
        raise DeniedError(said)
    return " ".join([said, *_warnings(queries, before, after, shifts)])


def _warnings(
    queries: Sequence[Query], before: Sequence[Answer], after: Sequence[Answer], shifts: list[float]
) -> Iterator[str]:
    if round(-min(shifts), ROUNDING) > SOFT_DROP:
        yield tr("One query scores {drop:.2f} lower.", drop=-min(shifts))
    if (delay := _slow(after) - _slow(before)) > SOFT_DELAY:
        yield tr("Recall takes {n} ms longer.", n=round(delay * 1000))
    for query, old in zip(queries, before, strict=True):
        if query.note and not _holds(query, old):
            yield tr("The pin on {note} fails already, and guards nothing.", note=query.note)


def _holds(query: Query, answer: Answer) -> bool:
    top = f"/{folded(answer.paths[0])}".removesuffix(".md") if answer.paths else ""
    named = f"/{folded(query.note)}".removesuffix(".md")
    return top.endswith(named) and answer.score >= query.least


def _interval(shifts: Sequence[float]) -> tuple[float, float]:
    draw = random.Random(0).choices
    cuts = quantiles((fmean(draw(shifts, k=len(shifts))) for _ in range(RESAMPLES)), n=40)
    return cuts[0], cuts[-1]


def _slow(answers: Sequence[Answer]) -> float:
    return sorted(each.seconds for each in answers)[len(answers) * 9 // 10]


def _answers(copy: Workspace, queries: Sequence[Query]) -> list[Answer]:
    copy.index.refresh()
    answers = []
    for query in queries:
        began = time.monotonic()
        try:
            # Vectors come a few at a time, which would make the two versions differ by themselves.
            found = recall(copy, query.text, catch_up=False, by_meaning=False)
        except EXPLAINED:
            answers.append(Answer(failed=True))
        else:
            top = found[0].score if found else 0
            answers.append(Answer(tuple(it.path for it in found), top, time.monotonic() - began))
    return answers


@contextmanager
def _copy_of(workspace: Workspace) -> Iterator[Workspace]:
    tree = workspace.tree
    with TemporaryDirectory(prefix="replay-", dir=made_private(workspace.cache)) as name:
        (root := Path(name, "vault")).mkdir()
        for path, entry in tree.walk("", lambda *_: None):
            if is_note(path) and entry.is_file() and tree.holds(entry):
                (root / path).parent.mkdir(parents=True, exist_ok=True)
                with suppress(FileNotFoundError, PermissionError):  # nor can recall read it
                    shutil.copy2(entry, root / path)  # with its time, so it is indexed only once
                    (root / path).chmod(0o600)
        yield replace(
            workspace, tree=Tree(root), state=Path(name, "state"), cache=Path(name, "cache")
        )
