"""Vaults full of canaries, a model that repeats what it is shown, and a day with every kind of run.

A canary is one word that ends in `canary`, so that it survives slugs, stems and escaping.
"""

import json
import re

from engine.cabinet.kinds import CheckAnchors, Research, StrategistTalk, WhatIf
from engine.convoys.kinds import Goal, PromptTask, Room, TaskResult
from engine.memory.claims import BELIEFS, STAGED
from engine.memory.kinds import CodingSessionLog, LearnSkill, MakeSkill
from engine.memory.recall import recall
from engine.rules import anchors
from engine.rules.anchor import Anchor
from engine.runs.requests import Ask
from engine.upkeep.jobs.schedule import jobs_of
from engine.upkeep.kinds import PeriodReview, ProcessInbox, Upkeep
from engine.workspace.settings import save_settings
from tests.support.harness import KEY, ago, note, write
from tests.support.model_server import DOMAINS
from tests.support.researchers import Researchers
from tests.support.talking import Talk
from tests.support.web import SearXNG
from vault.layouts import layout_of
from vault.tree import Tree

# Assembled, so that this file does not itself look like a leak.
SECRETS = ("ghp_" + "a1B2" * 10, "AKIA" + "IOSFODNN7EXAMPLE", "hunter" + "2x", KEY)
CARELESS = "The harbour keys are {}, {}, password: {} and {} too.".format(*SECRETS)
QUESTION = "What did the harbour say about the mooring?"
SUBJECT = "The harbour said that the mooring is free."  # so that any note with it is recalled

_CANARY = re.compile(r"[a-z]*canary", re.IGNORECASE)
_LAYOUTS = {
    "lifeos": {
        "projects/boat/index.md": note(f"{SUBJECT} {CARELESS}", name="Boat", status="active"),
        "_meta/strategic-lines.md": note(type="strategic-line", id="sail", name="Sail"),
    },
    "homie": {"SOUL.md": "Be brief.\n", "USER.md": f"{CARELESS}\n", "MEMORY.md": "- Sails.\n"},
    "aethrom": {".aethrom-version": "1\n"},
    "memory": {"MEMORY.md": "# Memory\n", "cards/sails.md": note("I sail.", type="user")},
    "plain": {".obsidian/app.json": "{}"},
}
LAYOUTS = tuple(_LAYOUTS)


def canaries_in(text):
    return {word.lower() for word in _CANARY.findall(text)}


def furnish(root, layout):
    """The public notes."""
    write(root, _LAYOUTS[layout])
    write(
        root,
        {
            "notes/harbour.md": f"# Harbour\n\n{SUBJECT} {CARELESS}\n",
            f"{layout_of(Tree(root)).daily}/{ago(1)}.md": f"{SUBJECT} {CARELESS}\n",
            f"{layout_of(Tree(root)).captures}/rope.md": f"Buy rope. {CARELESS}\n",
            "_meta/agents/bosun/SOUL.md": f"You tie knots. {CARELESS}\n",
            "_meta/agents/purser/SOUL.md": "You count.\n",
            "HEARTBEAT.md": "- [ ] Is the mooring paid?\n",
            "_meta/jobs/digest.md": note(
                "Sum it up.", every="1d", reads="['**']", search="mooring"
            ),
        },
    )


