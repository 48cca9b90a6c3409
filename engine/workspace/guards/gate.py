"""Keeping a note's `%%comments%%` out of any passage that was taken from it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Literal

from engine.workspace.guards.corrections import Corrections
from engine.workspace.guards.entries import without_private_entries
from engine.workspace.guards.privacy import Privacy
from engine.workspace.guards.prompt import Passage, Prompt
from engine.workspace.guards.provenance import ORIGIN
from engine.workspace.guards.secrets import mask
from engine.workspace.guards.spans import Span
from engine.workspace.text import later, tr
from vault.comments import comments_in, uncommented
from vault.index.words import WORD
from vault.tree import Tree

if TYPE_CHECKING:
    from engine.workspace.guards.outbound import Scanned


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


Outcome = Literal["passed", "sanitized", "overridden", "held", "skipped", "blocked"]
# Keeps the trail and the user's answers, and says what becomes of a text with findings.
Decider = Callable[[str, "Scanned"], Outcome]

_UNSENT = {
    "held": later("waiting for your approval, as it holds {what}"),
    "skipped": later("you chose to skip it, as it holds {what}"),
    "blocked": later("blocked, as it holds {what}"),
}


@dataclass(frozen=True, slots=True)
class Clearance:
    outcome: Outcome
    text: str | None  # what to send. None if nothing may be
    reason: str = ""  # why not, for the user. It quotes nothing


def _nobody(_: str, found: "Scanned") -> Outcome:
    return "blocked" if found.verdict == "block" else "held"


class Gate:
    def __init__(
        self,
        privacy: Privacy,
        corrections: Corrections,
        keys: Iterable[str] = (),
        decide: Decider = _nobody,
    ) -> None:
        """`engine.rules.approvals.outbound.gate_of` gives one that can ask the user."""
        self._privacy, self._corrections = privacy, corrections
        self._keys, self._decide = tuple(keys), decide

    def release(self, prompt: Prompt) -> Prompt:
        """The prompt without its private passages and its comments, and with its secrets masked.

        Sources are read again here, so a note marked private in mid-run is withheld from then on.
        """
        with self._privacy.inheritance.one_look():
            return self._released(prompt)

    def _released(self, prompt: Prompt) -> Prompt:
        privacy = self._privacy
        privacy.inheritance.look(now=True)
        sources = {passage.source for passage in prompt.passages if passage.source}
        hidden = set(filter(privacy.hides_file, sources))
        public = (
            without_comments(passage, privacy.tree)
            for passage in prompt.passages
            if passage.source not in hidden
            and not privacy.bars(privacy.inheritance.marks(passage.origins))
        )
        entries = without_private_entries(public, privacy)
        passages = tuple(
            replace(passage, text=self.masked(passage.text))
            for passage in self._corrections.applied(entries, privacy.hides_file)
            if passage.text.strip()
        )
        return replace(prompt, passages=passages, task=self.masked(prompt.task))

    def record(self, sent: Sequence[Passage]) -> None:
        """Whatever the work that is under way goes on to write inherits from all of these."""
        if name := ORIGIN.get():
            notes = {passage.source for passage in sent if passage.source}
            self._privacy.inherit(name, notes, (it for each in sent for it in each.origins))

    def clear(self, destination: str, text: str, *, sources: Iterable[str] = ()) -> Clearance:
        """What may be sent of `text`, which draws on the notes `sources`.

        A held text waits in the approvals queue. Ask again with the same destination and text, and
        the user's answer applies. This may wait for a lock, and if it raises nothing may be sent.
        """
        from engine.workspace.guards.outbound import PRIVATE, described, scan

        self._privacy.inheritance.look()
        for source in (sources := list(sources)):
            passage = without_comments(Passage("", text, source), self._privacy.tree)
            text = next(without_private_entries([passage], self._privacy)).text
        found = scan(text, self._keys)
        if any(map(self._privacy.hides_file, sources)):
            found.spans.append(Span(0, len(text), PRIVATE))
        outcome = self._decide(destination, found) if found.spans else "passed"
        if outcome in _UNSENT:
            return Clearance(outcome, None, tr(_UNSENT[outcome], what=described(found.categories)))
        return Clearance(outcome, found.sanitized if outcome == "sanitized" else text)

    def masked(self, text: str) -> str:
        return mask(text, self._keys)
