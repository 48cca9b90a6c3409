"""A decision as one HTML file, to send to somebody who has no vault."""

import os
import re
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Literal

from markdown_it.token import Token

from engine.cabinet.decisions import prose
from engine.cabinet.decisions.decision import Decision
from engine.rules.approvals.drafts import redact
from engine.workspace.errors import UserError
from engine.workspace.text import term, tr
from vault.atomic import draft_for, flush, publish

MAX_CHARS = 1_000_000

Doubt = Literal["private", "replace"]

_RATED = re.compile(r"\d ?/ ?10(?![\d/])")
_KANA = re.compile("[\u3041-\u30fa]")
_HAN = re.compile("[\u4e00-\u9fff]")

_PAGE = """<!doctype html>
<html lang="{language}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<header>
<p class="facts">{facts}</p>
<h1>{title}</h1>
<div class="verdict">{verdict}</div>
{bars}
</header>
<main>
{body}</main>
</body>
</html>
"""


def page(decision: Decision) -> str:
    note = decision.note
    if note.problem and not note.bad_frontmatter:
        raise UserError(
            tr("{path} cannot be read: {problem}.", path=note.path, problem=note.problem),
            hint=tr("Mend it in your editor, then try again."),
        )
    if len(note.body) > MAX_CHARS:
        raise UserError(
            tr("{path} is over {limit} characters long.", path=note.path, limit=f"{MAX_CHARS:,}"),
            hint=tr("Move some of it to another note, then try again."),
        )
    tokens, title = prose.parsed(redact(note.body)), redact(decision.title)
    if tokens and tokens[0].tag == "h1":  # fuller than the title, which is cut at 20 characters
        title, tokens = prose.plain(tokens[1].content) or title, tokens[3:]
    style = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    allowed = b64encode(sha256(style.encode()).digest()).decode()
    return _PAGE.format(
        language=_language(note.body),
        policy=f"default-src 'none'; style-src 'sha256-{allowed}'; base-uri 'none'",
        title=escape(title),
        style=style,
        facts=escape(_facts(decision)),
        verdict=prose.html(_verdict(decision, tokens)),
        bars=_bars(decision),
        body=prose.html(tokens),
    )


def target(decision: Decision, file: str = "") -> Path:
    """In the working directory, or in the folder given, it is named after the note."""
    path = Path(os.path.expanduser(file)).absolute()  # noqa: PTH111 (Path's raises on `~typo`)
    return path / f"{decision.note.stem}.html" if path.is_dir() or file.endswith("/") else path


def doubts(decision: Decision, path: Path | None) -> dict[Doubt, str]:
    """The questions that need a yes first."""
    asked: dict[Doubt, str] = {}
    if decision.workspace.privacy.is_private(decision.note):
        asked["private"] = tr("“{title}” is private. Export it anyway?", title=decision.title)
    if path and path.is_file():
        asked["replace"] = tr("{path} exists. Replace it?", path=path)
    return asked


def save(text: str, path: Path, *, replace: bool) -> str:
    """Returns what happened."""
    if not path.parent.is_dir():
        raise UserError(
            tr("There is no folder {folder}.", folder=path.parent),
            hint=tr("Make it first, or name another file."),
        )
    if replace:
        with draft_for(real := path.resolve(), path.stat().st_mode) as (draft, file):
            file.write(text.encode())
            flush(file)
            publish(draft, real)
    else:
        with path.open("xb") as file:
            file.write(text.encode())
    return tr("Saved as {path}", path=path)


def _facts(decision: Decision) -> str:
    status = decision.note.fields.word("status")
    outcome = decision.outcome and tr("outcome: {outcome}", outcome=term(decision.outcome))
    return " · ".join(map(str, filter(None, (decision.day, term(status), outcome))))


def _verdict(decision: Decision, tokens: Sequence[Token]) -> Sequence[Token]:
    """In a note of ours it is the first paragraph. In another, the first that gives a rating."""
    for number, token in enumerate(tokens):
        if token.type == "paragraph_open" and not token.level:
            words = tokens[number + 1].content
            if _RATED.search(words) or (decision.run_id and words.startswith("**")):
                return tokens[number : number + 3]
    return ()


def _bars(decision: Decision) -> str:
    theme = decision.workspace.theme
    rows = [_bar(tr("Overall"), decision.score, "overall")] if decision.score else []
    rows += [_bar(theme.title(it), score, "domain") for it, score in decision.scores.items()]
    return '<table class="scores">\n{}\n</table>'.format("\n".join(rows)) if rows else ""


def _bar(name: str, score: float, kind: str) -> str:
    """Drawn in SVG, because browsers leave backgrounds out when they print."""
    level = "low" if score < 4 else "middling" if score < 7 else "high"
    return (
        f'<tr class="{kind}"><th scope="row">{escape(name)}</th><td><svg aria-hidden="true">'
        '<rect width="100%" height="100%" rx="4"/>'
        f'<rect class="{level}" width="{score * 10:.0f}%" height="100%" rx="4"/>'
        f"</svg></td><td>{round(score, 1):g} / 10</td></tr>"
    )


def _language(text: str) -> str:
    """The note's, which need not be today's theme's. It decides how Han characters are drawn."""
    kana, han = len(_KANA.findall(text)), len(_HAN.findall(text))
    if (kana + han) * 5 <= sum(map(str.isalpha, text)):
        return "en"
    return "ja" if kana * 10 > han else "zh-Hans"
