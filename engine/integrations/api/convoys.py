"""Convoys, and the callbacks that end their manual steps."""

import json
from typing import Annotated, Any, Literal

import msgspec
from fastapi import APIRouter
from pydantic import BaseModel, Field, WithJsonSchema

from engine.convoys.change import no_task
from engine.convoys.model import Convoy, Task, TaskStatus
from engine.convoys.plan import Kind, WrittenTask, plan_from
from engine.convoys.ready_plans import MAX_ROUNDS, ROUNDS, start_debate
from engine.convoys.room import Seats
from engine.convoys.store import Receipt, Signal, check_key
from engine.convoys.summary import Glance, Status
from engine.integrations.api.reach import WITHHELD, Body, Caller, Id, Reach, Reference
from engine.rules.approvals.drafts import redact

router = APIRouter(tags=["convoys"])

# The plan's own reader checks a task, so that a fault reads as it does for a file.
_Written = Annotated[
    dict[str, Any], WithJsonSchema(msgspec.json.schema(WrittenTask)["$defs"]["WrittenTask"])
]
_SIGNALS: dict[str, Signal] = {
    "subtask.started": "started",
    "subtask.stalled": "stalled",
    "subtask.completed": "completed",
    "subtask.failed": "failed",
}


class Tasks(Body):
    task: list[_Written]


class Plan(Tasks):
    title: str
    description: str = ""
    idempotency_key: str | None = None


class Steer(Body):
    status: Literal["active", "paused", "cancelled"]


class Retry(Body):
    task: str | None = None


class Callback(Body):
    event_type: Literal["subtask.started", "subtask.stalled", "subtask.completed", "subtask.failed"]
    convoy_id: Reference
    subtask_id: str | int
    idempotency_key: str
    payload: dict[str, Any] = {}


class Debate(Body):
    question: str
    personas: list[str] = []
    rounds: Annotated[int, Field(ge=0, le=MAX_ROUNDS)] = ROUNDS


class Standing(BaseModel):
    id: int
    status: Status
    done: int
    total: int
    blocker: str | None


class Listed(Standing):
    title: str


class Subtask(BaseModel):
    id: str
    kind: Kind
    status: TaskStatus
    after: tuple[str, ...]
    agent: str
    attempts: int
    needs_approval: bool
    title: str
    text: str
    error: str


class Result(Subtask):
    output: str


class Whole(Listed):
    description: str
    tasks: list[Subtask]


class Processed(BaseModel):
    status: Receipt
    subtask_status: TaskStatus


@router.post("/convoy", status_code=201)
def create_convoy(reach: Caller, body: Plan) -> Standing:
    """Make a draft. Each of its commands will wait for the user's approval."""
    if (key := body.idempotency_key) is not None:
        check_key(key)
    plan = plan_from({"title": body.title, "description": body.description, "task": body.task})
    return _standing(reach, reach.store.create(plan, origin="api", key=key and f"api {key}"))


@router.get("/convoy")
def list_convoys(reach: Caller, status: Status | None = None) -> list[Listed]:
    found = [it for it in reach.store.listed() if status in (None, it.status)]
    found = [it for it in found if it.id not in reach.hidden]
    quoting = reach.quoting(it.title for it in found)
    return [
        Listed(**_counts(it), title=WITHHELD if it.title in quoting else it.title) for it in found
    ]


@router.get("/convoy/{convoy}")
def read_convoy(reach: Caller, convoy: Id) -> Whole:
    found = reach.store.read(reach.convoy(convoy))
    tasks, about = found.tasks.values(), (found.title, found.description)
    quoting = reach.quoting([*about, *(text for it in tasks for text in _doubted(it))])
    title, description = (WITHHELD if text in quoting else text for text in about)
    return Whole(
        **_counts(found.glance),
        title=title,
        description=description,
        tasks=[_subtask(found, it, quoting) for it in tasks],
    )


@router.delete("/convoy/{convoy}", status_code=204)
def delete_convoy(reach: Caller, convoy: Id) -> None:
    reach.store.delete(reach.convoy(convoy))


