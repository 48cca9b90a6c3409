"""Mail between the user, personas and outside programs, delivered at least once.

Nothing runs in the background: each operation first settles whatever has lapsed or expired.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

import msgspec
import sqlalchemy as sa
from msgspec import structs

from engine.convoys.agents.personas import address
from engine.convoys.change import Condition, NotFoundError, no_convoy
from engine.convoys.database import Database, convoys, deliveries, messages
from engine.convoys.mail import LABEL_CHARS, OPEN, Delivery, Mail, State
from engine.convoys.store import ERROR_CHARS, RESULT_CHARS, check_key
from engine.rules.approvals.drafts import redact
from engine.workspace.errors import UsageError, UserError
from engine.workspace.text import one_line, printable, tr
from engine.workspace.workspace import Workspace

BATCH = 10
MAX_BATCH = 1_000
LEASE = 300  # seconds
MAX_SECONDS = 366 * 24 * 3600
MAX_FAILURES = 3
MAX_RECIPIENTS = 100
BODY_CHARS = 2 * RESULT_CHARS  # so that any result fits, as JSON

_COLUMNS = [
    (deliveries.c if it in deliveries.c else messages.c)[it] for it in Delivery.__struct_fields__
]


class Mailbox:
    def __init__(self, database: Database, workspace: Workspace) -> None:
        self._database, self.workspace = database, workspace

    def send(self, mail: Mail, to: Collection[str], *, ttl: float | None = None) -> int:
        """The message's id, which for a repeated key is the first one's."""
        with self._database.transaction() as connection:
            return self.post(connection, mail, to, ttl=ttl)

    def post(
        self, connection: sa.Connection, mail: Mail, to: Collection[str], ttl: float | None = None
    ) -> int:
        """Send, as part of a larger change."""
        mail, recipients = _checked(mail, to), dict.fromkeys(map(address, to))
        about = sa.select(convoys.c.locality).filter_by(id=mail.convoy)
        if mail.convoy is not None and not connection.execute(about).first():
            raise no_convoy(mail.convoy)
        now = self._database.now
        new = self._database.insert_once(messages).values(
            **structs.asdict(mail),
            locality=self.workspace.locality,
            sent=now,
            expires=now + ttl if ttl else None,
        )
        if id_ := connection.scalar(new.returning(messages.c.id)):
            copies = [{"message": id_, "recipient": it, "status": "pending"} for it in recipients]
            connection.execute(deliveries.insert(), copies)
            return int(id_)
        first = sa.select(messages.c.id).filter_by(sender=mail.sender, key=mail.key)
        return int(connection.execute(first).scalar_one())

    def inbox(self, agent: str, states: Collection[State] = OPEN) -> list[Delivery]:
        return self.listed(
            deliveries.c.recipient == address(agent), deliveries.c.status.in_(states)
        )

    def dead_letters(self) -> list[Delivery]:
        return self.listed(deliveries.c.status == "dead_lettered")

    def about(self, convoy: int) -> list[Delivery]:
        return self.listed(messages.c.convoy == convoy)

    def read(self, id_: int) -> Delivery:
        for found in self.listed(deliveries.c.id == id_):
            return found
        raise no_delivery(id_)

    def unsettled(self) -> list[Delivery]:
        """Everyone's that is still to be dealt with."""
        return self.listed(deliveries.c.status.in_([*OPEN, "dead_lettered"]))

    def listed(self, *conditions: Condition) -> list[Delivery]:
        """Oldest first."""
        with self._settled() as connection:
            return _read(connection, *conditions)

    def claim(
        self, agent: str, *only: Condition, limit: int = BATCH, lease: float = LEASE
    ) -> list[Delivery]:
        """The oldest that wait. Nobody else is given them until the lease lapses."""
        theirs = (deliveries.c.recipient == address(agent), deliveries.c.status == "pending")
        oldest = _unlocked(*theirs, *only).order_by(deliveries.c.id).limit(limit)
        held = {"status": "claimed", "token": str(uuid4()), "lease": self._database.now + lease}
        with self._settled() as connection:
            chosen = deliveries.c.id.in_(connection.scalars(oldest).all())
            connection.execute(deliveries.update().where(chosen).values(held))
            return _read(connection, chosen)

    def renew(self, id_: int, agent: str, token: str, lease: float = LEASE) -> None:
        self._as_claimer(id_, agent, token, lease=self._database.now + lease)

    def ack(self, id_: int, agent: str, token: str) -> State:
        """It is dealt with. Saying so twice is harmless."""
        return self._as_claimer(id_, agent, token, "acked", status="acked")

    def nack(self, id_: int, agent: str, token: str, reason: str = "") -> State:
        """It goes back to wait, or the third time to the dead letters."""
        return self._as_claimer(id_, agent, token, **_failed(_reason(reason)))

    def bury(self, id_: int, reason: str) -> None:
        """For one that another try could not help."""
        self._move([id_], OPEN, status="dead_lettered", reason=_reason(reason), token=None)

    def mark_seen(self, ids: Collection[int]) -> None:
        self._move(ids, ["pending"], status="seen")

    def dismiss(self, id_: int) -> None:
        """The user is done with it, and needs no claim to say so."""
        if not self._move([id_], ["pending", "seen", "expired", "dead_lettered"], status="acked"):
            raise self._refusal(id_)

    def requeue(self, id_: int) -> None:
        if not self._move([id_], ["dead_lettered"], status="pending", failures=0, reason=""):
            raise self._refusal(id_)

    def _move(self, ids: Collection[int], states: Collection[str], **values: object) -> bool:
        chosen = (deliveries.c.id.in_(ids), deliveries.c.status.in_(states))
        with self._settled() as connection:
            update = deliveries.update().where(*chosen).values(values)
            return bool(connection.execute(update).rowcount)

    def _as_claimer(
        self, id_: int, agent: str, token: str, /, *also: State, **values: object
    ) -> State:
        update = deliveries.update().filter_by(
            id=id_, recipient=address(agent), token=printable(token)
        )
        update = update.where(deliveries.c.status.in_(["claimed", *also])).values(values)
        with self._settled() as connection:
            status: State | None = connection.scalar(update.returning(deliveries.c.status))
        if not status:
            hint = tr("Only its recipient can do that, with the token of a claim that still holds.")
            raise self._refusal(id_, hint)
        return status

    def _refusal(self, id_: int, hint: str = "") -> UserError:
        words = tr("Delivery {id} is {status}.", id=id_, status=self.read(id_).standing)
        return UserError(words, hint=hint or tr("See `lifeos-tui mailbox inbox`."))

    @contextmanager
    def _settled(self) -> Iterator[sa.Connection]:
        """In SQLite these writes also take the lock, so that what is then read stays true."""
        now, status = self._database.now, deliveries.c.status
        lapsed = _unlocked(status == "claimed", deliveries.c.lease < now)
        expired = _unlocked(status == "pending", messages.c.expires < now)
        changes = ((lapsed, _failed(tr("Its claim lapsed."))), (expired, {"status": "expired"}))
        with self._database.transaction() as connection:
            for which, values in changes:
                update = deliveries.update().where(deliveries.c.id.in_(which.correlate(None)))
                connection.execute(update.values(values))
            yield connection


