"""How each channel stands. It only reads, and imports no service's library."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from engine.integrations.channels.records import Records, State
from engine.integrations.channels.services import SERVICES, Service
from engine.runs.transcript import Message
from engine.workspace.errors import UserError
from engine.workspace.settings import load_settings
from engine.workspace.text import series, tr
from engine.workspace.workspace import Workspace

Condition = State | Literal["off", "incomplete"]


@dataclass(frozen=True, slots=True)
class ChannelOverview:
    name: str
    title: str
    state: Condition
    problem: str
    allow: list[str]
    pending: int = 0
    last_heard: datetime | None = None
    stranger: str | None = None
    undelivered: str | None = None
    conversations: tuple[str, ...] = ()


def overviews(workspace: Workspace) -> list[ChannelOverview]:
    workspace = replace(workspace, settings=load_settings())
    return [_overview(workspace, service) for service in SERVICES]


def _overview(workspace: Workspace, service: Service) -> ChannelOverview:
    records, allow = Records(workspace.state, service), service.allowed(workspace.settings)
    try:
        service.check(workspace.settings)
        standing = records.standing()
    except UserError as error:
        is_wanted = service.settings_in(workspace.settings)
        problem = f"{error} {error.hint}"
        return ChannelOverview(
            service.name, service.title, "incomplete" if is_wanted else "off", problem, allow
        )
    # A process that was killed had no time to say so.
    is_current = records.is_running or standing.state == "failed"
    return ChannelOverview(
        service.name,
        service.title,
        standing.state if is_current else "stopped",
        standing.problem if is_current else "",
        allow,
        records.count_pending(),
        workspace.moment(standing.last_heard) if standing.last_heard else None,
        standing.stranger if standing.stranger not in ("", *allow) else None,
        standing.undelivered or None,
        tuple(filter(None, (chat.conversation for chat in standing.chats.values()))),
    )


def described(it: ChannelOverview) -> Iterator[Message]:
    if it.problem:
        yield Message("", it.problem, "aside" if it.state == "off" else "error")
    if it.state in ("off", "incomplete"):
        return
    if it.state in ("stopped", "failed"):
        yield Message("", tr("Start it with `lifeos-tui channels run`."), "aside")
    if not it.allow:
        yield Message("", tr("The allow-list is empty, so nobody is heard."), "warning")
    if it.stranger:
        yield Message("", tr("{id} wrote, and is not on the allow-list.", id=it.stranger), "aside")
    if it.undelivered:
        yield Message("", tr("A reply was refused: {reason}", reason=it.undelivered), "warning")
    facts = {
        tr("Hears"): series(it.allow),
        tr("Last heard"): it.last_heard and f"{it.last_heard:%Y-%m-%d %H:%M}",
        tr("Not yet answered"): it.pending,
        tr("Conversation"): series(it.conversations),
    }
    lines = [
        tr("{label}: {value}", label=key, value=value) for key, value in facts.items() if value
    ]
    if lines:
        yield Message("", "\n".join(lines), "verbatim")
