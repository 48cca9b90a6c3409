"""The amounts and the dates that a text states, in English, Chinese or Japanese."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import NamedTuple

MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
    *("october", "november", "december"),
)

_NARROW = {wide: wide - 0xFEE0 for wide in (*range(0xFF10, 0xFF1A), *map(ord, "．％／＄"))}
_HAN_DIGITS = dict(
    zip("零〇一二两三四五六七八九", (0, 0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True)
)
_HAN_UNITS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
_SCALES = {"k": 10**3, "grand": 10**3, "thousand": 10**3, "m": 10**6, "million": 10**6}
_SCALES |= {"bn": 10**9, "billion": 10**9}
_HAN = "".join([*_HAN_DIGITS, *_HAN_UNITS])
_UNITS = "".join(_HAN_UNITS)

# "May" and "March" are verbs too, so they count only with a capital or beside a number.
_MONTH = rf"(?P<month>{'|'.join(f'{it[:3]}(?:{it[3:]})?' for it in MONTHS)}|sept)(?![a-z])"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?(?![\w%]|[.,]\d)", r"\.?,? (?P<year>(?:19|20)\d\d)\b"
_DATES = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?<!\d)(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)",
        r"(?<![\d/.])(?P<day>\d\d?)[/.](?P<month>\d\d?)[/.](?P<year>\d{4})(?!\d)(?P<either>)",
        rf"(?<![\w.,$£€]){_DAY} (?:of )?{_MONTH}(?:{_YEAR})?",
        rf"\b{_MONTH}\.? {_DAY}(?:{_YEAR})?",
        rf"\b{_MONTH}{_YEAR}",
        r"(?<!\d)(?P<year>20\d\d)-(?P<month>[01]\d)(?![\d-])",
        rf"(?:(?P<year>\d{{4}}) ?年 ?)?(?<!\d)(?P<month>\d\d?|十[一二]?|[一二三四五六七八九]) ?月"
        rf"(?: ?(?P<day>\d\d?|[{_HAN}]{{1,3}}) ?[日号])?",
        rf"\b(?=(?-i:[A-Z])){_MONTH}",
    )
)
_DIGITS = r"\d{1,3}(?:[,.'’ \u202f]\d{3}){1,6}(?!\d)(?:[.,]\d{1,2}(?!\d))?|\d{1,18}(?:[.,]\d{1,9})?"
_CURRENCY = r"usd|eur|gbp|jpy|cny|rmb|chf|cad|aud|inr"
_AMOUNT = re.compile(
    rf"(?P<sign>[$£€¥￥₹₩] ?|\b(?:{_CURRENCY}) ?)?"
    rf"(?:(?P<han>(?:(?:{_DIGITS}) ?[{_UNITS}]|[{_HAN}])++(?:\d{{1,3}},?\d{{0,3}})?)"
    rf"|(?:(?(sign)|(?<![a-z\d.#/:_]))(?P<digits>{_DIGITS})"
    r"(?P<scale>(?:k|bn|(?(sign)m|k)| (?:grand|thousand|million|billion))(?![a-z]))?))"
    rf"(?P<unit> ?(?:[%€元円块]|(?:percent|dollars?|pounds?|euros?|yen|yuan|{_CURRENCY})\b))?",
    re.IGNORECASE,
)


class Day(NamedTuple):
    """A date as it was written, which may leave out its year or its day."""

    start: int
    end: int
    year: int | None
    month: int
    day: int | None

    def next_from(self, written: date) -> date | None:
        """The last day that it can mean. With no year, it is the first such from `written`."""
        is_past = (self.month, self.day or 31) < (written.month, written.day)
        with suppress(ValueError):
            return date(self.year or written.year + is_past, self.month, self.day or 28)
        return None


class Amount(NamedTuple):
    start: int
    end: int
    values: frozenset[Decimal]  # two, where 1.234 could be either
    step: Decimal  # of its last digit: 1,000 for "12k"
    is_sum: bool  # money, a percentage, or too large to be a mere count


def days_in(text: str) -> list[Day]:
    """01/02/2026 is given in both of its readings."""
    text, found = text.translate(_NARROW), list[Day]()
    for pattern in _DATES:
        for each in pattern.finditer(text):
            parts = each.groupdict()
            year, day = (_whole(it) if it else None for it in map(parts.get, ("year", "day")))
            month = _whole(each["month"])
            readings = [(month, day), *([(day, month)] if "either" in parts and day else [])]
            found += (
                Day(*each.span(), year, month, day)
                for month, day in readings
                if 1 <= month <= 12 and (day or 1) <= 31
            )
        text = pattern.sub(lambda each: " " * len(each[0]), text)
    return sorted(found, key=lambda it: it.start)


def amounts_in(text: str) -> Iterator[Amount]:
    """Every number that is not part of a date."""
    letters = list(text.translate(_NARROW))
    for day in days_in(text):
        letters[day.start : day.end] = "_" * (day.end - day.start)
    for found in _AMOUNT.finditer("".join(letters)):
        is_marked = bool(found["sign"] or found["unit"])
        if han := found["han"]:
            if han[0] in _UNITS[1:] and not is_marked:
                continue  # as in 万一 or 千万, which are words
            value, step = _han_value(han)
            is_money = (is_marked and han != "一") or (value >= 10**4 and len(han) > 1)
            yield Amount(*found.span(), frozenset([value]), step, is_money)
            continue
        scale = _SCALES.get((found["scale"] or "").strip().lower(), 1)
        readings = _readings(found["digits"])
        step = Decimal(10) ** int(readings[0].as_tuple().exponent) * scale
        is_year = re.fullmatch(r"(?:19|20)\d\d", found[0])
        is_sum = is_marked or (readings[0] * scale >= 1000 and not is_year)
        yield Amount(*found.span(), frozenset(it * scale for it in readings), step, is_sum)


def _readings(digits: str) -> list[Decimal]:
    """The likeliest first."""
    head, mark, tail = (
        re.split(r"(\D)(?=\d+$)", digits) if not digits.isdigit() else (digits, "", "")
    )
    whole = Decimal(re.sub(r"\D", "", digits))
    fraction = Decimal(f"{re.sub(r'[^0-9]', '', head) or 0}.{tail or 0}")
    if not mark:
        return [whole]
    if len(tail) != 3 or head == "0":
        return [fraction]
    if mark == "." and head.isdigit():
        return [fraction, whole]
    # Two numbers side by side look like one that is grouped by spaces.
    return [whole, *map(Decimal, digits.split())] if re.fullmatch(r"[\d ]+", digits) else [whole]


def _han_value(text: str) -> tuple[Decimal, Decimal]:
    """The value of 四十八万, 3.5万 or 1万2千, and of its last place."""
    total = group = number = Decimal(0)
    step, unit = Decimal(1), 0
    tokens = re.findall(rf"{_DIGITS}|\S", text)
    for token in tokens:
        if token not in _HAN_UNITS:
            digit = _HAN_DIGITS.get(token)
            number = _readings(token)[0] if digit is None else number * 10 + digit
            step = Decimal(10) ** int(number.as_tuple().exponent)
        elif (unit := _HAN_UNITS[token]) >= 10**4:
            total, group, number = total + (group + number or 1) * unit, Decimal(0), Decimal(0)
            step *= unit
        else:
            group, number, step = group + (number or 1) * unit, Decimal(0), step * unit
    if unit > 10 and tokens[-2:-1] and tokens[-2] in _HAN_UNITS and 0 < number < 10:
        number, step = number * unit / 10, Decimal(unit // 10)  # 两万五 is 25,000
    return total + group + number, step


def _whole(written: str) -> int:
    if written[0] in _HAN:
        return int(_han_value(written)[0])
    if written.isdigit():
        return int(written)
    return next(n for n, name in enumerate(MONTHS, 1) if name[:3] == written[:3].casefold())
