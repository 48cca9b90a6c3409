"""The journal entry that a session leaves in the vault."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from engine.agents.cabinet import Cabinet
from engine.cabinet.strategist.briefs import Entry, TalkRemark, Words
from engine.cabinet.strategist.catalogue import Thinker, folded
from engine.rules.approvals.drafts import redact
from engine.workspace.text import later, one_line, paragraphs, tr
from vault import frontmatter
from vault.layouts.base import JOURNAL
from vault.markdown import bullets, callout, contained, literal, slug

IMITATIONS = later("These voices are a model's imitations, not the words of the real people.")
TITLE_CHARS = 80
MAX_LISTED = 3


def truly_theirs(entry: Entry, record: Sequence[TalkRemark]) -> Entry:
    """An insight is put in the user's mouth only if they typed it."""
    said = [folded(redact(each.text)) for each in record if not each.by]
    own = (it for it in entry.insights if folded(it) and any(folded(it) in text for text in said))
    questions = tuple(filter(str.strip, entry.open_questions))
    return replace(entry, insights=tuple(own)[:MAX_LISTED], open_questions=questions[:MAX_LISTED])


def file_entry(
    cabinet: Cabinet, topic: str, entry: Entry, partings: Mapping[Thinker, Words | None]
) -> None:
    """`partings` has everybody who spoke."""
    workspace, run = cabinet.workspace, cabinet.recorder.run
    theme, day = workspace.theme, workspace.moment(run.start.at).date()
    topic = redact(topic)
    title = one_line(topic, TITLE_CHARS)
    summary = paragraphs(
        f"## {tr('The journey')}",
        contained(entry.report),
        _section(tr("Your own insights"), entry.insights),
        _section(tr("Open questions"), entry.open_questions),
    )
    fields = {
        "title": title,
        "date": day,
        "type": "journal",
        "journal_type": "strategist",
        "thinkers": [redact(each.name) for each in partings],
        "run": run.id,
    }
    farewells = [
        tr("{label}: {value}", label=thinker.shown(theme.language), value=words.report)
        for thinker, words in partings.items()
        if words
    ]
    gaps = [step.label(theme) for step in run.steps.values() if step.status != "done"]
    note = paragraphs(
        frontmatter.dump(fields),
        f"# {literal(title)}",
        callout("question", tr("The question"), literal(topic)) if one_line(topic) != title else "",
        redact(summary),
        redact(_section(tr("Parting words"), farewells)),
        redact(_section(tr("Not heard, because the model failed"), gaps)),
        f"*{tr(IMITATIONS)}*",
    )
    cabinet.file(
        f"{JOURNAL}/{day}-strategist-{slug(title)}.md",
        f"{note}\n",
        label=tr("Journal: {title}", title=title),
        summary=summary,
        role="strategist",
    )


def _section(heading: str, lines: Iterable[str]) -> str:
    listed = bullets(map(literal, lines))
    return listed and f"## {heading}\n\n{listed}"
