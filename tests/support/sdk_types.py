"""Checking a request's body against the types that its SDK declares for it."""

import collections.abc
import types
import typing
from functools import cache

from anthropic.types.message_create_params import MessageCreateParamsStreaming
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
from typing_extensions import get_type_hints, is_typeddict

# What we send back only because that server sent it, and options for local servers alone.
ECHOED = {"extra_content", "reasoning_content", "chat_template_kwargs"}


def faults_in(body):
    if "input" in body:
        return faults(body, ResponseCreateParamsStreaming)
    is_anthropic = "system" in body
    return faults(
        body, MessageCreateParamsStreaming if is_anthropic else CompletionCreateParamsStreaming
    )


@cache
def fields_of(shape):
    hints = get_type_hints(shape, include_extras=True)
    return hints, {
        name
        for name, it in hints.items()
        if "Required[" in str(it)[:60] and "NotReq" not in str(it)[:60]
    }


def faults(value, shape, at="body"):
    origin, arguments = typing.get_origin(shape), typing.get_args(shape)
    if hasattr(shape, "__value__"):
        return faults(value, shape.__value__, at)
    if origin in (typing.Required, typing.NotRequired, typing.Annotated):
        return faults(value, arguments[0], at)
    if origin in (typing.Union, types.UnionType):
        return min((faults(value, it, at) for it in arguments), key=len)
    if origin is typing.Literal:
        return [] if value in arguments else [f"{at} is {value!r}"]
    if is_typeddict(shape) and isinstance(value, dict):
        hints, required = fields_of(shape)
        found = [f"{at} lacks {it}" for it in required - value.keys()]
        found += [f"{at} has {it}" for it in value.keys() - hints.keys() - ECHOED]
        return found + [
            it
            for key in value.keys() & hints
            for it in faults(value[key], hints[key], f"{at}.{key}")
        ]
    if origin in (dict, collections.abc.Mapping):
        return [] if isinstance(value, dict) else [f"{at} is no object"]
    if origin and isinstance(value, list):
        return [it for each in value for it in faults(each, arguments[0], f"{at}[]")]
    is_plain = (
        shape in (object, typing.Any)
        or type(value) is shape
        or (shape is float and type(value) is int)
    )
    return [] if is_plain else [f"{at} is no {shape}"]


def open_ended(node, at="$"):
    """The arrays whose items end in text of any length."""
    for option in node.get("anyOf", ()):
        yield from open_ended(option, at)
    for name, child in node.get("properties", {}).items():
        yield from open_ended(child, f"{at}.{name}")
    if items := node.get("items"):
        for option in items.get("anyOf", [items]):
            for name, last in list(option.get("properties", {}).items())[-1:]:
                if last.get("type") == "string" and "enum" not in last and name != "deadline":
                    yield f"{at}[].{name}"
        yield from open_ended(items, f"{at}[]")
