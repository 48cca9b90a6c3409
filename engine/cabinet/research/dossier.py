"""All that was found, and the rules that turn it into tags and a confidence."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

from engine.cabinet.kinds import Research
from engine.cabinet.research.evidence import Findings, FoundFact, cut
from engine.cabinet.research.replies import Synthesis
from engine.memory.pages.wiki.entries import Confidence
from vault.fields import as_word

THESIS_WORDS = 80
KEY_FACTS = 10
COUNTERPOINTS = 5
ENOUGH_COUNTERPOINTS = 2
CONSENSUS = 4  # angles
UNRELIABLE = 0.3  # of the quoted facts, when they fail the check

_BUCKETS: tuple[Confidence, ...] = get_args(Confidence)


@dataclass
class ResearchDossier:
    request: Research
    findings: Mapping[str, Findings]
    facts: Sequence[FoundFact]  # in the order that the synthesis numbers them
    synthesis: Synthesis
    counter: Findings | None = None
    verified: frozenset[FoundFact] | None = None  # None unless the citations were checked

    @property
    def thesis(self) -> str:
        return cut(self.synthesis.report, THESIS_WORDS)

    @property
    def key_facts(self) -> list[FoundFact]:
        """The synthesis picks facts and cannot reword them, so none drifts from its quotation."""
        leading = [fact for found in self.findings.values() for fact in found.facts[:1]]
        picked = self._numbered(self.synthesis.key_facts) or dict.fromkeys(leading)
        return [fact for fact in picked if fact not in self.counterpoints][:KEY_FACTS]

    @property
    def counterpoints(self) -> list[FoundFact]:
        found = self.counter.facts if self.counter else ()
        both = dict.fromkeys([*self._numbered(self.synthesis.counterpoints), *found])
        return [*both][:COUNTERPOINTS]

    @property
    def is_one_sided(self) -> bool:
        return len(self._numbered(self.synthesis.counterpoints)) < ENOUGH_COUNTERPOINTS

    @property
    def is_opposed(self) -> bool:
        return bool(self.counter and self.counter.opposed and self.counter.facts)

    @property
    def agreeing(self) -> int:
        return len(self.findings.keys() & map(as_word, self.synthesis.agreeing))

    @property
    def quoted(self) -> list[FoundFact]:
        """Those in the draft that claim a source, whether or not any page has their words."""
        return [fact for fact in (*self.key_facts, *self.counterpoints) if fact.quotation]

    @property
    def is_unreliable(self) -> bool:
        if self.verified is None or not self.quoted:
            return False
        return (len(self.quoted) - len(self.verified)) / len(self.quoted) >= UNRELIABLE

    @property
    def confidence(self) -> Confidence:
        start = _BUCKETS.index("likely" if self.agreeing >= CONSENSUS else "possible")
        return _BUCKETS[start + self.is_opposed + self.is_unreliable]

    def is_verified(self, fact: FoundFact) -> bool:
        return fact in (self.verified or ())

    def tag(self, fact: FoundFact) -> str:
        if fact in self._numbered(self.synthesis.disputed):
            return "ambiguous"
        return "extracted" if self.is_verified(fact) else "inferred"

    def _numbered(self, numbers: Iterable[int]) -> list[FoundFact]:
        return [*dict.fromkeys(self.facts[n - 1] for n in numbers if 1 <= n <= len(self.facts))]
