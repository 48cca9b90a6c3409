"""The strategic map, and changing it from the keyboard."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from engine.memory.strategy import edits
from engine.memory.strategy.chart import Strand
from engine.memory.strategy.flows import URGENCY, Flow
from engine.memory.strategy.health import CRITICAL, ROLES, role_of
from engine.memory.strategy.overview import in_full, overview
from engine.runs.transcript import Message
from engine.workspace.text import later, term, tr
from screens.dialogs.base import Confirm
from screens.dialogs.forms import Blank, Form, Pick
from screens.pages.strategy import MapScreen
from screens.widgets.strategy_diagram import Subject, project_of
from tui.app import Console
from tui.features.notes import offer
from tui.features.threads import read_note
from tui.flows import flow
from vault.projects import Project
from vault.strategy import Line, by_name, referent

_LINE = (
    ("name", later("Name"), later("a few words")),
    ("purpose", later("Purpose"), later("what it is for")),
    ("driving_force", later("Driving force"), later("what really moves you, if that differs")),
    ("time_window", later("Window"), later("its last day, such as 2026-03-31, if it has one")),
    ("area", later("Area"), later("the area of life that it serves, if any")),
)
_ROLES = {
    CRITICAL: later("the line cannot move without it"),
    "enabler": later("the critical path needs it"),
    "accelerator": later("it makes the line faster"),
    "insurance": later("a fallback, in case the rest fails"),
}
_FLOWS = {
    "decision": later("its choices bind the other"),
    "resource": later("it gives money, time or things"),
    "cognition": later("what it learns helps the other"),
    "trust": later("it earns trust that the other spends"),
}


def map(app: Console) -> None:
    if "map" in app.workspace.layout.offers:
        offer(app, "map", map)
        return

    def act(action: str, subject: Subject | None) -> None:
        project = project_of(subject)
        match action, subject:
            case "add_line", _:
                _fill(app, later("New line"), _LINE, {}, partial(edits.new_line, app.workspace))
            case "edit_on_map", Strand(line=line):
                values = {key: line.note.fields.text(key) for key, _, _ in _LINE}
                save = partial(edits.edit_line, app.workspace, line.id)
                _fill(app, later("Edit the line"), _LINE, values | {"name": line.name}, save)
            case "take_out", Flow(source=source, target=target, kind=kind):
                app.change(partial(edits.remove_flow, app.workspace, source.id, target.id, kind))
            case "open", Strand(line=line) as strand:
                app.read(line.name, [Message("", in_full(strand), markdown=True)])
            case "open", _ if project:
                read_note(app, project.note.path)
            case "edit_on_map", _ if project:
                _place(app, project)
            case "add_flow", _ if project:
                _add_flow(app, project)
            case "take_out", _ if project:
                app.change(partial(edits.unplace, app.workspace, project.id))
            case _:
                app.decline(tr("Select a project first."))

    app.push_screen(MapScreen(lambda: overview(app.workspace, app.workspace.today()), act))


@flow
async def _fill(
    app: Console,
    heading: str,
    fields: Sequence[tuple[str, str, str]],
    values: Mapping[str, str],
    save: Callable[[Mapping[str, str]], str],
) -> None:
    def submit(*typed: str) -> str:
        return save({key: text for (key, _, _), text in zip(fields, typed, strict=True)})

    blanks = (Blank(label, example, values.get(key, "")) for key, label, example in fields)
    if said := await app.answer_to(Form(heading, submit, *blanks, editing=True)):
        app.say(said)
        app.reread()


@flow
async def _place(app: Console, project: Project) -> None:
    workspace = app.workspace
    if not (lines := edits.defined_lines(workspace)):
        app.decline(tr("Add a line first."))
        return
    now = by_name(lines).get(referent(project.strategic.text("line")))
    choices: list[tuple[str, Line]] = [(each.name, each) for each in lines]
    if not (line := await app.answer_to(Pick(later("In which line?"), choices, now))):
        return
    roles = [(f"{term(role)}: {tr(_ROLES[role])}", role) for role in ROLES]
    if not (role := await app.answer_to(Pick(later("In which role?"), roles, role_of(project)))):
        return
    others = await asyncio.to_thread(edits.rivals, workspace, project, line)
    if role == CRITICAL and others:
        question = tr(
            "{project} is the critical path of {line}. Make it an enabler?",
            project=others[0].name,
            line=line.name,
        )
        if not await app.answer_to(Confirm(later("One critical path"), question, yes=later("yes"))):
            return
    app.change(partial(edits.place, workspace, project.id, line.id, role, demote=bool(others)))


@flow
async def _add_flow(app: Console, source: Project) -> None:
    known = await asyncio.to_thread(app.workspace.projects)
    others = [(each.name, each.id) for each in known if each.id != source.id and not each.finished]
    if not others:
        app.decline(tr("A flow needs a second project."))
        return
    if not (target := await app.answer_to(Pick(later("Which project does it feed?"), others))):
        return
    kinds = [(f"{term(kind)}: {tr(_FLOWS[kind])}", kind) for kind in URGENCY]
    if not (kind := await app.answer_to(Pick(later("What flows?"), kinds))):
        return

    def save(typed: Mapping[str, str]) -> str:
        return edits.add_flow(app.workspace, source.id, target, kind, typed["about"])

    _fill(app, later("New flow"), [("about", later("Description"), later("optional"))], {}, save)
