"""Listing, making and switching skills."""

import asyncio
from collections.abc import Iterator
from functools import partial

from engine.memory.skills import offers, shelf
from engine.memory.skills.shelf import Skill
from engine.rules.approvals.queue import Approvals, Proposal
from engine.runs.transcript import Message
from engine.status.views.details import of_proposal
from engine.workspace.text import later, term, tr
from screens.dialogs.forms import AskForText, Pick
from screens.pages.listing import Listing
from screens.widgets.render import Colour
from screens.widgets.rows import Row
from tui.app import Console
from tui.flows import flow, path_typed

COLOURS: dict[shelf.State, Colour] = {
    "active": "good",
    "inactive": "muted",
    "changed": "warn",
    "broken": "bad",
}
# Each way to a new skill, and what it asks for.
WAYS = {
    "wish": (later("Describe one"), later("What should it do, and when?")),
    "document": (later("From a document"), later("A text or Markdown file. Your model reads it.")),
    "folder": (later("Add somebody else's"), later("The folder that holds its SKILL.md.")),
}


def skills(app: Console, verb: str = "") -> None:
    if verb.strip() == "learn":
        from engine.memory.skills.making import lesson_in  # it brings in the model client

        app.conversation.start(lesson_in(app.conversation.runs))
        return
    workspace = app.workspace
    queue = Approvals(workspace)

    def rows() -> tuple[str, list[Row]]:
        found = [Row(it.name, term("waiting"), "warn", p) for p, it in offers.waiting(workspace)]
        for skill in shelf.skills(workspace):
            found.append(Row(skill.name, term(skill.state), COLOURS[skill.state], skill))
        return tr("Skills"), found

    def preview(subject: Skill | Proposal) -> Iterator[Message]:
        if isinstance(subject, Proposal):
            yield from of_proposal(workspace, subject)
        elif subject.problem:
            yield Message("", subject.problem, "error")
        elif subject.state == "active":
            yield Message(subject.path, subject.note.text, "verbatim")
        else:
            yield Message("", "\n".join(offers.verdict(subject)), "warning")
            yield Message(subject.folder, offers.unaccepted(workspace, subject), "diff")

    def accept(subject: Skill | Proposal) -> str:
        """It is the files on the screen that are accepted, whatever is on the disk by now."""
        queue.accept(
            subject if isinstance(subject, Proposal) else offers.enable(workspace, subject)
        )
        return tr("It is active.")

    def reject(subject: Skill | Proposal) -> str:
        if isinstance(subject, Proposal):
            return queue.decline(subject)
        return offers.disable(workspace, subject)

    def edit(subject: Skill | Proposal) -> None:
        if isinstance(subject, Proposal):
            app.decline(tr("It is not in the vault until you accept it."))
        else:
            app.edit(subject.path)

    acts = {
        "approve": lambda subject: app.change(partial(accept, subject)),
        ("reject", later("turn off")): lambda subject: app.change(partial(reject, subject)),
        ("add_thread", later("new")): lambda _: _new(app),
        "edit": edit,
        "open": lambda subject: app.read(tr("Skills"), preview(subject)),
    }
    empty = later("This vault has no skills yet.")
    app.push_screen(Listing(rows, preview, acts, empty=empty, rowless=["add_thread"]))


@flow
async def _new(app: Console) -> None:
    from engine.memory.skills.making import request_for  # it brings in the model client

    choices = [(tr(label), way) for way, (label, _) in WAYS.items()]
    if not (way := await app.answer_to(Pick(later("New skill"), choices))):
        return
    if not (typed := await app.answer_to(AskForText(later("New skill"), tr(WAYS[way][1]), ""))):
        return
    if way == "folder":
        await asyncio.to_thread(offers.add, app.workspace, path_typed(typed))
        app.reread()
        return
    wish, document = (typed, None) if way == "wish" else ("", path_typed(typed))
    app.conversation.start(request_for(app.workspace, wish, document, ""))
    app.come_back()
