"""Find facts about the user in their messages, and stage each until it is repeated."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from msgspec.structs import replace

from engine.memory.claims import Fact, FactType, Sighting, id_for, unheard
from engine.memory.facts.beliefs.briefs import Target
from engine.memory.statements import content, repeats, reverses
from engine.rules.approvals.drafts import redact
from engine.runs.events import RunStarted
from engine.runs.requests import Ask, of_type
from engine.workspace.guards import inbound
from engine.workspace.guards.secrets import MASK
from engine.workspace.text import one_line, paragraphs
from engine.workspace.workspace import Workspace
from vault.markdown import prose_lines

PER_TURN = 3
MIN_CHARS, MAX_CHARS = 10, 500
MIN_UNSPACED_CHARS = 5  # 我喜欢咖啡 is a whole sentence
TURN_CHARS = 4000  # a longer message is a paste, and mostly somebody else's words

_ADVERB = (
    r"(?:(?:really|always|usually|never|still|also|just|now|do not|don'?t|no longer|used to) )*"
)
# The first that fits wins.
_CUES: dict[FactType, str] = {
    "self_model": (
        r"\byou (?:always|never|often|keep|tend to|are (?:too|good at|bad at))\b"
        r"|\byou're (?:too|good at|bad at)\b|\byour (?:answers|replies) are\b"
        r"|你(?:总是|總是|老是|经常|經常|每次都|不擅长|很擅长)|你的回答(?:太|总|總)"
        r"|(?:あなた|君)は(?:いつも|よく|毎回)|あなたの(?:回答|答え)は"
    ),
    "decision": (
        r"\b(?:i|we)(?:'ve| have)? (?:decided|chose|chosen|settled on|agreed to)\b"
        r"|\b(?:i'm|i am|we're|we are) going with\b"
        r"|我(?:们|們)?(?:已经|已經)?(?:决定|決定|选择了|選擇了)|(?:ことに|に)決め(?:た|まし)|ことにし(?:た|まし)"
    ),
    "preference": (
        rf"\bi {_ADVERB}(?:prefer|like|love|enjoy|hate|dislike|avoid)\b(?! (?:it|that|this)\W*$)"
        r"|\bi can'?t stand\b|\bi(?:'d| would) rather\b|\bmy favou?rite\b|\bi (?:always|never)\b"
        r"|我(?:很|更|最|不|不太|不再|比较|比較|真的|非常)*(?:喜欢|喜歡|爱|愛|讨厌|討厭|偏好|习惯|習慣)"
        r"|[がは](?:大|一番)?(?:好き|嫌い|苦手)|を好[むみ]"
    ),
    "entity": (
        r"\bmy (?:wife|husband|partner|son|daughter|mother|mum|mom|father|dad|sister|brother|friend"
        r"|boss|manager|doctor|landlord|accountant|dog|cat|company)"
        r"(?:'s name)? (?:is|works|lives)\b"
        r"|我的?(?:妻子|老婆|丈夫|老公|儿子|兒子|女儿|女兒|妈妈|媽媽|爸爸|姐姐|妹妹|哥哥|弟弟|老板|老闆|公司)"
        r"(?:叫|是|在|住)|(?:^|私の|僕の|うちの)(?:妻|夫|息子|娘|母|父|姉|妹|兄|弟|上司)(?:の名前)?は"
    ),
    "fact": (
        rf"\bi {_ADVERB}(?:live|work|own|earn|speak|study|teach|drive|rent)\b|\bi was born\b"
        r"|\bi(?:'m| am) (?:not )?(?:allergic|vegetarian|vegan|married|retired|from"
        r"|\d+ years old|an? (?!bit|little))"
        r"|\bmy (?:name|birthday|job|rent|salary|budget|goal|mortgage|time ?zone) is\b"
        r"|我(?:现在|現在|不)?(?:住在|在.{1,12}(?:工作|上班)|对.{1,10}过敏|對.{1,10}過敏|出生|叫|是一[名个個位])"
        r"|我的(?:名字|生日|房租|工资|工資|预算|預算|目标|目標)"
        r"|に住んで|で働いて|に勤めて|アレルギー(?:が|です)|私の(?:名前|誕生日|家賃|目標)は"
    ),
}
_TYPED = {kind: re.compile(cue, re.IGNORECASE) for kind, cue in _CUES.items()}
SAVE = re.compile(
    r"\bremember(?: this| that|[:,])|^remember\b|\bdon'?t forget\b|记住|記住|记一下|覚えて",
    re.IGNORECASE,
)
_QUOTED = re.compile(r'"[^"\n]*"|“[^“”\n]*”|「[^「」\n]*」|『[^『』\n]*』|`[^`\n]*`')
_BREAK = re.compile(r"(?<=[。！？])(?!\0)|(?<=[.!?])(?<!\b[DM]r\.)(?<!\bSt\.)(?<!\bM[rs]s\.)\s+")
# A question, a supposition, or what somebody else said.
_NOT_ASSERTED = re.compile(
    r"[?？]\W*$|[吗嗎呢か]\W*$|^(?:should|would|could|can|do|am|shall) (?:i|we)\b"
    r"|\b(?:if|whether|suppose|imagine|pretend|maybe|perhaps|says?|said|wrote|thinks|told me)\b"
    r"|如果|假如|要是|假设|也许|[他她]说|[他她]說|もし|たら|かもしれ|と言っ|そうです|らしい"
    r"|^(?:彼女?|友達|友人)[はが]",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class OwnerMessage:
    """One of the owner's messages."""

    run: str
    at: datetime
    text: str

    @property
    def is_a_save(self) -> bool:
        """That is a card already, and a second copy would outlive a correction of the card."""
        return bool(SAVE.search(self.text))

    def sentences(self) -> list[str]:
        """Without code, block quotes, or anything that may not be written down unattended."""
        lines = (one_line(it) for it in prose_lines(self.text) if not it.lstrip().startswith(">"))
        split = (each.strip() for line in lines for each in _BREAK.split(_held(line)))
        whole = (each.replace("\0", "") for each in split if each)
        return [
            it for it in whole if len(it) <= MAX_CHARS and MASK not in it and not inbound.hits(it)
        ]

    def sighting(self, sentence: str) -> Sighting:
        return Sighting(self.run, self.at.date(), sentence)


