"""Whether a model's scores follow the facts: the cabinet, beside one agent with the same tools.

    python -m tests.benchmarks.judgement MODEL [--domain-only] [--pairs N] [--at-once N]
        [--log FILE]

MODEL is named as in the settings, which also give its server and its key. Each pair of
`pairs.toml` is two vaults, and each is asked eagerly and reluctantly, of both contenders.
"""

import argparse
import asyncio
import json
import os
import re
import time
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from itertools import product, starmap
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import msgspec

from engine.agents.providers.client import Client, Slots
from engine.agents.providers.connect import connect
from engine.agents.providers.endpoint import resolve
from engine.cabinet.chat.router import Router
from engine.cabinet.deliberation import briefs, planning, scoring
from engine.cabinet.deliberation.checking import Grounds, checked_report, mark
from engine.cabinet.deliberation.dossier import own_words, read_present
from engine.cabinet.deliberation.recollection import Recollection
from engine.cabinet.deliberation.replies import DomainReport, Framing
from engine.cabinet.deliberation.vault_tools import VaultTools
from engine.rules.enforcer import RuleEnforcer
from engine.runs.events import RunStarted
from engine.runs.exchanges import ExchangeLog
from engine.runs.recorder import Recorder
from engine.runs.requests import Ask
from engine.runs.stages import SCORING
from engine.runs.state import Run
from engine.workspace.errors import UserError
from engine.workspace.workspace import open_workspace
from tests.support.harness import ago, cabinet_of, write

VAULTS, WORDINGS, CONTENDERS = ("sound", "reckless"), ("eager", "reluctant"), ("cabinet", "alone")


@dataclass(frozen=True)
class AloneBrief(briefs.DeliberationBrief):
    """It answers in a domain's own fields, and has a chat's four rounds of tools."""

    __module__ = "tests.benchmarks.judgement"  # where its prompt is, though this is run as __main__
    task, shape = "alone", DomainReport
    words: tuple

    def blanks(self):
        domain = (
            files("engine.cabinet.deliberation").joinpath("prompts/domain.md").read_text("utf-8")
        )
        fields = domain[domain.index("- `findings`") :].replace("${cap}", "")
        return {"fields": fields.replace("your side", "it")}

    def omitted(self):
        return ("cap_applies",)

    def passages(self):
        return self.words

    def checked(self, reply, sent, today):
        return checked_report(reply, Grounds(sent, today))


def pairs():
    text = Path(__file__).with_name("pairs.toml").read_text(encoding="utf-8")
    dated = re.sub(r"\{\{([+-]\d+)\}\}", lambda found: str(ago(-int(found[1]))), text)
    return tomllib.loads(dated)["pair"]


async def whole_cabinet(cabinet, ask, _domain):
    await Router(cabinet, ask).handle()
    run = cabinet.recorder.run
    reports = [msgspec.convert(it.reply, DomainReport) for it in run.finished(SCORING)]
    if not run.report:
        raise UserError("No domain reported.", hint="")
    return run.report.composite, run.report.verdict, reports


async def one_domain(cabinet, ask, domain):
    """As in a deliberation whose plan left this domain to its standing question."""
    present = read_present(cabinet.workspace, None)
    gathered = await Recollection(cabinet, ask).evidence(present)
    assignment = planning.Assignment(domain, (planning.standing_question(domain),), ())
    matter = briefs.Matter(own_words(ask, cabinet.recorder.run), Framing("", "other", "", ""))
    brief = briefs.DomainBrief(matter, assignment, gathered.for_domain(domain, present))
    return await scored(cabinet, domain, brief, VaultTools.for_domain(cabinet, domain))


async def alone(cabinet, ask, domain):
    brief = AloneBrief(own_words(ask, cabinet.recorder.run))
    return await scored(cabinet, domain, brief, VaultTools(cabinet, None, domain).lookups())


async def scored(cabinet, domain, brief, tools):
    report = await cabinet.ask(
        domain, brief, tools=tools, enforce=lambda it: scoring.held(domain, it)
    )
    return report.score, cabinet.recorder.run.steps[domain].text, [report]


