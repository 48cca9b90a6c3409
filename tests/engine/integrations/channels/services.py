"""Loopback stand-ins for the four services, for their real clients to talk to.

Each follows its service's reference in what it sends, what it repeats, and what it refuses.
"""

import asyncio
import hmac
import html
import itertools
import json
import re
import time
from contextlib import suppress
from datetime import UTC, datetime

import aiohttp
from aiohttp import web
from aiohttp.test_utils import TestServer

from tests.conftest import free_port
from tests.support.harness import until


class Service:
    """`faults` are used up by the next sends: limit, drop, refuse, or None for no fault."""

    settings = ""

    def __init__(self):
        self.posts, self.faults, self.tries = [], [], []
        self.is_revoked = False
        self.ids = itertools.count(1)
        app = web.Application()
        app.add_routes(self.routes())
        self.server = TestServer(app, host="127.0.0.1")

    @property
    def url(self):
        return f"http://127.0.0.1:{self.server.port}"

    @property
    def replies(self):
        """As they read on the phone."""
        return [self.rendered(self.text_of(post)) for post in self.posts]

    async def say(self, text, *, sender=None, group=False, forwarded="", photo=False):
        message = self.message(text, sender or self.owner, group, forwarded, photo)
        await self.deliver(message)
        return message

    async def ask(self, text, **how):
        count = len(self.posts)
        await self.say(text, **how)
        await until(lambda: len(self.posts) > count)
        return self.replies[count]

    async def sees(self, phrase):
        return await until(lambda: next((it for it in self.replies if phrase in it), None))

    def post(self, request, body):
        self.tries.append(body)
        fault = self.faults.pop(0) if self.faults else None
        if fault == "drop":
            request.transport.abort()
            return web.Response()
        if fault == "limit":
            return self.limited()
        if fault == "refuse" or len(self.text_of(body).encode("utf-16-le")) > 2 * self.limit:
            return self.refused()
        self.posts.append(body)
        return self.posted(body)

    def text_of(self, post):
        return post["text"]


class Telegram(Service):
    name, owner, stranger, limit = "telegram", "1001", "2002", 4096
    keys = {"telegram-bot": "12345:dummy-telegram-token"}

    def __init__(self):
        super().__init__()
        self.updates, self.polls, self.update_ids = [], [], itertools.count(500)

    def routes(self):
        return [web.post("/bot{token}/{method}", self.call)]

    async def call(self, request):
        body = dict(await request.post())
        if self.is_revoked or request.match_info["token"] != self.keys["telegram-bot"]:
            return self.error(401, "Unauthorized")
        match request.match_info["method"]:
            case "getMe":
                return self.ok({"id": 12345, "is_bot": True, "first_name": "B", "username": "b"})
            case "sendMessage":
                return self.post(request, body)
        self.updates = [it for it in self.updates if it["update_id"] >= int(body.get("offset", 0))]
        if int(body.get("timeout", 0)):
            self.polls.append(request.transport)
            await until(lambda: self.updates)
        return self.ok(self.updates)

    def message(self, text, sender, group, forwarded, photo):
        now = int(time.time())
        message = {
            "message_id": next(self.ids),
            "date": now,
            "from": {"id": int(sender), "is_bot": False, "first_name": "A"},
            "chat": {"id": -7, "type": "group"}
            if group
            else {"id": int(sender), "type": "private"},
            "caption" if photo else "text": forwarded or text,
        }
        if forwarded:
            message["forward_origin"] = {
                "type": "hidden_user",
                "date": now,
                "sender_user_name": "X",
            }
        if quoted := re.fullmatch(r"(?s)(.*\n)>+ (.*)", text):  # the app takes the marks out
            quote = {"type": "blockquote", "offset": len(quoted[1]), "length": len(quoted[2])}
            message |= {"text": quoted[1] + quoted[2], "entities": [quote]}
        if photo:
            message["photo"] = [{"file_id": "f", "file_unique_id": "u", "width": 1, "height": 1}]
        return message

    async def deliver(self, message):
        self.updates.append({"update_id": next(self.update_ids), "message": message})

    async def drop(self):
        (await until(lambda: self.polls)).pop().abort()

    def ok(self, result):
        return web.json_response({"ok": True, "result": result})

    def error(self, code, description, **more):
        body = {"ok": False, "error_code": code, "description": description, **more}
        return web.json_response(body, status=code)

    def limited(self):
        return self.error(429, "Too Many Requests: retry after 1", parameters={"retry_after": 1})

    def refused(self):
        return self.error(403, "Forbidden: bot was blocked by the user")

    def posted(self, body):
        return self.ok(self.message(body["text"], body["chat_id"], False, "", False))

    def rendered(self, text):
        return text.replace("\u2060", "")


