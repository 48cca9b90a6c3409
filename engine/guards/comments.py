"""Keeping a note's `%%comments%%` out of any passage that was taken from it."""

from dataclasses import replace
from itertools import pairwise

from engine.guards.prompt import Passage
from vault.comments import comments_in, uncommented
from vault.index.words import WORD
from vault.tree import Tree


def without_comments(passage: Passage, tree: Tree) -> Passage:
    """A passage may be a line from inside a comment, so its words are looked up in the file."""
    if not (note := passage.source and tree.note(passage.source)):
        kept = passage.text if passage.essential else uncommented(passage.text, closed_only=True)
        return replace(passage, text=kept)
    if not (comments := comments_in(note.text)):
        return passage
    text, visible = passage.text, _runs(f"{note.path} {uncommented(note.text)}")
    hidden = set().union(*map(_runs, comments)) - visible
    for comment in comments:
        text = text.replace(comment, "")
    found = list(WORD.finditer(text))
    words = ["", *(each[0] for each in found), ""]
    # A cut may have left part of a word at either end.
    hidden |= {(it,) for it in (*words[1:2], *words[-2:-1]) if it in "".join(comments)} - visible
    pieces, start = [], 0
    for each, before, word, after in zip(found, words, words[1:], words[2:], strict=False):
        if not hidden.isdisjoint([(word,), (before, word), (word, after)]):
            pieces.append(text[start : each.start()])
            start = each.end()
    return replace(passage, text=uncommented("".join([*pieces, text[start:]])))


def _runs(text: str) -> set[tuple[str, ...]]:
    words = WORD.findall(text)
    return {*zip(words, strict=True), *pairwise(words)}
