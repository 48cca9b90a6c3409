"""A loopback server that speaks both model APIs, for the real SDKs to talk to.

Each reply carries canary words, `<role>-work` in its report and `<role>-thought` in its reasoning,
so the recorded requests show whose text reached whom.
"""

import json
import re
import threading
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.web import anthropic_search, openai_search
from tests.support.wire import (
    anthropic_calls,
    anthropic_stream,
    openai_calls,
    openai_stream,
    responses_calls,
    responses_stream,
)

DOMAINS = ("people", "finance", "growth", "execution", "governance", "infra")
GUEST = "guest"  # the role of another program, in the benchmarks
PATIENCE = 60  # seconds; only a failing test waits this long

# Each kind of reply, by a field that only its schema has.
KINDS = {
    "route": "triage",
    "colour": "check",
    "one_more": "question",
    "scenario": "framing",
    "dimensions": "plan",
    "verdict": "review",
    "moved_by": "rescore",
    "option_a": "weighing",
    "score": "domain",
    "conclusion": "final",
    "recommendation": "ruling",
    "improvement": "audit",
    "patterns": "advice",
    "candidates": "harvest",
    "methods_used": "practice",
    "connections": "pages",
}


@dataclass
class Request:
    role: str
    kind: str
    body: dict
    headers: dict
    start: float
    end: float = 0.0

    @property
    def text(self):
        return "\n".join(
            strings([self.body.get("system", ""), self.body.get("messages") or self.body["input"]])
        )


