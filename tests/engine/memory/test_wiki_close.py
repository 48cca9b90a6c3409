import asyncio
import re
from datetime import UTC, date, datetime, timedelta

import pytest

from engine.agents.providers.client import Client, Slots
from engine.agents.providers.connect import connect
from engine.agents.providers.endpoint import resolve
from engine.memory.closed_session import ClosedSession
from engine.memory.pages.wiki import concepts, counts, methods
from engine.memory.pages.wiki.close import at_close
from engine.memory.pages.wiki.overlap import SessionText, owner_names, personal_data
from engine.rules.enforcer import RuleEnforcer
from engine.runs.events import RunStarted
from engine.runs.recorder import Recorder
from engine.runs.state import Run
from engine.runs.store import RunStore
from engine.status import changes
from engine.upkeep.kinds import Upkeep
from engine.workspace.guards.prompt import Passage
from engine.workspace.workspace import open_workspace
from tests.support.harness import cabinet_of, contents, note, write
from vault import writer as writing
from vault.layouts import layout_of
from vault.notes import parse_note

NOW = datetime(2026, 3, 2, 18, 10, tzinfo=UTC)
QUOTES = ["Cold proofing gave a deeper flavour", "the fridge batch won the blind tasting"]
SAID = (
    f"{QUOTES[0]}, and later {QUOTES[1]}. The sourdough starter likes rye. Oven spring needs "
    "steam. Feed the sourdough starter first. Oven spring was good. We ran a premortem on it."
)
ENTRY = "wiki/bread/cold-proofing-deepens-flavour.md"
CONCEPTS = "_meta/concepts"


def point(text, provenance="extracted"):
    return {"text": text, "provenance": provenance}


def entry(**changed):
    return {
        "kind": "knowledge",
        "domain": "bread",
        "title": "Cold proofing deepens flavour",
        "summary": "A night in the cold improves a loaf.",
        "points": [point(QUOTES[0]), point("Enzymes outpace yeast when chilled")],
        "explanation": [],
        "caveats": [point("Slower", "ambiguous")],
    } | changed


def candidate(**changed):
    judged = dict.fromkeys(("reusable", "about_the_world", "impersonal", "fact_or_method"), True)
    return {"entry": entry(), "quotes": QUOTES} | judged | changed


def concept(name):
    return {"name": name, "aliases": [], "domain": "bread", "permanence": "fact"}


METHOD = {
    "name": "Blind tasting",
    "steps": ["Bake two batches.", "Taste them unlabelled."],
    "applicable_when": "Two recipes compete.",
    "not_applicable_when": "They look different.",
    "domain": "bread",
    "quotes": QUOTES,
}
BOTH = [concept("Sourdough starter"), concept("Oven spring")]


class Closing:
    """Closes sittings in a vault, on one journal for each sitting, as a resumed run would."""

    def __init__(self, root, server):
        self.root, self.server, self._runs = root, server, {}
        self.workspace = open_workspace(root, "openai:test-model")
        self.replies()

    def replies(self, **fields):
        empty = {name: [] for name in ("candidates", "methods_used", "new_methods", "concepts")}
        self.server.answers["archiver"] = lambda _: empty | fields

    async def __call__(self, id_="s1", now=NOW, record=None, journal=None):
        workspace, run_id = self.workspace, journal or id_
        start = RunStarted(run_id=run_id, request=Upkeep(()), model=workspace.model, theme="")
        recorder = Recorder(self._runs.setdefault(run_id, Run(start)), lambda _: None)

        def connection(model):
            return connect(resolve(model, workspace.settings), workspace.settings)

        log = RunStore(workspace.state).exchanges(run_id)
        log.path.parent.mkdir(parents=True, exist_ok=True)
        client = Client(
            workspace, connection, recorder, log, Slots(), RuleEnforcer(workspace, recorder.run)
        )
        sitting = ClosedSession(id_, now, (), record or (Passage("said", SAID),), ())
        writer = workspace.writer(label="Close", run=run_id)
        workspace.index.refresh()
        try:
            return await at_close(cabinet_of(workspace, recorder, client), sitting, writer)
        finally:
            await client.close()

    def text(self, path):
        return (self.root / path).read_bytes().decode()

    def fields(self, path):
        return self.workspace.tree.note(path).fields


@pytest.fixture
def close(vault, server):
    return Closing(vault, server)


