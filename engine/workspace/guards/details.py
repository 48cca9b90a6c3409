"""Finding personal details, for the outbound gate and for the wiki, which may hold none.

Each search starts from something rare, such as an @ or the word "divorce", and looks only a short
way around it. That is what keeps the time linear.
"""

import re
from collections.abc import Iterable, Iterator

from engine.workspace.guards.numbers import is_reference, label_of
from engine.workspace.guards.spans import Span, in_urls

REACH = 80  # characters on each side, within the sentence

_SENTENCE_END = re.compile(r"[\n。!?;]|(?<=[a-z0-9)]{4})(?<!Corp)(?<!Prof)\. ")
_EVENT = re.compile(
    r"(?i)\b(?:divorc(?:e|ed|ing)|bankrupt(?:cy)?|laid off|lay-?offs?"
    r"|(?:was|got|been|be|being) fired"
    r"|redundant(?<=made redundant)|(?:an|the|her|his) affair|cheat(?:ed|ing) on|arrested"
    r"|miscarriage|diagnosed with)\b"
    r"|离婚|離婚|破产|破産|裁员|被裁|解雇|出轨|外遇|不倫|浮気|リストラ|逮捕",
    re.ASCII,
)
_NOT_A_NAME = (
    "A|After|An|And|Before|But|Dad|Everyone|He|Her|His|How|If|In|It|Many|Mom|Most|Mum|My|Nobody|On"
    "|One|Our|People|She|Since|So|Some|Someone|That|The|Their|There|They|This|We|What|When|Who|Why"
    "|You|Your"
)
_WORD = rf"(?!(?:{_NOT_A_NAME})\b)[A-ZÀ-Þ][a-zß-ÿ]++"
_NAME = re.compile(
    rf"\b(?:(?:Mr|Mrs|Ms|Dr|Prof)\.? {_WORD}(?: {_WORD})?|{_WORD}(?: {_WORD}){{1,2}}"
    # One capital alone opens any sentence, so that word has to be somebody who does something.
    rf"|{_WORD}(?=['’]s\b| (?:is|was|has|had|got|went|filed|just|will|and"
    r"|cheated|divorced)\b)"
    rf"|(?:(?<=friend )|(?<=colleague )|(?<=boss )|(?<=with )|(?<=and )){_WORD})"
    r"|[一-鿿ァ-ヶ]{1,4}(?=さん|氏|君|様|先生|女士|小姐|经理|部長|課長|社長)"
    r"|[老小]?[王李张刘陈杨黄赵吴周徐孙朱胡郭林罗郑][一-鿿]{0,2}?(?=[的要被已最上去因离破出裁])"
)
_FIRM = re.compile(
    r"\b(?:Inc|Ltd|LLC|LLP|PLC|plc|GmbH|AG|Corp|Corporation|Co\.|K\.K\.|Holdings)(?![A-Za-z])"
    r"|株式会社|有限会社|合同会社|\(株\)|㈱|公司|集团"
)
_FIRM_NAME = re.compile(r"(?:[A-Z][\w&-]*+,? ){1,3}$|[一-鿿ァ-ヶーA-Za-z]{2,6}$")
_NAME_AFTER = re.compile(r"[一-鿿ァ-ヶーA-Za-z]{2,8}")
_NUMBER = r"\d(?:[\d,.]{0,18}\d)?(?: ?(?:[kKmMB]\b|bn\b|[mb]illion|thousand|[万千百億亿]{1,2}))?"
_CURRENCY = "USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD"
_AMOUNT = re.compile(
    rf"(?:[$€£¥￥₹]|{_CURRENCY}) ?{_NUMBER}"
    rf"|(?<![\d,.]){_NUMBER} ?(?:[€元円]|美元|{_CURRENCY}|dollars|euros|yen|yuan)|\d{{1,9}}[万億亿]"
)

_LONG_NUMBER = re.compile(r"(?a)(?<![\w.-])(?!\d{4}-\d\d-\d\d\b)\d(?:[ -]?\d){6,18}+(?!\w)")
_ACCOUNT = re.compile(r"(?i)\b(?:account|acct|a/c|routing|bank|iban)\b|口座|普通|账[号户]|卡号")
_EMAIL = re.compile(
    r"(?a)(?<![\w.%+-])(?!git@)[\w.%+-]{1,64}+"
    r"@(?!\dx\.)(?:[A-Za-z0-9-]{1,63}+\.){1,6}[A-Za-z]{2,24}\b"
)
_PHONES = {
    None: re.compile(r"(?a)(?<![\w+])\+[1-9](?:[ ().-]{0,2}\d){7,14}+"),
    "JP": re.compile(r"(?a)(?<![\w+.-])0[789]0[ -]?\d{4}[ -]?\d{4}(?![\w-])"),
    "CN": re.compile(r"(?a)(?<![\w+.#-])1[3-9]\d[ -]?\d{4}[ -]?\d{4}(?![\w-])"),
}
_ADDRESS = re.compile(
    r"〒 ?\d{3}-?\d{4}"
    r"|(?:東京都|北海道|[京大][都阪]府|[一-鿿]{2,3}県)[一-鿿ぁ-んァ-ヶ]{1,8}?[市区町村]"
    r"[一-鿿ぁ-んァ-ヶ]{0,12}?"
    r"(?:\d{1,4}[-ー]\d|[\d一二三四五六七八九]{1,4}(?:丁目|番地))[\dー番地号-]{0,12}"
)
_TRACKER = re.compile(r"(?<=[?&])(?:utm_[a-z]{1,12}|fbclid|gclid|msclkid|mc_eid|igshid)=[\w.%+-]*")

