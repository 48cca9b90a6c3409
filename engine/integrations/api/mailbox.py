"""The mailbox, in Homie's field names."""

import json
from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from engine.convoys.letters import in_locality
from engine.convoys.mail import Delivery, Form, Mail, State, Type
from engine.convoys.mailbox import BATCH, LEASE, MAX_BATCH, MAX_SECONDS
from engine.integrations.api.reach import Body, Caller, Id, Reach, Reference

router = APIRouter(prefix="/mailbox", tags=["mailbox"])


class Outgoing(Body):
    from_agent: str
    recipients: list[str]
    body: str | dict[str, Any]
    subject: str = ""
    message_type: Type = "message"
    msg_type: Form | None = None
    convoy_id: Reference | None = None
    dedupe_key: str | None = None
    ttl: Annotated[float, Field(gt=0, le=MAX_SECONDS)] | None = None


class Claim(Body):
    recipient_agent: str
    claim_token: str


class Refusal(Claim):
    reason: str = ""


class Sent(BaseModel):
    id: int


class Settled(BaseModel):
    status: State


class Incoming(BaseModel):
    id: int
    message_id: int
    from_agent: str
    recipient_agent: str
    message_type: str
    msg_type: str | None
    subject: str
    body: str
    convoy_id: int | None
    status: State
    failures: int
    reason: str
    sent: float
    claim_token: str | None = None


@router.post("/send", status_code=201)
def send(reach: Caller, body: Outgoing) -> Sent:
    """A sender's repeated `dedupe_key` gives the first message's id."""
    mail = Mail(
        sender=body.from_agent,
        body=body.body if isinstance(body.body, str) else json.dumps(body.body, ensure_ascii=False),
        subject=body.subject,
        type=body.message_type,
        form=body.msg_type or "",
        convoy=body.convoy_id and reach.convoy(body.convoy_id),
        key=body.dedupe_key,
        origin="api",
    )
    return Sent(id=reach.mailbox.send(mail, body.recipients, ttl=body.ttl))


@router.get("/inbox/{agent}")
def inbox(reach: Caller, agent: str) -> list[Incoming]:
    return _incoming(reach, reach.mailbox.inbox(agent))


@router.get("/convoy/{convoy}")
def mail_about(reach: Caller, convoy: Id) -> list[Incoming]:
    return _incoming(reach, reach.mailbox.about(reach.convoy(convoy)))


@router.get("/dead")
def dead_letters(reach: Caller) -> list[Incoming]:
    return _incoming(reach, reach.mailbox.dead_letters())


@router.post("/claim/{agent}")
def claim(
    reach: Caller,
    agent: str,
    limit: Annotated[int, Query(ge=1, le=MAX_BATCH)] = BATCH,
    lease: Annotated[float, Query(gt=0, le=MAX_SECONDS)] = LEASE,
) -> list[Incoming]:
    """Take the oldest mail. What is not acked within `lease` seconds is delivered again."""
    here = in_locality(reach.workspace)
    claimed = reach.mailbox.claim(agent, *here, limit=limit, lease=lease)
    return _incoming(reach, claimed, claimed=True)


@router.post("/ack/{delivery}")
def ack(reach: Caller, delivery: Id, body: Claim) -> Settled:
    return Settled(status=reach.mailbox.ack(delivery, body.recipient_agent, body.claim_token))


@router.post("/nack/{delivery}")
def nack(reach: Caller, delivery: Id, body: Refusal) -> Settled:
    """Give it back. The third time, it becomes a dead letter."""
    status = reach.mailbox.nack(delivery, body.recipient_agent, body.claim_token, body.reason)
    return Settled(status=status)


def _incoming(reach: Reach, mail: Sequence[Delivery], *, claimed: bool = False) -> list[Incoming]:
    return [Incoming.model_validate(it.as_json(claimed=claimed)) for it in reach.mail(mail)]
