"""Record the violations that code can see in a run's events and requests."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache

import msgspec

from engine.runs.exchanges import Exchange
from engine.runs.state import Run
from engine.workspace.guards.violations import Breach, log_violation
from engine.workspace.workspace import Workspace
from vault.links import folded, is_a_pattern, name_of, resolve
from vault.markdown import prose_lines
from vault.trusted import added

_URL = re.compile(r"\w{2,9}://\S++")
_CODE = re.compile(r"`[^`\n]*+`")
_WIKILINK = re.compile(r"\[\[([^\[\]|#\n]{1,300}+)[^\[\]\n]{0,300}+\]\]")
# With its folder, since a bare name is as often a file that the model suggests making.
_PATH = re.compile(r"(?a)(?<![\w./~-])\w[\w.-]*+/[\w./-]{1,300}?\.md\b")
_PLACEHOLDER = re.compile(
    r"\bTBD\b|\{\{ ?\w{1,40} ?\}\}|(?<![\w$\\{])\{[a-z][a-z_]{2,40}\}"
    r"|(?i:[\[<](?:insert|your|placeholder|fill in)\b[\w ]{0,40}[\]>](?![(\]])|lorem ipsum)"
)


def record_violations(workspace: Workspace, run: Run, exchanges: Iterable[Exchange]) -> None:
    """Log what this run did wrong. After a resume it adds only what is new."""
    exchanges = list(exchanges)

    def log(breach: Breach, step: str, what: str) -> None:
        known = run.steps.get(step)
        role, path = (known.role, known.path) if known else (step, None)
        note = path or (run.report.path if run.report else "")
        if note and workspace.privacy.hides_file(note):
            note = ""
        log_violation(workspace, breach, role, f"{what} step={step}", run=run.id, note=note)

    for step, names in invented(workspace, exchanges).items():
        log(Breach.INVENTED, step, f"missing_notes={len(names)}")
    for step, blanks in placeholders(workspace, run.id, exchanges).items():
        log(Breach.PLACEHOLDER, step, f"placeholders={len(blanks)}")
    if phases := _skipped(run):
        who = run.spec.author or run.kind
        detail = f"missing_phases={','.join(phases)}"
        log_violation(workspace, Breach.SKIPPED_PHASE, who, detail, run=run.id)


def invented(workspace: Workspace, exchanges: Iterable[Exchange]) -> Mapping[str, list[str]]:
    """By step, the notes that a model cited, which it was not told of and which do not exist."""

    @cache
    def files() -> dict[str, list[str]]:
        named: dict[str, list[str]] = {}
        for path, _ in workspace.tree.walk("", lambda *_: None):
            named.setdefault(name_of(path), []).append(path)
        return named

    found: dict[str, dict[str, None]] = {}
    for step, told, said in _said(exchanges):
        cited = [*_WIKILINK.findall(_CODE.sub("", said)), *_PATH.findall(_WIKILINK.sub("", said))]
        for name in (each.rstrip("\\").strip() for each in cited):
            is_told = folded(name).removesuffix(".md") in told or is_a_pattern(name)
            if not (is_told or resolve(name, "", lambda it: files().get(it, ()), lambda _: ())):
                found.setdefault(step, {})[name] = None
    return {step: list(names) for step, names in found.items()}


def placeholders(
    workspace: Workspace, run: str, exchanges: Iterable[Exchange]
) -> Mapping[str, list[str]]:
    """By step, the blanks that a model made up and that the run then wrote into the vault."""

    @cache
    def written() -> str:
        history = workspace.history
        changes = (it for entry in history.entries() for it in entry.changes if it.run == run)
        texts = (added(history.copy(it.before), history.copy(it.after) or b"") for it in changes)
        return "\n".join(texts).replace("\\", "")

    found: dict[str, dict[str, None]] = {}
    for step, told, said in _said(exchanges):
        for blank in _PLACEHOLDER.findall(_CODE.sub("", said)):
            if folded(blank) not in told and blank in written():
                found.setdefault(step, {})[blank] = None
    return {step: list(blanks) for step, blanks in found.items()}


def _skipped(run: Run) -> list[str]:
    """Stages that a filed record lacks. A run that filed nothing has only failed, and says so."""
    if not run.report or not run.spec.needs_steps:
        return []
    enough = all if run.spec.needs_steps == "all" else any
    stages = dict.fromkeys(step.stage for step in run.steps.values())
    return [
        it.name for it in stages if not enough(step.status == "done" for step in run.steps_in(it))
    ]


def _said(exchanges: Iterable[Exchange]) -> Iterator[tuple[str, str, str]]:
    """The step, all that it was sent, and the prose of its reply."""
    for each in exchanges:
        if not each.returned or each.returned.failure:
            continue
        with suppress(msgspec.DecodeError, RecursionError):
            text = each.returned.text
            reply = msgspec.json.decode(text[text.find("{") : text.rfind("}") + 1], type=dict)
            reply.pop("tool_calls", None)  # to look for a note is not to cite it
            said = "\n".join(line for text in _strings(reply) for line in prose_lines(text))
            told = "\n".join(_strings(each.sent.request))
            yield each.sent.step, folded(told), _URL.sub("", said)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
