"""Setting lines, roles and flows. Each is one change in the history, and says what it did."""

from collections.abc import Iterable, Mapping
from datetime import date
from functools import partial

from engine.memory.strategy.flows import URGENCY
from engine.memory.strategy.health import CRITICAL, ROLES, role_of
from engine.workspace.errors import UsageError
from engine.workspace.text import one_line, printable, series, term, tr
from engine.workspace.workspace import Workspace
from vault import records
from vault.dates import find_day
from vault.document import Document
from vault.errors import ChangedError
from vault.fields import Value, as_word
from vault.markdown import slug
from vault.projects import Project
from vault.strategy import ENDS, LINES, Line, add_line, by_name, declared, lines, referent
from vault.writer import Writer

MAX_CHARS = 500  # in any one field
DEMOTED_TO = "enabler"


def touch(workspace: Workspace, writer: Writer, projects: Iterable[str], day: date) -> list[str]:
    """Note that these were worked on, and return those that now say so.

    A project that has gone, or whose note is missing or cannot be read, is passed over.
    """

    def change(document: Document) -> None:
        last = document.note.fields.child("strategic").day("last_activity")
        # A close that is resumed late must not turn the date back. A future one is a slip.
        if not (last and day <= last <= max(day, workspace.today())):
            document.set_field(("strategic", "last_activity"), str(day))

    known = by_name(workspace.projects())
    found = {each.id: each.note for name in projects if (each := known.get(as_word(name)))}
    sound = {name: note for name, note in found.items() if note.text and not note.problem}
    if workspace.layout.writes_little:  # only a project that its owner has put on the map
        sound = {name: note for name, note in sound.items() if "strategic" in note.fields}
    for note in sound.values():
        writer.edit(note.path, change)
    return list(sound)


def defined_lines(workspace: Workspace) -> list[Line]:
    return lines(note) if (note := workspace.tree.note(LINES)) else []


def line_named(workspace: Workspace, name: str) -> Line:
    return _among(defined_lines(workspace), name)


def new_line(workspace: Workspace, fields: Mapping[str, str]) -> str:
    """`fields` are by their keys in the file."""
    values = _checked(workspace, {"name": "", "purpose": "", **fields})
    name = str(values["name"])

    def change(document: Document) -> None:
        if {slug(name), as_word(name)} & by_name(lines(document.note)).keys():
            raise UsageError(
                tr("There is already a line {name!r}.", name=name),
                hint=tr("Edit that one, or choose another name."),
            )
        add_line(document, {"id": slug(name), **values, "created": str(workspace.today())})

    said = tr("Added the line {line}", line=name)
    workspace.writer(label=said).edit(LINES, change)
    return said


def edit_line(workspace: Workspace, name: str, fields: Mapping[str, str]) -> str:
    """An empty value removes its field. The id stays, since projects refer to it."""
    old = line_named(workspace, name)
    changed = {key: text for key, text in fields.items() if text != old.note.fields.text(key)}
    values = _checked(workspace, changed)

    def change(document: Document) -> None:
        # One with no id of its own is known by its name, which is about to change.
        for key, value in ({"id": old.id} | values if "name" in values else values).items():
            document.set_field(key, value, within=_among(lines(document.note), old.id).span)

    said = tr("Changed the line {line}", line=old.name)
    workspace.writer(label=said).edit(LINES, change)
    return said if values else tr("Nothing was changed")


def rivals(workspace: Workspace, project: Project, line: Line) -> list[Project]:
    """The other projects that are the critical path of `line`."""
    return [
        each
        for each in workspace.projects()
        if each.id != project.id
        and not each.finished
        and role_of(each) == CRITICAL
        and referent(each.strategic.text("line")) in (as_word(line.id), as_word(line.name))
    ]


def place(workspace: Workspace, name: str, into: str, role: str, *, demote: bool = False) -> str:
    """A line has one critical path. With `demote`, the one that it had becomes an enabler."""
    project, line = workspace.project(name), line_named(workspace, into)
    role = _one_of(ROLES, role)
    others = rivals(workspace, project, line) if role == CRITICAL else []
    if others and not demote:
        raise UsageError(
            tr(
                "{project} is already the critical path of {line}.",
                project=others[0].name,
                line=line.name,
            ),
            hint=tr("Choose another role, or pass --yes to make that project an enabler."),
        )
    said = tr(
        "Put {project} in {line} as {role}", project=project.name, line=line.name, role=term(role)
    )
    with workspace.all_or_nothing(said) as writer:
        for other in others:
            _set(writer, other, role=DEMOTED_TO)
        _set(writer, project, line=line.id, role=role)
    return said


def unplace(workspace: Workspace, name: str) -> str:
    project = workspace.project(name)
    if not project.strategic.text("line"):
        raise UsageError(
            tr("{project} is in no line.", project=project.name), hint=tr("Nothing was changed.")
        )
    said = tr("Took {project} out of its line", project=project.name)
    _set(workspace.writer(label=said), project, line=None, role=None)
    return said


