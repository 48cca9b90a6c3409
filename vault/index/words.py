"""Words for SQLite's full-text search: what is indexed, what is asked, and what is shown."""

import re
from bisect import bisect
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from unicodedata import category, normalize

from vault.patterns import lazy

PIECE_CHARS = 250
WINDOW = 2  # pieces in a passage, which is what is scored, embedded and recalled
PART = 32  # pieces in a row of the index, so that a long note is neither slow nor vague to rank
BETWEEN = "\x1e"  # the pieces of a row

_SIZE = f".{{{PIECE_CHARS // 3},{PIECE_CHARS - 1}}}"
# All that is left; else to the end of a line, of a sentence or of a word; else as much as fits.
_PIECE = lazy(
    rf".{{1,{PIECE_CHARS}}}\Z|{_SIZE}\n|{_SIZE}(?:(?<=[.!?]) |[。！？])|{_SIZE}[\s，、]|{_SIZE}.",
    re.DOTALL,
)


def pieces(text: str) -> list[str]:
    """Joined, they are the text again."""
    return _PIECE.findall(text)


def passage(cut: list[str], at: int) -> str:
    return "".join(cut[at : at + WINDOW])


# Forms that are as often another word are left out: "left", "saw", "rose", "lay", "bit", "felt".
_FAMILIES = """
    become became, begin began begun, bend bent, blow blew blown, break broke broken,
    bring brought, build built, buy bought, catch caught, choose chose chosen, come came,
    deal dealt, dig dug, draw drew drawn, drink drank drunk, drive drove driven, eat ate eaten,
    feed fed, fight fought, find found, fly flew flown, forget forgot forgotten,
    forgive forgave forgiven, freeze froze frozen, get got gotten, give gave given, go went gone,
    grow grew grown, hang hung, hear heard, hide hid hidden, hold held, keep kept,
    know knew known, lead led, learn learnt, lend lent, lose lost, make made, mean meant,
    meet met, pay paid, ride rode ridden, ring rang, run ran, say said, see seen, seek sought,
    sell sold, send sent, shake shook shaken, sing sang sung, sit sat, sleep slept,
    speak spoke spoken, spend spent, stand stood, steal stole stolen, swim swam, take took taken,
    teach taught, tell told, think thought, throw threw thrown, understand understood,
    wake woke woken, wear wore worn, win won, write wrote written,
    child children, foot feet, man men, mouse mice, person people, tooth teeth, woman women
"""
FORMS = {form: family.split() for family in _FAMILIES.split(",") for form in family.split()}


MAX_TERMS = 64
MAX_QUERY_CHARS = 4000
SNIPPET_CHARS = 160
MAX_SNIPPED = 200_000  # characters of a note
SHORTEST_STEM = 3