def stored(id_, *, idle=1, edges="[]", sessions=1, **fields):
    known = ", ".join(f"old-{n}" for n in range(sessions))
    defaults = {"concept_id": id_, "domain": "bread", "status": "tentative", "permanence": "fact"}
    return note(
        "My own words.\n",
        **defaults | fields,
        activation_count=f"{sessions}  # by hand",
        last_activated=NOW.date() - timedelta(idle),
        outgoing_edges=edges,
        provenance=f"{{source_sessions: [{known}], extracted_by: manual}}",
    )


async def test_a_candidate_that_meets_all_six_is_written_logged_and_listed(close):
    close.replies(candidates=[candidate()])
    harvest = await close()
    assert harvest.fields["wiki_written"] == [ENTRY]
    assert "Wiki: 1 written" in harvest.checklist[0]
    fields, text = close.fields(ENTRY), close.text(ENTRY)
    assert (fields.text("confidence"), fields.number("evidence_count")) == ("possible", 2)
    assert fields.day("review_by") == date(2026, 8, 29)
    assert f"- {QUOTES[0]} ^[extracted]" in text
    assert "when chilled ^[inferred]" in text  # the session never said it
    assert "## Counterpoints\n\n- Slower ^[ambiguous]" in text
    assert f"## 2026-03-02\n\n- [18:10] created  | {ENTRY} | " in close.text("wiki/log.md")
    assert f"flavour (possible) → {ENTRY}" in close.text("wiki/INDEX.md")


@pytest.mark.parametrize(
    ("changed", "reason"),
    [
        ({"reusable": False}, "of no use in other projects"),
        ({"about_the_world": False}, "about you"),
        ({"impersonal": False}, "holds personal data"),
        ({"fact_or_method": False}, "neither a fact nor a method"),
        ({"entry": entry(kind="decision")}, "neither a fact nor a method"),
        ({"entry": entry(summary="It saved $400.")}, "holds an amount of money"),
        ({"entry": entry(points=[])}, "points are missing"),
        ({"quotes": QUOTES[:1]}, "1 of the 2 evidence points"),
        ({"quotes": [QUOTES[0], "Nobody ever said this"]}, "1 of the 2"),
        ({"quotes": [QUOTES[0], "deeper flavour, and later the"]}, "1 of the 2"),
        ({"quotes": [QUOTES[0], "blind tasting"]}, "1 of the 2"),
    ],
)
async def test_one_unmet_criterion_stops_it_and_is_named(close, vault, changed, reason):
    close.replies(candidates=[candidate(**changed)])
    before, harvest = contents(vault), await close()
    assert reason in harvest.checklist[0]
    assert contents(vault) == before


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("It costs 40 euros", "an amount of money"),
        ("月３万円", "an amount of money"),
        ("Ask a.b@example.org", "an email address"),
        ("Ring +44 (20) 7946 0000", "a phone or account number"),
        ("As my sister found", "a relative"),
        ("Baker's own rule", "your name"),
        ("password: hunter22", "a secret"),
        ("A baker proofs at 4 °C for 12-16 hours, at 70% (2019-2024, 2026-03-02)", None),
    ],
)
def test_personal_data_is_told_from_ordinary_figures(close, vault, text, found):
    write(vault, {"USER.md": "# User profile\n\n- **Name:** Baker\n"})
    assert personal_data(text, owner_names(close.workspace)) == found


def test_unspaced_text_is_quoted_and_counted_too():
    record = SessionText("低温发酵让风味更深。盲测里冷藏的那批赢了，低温发酵确实好。")
    assert record.evidence(["低温发酵让风味更深", "盲测里冷藏的那批赢了"]) == 2
    assert record.mentions(["低温发酵", "发酵"]) == 2
    assert SessionText("Start the art. Arts.").mentions(["art"]) == 2


async def test_a_contradiction_challenges_the_entry_once_and_changes_nothing_else(close, vault):
    old = "\ufeff---\r\ntopic: Warm proofing wins\r\nchallenges: 1 # so far\r\n---\r\nText"
    write(vault, {"wiki/warm.md": old})
    close.replies(candidates=[candidate(contradicts="wiki/warm.md")])
    assert await close() == await close()
    assert "wiki/warm.md: Warm proofing" in "".join(it.text for it in close.server.requests)
    counted = "2 # so far\r\nchallenged_in:\r\n  - s1\r\n"
    assert close.text("wiki/warm.md") == old.replace("1 # so far\r\n", counted)
    assert not (vault / ENTRY).exists()