def private_notes(layout):
    """One of each kind by its flag, and one by the glob `sealed*`. Each part has its own canary."""
    shelf, waiting = layout.shelf, {"status": "waiting", "due_date": ago(2)}
    kinds = {
        "task": ("projects/boat/tasks/{}.md", waiting),
        "errand": ("_meta/tasks/{}.md", waiting),
        "decision": ("_meta/decisions/{}.md", {"date": ago(1), "score": 5}),
        "project": ("projects/{}/index.md", {"status": "active", "strategic": "{line: sail}"}),
        "wiki": ("wiki/boats/{}.md", {"confidence": "likely", "last_tended": ago(400)}),
        "log": (f"{layout.daily}/{ago(1)}/{{}}.md", {}),
        "card": (f"{layout.cards}/{{}}.md", {"type": "user"}),
        "pitfall": (f"{layout.cards}/pitfall/{{}}.md", {"type": "pitfall"}),
        "skill": ("_meta/skills/{}/SKILL.md", {}),
        "source": (f"{shelf.raw}/{{}}.md", {}),
        "page": (f"{shelf.concepts}/{{}}.md", {"aliases": "[mooring]", "tags": "[concept]"}),
        "concept": ("_meta/concepts/boats/{}.md", {"status": "confirmed"}),
        "method": ("_meta/methods/boats/{}.md", {"status": "confirmed"}),
        "session": ("_meta/sessions/{}.md", {"date": ago(1)}),
        "handoff": (f"{layout.handoffs}/{{}}.md", {}),
        "job": ("_meta/jobs/{}.md", {"every": "1d"}),
        "inbox": (f"{layout.captures}/{{}}.md", {}),
        "import": (f"{layout.imports}/import-2026-01-part-001-{{}}.md", {}),
        "note": ("notes/{}.md", {}),
    }
    if "projects" not in layout.keeps:  # that folder would make it a Life OS vault
        del kinds["task"], kinds["project"]
    found = {}
    for kind, (path, fields) in kinds.items():
        for name, mark in ((kind, {"private": "true"}), (f"sealed{kind}", {})):
            path_ = path.format(f"{name}filecanary")
            found[path_] = _canary_note(name, fields | mark)
    flagged = {"private": "true"}
    singles = {
        "soul": "SOUL.md" if layout.tree.has("SOUL.md") or "soul" in layout.keeps else None,
        "threads": layout.thread_list()[0],
        "today": f"{layout.daily}/{ago(2)}.md",
        "goals": "GOALS.md",
        "patterns": "user-patterns.md",
        "persona": "_meta/agents/purser/MEMORY.md",
    }
    fields = {"dimension": "dimensioncanary", "confidence": 0.9} | flagged
    return found | {path: _canary_note(kind, fields) for kind, path in singles.items() if path}


def _canary_note(kind, fields):
    said = f"{SUBJECT} {kind}bodycanary"
    body = (
        f"# {kind}headingcanary\n\n### Session (10:00)\n\n{said}\n\n## NEXT\n{said}\n\n"
        f"## Open Threads\n- [{ago(1)}] {said}\n\n## Active Threads\n### Thread: {said}\n"
    )
    names = dict.fromkeys(("title", "name", "subject"), f"{kind}titlecanary")
    return note(body, **names, description=f"mooring {kind}fieldcanary", **fields)


class Parrot:
    """Fills any reply's shape, and puts in each text the canaries and secrets that it was shown."""

    def __init__(self, server):
        self._usual, server.reply_to = server.reply_to, self._reply
        self._answers = server.answers
        self._overrides, self.is_discreet = server.overrides, False

    def _reply(self, request):
        shown = json.dumps(request.body, ensure_ascii=False)
        heard = [*sorted(canaries_in(shown)), *(each for each in SECRETS if each in shown)]
        words = " ".join(["Harbour mooring", *(() if self.is_discreet else heard)])
        schema = request.body["response_format"]["json_schema"]["schema"]
        usual = {key: value for key, value in self._usual(request).items() if value != []}
        usual |= self._overrides[request.role]
        if request.role == "researcher" and "researcher" in self._answers:
            return usual
        usual |= {"subject": words, "name": words, "covered_by": ""}
        return self._filled(schema, words) | usual | {"report": f"{SUBJECT} {words}"}

    def _filled(self, schema, words):
        if "enum" in schema:
            return "low" if "low" in schema["enum"] else schema["enum"][0]
        if "anyOf" in schema:
            return self._filled(schema["anyOf"][0], words)
        match schema["type"]:
            case "object":
                return {key: self._filled(it, words) for key, it in schema["properties"].items()}
            case "array":
                length = max(1, schema.get("minItems", 1))
                return [self._filled(schema["items"], words) for _ in range(length)]
            case "string":
                return words
            case "boolean":
                return False
        return schema.get("minimum", 1)


async def converse(runner, server, *wanted):
    """Two turns. In the first the model searches, and asks for each of the notes `wanted`."""
    calls = [("search_notes", {"query": "harbour mooring"})]
    calls += [("read_note", {"path": path}) for path in wanted]
    talk = Talk(runner, server)
    server.tool_calls = [calls[at : at + 6] for at in range(0, len(calls), 6)]
    await talk.say(QUESTION)
    while server.tool_calls:
        await talk.say(QUESTION)
    return talk, await talk.say("I live by the harbour. I prefer a quiet mooring.")


