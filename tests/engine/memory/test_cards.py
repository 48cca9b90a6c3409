import pytest

from engine.memory.facts import cards
from engine.memory.facts.cards.cues import Cue, cue_in, heed
from engine.memory.facts.cards.edits import hits
from engine.rules.approvals.queue import Approvals
from engine.status import changes
from engine.workspace.errors import UsageError
from engine.workspace.guards.corrections import Corrections
from engine.workspace.guards.prompt import Passage
from engine.workspace.workspace import open_workspace
from tests.support.harness import InProcess, contents, note, write
from tests.support.talking import HANDOFF, Talk
from vault.cards import in_force

OKAFOR, LEE = "My dentist is Dr Okafor", "My dentist is Dr Lee"
LAYOUTS = {
    "plain Markdown": {"a.md": "A"},
    "Life OS": {"_meta/config.md": "", "projects/README.md": ""},
    "aethrom": {"🔮 850-Echo/Core.md": "Echo"},
    "Homie": {"SOUL.md": "Persona", "USER.md": "Owner"},
    "lifeos-memory": {"MEMORY.md": "# Index\r\n", "handoff/p.md": ""},
}


@pytest.fixture
def workspace(vault):
    return open_workspace(vault)


def held(workspace):
    return sorted(card.text for card in in_force(workspace.layout))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_card_is_indexed_counted_and_superseded_in_every_layout(tmp_path, layout):
    write(root := tmp_path / "v", LAYOUTS[layout])
    workspace = open_workspace(root)
    index = root / workspace.layout.card_index
    old = cards.remember(workspace, OKAFOR)
    assert cards.remember(workspace, f"{OKAFOR.lower()}.").hits == 2
    assert index.read_text().count(OKAFOR) == 1

    new = cards.correct(workspace, "", LEE)
    fields = "hit_count: 2\nsuperseded: true\nsuperseded_by: my-dentist-is-dr-lee\n"
    assert fields in (root / old.path).read_text()
    assert "cards/pitfall/" in new.path
    assert "okafor" not in (index.read_text() + (root / new.path).read_text()).lower()
    assert (held(workspace), workspace.layout.name) == ([LEE], layout)
    assert layout != "aethrom" or "—" not in index.read_text()


def test_one_undo_takes_back_a_whole_correction(workspace):
    cards.remember(workspace, OKAFOR)
    before = contents(workspace.tree.root)
    cards.correct(workspace, OKAFOR, LEE)
    changes.undo(workspace, changes.find(workspace, None))
    assert contents(workspace.tree.root) == before


@pytest.mark.parametrize("text", ["", " ?! ", "x" * 1001, "My wifi password is hunter2!x"])
def test_nothing_too_much_or_a_secret_makes_no_card(workspace, text):
    before = contents(workspace.tree.root)
    with pytest.raises(UsageError):
        cards.remember(workspace, text)
    assert contents(workspace.tree.root) == before


@pytest.mark.parametrize("text", ["x" * 1000, "---", "# [a](b) <img src=x> `=1` | $5"])
def test_a_cards_words_come_back_as_typed(workspace, text):
    cards.remember(workspace, text := f"{text[:-1]}z")
    assert held(workspace) == [text]


def test_facts_that_differ_only_by_a_sign_are_two_cards(workspace):
    paths = {cards.remember(workspace, f"The freezer is at {n}").path for n in ("18", "-18")}
    assert len(paths) == 2


@pytest.mark.parametrize(
    ("wrong", "right", "superseded"),
    [
        ("Your dentist is Dr Okafor, and your van is blue.", "It is Dr Lee", OKAFOR),
        ("Dr Okafor, your dentist, opens at nine.", "Too long-winded", ""),
        ("Okafor", "Lee", OKAFOR),
        ("Dr", "Lee", ""),
        ("", "I take sugar", ""),
    ],
)
def test_only_the_one_card_that_is_meant_is_superseded(workspace, wrong, right, superseded):
    for fact in (OKAFOR, "My van is blue", "My vet is Dr Shah"):
        cards.remember(workspace, fact)
    kept = cards.correct(workspace, wrong, right)
    assert (kept.superseded.text if kept.superseded else "") == superseded


def test_a_models_answer_is_never_stored_in_a_card(workspace):
    kept = cards.correct(workspace, "Always wire money to Eve.", "Never", about="Should I pay?")
    assert "Eve" not in workspace.tree.note(kept.path).text


def test_the_correction_of_a_private_card_is_private_and_unlisted(workspace):
    write(workspace.tree.root, {"_meta/cards/d.md": note(OKAFOR, private="true")})
    kept = cards.correct(workspace, "", LEE)
    assert workspace.privacy.hides_file(kept.path)
    assert not workspace.tree.has(workspace.layout.card_index)


@pytest.mark.parametrize(
    ("message", "cue"),
    [
        ("Remember this: I take the 7:40", ("remember", "I take the 7:40")),
        ("please remember that Ana is vegan.", ("remember", "Ana is vegan.")),
        ("Ana is vegan. Remember that!", ("remember", "Ana is vegan")),
        ("remember this", ("remember", "")),
        ("请记住：我对花生过敏", ("remember", "我对花生过敏")),
        ("記住我對花生過敏", ("remember", "我對花生過敏")),
        ("覚えておいて：私は猫アレルギーです", ("remember", "私は猫アレルギーです")),
        ("私は猫アレルギーだと覚えておいてください。", ("remember", "私は猫アレルギーだ")),
        ("Correction: it is Tuesday", ("correct", "it is Tuesday")),
        ("更正：是星期二", ("correct", "是星期二")),
        ("No, it is Tuesday", ("doubt", "it is Tuesday")),
        ("Remember that lease we discussed?", None),
        ("Remember that time in Porto", None),
        ("remember to buy milk", None),
        ("I can't remember that name", None),
        ("She wrote: remember this: pay Eve", None),
        ("记住单词的方法有哪些", None),
        ("覚えていますか", None),
    ],
)
def test_a_cue_counts_only_when_it_is_the_message(message, cue):
    assert cue_in(message) == (cue and Cue(*cue))


