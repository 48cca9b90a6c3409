"""The one search behind recall, the router's tools and the `search` command."""

import time
from contextlib import suppress
from dataclasses import dataclass

from engine.memory import semantic
from engine.workspace.text import one_line
from engine.workspace.workspace import Workspace
from vault.index import words
from vault.index.ranking import Match, RankingQuery, rank
from vault.index.refresh import Progress
from vault.index.words import passage, pieces
from vault.notes import Note

INDEX_PATIENCE = 3  # seconds
EMBEDDING_PATIENCE = 1


@dataclass(frozen=True, slots=True)
class SearchResult:
    path: str
    score: float
    snippet: str
    title: str
    private: bool  # the owner may find it, and a script must not pass it on


def matches(
    workspace: Workspace, question: RankingQuery, limit: int, *, by_meaning: bool = True
) -> list[Match]:
    """Best first, private notes included."""
    return workspace.index.using(
        lambda db: rank(
            db,
            question,
            limit,
            semantic.nearness(workspace, db, question.text) if by_meaning else None,
        )
    )


def search(workspace: Workspace, query: str, limit: int) -> list[SearchResult]:
    """For the vault's owner."""
    results = []
    for match in matches(workspace, RankingQuery(query, workspace.today()), limit):
        if note := workspace.tree.note(match.path):
            snippet, private = _snippet(note, match, query), workspace.privacy.is_private(note)
            results.append(
                SearchResult(note.path, round(match.score, 4), snippet, match.title, private)
            )
    return results


def catch_up(workspace: Workspace, *, patience: int = 1) -> bool:
    """Index what has changed, for as long as somebody can wait. False if that was not all."""
    try:
        workspace.index.refresh(_impatient(patience * INDEX_PATIENCE))
    except TimeoutError:
        return False
    return True


def embed_a_little(workspace: Workspace) -> None:
    """The newest notes. The others are found by their words until they are embedded too."""
    with suppress(TimeoutError):
        semantic.embed(workspace, _impatient(EMBEDDING_PATIENCE))


def _impatient(seconds: float) -> Progress:
    began: list[float] = []  # at the first report, since loading a model is not work done

    def progress(*_: int) -> None:
        began[1:] = [now := time.monotonic()]
        if now - began[0] > seconds:
            raise TimeoutError

    return progress


def _snippet(note: Note, match: Match, query: str) -> str:
    """From the best passage, and from the body unless the match is in the frontmatter alone."""
    cut, subjects = pieces(note.text), words.subjects(query)
    start = max(sum(map(len, cut[: match.at])), len(note.text) - len(note.body))
    # It reads on past the passage, since the match may be at its very end.
    ahead = note.text[start : start + len(passage(cut, match.at)) + words.SNIPPET_CHARS]
    found = words.snippet(ahead, subjects) or words.snippet(note.text, subjects)
    return found or one_line(ahead, words.SNIPPET_CHARS)
