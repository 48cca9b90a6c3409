"""The one search behind recall, the router's tools and the `search` command."""

import sqlite3
from contextlib import suppress
from dataclasses import dataclass, replace

from engine.memory import semantic
from engine.workspace import searching
from engine.workspace.searching import impatient
from engine.workspace.text import one_line
from engine.workspace.workspace import Workspace
from vault.index import words
from vault.index.ranking import Match, RankingQuery, listed, rank
from vault.index.words import passage, pieces
from vault.notes import Note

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
    index, filters = workspace.index, searching.filters_in(workspace, question.text)
    question = replace(question, text=filters.words, is_minor=index.is_minor)

    def ranked(db: sqlite3.Connection) -> list[Match]:
        if filters and not words.terms(filters.words):
            return listed(db, replace(question, among=filters.ids(db)), limit)
        nearness = semantic.nearness(workspace, db, question.text) if by_meaning else None
        return rank(db, replace(question, among=filters.ids(db)), limit, nearness)

    return index.using(ranked)


def search(workspace: Workspace, query: str, limit: int) -> list[SearchResult]:
    """For the vault's owner."""
    results, asked = [], searching.filters_in(workspace, query, strict=True).words
    for match in matches(workspace, RankingQuery(query, workspace.today()), limit):
        if note := workspace.tree.note(match.path):
            snippet, private = _snippet(note, match, asked), workspace.privacy.is_private(note)
            results.append(
                SearchResult(note.path, round(match.score, 4), snippet, match.title, private)
            )
    return results


def embed_a_little(workspace: Workspace) -> None:
    """The newest notes. The others are found by their words until they are embedded too."""
    with suppress(TimeoutError):
        semantic.embed(workspace, impatient(EMBEDDING_PATIENCE))


def _snippet(note: Note, match: Match, query: str) -> str:
    """From the best passage, and from the body unless the match is in the frontmatter alone."""
    cut, subjects = pieces(note.text), words.subjects(query)
    start = max(sum(map(len, cut[: match.at])), len(note.text) - len(note.body))
    # It reads on past the passage, since the match may be at its very end.
    ahead = note.text[start : start + len(passage(cut, match.at)) + words.SNIPPET_CHARS]
    found = words.snippet(ahead, subjects) or words.snippet(note.text, subjects)
    return found or one_line(ahead, words.SNIPPET_CHARS)