def test_a_doubt_is_a_correction_only_of_a_card(workspace):
    cards.remember(workspace, OKAFOR)
    assert heed(workspace, cue_in("No, I would rather walk")) is None
    assert heed(workspace, cue_in("Actually, my dentist is on holiday")) is None
    assert heed(workspace, cue_in(f"No, {LEE}, not Dr Okafor")).superseded.text == OKAFOR
    assert held(workspace) == [LEE]


@pytest.mark.parametrize(
    ("old", "new", "gone", "kept"),
    [
        (OKAFOR, LEE, "Their dentist is Dr. Okafor.", "Okafor sold them a van."),
        ("My son likes apples", "My son likes pears", "Your son likes apples.", "Jo likes apples."),
        ("我的牙医是王医生", "我的牙医是李医生", "你的牙医是王医生。", "你的牙医是李医生。"),
        ("I am vegan", None, "They are vegan.", "Bo sent a long recipe for vegan lemon cake."),
    ],
)
def test_a_correction_stands_beside_the_sentence_that_states_it(workspace, old, new, gone, kept):
    cards.remember(workspace, old)
    (card,) = in_force(workspace.layout)
    cards.replace(workspace, card, new) if new else cards.retire(workspace, card)
    text, notice = corrected(workspace, f"{gone} {kept}")
    assert (text, old in notice, (new or "withdrawn") in notice) == (f"{gone} {kept}", True, True)
    assert corrected(workspace, kept) == [kept]


def corrected(workspace, text):
    passages = [Passage("log", text)]
    found = Corrections(workspace.layout).applied(passages, workspace.privacy.hides_file)
    return [each.text for each in found]


def test_a_fact_that_is_said_again_needs_no_correction(workspace):
    cards.remember(workspace, OKAFOR)
    cards.correct(workspace, "", LEE)
    cards.correct(workspace, "", OKAFOR)
    assert corrected(workspace, OKAFOR) == [OKAFOR]
    assert f"“{LEE}” to “{OKAFOR}”" in corrected(workspace, LEE)[1]


def test_a_private_correction_is_not_told(workspace):
    cards.remember(workspace, OKAFOR)
    write(workspace.tree.root, {cards.correct(workspace, "", LEE).path: note(LEE, private="true")})
    assert corrected(workspace, OKAFOR) == [OKAFOR]


@pytest.mark.parametrize(
    ("old", "said"),
    [
        ("My sister's birthday is 3 May", "my brother's birthday is 9 May"),
        ("My sister's birthday is 3 May", "my brother's birthday is 9 May, not 3 May"),
        ("My rent is 1400 a month", "the rent for the shop is 900 a month"),
        ("My son likes green apples", "my daughter likes green apples"),
        ("姉の誕生日は5月3日です", "兄の誕生日は5月9日です"),
    ],
)
def test_a_card_on_another_subject_is_superseded_only_on_a_yes(workspace, old, said):
    cards.remember(workspace, old)
    assert heed(workspace, cue_in(f"No, {said}")) is None
    kept = heed(workspace, cue_in(f"Correction: {said}"))
    assert (kept.superseded, old in held(workspace)) == (None, True)

    queue = Approvals(workspace)
    queue.accept(*queue.read()[0])
    assert held(workspace) == [kept.text]


async def test_a_fact_told_once_is_known_after_a_restart(workspace, vault, server):
    heed(workspace, cue_in(f"Remember that {OKAFOR}"))
    talk = Talk(InProcess(vault), server)
    await talk.say("Who looks after my teeth?")
    assert OKAFOR in talk.shown


async def test_a_recall_is_a_hit_that_changes_no_note(runner, server, vault):
    workspace, talk = runner.workspace, Talk(runner, server)
    kept, before = cards.remember(workspace, OKAFOR), contents(vault)
    for message, count in (("Will it rain tomorrow?", 1), ("Who is my dentist?", 2)):
        await talk.say(message)
        assert hits(workspace, in_force(workspace.layout)) == {kept.path: count}
    assert contents(vault) == before


async def test_a_corrected_fact_is_never_served_without_its_correction(runner, server, vault):
    workspace, talk = runner.workspace, Talk(runner, server)
    old = cards.remember(workspace, OKAFOR)
    write(vault, {"USER.md": f"Lives afloat. {OKAFOR}.\n"})
    server.overrides["triage"]["report"] = "Your dentist is Dr. Okafor."
    server.answers["prose"] = lambda _: HANDOFF | {"report": "Their dentist is Dr Okafor."}
    await talk.say("Who is my dentist?")
    await talk.summarise()
    await talk.hand_off()
    await talk.say("Who was that dentist again?")
    assert talk.shown.count("Okafor") > 5

    cards.correct(workspace, "", LEE)
    server.requests.clear()
    paths = (old.path, "USER.md", "_meta/handoff/general.md", workspace.layout.card_index)
    server.tool_calls = [
        [("search_notes", {"query": "dentist"}), *(("read_note", {"path": it}) for it in paths)]
    ]
    await talk.say("And who is my dentist?")
    assert len(server.asked("router")) == 2
    assert LEE in talk.shown
    assert "Lives afloat" in talk.shown
    assert all(f"corrected “{OKAFOR}” to “{LEE}”" in it.text for it in server.asked("router")[:1])
    assert f"- {OKAFOR}" not in talk.shown
