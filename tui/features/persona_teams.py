"""Personas, their room, teams and the mailbox."""

from asyncio import to_thread
from collections.abc import Callable
from functools import partial
from typing import Any

from engine.cabinet.runner import Runner
from engine.convoys.agents import personas as cast
from engine.convoys.agents.personas import ANYONE, USER, Persona, names_in
from engine.convoys.letters import mark_read
from engine.convoys.mail import Delivery, Mail
from engine.convoys.mailbox import Mailbox
from engine.convoys.ready_plans import start_debate
from engine.convoys.room import Debating, Seats, manual, say
from engine.convoys.store import Convoys
from engine.convoys.team_move import ticks
from engine.convoys.team_notes import TeamNotes
from engine.convoys.teams import Team, Teams
from engine.runs.transcript import Message, transcript
from engine.status.views import teams as desk
from engine.workspace.text import later, series, tr
from screens.dialogs.base import Confirm
from screens.dialogs.forms import Blank, Form
from screens.pages.listing import Acts, Listing
from screens.pages.panel import Panel
from screens.pages.room import RoomScreen, Scene
from screens.widgets.render import Colour
from screens.widgets.rows import Row
from tui.app import Console
from tui.features import convoys
from tui.flows import flow

TOLD = 4  # of a team's latest moves


def personas(app: Console) -> None:
    workspace = app.workspace

    def rows() -> tuple[str, list[Row]]:
        found = cast.personas(workspace).values()
        return tr("Personas"), [
            Row(f"@{it.id} · {it.about}", desk.model_of(workspace, it), "muted", it) for it in found
        ]

    def make(name: str, identity: str, model: str) -> str:
        made = cast.create_persona(workspace, name, identity, model)
        return tr("Saved as {path}", path=made.soul.path)

    def add(_: object) -> None:
        name = Blank(later("Name"), later("such as CFO"))
        identity = Blank(later("Identity"), later("who it is, and what it cares about"))
        model = Blank(later("Model"), later("provider:name, or empty for the default"))
        _fill(app, Form(later("Make a persona"), make, name, identity, model))

    def edit_memory(persona: Persona) -> None:
        here = persona.memory_path(workspace.locality)
        app.edit(here if workspace.tree.has(here) else persona.memory_path())

    acts = {
        ("open", later("room")): lambda _: room(app),
        "add_persona": add,
        "hold_debate": lambda _: _debate(app),
        "edit_persona": lambda persona: app.edit(persona.soul.path),
        "edit_memory": edit_memory,
    }
    empty = later("No personas yet. Press a to make one.")
    preview = partial(desk.of_persona, workspace)
    app.push_screen(Listing(rows, preview, acts, empty=empty, rowless=["add_persona"]))


def room(app: Console, message: str = "") -> None:
    # A runner of its own, because a turn begins in a thread while the console polls its runs.
    store, seats, runner = Convoys(app.workspace), Seats(app.workspace), Runner(app.workspace)

    def scene() -> Scene:
        for run in (turns := seats.turns())[-1:]:
            mark_read(Mailbox(store.database, store.workspace), run)
        said = [each for run in turns for each in transcript(run, app.look)]
        opening = manual() if seats.seated else tr("Make a persona first, with /personas.")
        is_live = any(run.status == "running" for run in turns)
        return Scene(seats.standing, said or [Message("", opening, "aside")], is_live)

    @flow
    async def speak(app: Console, text: str) -> None:
        match await to_thread(say, store, runner, text):
            case Debating(convoy=id_):
                convoys.show(app, id_)
            case str(words):
                app.say(words)
        screen.reload()

    def leave(_: None) -> None:
        runner.close()
        store.database.close()

    app.push_screen(screen := RoomScreen(scene, partial(speak, app)), leave)
    if message:
        screen.composer.remember([message])
        speak(app, message)


def teams(app: Console) -> None:
    crews = Teams(store := Convoys(app.workspace))
    at_work: set[int] = set()

    def rows() -> tuple[str, list[Row]]:
        # By id, so that the cursor stays on a team as it changes.
        return tr("Teams"), [Row(it.name, it.standing, "muted", it.id) for it in crews.listed()]

    def on_team(act: Callable[[Team], object]) -> Callable[[int], None]:
        @flow
        async def read_first(_: Console, id_: int) -> None:
            act(await to_thread(crews.read, id_))

        return partial(read_first, app)

    work = partial(_work, app, crews, at_work)
    acts: Acts = {
        "add_team": lambda _: _add_team(app, crews),
        "give_task": on_team(partial(_give_task, app, crews, work)),
        "work_team": work,
        ("open", later("convoy")): on_team(partial(_open_convoy, app)),
        "add_team_note": on_team(partial(_add_note, app)),
        "add_member": on_team(partial(_add_members, app, crews)),
        "end_team": on_team(partial(_end_team, app, crews)),
    }
    listing = Listing(
        rows,
        lambda id_: desk.of_team(store, crews.read(id_)),
        acts,
        empty=later("No teams yet. Press a to make one."),
        rowless=["add_team"],
    )
    _open(app, listing, store)


