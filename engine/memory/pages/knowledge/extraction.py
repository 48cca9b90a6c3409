"""Finding what a document is about from its markup, and comparing the names that are found."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from unicodedata import normalize

from engine.workspace.text import one_line
from vault.claims import content_words
from vault.dates import find_day
from vault.markdown import prose_lines, unescaped
from vault.notes import Note

_UNSPACED = "\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
_TOKEN = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+(?:\+\+|#)?")
_ACCENTS = re.compile("[\u0300-\u036f]")


def key(text: str) -> str:
    """Its words, each between spaces, with no case or accents. So `in` finds only whole names.

    Each character of a script that has no spaces is a word.
    """
    plain = text if text.isascii() else normalize("NFC", _ACCENTS.sub("", normalize("NFKD", text)))
    return f" {' '.join(_TOKEN.findall(plain.casefold()))} "


def is_name(name: str) -> bool:
    """One letter or character, or a bare number, would be found in anything."""
    letters = key(name).replace(" ", "")
    return len(letters) > 1 and not letters.isdigit()


def mentioned(text: str, keys: Iterable[str]) -> list[str]:
    """The keys that occur, in the order of the text. New York does not also mention York."""
    rest, found = key(text), {}
    for name in sorted((each for each in keys if each in rest), key=len, reverse=True):
        if (at := rest.find(name)) >= 0:
            found[name] = at
            rest = rest.replace(name, f" {'_' * (len(name) - 2)} ")
    return sorted(found, key=found.__getitem__)


CONFIDENCE = {"link": 0.8, "definition": 0.75, "heading": 0.7, "related": 0.6, "bold": 0.5}
REPEAT, REPEATED_LINK, TOPIC = 0.1, 0.15, 0.1
MAX_ENTITIES = 15
MAX_CLAIMS = 3
NAME_CHARS, NAME_WORDS = 60, 6
CLAIM_CHARS = 300
CLAIM_WORDS = 2  # beside the name

_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_ITEM = re.compile(r"\s*(?:>\s*)*(?:[-*+]|\d+[.)])\s+(?:\[.\]\s+)?")
_LINK = re.compile(r"(!?)\[\[([^\[\]|#]{1,200})(?:#[^\[\]|]{0,200})?(?:\|([^\[\]]{0,200}))?\]\]")
_WEB_LINK = re.compile(r"!?\[([^\[\]]{0,300})\]\([^()]{0,2000}\)")
_BOLD = re.compile(r"(\*\*|__)(?=\S)([^*_\n]{2,80})\1")
_DEFINES = re.compile(r"\s*(?:[:：—–]|- |(?:is|are|means|refers to)\b|是|とは)")
_CODE = re.compile(r"`[^`]*`")
_NUMBERED = re.compile(r"^\d+(?:\.\d+)*[.)、]\s*|^\d+(?:\.\d+)+\s+")
_TIMED = re.compile(r"\d:\d\d")
_ATTACHMENT = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|pdf|mp[34]|base|canvas)$", re.IGNORECASE)
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b[DM]r\.)(?<!\bMs\.)(?<!\bMrs\.)\s+(?![a-z])|(?<=[。！？])"
)
_GENERIC = frozenset(
    map(
        key,
        """overview, summary, introduction, intro, conclusion, conclusions, background, context,
        note, notes, details, references, sources, links, see also, related, example, examples,
        usage, installation, setup, contents, table of contents, appendix, abstract, results,
        discussion, todo, to-do, to-dos, tasks, next steps, key points, key takeaways, questions,
        quotes, directions, instructions, ingredients, steps, get started, getting started, tips,
        faq, warning, important, tip, status, date, user, assistant, sessions, heartbeats,
        memory maintenance, decisions, lessons, key conversations, daily log, 概述, 摘要, 总结,
        简介, 背景, 结论, 参考, 参考资料, 注意, 概要, はじめに, まとめ, 結論""".split(","),  # noqa: SIM905
    )
)


@dataclass(frozen=True, slots=True)
class Entity:
    name: str
    confidence: float
    claims: tuple[str, ...]


def extract(note: Note, topics: str = "") -> list[Entity]:
    """The likeliest first. A name that shares a word with `topics` is likelier."""
    blocks = list(_blocks(note.body))
    names: dict[str, str] = {}
    marks: dict[str, list[str]] = defaultdict(list)
    for written, mark in _marked(note, blocks):
        name = _NUMBERED.sub("", _plain(written)).removesuffix(" #").strip(" :：.,;")
        if _could_name(name):
            names.setdefault(key(name), name)
            marks[key(name)].append(mark)

    def confidence(name: str) -> float:
        best, *repeats = sorted(marks[name], key=CONFIDENCE.__getitem__, reverse=True)
        more = sum(REPEATED_LINK if mark == "link" else REPEAT for mark in repeats)
        on_topic = bool(content_words(names[name]) & content_words(topics))
        return round(min(1, CONFIDENCE[best] + more + TOPIC * on_topic), 2)

    sentences = list(_sentences(blocks))
    return [
        Entity(names[name], confidence(name), _claims(name, names[name], sentences))
        for name in sorted(names, key=confidence, reverse=True)[:MAX_ENTITIES]
    ]


def _blocks(body: str) -> Iterator[str]:
    """Each heading, list item and paragraph on one line, however the source is wrapped."""
    lines: list[str] = []
    # Each comment that never closes would be searched to the end of the file.
    closed, end, rest = body.rpartition("-->")
    for line in [*prose_lines(closed + end + rest.replace("<!--", "")), ""]:
        is_heading, is_row = _HEADING.match(line), line.lstrip().startswith(("|", "---", "==="))
        if is_heading or is_row or _ITEM.match(line) or not line.strip():
            if lines:
                yield " ".join(lines)
            lines = []
        if is_heading:
            yield line
        elif line.strip() and not is_row:
            item = _ITEM.match(line)
            lines.append(line[item.end() if item else 0 :].lstrip("> \t#").rstrip())


def _marked(note: Note, blocks: list[str]) -> Iterator[tuple[str, str]]:
    for related in note.fields.items("related"):
        yield related.strip("[]").partition("|")[0].rpartition("/")[2], "related"
    for block in (_CODE.sub("", each) for each in blocks):
        if (heading := _HEADING.match(block)) and len(heading[1]) <= 3:
            yield heading[2], "heading"
        for embedded, target, _ in _LINK.findall(block):
            if not embedded and not _ATTACHMENT.search(target):
                yield target.rpartition("/")[2].removesuffix(".md"), "link"
        for bold in _BOLD.finditer(block):
            defines = bold[2].endswith((":", "：")) or _DEFINES.match(block, bold.end())
            yield bold[2], "definition" if defines else "bold"


def _could_name(name: str) -> bool:
    return (
        len(name) <= NAME_CHARS
        and len(name.split()) <= NAME_WORDS
        and is_name(name)
        and key(name) not in _GENERIC
        and not (find_day(name) or _TIMED.search(name) or name.endswith(("?", "？")))
    )


def _sentences(blocks: list[str]) -> Iterator[tuple[str, str, str]]:
    """Each with the key of its words and of what it links to, and the key of its heading."""
    under = ""
    for block in blocks:
        if heading := _HEADING.match(block):
            under = key(_NUMBERED.sub("", _plain(heading[2])))
            continue
        for sentence in _SENTENCE_END.split(block):
            labelled = (target for _, target, label in _LINK.findall(sentence) if label)
            text = one_line(_plain(sentence), CLAIM_CHARS)
            if text and not text.endswith(("?", "？", ":", "：")):
                yield text, key(text) + "".join(map(key, labelled)), under


def _claims(name: str, written: str, sentences: list[tuple[str, str, str]]) -> tuple[str, ...]:
    """Sentences that name it, then the first of those under a heading that does."""
    naming = [text for text, words, _ in sentences if name in words]
    opening = [text for text, _, under in sentences if under == name][:1]
    telling = (
        text
        for text in dict.fromkeys(naming + opening)
        if len(content_words(text) - content_words(written)) >= CLAIM_WORDS
    )
    return tuple(text for _, text in zip(range(MAX_CLAIMS), telling, strict=False))


def _plain(markdown: str) -> str:
    text = _LINK.sub(lambda link: "" if link[1] else link[3] or link[2].split("/")[-1], markdown)
    text = re.sub(r"(?<!\\)\*+(?=\S)|(?<=[^\s\\])\*+|__|`", "", _WEB_LINK.sub(r"\1", text))
    return one_line(unescaped(text))
