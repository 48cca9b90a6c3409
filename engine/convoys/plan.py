"""A plan as its author wrote it. One with any fault is refused whole."""

import tomllib
from collections.abc import Collection, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from engine.convoys.kinds import NAME_CHARS
from engine.workspace.errors import UsageError, check_format
from engine.workspace.text import one_line, printable, series, tr
from vault.fields import as_word

FORMAT = 1
MAX_BYTES = 16_000_000
MAX_TASKS = 20_000
MAX_TEXT_BYTES = 100_000  # a command is one argument of its shell, and Linux allows 128 KB
ID_CHARS = 80
TITLE_CHARS = 200
MAX_RETRIES = 20
MAX_TIMEOUT = 366 * 24 * 3600  # seconds
CYCLE_SHOWN = 8

Kind = Literal["prompt", "job", "command", "manual"]
KINDS: tuple[Kind, ...] = get_args(Kind)


class Planned(Struct, frozen=True, kw_only=True):
    id: str
    kind: Kind
    text: str  # the prompt, the job's name, the command, or what a person is to do
    title: str = ""
    after: tuple[str, ...] = ()
    timeout: float | None = None  # seconds, for each attempt
    retries: int = 0
    repeatable: bool = True  # it may be started again after a crash
    agent: str = ""  # the persona that is given a prompt, or the team member for a manual step
    part: str = ""  # in a debate

    @property
    def label(self) -> str:
        return self.title or one_line(self.text, TITLE_CHARS)


class ConvoyPlan(Struct, frozen=True):
    title: str
    tasks: tuple[Planned, ...]
    description: str = ""


class PlanError(UsageError):
    def __init__(self, fault: str) -> None:
        super().__init__(
            tr("The plan was refused: {fault}.", fault=fault),
            hint=tr("Nothing was changed. docs/convoys.md describes a plan."),
        )


class WrittenTask(Struct, forbid_unknown_fields=True):
    id: str | int
    title: str = ""
    after: list[str | int] | str | int = []
    prompt: str | None = None
    job: str | None = None
    command: str | None = None
    manual: str | bool | None = None
    timeout: Annotated[float, Meta(gt=0, le=MAX_TIMEOUT)] | None = None
    retries: Annotated[int, Meta(ge=0, le=MAX_RETRIES)] = 0
    repeatable: bool | None = None
    agent: Annotated[str, Meta(max_length=NAME_CHARS)] = ""


class _Plan(Struct, forbid_unknown_fields=True):
    format: int = FORMAT
    title: str = ""
    description: str = ""
    task: list[dict[str, Any]] = []


def read_plan(file: Path) -> ConvoyPlan:
    """With no title of its own, it takes the file's name."""
    try:
        with file.open("rb") as source:
            data = source.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise PlanError(tr("{path} is over {n} MB", path=file, n=MAX_BYTES // 10**6))
        return parse_plan(data.decode("utf-8-sig"), file.stem)
    except UnicodeDecodeError:
        raise PlanError(tr("{path} is not UTF-8 text", path=file)) from None
    except (FileNotFoundError, IsADirectoryError):
        raise PlanError(tr("there is no file {path}", path=file)) from None


def parse_plan(text: str, title: str = "") -> ConvoyPlan:
    try:
        return plan_from(tomllib.loads(text), title)
    except (ValueError, RecursionError) as error:
        raise PlanError(tr("it is not TOML ({error})", error=error)) from None


def plan_from(values: Mapping[str, Any], title: str = "") -> ConvoyPlan:
    """`values` has the keys of a plan file, whether it came from TOML or from JSON."""
    if isinstance(found := values.get("format"), int):
        check_format(found, FORMAT, tr("The plan"))
    try:
        written = msgspec.convert(values, _Plan)
    except msgspec.ValidationError as error:
        raise PlanError(_plainly(error)) from None
    tasks = tuple(_planned(each, number) for number, each in enumerate(written.task, start=1))
    return ConvoyPlan(_line(written.title) or _line(title), tasks, printable(written.description))


def check_graph(tasks: Sequence[Planned], existing: Collection[str] = ()) -> None:
    """`existing` are the ids of the convoy that `tasks` would join."""
    if not tasks:
        raise PlanError(tr("it has no [[task]]"))
    if len(tasks) + len(existing) > MAX_TASKS:
        raise PlanError(tr("a convoy holds at most {n:,} tasks", n=MAX_TASKS))
    known = set(existing)
    for task in tasks:
        if task.id in known:
            raise PlanError(tr("the id {id!r} is used twice", id=task.id))
        known.add(task.id)
    for task in tasks:
        for other in task.after:
            if other not in known:
                fault = tr(
                    "task {id!r} is after {other!r}, which is no task", id=task.id, other=other
                )
                raise PlanError(fault)
    try:
        TopologicalSorter({task.id: task.after for task in tasks}).prepare()
    except CycleError as error:
        ring = error.args[1]
        shown = ring if len(ring) <= CYCLE_SHOWN else [*ring[: CYCLE_SHOWN - 2], "…", *ring[-2:]]
        raise PlanError(tr("these tasks form a cycle: {ids}", ids=" > ".join(shown))) from None


def _planned(values: Mapping[str, Any], number: int) -> Planned:
    def refused(fault: str) -> PlanError:
        name = repr(one_line(str(values["id"]), ID_CHARS)) if "id" in values else number
        return PlanError(tr("task {id}: {fault}", id=name, fault=fault))

    try:
        task = msgspec.convert(values, WrittenTask)
    except msgspec.ValidationError as error:
        raise refused(_plainly(error)) from None
    id_ = str(task.id).strip()
    if not 0 < len(id_) <= ID_CHARS or id_ != _line(id_):
        raise refused(tr("an id is one line of 1 to {n} characters", n=ID_CHARS))
    kinds = [kind for kind in KINDS if getattr(task, kind) not in (None, False)]
    if len(kinds) != 1:
        raise refused(tr("it needs exactly one of {kinds}", kinds=series(KINDS)))
    text = (task.title or id_) if task.manual is True else getattr(task, kinds[0])
    # A control character could hide part of a command from whoever approves it.
    if not text.strip() or text != printable(text):
        raise refused(tr("`{key}` is empty, or holds a control character", key=kinds[0]))
    if len(text.encode()) > MAX_TEXT_BYTES:
        raise refused(tr("`{key}` is over {n} KB", key=kinds[0], n=MAX_TEXT_BYTES // 1000))
    if task.retries and (task.manual or task.repeatable is False):
        raise refused(tr("`retries` cannot go with `manual` or with `repeatable = false`"))
    if task.agent and not (as_word(task.agent) and kinds[0] in ("prompt", "manual")):
        raise refused(tr("`agent` is a name, and goes with `prompt` or `manual`"))
    after = task.after if isinstance(task.after, list) else [task.after]
    return Planned(
        id=id_,
        kind=kinds[0],
        text=text.strip(),
        title=_line(task.title),
        after=tuple(dict.fromkeys(str(each).strip() for each in after)),
        timeout=task.timeout,
        retries=task.retries,
        repeatable=kinds[0] != "command" if task.repeatable is None else task.repeatable,
        agent=as_word(task.agent),
    )


def _line(text: str) -> str:
    return one_line(printable(text), TITLE_CHARS)


def _plainly(error: msgspec.ValidationError) -> str:
    return str(error).replace("$.", "")