class Socketed(Service):
    """It pushes to an open socket only. Otherwise a message is to be found in the history."""

    def __init__(self):
        super().__init__()
        self.history, self.socket, self.transport = [], None, None

    async def opened(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        self.transport = request.transport
        return socket

    async def deliver(self, message):
        if message not in self.history:
            self.history.append(message)
        if self.socket is not None:
            with suppress(ConnectionError):
                await self.socket.send_json(self.event(message))

    async def drop(self):
        self.socket = None
        self.transport.abort()


class Slack(Socketed):
    name, owner, stranger, limit = "slack", "U0OWNER", "U0OTHER", 4000
    keys = {"slack-bot": "dummy-slack-bot", "slack-app": "dummy-slack-app"}

    def __init__(self):
        super().__init__()
        self.unacknowledged = set()

    def routes(self):
        return [web.get("/link", self.link), web.route("*", "/{method}", self.call)]

    async def link(self, request):
        socket = self.socket = await self.opened(request)
        await socket.send_json({"type": "hello", "num_connections": 1})
        async for frame in socket:
            self.unacknowledged.discard(frame.json()["envelope_id"])
        return socket

    async def call(self, request):
        method = request.match_info["method"]
        is_json = request.content_type == "application/json"
        body = {**request.query, **await (request.json() if is_json else request.post())}
        key = self.keys["slack-app" if method == "apps.connections.open" else "slack-bot"]
        if self.is_revoked or request.headers["Authorization"] != f"Bearer {key}":
            return web.json_response({"ok": False, "error": "invalid_auth"})
        match method:
            case "auth.test":
                return self.ok(user_id="U0BOT")
            case "apps.connections.open":
                return self.ok(url=f"ws://127.0.0.1:{self.server.port}/link")
            case "conversations.open":
                return self.ok(channel={"id": f"D{body['users']}"})
            case "conversations.history":
                found = [
                    {key: it[key] for key in it.keys() - {"channel", "channel_type"}}
                    for it in reversed(self.history)
                    if it["channel"] == body["channel"] and float(it["ts"]) > float(body["oldest"])
                ]
                start = int(body.get("cursor", 0))
                more = {"next_cursor": str(start + 2) if found[start + 2 :] else ""}
                return self.ok(messages=found[start : start + 2], response_metadata=more)
        return self.post(request, body)

    def message(self, text, sender, group, forwarded, photo):
        message = {
            "type": "message",
            "ts": f"{time.time():.6f}",
            "user": sender,
            "channel": "G1" if group else f"D{sender}",
            "channel_type": "mpim" if group else "im",
            "text": re.sub(r"https://\S+", r"<\g<0>>", html.escape(text, quote=False)),
        }
        if forwarded:
            message["attachments"] = [{"is_share": True, "is_msg_unfurl": True, "text": forwarded}]
        return message | ({"subtype": "file_share", "files": [{"id": "F1"}]} if photo else {})

    def event(self, message):
        self.unacknowledged.add(envelope := f"envelope-{next(self.ids)}")
        payload = {"type": "event_callback", "event_id": f"Ev{message['ts']}", "event": message}
        return {"type": "events_api", "envelope_id": envelope, "payload": payload}

    def ok(self, **fields):
        return web.json_response({"ok": True, **fields})

    def limited(self):
        body = {"ok": False, "error": "ratelimited"}
        return web.json_response(body, status=429, headers={"Retry-After": "1"})

    def refused(self):
        return web.json_response({"ok": False, "error": "channel_not_found"})

    def posted(self, body):
        # Slack tells an app of its own messages too. This one claims to be the owner's.
        echo = self.message(body["text"], self.owner, False, "", False) | {"bot_id": "B1"}
        self.echo = asyncio.ensure_future(self.deliver(echo))
        return self.ok(ts=echo["ts"])

    def rendered(self, text):
        return html.unescape(text)


class Discord(Socketed):
    name, owner, stranger, limit = "discord", "1001", "2002", 2000
    keys = {"discord-bot": "dummy-discord-token"}
    EPOCH = 1420070400000

    def __init__(self):
        super().__init__()
        self.sequence, self.greetings = itertools.count(1), []

    def routes(self):
        return [web.get("/", self.gateway), web.route("*", "/{path:.+}", self.call)]

    async def gateway(self, request):
        socket = await self.opened(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41250}})
        async for frame in socket:
            match frame.json():
                case {"op": 1}:
                    await socket.send_json({"op": 11})
                case {"op": 2 | 6 as op, "d": greeting}:
                    self.greetings.append(greeting)
                    ready = {"user": self.user("9"), "guilds": [], "session_id": "s"}
                    ready["resume_gateway_url"] = f"ws://127.0.0.1:{self.server.port}/"
                    await socket.send_json(self.event(ready, "READY" if op == 2 else "RESUMED"))
                    self.socket = socket
        return socket

    async def call(self, request):
        if self.is_revoked or request.headers["Authorization"] != f"Bot {self.keys['discord-bot']}":
            return self.json({"message": "401: Unauthorized", "code": 0}, 401)
        match request.method, request.match_info["path"].split("/"):
            case "GET", ["users", "@me"]:
                return self.json(self.user("9"))
            case "GET", ["oauth2", "applications", "@me"]:
                empty = dict.fromkeys(("name", "description", "icon", "verify_key"), "")
                flags = {"bot_public": False, "bot_require_code_grant": False}
                return self.json({"id": "9", "owner": self.user(self.owner), **empty, **flags})
            case "GET", ["gateway", "bot"]:
                url = f"ws://127.0.0.1:{self.server.port}/"
                return self.json({"url": url, "shards": 1, "session_start_limit": {}})
            case "POST", ["users", "@me", "channels"]:
                who = (await request.json())["recipient_id"]
                return self.json({"id": f"5{who}", "type": 1, "recipients": [self.user(who)]})
            case "GET", ["channels", chat, "messages"]:
                own = (it for it in reversed(self.history) if it["channel_id"] == chat)
                return self.json([it for it in own if int(it["id"]) > int(request.query["after"])])
        body = await request.json()
        assert len(body["nonce"]) <= 25
        if body["enforce_nonce"] and any(it["nonce"] == body["nonce"] for it in self.posts):
            return self.posted(body)
        if self.faults[:1] == ["unanswered"]:
            self.posts.append(body)
            self.faults[0] = "drop"
        return self.post(request, body)

    def user(self, id_):
        user = {"id": str(id_), "username": "a", "discriminator": "0", "avatar": None}
        return user | {"bot": id_ == "9"}

    def message(self, text, sender, group, forwarded, photo):
        file = {"id": "1", "size": 1, "filename": "a.png", "url": "", "proxy_url": ""}
        content = {"type": 0, "content": text, "embeds": [], "attachments": [file] * photo}
        content |= {"timestamp": datetime.now(UTC).isoformat(), "edited_timestamp": None}
        id_ = (int(time.time() * 1000) + 1 - self.EPOCH << 22) + next(self.ids)
        message = content | {"id": str(id_), "author": self.user(sender)}
        message |= {"channel_id": "7", "guild_id": "8"} if group else {"channel_id": f"5{sender}"}
        if forwarded:
            message["message_reference"] = {"type": 1, "channel_id": "6", "message_id": "6"}
            message["message_snapshots"] = [{"message": content | {"content": forwarded}}]
        return message

    def event(self, data, name="MESSAGE_CREATE"):
        return {"op": 0, "t": name, "s": next(self.sequence), "d": data}

    def json(self, body, status=200):
        headers = {"Content-Type": "application/json", "Via": "1.1 google"}
        return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)

    def limited(self):
        body = {"message": "You are being rate limited.", "retry_after": 0.05, "global": False}
        return self.json(body, 429)

    def refused(self):
        return self.json({"message": "Cannot send messages to this user", "code": 50007}, 403)

    def posted(self, body):
        echo = self.message(body["content"], "9", False, "", False) | {"channel_id": "51001"}
        self.echo = asyncio.ensure_future(self.deliver(echo))
        return self.json(echo)

    def text_of(self, post):
        return post["content"]

    def rendered(self, text):
        return re.sub(r"\\(\W|_)", r"\1", text).replace("\u200b", "")


