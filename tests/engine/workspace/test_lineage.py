"""A note that names its sources is as private as they are, and the seams between features."""

from datetime import timedelta

import pytest

from engine.memory.continuity import news
from engine.memory.facts import cards
from engine.memory.facts.beliefs.capture import heard
from engine.memory.imports import parts
from engine.memory.pages.knowledge.catalogue import Catalogue
from engine.memory.pages.knowledge.dossiers import DossierReader
from engine.memory.pages.knowledge.ingest import ingest
from engine.memory.pages.knowledge.upkeep import tend
from engine.memory.search import search
from engine.rules import anchors
from engine.rules.anchor import Anchor
from engine.runs.events import RunStarted
from engine.runs.requests import Ask
from engine.upkeep.kinds import Upkeep
from engine.workspace.workspace import open_workspace
from tests import STORED_FORMATS
from tests.support.canaries import Parrot, canaries_in, furnish
from tests.support.harness import InProcess, ago, configure, note, write
from tests.support.talking import Talk
from vault import amending, sources
from vault.generated import stamped

PRIVATE = note("Text.", private="true")
LOCALITIES = '[localities.work]\nnotes = ["office"]\n[localities.home]\n'


def hides(vault, path, locality=None):
    return open_workspace(vault, locality=locality).privacy.hides_file(path)


@pytest.mark.parametrize(
    "field",
    [
        "drawn_from: [daily/2026-01-02.md]",
        "drawn_from: daily/2026-01-02.md",
        "drawn_from: [daily/]",
        'compiled_from: ["[[daily/2026-01-02]]"]',
        "compiled_from: [[2026-01-02|that day]]",
        "sources: [2026-01-02.md]",
    ],
)
def test_a_note_follows_its_source_there_and_back(vault, field):
    write(vault, {"page.md": f"---\n{field}\n---\nText."})
    for text, is_hidden in (("Text.", False), (PRIVATE, True), ("Text again.", False)):
        write(vault, {"daily/2026-01-02.md": text})
        assert hides(vault, "page.md") is is_hidden


def test_a_source_that_is_gone_or_no_note_hides_nothing(vault):
    named = note("Text.", drawn_from="[gone.md, page.md]", sources="[Kant, scan.pdf, 'http://a.b']")
    write(vault, {"page.md": named, "scan.pdf": b"%PDF\0"})
    assert not hides(vault, "page.md")


def test_privacy_is_followed_to_any_depth(vault):
    chain = {f"{n}.md": note("Text.", drawn_from=f"{n - 1}.md") for n in range(1, 50)}
    write(vault, chain | {"0.md": PRIVATE})
    assert hides(vault, "49.md")
    (vault / "0.md").unlink()
    assert hides(vault, "49.md")


def test_a_note_is_as_local_as_its_sources(vault):
    configure(LOCALITIES)
    write(vault, {"office/a.md": "Text.", "page.md": note("Text.", drawn_from="office/a.md")})
    assert [hides(vault, "page.md", it) for it in ("work", "home", None)] == [False, True, False]


@pytest.mark.parametrize(("count", "named"), [(0, "a/0.md"), (1, "a/")])
def test_a_report_on_many_notes_names_their_folders(count, named):
    paths = [f"a/{n}.md" for n in range(sources.MAX_NAMED + count)]
    assert f"- {named}\n" in sources.opening({}, paths)


def test_the_first_stored_form_of_a_source_list_is_still_followed():
    vault = STORED_FORMATS / "sources-1"
    assert hides(vault, "log.md")


async def test_a_private_decision_takes_its_lines_out_of_soul_and_the_patterns(
    runner, server, vault
):
    link = "[[_meta/decisions/a]]"
    entry = f"### {ago(1)} — Headingcanary\nObservation: Saidcanary & more\nEvidence: {link}\n"
    write(
        vault,
        {
            "_meta/decisions/a.md": PRIVATE,
            "SOUL.md": f"I value calm.\n- {ago(1)} {link} Titlecanary\n",
            "user-patterns.md": f"### {ago(2)} — Decides late\nStatus: Ongoing\n\n{entry}",
        },
    )
    talk = Talk(runner, server)
    await talk.say("Hello")
    assert "I value calm." in talk.shown
    assert "Decides late" in talk.shown
    assert canaries_in(talk.shown) == {"canary"}


async def test_a_handoff_that_its_source_has_hidden_is_replaced_by_the_next(runner, server, vault):
    path = "_meta/handoff/general.md"
    write(vault, {"a.md": PRIVATE, path: stamped(note("Oldcanary", drawn_from="a.md").encode())})
    talk = Talk(runner, server)
    await talk.say("Hello")
    await talk.hand_off()
    assert not hides(vault, path)
    assert not any("Oldcanary" in each.text for each in server.requests)


