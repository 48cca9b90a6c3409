"""What the researchers reply with. Facts are referred to by their numbers, from 1."""

from typing import Annotated

from msgspec import Meta, Struct

from engine.agents.reply import ONE_TO_SIX, ONE_TO_THREE, UP_TO_THREE, Label, Line, Reply, Short

Text = Annotated[str, Meta(extra_json_schema={"maxLength": 1000})]  # it may be empty
Numbers = Annotated[tuple[int, ...], Meta(extra_json_schema={"maxItems": 16})]


class Leads(Reply, frozen=True):
    queries: Annotated[tuple[Line, ...], ONE_TO_THREE] = ()
    urls: Annotated[tuple[Text, ...], UP_TO_THREE] = ()


class Claim(Struct, frozen=True):
    claim: Line
    quotation: Text = ""


class AngleReport(Reply, frozen=True):
    report: Short
    facts: Annotated[tuple[Claim, ...], ONE_TO_SIX] = ()
    headline: Line = ""


class CounterReport(AngleReport, frozen=True):
    opposed: bool = False


class Synthesis(Reply, frozen=True):
    report: Short
    title: Line = ""
    domain: Label = ""
    tags: Annotated[tuple[Label, ...], UP_TO_THREE] = ()
    key_facts: Numbers = ()
    counterpoints: Numbers = ()
    disputed: Numbers = ()
    mechanism: Text = ""
    origin: Text = ""
    open_questions: Annotated[tuple[Line, ...], UP_TO_THREE] = ()
    agreeing: Annotated[tuple[Label, ...], Meta(extra_json_schema={"maxItems": 8})] = ()


class CitationCheck(Reply, frozen=True):
    report: Short
    supported: Numbers = ()
