"""What the strategist and the thinkers reply."""

from typing import Annotated

from msgspec import Meta

from engine.agents.reply import UP_TO_THREE, Line, Prose, Reply, Short
from engine.cabinet.kinds import Mode
from engine.cabinet.strategist.catalogue import FIELDS

_Listed = Annotated[str, Meta(extra_json_schema={"enum": [each.name for each in FIELDS]})]


class Suggestion(Reply, frozen=True):
    report: Short
    thinkers: Annotated[tuple[_Listed, ...], Meta(extra_json_schema={"minItems": 1, "maxItems": 4})]
    mode: Mode
    settled: bool = False


class Speech(Reply, frozen=True):
    report: Prose
    gist: Short  # all that the other thinkers learn of it


class Words(Reply, frozen=True):
    report: Short


class Entry(Reply, frozen=True):
    report: Prose
    insights: Annotated[tuple[Line, ...], UP_TO_THREE] = ()
    open_questions: Annotated[tuple[Line, ...], UP_TO_THREE] = ()
