"""Private notes leave by no route, whichever features meet on the way."""

import json
from contextlib import suppress
from pathlib import Path

import pytest

import engine
from engine.agents.brief import Brief
from engine.convoys.location import ConvoyLocation
from engine.convoys.results import file_results
from engine.convoys.store import Convoys
from engine.memory.imports.importer import importing
from engine.memory.imports.preview import Choices
from engine.memory.skills import offers, shelf
from engine.rules import ledger
from engine.rules.approvals.queue import Approvals
from engine.runs.requests import REQUESTS
from engine.upkeep.jobs.built_in import JOBS
from engine.workspace.errors import EXPLAINED
from engine.workspace.guards.entries import withheld_lines
from tests.support.canaries import (
    CARELESS,
    SECRETS,
    SUBJECT,
    Parrot,
    canaries_in,
    converse,
    furnish,
    live_a_day,
    meet_rare_cases,
    private_notes,
    run_every_job,
)
from tests.support.convoying import drain, started
from tests.support.exports import chatgpt, saved
from tests.support.harness import InProcess, ago, configure, note, write
from tests.support.researchers import sentence
from tests.support.web import Web, article

SETTINGS = 'private = ["sealed*", "*-sealed*"]\n[research]\nsearch = "provider"\n'


@pytest.fixture(autouse=True)
def parrot(server, monkeypatch):
    web = Web()
    web.put("bread.example/trials", article(*map(sentence, range(1, 13))))
    monkeypatch.setattr("engine.cabinet.research.fetch.on_the_web", lambda: web.fetcher)
    server.links = ["https://bread.example/trials"]
    configure(SETTINGS)
    return Parrot(server)


@pytest.fixture
def unsent(monkeypatch):
    """The prompts that no request has yet been made from."""
    left = {
        f"{it.parent.parent.name}/{it.stem}"
        for it in Path(engine.__path__[0]).glob("**/prompts/*.md")
    }
    left.remove("wiki/entry")  # a part of others
    prompt = Brief.prompt

    def noting(brief, *how):
        left.discard(f"{type(brief).__module__.split('.')[-2]}/{brief.task}")
        return prompt(brief, *how)

    monkeypatch.setattr(Brief, "prompt", noting)
    return left


def furnished(tmp_path, layout):
    furnish(tmp_path / "vault", layout)
    return InProcess(tmp_path / "vault")


def import_a_chat(workspace, file, text, *, private):
    with importing(workspace, saved(file, [chatgpt(file.stem, f"{SUBJECT} {text}")])) as job:
        job.read(lambda *_: None)
        assert job.write(Choices(private=private), lambda *_: None).written


def sent(server):
    return "\n".join(json.dumps(each.body, ensure_ascii=False) for each in server.requests)


def texts(workspace):
    """Every file but the backups, which are as private as the vault."""
    paths = (path for path, _ in workspace.tree.walk() if not path.endswith(".tar.gz"))
    return {path: workspace.tree.note(path) for path in paths}


def told_in_public(workspace):
    public = (it for it in texts(workspace).values() if not workspace.privacy.is_private(it))
    lines = {
        it.path: {*it.text.split("\n")} - withheld_lines(it, workspace.privacy) for it in public
    }
    return {path: found for path in lines if (found := canaries_in(" ".join([path, *lines[path]])))}


def accept_all(workspace):
    queue = Approvals(workspace)
    for proposal in (each for each in queue.read()[0] if each.edits and not each.held):
        with suppress(*EXPLAINED):  # an earlier one has changed its note
            queue.accept(proposal)


def logs(workspace):
    """The ledger, and the trails of what was sent."""
    files = [ledger.ledger_file(workspace), *workspace.state.glob("outbound/*")]
    return "\n".join(file.read_text() for file in files)


@pytest.mark.slow
@pytest.mark.parametrize("layout", ["lifeos", "aethrom", "memory"])
async def test_no_run_and_no_job_tells_a_private_note_or_a_secret(tmp_path, server, layout, unsent):
    runner = furnished(tmp_path, layout)
    workspace, private = runner.workspace, private_notes(runner.workspace.layout)
    embedding = {"notes/embeds.md": f"{SUBJECT} ![[sealed]]\n", "sealed.md": "Embedcanary\n"}
    write(workspace.tree.root, private | embedding)
    for skill in shelf.skills(workspace):
        Approvals(workspace).accept(offers.enable(workspace, skill))
    ours = set(texts(workspace))
    import_a_chat(workspace, tmp_path / "a.json", "Chatcanary", private=True)
    import_a_chat(workspace, tmp_path / "b.json", CARELESS, private=False)

    runs = await live_a_day(runner, server)

    # A new kind of run or a new job has to be added to that day.
    assert {type(run.request) for run in runs} == set(REQUESTS.members())
    steps = [step for run in runs for step in run.steps.values()]
    failed = {step.id for step in steps if step.status != "done"}
    assert failed == {"jobfilecanary", "sealedjobfilecanary"}
    jobs = {job.name for job in JOBS if layout == "lifeos" or not job.needs}
    assert jobs <= {step.id for step in steps}

    written = [it.text for path, it in texts(workspace).items() if path not in ours]
    if layout == "lifeos":  # and so has a new prompt
        await meet_rare_cases(runner, server)
        assert not unsent, " ".join(sorted(unsent))

    assert "harbour keys" in sent(server)
    assert not canaries_in(sent(server) + logs(workspace))
    assert not told_in_public(workspace)
    outside = "\n".join([sent(server), logs(workspace), *written])
    assert not [secret for secret in SECRETS if secret in outside]

    # Only now, since a model that asks for a note by name is shown its own words again.
    await converse(runner, server, *private)
    assert canaries_in(sent(server)) == canaries_in(" ".join(private))


