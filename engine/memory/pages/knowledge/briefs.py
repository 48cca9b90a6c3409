"""The compiler's briefs and replies. Its model has no tools."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta, Struct

from engine.agents.brief import Brief, Passages, R
from engine.agents.reply import ONE_TO_THREE, UP_TO_THREE, Line, Reply
from engine.workspace.guards.prompt import Passage

Name = Annotated[str, Meta(extra_json_schema={"minLength": 2, "maxLength": 60})]
Mention = Literal["context-only", "status-update", "evidential", "role-clarifying", "affective"]


class Statement(Struct, frozen=True):
    text: Line
    kind: Mention = "context-only"


class ConceptPage(Struct, frozen=True):
    name: Name
    claims: Annotated[tuple[Statement, ...], ONE_TO_THREE]
    summary: Line = ""
    aliases: Annotated[tuple[Name, ...], UP_TO_THREE] = ()


class ConnectionPage(Struct, frozen=True):
    one: Name
    other: Name
    idea: Line
    kind: Literal["shared-context", "dependency", "comparison", "contradiction"] = "shared-context"


class Pages(Reply, frozen=True):
    concepts: Annotated[tuple[ConceptPage, ...], Meta(extra_json_schema={"maxItems": 6})]
    connections: Annotated[tuple[ConnectionPage, ...], UP_TO_THREE] = ()


class Identity(Reply, frozen=True):
    case_for: Line
    case_against: Line
    percent_same: Annotated[int, Meta(ge=0, le=100)]


@dataclass(frozen=True)
class _Filing(Brief[R]):
    material: Passages
    role = "archiver"

    def passages(self) -> Iterable[Passage]:
        return self.material


class CompileBrief(_Filing[Pages]):
    task, shape = "compile", Pages


class IdentityBrief(_Filing[Identity]):
    task, shape = "identity", Identity
