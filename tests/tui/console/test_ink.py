import random

import pytest
from rich.cells import cell_len

from screens.widgets.render import Ink, fit
from themes import themes

INK = Ink(themes()["en-csuite"].palette)
PIECES = [
    *"\n\n\t #>*-`|[]()<>\\!\x1b\x9b\u202e",
    "```",
    "1. ",
    "|---|",
    "[[a|b]]",
    "転職",
    "⚠️",
    "👍🏽",
    "word",
]


@pytest.mark.parametrize("width", [8, 24, 80])
def test_no_text_can_bend_a_border_or_reach_the_terminal(width):
    chance = random.Random(width)
    for _ in range(300):
        text = "".join(chance.choices(PIECES, k=chance.randint(0, 40)))
        assert cell_len(fit(text, width)) == cell_len(fit(text, width, keep="end")) == width
        for line in (*INK.markdown(text, width, wikilinks=True), *INK.wrapped(text, width)):
            assert line.cell_length <= width
            assert not set(line.text) & set("\x1b\x9b\n\t\u202e\ufe0f")


@pytest.mark.parametrize(
    "text", ["[/x]", "[urgent]", "<today>", "[urgent]: <today>", "[b]x[/b] :a:"]
)
def test_brackets_are_shown_as_typed(text):
    assert [line.text.strip() for line in INK.markdown(text, 80)] == [text]
