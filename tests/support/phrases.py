"""Every phrase and term that a language must translate.

`python -m tests.support.phrases LANGUAGE` prints what its file lacks, and what it no longer needs.
"""

import ast
import json
import sys
from functools import cache
from typing import get_args, get_origin, get_type_hints

from engine.cabinet.deliberation.briefs import ROUNDS
from engine.cabinet.deliberation.catalogue import PORTFOLIOS
from engine.convoys import mail, model, plan, summary, teams
from engine.integrations.channels.overview import Condition
from engine.memory.claims import Belief, Fact, FactType
from engine.memory.kinds import Period
from engine.memory.pages.knowledge.dossiers import WEIGHTS
from engine.memory.strategy.flows import URGENCY
from engine.memory.strategy.health import Archetype
from engine.rules.amendments import State as AmendmentState
from engine.rules.ledger import Kind
from engine.runs.kinds import KINDS
from engine.runs.requests import REQUESTS
from engine.runs.stages import DOMAINS
from engine.runs.state import Status, StepStatus
from engine.status.views.memory import Kind as KnownKind
from engine.upkeep.inbox.briefs import Action
from engine.upkeep.inbox.items import State
from engine.upkeep.jobs.built_in import JOBS
from engine.upkeep.jobs.job import JobStatus
from engine.workspace.guards.gate import Outcome
from engine.workspace.threads import WEEKDAYS
from keybindings import ACTIONS, HEADINGS, Scope
from keybindings.table import EVERYDAY_COMMANDS
from tests import ROOT
from themes import themes, wording
from vault.lint.finding import Level
from vault.threads.base import ThreadKind
from vault.threads.tripwires import TripwireState

PACKAGES = ("tui", "screens", "engine", "keybindings", "themes", "vault")

# Those of click's own that our commands can bring about.
CLICK = (
    *("Usage:", "Options", "Commands", "Aborted!", "Error: {message}"),
    *("Show this message and exit.", "Show the version and exit."),
    *("Missing command.", "Missing argument", "Missing option"),
    *("No such option {name!r}.", "No such command {name!r}."),
    *("Did you mean {possibility}?", "(Did you mean one of: {possibilities}?)"),
    *("Got unexpected extra argument ({args})", "Got unexpected extra arguments ({args})"),
    *("Option {name!r} does not take a value.", "Option {name!r} requires an argument."),
    *("Invalid value for {param_hint}: {message}", "Try '{command} {option}' for help."),
    *("{value!r} is not one of {choices}.", "{value} is not in the range {range}."),
    "{value!r} is not a valid {number_type}.",
)


def values(kind):
    return [
        value for each in get_args(kind) for value in (values(each) if get_origin(each) else [each])
    ]


REQUESTS.members()  # so that every kind is declared

# What reaches `term` in a variable. Literal arguments and lint's checks are found in the source.
TERMS = {
    "a run's status": values(Status),
    "a tripwire's state": [*values(TripwireState), "tripwire"],
    "a step's status": values(StepStatus),
    "a convoy's or a task's status": [*values(summary.Status), *values(model.TaskStatus)],
    "a kind of task, or of run": [*plan.KINDS, "goal", "task", "room"],
    "a message's state, or a team's": [*values(mail.State), *values(teams.TeamStatus)],
    "a member's role, and a vote": ["leader", "worker", "for", "against", "abstain"],
    "a run's kind": ["jobs", "chat", "coding", *(it.name for it in KINDS.values() if it.phases)],
    "a phase on the scoreboard": [
        "council",
        *(name for it in KINDS.values() for name in it.phases),
    ],
    "a value's flag": ["conflict", "left-core", "became-core", "new"],
    "a merge's state, and whose it is": ["followed", "doubtful", "undone", "model", "user"],
    "a kind of mention": list(WEIGHTS),
    "what the gate did with a text": values(Outcome),
    "how a channel stands": values(Condition),
    "a violation's state": ["partial"],
    "an amendment's state": values(AmendmentState),
    "a staged fact's type": values(FactType),
    "a staged fact's status": [*values(get_type_hints(Fact)["status"]), "ripe", "reversed"],
    "a belief's status": values(get_type_hints(Belief)["status"]),
    "a belief's source": values(get_type_hints(Belief)["source"]),
    "a domain": DOMAINS,
    "a kind of ledger entry": [kind.replace("_", " ") for kind in values(Kind)],
    "a locality, and the run that checks anchors": ["work", "personal", "anchor-checks"],
    "a part of a close": ["archive", "soul", "wiki", "status", "dream", "sync"],
    "a kind of thing that is known about the user": values(KnownKind),
    "a period": values(Period),
    "a line of the agenda": ["caveat", "alert", "event", "mail"],
    "an inbox item's state, and what is proposed for it": [
        "inbox",
        *values(State),
        *values(Action),
    ],
    "a method's or a concept's status": ["tentative", "confirmed", "canonical"],
    "an agent with no title": ["thinker", "researcher"],
    "a domain's part in a plan": ["lead", "support"],
    "a review's verdict": ["approved", "conditional", "veto"],
    "what a decision does to a value": ["support", "challenge", "neutral"],
    "a round of a debate": [name for name, _, _ in ROUNDS],
    "a talk with thinkers": [
        "strategist",
        "one-on-one",
        "roundtable",
        "debate",
        "opening",
        "parting",
    ],
    "a vault's layout": ["plain Markdown"],
    "a job": [job.name for job in JOBS],
    "a job's state": values(get_type_hints(JobStatus)["state"]),
    "a day of the week": WEEKDAYS,
    "a thread's kind": values(ThreadKind),
    "a thread's status": [
        "open",
        "todo",
        "next",
        "in-progress",
        "active",
        "blocked",
        "paused",
        "closed",
        "archived",
        "resolved",
    ],
    "a decision's status": ["considering", "pending", "decided", "reversed"],
    "a decision's outcome": ["good", "neutral", "bad", "tbd", "skipped"],
    "a skill": ["skill", "learn-skill", "active", "inactive", "changed", "broken"],
    "a vetting finding's severity": ["high", "medium", "low"],
    "a finding's level": values(Level),
    "a check's level": ["red", "yellow", "green"],
    "a value's tier": ["core", "secondary", "emerging", "dormant"],
    "a wiki entry's confidence": ["certain", "likely", "possible", "unlikely", "impossible"],
    "a project's archetype": values(Archetype),
    "a flow's type": list(URGENCY),
    "a flow's urgency": [*URGENCY.values(), "unknown"],
    "a project's role": ["critical-path", "enabler", "accelerator", "insurance"],
    "where a key applies": values(Scope),
    "a language": [theme.language for theme in themes().values()],
}


