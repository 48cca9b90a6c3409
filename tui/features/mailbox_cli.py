"""`mailbox` and its verbs."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, get_args

import click

from engine.convoys.agents.personas import USER, names_in
from engine.convoys.change import MAX_ID
from engine.convoys.mail import OPEN, Delivery, Form, Mail, State, Type
from engine.convoys.mailbox import BATCH, LEASE, MAX_BATCH, MAX_SECONDS, Mailbox
from engine.convoys.store import Convoys
from engine.status.views.teams import of_mail, route_of
from tui import output
from tui.options import Options, json_option

ID = click.IntRange(1, MAX_ID)
SECONDS = click.IntRange(1, MAX_SECONDS)

group = click.Group("mailbox")

delivery_argument = click.argument("id_", metavar="DELIVERY", type=ID)
agent_option = click.option("--agent", required=True, metavar="NAME", help="Its recipient.")
token_option = click.option("--claim-token", required=True, help="What `claim` gave.")


def with_mailbox(verb: Callable[..., None]) -> Callable[..., None]:
    @click.pass_obj
    @wraps(verb)
    def command(options: Options, /, **given: Any) -> None:
        with Convoys(options.workspace()) as store:
            verb(Mailbox(store.database, store.workspace), **given)

    return command


@group.command()
@click.option("--to", required=True, multiple=True, metavar="NAMES", help="With commas between.")
@click.option("--body", required=True, help="Text, or for a typed message JSON.")
@click.option("--from", "sender", default=USER, metavar="NAME", help="The sender, if not you.")
@click.option("--subject", default="", help="One line.")
@click.option("--type", type=click.Choice(get_args(Type)), default="message", help="Its purpose.")
@click.option("--msg-type", "form", type=click.Choice(get_args(Form)), help="Its body's shape.")
@click.option("--convoy", type=ID, metavar="ID", help="The convoy that it is about.")
@click.option("--key", metavar="KEY", help="Act only once, however often this is sent.")
@click.option("--ttl", type=SECONDS, metavar="SECONDS", help="Let it expire unclaimed after this.")
@json_option
@with_mailbox
def send(
    mailbox: Mailbox,
    to: tuple[str, ...],
    form: str | None,
    ttl: int | None,
    json: bool,
    **mail: Any,
) -> None:
    """Send a message, and print its id."""
    id_ = mailbox.send(Mail(form=form or "", **mail), names_in(*to), ttl=ttl)
    if json:
        output.as_json({"id": id_})
    else:
        output.data(str(id_))


@group.command()
@click.argument("agent", default=USER)
@click.option("--all", "everything", is_flag=True, help="Include what has been dealt with.")
@json_option
@with_mailbox
def inbox(mailbox: Mailbox, agent: str, everything: bool, json: bool) -> None:
    """List an agent's mail, or yours, oldest first."""
    _list(mailbox.inbox(agent, get_args(State) if everything else OPEN), json=json)


@group.command()
@delivery_argument
@json_option
@with_mailbox
def show(mailbox: Mailbox, id_: int, json: bool) -> None:
    """Print one message."""
    mail = mailbox.read(id_)
    if json:
        output.as_json(mail.as_json())
    else:
        output.data("\n".join(map(output.spoken, of_mail(mailbox.workspace, mail))))


@group.command()
@click.argument("agent")
@click.option(
    "--limit", type=click.IntRange(1, MAX_BATCH), default=BATCH, help="At most this many."
)
@click.option("--lease", type=SECONDS, default=LEASE, metavar="SECONDS", help="How long it holds.")
@json_option
@with_mailbox
def claim(mailbox: Mailbox, agent: str, limit: int, lease: int, json: bool) -> None:
    """Take an agent's oldest mail, which nobody else is then given."""
    claimed = mailbox.claim(agent, limit=limit, lease=lease)
    if json:
        output.as_json([each.as_json(claimed=True) for each in claimed])
    else:
        output.columns((each.id, each.token, each.sender, each.label) for each in claimed)


@group.command()
@delivery_argument
@agent_option
@token_option
@with_mailbox
def ack(mailbox: Mailbox, id_: int, agent: str, claim_token: str) -> None:
    """Say that a claimed message has been dealt with."""
    output.data(mailbox.ack(id_, agent, claim_token))


@group.command()
@delivery_argument
@agent_option
@token_option
@click.option("--reason", default="", help="What went wrong.")
@with_mailbox
def nack(mailbox: Mailbox, id_: int, agent: str, claim_token: str, reason: str) -> None:
    """Give a claimed message back. The third time, it becomes a dead letter."""
    output.data(mailbox.nack(id_, agent, claim_token, reason))


@group.command()
@delivery_argument
@with_mailbox
def dismiss(mailbox: Mailbox, id_: int) -> None:
    """Mark a message as dealt with, without claiming it."""
    mailbox.dismiss(id_)


@group.command()
@json_option
@with_mailbox
def dead(mailbox: Mailbox, json: bool) -> None:
    """List the dead letters."""
    _list(mailbox.dead_letters(), json=json)


@group.command()
@delivery_argument
@with_mailbox
def requeue(mailbox: Mailbox, id_: int) -> None:
    """Deliver a dead letter again."""
    mailbox.requeue(id_)


def _list(mail: Sequence[Delivery], *, json: bool) -> None:
    if json:
        output.as_json([each.as_json() for each in mail])
    else:
        output.columns(
            (it.id, it.standing, route_of(it), f"{it.label}  {it.reason}") for it in mail
        )
