import random

import pytest

from vault.joining import joined

ITEM = "- id: r-001\n  status: open\n  summary: {}\n"
QUEUE = "## Open items\n\n```yaml\n{}```\n\n## Recently resolved\n"


def join(base, ours, theirs):
    data = joined("a.md", base and base.encode(), ours.encode(), theirs.encode())
    return data and data.decode()


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "both"),
    [
        (
            "## A\n- x\n## B\n",
            "## A\n- o\n- x\n## B\n",
            "## A\n- t\n## B\n- x\n",
            "## A\n- o\n- t\n## B\n- x\n",
        ),
        (None, "## A\n- o\n## B\n", "## A\n- t\n## B\n- u", "## A\n- o\n- t\n## B\n- u\n"),
        ("- x\r\n", "\ufeff- x\r\n- o\r\n", "- x\n- t\n", "\ufeff- x\r\n- o\r\n- t\r\n"),
        (
            "---\ndate: 2026-01-01\n---\n",
            "---\ndate: 2026-01-03\n---\n- o\n",
            "---\ndate: 2026-01-02\nprivate: true\n---\n- t\n",
            "---\ndate: 2026-01-03\nprivate: true\n---\n- o\n- t\n",
        ),
        (
            None,
            QUEUE.format(ITEM.format("o")),
            QUEUE.format(ITEM.format("t")),
            QUEUE.format(ITEM.format("o") + ITEM.format("t")),
        ),
        (
            None,
            "### S (10:00)\n**To-dos**\n- o\n",
            "### S (10:00)\n**To-dos**\n- t\n",
            "### S (10:00)\n**To-dos**\n- o\n### S (10:00)\n**To-dos**\n- t\n",
        ),
        ("### A\n- x\n", "### A\n- x\n- o\n", "### A\n- x\n- t\n", "### A\n- x\n- o\n- t\n"),
        ("- rent 900\n", "- rent 950\n", "- rent 990\n", None),
    ],
)
def test_both_sides_keep_their_entries_whole(base, ours, theirs, both):
    assert join(base, ours, theirs) == both


@pytest.mark.parametrize("seed", range(5))
def test_a_line_goes_only_if_a_side_took_it_out(seed):
    chance = random.Random(seed)
    for _ in range(100):
        base = [f"{chance.choice(['- ', '  ', '### ', '## '])}old{n}\n" for n in range(8)]
        sides = [[line for line in base if chance.random() < 0.9] for _ in "ab"]
        for name, side in zip("ab", sides, strict=True):
            for n in range(chance.randrange(4)):
                side.insert(chance.randint(0, len(side)), f"- {name}{n}\n")
        ours, theirs = map(set, sides)
        if both := join(*map("".join, (base, *sides))):
            assert set(both.splitlines(True)) >= (ours & theirs) | ((ours | theirs) - set(base))
