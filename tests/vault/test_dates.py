from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from vault.dates import day_meant, on_clock, read_date
from vault.errors import VaultError
from vault.moment import formatted

THURSDAY = date(2026, 12, 31)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "2024-03-13",
            "2024/3/13",
            "2024.03.13",
            "20240313",
            "2024年3月13日",
            "２０２４－０３－１３",
        ),
        *("13/03/2024", "03/13/2024", "13.3.2024", "March 13, 2024", "13th Mar 2024"),
        *("Wednesday, March 13th 2024, 12:03:47 pm", "[[2024-03-13]]", "2024-03-13 23:59"),
        *("13. März 2024", "13 de marzo de 2024", "2024-W11-3", "2024-03-13 (or so)"),
        *("2024-03-12T20:00:00.000Z", "2024-03-12 12:00 -0800", "Tue, 12 Mar 2024 20:00:00 GMT"),
    ],
)
def test_a_spelling_that_can_mean_one_day_is_read_on_the_users_clock(text):
    assert on_clock(read_date(text), ZoneInfo("Asia/Tokyo")) == date(2024, 3, 13)


@pytest.mark.parametrize(
    "text",
    [
        *("01/02/2024", "1.2.2024", "13/03/24", "March 2024", "March 13", "2024", "2024-03"),
        *("2024-W11", "2024-02-30", "tomorrow", "Q1 2024", "01022024", "Fri 01/02/2024", ""),
    ],
)
def test_one_that_can_mean_two_or_none_is_not_guessed(text):
    assert read_date(text) is None


@pytest.mark.parametrize(
    ("words", "day"),
    [
        *(("fri", "2027-01-01"), ("next week", "2027-01-07"), ("today", "2026-12-31")),
        *(("in 3 days", "2027-01-03"), ("5 March", "2027-03-05"), ("next month", "2027-01-31")),
        *(("13/2", "2027-02-13"), ("明日", "2027-01-01"), ("周五", "2027-01-01")),
        *(("3月5日", "2027-03-05"), ("2027-02-01", "2027-02-01"), ("Monday", "2027-01-04")),
    ],
)
def test_typed_words_count_from_today(words, day):
    assert str(day_meant(words, THURSDAY)) == day


@pytest.mark.parametrize("words", ["5", "1/2", "01/02/2027", "march", "soon", "x" * 500])
def test_typed_words_that_name_no_one_day_are_refused(words):
    with pytest.raises(VaultError, match="does not name one day"):
        day_meant(words, THURSDAY)


@pytest.mark.parametrize(
    ("form", "name"),
    [
        ("YYYY/MM-MMMM/YYYY-MM-DD-dddd", "2026/12-December/2026-12-31-Thursday"),
        ("ddd, MMM Do YY [at] h:mm a", "Thu, Dec 31st 26 at 3:04 pm"),
        ("gggg-[W]ww GGGG-[W]WW [Q]Q DDDD", "2027-W01 2026-W53 Q4 365"),
        ("YYYY年M月D日", "2026年12月31日"),
        ("LL", "December 31, 2026"),
    ],
)
def test_a_date_is_formatted_as_obsidian_would(form, name):
    assert formatted(datetime.fromisoformat("2026-12-31T15:04"), form) == name