def test_a_card_that_has_turned_private_leaves_the_index_with_the_next_card(vault):
    workspace = open_workspace(vault)
    kept = cards.remember(workspace, "My dentist is Cardcanary")
    write(vault, {kept.path: PRIVATE})
    cards.remember(workspace, "I sail on Sundays")
    index = workspace.tree.note(workspace.layout.card_index).text
    assert "Sundays" in index
    assert not canaries_in(index)


def test_what_belongs_to_another_locality_is_never_called_private(vault):
    configure(LOCALITIES)
    text = note("**Rota** is the plan of who works on which day.", locality="work")
    part = note("<!-- turns: 0123456789abcdef0123456789abcdef -->", locality="work")
    write(vault, {"_meta/raw/rota.md": text, "_meta/daily/import-2026-01-part-001.md": part})
    workspace = open_workspace(vault, locality="home")
    assert ingest(workspace, vault / "_meta/raw/rota.md").status == "compiled"
    assert not tend(workspace, workspace.writer(label="Tend")).sealed

    page = DossierReader(workspace).page(
        (card := Catalogue.read(workspace).find("Rota")).path, card.title
    )
    assert (page.private, page.hidden) == (False, True)
    assert hides(vault, card.path, "home")
    assert {each.private for each in search(workspace, "rota", 5)} == {False}
    assert {is_private for _, is_private in parts.held(workspace)} == {False}


@pytest.mark.parametrize(
    ("how", "locality", "is_heard"),
    [
        ({}, "", True),
        ({}, "work", False),
        ({"relayed": True}, "", False),
        ({"pasted": True}, "", False),
    ],
)
def test_only_what_the_owner_typed_in_no_locality_is_learned_from(vault, how, locality, is_heard):
    ask = Ask(text="I live in Leeds.", **how)
    start = RunStarted(run_id="1", request=ask, model=None, theme="en-csuite", locality=locality)
    assert bool(heard(open_workspace(vault), [start])) is is_heard


def test_an_amendment_is_news_wherever_the_layout_keeps_its_file(vault):
    write(vault, {"_meta/MEMORY.md": "\n".join(amending.block("a", "They sail.", "test", []))})
    workspace = open_workspace(vault)
    since = (workspace.now() - timedelta(days=1)).timestamp()
    assert "They sail." in " ".join(news.since_last_time(workspace, since).lines)


async def test_imported_history_is_not_read_as_a_daily_log(tmp_path, server):
    furnish(root := tmp_path / "vault", "homie")
    part = f"### Session ({ago(1)} 10:00 UTC) chatgpt: Importcanary\n\n**User:** Importcanary\n"
    write(root, {f"daily/import-{ago(1):%Y-%m}-part-{n:03}.md": part for n in (1, 12)})
    runner, _ = InProcess(root), Parrot(server)
    await Talk(runner, server).say("Hello")
    jobs = ("compile", "reflection", "dream-consolidation", "weekly-synthesis", "heartbeat")
    run = await runner.settled(runner.start(Upkeep(jobs)))
    assert run.status == "completed"
    assert any("harbour keys" in each.text for each in server.asked("archiver"))
    assert not any(canaries_in(each.text) for each in server.requests)


async def test_the_reviewer_gets_only_corrections_that_the_envelope_left_out(runner, server):
    workspace, talk = runner.workspace, Talk(runner, server)
    anchors.make(workspace, anchors.putting(workspace, Anchor(text="Never suggest a loan")))
    cards.correct(workspace, "", "The ferry leaves at nine")
    cards.correct(workspace, "", "The ferry takes no bicycles", about="Can I bring one?")
    server.overrides["triage"]["report"] = "The ferry leaves at nine and takes bicycles."
    server.overrides["reviewer"] |= {"action": "approve", "risk": 0, "reason": "-", "instead": ""}

    assert (await talk.say("Hello")).status == "completed"
    (review,) = server.asked("reviewer")
    assert "Their correction: The ferry leaves at nine" in talk.shown
    assert "takes no bicycles" not in talk.shown
    assert "takes no bicycles" in review.text
    assert review.text.count("leaves at nine") == 1  # in the draft

    await talk.say("Does the ferry take bicycles?")  # recall now brings it
    assert "takes no bicycles" in talk.shown
    assert "takes no bicycles" not in server.asked("reviewer")[-1].text
