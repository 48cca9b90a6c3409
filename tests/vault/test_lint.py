import pytest

from engine.workspace import library
from engine.workspace.workspace import open_workspace
from tests.support.harness import ago, contents, note, write

CLEAN = note(tags="[concept]", date=ago(90))


@pytest.fixture
def lint(tmp_path):
    def run(files):
        write(tmp_path / "v", files)
        workspace, before = open_workspace(tmp_path / "v"), contents(tmp_path / "v")
        workspace.index.refresh()
        findings = library.check(workspace)
        assert contents(tmp_path / "v") == before
        return sorted((each.check, each.level, each.path) for each in findings)

    return run


def test_all_eight_checks_on_a_homie_vault(lint):
    pages = ("FINE", "OLD", "LONG", "TORN", "TAGGED")
    claims = "## From [[USER]] (a)\n- Cold proofing deepens flavour\n## From [[SOUL]] (b)\n"
    assert lint(
        {
            "SOUL.md": "Free in form.",
            "USER.md": " ".join(f"[[{name}]]" for name in (*pages, "UNLISTED")),
            "SCHEMA.md": "| `concept` | a page |\n",
            "daily/2026-01-01.md": "[[nowhere]]",
            "bare.md": "No frontmatter.",
            "concepts/INDEX.md": " ".join(f"[[{name}]]" for name in (*pages, "ALONE")),
            "concepts/FINE.md": CLEAN
            + claims
            + "- Cold proofing deepens colour\n[[ALONE]]"
            + "\nx" * 191,
            "concepts/ALONE.md": CLEAN,
            "concepts/UNLISTED.md": CLEAN,
            "concepts/OLD.md": note(tags="[concept]", date=ago(91)),
            "concepts/LONG.md": CLEAN + "x\n" * 197,
            "concepts/TORN.md": CLEAN + claims + "- Cold proofing doesn't deepen flavour\n",
            "concepts/TAGGED.md": note(tags="[Concept, stray]", date=ago(0)),
        }
    ) == [
        ("broken_wikilinks", "error", "daily/2026-01-01.md"),
        ("contradiction_scan", "info", "concepts/TORN.md"),
        ("frontmatter_validation", "error", "bare.md"),
        ("index_completeness", "warning", "concepts/UNLISTED.md"),
        ("orphan_pages", "warning", "concepts/ALONE.md"),
        ("page_size", "warning", "concepts/LONG.md"),
        ("stale_content", "info", "concepts/OLD.md"),
        ("tag_audit", "warning", "concepts/TAGGED.md"),
    ]


def test_a_plain_folder_is_held_to_nobody_elses_rules(lint):
    files = {"concepts/a.md": "x\n" * 300, "b.md": "[t](gone.md)", "c.md": "---\na: b: c\n---\n"}
    assert lint(files) == [
        ("broken_relative_links", "warning", "b.md"),
        ("frontmatter_validation", "error", "c.md"),
    ]


def test_cards_must_be_in_the_memory_index(lint):
    index = "A sample: `- [t](cards/slug.md)`\n\n- [A](cards/a.md) — hook\n"
    files = {"MEMORY.md": index, "cards/a.md": "A.", "cards/pitfall/b.md": "B."}
    assert lint(files) == [("index_completeness", "warning", "cards/pitfall/b.md")]


def test_the_link_audit_of_a_life_os_wiki_and_its_report(lint, tmp_path):
    files = {
        "projects/a/index.md": "[[linked]] [[gone]]",
        "_meta/eval-history/old.md": "[[alone]] [[long gone]]",
        "wiki/linked.md": note(last_tended=ago(180)),
        "wiki/alone.md": note(last_tended=ago(181), confidence=0.1),
        "wiki/undated.md": "[[linked]]",
    }
    expected = [
        ("broken_wikilinks", "error", "projects/a/index.md"),
        ("wiki_doubtful", "info", "wiki/alone.md"),
        ("wiki_orphans", "info", "wiki/alone.md"),
        ("wiki_undated", "info", "wiki/undated.md"),
        ("wiki_untended", "info", "wiki/alone.md"),
    ]
    assert lint(files) == expected

    workspace = open_workspace(tmp_path / "v")
    report = workspace.tree.note(library.save_audit(workspace, library.check(workspace)))
    assert "1 error, 0 warnings, 4 for information" in report.text
    assert lint({}) == expected  # the report changes no finding
