"""WhatsApp's Cloud API, which only pushes: to a webhook on loopback, behind the user's tunnel."""

import asyncio
import hmac

import aiohttp
import msgspec
from aiohttp import web
from msgspec import Struct, field

from engine.integrations.channels.adapter import BadKeyError, BusyError, Ear, RefusedError
from engine.integrations.channels.records import IncomingMessage
from engine.workspace.errors import UserError
from engine.workspace.settings import WhatsAppSettings
from engine.workspace.text import tr

BASE_URL = "https://graph.facebook.com/v24.0"
MAX_PAYLOAD = 3 * 2**20  # bytes, as Meta has it
PATIENCE = 30  # seconds

# Meta asks that errors be told apart by these, and not by their HTTP status.
_BAD_KEY = (0, 190)
_RATE_LIMITS = (4, 80007, 130429, 131056)
_PASSING = (1, 2, 131000, 131016, 133004)


class _Words(Struct, frozen=True):
    body: str = ""
    caption: str = ""


class _Context(Struct, frozen=True):
    forwarded: bool = False
    frequently_forwarded: bool = False


class _Message(Struct, frozen=True):
    id: str
    timestamp: int
    type: str
    phone: str | None = field(name="from", default=None)  # hidden, if they have a username
    from_user_id: str | None = None
    group_id: str = ""
    context: _Context = _Context()
    text: _Words | None = None
    image: _Words | None = None
    video: _Words | None = None
    document: _Words | None = None


class _Error(Struct, frozen=True):
    code: int
    message: str = ""


class _Status(Struct, frozen=True):
    errors: tuple[_Error, ...] = ()


class _Number(Struct, frozen=True):
    phone_number_id: str = ""


class _Value(Struct, frozen=True):
    metadata: _Number = _Number()
    messages: tuple[_Message, ...] = ()
    statuses: tuple[_Status, ...] = ()


class _Change(Struct, frozen=True):
    value: _Value


class _Entry(Struct, frozen=True):
    changes: tuple[_Change, ...] = ()


class _Payload(Struct, frozen=True):
    entry: tuple[_Entry, ...]


class _Failure(Struct, frozen=True):
    error: _Error


class Bot:
    def __init__(self, settings: WhatsAppSettings, token: str, secret: str, verify: str) -> None:
        self._number, self._port = str(settings.number_id), settings.port
        self._url = f"{(settings.base_url or BASE_URL).rstrip('/')}/{self._number}"
        self._token, self._secret, self._verify = token, secret.encode(), verify.encode()

    async def listen(self, ear: Ear) -> None:
        async def take(request: web.Request) -> web.Response:
            return self._take(ear, await request.read(), request.headers.get("X-Hub-Signature-256"))

        try:
            await self._call("GET", self._url)
        except RefusedError as error:
            raise UserError(str(error), hint=tr("Check channels.whatsapp.number_id.")) from None
        app = web.Application(client_max_size=MAX_PAYLOAD)
        app.add_routes([web.get("/", self._handshake), web.post("/", take)])
        server = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await server.setup()
        try:
            await web.TCPSite(server, "127.0.0.1", self._port).start()
            ear.connected()
            await asyncio.Future()
        except OSError as error:
            raise UserError(
                tr("Port {port} cannot be opened: {error}.", port=self._port, error=error.strerror),
                hint=tr("Choose another with channels.whatsapp.port."),
            ) from None
        finally:
            await server.cleanup()

    async def send(self, to: IncomingMessage, text: str, nonce: str) -> None:
        # Without the plus, the business's country code may be put first. A user id in `to` is
        # accepted, and never delivered.
        address = {"to": f"+{to.chat}"} if to.chat.isdecimal() else {"recipient": to.chat}
        message = {
            "messaging_product": "whatsapp",
            "recipient_type": "individual",
            **address,
            "type": "text",
            "text": {"body": text, "preview_url": False},
        }
        await self._call("POST", f"{self._url}/messages", message)

    def escape(self, text: str) -> str:
        """It has no escapes. Inside a monospace block nothing else is markup."""
        if all(text.count(mark) < 2 for mark in "*_~`"):
            return text
        return "```\n" + text.replace("`", "`\u200b") + "\n```"

    async def _handshake(self, request: web.Request) -> web.Response:
        given = request.query.get("hub.verify_token", "").encode(errors="replace")
        if request.query.get("hub.mode") == "subscribe" and hmac.compare_digest(
            given, self._verify
        ):
            return web.Response(text=request.query.get("hub.challenge", ""))
        return web.Response(status=403)

    def _take(self, ear: Ear, body: bytes, signature: str | None) -> web.Response:
        """Anything but 200 has Meta try again."""
        expected = f"sha256={hmac.digest(self._secret, body, 'sha256').hex()}"
        if not hmac.compare_digest((signature or "").encode(errors="replace"), expected.encode()):
            return web.Response(status=403)
        try:
            payload = msgspec.json.decode(body, type=_Payload, strict=False)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            return web.Response(status=400)
        for value in (change.value for entry in payload.entry for change in entry.changes):
            if value.metadata.phone_number_id != self._number:
                continue  # one app can have several numbers
            for message in value.messages:
                if message.type not in ("reaction", "system", "edit", "revoke"):
                    ear.hear(_heard(message))
            for error in (error for status in value.statuses for error in status.errors):
                ear.undelivered(f"{error.message} ({error.code})")
        return web.Response()

    async def _call(self, method: str, url: str, body: object = None) -> None:
        headers, timeout = (
            {"Authorization": f"Bearer {self._token}"},
            aiohttp.ClientTimeout(PATIENCE),
        )
        async with aiohttp.request(method, url, json=body, headers=headers, timeout=timeout) as got:
            if got.ok:
                return
            if got.status >= 500:
                raise ConnectionError(f"HTTP {got.status}")
            error = msgspec.json.decode(await got.read(), type=_Failure).error
        if error.code in _BAD_KEY:
            raise BadKeyError("whatsapp-access")
        if error.code in _RATE_LIMITS:
            raise BusyError
        raise (ConnectionError if error.code in _PASSING else RefusedError)(error.message)


def _heard(message: _Message) -> IncomingMessage:
    words = message.text or message.image or message.video or message.document or _Words()
    text = words.body or words.caption
    is_own = not (message.context.forwarded or message.context.frequently_forwarded)
    sender = message.phone or message.from_user_id or ""
    return IncomingMessage(
        id=message.id,
        sent=message.timestamp,
        sender=sender,
        alias=message.from_user_id or "",
        chat=sender,
        direct=not message.group_id,
        text=text if is_own else "",
        forwarded="" if is_own else text,
        attached=message.type != "text",
    )
