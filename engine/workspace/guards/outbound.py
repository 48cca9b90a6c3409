"""What a text would give away, in five groups. A blocks; B, C and D ask; E is only logged."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from engine.workspace.guards.details import details
from engine.workspace.guards.secrets import credentials
from engine.workspace.guards.spans import Span, narrowed, replaced
from engine.workspace.text import later, series, tr

Verdict = Literal["pass", "info", "warn", "block"]

PRIVATE = "private-note"
CATEGORIES = {
    PRIVATE: ("A", later("text from a private note")),
    "private-key": ("A", later("a private key")),
    "token": ("A", later("a key or token")),
    "high-entropy": ("A", later("a long random string")),
    "card": ("A", later("a card number")),
    "ssn": ("A", later("a Social Security number")),
    "my-number": ("A", later("a Japanese My Number")),
    "third-party": ("B", later("a name beside a sensitive event")),
    "company-amount": ("C", later("a company beside an amount")),
    "bank-account": ("C", later("a bank account")),
    "password": ("C", later("a password")),
    "email": ("D", later("an email address")),
    "phone": ("D", later("a phone number")),
    "address": ("D", later("a Japanese address")),
    "tracker": ("E", later("a tracker in a link")),
    "jwt": ("E", later("a JSON web token")),
}
VERDICTS: dict[str, Verdict] = {"A": "block", "B": "warn", "C": "warn", "D": "warn", "E": "info"}


@dataclass(frozen=True, slots=True)
class Scanned:
    text: str
    spans: list[Span]

    @property
    def categories(self) -> list[str]:
        found = {span.category for span in self.spans}
        return [each for each in CATEGORIES if each in found]

    @property
    def groups(self) -> list[str]:
        return sorted(set(map(group_of, self.categories)))

    @property
    def verdict(self) -> Verdict:
        return next((VERDICTS[group] for group in self.groups), "pass")

    @property
    def sanitized(self) -> str:
        """With the name of its category in place of each finding."""
        return replaced(self.text, self.spans, lambda category: f"[{category}]")

    def lines(self) -> dict[str, list[int]]:
        """Where each category is."""
        places: dict[str, dict[int, None]] = {each: {} for each in self.categories}
        line, position = 1, 0
        for start, _, category in sorted(self.spans):
            line, position = line + self.text.count("\n", position, start), start
            places[category][line] = None
        return {category: list(lines) for category, lines in places.items()}


def scan(text: str, keys: Iterable[str] = ()) -> Scanned:
    """`keys` are the user's own, which are found whatever their shape."""
    return Scanned(text, [*credentials(text, keys), *details(narrowed(text))])


def group_of(category: str) -> str:
    return CATEGORIES[category][0]


def described(categories: Iterable[str]) -> str:
    return series(tr(CATEGORIES[each][1]) if each in CATEGORIES else each for each in categories)