@pytest.mark.parametrize("name", ["none", "wiki/gone.md", "USER.md", "wiki/../USER.md"])
async def test_only_an_entry_that_exists_can_be_contradicted(close, name):
    close.replies(candidates=[candidate(contradicts=name)])
    assert (await close()).fields["wiki_written"] == [ENTRY]
    assert close.text("USER.md") == "owner-canary\n"


@pytest.mark.parametrize(("shared", "written"), [(8, 0), (7, 1)])
async def test_a_title_that_repeats_another_is_a_duplicate(close, vault, shared, written):
    words = [f"word{letter}" for letter in "abcdefghij"]
    write(vault, {"wiki/other/old.md": note(title=" ".join(words[:shared]))})
    close.replies(candidates=[candidate(entry=entry(title=" ".join(words)))] * 2)
    harvest = await close()
    assert len(harvest.fields["wiki_written"]) == written
    assert harvest.checklist[0].count("already says so") == 2 - written


async def test_a_hand_kept_index_is_only_added_to(close, vault):
    mine = "# Mine\r\n\r\n## Bread 🍞\r\n* [[rye]], my favourite\r\n\r\n## Tax\r\nlater"
    write(vault, {"wiki/INDEX.md": mine})
    close.replies(candidates=[candidate()])
    await close()
    line = f"- Cold proofing deepens flavour (possible) → {ENTRY}\r\n"
    assert close.text("wiki/INDEX.md") == mine.replace("favourite\r\n", f"favourite\r\n{line}")


async def test_private_notes_reach_neither_the_model_nor_the_harvest(close, vault):
    hidden = {"private": "true"}
    files = {
        "wiki/a.md": note("secret-canary", title="Cold proofing deepens flavour", **hidden),
        "_meta/methods/b.md": note("secret-canary", status="confirmed", **hidden),
        f"{CONCEPTS}/c.md": note(name="Oven spring", **hidden),
        "diary.md": note("secret-canary", **hidden),
    }
    write(vault, files)
    close.replies(candidates=[candidate()], concepts=[concept("Oven spring")])
    before = contents(vault)
    harvest = await close(record=(Passage("said", SAID), Passage("d", "secret-canary", "diary.md")))
    assert not any("secret-canary" in request.text for request in close.server.requests)
    assert "a private entry already says so" in harvest.checklist[0]
    assert contents(vault) == before
    assert methods.confirmed(close.workspace) == ()


async def test_a_vault_with_no_wiki_gets_one_under_meta_and_keeps_its_layout(tmp_path, server):
    write(tmp_path / "v", {".aethrom-version": "1", "projects/a.md": "A"})
    close = Closing(tmp_path / "v", server)
    close.replies(candidates=[candidate(entry=entry(title="Cold proofing — deepens flavour"))])
    first = await close()
    assert first.fields["wiki_written"] == [f"_meta/{ENTRY}"]
    assert await close() == first
    assert layout_of(close.workspace.tree).name == "aethrom"
    assert "—".encode() not in b"".join(contents(close.root).values())


async def test_a_failed_request_is_said_and_known_concepts_are_still_counted(close, vault):
    write(vault, {f"{CONCEPTS}/oven-spring.md": stored("oven-spring")})
    close.server.faults["archiver"] = ["refusal", "refusal"]
    harvest = await close()
    assert all("not examined" in line for line in harvest.checklist[:2])
    assert harvest.fields["concepts_activated"] == ["oven-spring"]
    close.replies(concepts=BOTH)
    await close()
    fields = close.fields(f"{CONCEPTS}/oven-spring.md")
    assert fields.number("activation_count") == 2
    assert fields.children("outgoing_edges")[0].text("target") == "[[sourdough-starter]]"


def everything(close):
    write(
        close.root,
        {
            "wiki/warm.md": note(title="Warm is best"),
            "_meta/methods/_tentative/premortem.md": note(times_used=2, evidence_count=2),
            f"{CONCEPTS}/_tentative/oven-spring.md": stored("oven-spring", sessions=2),
            f"{CONCEPTS}/bread/lard.md": stored("lard", idle=200),
        },
    )
    close.replies(
        candidates=[candidate(), candidate(contradicts="wiki/warm.md")],
        methods_used=[{"method": "premortem", "quote": "We ran a premortem", "helped": True}],
        new_methods=[METHOD],
        concepts=BOTH,
    )
    return close


