"""The chat's tools for changing the vault. Each only proposes, and is checked as it does."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from msgspec import Struct

from engine.agents.providers.tools import Tool
from engine.cabinet.deliberation.vault_tools import TODAY, Used, VaultTools
from engine.memory.continuity.turns import shareable
from engine.memory.facts.cards.cues import change_in
from engine.memory.facts.cards.edits import CorrectCard
from engine.rules.approvals.approval import Approval
from engine.rules.approvals.drafts import new_note, new_task, redact
from engine.rules.approvals.edits import AddTask, AddThread, CreateNote
from engine.rules.approvals.filing import AddLines, ChangeTask, EditText, MoveAndRelink
from engine.rules.approvals.queue import Approvals, id_for
from engine.runs.requests import Ask
from engine.workspace import threads
from engine.workspace.errors import EXPLAINED, UserError
from engine.workspace.guards.entries import withheld_lines
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import later, one_line, printable, tr
from vault.cards import in_force
from vault.daily_notes import daily_notes
from vault.fields import caseless
from vault.guest_note import GUEST_MARK
from vault.markdown import contained
from vault.marker import MARKER
from vault.notes import Note, parse_note
from vault.own_folder import META
from vault.projects import Project
from vault.threads.markers import Marked
from vault.tree import is_note

RECENT_TURNS = 3

# What decides what is private, or is taken as an instruction.
_RULES = (MARKER, GUEST_MARK, *(f"{META}/{it}/" for it in ("provenance", "jobs", "skills")))
_BAD_NAME = re.compile(r'(?:^|/)[./ ]|[\\:*?"<>|#^\[\]\n]|[^/]{200}')


class _Thread(Struct):
    text: str


class _Task(Struct):
    title: str
    due: str = ""
    path: str = ""


class _Note(Struct):
    title: str
    body: str
    folder: str = ""


class _Edit(Struct):
    path: str
    old: str
    new: str


class _Append(Struct):
    path: str
    text: str


class _Move(Struct):
    path: str
    to: str


class _Tick(Struct):
    path: str
    task: str
    line: int = 0


class _Reschedule(Struct):
    path: str
    task: str
    due: str
    line: int = 0


class _Correction(Struct):
    path: str
    fact: str


class Proposals:
    def __init__(self, tools: VaultTools, project: Project | None) -> None:
        self._tools, self._project, self._workspace = tools, project, tools.workspace
        self._queue = Approvals(tools.workspace)

    def additions(self) -> list[Tool]:
        task = (
            "Propose a task. `due` is YYYY-MM-DD, or empty. `path` is the note that should hold "
            "it, or empty."
        )
        note = "Propose a new note, in Markdown. `folder` is one of theirs, or empty."
        thread = (
            "Propose a loose end to track, in one line. For a reminder, end it with "
            "`⏰ HH:MM 📅 YYYY-MM-DD`."
        )
        return [
            self._tools.tool("propose_thread", thread, _Thread, self._thread),
            self._tools.tool("propose_task", task, _Task, self._task),
            self._tools.tool("propose_note", note, _Note, self._note),
        ]

    def changes(self) -> list[Tool]:
        edit = "Propose replacing `old`, which must stand exactly once in the note, with `new`."
        append = f"Propose adding text at a note's end. The path `{TODAY}` is their daily note."
        move = "Propose renaming or moving a note to the path `to`. Links to it are repaired."
        tick = "Propose ticking the task with these words. `line` is 0, unless two are alike."
        moved = "Propose moving a task to the day `due`: YYYY-MM-DD, or none."
        card = "Propose that the card at `path` says `fact` instead, in their own words."
        return [
            self._tools.tool("propose_edit", edit, _Edit, self._edit),
            self._tools.tool("propose_append", append, _Append, self._append),
            self._tools.tool("propose_move", move, _Move, self._move),
            self._tools.tool("propose_tick", tick, _Tick, self._change_task),
            self._tools.tool("propose_reschedule", moved, _Reschedule, self._change_task),
            self._tools.tool("propose_correction", card, _Correction, self._correction),
        ]

    def correction_in(self, ask: Ask) -> Used | None:
        """Code sees a plain change of fact, whether or not the model would."""
        if ask.is_own and not ask.pasted and (edit := change_in(self._workspace, ask.text)):
            result, told, id_ = self._propose(later("Correct: {title}"), edit.text, edit)
            said = "Correcting their card to this has been proposed. It waits for their yes."
            return [Passage("already_proposed", said, result[0].source)], told, id_
        return None

    def outcomes(self, ask: Ask) -> Iterator[Passage]:
        """What became of those of the last turns."""
        for turn in shareable(self._workspace, ask.history[-RECENT_TURNS:]):
            for proposal in filter(None, map(self._queue.look_up, turn.proposals)):
                state: str = proposal.outcome or "waiting for their answer"
                try:
                    for edit in () if proposal.outcome else proposal.edits:
                        edit.diff(self._workspace)
                except EXPLAINED as error:
                    state = f"it can no longer be made, so propose it afresh. {error}"
                text = f"- {proposal.title}: {state}"
                yield Passage("your_earlier_proposals", text, origins=(turn.run,))

    def _thread(self, given: _Thread) -> Used:
        line = threads.checked(self._workspace, redact(given.text))
        edit = AddThread(self._workspace.layout.thread_list()[0], line)
        return self._propose(later("Add thread: {title}"), line, edit)

    def _task(self, given: _Task) -> Used:
        workspace, due = self._workspace, self._day(given.due)

        def line() -> str:
            return contained(threads.checked(workspace, redact(given.title)))

        edit: Approval
        if given.path.strip():
            edit = self._checkbox(given.path, line(), due)
        elif workspace.layout.writes_little:
            edit = AddThread(workspace.layout.thread_list()[0], Marked(line()).moved(due).text)
        else:
            edit = new_task(workspace, given.title, due=due, project=self._project)
        return self._propose(later("Add task: {title}"), given.title, edit)

    def _checkbox(self, written: str, line: str, due: date | None) -> Approval:
        if (template := self._daily_template(written)) is None:
            return AddTask(self._theirs(written).path, line, due)
        return AddLines(
            self._tools.path_typed(written), f"- [ ] {Marked(line).moved(due).text}", template
        )

    def _note(self, given: _Note) -> Used:
        body = contained(given.body, headings=True)
        edit = new_note(self._workspace, given.title, body, project=self._project)
        if folder := given.folder.strip("/ "):
            name = one_line(re.sub(r'[\\/:*?"<>|#^\[\]]', " ", redact(given.title)), 80)
            edit = CreateNote(self._destination(f"{folder}/{name}.md"), edit.text)
        return self._propose(later("Add note: {title}"), given.title, edit)

    def _edit(self, given: _Edit) -> Used:
        path = self._theirs(given.path).path
        old, new = (it.replace("\r\n", "\n") for it in (given.old, given.new))
        if old == new or redact(new) != new:
            return [Passage("error", "`new` must differ from `old`, and hold no secret.")], ""
        return self._propose(later("Edit {title}"), path, EditText(path, old, new))

    def _append(self, given: _Append) -> Used:
        if not (text := contained(redact(given.text), headings=True)):
            return [Passage("error", "There is nothing to add.")], ""
        template = self._daily_template(given.path)
        path = (
            self._theirs(given.path).path
            if template is None
            else self._tools.path_typed(given.path)
        )
        return self._propose(later("Add to {title}"), path, AddLines(path, text, template))

    def _daily_template(self, written: str) -> str | None:
        """None unless it names today's note, and that may be added to."""
        workspace, dailies = self._workspace, daily_notes(self._workspace.tree)
        if (path := self._tools.path_typed(written)) != dailies.path(workspace.today()):
            return None
        if workspace.tree.has(path):
            return "" if self._tools.public(path) else None
        opening = dailies.opening(workspace.now())
        return None if workspace.privacy.hides(parse_note(path, opening.encode())) else opening

    def _move(self, given: _Move) -> Used:
        path, tree = self._theirs(given.path).path, self._workspace.tree
        to = printable(given.to).strip().removeprefix("[[").removesuffix("]]").lstrip("/")
        if (
            not to
            or to.endswith("/")
            or (not is_note(to) and to in tree.folders(posixpath.dirname(to)))
        ):
            to = posixpath.join(to, posixpath.basename(path))
        elif "/" not in given.to:  # a new name, in the same place
            to = posixpath.join(posixpath.dirname(path), to)
        to = self._destination(to if is_note(to) else f"{to}.md")
        # Not its new path, whose number could give a private note away.
        return self._propose(later("Move {title}"), path, MoveAndRelink(path, to))

    def _destination(self, path: str) -> str:
        tree = self._workspace.tree
        if (
            _BAD_NAME.search(path)
            or tree.usual(path).startswith(_RULES)
            or tree.target(path) != tree.real(path)
        ):
            raise UserError(
                tr("{path} is no place for a note.", path=path), hint=tr("Choose another.")
            )
        if self._tools.public(path):
            raise UserError(tr("{path} is there already.", path=path), hint=tr("Choose another."))
        # To refuse it would give away that a private note has this path.
        paths = (path, *(f"{path[:-3]}-{number}.md" for number in range(2, 1000)))
        return next(it for it in map(tree.real, paths) if not tree.has(it))

    def _change_task(self, given: _Tick | _Reschedule) -> Used:
        note = self._theirs(given.path)
        hidden, lines = withheld_lines(note, self._workspace.privacy), note.text.split("\n")
        wanted = caseless(Marked(re.sub(r"^\s*[-*+] \[.\] ", "", given.task)).title)
        tasks = threads.open_in(self._workspace, note)
        tasks = [it for it in tasks if lines[it.lines.start] not in hidden]
        found = [it for it in tasks if wanted in caseless(redact(it.title))]
        found = [it for it in found if caseless(it.title) == wanted] or found
        found = [it for it in found if it.lines.start + 1 == given.line] or found
        if len(found) != 1:
            how = "Several open tasks there have" if found else "No open task there has"
            known = (
                f"line {it.lines.start + 1}: {redact(it.title)}" for it in (found or tasks)[:30]
            )
            return [Passage("error", "\n".join([f"{how} those words.", *known]), note.path)], ""
        task, is_done = found[0], isinstance(given, _Tick)
        to = None if isinstance(given, _Tick) else self._day(given.due)
        edit = ChangeTask(note.path, task.title, task.due, task.lines.start, is_done, to)
        phrase = later("Resolve: {title}") if is_done else later("Reschedule: {title}")
        return self._propose(phrase, task.title, edit)

    def _correction(self, given: _Correction) -> Used:
        path = self._theirs(given.path).path
        if path not in (it.path for it in in_force(self._workspace.layout)):
            return [Passage("error", "That is no card. Use propose_edit for a note.")], ""
        return self._propose(
            later("Correct: {title}"), given.fact, CorrectCard(path, one_line(given.fact))
        )

    def _day(self, words: str) -> date | None:
        return threads.day_named(self._workspace, words) if words.strip() else None

    def _theirs(self, written: str) -> Note:
        """A private note gets the same answer as a missing one."""
        tree, note = self._workspace.tree, self._tools.find(written)
        path = tree.target(note.path) if note else ""
        if not note or "/." in f"/{path}" or tree.usual(path).startswith(_RULES):
            raise UserError(
                tr("There is no note {path} that may be changed.", path=one_line(written, 200)),
                hint=tr("Search for its path."),
            )
        return replace(note, path=path)

    def _propose(self, phrase: str, subject: str, edit: Approval) -> tuple[list[Passage], str, str]:
        if not subject.strip():
            return [Passage("error", "It needs a title.")], "", ""
        edit.diff(self._workspace)  # it raises if the change could not be made
        title, run = tr(phrase, title=one_line(redact(subject), 160)), self._tools.recorder.run
        # Keyed by the run: asked again another day, it is a new wish.
        key = f"{run.id} {edit.path if isinstance(edit, CorrectCard) else repr(edit)}"
        self._queue.propose(title, [edit], source="router", why=run.title, key=key)
        is_known = not isinstance(edit, CreateNote | AddThread) and self._tools.public(edit.path)
        source = edit.path if is_known else None
        result = Passage("result", "Proposed. Nothing is written until they accept it.", source)
        return [result], tr("Waiting for your approval: {title}", title=title), id_for(key)
