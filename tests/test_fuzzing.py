"""However a file or a message is damaged, our parsers answer or explain. They never crash."""

import asyncio
import json
import random
import shutil
from contextlib import suppress

import pytest
from click.testing import CliRunner

from engine.agents.providers.structured import report_so_far
from engine.cabinet import sample
from engine.cabinet.deliberation.calculator import calculate
from engine.cabinet.deliberation.checking import Grounds
from engine.cabinet.deliberation.options import split_options
from engine.convoys.plan import parse_plan
from engine.memory.facts.cards.cues import cue_in
from engine.memory.imports.preview import day_typed
from engine.upkeep.jobs.built_in import JOBS
from engine.upkeep.kinds import Upkeep
from engine.workspace.errors import EXPLAINED
from engine.workspace.guards.commands import destructive
from engine.workspace.guards.inbound import hits
from engine.workspace.guards.outbound import scan
from engine.workspace.guards.prompt import Passage
from tests import STORED_FORMATS
from tests.support.harness import InProcess, contents, today, write
from tests.support.mangling import EFFORT, mangled
from tui.cli import lifeos
from vault.index.days import span_in
from vault.markdown import contained, literal, unescaped

FORMATS = STORED_FORMATS
PLAN = 'title = "Open"\n[[task]]\nid = "a"\ncommand = "ls"\ntimeout = 60\nretries = 2\n'
PLAN += '[[task]]\nid = "b"\nafter = ["a"]\nprompt = "Budget"\n'
MESSAGE = "Remember that on 2026-03-02, 3 days ago or 3月2日 I paid 4111 1111 1111 1111? A | B"


def checked(text):
    Grounds([Passage("note", text[::2], "a.md")], today()).marked(text)


def calculated(text):
    with suppress(ValueError):
        calculate(text)


PARSERS = {
    "plan": (parse_plan, PLAN),
    "reply so far": (report_so_far, json.dumps({"score": 7, "report": MESSAGE})),
    "command": (destructive, "cd 'a b' && find . -mtime 30 | xargs rm -rf; echo $(date) > 1.txt"),
    "dates": (lambda text: span_in(text, today()), MESSAGE),
    "day": (day_typed, "2026-03-02"),
    "options": (split_options, MESSAGE),
    "cue": (cue_in, MESSAGE),
    "outbound": (scan, MESSAGE),
    "inbound": (hits, MESSAGE),
    "claims": (
        checked,
        f"“the rent” [[a]] is £1,200.50, 3.5万円, 四十八万 or 12% by 5 March. {MESSAGE}",
    ),
    "calculator": (calculated, "(19,500 - 4.2%) / 12 ^ 2 + (2027-03-01 - 2026-12-31)"),
    "contained": (contained, f"# One\n```js\n{MESSAGE}\n```\n![a](b) <b>"),
}
READINGS = (
    *("status", "session briefing", "lint", "search lease", "soul", "map", "dream", "cards"),
    *("decisions list", "decisions chart", "threads list", "inbox list", "violations trend"),
    *("knowledge entities", "knowledge contradictions", "beliefs list", "skills list"),
    *("wiki migrate confidence", "wiki migrate obsidian"),
)


@pytest.mark.parametrize("name", PARSERS)
def test_damaged_text_is_read_or_refused(name):
    parser, text = PARSERS[name]
    chance, read = random.Random(name), 0
    for _ in range(200 * EFFORT):
        with suppress(*EXPLAINED):
            parser(mangled(text, chance))
            read += 1
    assert read


def test_escaped_text_reads_back_as_it_was():
    chance = random.Random(0)
    for _ in range(500 * EFFORT):
        text = mangled(MESSAGE, chance)
        assert unescaped(literal(text)) == " ".join(text.split())


@pytest.mark.slow
async def test_a_damaged_vault_is_read_unchanged_and_its_upkeep_explains_itself(tmp_path, server):
    write(lived := tmp_path / "lived", sample.vault_notes(today()))
    shutil.copytree(FORMATS / "knowledge-1", lived / "_meta/knowledge")
    shutil.copytree(FORMATS / "skills-1/vault", lived, dirs_exist_ok=True)
    runner = InProcess(lived)
    await runner.decide()
    await runner.close_session()
    for words in ("remember The oven takes 40 loaves", "capture Ring", "threads add Lease"):
        await asyncio.to_thread(run, lived, *words.split(" ", 2 if "add" in words else 1))
    notes = {path.relative_to(lived): path.read_text() for path in sorted(lived.rglob("*.md"))}

    for seed in range(2 * EFFORT):
        chance, root = random.Random(seed), tmp_path / str(seed)
        write(root, {path: mangled(text, chance) for path, text in notes.items()})
        before = contents(root)
        for words in READINGS:
            await asyncio.to_thread(run, root, *words.split())
        assert contents(root) == before

        runner = InProcess(root)
        upkeep = Upkeep(tuple(job.name for job in JOBS if not job.needs_model))
        runs = [await runner.settled(runner.start(upkeep)), await runner.decide()]
        for each in (*runs, *await runner.close_session()):
            assert "An unexpected" not in runner.store.path(each.id).read_text(), seed


def run(vault, *arguments):
    with suppress(*EXPLAINED):
        CliRunner().invoke(lifeos, ["--vault", str(vault), *arguments], catch_exceptions=False)
