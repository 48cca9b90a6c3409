"""What a message is, and what a typed one must hold."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from engine.workspace.errors import UsageError
from engine.workspace.guards.provenance import saying
from engine.workspace.text import one_line, paragraphs, term, tr

Type = Literal[
    "message",
    "command",
    "approval_request",
    "clarification",
    "exception",
    "handoff",
    "interrupt",
    "cancel",
    "result",
    "status",
]
Form = Literal[
    "task_assignment",
    "work_handoff",
    "blocked_request",
    "verifier_feedback",
    "idle_ready",
    "shutdown_request",
    "shutdown_ack",
    "direct",
    "progress_update",
]
State = Literal["pending", "claimed", "seen", "acked", "expired", "dead_lettered"]

OPEN: tuple[State, ...] = ("pending", "claimed")
FREE_FORMS = ("", "direct", "progress_update")  # their body is any text
LABEL_CHARS = 200

Text = Annotated[str, Meta(min_length=1)]


class AssignmentMail(Struct):
    subtask_id: str | int
    title: str
    description: str = ""
    depends_on: list[str | int] = []


class HandoffMail(Struct):
    subtask_id: str | int
    summary: Text
    artifacts: Any = ()


class Blocked(Struct):
    subtask_id: str | int
    reason: Text
    needs: str | None = None


class Feedback(Struct):
    subtask_id: str | int
    verdict: Text
    findings: list[str] = []
    score: float | None = None


class Idle(Struct):
    subtask_id: str | int | None = None
    message: str | None = None


class ShutdownRequest(Struct):
    reason: str | None = None


class ShutdownAck(Struct):
    pass


SHAPES: dict[str, type[Struct]] = {
    "task_assignment": AssignmentMail,
    "work_handoff": HandoffMail,
    "blocked_request": Blocked,
    "verifier_feedback": Feedback,
    "idle_ready": Idle,
    "shutdown_request": ShutdownRequest,
    "shutdown_ack": ShutdownAck,
}


class Mail(Struct, frozen=True, kw_only=True):
    sender: str
    body: str
    subject: str = ""
    type: str = "message"
    form: str = ""
    convoy: int | None = None
    key: str | None = None  # a sender's second message with it is not sent
    origin: str = "user"

    @classmethod
    def of(cls, content: Struct, **envelope: Any) -> "Mail":
        form = next(name for name, shape in SHAPES.items() if isinstance(content, shape))
        return cls(body=msgspec.json.encode(content).decode(), form=form, **envelope)

    @property
    def content(self) -> Struct | None:
        """None for free text."""
        try:
            shape = SHAPES.get(self.form)
            return msgspec.json.decode(self.body or "{}", type=shape) if shape else None
        except (msgspec.DecodeError, RecursionError) as error:
            raise UsageError(
                tr("This is not a {form}: {fault}.", form=self.form, fault=error),
                hint=tr("Its body is JSON. docs/convoys.md lists the fields."),
            ) from None

    @property
    def label(self) -> str:
        return self.subject or self.form or one_line(self.body, LABEL_CHARS)

    @property
    def text(self) -> str:
        return paragraphs(self.subject, self.body)

    @property
    def origins(self) -> tuple[str, ...]:
        """By these, what a persona wrote in it is traced to what that persona was shown."""
        try:
            return tuple(map(saying, [self.body, *_strings(msgspec.json.decode(self.body))]))
        except (msgspec.DecodeError, RecursionError):
            return (saying(self.body),)

    @property
    def prose(self) -> str:
        """Its text with any JSON decoded, whose escapes would disguise a quotation."""
        try:
            return "\n".join([self.subject, *_strings(msgspec.json.decode(self.body))])
        except (msgspec.DecodeError, RecursionError):
            return self.text


class Delivery(Mail, frozen=True, kw_only=True):
    """One recipient's copy."""

    id: int
    message: int
    recipient: str
    status: State
    failures: int
    reason: str  # for the last of them
    token: str | None
    locality: str
    sent: float

    @property
    def standing(self) -> str:
        return term(self.status).replace("_", " ")

    def as_json(self, *, claimed: bool = False) -> dict[str, object]:
        """In Homie's words. The token is for the claimer alone."""
        return {
            "id": self.id,
            "message_id": self.message,
            "from_agent": self.sender,
            "recipient_agent": self.recipient,
            "message_type": self.type,
            "msg_type": self.form or None,
            "subject": self.subject,
            "body": self.body,
            "convoy_id": self.convoy,
            "status": self.status,
            "failures": self.failures,
            "reason": self.reason,
            "sent": self.sent,
        } | ({"claim_token": self.token} if claimed else {})


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
    elif value is not None:
        yield str(value)