def relative(root):
    return {str(path.relative_to(root)): data for path, data in contents(root).items()}


class Killed(BaseException):
    pass


@pytest.mark.slow
async def test_a_close_killed_at_any_write_ends_as_one_that_was_not(tmp_path, server, monkeypatch):
    publish, writes = writing.Writer._put, []

    def put(limit, self, path, before, after, **more):
        if before != after:
            if len(writes) == limit:
                raise Killed
            writes.append(path)
        publish(self, path, before, after, **more)

    async def closed(limit):
        root = tmp_path / f"killed-at-{limit}"
        write(root, {"_meta/config.md": "", "projects/README.md": ""})
        close = everything(Closing(root, server))
        writes.clear()
        monkeypatch.setattr(
            writing.Writer, "_put", lambda *given, **more: put(limit, *given, **more)
        )
        if limit is not None:
            with pytest.raises(Killed):
                await close()
            monkeypatch.setattr(writing.Writer, "_put", publish)
        return await close(), relative(root)

    whole = await closed(None)
    assert whole[0].fields == {
        "wiki_written": [ENTRY],
        "methods_used": ["premortem"],
        "methods_discovered": ["blind-tasting"],
        "concepts_activated": ["oven-spring", "sourdough-starter"],
        "concepts_discovered": ["sourdough-starter"],
    }
    assert len(writes) > 12
    for limit in range(len(writes)):
        assert await closed(limit) == whole, limit


async def test_two_consoles_closing_at_once_count_each_sitting_once(close):
    everything(close)
    one, same, other = await asyncio.gather(close(), close(journal="again"), close("s2"))
    assert one == same
    assert len(one.fields["wiki_written"] + other.fields["wiki_written"]) == 1
    assert close.fields(f"{CONCEPTS}/bread/oven-spring.md").number("activation_count") == 4
    assert close.fields("_meta/methods/general/premortem.md").number("times_used") == 4
    assert close.fields("wiki/warm.md").number("challenges") == 2


async def test_one_undo_takes_back_every_write(close, vault):
    before = contents(everything(close).root)
    await close()
    changes.undo(close.workspace, changes.find(close.workspace, None))
    assert contents(vault) == before


async def test_a_concept_needs_two_mentions_whatever_the_model_says(close):
    close.replies(concepts=[concept("Oven spring"), concept("premortem"), concept("Lard")])
    assert (await close()).fields["concepts_discovered"] == ["oven-spring"]


@pytest.mark.parametrize(
    ("earlier", "status"), [(1, "tentative"), (2, "confirmed"), (8, "confirmed"), (9, "canonical")]
)
async def test_promotion_comes_at_three_sessions_and_at_ten(close, vault, earlier, status):
    files = {
        f"{CONCEPTS}/_tentative/oven-spring.md": stored("oven-spring", sessions=earlier),
        "_meta/methods/_tentative/premortem.md": note(
            domain="bread", use_count=earlier, evidence_count=earlier, confidence=0.95
        ),
    }
    write(vault, files)
    use = {"method": "Premortem", "quote": "ran a premortem on it", "helped": True}
    close.replies(methods_used=[use, use])
    await close()
    folder = "_tentative" if status == "tentative" else "bread"
    text = close.text(f"{CONCEPTS}/{folder}/oven-spring.md")
    assert f"status: {status}\n" in text
    assert f"activation_count: {earlier + 1}  # by hand\n" in text
    assert text.endswith("My own words.\n")
    method = close.fields(f"_meta/methods/{folder}/premortem.md")
    assert (method.number("use_count"), method.number("confidence")) == (earlier + 1, 1)
    assert len(methods.confirmed(close.workspace)) == (status != "tentative")


async def test_a_method_counts_only_if_it_exists_and_its_use_is_on_record(close, vault):
    write(vault, {"_meta/methods/premortem.md": note(times_used=1)})
    close.replies(
        methods_used=[
            {"method": "premortem", "quote": "Nobody ever said this", "helped": True},
            {"method": "invented", "quote": QUOTES[0], "helped": True},
        ],
        new_methods=[METHOD | {"quotes": QUOTES[:1]}],
    )
    before, harvest = contents(vault), await close()
    assert "1 of the 2 evidence points" in harvest.checklist[0]
    assert contents(vault) == before


