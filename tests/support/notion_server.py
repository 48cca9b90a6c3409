"""A loopback Notion, after its API reference for version 2025-09-03. It refuses what that does."""

import json
import re
import threading
import uuid
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

TOKEN = "dummy-notion-token"
BOT, PERSON = ({"last_edited_by": {"object": "user", "id": it}} for it in ("bot", "person"))
MAX_PAYLOAD = 500_000
EMPTY = {"title": [], "rich_text": [], "multi_select": []}
TEXT_BLOCKS = {"paragraph", "quote", "code", "to_do", "bulleted_list_item"} | {
    f"heading_{level}" for level in (1, 2, 3)
}


class RefusalError(Exception):
    pass


def demand(condition, message, status=400, code="validation_error"):
    if not condition:
        raise RefusalError(status, code, message)


def units(text):
    return len(text.encode("utf-16-le")) // 2


def rich(pieces):
    demand(len(pieces) <= 100, "rich_text.length should be ≤ `100`")
    for piece in pieces:
        demand(units(piece["text"]["content"]) <= 2000, "text.content.length should be ≤ `2000`")
    return [{**piece, "plain_text": piece["text"]["content"]} for piece in pieces]


def words(pieces):
    return "".join(piece["plain_text"] for piece in pieces)


def text(content):
    return [{"text": {"content": content}}]


def minute():
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M}:00.000Z"


