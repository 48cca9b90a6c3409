"""One sync with Notion. What must come down goes first, so that no other failure can delay it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from notion_client.helpers import get_url

from engine.upkeep.sync.backend import SyncTally
from engine.upkeep.sync.notion.api import NotionRefusedError, connected
from engine.upkeep.sync.notion.captures import Captures
from engine.upkeep.sync.notion.copies import MIRRORED, digest, status_lines
from engine.upkeep.sync.notion.link import LINK, PROGRESS, NotionProgress, progressing, token
from engine.upkeep.sync.notion.mirror import Mirror
from engine.upkeep.sync.notion.outlet import Outlet
from engine.workspace.errors import UserError
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace

MAX_REFUSALS = 5  # by then it is not the notes that are at fault


def exchange(workspace: Workspace, tally: SyncTally) -> None:
    # Or working in one locality would take down the notes of every other.
    workspace = workspace.within("")
    places = LINK.read(workspace.state).places
    with connected(token()) as api, progressing(workspace) as progress:
        outlet = Outlet(workspace, api, progress.stopped)
        try:
            _Exchange(outlet, progress, tally).run(places)
        finally:
            progress.stopped = outlet.stopped


@dataclass
class _Exchange:
    outlet: Outlet
    progress: NotionProgress
    tally: SyncTally
    refusals: list[UserError] = field(default_factory=list)

    def run(self, places: dict[str, str]) -> None:
        mirrors = []
        for part in filter(places.__contains__, MIRRORED):
            with self._apart(part):
                placed = self.progress.placed.setdefault(places[part], {})
                mirrors.append(mirror := Mirror(self.outlet, part, places[part], placed))
                self._take_down(mirror)
        if "status" in places:
            with self._apart("status"):
                self._show_status(places["status"])
        if "inbox" in places:
            with self._apart("inbox"):
                self._pull(Captures(self.outlet, places["inbox"]))
        for mirror in mirrors:
            for key, note in mirror.public().items():
                if len(self.refusals) < MAX_REFUSALS:
                    with self._apart(note.path):
                        self.tally.sent += self._counted(note.path, mirror.send(key, note))
        for path in (path for mirror in mirrors for path in mirror.rescued):
            self.tally.received += 1
            self.tally.notices.append(tr("What was typed in a row is kept in {path}", path=path))
        if self.refusals:
            raise self.refusals[0]

    def _take_down(self, mirror: Mirror) -> None:
        self.progress.known |= mirror.notes.keys()
        PROGRESS.write(self.outlet.workspace.state, self.progress)  # before any of them has a row
        for key, page in mirror.unwanted(self.progress.known):
            with self._apart(get_url(page)):
                if not mirror.take_down(key, page):
                    self.tally.notices.append(
                        tr(
                            "{row} is blanked but not trashed: Notion does not give out all that "
                            "was added to it. Copy what you need, then delete the row.",
                            row=get_url(page),
                        )
                    )
                self.tally.sent += 1

    def _show_status(self, page: str) -> None:
        """Each line passes the gate alone, so one that is held leaves the rest up to date."""
        outlet, progress, lines = self.outlet, self.progress, []
        for line, note in status_lines(outlet.workspace):
            if note and (not note.text or outlet.workspace.privacy.hides(note)):
                continue
            if (cleared := outlet.clear(line, note)).text is None:
                self._counted(note.path if note else "status", cleared.reason)
            else:
                lines.append(cleared.text)
        text = "\n".join(lines)
        if progress.status != digest(page + text):
            progress.status = ""
            PROGRESS.write(outlet.workspace.state, progress)
            outlet.empty(page, f"notion:{page}")
            outlet.fill(page, f"notion:{page}", text)
            progress.status = digest(page + text)
            self.tally.sent += 1

    def _pull(self, captures: Captures) -> None:
        began, refused = self.outlet.workspace.now().timestamp(), len(self.refusals)
        for row in captures.rows(self.progress.pulled):
            with self._apart(url := get_url(row["id"])):
                is_filed, reason = captures.take(row)
                self.tally.received += is_filed
                if reason:
                    self._counted(url, reason)
        if len(self.refusals) == refused:
            self.progress.pulled = began

    def _counted(self, what: str, outcome: bool | str) -> bool:
        if isinstance(outcome, bool):
            return outcome
        notice = tr("{what} is not synced: {reason}", what=what, reason=outcome)
        if notice not in self.tally.notices:
            self.tally.notices.append(notice)
        return False

    @contextmanager
    def _apart(self, what: str) -> Iterator[None]:
        """One note or database that Notion refuses fails the sync, and holds up no other."""
        try:
            yield
        except NotionRefusedError as error:
            said = tr("{label}: {value}", label=what, value=error)
            self.refusals.append(UserError(said, hint=error.hint))
