"""Loopback servers: a real Dovecot, and HTTP for calendars and for traces."""

import asyncio
import grp
import os
import pwd
import secrets
import shutil
import socket
import ssl
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import StreamRequestHandler, TCPServer

import trustme
from imapclient import IMAPClient

from engine.worker.tracing import TRACING
from tests.conftest import free_port
from tests.support.harness import PATIENCE

PASSWORD = 'a "quoted" pass-canary'
DOVECOT = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")
CONFIG = """
base_dir = {root}/run
state_dir = {root}/run
log_path = {root}/log
listen = 127.0.0.1
protocols = imap
ssl = required
ssl_cert = <{root}/server.pem
ssl_key = <{root}/server.pem
auth_failure_delay = 0
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
first_valid_uid = 1
first_valid_gid = 1
mail_location = maildir:~/Maildir
mail_fsync = never
mail_max_userip_connections = 2
passdb {{
  driver = passwd-file
  args = {root}/users
  default_fields = nodelay=y
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={root}/mail/%u
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {plain}
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
"""


async def exported():
    """Wait until each finished run's trace has been sent."""
    for thread in threading.enumerate():
        if thread.name == TRACING:
            await asyncio.to_thread(thread.join)


class Dovecot:
    @staticmethod
    def is_installed():
        return DOVECOT and Path("/usr/lib/dovecot/imap").exists()

    def __enter__(self):
        # Not under tmp_path: its sockets need short paths, and it will not keep mail as root.
        self.root = root = Path(tempfile.mkdtemp(prefix="imap-"))
        owner = pwd.getpwuid(os.geteuid()) if os.geteuid() else pwd.getpwnam("nobody")
        root.chmod(0o755)
        (root / "mail").mkdir()
        os.chown(root / "mail", owner.pw_uid, owner.pw_gid)
        authority, self.ca_file = trustme.CA(), root / "ca.pem"
        authority.cert_pem.write_to_path(self.ca_file)
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
            root / "server.pem"
        )
        self.port, self.plain = free_port(), free_port()
        self._users = [secrets.token_hex(4) for _ in range(100)]
        (root / "users").write_text("".join(f"{it}:{{PLAIN}}{PASSWORD}\n" for it in self._users))
        group = grp.getgrgid(owner.pw_gid).gr_name
        (root / "conf").write_text(CONFIG.format(user=owner.pw_name, group=group, **vars(self)))
        self._process = subprocess.Popen([DOVECOT, "-F", "-c", root / "conf"])
        deadline = time.monotonic() + PATIENCE
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.plain)):
                return self
            time.sleep(0.02)
        self.__exit__()
        raise RuntimeError("dovecot did not start")

    def __exit__(self, *_):
        self._process.terminate()
        self._process.wait()
        shutil.rmtree(self.root, ignore_errors=True)

    def new_user(self):
        return self._users.pop()

    def client(self, user):
        trusted = ssl.create_default_context(cafile=self.ca_file)
        client = IMAPClient("127.0.0.1", self.port, ssl_context=trusted)
        client.login(user, PASSWORD)
        return client


class ExchangeOnline(TCPServer):
    """It offers passwords a way in, and turns every one down."""

    def __init__(self, ca_file):
        super().__init__(("127.0.0.1", 0), _ExchangeHandler)
        authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.cert_pem.write_to_path(ca_file)
        authority.issue_cert("127.0.0.1").configure_cert(tls)
        self.socket = tls.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _ExchangeHandler(StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"* OK Microsoft Exchange IMAP4 service ready.\r\n")
        for line in self.rfile:
            tag, command, *_ = line.split()
            if command != b"CAPABILITY":
                self.wfile.write(tag + b" NO Basic authentication is disabled.\r\n")
                return
            self.wfile.write(b"* CAPABILITY IMAP4 IMAP4rev1 AUTH=PLAIN AUTH=XOAUTH2\r\n")
            self.wfile.write(tag + b" OK CAPABILITY completed.\r\n")


class Web(ThreadingHTTPServer):
    """Answers with `body`, once it has used up its `faults`: a status and headers, or "drop"."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.body, self.faults, self.requests = b"", [], []
        self.may_answer = threading.Event()
        self.may_answer.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.may_answer.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, sent = self.server, self.rfile.read(int(self.headers.get("content-length", 0)))
        server.requests.append((self.path, self.headers, sent))
        server.may_answer.wait(PATIENCE)
        fault = server.faults.pop(0) if server.faults else (200, {})
        if fault == "drop" and sent:
            return
        status, headers = (200, {}) if fault == "drop" else fault
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(server.body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(server.body[:50] if fault == "drop" else server.body)

    do_POST = do_GET

    def log_message(self, *_):
        pass
