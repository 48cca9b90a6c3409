"""The words that carry a fact, for telling whether two sentences state the same one."""

import re

from vault.index.words import paired

RESTATED = 0.75  # of a statement's terms, for another text to be repeating it

_WORD = re.compile(r"[^\W_]+")
_FILLER = frozenset(
    re.findall(
        r"\w+",
        "a an the is are was were be am do does has have had i me my we our you your they their he "
        "she his her it its that this of to in on at for with and or as by s m t user owner",
    )
)
_PARTICLES = re.compile("[我你的是了在私僕はがをにのでと]|です|ます")


def terms(text: str) -> frozenset[str]:
    """The words that carry a fact, whoever is saying it: "my dentist", "your dentists"."""
    words = _WORD.findall(paired(_PARTICLES.sub(" ", text)).casefold())
    return frozenset(word.removesuffix("s") for word in words if word not in _FILLER)


def share(part: frozenset[str], whole: frozenset[str]) -> float:
    return len(part & whole) / len(part) if part else 0