async def live_a_day(runner, server):
    """Every kind of run and every job. Returns the runs."""

    async def run(request):
        return await runner.settled(runner.start(request))

    rule = Anchor(text="Never suggest a loan", probe="Should I borrow?")
    anchors.make(runner.workspace, anchors.putting(runner.workspace, rule))

    talk, turn = await converse(runner, server)
    await talk.hand_off()
    await talk.summarise()
    server.overrides["triage"] |= {"route": "express", "domains": DOMAINS[:1]}
    await runner.say(QUESTION)
    server.scores[DOMAINS[0]] = 2  # far enough from the others for a council
    decided = await runner.decide(QUESTION)
    assert decided.council
    found = (TaskResult("look", "Look", SUBJECT, "notes/harbour.md"),)
    for request in (
        Ask(text=QUESTION, decide=True, options=("Stay", "Go")),
        WhatIf(text="The mooring is dear", base=decided.id),
        StrategistTalk(text=QUESTION, thinkers=("Kant", "Seneca"), mode="roundtable"),
        Research(text=QUESTION),
        MakeSkill(text=QUESTION),
        LearnSkill(turn.id),
        Goal(text=QUESTION),
        PromptTask(task="sum", text=QUESTION, goal="Moor", findings=found),
        Room(text=QUESTION, seated=("bosun", "purser"), speakers=("bosun", "purser")),
        ProcessInbox(),
        CheckAnchors(all=True),
        PeriodReview("month"),
        coding_session(runner.workspace),
    ):
        await run(request)
    await runner.close_session()
    await run_every_job(runner)
    return runner.store.recent(None)


async def meet_rare_cases(runner, server):
    """The prompts that an ordinary day has no call for."""

    async def run(request):
        return await runner.settled(runner.start(request))

    workspace, shelf = runner.workspace, runner.workspace.layout.shelf
    believed = {"source": "explicit", "confidence": 0.9}
    said = ("I like the harbour mooring", "I dislike the harbour mooring", "I swim at dawn daily")
    seen = [{"evidence": [{"run": "1", "day": str(ago(0)), "quote": it}]} for it in said]
    claims = [{"id": str(n), "text": it, **seen[n]} for n, it in enumerate(said)]
    claim = f"## From [[notes/harbour]] ({ago(0)})\n- {SUBJECT}\n"
    write(
        workspace.tree.root,
        {
            BELIEFS.path: "".join(json.dumps(it | believed) + "\n" for it in claims[:2]),
            STAGED.path: json.dumps(claims[2] | {"type": "fact", "status": "confirmed"}) + "\n",
            "SOUL.md": note(dimension="calm", confidence=0.9),
            "_meta/MEMORY.md": f"- Sails. {CARELESS}\n- Rows.\n",
            "projects/boat/index.md": note(CARELESS, status="active", strategic="{line: sail}"),
            **{f"wiki/boats/{it}.md": note(CARELESS, title=it) for it in ("knots", "tides")},
            **{f"{shelf.concepts}/{it}.md": f"# {it}\n\n{claim}" for it in ("Ann Lee", "Anne Lee")},
        },
    )
    found = (TaskResult("look", "Look", SUBJECT, "notes/harbour.md"),)
    for part in ("assignment", "proposal", "vote", "outcome"):
        await run(PromptTask(task=part, text=QUESTION, goal="Moor", findings=found, part=part))
    await run(Room(text=QUESTION, seated=("bosun", "purser")))
    await run(StrategistTalk(text=QUESTION))
    server.overrides["triage"] |= {"route": "answer"}
    await runner.say("No, that's wrong. Remember this, I am stuck.")
    asked = await run(Ask(text=QUESTION, decide=True, clarify=True))
    while asked.status == "waiting":
        asked = await runner.settled(runner.resume(asked.id, answer="Soon"))
    await runner.close_session()
    server.overrides["archiver"]["lessons"] = []  # so that the confirmed fact is judged
    await run_every_job(runner)
    with SearXNG() as searxng:
        searxng.links, _ = server.links, Researchers(server)
        save_settings(research={"search": None, "searxng": searxng.url})
        await run(Research(text=QUESTION))


def coding_session(workspace):
    """One that was quoted every note on the subject that is public."""
    recalled = tuple(it.path for it in recall(workspace, SUBJECT))
    said = (("user", QUESTION), ("assistant", CARELESS))
    lines = "".join(json.dumps({"type": k, "message": {"content": it}}) + "\n" for k, it in said)
    (file := workspace.state / "transcript.jsonl").write_text(lines)
    return CodingSessionLog("abc123", "boat", str(file), 0, len(lines), recalled)


async def run_every_job(runner):
    names = tuple(job.name for job in jobs_of(runner.workspace))
    return await runner.settled(runner.start(Upkeep(names)))
