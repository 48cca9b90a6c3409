"""Past decisions: how they turned out, their tasks and tripwires, and a page of one."""

from asyncio import to_thread
from collections.abc import Iterator
from functools import partial

from engine.cabinet.decisions import decision as past
from engine.cabinet.decisions import page
from engine.cabinet.decisions import tasks as todo
from engine.cabinet.decisions import tripwires as wires
from engine.cabinet.decisions.chart import chart
from engine.cabinet.decisions.decision import Decision
from engine.cabinet.decisions.outcomes import NOT_YET_DAYS, OUTCOMES, record, review_on, skip
from engine.runs.transcript import Message
from engine.status.views.details import of_body
from engine.upkeep.reminders.asking import how_it_comes
from engine.workspace.errors import UserError
from engine.workspace.text import later, one_line, paragraphs, series, term, tr
from engine.workspace.threads import Thread
from screens.dialogs.base import Confirm
from screens.dialogs.forms import Pick, RemarkQuestion, Ticks
from screens.pages.listing import Acts, Listing
from screens.widgets.render import Colour
from screens.widgets.rows import Row
from tui.app import Console
from tui.features import deliberation
from tui.flows import flow
from vault.threads.tripwires import Tripwire, TripwireState

_COLOURS: dict[str, Colour] = {"good": "good", "bad": "bad"}


def decisions(app: Console) -> None:
    def rows() -> tuple[str, list[Row]]:
        listed = past.listed(app.workspace)
        return tr("Decisions: {n}", n=f"{len(listed):,}"), list(map(row, listed))

    def row(it: Decision) -> Row:
        label = f"{it.day or ''!s:10} {it.mark:>4}  {it.title}"
        colour = "warn" if it.is_due else _COLOURS.get(it.outcome, "muted")
        return Row(label, it.standing, colour, it.path)

    def preview(path: str) -> Iterator[Message]:
        return _described(past.at(app.workspace, path))

    acts: Acts = {
        "record_outcome": partial(ask_outcome, app),
        "accept_tasks": partial(_offer_tasks, app),
        "keep_tripwires": partial(_offer_tripwires, app),
        "make_convoy": partial(_make_convoy, app),
        "export_page": partial(_export, app),
        "change_fact": partial(_what_if, app),
        "open": lambda path: app.read(past.at(app.workspace, path).title, preview(path)),
    }
    empty = later("No decisions yet. /decide makes one.")
    app.push_screen(Listing(rows, preview, acts, empty=empty))


@flow
async def outcomes(app: Console) -> None:
    found = await to_thread(lambda: chart(past.listed(app.workspace)))
    way_on = "" if found.charted else tr("Record one in /decisions.")
    text = paragraphs(found.told(app.look), way_on)
    app.read(tr("Scores against outcomes"), [Message("", text, "verbatim")])


def tasks(app: Console) -> None:
    _offer_tasks(app, None)


@flow
async def tripwires(app: Console) -> None:
    """Those that are due are asked about. Otherwise the latest decision's are offered."""
    checked = await to_thread(wires.check_balances, app.workspace)
    for said in checked:
        app.say(said)
    due = await to_thread(lambda: list(wires.due(app.workspace)))
    for decision, each in due:
        if not await _answered(app, decision, each):
            break
    if not (due or checked):
        _offer_tripwires(app, None)


@flow
async def ask_tripwire(app: Console, thread: Thread) -> None:
    decision = past.at(app.workspace, thread.path)
    for each in wires.of(decision):
        if (each.day, each.sign) == (thread.due, thread.title):
            await _answered(app, decision, each)


async def _answered(app: Console, decision: Decision, tripwire: Tripwire) -> bool:
    options: list[tuple[str, TripwireState]] = [
        (term("did-not-happen"), "did-not-happen"),
        (term("happened"), "happened"),
        (tr("skip: do not ask again"), "skipped"),
    ]
    lead = f"{decision.title}\n{wires.label(tripwire)}"
    if state := await app.answer_to(Pick(later("Did it happen?"), options, lead=lead)):
        app.change(partial(wires.mark, decision, [tripwire], state))
    return bool(state)


