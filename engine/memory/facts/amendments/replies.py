"""What the judge of an amendment gives back."""

from typing import Annotated

from msgspec import Meta

from engine.agents.reply import Reply, Short

Tenths = Annotated[int, Meta(ge=0, le=10)]


class Judgement(Reply, frozen=True):
    reasoning: Short
    correctness: Tenths
    fidelity: Tenths
