import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from engine.workspace.workspace import open_workspace
from tests.support.schedulers import Schedulers


@pytest.fixture(autouse=True)
def system(tmp_path, monkeypatch):
    return Schedulers(tmp_path / "bin", monkeypatch)


@pytest.fixture
def workspace(vault):
    return open_workspace(vault)


@pytest.fixture
def phone():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if http.status == 200:
                http.heard.append(body["message"])
            self.send_response(http.status)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        http.heard, http.status = [], 200
        http.address = f"json://127.0.0.1:{http.server_port}/dummy-topic"
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        yield http
        http.shutdown()
