"""The one gate. A request to a model passes `release`, and anything else that leaves, `clear`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from engine.guards.comments import without_comments
from engine.guards.corrections import Corrections
from engine.guards.entries import without_private_entries
from engine.guards.privacy import Privacy
from engine.guards.prompt import Passage, Prompt
from engine.guards.provenance import ORIGIN
from engine.guards.secrets import mask
from engine.guards.spans import Span
from engine.text import later, tr

if TYPE_CHECKING:
    from engine.guards.outbound import Scanned

Outcome = Literal["passed", "sanitized", "overridden", "held", "skipped", "blocked"]
# Keeps the trail and the user's answers, and says what becomes of a text with findings.
Desk = Callable[[str, "Scanned"], Outcome]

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
        desk: Desk = _nobody,
    ) -> None:
        """`engine.approvals.outbound.gate_of` gives one with a desk."""
        self._privacy, self._corrections = privacy, corrections
        self._keys, self._desk = tuple(keys), desk

    def release(self, prompt: Prompt) -> Prompt:
        """The prompt without its private passages and its comments, and with its secrets masked.

        Sources are read again here, so a note marked private in mid-run is withheld from then on.
        """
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
        from engine.guards.outbound import PRIVATE, described, scan

        self._privacy.inheritance.look()
        for source in (sources := list(sources)):
            passage = without_comments(Passage("", text, source), self._privacy.tree)
            text = next(without_private_entries([passage], self._privacy)).text
        found = scan(text, self._keys)
        if any(map(self._privacy.hides_file, sources)):
            found.spans.append(Span(0, len(text), PRIVATE))
        outcome = self._desk(destination, found) if found.spans else "passed"
        if outcome in _UNSENT:
            return Clearance(outcome, None, tr(_UNSENT[outcome], what=described(found.categories)))
        return Clearance(outcome, found.sanitized if outcome == "sanitized" else text)

    def masked(self, text: str) -> str:
        return mask(text, self._keys)
