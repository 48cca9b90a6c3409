"""Personas, teams and mail in words, for the console and the command line alike."""

from collections.abc import Iterator

import msgspec

from engine.convoys import wording
from engine.convoys.agents.personas import Persona, memories
from engine.convoys.mail import Delivery
from engine.convoys.store import Convoys
from engine.convoys.team_notes import TeamNotes
from engine.convoys.teams import Member, Team
from engine.runs.transcript import Message
from engine.workspace.text import series, term, tr
from engine.workspace.workspace import Workspace

STEPS_SHOWN = 50


def model_of(workspace: Workspace, persona: Persona) -> str:
    return series(persona.models) or workspace.model or tr("no model")


def of_persona(workspace: Workspace, persona: Persona) -> Iterator[Message]:
    facts = (model_of(workspace, persona), series(persona.tools), persona.soul.path)
    yield Message("", _dotted(*facts), "aside")
    if persona.soul.problem:
        yield Message("", persona.soul.problem, "error")
    yield Message(persona.name, persona.soul.body, markdown=True)
    for note in memories(workspace, persona):
        yield Message(tr("What it remembers"), note.body, markdown=True)


def of_member(member: Member) -> str:
    doing = tr("on {task}", task=member.task) if member.task else term(member.status)
    return _dotted(f"@{member.agent}", term(member.role), doing)


def of_team(store: Convoys, team: Team) -> Iterator[Message]:
    yield Message("", "\n".join(map(of_member, team.members)), "verbatim")
    if team.convoy:
        convoy = store.read(team.convoy)
        steps = (
            f"{wording.MARKS[convoy.status_of(it)]} "
            + _dotted(it.id, it.label, it.agent and f"@{it.agent}")
            for it in list(convoy.tasks.values())[:STEPS_SHOWN]
        )
        heading = _dotted(tr("Convoy {id}", id=convoy.id), wording.standing(convoy))
        yield Message(heading, "\n".join(steps), "verbatim")
    for note in TeamNotes(store.workspace, team).listed():
        yield Message(note.path, note.body, markdown=True)


def route_of(mail: Delivery) -> str:
    return f"{mail.sender} > {mail.recipient}"


def of_mail(workspace: Workspace, mail: Delivery) -> Iterator[Message]:
    about = tr("Convoy {id}", id=mail.convoy) if mail.convoy else ""
    when = f"{workspace.moment(mail.sent):%Y-%m-%d %H:%M}"
    yield Message("", _dotted(route_of(mail), mail.type, mail.form, about, when), "aside")
    if mail.reason:
        yield Message("", mail.reason, "warning")
    try:
        yield Message(mail.subject, msgspec.json.format(mail.body), "verbatim")
    except (msgspec.DecodeError, RecursionError):
        yield Message(mail.subject, mail.body, "verbatim", markdown=mail.origin == "model")


def _dotted(*facts: str) -> str:
    return " · ".join(filter(None, facts))