@cache
def nodes():
    return [
        (name, node)
        for package in PACKAGES
        for file in sorted((ROOT / package).rglob("*.py"))
        for name in [str(file.relative_to(ROOT))]
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call | ast.keyword | ast.FunctionDef)
    ]


def called(node):
    function = node.func if isinstance(node, ast.Call) else None
    return getattr(function, "id", None) or getattr(function, "attr", "")


def literals(node):
    if isinstance(node, ast.IfExp):
        return literals(node.body) + literals(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) and isinstance(node.value, str) else []


def counts(call):
    """The singular and the plural key of a call to `counted`."""
    nouns = [text for each in call.args[1:] for text in literals(each)]
    nouns += [text for keyword in call.keywords for text in literals(keyword.value)]
    if not nouns:
        return []
    return [f"{{n}} {nouns[0]}", f"{{n}} {nouns[1] if nouns[1:] else nouns[0] + 's'}"]


def phrases_in(file, node):
    if called(node) in ("tr", "later"):
        return literals(node.args[0])
    if called(node) == "counted":
        return counts(node)[1:]
    if file.startswith("tui/") and isinstance(node, ast.keyword) and node.arg == "help":
        return literals(node.value)
    if {"command", "group"} & set(map(called, getattr(node, "decorator_list", ()))):
        return [ast.get_docstring(node)]
    return []


@cache
def phrases():
    """Each phrase, and where it comes from."""
    found = [(text, file) for file, node in nodes() for text in phrases_in(file, node)]
    table = [text for each in ACTIONS for text in (each.label, each.help, each.argument)]
    found += [(text, "keybindings") for text in (*table, *HEADINGS.values(), *EVERYDAY_COMMANDS)]
    portfolios = (text for it in PORTFOLIOS.values() for text in (it.remit, it.cap, it.disclaimer))
    found += [(text, "catalogue.toml") for text in portfolios]
    found += [(text, "click") for text in CLICK]
    return {text: source for text, source in found if text}


@cache
def terms():
    found = {word: meaning for meaning, words in TERMS.items() for word in words}
    for file, node in nodes():
        if called(node) in ("term", "LintFinding") and node.args:
            found = dict.fromkeys(literals(node.args[0]), file) | found
    return found


def gaps(strings, words):
    """For `strings` and for `terms`: what is missing, with its source, and what is unused."""
    singulars = {key for _, node in nodes() if called(node) == "counted" for key in counts(node)}
    return {
        table: (
            {key: source for key, source in needed.items() if key not in given},
            sorted(set(given) - set(needed) - optional),
        )
        for table, given, needed, optional in (
            ("strings", strings, phrases(), singulars),
            ("terms", words, terms(), set()),
        )
    }


if __name__ == "__main__":
    language = wording(sys.argv[1])
    for table, (missing, unused) in gaps(language.strings, language.terms).items():
        print(f"[{table}]")
        for key, source in missing.items():
            print(f'{json.dumps(key, ensure_ascii=False)} = ""  # {source}')
        for key in unused:
            print(f"# unused: {json.dumps(key, ensure_ascii=False)}")
