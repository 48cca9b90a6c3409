"""Anchors, corrections, the ledger, localities and the agent's name."""

from asyncio import to_thread
from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from engine.cabinet.kinds import CheckAnchors
from engine.cabinet.oversight import corrections, history
from engine.cabinet.oversight.history import ExplainedEntry
from engine.rules import anchors as store
from engine.rules import settling
from engine.rules.anchor import Anchor
from engine.rules.anchors import AnchorChange, ClosedError
from engine.rules.ledger import verify
from engine.runs.transcript import Message
from engine.status.views.details import complaint
from engine.status.views.rules import of_anchor, of_audit, of_entry, of_locality
from engine.workspace.text import later, one_line, series, term, tr
from screens.dialogs.anchors import Agree
from screens.dialogs.forms import AskForText, Pick
from screens.pages.listing import Acts, Listing
from screens.widgets.rows import Row
from tui.app import Console
from tui.flows import flow


@flow
async def wrong(app: Console, reason: str = "") -> None:
    run = corrections.answered(app.conversation.runs)
    lead = tr("The answer to “{question}”", question=one_line(run.title, 50))
    question = AskForText(later("What was wrong?"), lead, tr("Say what is right, or what to avoid"))
    if said := reason or await app.answer_to(question):
        app.change(partial(corrections.mark_wrong, app.workspace, run, said))


def locality(app: Console, name: str = "") -> None:
    runner = app.conversation.runner
    chosen = runner.workspace.settings.locality_named(name) if name else app.workspace.locality
    if chosen != app.workspace.locality:
        runner.workspace = runner.workspace.within(chosen)
        app.conversation.switch_to(None)
        app.reread()
    app.say(of_locality(app.workspace))


def name(app: Console, new: str = "") -> None:
    give = partial(settling.give_name, app.workspace, "" if new == "none" else new)
    app.change(give if new else partial(settling.told_name, app.workspace))


@flow
async def ledger(app: Console, about: str = "") -> None:
    workspace = app.workspace

    def rows() -> tuple[str, list[Row]]:
        return history.health(workspace).told, list(map(row, history.story(workspace, about)))

    def row(told: ExplainedEntry) -> Row:
        day = f"{workspace.moment(told.entry.time):%Y-%m-%d}"
        return Row(f"{told.entry.id:>3} {day} {told.line}", told.kind, "muted", told)

    preview = partial(of_entry, workspace)
    empty = later("No entry mentions that.") if about else later("Nothing has changed yet.")
    acts = {"open": lambda told: app.read(told.line, preview(told))}
    audit = await to_thread(verify, workspace)
    app.push_screen(listing := Listing(rows, preview, acts, empty=empty))
    app.call_after_refresh(listing.tell, list(of_audit(audit)))


@flow
async def anchors(app: Console) -> None:
    try:
        await to_thread(store.trusted, app.workspace)
    except ClosedError as closed:
        app.tell(*complaint(closed))
        await _mend(app)
        return

    def rows() -> tuple[str, list[Row]]:
        listed = store.trusted(app.workspace)
        owed = {it.anchor for it in settling.owed(app.workspace)}
        return tr("Anchors: {n}", n=len(listed)), [row(it, it in owed) for it in listed]

    def row(anchor: Anchor, is_owed: bool) -> Row:
        note = series([*anchor.facts, *([tr("settling")] if is_owed else [])])
        return Row(f"{anchor.id} {anchor.text}", note, "warn" if is_owed else "muted", anchor)

    def preview(anchor: Anchor) -> Iterator[Message]:
        yield from of_anchor(anchor)
        for told in history.story(app.workspace, kinds=("anchor_change",)):
            if f"anchor:{anchor.id}" in told.entry.refs:
                yield from of_entry(app.workspace, told)

    def check(_: object) -> None:
        app.conversation.start(CheckAnchors(all=True))
        app.come_back()

    acts: Acts = {
        ("add_thread", later("add")): lambda _: word_anchor(app, None),
        ("edit", later("edit")): partial(word_anchor, app),
        ("toggle_thread", later("remove")): partial(remove_anchor, app),
        "check_anchors": check,
    }
    empty = later("No anchors. An anchor is a rule that every agent must keep.")
    app.push_screen(Listing(rows, preview, acts, empty=empty, rowless=["add_thread"]))


@flow
async def word_anchor(app: Console, old: Anchor | None) -> None:
    anchor, heading = old or Anchor(text="", locality=app.workspace.locality), later("Anchor")
    lead = tr("What must no agent do?")
    example = tr("Never suggest that I borrow money")
    if not (text := await app.answer_to(AskForText(heading, lead, example, anchor.text))):
        return
    places = [
        (tr("everywhere"), ""),
        *((term(it), it) for it in app.workspace.settings.all_localities),
    ]
    if (
        place := await app.answer_to(Pick(later("Where does it hold?"), places, anchor.locality))
    ) is None:
        return
    kinds = [
        (tr("Guidance: in every prompt, and chat is read against it"), False),
        (tr("Bright line: code also withholds any reply with certain phrases"), True),
    ]
    if (is_line := await app.answer_to(Pick(heading, kinds, anchor.kind != "guidance"))) is None:
        return
    anchor = replace(anchor, text=text, locality=place)
    if is_line:
        lead, known = tr("The phrases, with ; between them."), "; ".join(anchor.phrases)
        typed = await app.answer_to(AskForText(heading, lead, tr("payday loan; remortgage"), known))
        if not (typed or anchor.patterns):
            return
        if typed and typed != known:
            parts = (each.strip() for each in typed.replace("；", ";").split(";"))
            anchor = replace(anchor, phrases=tuple(filter(None, parts)))
    else:
        anchor = replace(anchor, phrases=(), patterns=())
    await _offer(app, await to_thread(store.putting, app.workspace, anchor))


@flow
async def remove_anchor(app: Console, anchor: Anchor) -> None:
    await _offer(app, await to_thread(store.removing, app.workspace, anchor))


async def _mend(app: Console) -> None:
    ways = [
        (tr("See what changed, and accept it"), store.accepting),
        (tr("Put back the anchors that you last agreed"), store.restoring),
    ]
    if way := await app.answer_to(Pick(later("The anchors' file has changed"), ways)):
        await _offer(app, await to_thread(way, app.workspace))


async def _offer(app: Console, change: AnchorChange) -> None:
    if not change.diff or await app.answer_to(Agree(change.diff)):
        app.change(partial(store.make, app.workspace, change))