def heard(workspace: Workspace, starts: Iterable[RunStarted]) -> list[OwnerMessage]:
    """Oldest first. A what-if, a topic for research and the demo's question are not about them.

    What is learned is told in every locality, so nothing is learned from words said in one.
    """
    asked = of_type(Ask, (it for it in starts if not it.locality))
    own = ((it, ask) for it, ask in asked if not (ask.sample or ask.relayed or ask.pasted))
    said = [(it, paragraphs(ask.text, ask.context)) for it, ask in own]
    hidden = unheard(workspace, {start.run_id for start, _ in said})
    return [
        OwnerMessage(start.run_id, workspace.moment(start.at), redact(text))
        for start, text in sorted(said, key=lambda each: each[0].run_id)
        if len(text) <= TURN_CHARS and start.run_id not in hidden
    ]


def asserts(sentence: str) -> bool:
    return not _NOT_ASSERTED.search(_own(sentence))


def captured(turn: OwnerMessage) -> list[tuple[FactType, str]]:
    return [] if turn.is_a_save else list(dict.fromkeys(_typed(turn)))[:PER_TURN]


def _typed(turn: OwnerMessage) -> Iterator[tuple[FactType, str]]:
    for sentence in filter(asserts, turn.sentences()):
        if len(sentence) >= (MIN_CHARS if sentence.isascii() else MIN_UNSPACED_CHARS):
            own = _own(sentence)
            if kind := next((kind for kind, cue in _TYPED.items() if cue.search(own)), None):
                yield kind, sentence


def _own(sentence: str) -> str:
    return _QUOTED.sub("…", sentence).replace("’", "'")


def _held(line: str) -> str:
    """A quotation is kept in one piece, or its second sentence would pass for the owner's."""
    return _QUOTED.sub(lambda quote: re.sub("([.!?。！？])", "\\1\0", quote[0]), line)


MIN_EVIDENCE = 2


def staged(facts: Sequence[Fact], turns: Iterable[OwnerMessage], today: date) -> list[Fact]:
    """`facts` with what `turns` add, less what has decayed. Hearing a turn again adds nothing."""
    known = {each.id: each for each in facts}
    for turn in turns:
        for kind, sentence in captured(turn):
            _stage(known, kind, turn.sighting(sentence))
    return [it for it in known.values() if today <= it.decay_at or it.status == "confirmed"]


def _stage(known: dict[str, Fact], kind: FactType, seen: Sighting) -> None:
    id_ = id_for(seen.run, seen.quote)
    if id_ in known or any(seen in each.evidence for each in known.values()):
        return
    twin = next((each for each in known.values() if repeats(each.text, seen.quote)), None)
    if not twin:
        known[id_] = Fact(id=id_, text=seen.quote, evidence=(seen,), type=kind)
    elif not twin.was_seen_in(seen.run):
        evidence = tuple(sorted((*twin.evidence, seen), key=lambda each: each.run))
        status = "staged" if twin.status == "passed-over" else twin.status
        known[twin.id] = replace(twin, evidence=evidence, status=status)


def is_ripe(fact: Fact, among: Sequence[Fact]) -> bool:
    if fact.status == "confirmed":
        return True
    needed = 1 if fact.type == "self_model" else MIN_EVIDENCE
    return fact.status == "staged" and len(fact.evidence) >= needed and not unsaid(fact, among)


def unsaid(fact: Fact, among: Sequence[Fact]) -> bool:
    """The owner has said otherwise since."""
    return any(reverses(fact.text, each.text) for each in said_since(fact, among))


def said_since(fact: Fact, among: Sequence[Fact]) -> list[Fact]:
    """Later facts that share a word with it."""
    latest, words = fact.evidence[-1].run, set(content(fact.text))
    later = (it for it in among if it.evidence[-1].run > latest and it.status != "dropped")
    return [each for each in later if not words.isdisjoint(content(each.text))]


def target_of(fact: Fact) -> Target:
    return (
        "USER" if fact.type == "preference" else "SELF" if fact.type == "self_model" else "MEMORY"
    )
