"""A web that exists only in memory, a loopback SearXNG, and the providers' search streams."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import httpx2

from engine.cabinet.research.fetch import Fetcher
from tests.support.wire import event

PUBLIC = "11.22.33.44"  # only ever a string: the transport below opens no socket


class Web:
    """The fetcher's resolver and its transport."""

    def __init__(self):
        self.addresses = {}  # a host -> its addresses, if not the usual public one
        self.pages = {}  # a host and path -> the status, headers and body, or an exception
        self.looked_up, self.requests = [], []
        self.fetcher = Fetcher(self._resolve, httpx2.MockTransport(self._answer))

    def put(self, place, body, kind="text/html", **headers):
        data = body if isinstance(body, bytes) else body.encode()
        self.pages[place] = 200, {"content-type": kind, **headers}, data

    def redirect(self, place, to):
        self.pages[place] = 302, {"location": to}, b""

    async def _resolve(self, host):
        self.looked_up.append(host)
        return self.addresses.get(host, [PUBLIC])

    def _answer(self, request):
        self.requests.append(request)
        place = request.headers["host"] + request.url.path
        page = self.pages.get(request.url.host) or self.pages.get(place, (404, {}, b""))
        if isinstance(page, Exception):
            raise page

        async def body():
            yield page[2]

        return httpx2.Response(page[0], headers=page[1], content=body())


def article(*sentences):
    paragraphs = "".join(f"<p>{each}</p>" for each in sentences)
    return (
        f"<html><body><script>script-canary</script><article>{paragraphs}</article></body></html>"
    )


class SearXNG(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.links, self.queries, self.status = [], [], 200

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        asked = parse_qs(urlsplit(self.path).query)
        self.server.queries += asked["q"]
        self.send_response(self.server.status if asked["format"] == ["json"] else 400)
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        results = [{"url": url, "title": "A title"} for url in self.server.links]
        self.wfile.write(json.dumps({"results": results}).encode())


def anthropic_search(links, fault):
    yield event("message_start", message={"usage": {"input_tokens": 1000, "output_tokens": 1}})
    use = {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {}}
    yield event("content_block_start", index=0, content_block=use)
    delta = {"type": "input_json_delta", "partial_json": '{"query": "query-canary"}'}
    yield event("content_block_delta", index=0, delta=delta)
    found = [{"type": "web_search_result", "url": url, "title": "A title"} for url in links]
    failed = {"type": "web_search_tool_result_error", "error_code": "unavailable"}
    result = {"type": "web_search_tool_result", "content": failed if fault == "failed" else found}
    yield event("content_block_start", index=1, content_block=result)
    yield event("content_block_delta", index=2, delta={"type": "text_delta", "text": links[-1]})
    if fault != "cut":
        usage = {"input_tokens": 9000, "output_tokens": 100}
        usage["server_tool_use"] = {"web_search_requests": 1}
        yield event("message_delta", delta={"stop_reason": "end_turn"}, usage=usage)


def openai_search(links, fault):
    yield event("response.created", response={})
    if fault == "failed":
        yield event("response.failed", response={"error": {"message": "unavailable"}})
        return
    sources = [{"type": "url", "url": url} for url in links]
    action = {"type": "search", "queries": ["query-canary"], "sources": sources}
    call = {"type": "web_search_call", "id": "s1", "status": "completed", "action": action}
    yield event("response.output_item.done", item=call)
    yield event("response.output_text.delta", delta=links[-1])
    if fault != "cut":
        usage = {"input_tokens": 9000, "output_tokens": 100}
        yield event("response.completed", response={"usage": usage})