class NotionServer:
    def __init__(self):
        self.pages, self.databases, self.sources, self.children = {}, {}, {}, {}
        self.requests = []  # the method, path and body of each
        self.unshared = set()  # blocks that the integration may not read
        self.page_size = 100  # a listing may always be shorter than was asked for
        # Given each request. It may return (status, code, headers), or "lose" to do and not answer.
        self.fault = lambda method, path, body: None
        self.root = self._page({"type": "workspace"}, {})["id"]

    def __enter__(self):
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.notion, self.url = self, f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    # What a person sees, and does, in the app.

    @property
    def writes(self):
        return [it for it in self.requests if it[0] != "GET" and not it[1].endswith("/query")]

    def source(self, title):
        return next(it for it in self.sources.values() if it["name"] == title)

    def rows(self, title):
        return [self.seen(page) for page in self._rows(self.source(title)["id"])]

    def seen(self, page):
        cells = {name: _shown(cell) for name, cell in page["properties"].items()}
        return cells | {"id": page["id"], "text": self.text_of(page["id"])}

    def text_of(self, page):
        inside = (it[it["type"]] for it in self.children[page])
        return "\n".join(words(it.get("rich_text", ())) or it.get("title", "") for it in inside)

    @property
    def status(self):
        titles = {it[it["type"]].get("title"): it["id"] for it in self.children[self.root]}
        return self.text_of(titles["lifeos Status"])

    def add_database(self, title, columns):
        source = {"properties": columns}
        body = {"parent": {"page_id": self.root}, "title": text(title)}
        return self.create_database({**body, "initial_data_source": source})["id"]

    def add_page(self, parent, title):
        properties = {"title": {"title": text(title)}}
        return self.create_page({"parent": {"page_id": parent}, "properties": properties})["id"]

    def add_row(self, database, title, body="", **cells):
        source = self.source(database)
        name = next(name for name, it in source["properties"].items() if it["type"] == "title")
        parent, properties = {"data_source_id": source["id"]}, {name: {"title": text(title)}}
        page = self.create_page({"parent": parent, "properties": properties | cells})["id"]
        if body:
            self.type_into(page, body)
        return page

    def type_into(self, page, line):
        self.add_block(page, "paragraph", rich_text=[{"plain_text": line}])

    def add_block(self, page, kind, *, shared=True, **content):
        block = {"id": _ids(1)[0], "type": kind, kind: content, "has_children": False, **PERSON}
        self.children[page].append(block)
        self.pages[page] |= {"last_edited_time": minute(), **PERSON}
        if not shared:
            self.unshared.add(block["id"])

    def set_cells(self, page, **cells):
        self.update_page(page, {"properties": cells}).update(PERSON)

    # The API.

    def answer(self, method, path, body):
        for route, handler in (
            ("GET users/me", lambda _: {**BOT["last_edited_by"], "type": "bot"}),
            ("POST databases", self.create_database),
            ("GET databases/ID", lambda id_, _: self._find(self.databases, id_)),
            ("GET data_sources/ID", lambda id_, _: self._find(self.sources, id_)),
            ("PATCH data_sources/ID", self._update_source),
            ("POST data_sources/ID/query", self._query),
            ("POST pages", self.create_page),
            ("GET pages/ID", lambda id_, _: self._find(self.pages, id_)),
            ("GET pages/ID/markdown", self._markdown),
            ("PATCH pages/ID", self.update_page),
            ("GET blocks/ID", self._block),
            ("GET blocks/ID/children", lambda id_, it: self._listed(self._inside(id_), it)),
            ("PATCH blocks/ID/children", self._append),
            ("DELETE blocks/ID", self._delete),
        ):
            if found := re.fullmatch(route.replace("ID", "([0-9a-f-]{36})"), f"{method} {path}"):
                return handler(*found.groups(), body)
        raise RefusalError(400, "invalid_request_url", "Invalid request URL.")

    def create_database(self, body):
        demand("properties" not in body, "body.properties should be not present")
        columns, title = body["initial_data_source"]["properties"], words(rich(body["title"]))
        demand(sum("title" in it for it in columns.values()) == 1, "one title property is needed")
        inside, id_, source = self._inside(body["parent"]["page_id"]), *_ids(2)
        self.sources[source] = {"id": source, "name": title, "properties": {}}
        self._update_source(source, {"properties": columns})
        self.databases[id_] = {"id": id_, "data_sources": [{"id": source, "name": title}]}
        inside.append(_child("child_database", id_, title))
        return self.databases[id_]

    def create_page(self, body):
        parent, blocks = body["parent"], self._blocks(body.get("children", []))
        demand("database_id" not in parent, "use a data_source_id parent")
        if "page_id" in parent:
            inside = self._inside(parent["page_id"])
            page = self._page(parent, {})
            title = words(rich(body["properties"]["title"]["title"]))
            inside.append(_child("child_page", page["id"], title))
        else:
            columns = self._find(self.sources, parent["data_source_id"])["properties"]
            blank = {name: {it["type"]: EMPTY.get(it["type"])} for name, it in columns.items()}
            page = self._page(parent, self._cells(columns, blank | body["properties"]))
        self.children[page["id"]] = blocks
        return page

    def update_page(self, id_, body):
        page = self._find(self.pages, id_)
        demand(not page["in_trash"], "Can't edit block that is archived.")
        if "properties" in body:
            columns = self.sources[page["parent"]["data_source_id"]]["properties"]
            page["properties"] |= self._cells(columns, body["properties"])
        if body.get("erase_content"):
            self.children[id_] = []
        page |= {"in_trash": body.get("in_trash", False), "last_edited_time": minute(), **BOT}
        return page

    def _update_source(self, id_, body):
        source = self._find(self.sources, id_)
        for name, column in body["properties"].items():
            ((kind, details),) = column.items()
            if kind in ("select", "multi_select", "status"):
                old = source["properties"].get(name, {}).get(kind, {}).get("options", [])
                by_id = {it["id"]: it for it in old}
                given = details.get("options", [])
                options = [by_id[it["id"]] if "id" in it else _option(it) for it in given]
                details = {"options": options}
            source["properties"][name] = {"type": kind, kind: details}
        return source

    def _cells(self, columns, given):
        cells = {}
        for name, cell in given.items():
            demand(name in columns, f"{name} is not a property that exists.")
            kind = columns[name]["type"]
            demand(kind in cell, f"{name} is expected to be {kind}.")
            value = cell[kind]
            if kind in ("title", "rich_text"):
                value = rich(value)
            elif kind == "date" and value:
                demand(re.match(r"\d{4}-\d\d-\d\d", value["start"]), "not an ISO 8601 date")
            elif kind == "number":
                demand(isinstance(value, int | float | None), "should be a number")
            elif value:
                chosen = value if kind == "multi_select" else [value]
                demand(len(chosen) <= 100, "multi_select.length should be ≤ `100`")
                options = columns[name][kind]["options"]
                for each in chosen:
                    if each["name"] not in (it["name"] for it in options):
                        demand(kind != "status", "Invalid status option.")
                        options.append(_option(each))
            cells[name] = {"type": kind, kind: value}
        return cells

    def _query(self, id_, body):
        columns = self._find(self.sources, id_)["properties"]

        def passes(page, wanted):
            if "or" in wanted:
                return any([passes(page, it) for it in wanted["or"]])  # noqa: C419
            if "timestamp" in wanted:
                since = datetime.fromisoformat(wanted["last_edited_time"]["on_or_after"])
                return datetime.fromisoformat(page["last_edited_time"]) >= since
            column = columns[wanted["property"]]
            demand((kind := column["type"]) in wanted, "the filter does not match the property")
            names = [None, *(it["name"] for it in column[kind]["options"])]
            demand(wanted[kind].get("equals") in names, "option not found for property")
            cell = page["properties"].get(wanted["property"])
            return (cell and _shown(cell)) == wanted[kind].get("equals")

        rows = [it for it in self._rows(id_) if "filter" not in body or passes(it, body["filter"])]
        return self._listed(rows[::-1], body)

    def _listed(self, items, query):
        demand(int(query.get("page_size", 100)) <= 100, "page_size should be ≤ `100`")
        ids, cursor = [it["id"] for it in items], query.get("start_cursor")
        demand(not cursor or cursor in ids, "The start_cursor provided is invalid.")
        start = ids.index(cursor) if cursor else 0
        following = next(iter(ids[start + self.page_size :]), None)
        results = items[start : start + self.page_size]
        return {"results": results, "has_more": bool(following), "next_cursor": following}

    def _markdown(self, id_, _):
        self._find(self.pages, id_)
        lines, hidden = [], [it["id"] for it in self.children[id_] if it["id"] in self.unshared]
        for block in self.children[id_]:
            content = block[kind := block["type"]]
            if block["id"] in hidden or not (kind in TEXT_BLOCKS or kind.startswith("child_")):
                url = f"https://www.notion.so/{id_}#{block['id']}".replace("-", "")
                lines.append(f'<unknown url="{url}" alt="{content.get("block_type", kind)}"/>')
            else:
                lines.append(words(content.get("rich_text", ())) or content.get("title", ""))
        return {
            "markdown": "\n".join(lines),
            "truncated": bool(hidden),
            "unknown_block_ids": hidden,
        }

    def _block(self, id_, _):
        blocks = (it for inside in self.children.values() for it in inside)
        return self._find({it["id"]: it for it in blocks if it["id"] not in self.unshared}, id_)

    def _append(self, id_, body):
        self._inside(id_).extend(blocks := self._blocks(body["children"]))
        return {"results": blocks}

    def _delete(self, id_, _):
        for inside in self.children.values():
            inside[:] = [it for it in inside if it["id"] != id_]
        return {"id": id_, "in_trash": True}

    def _blocks(self, given):
        demand(len(given) <= 100, "body.children.length should be ≤ `100`")
        blocks = []
        for block, id_ in zip(given, _ids(len(given)), strict=True):
            demand((kind := block["type"]) in TEXT_BLOCKS, "not a block type")
            demand(kind != "code" or "language" in block[kind], "language should be defined")
            content = {**block[kind], "rich_text": rich(block[kind]["rich_text"])}
            blocks.append({"id": id_, "type": kind, kind: content, "has_children": False, **BOT})
        return blocks

    def _page(self, parent, cells):
        (id_,), now = _ids(1), minute()
        times = {"created_time": now, "last_edited_time": now, **BOT}
        self.children[id_] = []
        page = {"id": id_, "parent": parent, "properties": cells, "in_trash": False, **times}
        return self.pages.setdefault(id_, page)

    def _rows(self, source):
        live = (it for it in self.pages.values() if not it["in_trash"])
        return [it for it in live if it["parent"].get("data_source_id") == source]

    def _inside(self, page):
        return self._find(self.children, page)

    def _find(self, kept, id_):
        demand(id_ in kept, f"Could not find object with ID: {id_}.", 404, "object_not_found")
        return kept[id_]