# Scripts written without spaces: Thai, kana, Han and Hangul.
_UNSPACED = (
    "\u0e01-\u0e4e\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
)
# Chinese and Japanese put no spaces between words, so each character stands for one.
WORD = lazy(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_RUN = lazy(f"[{_UNSPACED}]+")
_PAIRED = lazy(f" +(?:[{_UNSPACED}]{{2}} )*[{_UNSPACED}] ")
_ASCII_TERM = lazy(r'"([^"]+)"|([^\s"]+)')
_TERM = lazy(rf'"([^"]+)"|([{_UNSPACED}]+|[^\s"{_UNSPACED}]+)')
_TYPED = str.maketrans("“”\0", '"" ')
_PICTURES = "\u231a-\u23ff\u2600-\u27bf\u2b05-\u2b55\U0001f004-\U0001faff"
_EMOJI = lazy(f"[{_PICTURES}]")
_TO_PRIVATE_USE = 0xEE000  # where every character counts as a letter
_SIGNS = {"++": "\ue001", "#": "\ue002"}
_SHARP = lazy("#(?<=[A-Za-z]#)")  # a search for one character is far faster
_SIGN = lazy(r"\+\+(?<=[A-Za-z]\+\+)(?!\+)|#(?<=\b[A-Za-z]#)(?![#A-Za-z0-9]{2})")
_PLAIN = {"ł": "l", "đ": "d", "ð": "d", "ß": "ss", "ø": "o", "æ": "ae", "œ": "oe", "þ": "th"}
_PLAIN |= {"ı": "i", "ħ": "h", "ς": "σ", "ـ": "", "ٱ": "ا", "ى": "ي", "ی": "ي", "ک": "ك", "ة": "ه"}
_PLAIN |= dict.fromkeys("\u00ad\u200d\U0001f3fb\U0001f3fc\U0001f3fd\U0001f3fe\U0001f3ff", "")
# Accents, Greek, ё, the points of Hebrew, Arabic and Syriac, and selectors. The marks of the
# scripts of India and South-East Asia are vowels, and й is a letter of its own.
_FOLDED = lazy(
    f"[{''.join(_PLAIN)}ŁĐÐẞØÆŒÞĦЁё\u0300-\u036f\u0386-\u0390\u03aa-\u03b0\u03ca-\u03ce\u1f00-\u1ffc"
    "\u0591-\u05c7\u0610-\u061a\u0622-\u0626\u064b-\u065f\u0670\u06d6-\u06ed\u0730-\u074a"
    "\u20e3\ufe00-\ufe0f]"
)
_HAS_WORD = lazy(rf"[^\W_]|[{_PICTURES}]")
_PUNCTUATION = r"[!-/:-@\[-`{-~\s¡-¿\u2000-\u206f\u3001-\u3003\u3008-\u301f\u30fb،؟।॥]"
_BARE = lazy(
    rf"^{_PUNCTUATION}+|(?:['’](?:s|m|d|ll|re|ve))?(?:(?<=[a-z])(\+\+)|(?<=\b[a-z])(#))?{_PUNCTUATION}*$"
)
# Words that shape a question and say nothing of its subject.
STOP_WORDS = frozenset(
    re.findall(
        r"\S+",
        """a about after all also am an and any are as at be been before being but by can could did
        do does doing for from had has have having he her hers him his how i if in into is it its
        me my no nor not of on or our she should so some such than that the their them then there
        these they this those to us was we were what when where which while who whom whose why will
        with would you your
        什么 怎么 为什 哪里 哪个 我的 我们 你的 是不 不是 是什 一个 这个 那个 可以 应该 没有
        です ます すか した まし でし ませ せん った って ない いる ある する して てい
        私の 私は""",
    )
)


def paired(text: str) -> str:
    """Unspaced text becomes overlapping pairs, so that a word of two characters is a token."""
    if text.isascii():
        return text
    # The last character also stands alone, so that every character begins some token.
    return _RUN.sub(lambda run: f" {_pairs(run[0])} {run[0][-1]} ", normalize("NFKC", text))


def indexed(text: str) -> str:
    """As SQLite is given it, whose tokenizer would drop the sign of `C++` and every emoji."""
    if not text.isascii():
        text = _EMOJI.sub(
            lambda it: f" {chr(ord(it[0]) + _TO_PRIVATE_USE)} ", unmarked(paired(text))
        )
    if "++" in text or ("#" in text and _SHARP.search(text)):
        return _SIGN.sub(lambda it: f" {_SIGNS[it[0]]} ", text)
    return text


def unmarked(text: str) -> str:
    """Without the marks that people leave out when they search. SQLite folds most Latin ones."""
    return _FOLDED.sub(lambda it: _folded(it[0]), text)


@cache
def _folded(letter: str) -> str:
    bare = (it for it in normalize("NFD", letter) if category(it) != "Mn")
    return _PLAIN.get(letter.lower(), "".join(bare))


def unindexed(text: str) -> str:
    """What `indexed` was given, but for the width and the marks of its letters."""
    if (text := text.replace(BETWEEN, "")).isascii():
        return text
    for sign, token in _SIGNS.items():
        text = text.replace(f" {token} ", sign)
    return _PAIRED.sub(lambda run: "".join(it[0] for it in run[0].split()), text)


def tokens(text: str) -> list[str]:
    """For comparing texts by their words, in any script."""
    return re.findall(r"[^\W_]+", paired(text).casefold())


def long_tokens(text: str) -> list[str]:
    """Those that are long enough to say what the text is about."""
    return [word for word in tokens(text) if len(word) > (3 if word.isascii() else 1)]


def terms(query: str, limit: int | None = MAX_TERMS) -> list[str]:
    """The words and quoted phrases of anything that was typed."""
    text = normalize("NFKC", query[:MAX_QUERY_CHARS]).translate(_TYPED)
    term = _ASCII_TERM if text.isascii() else _TERM
    found = (phrase or word for phrase, word in term.findall(text.encode(errors="ignore").decode()))
    return list(dict.fromkeys(filter(_HAS_WORD.search, found)))[:limit]


def phrases(words: list[str], *, unfinished: bool = False) -> list[str]:
    """Queries in which nothing typed is syntax. `unfinished` lets the last word go on."""
    *finished, last = map(_phrase, words)
    return [*finished, f"{last}*" if unfinished and not last.endswith("*") else last]


def exact(term: str) -> str:
    """A phrase for a whole word. Unlike a typed one, it is not taken for the start of another."""
    return f'"{_pairs(term)}"' if len(term) > 1 and _is_unspaced(term) else _phrase(term)


def any_of(words: list[str]) -> str:
    return " OR ".join(map(_phrase, _apart(words)[:MAX_TERMS]))


def subjects(text: str) -> list[str]:
    """What a text is about: its words, without those that only shape it, unless that is all."""
    bare = [_BARE.sub(r"\1\2", word.lower()) for word in _apart(terms(text, limit=None))]
    return list(dict.fromkeys([word for word in bare if word not in STOP_WORDS] or bare))


def telling(question: str) -> list[list[str]]:
    """For each of its subjects, in the order asked, a phrase for each of its forms."""
    found = filter(None, subjects(question)[:MAX_TERMS])
    return [list(map(_phrase, FORMS.get(word, [word]))) for word in found]


def found_in(text: str, words: list[str]) -> Iterator[tuple[int, int]]:
    """Where they stand, the longest first. The index stems words, so shorter forms count too."""
    letters = None if text.isascii() else [_comparable(letter) for letter in text]
    plain = text.lower() if letters is None else "".join(letters)
    ends = list(accumulate(map(len, letters))) if letters else range(1, len(text) + 1)
    wanted = sorted(("".join(map(_comparable, it)) for it in words), key=len, reverse=True)
    for cut in range(4):
        for word in wanted[:]:
            form, at = word[: max(SHORTEST_STEM, len(word) - cut)], -1
            while form and (at := plain.find(form, at + 1)) >= 0:
                before = plain[at - 1 : at] + form[0]
                if not (at and before.isascii() and before.isalnum()):
                    wanted = [each for each in wanted if each != word]
                    yield bisect(ends, at), bisect(ends, at + len(form) - 1) + 1


@cache
def _comparable(letter: str) -> str:
    return unmarked(normalize("NFKD", letter)).lower()


def snippet(text: str, words: list[str]) -> str:
    """The text around a match, if any."""
    if (at := next((start for start, _ in found_in(text[:MAX_SNIPPED], words)), None)) is None:
        return ""
    start = max(0, at - SNIPPET_CHARS // 4)
    if start:
        start += text[start:at].find(" ") + 1
    extract = " ".join(text[start : start + SNIPPET_CHARS].split())
    return "…" * (start > 0) + extract + "…" * (start + SNIPPET_CHARS < len(text.rstrip()))


def _apart(words: list[str]) -> list[str]:
    """An unspaced question is one long term, so here each of its pairs counts by itself."""
    parts: list[str] = []
    for word in words:
        parts += _pairs(word).split() if len(word) > 2 and _is_unspaced(word) else [word]
    return parts


def _is_unspaced(text: str) -> bool:
    return not text.isascii() and bool(_RUN.fullmatch(text))


def _pairs(run: str) -> str:
    return " ".join(map(str.__add__, run, run[1:]))


def _phrase(term: str) -> str:
    # A term may end in mid-run, where its last character begins a pair rather than standing alone.
    return f'"{indexed(term)}"' + "*" * _is_unspaced(term[-1])
