"""The room: who is in it, who is to answer, and what has been said there."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from unicodedata import normalize

from msgspec import Struct

from engine.cabinet.runner import Runner
from engine.convoys.agents.personas import persona_named, personas
from engine.convoys.agents.room import SPEECH
from engine.convoys.kinds import Room, RoomLine
from engine.convoys.letters import letters_for, mark_read
from engine.convoys.mailbox import Mailbox
from engine.convoys.ready_plans import start_debate
from engine.convoys.store import Convoys
from engine.rules.approvals.drafts import new_note
from engine.rules.approvals.edits import make_all
from engine.runs.state import Run, Step
from engine.runs.store import RunStore
from engine.runs.turns import sources_of
from engine.workspace.errors import UsageError, UserError
from engine.workspace.state_file import StateFile
from engine.workspace.text import later, paragraphs, series, tr
from engine.workspace.workspace import Workspace
from vault.fields import as_word
from vault.markdown import callout, literal

FORMAT = 1
STICKY_SECONDS = 600
STICKY_CHARS = 400
REMEMBERED = 12  # turns that a persona is shown

_MENTION = re.compile(r"(?<![A-Za-z0-9_.])@([^\W_][\w-]*)")
_COMMAND = re.compile(r"(?s)\s*/([a-z]+)(?:\s+(.*))?")


class _Seating(Struct):
    format: int = FORMAT
    absent: list[str] = []  # so that a new persona is in the room
    pinned: str = ""
    turns: list[str] = []  # runs, oldest first


_SEATING = StateFile("room.json", _Seating, FORMAT, hint=later("Move it out of the way."))


@dataclass(frozen=True, slots=True)
class Debating:
    convoy: int


def say(store: Convoys, runner: Runner, text: str) -> Run | Debating | str:
    """A message begins a turn, and /debate a convoy. Any other command is answered in words."""
    seats, found = Seats(store.workspace), _COMMAND.fullmatch(text)
    command, rest = (found[1], (found[2] or "").strip()) if found else ("", text)
    mailbox = Mailbox(store.database, store.workspace)
    for run in seats.turns()[-REMEMBERED:]:  # one may have ended with nobody watching
        mark_read(mailbox, run)
    if command == "debate":
        return Debating(start_debate(store, rest, seats.seated))
    if command not in ("", "all"):
        return seats.obey(command, rest)
    seats.began(run := runner.start(seats.request(rest, mailbox, everyone=bool(command))))
    return run


class Seats:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._runs = workspace, RunStore(workspace.state)
        self._folder = workspace.state

    @property
    def seated(self) -> list[str]:
        absent, hides = self._read().absent, self._workspace.privacy.hides
        everyone = personas(self._workspace).values()
        return [it.id for it in everyone if it.id not in absent and not hides(it.soul)]

    @property
    def standing(self) -> str:
        pinned = self._read().pinned
        names = (
            tr("{name} (pinned)", name=f"@{it}") if it == pinned else f"@{it}" for it in self.seated
        )
        return tr("In the room: {names}.", names=series(names) or tr("nobody"))

    def turns(self) -> list[Run]:
        return sorted(self._runs.read(self._read().turns), key=lambda run: run.id)

    def said(self) -> list[RoomLine]:
        return [each for run in self.turns() for each in _heard(run)]

    def request(self, text: str, mailbox: Mailbox, *, everyone: bool = False) -> Room:
        if not (seated := self.seated):
            raise UserError(
                tr("Nobody is in the room."),
                hint=tr("Make a persona with /personas, or with `lifeos-tui personas add`."),
            )
        turns = list(filter(self._may_be_heard, self.turns()))[-REMEMBERED:]
        speakers = seated if everyone or len(seated) == 1 else []
        speakers = self._named(text, seated) or speakers or self._implied(text, seated, turns)
        return Room(
            text=text,
            seated=tuple(seated),
            speakers=tuple(speakers),
            history=tuple(said for run in turns for said in _heard(run)),
            letters=letters_for(mailbox, speakers or seated),
        )

    def began(self, run: Run) -> None:
        with self._changing() as seating:
            seating.turns.append(run.id)

    def obey(self, command: str, name: str = "") -> str:
        """What came of it, in words."""
        with self._changing() as seating:
            id_ = persona_named(self._workspace, name).id if command in ("add", "pin") else ""
            match command:
                case "add" | "pin":
                    seating.absent = [each for each in seating.absent if each != id_]
                    seating.pinned = id_ if command == "pin" else seating.pinned
                case "remove":
                    seating.absent += self._named(f"@{as_word(name)}", self.seated)
                case "unpin":
                    seating.pinned = ""
                case "end":
                    told, seating.turns, seating.pinned = self._filed(), [], ""
                    return told
                case "help":
                    return paragraphs(self.standing, manual())
                case _:
                    raise UsageError(
                        tr("There is no command /{name}.", name=command), hint=manual()
                    )
        return self.standing

    def _named(self, text: str, seated: list[str]) -> list[str]:
        """In roster order. A slip in the name that opens a message is refused, and not guessed."""
        text, named = normalize("NFKC", text).strip(), set[str]()
        for mention in _MENTION.finditer(text):
            word = as_word(mention[1])
            # Chinese and Japanese run on from a name with no space.
            fits = (it for it in (*seated, "all") if word.startswith(it))
            fits = (it for it in fits if it == word or not word[len(it)].isascii())
            if found := max(fits, key=len, default=""):
                named.add(found)
            elif not mention.start():
                raise UsageError(tr("@{name} is not in the room.", name=word), hint=self.standing)
        return [it for it in seated if named & {it, "all"}]

    def _implied(self, text: str, seated: list[str], turns: list[Run]) -> list[str]:
        if (pinned := self._read().pinned) in seated:
            return [pinned]
        for run in turns[-1:]:
            if time.time() - run.start.at <= STICKY_SECONDS and len(text) <= STICKY_CHARS:
                with suppress(UsageError):  # whoever it named has left
                    named = self._named(run.request.words, seated)
                    return named if len(named) == 1 else []
        return []

    def _may_be_heard(self, run: Run) -> bool:
        here, hides = self._workspace.locality, self._workspace.privacy.hides_file
        is_elsewhere = here and run.start.locality not in ("", here)
        return not (is_elsewhere or any(map(hides, sources_of(run))))

    def _filed(self) -> str:
        if not (turns := [run for run in self.turns() if _speeches(run)]):
            return tr("Nothing has been said in the room.")
        parts = []
        for run in turns:
            parts.append(callout("question", tr("you"), literal(run.request.words)))
            parts += (f"**{literal(step.name)}**\n\n{step.text}" for step in _speeches(run))
        title = tr("Room: {topic}", topic=turns[0].title)
        sources = {path for run in turns for path in sources_of(run)}
        locality = next(filter(None, (run.start.locality for run in turns)), "")
        note = new_note(
            self._workspace.within(locality), title, paragraphs(*parts), quoting=sources
        )
        return tr("Saved as {path}", path=make_all(self._workspace, [note], label=title)[0])

    def _read(self) -> _Seating:
        return _SEATING.read(self._folder)

    @contextmanager
    def _changing(self) -> Iterator[_Seating]:
        with _SEATING.locked(self._folder):
            yield (seating := self._read())
            _SEATING.write(self._folder, seating)


def _speeches(run: Run) -> list[Step]:
    return [it for it in run.steps.values() if it.id.startswith(SPEECH) and it.status == "done"]


def _heard(run: Run) -> list[RoomLine]:
    said = (RoomLine(step.id.removeprefix(SPEECH), step.text, run.id) for step in _speeches(run))
    return [RoomLine("", run.request.words), *said]


def manual() -> str:
    return tr(
        "@name picks who answers, and @all asks everyone. The room's commands: /all TEXT, "
        "/add NAME, /remove NAME, /pin NAME, /unpin, /debate QUESTION, /end."
    )
