"""Tokens and cost in words. What is not known is never counted as nothing."""

from collections.abc import Iterable, Sequence

from engine.runs.events import TokensSpent
from engine.workspace.text import series, term, tr
from themes import Theme
from vault.markdown import table


def dollars(amount: float) -> str:
    if amount >= 0.01 or not amount:
        return f"${amount:.2f}"
    return f"${amount:.4f}" if amount >= 1e-4 else "<$0.0001"


def cost(spending: Iterable[TokensSpent]) -> str:
    costs = [each.cost for each in spending]
    known = [each for each in costs if each is not None]
    return _as_far_as_known(dollars(sum(known)), len(known), len(costs))


def tokens(spending: Iterable[TokensSpent]) -> str:
    calls = list(spending)
    known = [each for each in calls if each.input is not None and each.output is not None]
    words = tr(
        "{read:,} in, {wrote:,} out",
        read=sum(each.input or 0 for each in known),
        wrote=sum(each.output or 0 for each in known),
    )
    if cached := sum(each.cached for each in known):
        words = tr("{tokens} ({cached:,} from the cache)", tokens=words, cached=cached)
    return _as_far_as_known(words, len(known), len(calls))


def models(spending: Iterable[TokensSpent]) -> str:
    return series(dict.fromkeys(each.model for each in spending))


def _as_far_as_known(words: str, known: int, of: int) -> str:
    if not known:
        return tr("unknown")
    return words if known == of else tr("{amount} + unknown", amount=words)


def by_role(spending: Sequence[TokensSpent], theme: Theme) -> str:
    """A Markdown table."""
    roles: dict[str, list[TokensSpent]] = {}
    for each in spending:
        roles.setdefault(each.role, []).append(each)
    return table(
        (tr("Role"), tr("Model"), tr("Calls"), tr("Tokens"), tr("Cost")),
        (
            (term(theme.title(role)), models(calls), len(calls), tokens(calls), cost(calls))
            for role, calls in roles.items()
        ),
    )
