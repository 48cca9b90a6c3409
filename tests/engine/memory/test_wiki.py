from datetime import UTC, datetime

import msgspec
import pytest

from engine.memory.pages.wiki import migrations
from engine.memory.pages.wiki.briefs import Entry
from engine.memory.pages.wiki.entries import EntryDraft, drafted, edits_for, flaw
from engine.memory.pages.wiki.overlap import SessionText
from engine.rules.approvals.edits import make_all
from engine.rules.approvals.queue import Approvals
from engine.status import changes
from engine.workspace.workspace import open_workspace
from tests.engine.memory.test_wiki_close import entry, point
from tests.support.harness import cli, contents, note, write
from vault.errors import ChangedError

NOW = datetime(2026, 3, 2, 9, 12, tzinfo=UTC)
DRAFT = EntryDraft(
    title="Steam delays the crust", domain="Bread", body="Text.", tags=("Oven heat",)
)


@pytest.fixture
def workspace(vault):
    (vault / "wiki/winter.md").unlink()
    return open_workspace(vault)


def migrated(workspace, name, text):
    write(workspace.tree.root, {"wiki/bread/a.md": text})
    plan = migrations.plan(workspace, name)
    if plan.edits:
        plan.apply(workspace)
    assert not migrations.plan(workspace, name).edits
    return workspace.tree.read("wiki/bread/a.md").decode(), [each.reason for each in plan.left]


def test_an_entry_whose_path_was_taken_while_it_waited_is_listed_where_it_went(workspace, vault):
    queue = Approvals(workspace)
    queue.propose("Steam", edits_for(workspace, DRAFT, NOW, why="a | b"), source="research")
    write(vault, {"wiki/bread/steam-delays-the-crust.md": "Mine"})
    queue.accept(queue.read()[0][0])
    path = "wiki/bread/steam-delays-the-crust-2.md"
    assert workspace.tree.note(path).fields.items("tags") == ["bread/oven-heat"]
    assert f"created  | {path} | a \\| b" in (vault / "wiki/log.md").read_text()
    assert f"→ {path}" in (vault / "wiki/INDEX.md").read_text()


def test_a_private_entry_is_quoted_in_neither_the_log_nor_the_index(workspace, vault):
    draft = EntryDraft(title="Secret", domain="x", body="Text.", fields={"private": True})
    make_all(workspace, edits_for(workspace, draft, NOW, why="Why"), label="Add")
    assert [path.name for path in contents(vault / "wiki")] == ["secret.md"]


@pytest.mark.parametrize(
    ("kind", "status", "heading"),
    [
        ("knowledge", "candidate", "Key facts"),
        ("method", "tentative", "Steps"),
        ("decision", "open", "Context at decision time"),
        ("lesson", "candidate", "Why it matters"),
        ("config", "candidate", "Current value"),
    ],
)
def test_each_kind_has_its_own_status_and_sections(kind, status, heading):
    written = entry(kind=kind, points=[point("# <b>Bold</b>\n---")])
    text = drafted(msgspec.convert(written, Entry), SessionText(""), []).text(NOW)
    assert f"status: {status}\n" in text
    assert f"## {heading}\n\n- \\# \\<b>Bold\\</b> --- ^[inferred]" in text


@pytest.mark.parametrize(("words", "fits"), [(800, True), (801, False)])
def test_an_entry_has_at_most_800_words(words, fits):
    long = entry(title="T", summary="", points=[point("word " * (words - 2))], caveats=[])
    assert (flaw(msgspec.convert(long, Entry)) is None) == fits


@pytest.mark.parametrize(
    ("number", "word"),
    [
        *[("1", "certain"), ("0.85", "certain"), ("0.84", "likely"), ("0.6", "likely")],
        *[("0.59", "possible"), ("0.3", "possible"), ("0.29", "unlikely"), ("0.05", "unlikely")],
        *[("0.04", "impossible"), ("0", "impossible"), ("72%", "likely"), ("0,7", "likely")],
    ],
)
def test_a_number_becomes_its_word_and_every_other_byte_stays(workspace, number, word):
    text = "\ufeff---\r\nConfidence:  {}  # a guess\r\ntags: [a,b]\n---\r\nconfidence: 0.7"
    assert migrated(workspace, "confidence", text.format(number)) == (text.format(word), [])


@pytest.mark.parametrize("value", ["high", "1.01", "-0.1", "7/10", "0.5/10", "[oops"])
def test_an_ambiguous_confidence_is_left_and_named(workspace, value):
    text, left = migrated(workspace, "confidence", note(confidence=value))
    assert (text, len(left)) == (note(confidence=value), 1)


OLD = """---
title: A
source: https://example.org/a  # read twice
---
## TL;DR

Short.

## Key facts
See [rye](../rye%20flour.md#Uses), [gone](gone.md), `[code](../rye%20flour.md)`.
| [rye](../rye%20flour.md) | ![picture](../rye%20flour.md) | [web](https://example.org/a.md) |

## Counterpoints
- One

- Two

## Open questions
### Mine
"""
NEW = """---
title: A
sources:  # read twice
  - https://example.org/a
kind: knowledge
---
> [!info] TL;DR
> Short.

## Key facts
See [[wiki/rye flour#Uses|rye]], [gone](gone.md), `[code](../rye%20flour.md)`.
| [[wiki/rye flour\\|rye]] | ![picture](../rye%20flour.md) | [web](https://example.org/a.md) |

## Counterpoints
> [!warning] Counterpoints
> - One
>
> - Two

## Open questions
### Mine
"""


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_the_obsidian_migration_changes_what_is_clear_and_names_the_rest(workspace, vault, end):
    write(vault, {"wiki/rye flour.md": note(kind="lesson", source="dream")})
    text, left = migrated(workspace, "obsidian", OLD.replace("\n", end))
    assert text == NEW.replace("\n", end)
    assert left == [
        "the link to gone.md leads to no note",
        "it is not clear where the section Open questions ends",
    ]
    assert (vault / "wiki/rye flour.md").read_text() == note(kind="lesson", source="dream")


def test_an_entry_edited_since_the_preview_stops_the_whole_migration(workspace, vault):
    write(vault, {"wiki/a.md": note(confidence=0.7), "wiki/b.md": note(confidence=0.7)})
    plan = migrations.plan(workspace, "confidence")
    write(vault, {"wiki/b.md": note("Edited", confidence=0.7)})
    before = contents(vault)
    with pytest.raises(ChangedError):
        plan.apply(workspace)
    assert contents(vault) == before


@pytest.mark.slow
def test_the_command_previews_applies_on_yes_and_is_undone_at_once(workspace, vault):
    write(vault, {"wiki/a.md": note(confidence=0.7), "wiki/b.md": note(confidence=0.2)})
    before, command = contents(vault), ("--vault", vault, "wiki", "migrate", "confidence")
    preview = cli(*command)
    assert "-confidence: 0.7\n+confidence: likely" in preview.stdout
    assert "--yes" in preview.stderr
    assert contents(vault) == before
    assert "Changed 2 entries" in cli(*command, "--yes").stderr
    assert "bulk     | wiki/ |" in (vault / "wiki/log.md").read_text()
    changes.undo(workspace, changes.find(workspace, None))
    assert contents(vault) == before
