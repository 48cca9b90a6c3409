"""How alike short texts are."""

import math
from collections.abc import Sequence

from engine.memory import semantic
from engine.workspace.workspace import Workspace
from vault.index.words import tokens


def likeness(
    workspace: Workspace, these: Sequence[str], those: Sequence[str], *, by_meaning: bool = True
) -> list[list[float]]:
    """A row for each of `these` and a column for each of `those`, from 0 to 1.

    It is the cosine of their vectors if there is a model, and otherwise of their words.
    """
    if by_meaning and these and those and (model := semantic.embedder(workspace)):
        vectors = {text: model(text) * bool(text.strip()) for text in {*these, *those}}
        return [
            [min(1, max(0, float(vectors[this] @ vectors[that]))) for that in those]
            for this in these
        ]
    columns = [set(tokens(text)) for text in those]
    rows = (set(tokens(text)) for text in these)
    return [[_cosine(row, column) for column in columns] for row in rows]


def _cosine(these: set[str], those: set[str]) -> float:
    return len(these & those) / (math.sqrt(len(these) * len(those)) or 1)
