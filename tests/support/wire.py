"""The events that each model API streams."""

import json

UNFINISHED = ("cut", "dropped", "garbled", "error-event")


def chunk(finish=None, **delta):
    return None, {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def event(name, /, **fields):
    return name, {"type": name, **fields}


def openai_stream(pieces, fault, usage):
    yield chunk(role="assistant", content="")
    if fault == "think":
        yield chunk(content=None, reasoning_content='{"score": 1}')
    if fault == "parts":
        yield chunk(content=[{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}])
        pieces = ([{"type": "text", "text": piece}] for piece in pieces)
    for piece in pieces:
        yield chunk(refusal=piece) if fault == "refusal" else chunk(content=piece)
    if fault not in UNFINISHED:
        yield chunk("length" if fault == "length" else "stop")
        counts = {"prompt_tokens": 1000, "completion_tokens": 200} | usage
        yield None, {"choices": [], "usage": counts}


def anthropic_stream(pieces, fault, usage):
    yield event(
        "message_start", message={"usage": {"input_tokens": 1000, "output_tokens": 1} | usage}
    )
    if fault == "think":
        yield event("content_block_delta", delta={"type": "thinking_delta", "thinking": "{1}"})
    for piece in pieces:
        yield event("content_block_delta", index=0, delta={"type": "text_delta", "text": piece})
    if fault not in UNFINISHED:
        reason = {"length": "max_tokens", "refusal": "refusal"}.get(fault, "end_turn")
        reason = "schema_enforcement_failed" if fault == "unfit" else reason
        yield event("message_delta", delta={"stop_reason": reason}, usage={"output_tokens": 200})
        yield event("message_stop")


def halves(arguments):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return text[:5], text[5:]


def openai_calls(calls, style):
    if style == "thoughtless":
        yield chunk(reasoning_content="")
    for number, (name, arguments) in enumerate(calls):
        index = {"counted": {"index": number}, "none": {}}.get(style, {"index": 0})
        id_ = {} if style == "no-ids" else {"id": f"call-{number}"}
        first, rest = halves(arguments)
        signed = {"extra_content": {"signature": name}}
        yield chunk(
            tool_calls=[index | id_ | signed | {"function": {"name": name, "arguments": first}}]
        )
        yield chunk(tool_calls=[index | {"function": {"arguments": rest}}])
    yield chunk("tool_calls" if style == "counted" else "stop")


def anthropic_calls(calls, _):
    yield event("message_start", message={"usage": {"input_tokens": 1000, "output_tokens": 1}})
    yield event("content_block_start", index=0, content_block={"type": "thinking", "thinking": ""})
    yield event("content_block_delta", index=0, delta={"type": "thinking_delta", "thinking": "Hm."})
    yield event("content_block_delta", index=0, delta={"type": "signature_delta", "signature": "s"})
    for index, (name, arguments) in enumerate(calls, start=1):
        block = {"type": "tool_use", "id": f"call-{index}", "name": name, "input": {}}
        yield event("content_block_start", index=index, content_block=block)
        for half in halves(arguments):
            delta = {"type": "input_json_delta", "partial_json": half}
            yield event("content_block_delta", index=index, delta=delta)
        if index < len(calls):
            sealed = {"type": "redacted_thinking", "data": f"after-{index}"}
            yield event("content_block_start", index=index, content_block=sealed)
    yield event("message_delta", delta={"stop_reason": "tool_use"}, usage={"output_tokens": 20})


def responses_stream(pieces, fault, usage):
    yield event("response.created", response={})
    kind = "response.refusal.delta" if fault == "refusal" else "response.output_text.delta"
    for piece in pieces:
        yield event(kind, delta=piece)
    if fault not in UNFINISHED:
        counts = {"input_tokens": 1000, "output_tokens": 200, "input_tokens_details": usage}
        end = "response.incomplete" if fault == "length" else "response.completed"
        yield event(end, response={"usage": counts})


def responses_calls(calls, _):
    thought = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"}
    yield event("response.output_item.done", item=thought)
    for number, (name, arguments) in enumerate(calls):
        call = {"call_id": f"call-{number}", "name": name, "arguments": "".join(halves(arguments))}
        yield event("response.output_item.done", item={"type": "function_call", **call})
    yield event("response.completed", response={})
