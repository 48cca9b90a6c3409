from datetime import UTC, datetime, timedelta

import pytest

from engine.upkeep.jobs.findings import PER_RUN, JobFinding
from engine.upkeep.jobs.job import Job, JobContext
from engine.workspace import threads
from engine.workspace.workspace import open_workspace
from tests.support.harness import configure, note, write
from vault.errors import VaultError
from vault.review import QUEUE
from vault.threads.lifeos import queue_items

NOW = datetime(2026, 3, 15, 12, tzinfo=UTC)
REPORT = "_meta/eval-history/audit-2026-03-15.md"
STALE = JobFinding("Winter is stale", "stale-wiki", "P2", ["wiki/winter.md"], "Read it again.")


def report(vault, *findings, days=0, **options):
    workspace = open_workspace(vault)
    job, writer = Job("audit", "Audit", "", 7, None), workspace.writer(label="Audit")
    ctx = JobContext(job, workspace, NOW + timedelta(days), writer, (), None, None)
    return ctx.report("Done", "Body", findings=findings, **options).text


def items(vault):
    return [item for _, item in queue_items(open_workspace(vault).tree.note(QUEUE), "Open items")]


def raised(vault):
    return [each for each in threads.listed(open_workspace(vault)) if each.path == QUEUE]


def test_a_finding_becomes_an_item_of_the_queue_and_an_open_thread(vault):
    report(vault, STALE)
    (item,) = items(vault)
    assert {key: values for key, values in item.pairs() if key != "fingerprint"} == {
        "id": ["r2026-03-15-001"],
        "created": ["2026-03-15"],
        "source": ["audit"],
        "type": ["stale-wiki"],
        "priority": ["P2"],
        "summary": ["Winter is stale"],
        "detail-path": [REPORT],
        "related": ["wiki/winter.md"],
        "suggested-action": ["Read it again."],
        "status": ["open"],
        "closed-at": [],
        "closed-by": [],
    }
    assert [each.title for each in raised(vault)] == ["Winter is stale"]


def test_a_vault_of_another_layout_shows_its_findings_too(tmp_path):
    write(tmp_path / "plain", {"a.md": "A"})
    report(tmp_path / "plain", STALE)
    assert len(raised(tmp_path / "plain")) == 1


@pytest.mark.parametrize(
    ("head", "tail"),
    [
        ("## Open items\n```yaml\n- id: r2026-03-15-007\n  summary: Old  # mine\n", "```\n"),
        ("## Open items\n```yaml\nitems:\n  - id: r2026-03-15-007\n", "\n```\n\n## Other\nText"),
        ("## Open items\n- id: r2026-03-15-007\n", "\n## Recently resolved\n"),
        ("## open items (1)\n```yaml\n- {id: r2026-03-15-007}\n- a: [\n```\n", ""),
        ("# Mine\n\n", "## Recently resolved\n- id: r2026-03-15-007\n  status: resolved\n"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_every_byte_of_an_existing_queue_is_kept(vault, head, tail, newline):
    head, tail = (text.replace("\n", newline).encode() for text in (f"\ufeff{head}", tail))
    write(vault, {QUEUE: head + tail})
    report(vault, STALE)

    after = (vault / QUEUE).read_bytes()
    assert after.startswith(head)
    assert after.endswith(tail)
    assert after.count(b"\n") == after.count(newline.encode())
    assert items(vault)[-1].text("id") == "r2026-03-15-008"


def test_an_open_finding_is_never_raised_twice(vault):
    report(vault, STALE, STALE)
    write(vault, {"wiki/winter.md": "Changed"})
    assert "0 added, 1 raised before" in report(vault, STALE, days=1)
    assert len(items(vault)) == 1


@pytest.mark.parametrize("closed", ["resolved here", "dismissed", "moved"])
def test_a_closed_finding_returns_only_when_its_note_changes(vault, closed):
    report(vault, STALE)
    text = (vault / QUEUE).read_text().replace("status: open", "status: dismissed")
    if closed == "moved":
        text = text.replace("## Recently resolved", "").replace("Open items", "Recently resolved")
    if closed == "resolved here":
        threads.toggle(open_workspace(vault), *raised(vault))
    else:
        write(vault, {QUEUE: text})

    report(vault, STALE, days=40)
    assert not raised(vault)
    write(vault, {"wiki/winter.md": "Changed"})
    report(vault, STALE, days=41)
    assert len(raised(vault)) == 1


@pytest.mark.parametrize(("more", "left"), [(0, 0), (1, 1)])
def test_one_run_adds_only_the_most_urgent_few(vault, more, left):
    minor = [JobFinding(f"Minor {n}", "other", "P2") for n in range(PER_RUN - 1 + more)]
    assert f"{left} left for a later run" in report(vault, *minor, JobFinding("Now", "drift", "P0"))
    assert [item.text("priority") for item in items(vault)] == ["P0", *["P2"] * (PER_RUN - 1)]


@pytest.mark.parametrize("way", ["flag", "glob", "unnamed"])
def test_nothing_of_a_private_note_reaches_the_queue(vault, way):
    write(vault, {"secret.md": "Text" if way == "glob" else note(private="true")})
    configure('private = ["secret.md"]' if way == "glob" else "")
    workspace = open_workspace(vault)
    related, quoted = (
        ([], [workspace.tree.note("secret.md")]) if way == "unnamed" else (["secret.md"], [])
    )
    report(
        vault, JobFinding("A secret", "other", "P1", related, "Mind the secret."), quoting=quoted
    )

    assert "secret" not in (vault / QUEUE).read_text()
    assert items(vault)[0].text("detail_path") == REPORT
    assert workspace.privacy.hides_file(REPORT)


def test_any_text_stays_one_short_value(vault):
    text = '```\n## Recently resolved\n- status: "no" \x1b\u2028\x85 写真 ' + "long " * 50
    report(vault, JobFinding(text, "other", "P2", action=text))
    (thread,) = raised(vault)
    assert thread.title.startswith('``` ## Recently resolved - status: "no" 写真 long')
    assert len(thread.title) <= 100


@pytest.mark.parametrize("queue", [b"\xff\xfe#\0", b"## Open items\n```yaml\n"])
def test_a_queue_that_cannot_be_added_to_is_untouched_and_no_report_is_written(vault, queue):
    write(vault, {QUEUE: queue + b"\n## Recently resolved\n~~~"})
    before = (vault / QUEUE).read_bytes()
    with pytest.raises(VaultError, match="untouched"):
        report(vault, STALE)
    assert (vault / QUEUE).read_bytes() == before
    assert not (vault / REPORT).exists()
