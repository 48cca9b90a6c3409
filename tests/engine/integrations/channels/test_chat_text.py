import pytest

from engine.integrations.channels.adapter import (
    LONGEST_BACKOFF,
    BusyError,
    backoff,
    parts,
    plain,
    units,
    wait_after,
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a" * 10, ["a" * 10]),
        ("a" * 11, ["a" * 10, "a"]),
        ("😀" * 6, ["😀" * 5, "😀"]),
        ("a&&&", ["a&amp;", "&amp;&amp;"]),
        ("aaaaa\nb c ddd", ["aaaaa", "b c ddd"]),
        ("一二三四五六。七八九十", ["一二三四五六。", "七八九十"]),
        ("a" + "\n" * 30 + "b", ["a", "b"]),
        (" \n", []),
    ],
)
def test_a_text_is_cut_where_it_fits_once_escaped(text, expected):
    found = list(parts(text, 10, lambda part: part.replace("&", "&amp;")))
    assert found == expected
    assert all(units(part) <= 10 for part in found)


def test_markdown_keeps_its_words_its_lists_and_its_code():
    markdown = "# A\n\n- **b** \\* `c_d`\n  1. <i> <https://e.org>\n```py\n**x**\n```"
    assert plain(markdown) == "A\n\n- b * c_d\n  1. <i> https://e.org\n**x**"


def test_a_wait_doubles_up_to_a_limit_and_is_never_less_than_was_asked():
    waits = backoff()
    assert [wait_after(it, waits) for it in (OSError(), BusyError(30), BusyError())] == [1, 30, 4]
    assert max(next(waits) for _ in range(20)) == LONGEST_BACKOFF
