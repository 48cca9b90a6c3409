"""A convoy's results, as a note in the vault."""

import re
import secrets
from collections.abc import Mapping

from engine.convoys.agents.quotations import Quotations
from engine.convoys.change import no_task
from engine.convoys.model import Task
from engine.convoys.store import Convoys
from engine.rules.approvals.drafts import new_note
from engine.rules.approvals.edits import make_all
from engine.workspace.errors import UserError
from engine.workspace.guards.printed_notes import printed_notes
from engine.workspace.guards.provenance import saying
from engine.workspace.text import paragraphs, term, tr
from vault.markdown import contained, literal, wikilink


def file_results(convoys: Convoys, id_: int, only: str | None = None) -> str:
    """Of every task that has ended, or of one. The note is private if it quotes one that is."""
    convoy = convoys.read(id_)
    workspace = convoys.workspace.within(convoy.locality)
    if only and only not in convoy.tasks:
        raise no_task(id_, only)
    chosen = [convoy.tasks[only]] if only else list(convoy.tasks.values())
    if not (ended := [task for task in chosen if task.status in ("completed", "failed")]):
        raise UserError(
            tr("There is no result to file yet."),
            hint=tr("See `lifeos-tui convoy show {id}`.", id=id_),
        )
    outputs = {task.id: convoys.output(id_, task.id) for task in ended}
    standing = tr(
        "Convoy {id}: {status}, with {done} of {total} tasks completed.",
        id=id_,
        status=term(convoy.status),
        done=convoy.glance.done,
        total=convoy.glance.total,
    )
    body = paragraphs(
        standing,
        convoy.source and tr("From the decision {decision}.", decision=wikilink(convoy.source)),
        *(_section(task, outputs) for task in ended),
    )
    quoted = Quotations(workspace, [*outputs.values(), *(task.text for task in ended)]).notes
    sources = filter(None, [convoy.source, *(task.path for task in ended), *quoted])
    title = f"{convoy.title}: {only}" if only else convoy.title
    note = new_note(workspace, title, body, quoting=sources)
    origin, printed = (
        f"results-{secrets.token_hex(6)}",
        printed_notes(workspace.tree, outputs.values()),
    )
    workspace.privacy.inherit(
        origin, printed, [*(task.run or "" for task in ended), *map(saying, outputs.values())]
    )
    return make_all(workspace, [note], label=tr("Results: {title}", title=title), origin=origin)[0]


def _section(task: Task, outputs: Mapping[str, str]) -> str:
    output = outputs[task.id]
    if task.kind == "command" and output:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", output))])
        output = f"{fence}\n{output}\n{fence}"
    return paragraphs(
        f"## {literal(task.id)} ({term(task.status)})",
        literal(task.label),
        task.error and f"**{literal(task.error)}**",
        contained(output),
        task.path and wikilink(task.path),
    )