@flow
async def _offer_tripwires(app: Console, path: str | None) -> None:
    decision = await _chosen(app, path)
    if not (offered := [it for it in wires.of(decision) if it.state == "offered"]):
        app.decline(tr("“{title}” has no tripwire left to keep.", title=decision.title))
        return
    lead = tr(
        "{title}. Those that you keep become threads. Space unticks one.", title=decision.title
    )
    ticks = Ticks(
        later("Tripwires"), lead, [(wires.label(it), it, True) for it in offered], yes=later("keep")
    )
    if chosen := await app.answer_to(ticks):
        app.change(lambda: f"{wires.mark(decision, chosen, 'kept')} {how_it_comes(app.workspace)}")


def export(app: Console, file: str = "") -> None:
    _export(app, None, file.strip())


@flow
async def ask_outcome(app: Console, path: str) -> None:
    decision = past.at(app.workspace, path)
    options: list[tuple[str, str]] = [(term(outcome), outcome) for outcome in OUTCOMES]
    if decision.outcome:
        options.append((tr("too early to tell: take the outcome back"), "tbd"))
    else:
        options.append((tr("not yet: ask again in {n} days", n=NOT_YET_DAYS), "later"))
        options.append((tr("skip: do not ask again"), "skip"))
    question = tr("Was it right? {title}", title=one_line(decision.title, 50))
    match await app.answer_to(Pick(question, options, decision.outcome)):
        case "later":
            app.change(partial(review_on, decision, str(NOT_YET_DAYS)))
        case "skip":
            app.change(partial(skip, decision))
        case "tbd":
            app.change(partial(record, decision, "tbd"))
        case ("good" | "neutral" | "bad") as outcome:
            lead = tr("{label}: {value}", label=decision.title, value=term(outcome))
            if (remark := await app.answer_to(RemarkQuestion(lead))) is not None:
                app.change(partial(record, decision, outcome, remark))


@flow
async def _offer_tasks(app: Console, path: str | None) -> None:
    decision = await _chosen(app, path)
    if not (items := await to_thread(todo.items, decision)):
        app.decline(tr("“{title}” has no action items.", title=decision.title))
        return
    lead = tr("{title}. Space ticks an item, to make it a task.", title=decision.title)
    options = [(item.label, item, False) for item in items]
    ticks = Ticks(later("Action items"), lead, options, yes=later("add tasks"))
    if (chosen := await app.answer_to(ticks)) is not None:
        app.change(lambda: todo.told(todo.accept(decision, chosen)))


@flow
async def _export(app: Console, path: str | None, file: str = "") -> None:
    if file == "-":
        app.decline(tr("The console cannot print a page."), tr("Name a file, or none."))
        return
    decision = await _chosen(app, path)
    target = page.target(decision, file)
    for question in (asked := page.doubts(decision, target)).values():
        if not await app.answer_to(Confirm(later("Export"), question, yes=later("export"))):
            return
    app.change(lambda: page.save(page.page(decision), target, replace="replace" in asked))


def _make_convoy(app: Console, path: str) -> None:
    from tui.features.convoys import from_decision  # it loads the database's library

    from_decision(app, path)


def _what_if(app: Console, path: str) -> None:
    decision = past.at(app.workspace, path)
    if not (run := decision.run()):
        raise UserError(
            tr("The run behind “{title}” is not on this machine.", title=decision.title),
            hint=tr("Deliberate afresh, with /decide."),
        )
    deliberation.change_a_fact(app, run)


async def _chosen(app: Console, path: str | None) -> Decision:
    """With no path, the latest."""
    return await to_thread(past.at if path else past.find, app.workspace, path or "last")


def _described(decision: Decision) -> Iterator[Message]:
    title = decision.workspace.theme.short_title
    scores = series(f"{title(it)} {round(score, 1):g}" for it, score in decision.scores.items())
    if problem := decision.note.problem:
        yield Message("", tr("Not fully read: {problem}", problem=problem), "warning")
    yield Message("", "\n".join(filter(None, (decision.path, scores))), "aside")
    yield from of_body(decision.note.body)