@pytest.mark.slow
def test_a_convoy_passes_on_nothing_private_that_its_commands_print(tmp_path, server, monkeypatch):
    monkeypatch.setattr(ConvoyLocation, "summon", lambda _: None)
    workspace = furnished(tmp_path, "plain").workspace
    write(workspace.tree.root, {"diary.md": note("The scan found Diarycanary.", private="true")})
    summary = {"prompt": "Sum it up", "after": ["private", "public"]}
    with Convoys(workspace) as convoys:
        id_ = started(convoys, private="cat d*.md", public="cat notes/harbour.md", sum=summary)
        drain(convoys)
        assert convoys.read(id_).status == "completed"
        assert canaries_in(workspace.tree.note(file_results(convoys, id_)).text)

    assert "harbour keys" in sent(server)
    assert not canaries_in(sent(server))
    assert not [secret for secret in SECRETS if secret in sent(server)]
    assert not told_in_public(workspace)


@pytest.mark.slow
@pytest.mark.parametrize(("layout", "way"), [("lifeos", "flag"), ("homie", "rename")])
async def test_what_was_made_from_a_note_turns_private_with_it(tmp_path, server, layout, way):
    runner = furnished(tmp_path, layout)
    workspace, root = runner.workspace, runner.workspace.tree.root
    text = f"# What the harbour said about the mooring\n\n{SUBJECT} Latecanary.\n"
    write(root, {"notes/late.md": text})
    await live_a_day(runner, server)
    accept_all(workspace)
    copies = told_in_public(workspace)
    assert len(copies) > 10
    assert any(path.startswith(workspace.layout.daily) for path in copies)

    if way == "flag":
        write(root, {"notes/late.md": note(text, private="true")})
    else:
        (root / "sealed").mkdir()
        (root / "notes/late.md").rename(root / "sealed/other.md")
    # These are no notes, so nothing serves them.
    kept = {path for path, _ in workspace.tree.walk() if path.endswith((".json", ".jsonl"))}
    assert told_in_public(workspace).keys() <= kept

    server.requests.clear()
    next(root.glob("sealed/*"), root / "notes/late.md").unlink()
    await converse(runner, server)
    await runner.decide()
    await run_every_job(runner)
    assert not canaries_in(sent(server))
    assert told_in_public(workspace).keys() <= kept


async def test_no_list_of_ours_goes_on_telling_what_has_turned_private(tmp_path, server, parrot):
    """These are told to every turn, so only what code copies from them can be traced."""
    runner, parrot.is_discreet = furnished(tmp_path, "lifeos"), True
    workspace = runner.workspace
    project = {"name": "Projectcanary", "status": "active", "strategic": "{line: sail}"}
    fields = {
        "projects/second/index.md": project,
        "projects/boat/tasks/a.md": {"title": "Taskcanary", "status": "waiting", "due": ago(2)},
        "wiki/boats/a.md": {"title": "Wikicanary", "confidence": "likely", "review_by": ago(9)},
        "_meta/decisions/a.md": {"title": "Decisioncanary", "date": ago(1)},
        f"{workspace.layout.cards}/a.md": {"description": "Cardcanary"},
        f"{workspace.layout.captures}/a.md": {"title": "Inboxcanary"},
    }
    write(workspace.tree.root, {path: note("Text.", **it) for path, it in fields.items()})
    write(workspace.tree.root, {workspace.layout.card_index: "- [a](a.md) — Cardcanary\n"})
    alert = {"check": 1, "summary": "Taskcanary is late", "action": "Do it"}
    server.overrides["retrospective"]["alerts"] = [alert]
    await converse(runner, server)
    await runner.close_session()
    await run_every_job(runner)
    copies = told_in_public(workspace)
    assert {"_meta/STATUS.md", "_meta/STRATEGIC-MAP.md", "_meta/review-queue.md"} <= copies.keys()

    marked = {path: note("Text.", **it, private="true") for path, it in fields.items()}
    write(workspace.tree.root, marked)
    assert not told_in_public(workspace)

    server.requests.clear()
    server.overrides["retrospective"].clear()
    await converse(runner, server, *copies)
    await run_every_job(runner)
    assert not canaries_in(sent(server))
    queue = workspace.tree.note("_meta/review-queue.md")
    assert not canaries_in(queue.text)
    assert not workspace.privacy.hides(queue)
