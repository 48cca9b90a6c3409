import re
from base64 import b64encode
from hashlib import sha256
from html.parser import HTMLParser

import pytest

from engine.cabinet.decisions import decision as past
from engine.cabinet.decisions.page import page
from engine.workspace.errors import UserError
from engine.workspace.workspace import open_workspace
from tests.support.harness import note, write

PATH = "_meta/decisions/a.md"
TYPED = [
    "<script>alert(1)</script>",
    '<img src="x" onerror="alert(1)">',
    "[a](javascript:alert(1))",
    "[a]( JaVaScRiPt:x)",
    "[a](data:text/html,x)",
    "<javascript:alert(1)>",
    "![a](https://example.com/a.png)",
    "</title></table><!-- {body} &lt;",
]


class Read(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def exported(vault, text):
    write(vault, {PATH: text})
    return page(past.at(open_workspace(vault), PATH))


@pytest.mark.parametrize("typed", TYPED)
def test_text_stays_text_wherever_it_is(vault, typed):
    places = ["{}", "## {}", "> [!note] {}", "|a|\n|-:|\n|{}|", "- {}", "```\n{}\n```"]
    body = "\n\n".join(each.replace("{}", typed) for each in places)
    read = Read(exported(vault, note(body, title=f"'{typed}'")))
    assert read.text.count(typed) == len(places) + 2
    assert not read.tags & {"script", "img", "a"}
    assert not {name for name, _ in read.attributes} & {"src", "href", "style", "onerror"}


def test_its_policy_allows_its_own_style_and_nothing_else(vault):
    html = exported(vault, "x")
    style = re.search("<style>(.*)</style>", html, re.DOTALL)[1]
    digest = b64encode(sha256(style.encode()).digest()).decode()
    assert f"default-src 'none'; style-src 'sha256-{digest}'" in html
    assert not re.search(r"url\(|@import", style)


def test_callouts_links_and_ticks_read_well_and_comments_are_left_out(vault):
    body = (
        "> [!warning] Mind *this*\n> Text\n\n[[wiki/winter]] [[a|<b>]] [c](https://example.com)\n\n"
        "- [x] done\n\n%%my\n\naside%% `%%code%%` sk-ant-api03-" + "aB3" * 30
    )
    html = exported(vault, body)
    assert '<blockquote class="callout warning">\n<p class="title">Mind <em>this</em></p>' in html
    assert '<cite>winter</cite> <cite>&lt;b&gt;</cite> <a href="https://example.com">c</a>' in html
    assert "☑ done" in html
    assert "%%code%%" in html
    assert "aside" not in html
    assert "aB3aB3aB3" not in html


async def test_the_verdict_and_the_bars_come_first(runner):
    run = await runner.decide(clarify=False)
    header = page(past.find(runner.workspace, "last")).partition("</header>")[0]
    assert f"<strong>{run.report.rating}.</strong>" in header
    assert header.count("<svg") == 1 + len(run.scores)
    assert re.search(f"CFO</th>.*{run.scores['finance']}0%.*{run.scores['finance']} / 10", header)


@pytest.mark.parametrize(
    ("body", "language"),
    [
        ("Buy the oven from 东京 or not", "en"),
        ("要不要买烤箱", "zh-Hans"),
        ("窯を買うべきか", "ja"),
    ],
)
def test_the_language_is_the_notes(vault, body, language):
    assert f'<html lang="{language}">' in exported(vault, body)


@pytest.mark.parametrize("text", ["é".encode("utf-16"), "x" * 1_000_001], ids=["utf-16", "long"])
def test_a_note_that_cannot_be_shown_whole_is_refused(vault, text):
    with pytest.raises(UserError, match=PATH):
        exported(vault, text)
