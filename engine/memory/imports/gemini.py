"""Takeout keeps Gemini as a log of activity: a prompt in each title, and its answer as HTML."""

import re
from html.parser import HTMLParser

from msgspec import Struct, convert

from engine.memory.imports.conversation import (
    ImportedConversation,
    ImportedTurn,
    Time,
    began,
    key_of,
)
from engine.workspace.text import paragraphs

# What a title opens with, in the account's language. One that is not known here stays in place.
_PROMPTED = re.compile(
    r"(?:Prompted|Asked|Said|Submitted query|Hiciste la petición|Υποβλήθηκε το ερώτημα):?\s+"
    r"|(?:Prompt|Eingegebener Prompt|Has dicho|Sorulan istem|送信したメッセージ)\s*[:：]\s*"
)
_OTHER_ACTIVITY = re.compile(r"(?:Used|Gave|Created|Added|Selected|Cleared|Deleted|Shared) ")
_OPENS = {"br": "\n", "li": "\n- ", "tr": "\n", "pre": "\n\n```\n"}
_CLOSES = {"td": " | ", "th": " | ", "pre": "\n```\n\n"} | dict.fromkeys(
    ("p", "div", "ul", "ol", "table", "h1", "h2", "h3", "h4", "h5", "h6"), "\n\n"
)


class _Answer(Struct):
    html: str = ""


class _Record(Struct, rename="camel"):
    title: str
    time: Time
    header: str = "Gemini"
    safe_html_item: list[_Answer] | None = None


def read(raw: object) -> ImportedConversation:
    record = convert(raw, _Record)
    at, turns = began(record.time, ()), []
    prefix = _PROMPTED.match(record.title)
    is_ours = "Gemini" in record.header or "Bard" in record.header
    if is_ours and not _OTHER_ACTIVITY.match(record.title):
        prompt = record.title[prefix.end() if prefix else 0 :].strip()
        answer = paragraphs(*(_Text(each.html).text for each in record.safe_html_item or ()))
        # Known by its moment, since a change of the account's language rewrites every title.
        # A time in whole seconds might be shared, so there the words count too.
        identity = ("Gemini", at, "" if at % 1 else prompt)
        turns = [ImportedTurn(key_of(*identity), "User", prompt)]
        turns.append(ImportedTurn(key_of(*identity, "answer"), "Assistant", answer))
    return ImportedConversation("Gemini", "", at, tuple(it for it in turns if it.text), by_day=True)


class _Text(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self._pieces: list[str] = []
        self._link = ""
        self.feed(html)
        self.close()
        self.text = re.sub(r"\n{3,}", "\n\n", "".join(self._pieces)).strip()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._pieces.append(_OPENS.get(tag, ""))
        if tag == "a":
            self._link = dict(attrs).get("href") or ""

    def handle_endtag(self, tag: str) -> None:
        self._pieces.append(f" ({self._link})" if tag == "a" and self._link else "")
        self._pieces.append(_CLOSES.get(tag, ""))

    def handle_data(self, data: str) -> None:
        if not self.cdata_elem:  # a script or a style
            self._pieces.append(data)