def _ids(count):
    return [str(uuid.uuid4()) for _ in range(count)]


def _option(given):
    name = given["name"]
    demand(0 < units(name) <= 100 and "," not in name, "Invalid select option.")
    return {"id": _ids(1)[0], "name": name}


def _child(kind, id_, title):
    return {"id": id_, "type": kind, kind: {"title": title}, "has_children": False}


def _shown(cell):
    match cell["type"], cell[cell["type"]]:
        case "title" | "rich_text", pieces:
            return words(pieces)
        case "multi_select", options:
            return [it["name"] for it in options]
        case _, dict() as value:
            return value.get("name") or value["start"]
        case _, value:
            return value


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        notion, url = self.server.notion, urlsplit(self.path)
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = json.loads(data) if data else dict(parse_qsl(url.query))
        notion.requests.append(request := (self.command, url.path.removeprefix("/v1/"), body))
        fault, status, headers = notion.fault(*request), 200, {}
        try:
            if isinstance(fault, tuple):
                headers = fault[2]
                raise RefusalError(*fault[:2], "Refused by the test.")
            given = self.headers["Authorization"]
            demand(given == f"Bearer {TOKEN}", f"{given} is invalid.", 401, "unauthorized")
            demand(self.headers["Notion-Version"] == "2025-09-03", "", code="missing_version")
            demand(len(data) <= MAX_PAYLOAD, "Request body too large.", 413)
            reply = notion.answer(*request)
        except RefusalError as refusal:
            status, code, message = refusal.args
            reply = {"object": "error", "status": status, "code": code, "message": message}
        if fault != "lose":
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = do_PATCH = do_DELETE = serve

    def log_message(self, *_):
        pass