def no_delivery(id_: int) -> UsageError:
    return NotFoundError(
        tr("There is no delivery {id}.", id=id_), hint=tr("See `lifeos-tui mailbox inbox`.")
    )


def _unlocked(*conditions: Condition) -> sa.Select[int]:
    """In Postgres, those that another claimer has in hand are passed over, and not waited for."""
    chosen = sa.select(deliveries.c.id).join(messages).where(*conditions)
    return chosen.with_for_update(of=deliveries, skip_locked=True)


def _read(connection: sa.Connection, *conditions: Condition) -> list[Delivery]:
    chosen = sa.select(*_COLUMNS).join_from(deliveries, messages).where(*conditions)
    return [
        Delivery(**row._asdict()) for row in connection.execute(chosen.order_by(deliveries.c.id))
    ]


def _failed(reason: str) -> dict[str, Any]:
    failures = deliveries.c.failures + 1
    status = sa.case((failures >= MAX_FAILURES, "dead_lettered"), else_="pending")
    return {"status": status, "failures": failures, "reason": reason, "token": None}


def _reason(text: str) -> str:
    return one_line(redact(text[:RESULT_CHARS]), ERROR_CHARS)


def _checked(mail: Mail, to: Collection[str]) -> Mail:
    if not 0 < len(to) <= MAX_RECIPIENTS or len(mail.body) + len(mail.subject) > BODY_CHARS:
        raise UsageError(
            tr(
                "A message has 1 to {n} recipients, and at most {chars:,} characters.",
                n=MAX_RECIPIENTS,
                chars=BODY_CHARS,
            ),
            hint=tr("Send the part that matters."),
        )
    if mail.key is not None:
        check_key(mail.key)
    if content := mail.content:
        # Value by value, because a mask could swallow a closing quote.
        body = msgspec.json.encode(_masked(msgspec.to_builtins(content))).decode()
    elif not (body := redact(mail.body)).strip():
        raise UsageError(tr("The message is empty."), hint=tr("Give it a body."))
    subject = one_line(redact(mail.subject), LABEL_CHARS)
    return structs.replace(mail, sender=address(mail.sender), subject=subject, body=body)


def _masked(value: object) -> object:
    if isinstance(value, dict):
        return {key: _masked(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_masked, value))
    return redact(value) if isinstance(value, str) else value
