"""Bringing every source up to date. One that fails keeps what it had, and says why."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

from msgspec.structs import replace

from engine.memory.agenda.store import FETCHED, AgendaSource, Fetched, FetchError, sources
from engine.upkeep.agenda.calendars import fetch_calendar
from engine.workspace.errors import EXPLAINED, explain
from engine.workspace.installation import require_extra
from engine.workspace.settings import MailSettings
from engine.workspace.workspace import Workspace

REFUSALS_KEPT = 7  # days


def fetch_all(workspace: Workspace) -> None:
    with ThreadPoolExecutor() as pool:
        # The context holds the language in which a failure is worded.
        for each in [
            pool.submit(copy_context().run, _refresh, workspace, it) for it in sources(workspace)
        ]:
            each.result()


def _refresh(workspace: Workspace, source: AgendaSource) -> None:
    before = FETCHED.read(workspace.state, source.id)
    if time.time() < before.not_before:
        return
    try:
        after = replace(_fetch(workspace, source, before), at=time.time())
    except EXPLAINED as error:
        after = replace(before, failure=" ".join(explain(error)))
        if isinstance(error, FetchError):
            today = workspace.today()
            days = {day for day in before.refused_on if (today - day).days < REFUSALS_KEPT}
            days |= {today} if error.refused else set()
            after = replace(after, not_before=time.time() + error.wait, refused_on=(*sorted(days),))
    FETCHED.write(workspace.state, after, source.id)


def _fetch(workspace: Workspace, source: AgendaSource, before: Fetched) -> Fetched:
    require_extra("watch")
    if isinstance(source.settings, MailSettings):
        from engine.upkeep.agenda.mail import fetch_mail  # it needs the extra

        return fetch_mail(source, source.settings, before, workspace.today())
    return fetch_calendar(source, source.settings.file, workspace.today())
