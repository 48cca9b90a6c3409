"""Discord, by its gateway. What was said while no session was open is read from history."""

import asyncio
import re
from datetime import UTC, datetime

import discord
from discord.gateway import DiscordWebSocket
from discord.http import Route
from yarl import URL

from engine.integrations.channels.adapter import BadKeyError, Ear, RefusedError
from engine.integrations.channels.records import IncomingMessage
from engine.workspace.settings import ChannelSettings
from engine.workspace.text import paragraphs, tr

BASE_URL = "https://discord.com/api/v10"

# An address is left whole: a backslash would become part of it.
_MARKUP = re.compile(r"(?m)(https?://[^\s<>\[\]`|*]+)|([\\*_~|`<\[])|^( *)([>#-])")


class Bot:
    _client: discord.Client

    def __init__(self, settings: ChannelSettings, token: str) -> None:
        Route.BASE = (settings.base_url or BASE_URL).rstrip("/")  # the library has no option for it
        self._token = token

    async def listen(self, ear: Ear) -> None:
        # Direct messages need no privileged intent, and nothing said in a server even arrives.
        client = self._client = discord.Client(intents=discord.Intents(dm_messages=True))
        sessions = asyncio.Queue[None]()

        @client.event
        async def on_message(message: discord.Message) -> None:
            if _is_written(message):
                ear.hear(_heard(message))

        @client.event
        async def on_connect() -> None:
            sessions.put_nowait(None)

        @client.event
        async def on_resumed() -> None:
            sessions.put_nowait(None)

        @client.event
        async def on_disconnect() -> None:
            if not client.is_closed():
                ear.dropped(tr("the connection was closed"))

        async def catch_up() -> None:
            while True:
                await sessions.get()
                await ear.catch_up(self._history)
                ear.connected()

        try:
            async with client:
                await client.login(self._token)
                DiscordWebSocket.DEFAULT_GATEWAY = URL((await client.http.get_bot_gateway())[1])
                async with asyncio.TaskGroup() as tasks:
                    catching_up = tasks.create_task(catch_up())
                    await client.connect()
                    catching_up.cancel()
        except discord.LoginFailure:
            raise BadKeyError("discord-bot") from None
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def send(self, to: IncomingMessage, text: str, nonce: str) -> None:
        """The library waits out rate limits, and Discord drops a nonce that it has just seen."""
        try:
            await self._client.get_partial_messageable(int(to.chat)).send(
                text,
                nonce=nonce,
                allowed_mentions=discord.AllowedMentions.none(),
                suppress_embeds=True,
            )
        except discord.HTTPException as error:
            if error.status == 401:
                raise BadKeyError("discord-bot") from None
            if error.status in (400, 403, 404):
                raise RefusedError(error.text) from None
            raise

    def escape(self, text: str) -> str:
        escaped = _MARKUP.sub(lambda it: it[1] or f"{it[3] or ''}\\{it[2] or it[4]}", text)
        return discord.utils.escape_mentions(escaped)

    async def _history(self, sender: str, since: float) -> list[IncomingMessage]:
        try:
            chat = await self._client.create_dm(discord.Object(sender))
        except discord.HTTPException as error:
            if error.status in (400, 403, 404):
                return []  # an id that is nobody's must not keep the others from being heard
            raise
        messages = chat.history(limit=None, after=datetime.fromtimestamp(since, UTC))
        return [_heard(message) async for message in messages if _is_written(message)]


def _is_written(message: discord.Message) -> bool:
    return not (message.author.bot or message.is_system())


def _heard(message: discord.Message) -> IncomingMessage:
    snapshots = message.message_snapshots
    return IncomingMessage(
        id=str(message.id),
        sent=message.created_at.timestamp(),
        sender=str(message.author.id),
        chat=str(message.channel.id),
        direct=isinstance(message.channel, discord.DMChannel),
        text=message.content,
        forwarded=paragraphs(*(each.content for each in snapshots)),
        attached=bool(message.attachments or message.stickers)
        or any(each.attachments for each in snapshots),
    )