_MONEY = rf"{_CURRENCY}|dollars?|euros?|yen|yuan"
_KIN = "wife|husband|partner|son|daughter|mother|father|mum|mom|dad|sister|brother"
_TRACES = {
    "amount": (
        rf"(?:[$€£¥₹₩]|\b(?:{_MONEY})) ?\d"
        rf"|\d ?(?:[km]|million|thousand|[万千億亿])? ?(?:[$€£¥元円块]|(?:{_MONEY})\b)"
    ),
    "email": r"[\w.+-]@[\w-]+\.\w",
    "number": r"\d(?:[ ()-]{0,2}\d){8}|\d{3}\.\d{3}\.\d{4}|\d{8}",
    "relative": rf"\b(?:my|your|our) (?:{_KIN})\b",
}


def details(text: str, *, strict: bool = False, owner: Iterable[str] = ()) -> Iterator[Span]:
    """`strict` adds whatever even looks personal, for text where a false alarm costs little."""
    if strict:
        for category, trace in _TRACES.items():
            yield from (Span(*it.span(), category) for it in re.finditer(trace, text, re.I))
    # With its capital, or an owner called Will or Baker could keep no entry with that word.
    for spelling in (each for name in owner for each in (name.capitalize(), name.upper())):
        named = re.finditer(rf"(?<![A-Za-z]){re.escape(spelling)}(?![A-Za-z])", text)
        yield from (Span(*it.span(), "name") for it in named)
    for event in _EVENT.finditer(text):
        for name in _NAME.finditer(text, *_around(event)):
            if not _EVENT.search(name[0]):
                yield Span(*name.span(), "third-party")
    yield from _companies(text)
    yield from _accounts(text)
    yield from _phones(text)
    for category, pattern in (("email", _EMAIL), ("address", _ADDRESS), ("tracker", _TRACKER)):
        yield from (Span(*found.span(), category) for found in pattern.finditer(text))


def _around(found: re.Match[str]) -> tuple[int, int]:
    text, start = found.string, max(0, found.start() - REACH)
    earlier = [each.end() for each in _SENTENCE_END.finditer(text, start, found.start())]
    later = _SENTENCE_END.search(text, found.end(), found.end() + REACH)
    return max([start, *earlier]), later.start() if later else found.end() + REACH


def _companies(text: str) -> Iterator[Span]:
    for firm in _FIRM.finditer(text):
        start, end = _around(firm)
        if not (amounts := [each.span() for each in _AMOUNT.finditer(text, start, end)]):
            continue
        before = _FIRM_NAME.search(text, start, firm.start())
        after = _NAME_AFTER.match(text, firm.end()) if firm[0][-1] in "社)㈱" else None
        if before or after:
            name = (before or firm).start(), (after or firm).end()
            yield from (Span(*each, "company-amount") for each in (name, *amounts))


def _accounts(text: str) -> Iterator[Span]:
    for found in _LONG_NUMBER.finditer(text):
        if _ACCOUNT.search(label_of(found).rpartition("\n")[2]):
            yield Span(*found.span(), "bank-account")


def _phones(text: str) -> Iterator[Span]:
    import phonenumbers

    def is_phone(number: str, region: str | None) -> bool:
        try:
            parsed = phonenumbers.parse(number, region)
        except phonenumbers.NumberParseException:
            return False
        # With no + to mark it, it has to be a number that is really given out.
        return (phonenumbers.is_valid_number if region else phonenumbers.is_possible_number)(parsed)

    in_url = in_urls(text)
    for region, pattern in _PHONES.items():
        for found in pattern.finditer(text):
            if region and (in_url(found.start()) or is_reference(found)):
                continue
            # A number that follows it, such as an hour, is caught up with it.
            if any(is_phone(each, region) for each in {found[0], found[0].rpartition(" ")[0]}):
                yield Span(*found.span(), "phone")