@router.get("/convoy/{convoy}/status")
def read_status(reach: Caller, convoy: Id) -> Standing:
    """For polling: it holds no text, and so need not look through the vault."""
    return _standing(reach, convoy)


@router.post("/convoy/{convoy}/status")
def steer(reach: Caller, convoy: Id, body: Steer) -> Standing:
    """Start or resume, pause, or cancel."""
    store = reach.store
    verbs = {"active": store.resume, "paused": store.pause, "cancelled": store.cancel}
    verbs[body.status](reach.convoy(convoy))
    return _standing(reach, convoy)


@router.post("/convoy/{convoy}/retry")
def retry(reach: Caller, convoy: Id, body: Retry | None = None) -> Standing:
    reach.store.retry(reach.convoy(convoy), body.task if body else None)
    return _standing(reach, convoy)


@router.post("/convoy/{convoy}/subtasks", status_code=201)
def add_subtasks(reach: Caller, convoy: Id, body: Tasks) -> Standing:
    reach.store.add(reach.convoy(convoy), plan_from({"task": body.task}).tasks, origin="api")
    return _standing(reach, convoy)


@router.get("/convoy/{convoy}/ready")
def list_ready(reach: Caller, convoy: Id) -> list[Subtask]:
    """The manual steps that could be done now."""
    whole = read_convoy(reach, convoy)
    ready = [it for it in whole.tasks if (it.kind, it.status) == ("manual", "waiting")]
    return ready if whole.status == "active" else []


@router.get("/convoy/{convoy}/subtask/{subtask:path}")
def read_subtask(reach: Caller, convoy: Id, subtask: str) -> Result:
    output = reach.store.output(reach.convoy(convoy), subtask)
    task = (found := reach.store.read(convoy)).tasks[subtask]
    # A command that names a private note may have reworked it past recognition.
    made_of = (output, task.text) if task.kind == "command" else (output,)
    quoting = reach.quoting([*made_of, *_doubted(task)])
    is_private = reach.hides(task.path) or not quoting.isdisjoint(made_of)
    shown = _subtask(found, task, quoting)
    return Result(**dict(shown), output=WITHHELD if output and is_private else output)


@router.post("/executor/callback")
def callback(reach: Caller, body: Callback) -> Processed:
    """News of a manual step. However often a key is sent, it is acted on once."""
    convoy, task, event = reach.convoy(body.convoy_id), str(body.subtask_id), body.event_type
    text = body.payload.get("error" if event == "subtask.failed" else "result") or ""
    text = text if isinstance(text, str) else json.dumps(text, ensure_ascii=False)
    receipt = reach.store.callback(convoy, task, _SIGNALS[event], body.idempotency_key, text)
    if not (now := reach.store.read(convoy).tasks.get(task)):
        raise no_task(convoy, task)
    return Processed(status=receipt, subtask_status=now.status)


@router.post("/debate", status_code=201)
def debate(reach: Caller, body: Debate) -> Standing:
    """Start a debate, by default among those in the room. Its result is the task `outcome`."""
    names = body.personas or Seats(reach.workspace).seated
    return _standing(reach, start_debate(reach.store, body.question, names, body.rounds))


def _standing(reach: Reach, id_: int) -> Standing:
    return Standing(**_counts(reach.store.read(reach.convoy(id_)).glance))


def _counts(glance: Glance) -> dict[str, Any]:
    facts = {name: getattr(glance, name) for name in ("id", "status", "done", "total")}
    return facts | {"blocker": glance.blocker or None}


def _doubted(task: Task) -> tuple[str, ...]:
    return (task.error,) if task.origin == "api" else (task.title, task.text, task.error)


def _subtask(convoy: Convoy, task: Task, quoting: set[str]) -> Subtask:
    def shown(text: str) -> str:
        return WITHHELD if text in quoting and text in _doubted(task) else redact(text)

    return Subtask(
        **{name: getattr(task, name) for name in ("id", "kind", "after", "agent", "attempts")},
        status=convoy.status_of(task),
        needs_approval=bool(task.hold) and not task.is_final,
        title=shown(task.title),
        text=shown(task.text),
        error=shown(task.error),
    )