def add_flow(workspace: Workspace, source: str, target: str, kind: str, about: str = "") -> str:
    """It goes in the source's note, unless that would name a private target there."""
    giver, taker = workspace.project(source), workspace.project(target)
    kind, about = _one_of(URGENCY, kind), _text("description", about)
    if giver.id == taker.id:
        raise UsageError(tr("A project cannot feed itself."), hint=tr("Choose two projects."))
    names = {"source": giver.name, "target": taker.name, "type": term(kind)}
    if _stated(workspace, giver.id, taker.id, kind):
        raise UsageError(
            tr("There is already a {type} flow from {source} to {target}.", **names),
            hint=tr("To change it, remove it first."),
        )
    is_secret = workspace.privacy.hides(taker.note)
    key, owner, other = ("flows_from", taker, giver) if is_secret else ("flows_to", giver, taker)
    entry: Value = {ENDS[key]: other.id, "type": kind, **({"description": about} if about else {})}

    def change(document: Document) -> None:
        listed = document.note.fields.child("strategic").raw(key) or []
        if isinstance(listed, list):
            document.set_field(("strategic", key, len(listed)), entry)
        else:
            document.set_field(("strategic", key), [listed, entry])

    said = tr("Added a {type} flow from {source} to {target}", **names)
    workspace.writer(label=said).edit(owner.note.path, change)
    return said


def remove_flow(workspace: Workspace, source: str, target: str, kind: str | None = None) -> str:
    """From the notes of both ends. With no `kind`, every flow from the one to the other goes."""
    if not (stated := _stated(workspace, source, target, kind)):
        raise UsageError(
            tr("There is no such flow from {source} to {target}.", source=source, target=target),
            hint=tr("`lifeos-tui map` lists the flows."),
        )

    def change(project: Project, key: str, position: int, document: Document) -> None:
        listed = document.note.fields.child("strategic").raw(key)
        if not isinstance(listed, list):
            document.set_field(("strategic", key), None)
        elif listed[position : position + 1] == [_entry(project, key, position)]:
            document.set_field(("strategic", key, position), None)
        else:
            raise ChangedError(project.note.path)

    said = tr("Removed the flow from {source} to {target}", source=source, target=target)
    with workspace.all_or_nothing(said) as writer:
        for project, key, position in reversed(stated):
            writer.edit(project.note.path, partial(change, project, key, position))
    return said


def _entry(project: Project, key: str, position: int) -> Value:
    listed = project.strategic.raw(key)
    return listed[position] if isinstance(listed, list) else listed


def _stated(
    workspace: Workspace, source: str, target: str, kind: str | None
) -> list[tuple[Project, str, int]]:
    """Each place that declares this flow. One end may be no project."""
    projects = workspace.projects()
    known = by_name(projects)

    def same(*names: str) -> list[str]:
        return [known[word].id if word in known else word for word in map(referent, names)]

    return [
        (project, each.key, each.position)
        for project in projects
        for each in declared(project)
        if kind in (None, each.kind)
        and same(project.id, each.other)[:: 1 if each.key == "flows_to" else -1]
        == same(source, target)
    ]


def _set(writer: Writer, project: Project, **values: Value) -> None:
    def change(document: Document) -> None:
        for key, value in values.items():
            document.set_field(("strategic", key), value)

    writer.edit(project.note.path, change)


def _among(known: list[Line], name: str) -> Line:
    if line := by_name(known).get(as_word(name)):
        return line
    raise UsageError(
        tr("There is no line {name!r}.", name=name),
        hint=tr("This vault's lines: {ids}.", ids=series(each.id for each in known) or tr("none")),
    )


def _checked(workspace: Workspace, fields: Mapping[str, str]) -> dict[str, Value]:
    if "projects" not in workspace.layout.keeps and "map" not in workspace.layout.offers:
        raise UsageError(
            tr("This vault keeps no projects, so it has no strategic map."),
            hint=tr("A map needs a Life OS vault or a plain one."),
        )
    values = {key: _text(key, text) for key, text in fields.items()}
    if any(key in values and not as_word(values[key]) for key in ("name", "purpose")):
        raise UsageError(
            tr("A line needs a name and a purpose."), hint=tr("Give it both, in a few words.")
        )
    if window := values.get("time_window"):
        if not (day := find_day(window)):
            raise UsageError(
                tr("The window {text!r} is not a date.", text=window),
                hint=tr("Write the year first, as in 2026-03-31."),
            )
        values["time_window"] = str(day)
    if area := values.get("area"):
        areas = records.areas(workspace.tree)
        if not (found := by_name(areas).get(referent(area))):
            ids = series(each.id for each in areas) or tr("none")
            raise UsageError(
                tr("There is no area {name!r}.", name=area),
                hint=tr("This vault's areas: {ids}.", ids=ids),
            )
        values["area"] = found.id
    return {key: text or None for key, text in values.items()}


def _text(key: str, text: str) -> str:
    if len(text) > MAX_CHARS:
        raise UsageError(
            tr("`{key}` is longer than the limit of {limit} characters.", key=key, limit=MAX_CHARS),
            hint=tr("Shorten it."),
        )
    return one_line(printable(text))


def _one_of(choices: Iterable[str], text: str) -> str:
    if as_word(text) in choices:
        return as_word(text)
    raise UsageError(
        tr("{text!r} is not one of the choices.", text=text),
        hint=tr("Choose from {choices}.", choices=series(choices)),
    )
