"""Slack, in Socket Mode. It repeats an event for only minutes, so the rest is read from history."""

import asyncio
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from slack_sdk.errors import SlackApiError
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.async_client import AsyncBaseSocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.socket_mode.response import SocketModeResponse
from slack_sdk.web.async_client import AsyncWebClient

from engine.integrations.channels.adapter import BadKeyError, BusyError, Ear, RefusedError
from engine.integrations.channels.records import IncomingMessage
from engine.workspace.errors import UserError
from engine.workspace.settings import ChannelSettings
from engine.workspace.text import paragraphs, tr

BASE_URL = "https://slack.com/api"
CONNECT_PATIENCE = 30  # seconds; the library would try one stale address for ever
WATCH_INTERVAL = 1.0

_BAD_KEY = {
    *("invalid_auth", "not_authed", "account_inactive"),
    *("token_revoked", "token_expired", "not_allowed_token_type"),
}
_PASSING = {"internal_error", "fatal_error", "service_unavailable", "request_timeout"}
_WRITTEN = (None, "file_share", "thread_broadcast", "me_message")  # and not edits or notices


class Bot:
    def __init__(self, settings: ChannelSettings, bot_token: str, app_token: str) -> None:
        url = (settings.base_url or BASE_URL).rstrip("/")
        self._web = AsyncWebClient(bot_token, f"{url}/", retry_handlers=[])
        self._app_token = app_token

    async def listen(self, ear: Ear) -> None:
        async def take(client: AsyncBaseSocketModeClient, request: SocketModeRequest) -> None:
            event = request.payload.get("event", {})
            if event.get("type") == "message" and _is_written(event):
                ear.hear(_heard(event, event["channel"], direct=event.get("channel_type") == "im"))
            await client.send_socket_mode_response(SocketModeResponse(request.envelope_id))

        with _errors("slack-bot"):
            await self._web.auth_test()
        socket = SocketModeClient(
            self._app_token, web_client=self._web, auto_reconnect_enabled=False
        )
        socket.socket_mode_request_listeners.append(take)
        try:
            with _errors("slack-app"):
                socket.wss_uri = await socket.issue_new_wss_url()
            async with asyncio.timeout(CONNECT_PATIENCE):
                await socket.connect()  # type: ignore[no-untyped-call]
            with _errors("slack-bot"):
                await ear.catch_up(self._history)
            ear.connected()
            while await socket.is_connected():  # noqa: ASYNC110
                await asyncio.sleep(WATCH_INTERVAL)
        finally:
            await socket.close()  # type: ignore[no-untyped-call]

    async def send(self, to: IncomingMessage, text: str, nonce: str) -> None:
        with _errors("slack-bot"):
            await self._web.chat_postMessage(
                channel=to.chat,
                thread_ts=to.thread or None,
                text=text,
                mrkdwn=False,
                parse="none",
                unfurl_links=False,
                unfurl_media=False,
            )

    def escape(self, text: str) -> str:
        """Every mention is in angle brackets."""
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")

    async def _history(self, sender: str, since: float) -> list[IncomingMessage]:
        try:
            with _errors("slack-bot"):
                chat = (await self._web.conversations_open(users=sender))["channel"]["id"]
        except RefusedError:
            return []  # an id that is nobody's must not keep the others from being heard
        pages = await self._web.conversations_history(channel=chat, oldest=f"{since:.6f}")
        return [
            _heard(message, chat, direct=True)
            async for page in pages
            for message in page["messages"]
            if _is_written(message)
        ]


def _is_written(message: Mapping[str, Any]) -> bool:
    """By a person. An app that posts in their name has a `bot_id` too."""
    return message.get("subtype") in _WRITTEN and "user" in message and not message.get("bot_id")


def _heard(message: Mapping[str, Any], chat: str, *, direct: bool) -> IncomingMessage:
    attachments = message.get("attachments", ())
    shared = [it for it in attachments if it.get("is_share") or it.get("is_msg_unfurl")]
    thread = message.get("thread_ts", "")
    return IncomingMessage(
        id=message["ts"],
        sent=float(message["ts"]),
        sender=message["user"],
        chat=chat,
        thread="" if thread == message["ts"] else thread,
        direct=direct,
        text=_as_typed(message.get("text", "")),
        forwarded=paragraphs(*(_as_typed(it.get("text", "")) for it in shared)),
        attached=any(it.get("files") for it in (message, *shared)),
    )


def _as_typed(text: str) -> str:
    def link(found: re.Match[str]) -> str:
        target, _, label = found[1].partition("|")
        return (label or target) if target.endswith(label) else f"{label} ({target})"

    text = re.sub(r"<([^<>]+)>", link, text)
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


@contextmanager
def _errors(key: str) -> Iterator[None]:
    try:
        yield
    except SlackApiError as error:
        response = error.response
        status = getattr(response, "status_code", None) or response.status
        if status == 429:
            raise BusyError(float(response.headers.get("Retry-After", 0))) from None
        if status != 200 or (code := response["error"]) in _PASSING:
            raise ConnectionError(f"HTTP {status}") from None
        if code in _BAD_KEY:
            raise BadKeyError(key) from None
        if code == "missing_scope":
            raise UserError(
                tr("The Slack app lacks the scope {scope}.", scope=response["needed"]),
                hint=tr("Add it, and install the app again."),
            ) from None
        raise RefusedError(code) from None
