"""_meta/STATUS.md, compiled from the projects' and areas' own notes, which always win."""

from collections import Counter

from engine.memory import strategy
from engine.rules.approvals.generated import write_generated
from engine.upkeep.jobs.findings import withhold
from engine.workspace.text import counted, paragraphs, series, term, tr
from engine.workspace.threads import listed
from engine.workspace.workspace import Workspace
from vault import records, sources
from vault.markdown import table, wikilink
from vault.own_folder import META
from vault.projects import Project
from vault.writer import Writer

STATUS = f"{META}/STATUS.md"


def compile_status(workspace: Workspace, writer: Writer) -> list[str]:
    """Returns the paths compiled. Private notes are left out, so that it can be shared."""
    withhold(workspace, writer)
    if workspace.layout.writes_little:
        return list(filter(None, [strategy.compile_map(workspace, writer)]))
    tree, hides = workspace.tree, workspace.privacy.hides
    areas = records.areas(tree) if "projects" in workspace.layout.keeps else []
    tasks = workspace.privacy.public(records.tasks(tree))
    open_tasks = Counter(
        each.path.partition("/tasks/")[0]
        for each in tasks
        if each.fields.word("status") not in ("done", "cancelled")
    )

    projects, areas = (
        [it for it in some if not hides(it.note)] for some in (workspace.projects(), areas)
    )

    def row(owner: Project) -> tuple[object, ...]:
        fields = owner.note.fields
        facts = (fields.text("priority"), fields.text("deadline"))
        return owner.name, term(fields.word("status")), *facts, open_tasks[owner.folder]

    def part(heading: str, owners: list[Project]) -> str:
        header = (tr("Name"), tr("Status"), tr("Priority"), tr("Deadline"), tr("Open tasks"))
        rows = [row(each) for each in owners]
        return f"## {heading}\n\n{table(header, rows)}" if rows else ""

    text = paragraphs(
        f"# {tr('Status')}",
        f"last_updated: {workspace.today()}",
        tr("{sentence}.", sentence=counted(len(listed(workspace)), "open thread")),
        part(tr("Projects"), projects),
        part(tr("Areas"), areas),
    )
    opening = sources.opening({}, (each.note.path for each in (*projects, *areas)))
    status = write_generated(workspace, writer, STATUS, f"{opening}{text}\n") and tree.own(STATUS)
    return [path for path in (status, strategy.compile_map(workspace, writer)) if path]


def compiled_lines(workspace: Workspace, paths: list[str]) -> tuple[str, ...]:
    if (status := workspace.tree.own(STATUS)) in paths or workspace.layout.writes_little:
        return (tr("Compiled {paths}", paths=series(map(wikilink, paths))),) if paths else ()
    return (tr("{path} holds your own text, and was left as it is", path=wikilink(status)),)