class WhatsApp(Service):
    name, owner, stranger, limit = "whatsapp", "15550100001", "15550100002", 4096
    keys = {f"whatsapp-{it}": f"dummy-{it}-value" for it in ("access", "secret", "verify")}

    def __init__(self):
        super().__init__()
        self.port, self.retries = free_port(), []
        self.hides_numbers = False  # as it may for somebody with a username
        self.settings = f'number_id = "77"\nport = {self.port}\n'
        self.webhook = f"http://127.0.0.1:{self.port}/"

    def routes(self):
        return [web.get("/77", self.call), web.post("/77/messages", self.call)]

    async def call(self, request):
        token = f"Bearer {self.keys['whatsapp-access']}"
        if self.is_revoked or request.headers["Authorization"] != token:
            return self.error(190, "Error validating access token", 401)
        if request.method == "GET":
            return web.json_response({"id": "77"})
        body = await request.json()
        if "to" in body and not body["to"].removeprefix("+").isdecimal():
            return self.posted(body)  # accepted, and delivered to nobody
        if not (body.get("to") or body.get("recipient")):
            return self.error(100, "The parameter to is required.")
        return self.post(request, body)

    def user_id(self, number):
        return f"US.9a{number[::-1]}"

    def message(self, text, sender, group, forwarded, photo):
        message = {"from_user_id": self.user_id(sender), "id": f"wamid.{next(self.ids)}"}
        message |= {} if self.hides_numbers else {"from": sender}
        message |= {"timestamp": str(int(time.time())), "type": "image" if photo else "text"}
        message[message["type"]] = {"caption" if photo else "body": forwarded or text}
        message |= {"context": {"forwarded": True}} if forwarded else {}
        return message | ({"group_id": "G1"} if group else {})

    def payload(self, number="77", **value):
        value |= {"messaging_product": "whatsapp", "metadata": {"phone_number_id": number}}
        entry = {"id": "1", "changes": [{"field": "messages", "value": value}]}
        return json.dumps({"object": "whatsapp_business_account", "entry": [entry]}).encode()

    async def push(self, body, secret=keys["whatsapp-secret"]):
        signature = f"sha256={hmac.digest(secret.encode(), body, 'sha256').hex()}"
        headers = {"X-Hub-Signature-256": signature} if secret else {}
        async with aiohttp.request("POST", self.webhook, data=body, headers=headers) as response:
            return response.status

    async def deliver(self, message):
        try:
            assert await self.push(self.payload(messages=[message])) == 200
        except aiohttp.ClientConnectionError:
            self.retries.append(message)

    async def try_again(self):
        messages, self.retries = self.retries, []
        for message in messages:
            await self.deliver(message)

    async def drop(self):
        """The tunnel goes down halfway through a delivery."""
        _, writer = await asyncio.open_connection("127.0.0.1", self.port)
        writer.write(b"POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 99\r\n\r\n{")
        await writer.drain()
        writer.close()

    def error(self, code, message, status=400):
        error = {"message": message, "type": "OAuthException", "code": code, "fbtrace_id": "x"}
        return web.json_response({"error": error}, status=status)

    def limited(self):
        return self.error(131056, "(#131056) pair rate limit hit")

    def refused(self):
        return self.error(131030, "(#131030) Recipient phone number not in allowed list")

    def posted(self, body):
        return web.json_response({"messaging_product": "whatsapp", "messages": [{"id": "wamid"}]})

    def text_of(self, post):
        return post["text"]["body"]

    def rendered(self, text):
        return text.removeprefix("```\n").removesuffix("\n```").replace("\u200b", "")