def mailbox(app: Console) -> None:
    store = Convoys(app.workspace)
    post, preview = Mailbox(store.database, store.workspace), partial(desk.of_mail, app.workspace)

    def rows() -> tuple[str, list[Row]]:
        yours_first = sorted(post.unsettled(), key=lambda it: (it.recipient != USER, -it.id))
        return tr("Mailbox"), list(map(row, yours_first))

    def row(mail: Delivery) -> Row:
        colour: Colour = "bad" if mail.status == "dead_lettered" else "muted"
        return Row(f"{desk.route_of(mail)} · {mail.label}", mail.standing, colour, mail)

    def send(to: str, body: str) -> str:
        post.send(Mail(sender=USER, body=body), names := names_in(to))
        return tr("Sent to {names}, to be read with their next work.", names=series(names))

    def write(mail: Delivery | None) -> None:
        sender = mail.sender if mail and mail.recipient == USER else ""
        to = Blank(later("To"), later("names, with commas between"), sender)
        _fill(app, Form(later("Write a message"), send, to, Blank(later("Message"), "")))

    def move(operation: Callable[[int], None], mail: Delivery) -> str:
        operation(mail.id)
        return tr("Delivery {id} is {status}.", id=mail.id, status=post.read(mail.id).standing)

    acts = {
        "write_mail": write,
        "dismiss_mail": lambda mail: app.change(partial(move, post.dismiss, mail)),
        "requeue_mail": lambda mail: app.change(partial(move, post.requeue, mail)),
        ("open", later("read")): lambda mail: app.read(mail.label, preview(mail)),
    }
    empty = later("No mail is waiting.")
    _open(app, Listing(rows, preview, acts, empty=empty, rowless=["write_mail"]), store)


@flow
async def _debate(app: Console) -> None:
    def begin(question: str, names: str) -> str:
        with Convoys(app.workspace) as store:
            return str(start_debate(store, question, names_in(names)))

    seated = await to_thread(lambda: Seats(app.workspace).seated)
    question = Blank(later("Question"), later("something to vote for or against"))
    who = Blank(later("Personas"), later("names, with commas between"), ", ".join(seated))
    if id_ := await app.answer_to(Form(later("Hold a debate"), begin, question, who)):
        convoys.show(app, int(id_))


def _add_team(app: Console, crews: Teams) -> None:
    def make(name: str, leader: str, members: str, convoy: str) -> str:
        id_ = crews.store.find(convoy) if convoy else None
        crews.create(name, leader or USER, names_in(members), id_)
        return tr("The team is made. Press t to give it a task.")

    blanks = (
        Blank(later("Name"), later("what it is for")),
        Blank(later("Leader"), later("who sums up, or empty for you")),
        Blank(later("Members"), later("names, with commas between")),
        Blank(later("Convoy"), later("an id, `last`, or empty")),
    )
    known = series(cast.personas(app.workspace)) or tr("none")
    lead = tr("This vault's personas: {ids}.", ids=known)
    _fill(app, Form(later("Make a team"), make, *blanks, lead=lead))


@flow
async def _give_task(app: Console, crews: Teams, work: Callable[[int], Any], team: Team) -> None:
    blanks = (
        Blank(later("Task"), later("what is to be done")),
        Blank(later("For"), later("a member, or empty for whoever is free")),
    )

    def give(task: str, to: str) -> str:
        return crews.assign(team.id, task, to or ANYONE)

    if await app.answer_to(Form(later("Give a task"), give, *blanks, lead=team.name)):
        work(team.id)


@flow
async def _work(app: Console, crews: Teams, at_work: set[int], id_: int) -> None:
    """A move at a time, so that quitting waits for one move at most."""
    if id_ in at_work:
        app.say(tr("working…"))
        return
    at_work.add(id_)
    told, moves = list[str](), ticks(crews, id_)
    try:
        app.say(tr("working…"))
        while move := await to_thread(next, moves, None):
            told.append(move.told)
            going = [] if move.move == "wait" else [tr("working…")]
            app.say(" ".join([*told[-TOLD:], *going]))
            app.reread()
    finally:
        at_work.discard(id_)


def _open_convoy(app: Console, team: Team) -> None:
    if team.convoy:
        convoys.show(app, team.convoy)
    else:
        app.decline(tr("This team has no convoy yet."), tr("Press t to give it a task."))


def _add_note(app: Console, team: Team) -> None:
    def write(name: str, text: str) -> str:
        return tr("Saved as {path}", path=TeamNotes(app.workspace, team).write(name, text))

    name = Blank(later("Name"), later("such as budget"))
    text = Blank(later("Note"), later("what its personas should know"))
    _fill(app, Form(later("Write a team note"), write, name, text, lead=team.name))


def _add_members(app: Console, crews: Teams, team: Team) -> None:
    def add(names: str) -> str:
        crews.add(team.id, names_in(names))
        return series(f"@{it.agent}" for it in crews.read(team.id).members)

    members = Blank(later("Members"), later("names, with commas between"))
    _fill(app, Form(later("Add members"), add, members, lead=team.name))


@flow
async def _end_team(app: Console, crews: Teams, team: Team) -> None:
    def end() -> str:
        (crews.close if was_asked else crews.shut_down)(team.id)
        return tr("Team {id} is {status}.", id=team.id, status=crews.read(team.id).standing)

    if was_asked := team.status == "shutdown_requested":
        question = tr("Close “{name}” without waiting for its members?", name=team.name)
    else:
        question = tr("Shut “{name}” down? Its convoy and notes stay.", name=team.name)
    asking = Confirm(later("End the team"), question, yes=later("go ahead"))
    if team.status == "closed" or await app.answer_to(asking):
        app.change(end)


@flow
async def _fill(app: Console, form: Form) -> None:
    if told := await app.answer_to(form):
        app.say(told)
        app.reread()


def _open(app: Console, screen: Panel, store: Convoys) -> None:
    app.push_screen(screen, lambda _: store.database.close())
