"""`search`, `index` and `lint`; `history` and `undo`."""

import sys
from dataclasses import asdict
from functools import partial

import click

from engine.memory import search as finding
from engine.memory import semantic
from engine.status import changes
from engine.status.changes import HistoryEntry, MovedOnError
from engine.status.setup import adopting
from engine.workspace import library
from engine.workspace.library import Refreshed
from engine.workspace.text import counted, term, tr
from engine.workspace.workspace import Workspace
from tui import output
from tui.options import Options, json_option

# A change's number, or the id of the run that made it.
id_argument = click.argument("name", metavar="[ID]", required=False)


@click.command()
@id_argument
@json_option
@click.pass_obj
def history(options: Options, name: str | None, json: bool) -> None:
    """With an id, show that change's diff."""
    workspace = options.workspace()
    entries = [changes.find(workspace, name)] if name else workspace.history.entries()
    if json:
        output.as_json([_as_json(entry, changes.when(workspace, entry)) for entry in entries])
    elif name:
        output.data("\n\n".join(map(output.spoken, changes.diffs(workspace, entries[0]))))
    else:
        output.columns((each.id, changes.when(workspace, each), _label(each)) for each in entries)


@click.command()
@id_argument
@click.pass_obj
def undo(options: Options, name: str | None) -> None:
    """It refuses if a file has moved on."""
    workspace = options.workspace()
    try:
        output.data(changes.undo(workspace, changes.find(workspace, name)))
    except MovedOnError as error:
        output.aside(error.diff)
        raise


def _label(entry: HistoryEntry) -> str:
    return tr("{change} (undone)", change=entry.label) if entry.undone else entry.label


def _as_json(entry: HistoryEntry, when: str) -> dict[str, object]:
    return {
        "id": entry.id,
        "run": entry.changes[0].run,
        "time": when,
        "label": entry.label,
        "paths": list(entry.files),
        "undone": entry.undone,
    }


MAX_LIMIT = 1_000_000


def refresh_index(workspace: Workspace, *, rebuild: bool = False) -> Refreshed:
    with output.progress() as report:

        def progress(done: int, total: int) -> None:
            if done or not total:
                report(
                    tr("Indexing") if total else tr("Waiting for another lifeos-tui to index"),
                    done,
                    total,
                )

        return workspace.index.refresh(progress, rebuild=rebuild)


def embed_all(workspace: Workspace) -> int:
    with output.progress() as report:
        return semantic.embed(workspace, partial(report, tr("Embedding")))


@click.command(context_settings={"ignore_unknown_options": True})  # a query may begin with a dash
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1, MAX_LIMIT), default=10, help="The most results.")
@json_option
@click.pass_obj
def search(options: Options, query: tuple[str, ...], limit: int, json: bool) -> None:
    """With -, answer one query per input line."""
    workspace = options.workspace()
    refresh_index(workspace)
    if query == ("-",):
        embed_all(workspace)  # a script's answers must not depend on how fast the machine is
    else:
        finding.embed_a_little(workspace)
    if semantic.missing_model(workspace) or semantic.pending(workspace):
        output.aside(tr("To search every note by its meaning too, run `lifeos-tui index`."))
    lines = (line.decode("utf-8-sig", errors="replace") for line in sys.stdin.buffer)
    for each in lines if query == ("-",) else [" ".join(query)]:
        results = finding.search(workspace, each, limit)
        if json or query == ("-",):
            output.as_json(results)
        elif results:
            output.data("\n".join(f"{result.path}\n  {result.snippet}" for result in results))
        else:
            output.aside(tr("No note matches."))


@click.command()
@click.option("--rebuild", is_flag=True, help="Start from nothing.")
@click.option("--yes", is_flag=True, help="Download the model for meaning without asking.")
@json_option
@click.pass_obj
def index(options: Options, rebuild: bool, yes: bool, json: bool) -> None:
    """Every command that needs the index updates it too."""
    workspace = options.workspace()
    done = refresh_index(workspace, rebuild=rebuild)
    workspace.privacy.inheritance.look(now=True)
    if name := semantic.missing_model(workspace):
        question = tr("Download {name} from Hugging Face, to search by meaning?", name=name)
        is_agreed = yes or semantic.is_agreed(workspace)
        if is_agreed or (sys.stdin.isatty() and click.confirm(question, err=True)):
            output.aside(tr("Downloading {name}", name=name))
            semantic.download(name)
        else:
            output.aside(
                tr("Nothing was downloaded. `lifeos-tui index --yes` fetches {name}.", name=name)
            )
    embedded, model = embed_all(workspace), semantic.model_name(workspace)
    if json:
        output.as_json(asdict(done) | {"embedded": embedded, "embeddings": model})
    else:
        files, read, removed = counted(done.files, "file"), f"{done.read:,}", f"{done.removed:,}"
        output.data(
            tr("{files}: {read} read, {removed} removed.", files=files, read=read, removed=removed)
        )
        if model:
            notes = counted(embedded, "note")
            output.data(
                tr("Vectors brought up to date: {notes}, {model}.", notes=notes, model=model)
            )


@click.command()
@click.option("--save", is_flag=True, help="Also file it as a link audit.")
@json_option
@click.pass_obj
def lint(options: Options, save: bool, json: bool) -> None:
    """Exits 1 if it finds an error."""
    workspace = options.workspace()
    refresh_index(workspace)
    findings = library.check(workspace)
    if json:
        output.as_json(findings)
    else:
        output.columns(
            (term(each.level), each.check, f"{each.path}: {each.detail}") for each in findings
        )
        output.aside(tr("{tally}.", tally=library.tally(findings)))
    if save:
        output.aside(tr("Saved as {path}", path=library.save_audit(workspace, findings)))
    sys.exit(int(any(each.level == "error" for each in findings)))


@click.command()
@click.argument("names", metavar="[soul|wiki|map]...", nargs=-1)
@click.pass_obj
def adopt(options: Options, names: tuple[str, ...]) -> None:
    """With none named, it lists what is on offer."""
    workspace = options.workspace()
    for name in names:
        output.data(adopting.adopt(workspace, name.lower()))
    if not names:
        output.columns(adopting.offered(workspace).items())


@click.command()
@click.argument("name", required=False)
@click.pass_obj
def folder(options: Options, name: str | None) -> None:
    workspace = options.workspace()
    output.data(adopting.name_folder(workspace, name) if name else workspace.tree.own_folder)
