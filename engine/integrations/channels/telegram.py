"""Telegram, by long polling. An update is confirmed by asking for those after it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import telegram
from telegram import error as errors
from telegram.constants import ChatType, MessageEntityType

from engine.integrations.channels.adapter import BadKeyError, BusyError, Ear, RefusedError
from engine.integrations.channels.records import IncomingMessage
from engine.workspace.settings import ChannelSettings

BASE_URL = "https://api.telegram.org"
POLL = 25  # seconds
SEND_PATIENCE = 30  # giving up sooner would send again what may have arrived

_QUOTATIONS = (MessageEntityType.BLOCKQUOTE, MessageEntityType.EXPANDABLE_BLOCKQUOTE)


class Bot:
    def __init__(self, settings: ChannelSettings, token: str) -> None:
        url = (settings.base_url or BASE_URL).rstrip("/")
        self._bot = telegram.Bot(token, f"{url}/bot", f"{url}/file/bot")

    async def listen(self, ear: Ear) -> None:
        offset, wait = None, 0
        with _errors():
            async with self._bot as bot:
                while True:
                    updates = await bot.get_updates(offset, None, wait, ["message"])
                    for update in updates:
                        if (message := update.message) and message.from_user:
                            ear.hear(_heard(message, message.from_user))
                        offset = update.update_id + 1
                    ear.connected()
                    wait = POLL

    async def send(self, to: IncomingMessage, text: str, nonce: str) -> None:
        with _errors():
            await self._bot.send_message(
                to.chat,
                text,
                message_thread_id=int(to.thread) if to.thread else None,
                # To draw a preview, Telegram would fetch whatever address a model wrote.
                link_preview_options=telegram.LinkPreviewOptions(is_disabled=True),
                read_timeout=SEND_PATIENCE,
            )

    def escape(self, text: str) -> str:
        """With no parse mode there is no markup, but @name is still a mention."""
        return re.sub(r"(?a)(?<![\w/])@(?=\w)", "@\u2060", text)


def _heard(message: telegram.Message, sender: telegram.User) -> IncomingMessage:
    entities = (*message.entities, *message.caption_entities)
    links = (it.url for it in entities if it.url)
    text = "\n".join([message.text or message.caption or "", *links])
    is_own = not (message.forward_origin or message.via_bot)
    return IncomingMessage(
        id=str(message.message_id),
        sent=message.date.timestamp(),
        sender=str(sender.id),
        chat=str(message.chat_id),
        thread=str(message.message_thread_id) if message.is_topic_message else "",
        direct=message.chat.type == ChatType.PRIVATE,
        text=text if is_own else "",
        forwarded="" if is_own else text,
        quoting=any(it.type in _QUOTATIONS for it in entities),
        attached=bool(message.effective_attachment),
    )


@contextmanager
def _errors() -> Iterator[None]:
    try:
        yield
    except errors.InvalidToken:
        raise BadKeyError("telegram-bot") from None
    except errors.RetryAfter as error:
        wait = error.retry_after
        raise BusyError(wait.total_seconds() if isinstance(wait, timedelta) else wait) from None
    except (errors.BadRequest, errors.Forbidden) as error:
        raise RefusedError(error.message) from None
