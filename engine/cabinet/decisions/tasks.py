"""A decision's action items, and the tasks that the accepted ones become."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from engine.cabinet.decisions.decision import Decision
from engine.cabinet.decisions.prose import plain
from engine.cabinet.decisions.shapes import actions_in
from engine.rules.approvals.drafts import new_task, redact
from engine.rules.approvals.edits import CreateNote, make_all
from engine.runs.stages import SCORING
from engine.workspace.text import counted, one_line, paragraphs, tr
from vault import records
from vault.dates import find_day, read_date
from vault.fields import as_word
from vault.links import folded, links_in
from vault.markdown import literal, wikilink
from vault.notes import Note

_IN_WORDS = re.compile(
    r"(?i)\b(?:\d\d?(?:st|nd|rd|th)? [a-z]{3,}\.?|[a-z]{3,}\.? \d\d?\w{0,2}),? \d{4}\b"
)


@dataclass(frozen=True, slots=True)
class ActionItem:
    text: str
    deadline: str
    task: str | None  # the path of the task that it has become

    @property
    def due(self) -> date | None:
        """Words such as “two weeks” are not turned into one: nobody said from when."""
        if found := _IN_WORDS.search(self.deadline):
            return read_date(found[0])
        return find_day(self.deadline)

    @property
    def label(self) -> str:
        words = f"{self.text} ({self.deadline})" if self.deadline else self.text
        return tr("Already a task: {item}", item=words) if self.task else words


def items(decision: Decision) -> list[ActionItem]:
    """Two domains often ask for the same thing, which is then listed once."""
    made = {key: task.path for task in _tasks(decision) for key in _keys(task)}
    found: dict[str, ActionItem] = {}
    for text, deadline in _actions(decision):
        if key := as_word(text := one_line(redact(text))):
            found.setdefault(key, ActionItem(text, deadline, made.get(key)))
    return list(found.values())


def accept(decision: Decision, chosen: Sequence[ActionItem]) -> list[str]:
    """The paths of the new tasks. An item that is a task already gets no second one."""
    wanted = {item.text for item in chosen}
    fresh = [item for item in items(decision) if item.text in wanted and not item.task]
    label = tr("Tasks: {title}", title=one_line(decision.title, 60))
    return make_all(decision.workspace, [_draft(decision, item) for item in fresh], label=label)


def told(paths: Sequence[str]) -> str:
    if not paths:
        return tr("No task was added.")
    return tr(
        "Added {tasks} to {folder}.",
        tasks=counted(len(paths), "task"),
        folder=paths[0].rpartition("/")[0],
    )


def _actions(decision: Decision) -> list[tuple[str, str]]:
    if written := actions_in(decision.note.body):
        return [(plain(text), plain(deadline)) for text, deadline in written]
    run = decision.run()
    if run and run.report and (ranked := actions_in(run.report.verdict)):
        return [(plain(text), plain(deadline)) for text, deadline in ranked]
    steps = run.finished(SCORING) if run else ()
    actions = (each for step in steps for each in step.reply.get("actions", ()))
    return [(each["action"], each["deadline"]) for each in actions]


def _draft(decision: Decision, item: ActionItem) -> CreateNote:
    workspace, named = decision.workspace, as_word(decision.note.fields.text("project"))
    projects = workspace.projects()
    home = [each for each in projects if decision.path.startswith(f"{each.folder}/")]
    home += [each for each in projects if named in (as_word(each.id), as_word(each.name))]
    words = "" if item.deadline == str(item.due) else literal(item.deadline)
    body = paragraphs(
        f"> {literal(item.text)}",
        words and tr("Deadline: {words}", words=words),
        tr("From the decision {decision}.", decision=wikilink(decision.path)),
    )
    project = home[0] if home else None
    return new_task(
        workspace, item.text, body, due=item.due, project=project, quoting=[decision.path]
    )


def _tasks(decision: Decision) -> Iterator[Note]:
    """Those that link to it, by its whole path or, as Obsidian may leave a link, the end of it."""
    tree, path = decision.workspace.tree, f"/{folded(decision.path).removesuffix('.md')}"
    archived = (it for it, _ in tree.walk("archive", lambda *_: None) if "/tasks/" in it)
    for task in (*filter(None, map(tree.note, archived)), *records.tasks(tree)):
        targets = (folded(link.target).removesuffix(".md") for link in links_in(task))
        # A name with a bracket or a hash in it cannot be parsed back out of its link.
        if wikilink(decision.path) in task.body or any(path.endswith(f"/{it}") for it in targets):
            yield task


def _keys(task: Note) -> Iterator[str]:
    """A task quotes its item, so it is still known after it has been given another title."""
    yield as_word(task.title)
    yield from (as_word(line) for line in task.body.split("\n") if line.startswith(">"))
