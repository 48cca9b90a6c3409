"""Structured replies: the schema that is sent, and the checking of what comes back."""

import json
import re
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

import jiter
import msgspec

from engine.agents.providers.transport import not_as_asked, unusable
from engine.workspace.text import tr

R = TypeVar("R")

SHORT = 60  # characters
# Anthropic warns that an array whose items end in long text may stop after its first.
END = {"end": {"type": "boolean"}}

_THINKING = re.compile(r"\A\s*<think>(.*?)(?:</think>|\Z)", re.DOTALL)
_BAD_CHOICE = re.compile(r"Invalid enum value (.*) - at `\$\.(.*)`")


@cache
def schema_for(
    shape: type, *, bound_strings: bool, omitted: tuple[str, ...] = ()
) -> dict[str, Any]:
    """A schema in the strict dialect: no references, no defaults, every field required.

    It leaves out the fields that are `omitted`, and those that code fills in.
    """
    root = msgspec.json.schema(shape)
    dropped = {"title", "description", "default", "discriminator", "$defs"}
    if not bound_strings:
        dropped |= {"minLength", "maxLength"}

    def resolved(node: dict[str, Any]) -> dict[str, Any]:
        return dict(root["$defs"][node["$ref"].rpartition("/")[2]]) if "$ref" in node else node

    def is_long(node: dict[str, Any]) -> bool:
        node = resolved(node)
        inner = [*node.get("anyOf", ()), *list(node.get("properties", {}).values())[-1:]]
        is_free = node.get("type") == "string" and "enum" not in node
        return (is_free and node.get("maxLength", SHORT + 1) > SHORT) or any(
            map(is_long, [*inner, *([node["items"]] if "items" in node else [])])
        )

    def strict(node: dict[str, Any], *, is_item: bool = False) -> dict[str, Any]:
        node = resolved(node)
        node = {key: value for key, value in node.items() if key not in dropped}
        if "properties" in node:
            fields = {
                name: strict(child)
                for name, child in node["properties"].items()
                if name not in omitted and not child.get("readOnly")
            }
            if is_item and fields and is_long(node["properties"][[*fields][-1]]):
                fields |= END
            node |= {"properties": fields, "required": [*fields], "additionalProperties": False}
        if "items" in node:
            node["items"] = strict(node["items"], is_item=True)
        if "anyOf" in node:
            node["anyOf"] = [strict(option, is_item=is_item) for option in node["anyOf"]]
        if "enum" in node:
            node["type"] = "integer" if isinstance(node["enum"][0], int) else "string"
        return node

    return strict(root)


def report_so_far(text: str) -> str:
    """The `report` field of a reply that is still arriving."""
    try:
        value = jiter.from_json(_from_object(text).encode(), partial_mode="trailing-strings")
    except ValueError:
        return ""
    report = value.get("report") if isinstance(value, dict) else None
    return report if isinstance(report, str) else ""


def decoded(text: str, shape: type[R]) -> R:
    if not text.strip():
        raise unusable(tr("empty reply"), tr("the model finished without writing anything."))
    body = _from_object(text)
    try:
        return msgspec.json.decode(body[: body.rfind("}") + 1], type=shape)
    except msgspec.ValidationError as error:
        if found := _BAD_CHOICE.fullmatch(str(error)):
            detail = tr("the reply's {field} was {value}.", field=found[2], value=found[1])
            raise unusable(tr("out of range"), detail) from None
        raise unusable(tr("invalid reply"), f"{str(error).replace('$.', '')}.") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise not_as_asked() from None


def _from_object(text: str) -> str:
    """A server that ignores the schema lets the model think aloud, or fence its JSON."""
    _, brace, rest = split_thinking(text)[1].partition("{")
    return brace + rest


def split_thinking(text: str) -> tuple[str, str]:
    """What it thought aloud, and the rest. A chat template may have written the opening tag."""
    if found := _THINKING.match(text):
        return found[1], text[found.end() :]
    thought, tag, rest = text.rpartition("</think>")
    if tag and "{" in thought:
        with suppress(ValueError, RecursionError):
            if json.JSONDecoder().raw_decode(text, text.index("{"))[1] > len(thought):
                return "", text  # the reply only quotes the tag
    return thought, rest
