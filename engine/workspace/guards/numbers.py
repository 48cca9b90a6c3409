"""Card, bank and national id numbers. A checksum passes one number in ten, so context counts."""

import re
from collections.abc import Callable, Iterator

from engine.workspace.guards.spans import Span

LABEL_REACH = 32  # characters before a number

_LONG_NUMBER = re.compile(r"\d(?:[ .-]?\d){8}", re.ASCII)
_START, _END = r"(?<![\w+])(?<!\w[-.])", r"(?!\w|-\w|\.\d)"
# These look ahead, so that a number that is not a card does not use up the start of one that is.
_CARD = re.compile(
    rf"{_START}(?=(\d{{13,19}}"
    rf"|\d{{4}}([ .-])(?:\d{{4}}\2\d{{4}}\2\d{{4}}|\d{{6}}\2\d{{4,5}})){_END})",
    re.ASCII,
)
_SSN = re.compile(rf"{_START}(\d{{3}}([ -]?)\d\d\2\d{{4}}){_END}", re.ASCII)
_MY_NUMBER = re.compile(
    rf"{_START}(?<!\d{{4}} )(\d{{4}}([ -]?)\d{{4}}\2\d{{4}})(?! \d{{4}}){_END}", re.ASCII
)
_IBAN = re.compile(r"(?a)\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b")
_ISSUED = re.compile(
    r"(?:4\d|5[1-5]|2[2-7]|35|6[0245])\d{14}"  # Visa, Mastercard, JCB, Discover, UnionPay
    r"|3[47]\d{13}|3[068]\d{12}|62\d{17}"  # American Express, Diners, UnionPay debit
)
_REFERENCE = re.compile(
    r"(?i)(?:\b(?:order|invoice|tracking|ticket|ref|reference|booking|serial|isbn|imei|sku|part)"
    r"|订单|单号|注文|追跡|伝票)(?:[\s:#.*`_=-]|number|no|id|is|was|番号|编号|号|は)*+$"
)
_CALLED = {
    "card": re.compile(r"(?i)card|\bcc\b|卡|カード"),
    "ssn": re.compile(r"(?i)\bssn\b|social security"),
    "my-number": re.compile(r"(?i)my ?number|individual number|マイナンバー|個人番号"),
}


def identifiers(text: str, in_url: Callable[[int], bool]) -> Iterator[Span]:
    if not _LONG_NUMBER.search(text):  # most texts have none, and stdnum is slow to import
        return
    from stdnum import luhn
    from stdnum.jp import in_ as my_number
    from stdnum.us import ssn

    def counts(found: re.Match[str], category: str, *, by_shape: bool) -> bool:
        is_called = _CALLED[category].search(label_of(found))
        is_shaped = by_shape and not in_url(found.start())
        return bool(is_called or is_shaped) and not is_reference(found)

    for found in _CARD.finditer(text):
        digits = _digits(found)
        is_card = _ISSUED.fullmatch(digits) and luhn.is_valid(digits)
        if is_card and counts(found, "card", by_shape=True):
            yield Span(*found.span(1), "card")
    for found in _SSN.finditer(text):
        if counts(found, "ssn", by_shape=found[2] == "-") and ssn.is_valid(_digits(found)):
            yield Span(*found.span(), "ssn")
    for found in _MY_NUMBER.finditer(text):
        if counts(found, "my-number", by_shape=bool(found[2])) and my_number.is_valid(found[1]):
            yield Span(*found.span(), "my-number")


def ibans(text: str) -> Iterator[Span]:
    for found in _IBAN.finditer(text):
        from stdnum import iban

        # The word after it may look like one more group.
        for candidate in dict.fromkeys((found[0], found[0].rpartition(" ")[0])):
            if iban.is_valid(candidate, check_country=False):
                yield Span(found.start(), found.start() + len(candidate), "bank-account")
                break


def is_reference(found: re.Match[str]) -> bool:
    """Whether it is called an order number, or the like."""
    return bool(_REFERENCE.search(label_of(found)))


def label_of(found: re.Match[str]) -> str:
    return found.string[max(0, found.start() - LABEL_REACH) : found.start()]


def _digits(found: re.Match[str]) -> str:
    return "".join(filter(str.isdigit, found[1]))
