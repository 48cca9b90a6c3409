"""Messages, conversations and the models that answer them."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from engine.agents.providers.roles import cast_list, recast, save_cast
from engine.cabinet.chat import conversations as talks
from engine.cabinet.chat.conversations import ConversationSummary
from engine.runs.store import RunStore
from engine.runs.transcript import Message, transcript
from engine.workspace.errors import UserError
from engine.workspace.text import counted, later, series, tr
from screens.pages.listing import Listing
from screens.widgets.rows import Row
from tui.app import Console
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
