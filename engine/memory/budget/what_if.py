"""A change to a forecast, in a few words. No model reads it, since it may name a payee."""

import re
from dataclasses import replace
from datetime import date

from dateutil.relativedelta import relativedelta

from engine.memory.budget.forecast import Flow, Outlook
from engine.memory.budget.journal import INCOME
from engine.memory.budget.plan import amount_typed
from engine.workspace.errors import UsageError
from engine.workspace.text import one_line, series, tr
from vault.dates import day_meant
from vault.errors import VaultError
from vault.fields import caseless

_WHEN = r"(?: +(?P<how>from|starting|after|on|in) +(?P<when>.+))?"
_SUM = r"[$€£]?\d[\d.,]*"
_STOP = re.compile(rf"(?i)(?:no|without|stop) +(?P<name>.+?){_WHEN}")
_EXTRA = re.compile(
    rf"(?i)(?P<sign>[-+]|spend |pay |earn ) *(?P<sum>{_SUM})"
    rf"(?P<monthly> +(?:a month|monthly|per month))?{_WHEN}"
)
_CHANGE = re.compile(rf"(?i)(?P<name>.+?) +(?:is +|to +)?(?P<sum>{_SUM}){_WHEN}")
_PAY = ("salary", "pay", "wages", "job")


def changed(outlook: Outlook, text: str) -> tuple[Outlook, list[str]]:
    """With what each part was taken to mean."""
    flows, said = list(outlook.flows), []
    for part in filter(None, map(str.strip, re.split(r";| and |, ", one_line(text, 500)))):
        if not (
            found := _STOP.fullmatch(part) or _EXTRA.fullmatch(part) or _CHANGE.fullmatch(part)
        ):
            raise _unclear(tr("“{text}” is not a what-if that can be worked out.", text=part))
        day, given = _day(found["when"], outlook.today), found.groupdict()
        if "sign" in given:
            amount = amount_typed(found["sum"]) * (
                1 if found["sign"].lower() in ("+", "earn ") else -1
            )
            is_monthly = bool(found["monthly"])
            flows.append(
                Flow(part, "", amount, 30 * is_monthly, day - relativedelta(months=is_monthly))
            )
            words = tr("{amount} a month from {day}", amount=f"{amount:+,}", day=day)
            said.append(words if is_monthly else f"{amount:+,} · {day}")
            continue
        meant = _named(flows, found["name"], is_one="sum" in given)
        flows = [replace(it, end=min(it.end, day)) if it in meant else it for it in flows]
        names = series(it.name or tr("other income") for it in meant)
        if "sum" in given:
            amount = amount_typed(found["sum"]).copy_sign(meant[0].amount)
            flows.append(replace(meant[0], amount=amount, start=day))
            said.append(
                tr("{name} is {amount} from {day}", name=names, amount=f"{abs(amount):,}", day=day)
            )
        else:
            said.append(tr("{name} stops on {day}", name=names, day=day))
    return replace(outlook, flows=tuple(flows)), said


def _named(flows: list[Flow], name: str, *, is_one: bool) -> list[Flow]:
    wanted = caseless(name).removeprefix("my ").removeprefix("the ")
    live = [
        it
        for it in flows
        if it.end == date.max and (it.period > 1 or (wanted == INCOME and not is_one))
    ]
    found = [it for it in live if wanted in caseless(it.name) or wanted == it.category]
    pay = sorted((it for it in live if it.amount > 0), key=lambda it: -it.monthly)
    found = found or (pay[:1] if wanted in _PAY else [])
    if not found or (is_one and found[1:]):
        known = series(it.name for it in found or live if it.name) or tr("none")
        raise _unclear(
            tr("“{name}” is not one regular payment, of: {known}.", name=name, known=known)
        )
    return found


def _day(when: str | None, today: date) -> date:
    """A month by itself is its first day. With nothing said, it is tomorrow."""
    if not when:
        return today + relativedelta(days=1)
    for words in (when, f"{when}-01", f"1 {when}", f"in {when}"):
        try:
            day = day_meant(words, today)
        except VaultError:
            continue
        if day >= today:
            return day.replace(day=1) if when.lower() == "next month" else day
    raise _unclear(tr("{text!r} is not today or a day to come.", text=when))


def _unclear(words: str) -> UsageError:
    examples = "no salary from March; rent 1500 from June; -5000 on 1 May; +300 a month"
    return UsageError(words, hint=tr("Write it like: {examples}", examples=examples))