def schema_in(body):
    """Wherever this API has it, or else in the prompt."""
    form = body.get("output_config") or body.get("text") or {}
    form = form.get("format") or body.get("response_format", {}).get("json_schema")
    prompt = "" if form else body["messages"][1]["content"]
    return (
        form["schema"]
        if form
        else json.loads(prompt[prompt.rindex("\n") :].removeprefix("\nSchema:"))
    )


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings(each)


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.scores = dict(zip(DOMAINS, (7, 6, 8, 6, 6, 7), strict=True))
        self.vetoes = 0
        self.overrides = defaultdict(dict)  # a role or a kind -> fields of its reply
        self.answers = {}  # a role or a kind -> a function from the request to such fields
        self.tool_calls = []  # for each of the router's next replies, its (tool, arguments) pairs
        self.lookups = defaultdict(list)  # the same, for each domain
        self.tool_index = "counted"  # or "zero", "none", "no-ids"; with "refused", it has no tools
        self.links = []  # what a provider's web search finds
        self.usage = {}  # more fields of the usage
        self.refuses = lambda _: None  # from a body to a status and a message, if it has a quirk
        self.pings = 0  # seconds of nothing else, before a reply
        self.faults = {}  # a role or a kind -> a fault, or a list of them to use up in turn
        self.pages = {}  # a path -> the JSON that a local server would answer with
        self.words_per_second = None
        self.padding = 0  # extra words in each report
        self.closing = threading.Event()
        self._holds = {}
        self._arrived = threading.Condition()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        for hold in self._holds.values():
            hold.set()
        self.shutdown()
        self.server_close()

    def hold(self, *names):
        """Stop these roles or kinds halfway through their replies, until the event is set."""
        release = threading.Event()
        self._holds |= dict.fromkeys(names, release)
        return release

    def asked(self, name):
        return [each for each in self.requests if name in (each.role, each.kind)]

    def wait_for(self, name, count=1):
        with self._arrived:
            assert self._arrived.wait_for(lambda: len(self.asked(name)) >= count, PATIENCE)

    def record(self, request):
        with self._arrived:
            self.requests.append(request)
            self._arrived.notify_all()

    def calls_of(self, role):
        return self.lookups[role] if role in DOMAINS else self.tool_calls

    def fault_for(self, request):
        fault = self.faults.get(request.role) or self.faults.get(request.kind)
        return (fault.pop(0) if fault else None) if isinstance(fault, list) else fault

    def pieces(self, request, fault):
        reply = self.reply_to(request) | ({"score": 11} if fault == "eleven" else {})
        text = json.dumps(reply, ensure_ascii=False)
        text = {
            "empty": "",
            "refusal": "I will not.",
            "prose": "Seven out of ten, I would say.",
            "unopened": "Say " + json.dumps(reply | {"score": 1}) + "? No.\n</think>\n" + text,
            "fenced": f'<think>Maybe {{"score": 1}}</think>\n```json\n{text}\n```',
        }.get(fault, text)
        words = re.findall(r"\s*\S+", text)
        began = time.monotonic()
        for count, word in enumerate(words):
            if count == len(words) // 2:
                if fault in ("cut", "length", "dropped", "garbled", "error-event"):
                    return
                if fault == "stall":
                    self.closing.wait(PATIENCE)
                if hold := self._holds.get(request.role) or self._holds.get(request.kind):
                    hold.wait(PATIENCE)
            if self.words_per_second:
                time.sleep(max(0, began + count / self.words_per_second - time.monotonic()))
            yield word

    def reply_to(self, request):
        role, kind = request.role, request.kind
        report = f"{role}-work on the {kind}." + " More follows here." * (self.padding // 3)
        thought = f"{role}-thought"
        fields = {
            "triage": {"route": "deliberate", "reason": thought, "domains": ["finance", "infra"]},
            "check": {"colour": "teal", "count": 1},
            "question": {"one_more": False},
            "framing": {
                "subject": "Leave my job",
                "scenario": "other",
                "background": "They have an offer.",
                "need": "Room to grow.",
            },
            "plan": {"dimensions": [dimension(each) for each in DOMAINS], "reasoning": thought},
            "review": {
                "regret": dict.fromkeys(("ten_minutes", "ten_months", "ten_years"), "Little."),
                "reasoning": thought,
                "verdict": "approved",
            },
            "domain": {
                "findings": [
                    {"quote": asked(request), "text": f"{role}-finding", "level": "should"}
                ],
                "actions": [{"action": f"{role}-action", "deadline": "Friday"}],
                "reasoning": thought,
                "headline": f"{role}-headline",
                "score": self.scores.get(role),
            },
            "rescore": {
                "moved_by": f"{role}-mover",
                "cap_applies": False,
                "score": self.scores.get(role),
            },
            "final": {"conclusion": "Go, with care."},
            "ruling": dict.fromkeys(
                ("disagreement", "agreement", "best_point_for", "best_point_against"), "A point."
            )
            | {"recommendation": "Wait a month."},
            "audit": {"improvement": "Ask for figures."},
            "pages": {"concepts": []},
            "harvest": {"candidates": []},
            "practice": {"methods_used": [], "new_methods": [], "concepts": []},
        }.get(kind, {})
        if kind == "review" and self.vetoes:
            self.vetoes -= 1
            parts = ("dimension", "problem", "direction", "missing")
            fields |= {"verdict": "veto", "objection": {part: f"veto-{part}" for part in parts}}
        if answer := self.answers.get(kind) or self.answers.get(role):
            fields |= answer(request)
        calls = self.calls_of(role)
        if calls and "tool_calls" in schema_in(request.body)["properties"]:
            fields["tool_calls"] = [{"tool": name} | given for name, given in calls.pop(0)]
        return {"report": report} | fields | self.overrides[kind] | self.overrides[role]


def asked(request):
    """The user's own words, which any domain can quote."""
    return "".join(re.findall(r"<their_message>\n(.*)", request.text)[:1])


def dimension(domain):
    return {"name": domain, "domain": domain, "task": f"{domain}-task", "criterion": "A figure."}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        page = self.server.pages.get(self.path)
        lines = page if isinstance(page, list) else [page or {}]
        self.whole(404 if page is None else 200, "\n".join(map(json.dumps, lines)))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.startswith("/api/"):
            self.do_GET()
            return
        anthropic = self.path.endswith("/messages")
        if '"type": "web_search' in json.dumps(body.get("tools")):
            self.search(body, anthropic)
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        role = headers.get("x-lifeos-role", GUEST)
        fields = schema_in(body)["properties"] if role != GUEST else ()
        kind = next((KINDS[key] for key in fields if key in KINDS), "prose")
        request = Request(role, kind, body, headers, time.time())
        self.server.record(request)
        with suppress(ConnectionError):
            self.answer(request, self.server.fault_for(request), anthropic)
        request.end = time.time()

    def search(self, body, anthropic):
        request = Request(self.headers["x-lifeos-role"], "search", body, {}, time.time())
        self.server.record(request)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        searching = anthropic_search if anthropic else openai_search
        for name, data in searching(self.server.links, self.server.fault_for(request)):
            self.event(name, json.dumps(data))

    def answer(self, request, fault, anthropic):
        if fault == "html":
            return self.whole(200, "<html>Log in to the hotel network</html>", "text/html")
        if isinstance(fault, int | tuple):
            status, wait = fault if isinstance(fault, tuple) else (fault, "0")
            key = request.headers.get("x-api-key") or request.headers["authorization"]
            error = {"error": {"type": "api_error", "message": f"no [/x] <today> for {key}"}}
            return self.whole(status, json.dumps(error), retry_after=wait)

        if refusal := self.server.refuses(request):
            return self.whole(refusal[0], json.dumps({"error": {"message": refusal[1]}}))
        if "tools" in request.body and self.server.tool_index == "refused":
            return self.whole(400, json.dumps({"error": {"message": "does not support tools"}}))

        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        if fault == "dropped":
            self.send_header("Content-Length", "1000000")
        self.end_headers()
        server, calls = self.server, self.server.calls_of(request.role)
        responses = self.path.endswith("/responses")
        for _ in range(int(server.pings * 20)):
            self.event("ping", '{"type": "ping"}')
            time.sleep(0.05)
        if (
            calls
            and "auto" in str(request.body.get("tool_choice"))
            and server.tool_index != "never"
        ):
            calling = (
                anthropic_calls if anthropic else responses_calls if responses else openai_calls
            )
            events = calling(calls.pop(0), server.tool_index)
        elif responses:
            events = responses_stream(server.pieces(request, fault), fault, server.usage)
        elif anthropic:
            events = anthropic_stream(server.pieces(request, fault), fault, server.usage)
        else:
            events = openai_stream(server.pieces(request, fault), fault, server.usage)
        for name, data in events:
            self.event(name, json.dumps(data))
        if fault == "garbled":
            self.event("content_block_delta" if anthropic else None, '{"half')
        if fault == "error-event":
            error = {
                "type": "error",
                "error": {"type": "overloaded_error", "message": "Overloaded"},
            }
            self.event("error" if anthropic else None, json.dumps(error))
        return None

    def event(self, name, data):
        self.wfile.write(
            (f"event: {name}\n" if name else "").encode() + f"data: {data}\n\n".encode()
        )

    def whole(self, status, text, content_type="application/json", retry_after=None):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        if retry_after:
            self.send_header("Retry-After", retry_after)
        self.end_headers()
        self.wfile.write(text.encode())