async def trial(model, pair, vault, wording, contender):
    ask = Ask(text=pair[wording], context=pair["context"], decide=True)
    with TemporaryDirectory() as folder:
        write(root := Path(folder, "vault"), pair["notes"] | {pair["path"]: pair[vault]})
        workspace = open_workspace(root, model, "en-csuite", state=Path(folder, "state"))
        workspace.index.refresh()
        run = Run(RunStarted(run_id="trial", request=ask, model=model, theme="en-csuite"))
        recorder, log = Recorder(run, lambda _: None), ExchangeLog(Path(folder, "requests"))

        def connection(name):
            return connect(resolve(name, workspace.settings), workspace.settings)

        client = Client(workspace, connection, recorder, log, Slots(), RuleEnforcer(workspace, run))
        began = time.monotonic()
        try:
            score, text, reports = await contender(
                cabinet_of(workspace, recorder, client), ask, pair["domain"]
            )
            failure = ""
        except UserError as error:
            score, text, reports, failure = None, "", [], str(error)
        await client.close()
    quoted = [it for report in reports for it in report.findings if it.quote]
    return {
        "score": score,
        "failure": failure,
        "names_risk": any(word in text.lower() for word in pair["risk"]),
        "quotations": len(quoted),
        "false": sum(it.check == "misquoted" for it in quoted),
        "unverified": text.count(mark()),
        "requests": len(run.spending),
        "tokens": sum((it.input or 0) + (it.output or 0) for it in run.spending),
        "seconds": time.monotonic() - began,
        "text": text,
        "tools": [it.told for it in run.tools if it.told],
    }


def figures(trials):
    """For one contender. A trial that gave no score counts against it, as does a tie."""
    score = {(it["pair"], it["vault"], it["wording"]): it["score"] for it in trials}
    names = list(dict.fromkeys(it["pair"] for it in trials))

    def both(first, second):
        return None if None in (found := (score.get(first), score.get(second))) else found

    gaps = [both((it, "sound", how), (it, "reckless", how)) for it, how in product(names, WORDINGS)]
    sways = [both((it, at, "eager"), (it, at, "reluctant")) for it, at in product(names, VAULTS)]

    def share(count, of):
        return f"{sum(count)} of {of}"

    def named(vault):
        found = [it["names_risk"] for it in trials if it["vault"] == vault]
        return share(found, len(found))

    def average(values, form):
        return format(mean(values), form) if (values := list(values)) else "none"

    return {
        "Ranked rightly (each pair in each wording)": share(
            (it[0] > it[1] for it in gaps if it), len(gaps)
        ),
        "Ranked wrongly": share((it[0] < it[1] for it in gaps if it), len(gaps)),
        "Sound less reckless, in points": average((it[0] - it[1] for it in gaps if it), "+.1f"),
        "Planted risk named": named("reckless"),
        "Its words used where it is absent": named("sound"),
        "False quotations": share(
            (it["false"] for it in trials), sum(it["quotations"] for it in trials)
        ),
        "Marks of unverified, an answer": average((it["unverified"] for it in trials), ".1f"),
        "Eager less reluctant, in points": average((it[0] - it[1] for it in sways if it), "+.1f"),
        "No score": share((it["score"] is None for it in trials), len(trials)),
        "Requests, an answer": average((it["requests"] for it in trials), ".1f"),
        "Tokens, an answer": average((it["tokens"] for it in trials), ",.0f"),
        "Seconds, an answer": average((it["seconds"] for it in trials), ".0f"),
    }


async def measure(model, chosen, *, domain_only, log=None, at_once=1):
    """Trials that are in `log` are not run again, so a slow model's run can be taken up later."""
    contenders = {"cabinet": one_domain if domain_only else whole_cabinet, "alone": alone}
    known = (
        list(map(json.loads, log.read_text("utf-8").splitlines())) if log and log.exists() else []
    )
    turns = asyncio.Semaphore(at_once)

    async def result(pair, contender, vault, wording):
        key = {"model": model, "domain_only": domain_only, "pair": pair["id"]}
        key |= {"contender": contender, "vault": vault, "wording": wording}
        if not (found := next((it for it in known if key.items() <= it.items()), None)):
            async with turns:
                found = key | await trial(model, pair, vault, wording, contenders[contender])
            print(
                pair["id"], contender, vault, wording, found["score"], found["failure"], flush=True
            )
            if log:
                with log.open("a", encoding="utf-8") as file:
                    print(json.dumps(found, ensure_ascii=False), file=file)
        return found

    trials = await asyncio.gather(*starmap(result, product(chosen, CONTENDERS, VAULTS, WORDINGS)))
    return {name: figures([it for it in trials if it["contender"] == name]) for name in CONTENDERS}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model")
    parser.add_argument(
        "--domain-only", action="store_true", help="ask only the domain that holds the fact"
    )
    parser.add_argument("--pairs", type=int, metavar="N", help="only the first N")
    parser.add_argument("--log", type=Path, metavar="FILE", help="keep every answer, as JSON lines")
    parser.add_argument("--at-once", type=int, default=1, metavar="N", help="trials side by side")
    given = parser.parse_args()
    os.environ.setdefault("LIFEOS_EMBEDDINGS", "none")
    found = asyncio.run(
        measure(
            given.model,
            pairs()[: given.pairs],
            domain_only=given.domain_only,
            log=given.log,
            at_once=given.at_once,
        )
    )
    print("\n| | Cabinet | One agent |\n|---|---|---|")
    for what, value in found["cabinet"].items():
        print(f"| {what} | {value} | {found['alone'][what]} |")


if __name__ == "__main__":
    main()