@pytest.mark.parametrize(
    ("weight", "age", "after"), [(3, 0, 4), (98, 0, 99), (100, 0, 100), (40, 90, 21)]
)
async def test_an_edge_fades_and_then_gains_one_up_to_100(close, vault, weight, age, after):
    day = NOW.date() - timedelta(age)
    edge = f"[{{to: [[sourdough-starter]], weight: {weight}, last_reinforced: {day}, why: mine}}]"
    write(vault, {f"{CONCEPTS}/oven-spring.md": stored("oven-spring", edges=edge)})
    close.replies(concepts=BOTH)
    await close()
    text = close.text(f"{CONCEPTS}/oven-spring.md")
    assert re.search(
        rf"to: '\[\[sourdough-starter]]'\s+weight: {after}\s+last_re.*\s+why: mine", text
    )
    back = close.fields(f"{CONCEPTS}/_tentative/sourdough-starter.md").children("outgoing_edges")
    assert [(it.text("target"), it.number("weight")) for it in back] == [("[[oven-spring]]", 1)]


@pytest.mark.parametrize(
    ("permanence", "idle", "weight", "spent"),
    [
        ("fact", 90, 1, False),
        ("fact", 91, 1, True),
        ("fact", 180, 4, False),
        ("fact", 181, 4, True),
        ("skill", 154, 2, False),
        ("skill", 155, 2, True),
        ("identity", 900, 0, False),
        ("transient", 91, 100, True),
    ],
)
def test_a_concept_is_spent_once_idle_over_90_days_with_no_edge_left(
    permanence, idle, weight, spent
):
    edges = f"[{{target: x, weight: {weight}}}]"
    text = stored("lard", idle=idle, permanence=permanence, edges=edges)
    assert counts.is_spent(parse_note("lard.md", text.encode()), NOW.date()) == spent


@pytest.mark.parametrize(("expires", "left"), [("2026-03-03", 5), ("2026-03-02", 0)])
def test_a_transient_concept_holds_until_it_expires(expires, left):
    text = stored("fair", permanence="transient", expires=expires, edges="[{weight: 5}]")
    fair = parse_note("fair.md", text.encode())
    assert counts.strength(fair, fair.fields.children("outgoing_edges")[0], NOW.date()) == left


async def test_one_close_retires_only_so_many(close, vault, monkeypatch):
    monkeypatch.setattr(concepts, "MAX_RETIRED", 2)
    for name in ("xa", "xb", "xc"):
        writer = open_workspace(vault).writer(label="Earlier")
        writer.create(f"{CONCEPTS}/{name}.md", stored(name, idle=91))
    first = await close()
    assert "Retired: xa, xb" in first.checklist[-1]
    assert await close() == first
    assert "Retired: xc" in (await close("s2")).checklist[-1]


@pytest.mark.parametrize("broken", ["activation_count: many", "aliases: [oops"])
async def test_a_concept_that_cannot_be_counted_is_named_and_untouched(close, vault, broken):
    write(vault, {f"{CONCEPTS}/oven-spring.md": f"---\n{broken}\n---\n"})
    before, harvest = contents(vault), await close()
    assert "oven-spring: not written" in harvest.checklist[-1]
    assert (harvest.fields["concepts_activated"], contents(vault)) == ([], before)


def test_a_quote_needs_three_words_and_an_extracted_point_70_percent_of_its_own():
    record = SessionText("a b c d e f g")
    assert (record.evidence(["a b c"]), record.evidence(["a b"])) == (1, 0)
    assert (record.says("a b c d e f g x y z"), record.says("a b c d e f w x y z")) == (True, False)


async def test_one_close_writes_five_entries_and_links_twelve_concepts(close, vault):
    names = [f"idea{n:02}" for n in range(13)]
    write(vault, {f"{CONCEPTS}/{name}.md": stored(name) for name in names})
    close.replies(candidates=[candidate(entry=entry(title=name)) for name in names[:6]])
    harvest = await close(record=(Passage("said", " ".join([SAID, *names, *names])),))
    assert len(harvest.fields["wiki_written"]) == 5
    assert "idea05: not written: past the limit" in harvest.checklist[0]
    edges = [close.fields(f"{CONCEPTS}/{name}.md").children("outgoing_edges") for name in names]
    assert list(map(len, edges)) == [11] * 12 + [0]
