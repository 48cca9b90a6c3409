"""Messages, conversations and the models that answer them."""

import asyncio
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from engine.agents.providers.offered import all_offered
from engine.agents.providers.roles import cast_list, recast, save_cast
from engine.agents.providers.spending_caps import day_so_far
from engine.cabinet.chat import conversations as talks
from engine.cabinet.chat.conversations import ConversationSummary
from engine.runs import spending
from engine.runs.requests import Ask
from engine.runs.store import RunStore
from engine.runs.transcript import Message, transcript
from engine.workspace.errors import UserError
from engine.workspace.text import counted, later, series, tr
from keybindings import way_to
from screens.pages.listing import Listing
from screens.pages.reader import Page, Reader
from screens.widgets.keys import remark
from screens.widgets.rows import Row
from tui.app import Console
from tui.flows import flow
from vault.markdown import table

PREVIEWED = 3  # runs


def quick(app: Console, question: str = "") -> None:
    app.ask(question, quick=True)


def project(app: Console, name: str = "") -> None:
    app.conversation.project = app.workspace.project(name).id if name else None
    known = series(each.id for each in app.workspace.projects()) or tr("none")
    if name:
        app.say(tr("Decisions now belong to {name}.", name=name))
    else:
        app.say(tr("Unbound. Projects: {known}.", known=known))


def file(app: Console, title: str = "") -> None:
    workspace, runs = app.workspace, app.conversation.runs
    app.change(lambda: tr("Saved as {path}", path=talks.file_answer(workspace, runs, title)))


def new(app: Console) -> None:
    app.conversation.switch_to(None)


def interrupt(app: Console) -> None:
    conversation = app.conversation
    if conversation.editing:
        conversation.editing = None
        app.view.composer.discard()
    elif run := conversation.replying:
        conversation.runner.cancel(run.id)
    elif any(run.status == "running" for run in conversation.runs):
        remark(app.screen, tr("This goes on until {key} cancels it.", key=way_to("cancel")))


def edit_last(app: Console) -> None:
    ask = (run := app.conversation.last_asked).asked(Ask)
    app.conversation.editing = run
    app.view.composer.put(ask.text, pasted=ask.pasted)
    remark(app.screen, tr("This will replace your last message. Esc keeps that one."), "text")


def retry_last(app: Console) -> None:
    app.conversation.ask_again(app.conversation.last_asked)


def find_in_chat(app: Console, words: str = "") -> None:
    said = [replace(each, fold="") for each in app.conversation.messages(way_to)]
    app.push_screen(Reader([Page(tr("Chat"), said.copy, sought=words.strip())]))


def unfold(app: Console) -> None:
    if not app.view.chat.toggle_folds():
        remark(app.screen, tr("Nothing here is folded."))


def cost(app: Console) -> None:
    spent = app.conversation.spending
    if spent:
        app.tell(Message("", spending.by_role(spent, app.look), markdown=True))
    else:
        app.say(tr("Nothing has been spent since this console opened."))
    app.say(day_so_far(app.workspace))


def conversations(app: Console) -> None:
    # Stores of their own, because a list is read in a thread while the console polls its runs.
    store = partial(RunStore, app.workspace.state)

    def rows() -> tuple[str, list[Row]]:
        return tr("Conversations"), list(map(row, talks.listed(store())))

    def row(talk: ConversationSummary) -> Row:
        day = f"{app.workspace.moment(talk.last):%Y-%m-%d %H:%M}"

        return Row(f"{day} {talk.title}", counted(talk.messages, "message"), "muted", talk)

    def preview(talk: ConversationSummary) -> Iterator[Message]:
        for run in islice(reversed(talks.runs_of(store(), talk.id)), PREVIEWED):
            yield from transcript(run, app.look)

    def go_on(talk: ConversationSummary) -> None:
        app.conversation.switch_to(talk.id)
        app.come_back()

    acts = {("open", later("resume")): go_on}
    app.push_screen(Listing(rows, preview, acts, empty=later("Nothing has been said yet.")))


def model(app: Console, choice: str = "") -> None:
    runner = app.conversation.runner
    if choice.strip() == "save":
        if app.is_demo:
            raise UserError(
                tr("The demo saves no settings."), hint=tr("Quit, and run `lifeos-tui` to set up.")
            )
        save_cast(runner.workspace)
        app.say(tr("These models are now the default."))
        return
    if choice:
        runner.workspace = recast(runner.workspace, choice.split())
    rows = (row[1:] for row in cast_list(runner.workspace))
    app.tell(Message("", table((tr("Role"), tr("Models, in order")), rows), markdown=True))
    if choice:
        app.say(tr("This holds for this console. `/model save` keeps it."))
    else:
        app.say(tr("Change it with `/model provider:name`, or `/model finance provider:name …`."))
        _pick_model(app)


@flow
async def _pick_model(app: Console) -> None:
    from screens.dialogs.forms import Pick  # its widgets are slow to import

    workspace = app.workspace
    names, faults = await asyncio.to_thread(all_offered, workspace.settings, workspace.model)
    for fault in faults:
        app.decline(tr("No list of models came. {reason}", reason=str(fault)))
    # A slow server must not put a dialog under fingers that have moved on.
    if names and app.screen is app.view and not app.view.composer.text:
        asking = Pick(later("Model"), [(it, it) for it in names], workspace.model)
        if chosen := await app.answer_to(asking):
            model(app, chosen)
