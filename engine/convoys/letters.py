"""Putting a persona's mail into its prompt."""

from collections.abc import Collection, Sequence

from engine.convoys.agents.quotations import Quotations
from engine.convoys.agents.room import SPEECH
from engine.convoys.agents.task import STEP
from engine.convoys.change import Condition
from engine.convoys.database import deliveries, messages
from engine.convoys.kinds import Letter, PromptTask, Room
from engine.convoys.mail import FREE_FORMS, Delivery
from engine.convoys.mailbox import BATCH, Mailbox
from engine.runs.requests import of_type
from engine.runs.state import Run
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace


def in_locality(workspace: Workspace) -> list[Condition]:
    return [messages.c.locality.in_(["", workspace.locality])] if workspace.locality else []


def letters_for(mailbox: Mailbox, agents: Collection[str], *only: Condition) -> tuple[Letter, ...]:
    """The oldest that wait for each. Typed mail is left for their teams."""
    if not agents:
        return ()
    waiting = mailbox.listed(
        deliveries.c.recipient.in_(agents),
        deliveries.c.status == "pending",
        messages.c.form.in_(FREE_FORMS),
        *in_locality(mailbox.workspace),
        *only,
    )
    oldest = [
        it for agent in agents for it in [it for it in waiting if it.recipient == agent][:BATCH]
    ]
    return tuple(
        Letter(it.id, it.recipient, as_read(it), it.origins) for it in sendable(mailbox, oldest)
    )


def sendable(mailbox: Mailbox, mail: Sequence[Delivery]) -> list[Delivery]:
    """What quotes a private note becomes a dead letter, where the user can see why."""
    quotations = Quotations(mailbox.workspace, (each.prose for each in mail))
    hides = mailbox.workspace.privacy.hides_work
    private = [each for each in mail if quotations.is_in(each.prose) or hides(*each.origins)]
    for each in private:
        mailbox.bury(each.id, tr("It quotes a private note, so no model was given it."))
    return [each for each in mail if each not in private]


def as_read(mail: Delivery) -> str:
    return f"From {mail.sender} ({mail.type}): {mail.text}"


def mark_read(mailbox: Mailbox, run: Run) -> None:
    """Only once its reader has answered. Otherwise it is in the next prompt too."""
    done = {step.id for step in run.steps.values() if step.status == "done"}
    readers: list[PromptTask | Room] = [it for _, it in of_type(PromptTask, [run])]
    readers += [it for _, it in of_type(Room, [run])]
    letters = (letter for request in readers for letter in request.letters)
    if read := [it.delivery for it in letters if done & {STEP, SPEECH + it.to}]:
        mailbox.mark_seen(read)
