"""`ingest`, `knowledge` and its verbs, and `wiki migrate`."""

import sys
from pathlib import Path

import click

from engine.memory.pages.knowledge import merges, overview, upkeep
from engine.memory.pages.knowledge.catalogue import Catalogue
from engine.memory.pages.knowledge.dossiers import Dossier, DossierReader, kind_of
from engine.memory.pages.knowledge.ingest import ingest
from engine.memory.pages.wiki import migrations
from engine.status.views.knowledge import dispute_words, merge_state, merge_title, of_dossier
from engine.workspace.text import counted, tr
from tui import output
from tui.options import Options, json_option
from vault.claims import PageClaim

group = click.Group("knowledge")


@click.command("ingest")
@click.argument("file", type=Path)
@json_option
@click.pass_obj
def ingest_file(options: Options, file: Path, json: bool) -> None:
    done = ingest(options.workspace(), file)
    if json:
        output.as_json({"source": done.source, "status": done.status} | vars(done.compiled))
    else:
        for path in (*done.compiled.pages, *done.compiled.connections):
            output.data(path)
    output.aside("\n".join([done.said, *done.warnings]))
    sys.exit(done.status == "incomplete")


@group.command()
@json_option
@click.pass_obj
def entities(options: Options, json: bool) -> None:
    """List the people and things that have a page, the most salient first."""
    workspace = options.workspace()
    found = overview.entities(workspace, Catalogue.read(workspace))
    if json:
        output.as_json(list(map(_entity, found)))
    else:
        output.columns(
            (it.name, f"{it.salience:g}", counted(len(it.claims), "claim"), it.path) for it in found
        )


@group.command()
@click.argument("name", nargs=-1, required=True)
@json_option
@click.pass_obj
def dossier(options: Options, name: tuple[str, ...], json: bool) -> None:
    """Print what is known of an entity, with sources and dates."""
    workspace = options.workspace()
    catalogue, today = Catalogue.read(workspace), workspace.today()
    found = DossierReader(workspace).dossier(catalogue, catalogue.find(" ".join(name)))
    if json:
        output.as_json(_entity(found) | {"claims": list(map(_claim, found.ranked(today)))})
    else:
        output.data("\n".join(map(output.spoken, of_dossier(found, today))))


@group.command("merges")
@json_option
@click.pass_obj
def list_merges(options: Options, json: bool) -> None:
    """List the pairs of pages that were judged the same, or not."""
    found = Catalogue.read(options.workspace()).merges
    if json:
        output.as_json(
            [
                {
                    "names": [it.holder.title, it.other.title],
                    "paths": [it.holder.path, it.other.path],
                }
                | {"state": it.state, "confidence": it.edge.confidence, "by": it.edge.by}
                | {"date": it.edge.day, "for": it.edge.case_for, "against": it.edge.case_against}
                for it in found
            ]
        )
    else:
        output.columns((merge_state(each), merge_title(each)) for each in found)


@group.command()
@click.argument("one")
@click.argument("other")
@click.pass_obj
def merge(options: Options, one: str, other: str) -> None:
    """Say that two entities are the same. Both pages stay."""
    output.data(merges.merge(options.workspace(), one, other))


@group.command()
@click.argument("one")
@click.argument("other")
@click.pass_obj
def unmerge(options: Options, one: str, other: str) -> None:
    """Say that two entities are not the same."""
    output.data(merges.unmerge(options.workspace(), one, other))


@group.command()
@json_option
@click.pass_obj
def contradictions(options: Options, json: bool) -> None:
    """List the claims on which sources disagree."""
    workspace = options.workspace()
    found = overview.disputes(overview.entities(workspace, Catalogue.read(workspace)))
    if json:
        output.as_json(list(map(_dispute, found)))
    else:
        output.columns((each.name, dispute_words(each)) for each in found)


@group.command()
@json_option
@click.pass_obj
def tend(options: Options, json: bool) -> None:
    """Archive faded pages, seal private ones and mend the index, with no model."""
    workspace = options.workspace()
    done = upkeep.tend(workspace, workspace.writer(label=tr("Tend the knowledge base")))
    if json:
        output.as_json(done)
    else:
        output.data(done.summary)
    for problem in done.refused:
        output.aside(problem.reason)
    sys.exit(bool(done.refused))


def _entity(found: Dossier) -> dict[str, object]:
    return {
        "name": found.name,
        "paths": [page.note.path for page in found.pages],
        "salience": found.salience,
        "updated": found.tended,
        "private": any(page.private for page in found.pages),
    }


def _claim(claim: PageClaim) -> dict[str, object]:
    return {"text": claim.text, "source": claim.source, "date": claim.day, "kind": kind_of(claim)}


def _dispute(dispute: overview.Dispute) -> dict[str, object]:
    conflict = dispute.conflict
    return {
        "name": dispute.name,
        "path": dispute.path,
        "severity": conflict.severity if conflict else "flagged",
        "claims": [_claim(conflict.one), _claim(conflict.other)] if conflict else [],
    }


wiki_group = click.Group("wiki", help="Bring the wiki's entries up to date.")


@wiki_group.command()
@click.argument("name", type=click.Choice(list(migrations.MIGRATIONS)))
@click.option("--yes", is_flag=True, help="Make the changes.")
@json_option
@click.pass_obj
def migrate(options: Options, name: str, yes: bool, json: bool) -> None:
    """Show what a migration would change. Nothing is changed without --yes."""
    workspace = options.workspace()
    plan = migrations.plan(workspace, name)
    changes = [{"path": edit.path, "diff": edit.diff(workspace)} for edit in plan.edits]
    if not json:
        for change in changes:
            output.data("{path}\n{diff}\n".format_map(change))
        for each in plan.left:
            output.aside(tr("{label}: {value}", label=each.path, value=each.reason))
    output.aside(plan.summary)
    if plan.edits:
        output.aside(
            plan.apply(workspace) if yes else tr("Nothing was changed. Add --yes to go ahead.")
        )
    if json:
        output.as_json({"changes": changes, "left": plan.left, "applied": yes and bool(changes)})
