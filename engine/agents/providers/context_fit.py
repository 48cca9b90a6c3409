"""Fitting a prompt into a model's context. Ollama would silently drop its beginning."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from engine.agents.providers.transport import ModelError
from engine.workspace.guards.prompt import Passage, Prompt
from engine.workspace.text import paragraphs, tr

BYTES_PER_TOKEN = 3
CUT_MARK = "\n[shortened to fit]"
SMALLEST_USEFUL = 24  # tokens; a passage that would get fewer is left out

_GAP = r"[\s\\\u200b-\u200d\u2060\ufeff]*+"


def tokens(text: str) -> int:
    """An estimate that errs high: a third of a token per byte is one per CJK character."""
    return len(text.encode()) // BYTES_PER_TOKEN + 1


class Fitted(NamedTuple):
    shared: str  # the start of the message, which other requests open with too
    own: str
    passages: list[Passage]  # as they are sent
    cut: list[Passage]  # those that were shortened or left out


def fitted(prompt: Prompt, room: int) -> Fitted:
    """The whole prompt takes at most `room` tokens, and says what was cut to achieve that.

    The longest passages are shortened first, all to the same length.
    """
    passages = [replace(each, text=_inert(each)) for each in prompt.passages]
    left = room - tokens(prompt.instructions + prompt.task)
    kept = passages if tokens(_render(passages)) <= left else _cut(passages, left, room)
    own = _render([each for each in kept if not each.shared])
    cut = [each for each in passages if each not in kept] if kept is not passages else []
    shared = _render([each for each in kept if each.shared])
    return Fitted(shared, paragraphs(own, prompt.task), kept, cut)


def _cut(whole: Sequence[Passage], left: int, room: int) -> list[Passage]:
    passages, notice = list(whole), list[Passage]()
    while True:
        fixed = [each if each.essential else replace(each, text=CUT_MARK) for each in passages]
        spare = left - tokens(_render(fixed + notice))
        sizes = [tokens(each.text) for each in passages if not each.essential]
        if not sizes and spare < 0:
            raise ModelError(
                tr("too long"),
                tr(
                    "this needs about {needed:,} tokens, and the model has room for {room:,}.",
                    needed=room - spare,
                    room=room,
                ),
                hint=tr("Shorten the message, or use a model with a larger context."),
            )
        share = fair_share(sizes, spare)
        if not sizes or share >= SMALLEST_USEFUL:
            return [_shortened(each, share) for each in passages] + notice
        passages.remove([each for each in passages if not each.essential][-1])
        words = f"No room for {len(whole) - len(passages)} more passages."
        notice = [Passage("left_out", words, essential=True)]


def fair_share(sizes: Sequence[int], spare: int) -> int:
    """The largest cap on each size that keeps their sum within `spare`."""
    for index, size in enumerate(sorted(sizes)):
        if (share := spare // (len(sizes) - index)) < size:
            return share
        spare -= size
    return max([*sizes, SMALLEST_USEFUL])


def _shortened(passage: Passage, share: int) -> Passage:
    if passage.essential or tokens(passage.text) <= share:
        return passage
    kept = passage.text.encode()[: (share - 1) * BYTES_PER_TOKEN].decode(errors="ignore")
    return replace(passage, text=kept + CUT_MARK)


def _inert(passage: Passage) -> str:
    """Unable to close its own fence, or to open one such as `<their_message>` and speak from it.

    It goes by the passage alone, so that a shared one is the same in every request.
    """
    tag = rf"{re.escape(passage.label)}|[a-z]++_\w++{_GAP}[>＞]"
    return re.sub(rf"(?i)[<＜](?={_GAP}[/／]?{_GAP}(?:{tag}))", "‹", passage.text)


def _render(passages: Sequence[Passage]) -> str:
    blocks = []
    for label, group in groupby(passages, key=lambda passage: passage.label):
        texts = (each.text.strip() for each in group)
        blocks.append("\n".join([f"<{label}>", *texts, f"</{label}>"]))
    return "\n\n".join(blocks)
