"""The options of a comparison, as they are typed."""

import re
from collections.abc import Iterable

from engine.workspace.errors import UsageError
from engine.workspace.text import one_line, tr

MAX_CHARS = 300


def checked_options(given: Iterable[str]) -> tuple[str, ...]:
    options = tuple(dict.fromkeys(filter(None, map(one_line, given))))
    if len(options) not in (2, 3) or max(map(len, options)) > MAX_CHARS:
        raise UsageError(
            tr(
                "A comparison takes two or three different options, of up to {n} characters.",
                n=MAX_CHARS,
            ),
            hint=tr("For example: /compare Where to live? Lisbon | Porto"),
        )
    return options


def split_options(text: str) -> tuple[str, tuple[str, ...]]:
    """From `question? A | B`, where the question may be left out."""
    first, *rest = re.split("[|｜]", text)
    question = re.match(r"(?s).*[?？](?=\s*\S)", first)
    options = checked_options([first[question.end() if question else 0 :], *rest])
    return question[0].strip() if question else tr("Which of these is best?"), options
