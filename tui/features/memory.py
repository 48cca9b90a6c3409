"""What is known about the user, cards, and the handoff."""

import asyncio
from collections.abc import Iterator
from functools import partial

from engine.agents.providers.roles import check_cast
from engine.cabinet.chat import conversations
from engine.memory.facts import cards as keeping
from engine.memory.facts.cards import cues
from engine.memory.facts.cards.edits import hits
from engine.rules.anchor import Anchor
from engine.runs.transcript import Message
from engine.status.views import memory as known
from engine.workspace.text import later, series, term, tr
from screens.dialogs.forms import AskForText
from screens.pages.listing import Acts, Listing
from screens.widgets.rows import Row
from tui.app import Console
from tui.features import rules
from tui.flows import flow
from vault.cards import Card, in_force


def remember(app: Console, fact: str = "") -> None:
    if fact:
        app.change(lambda: keeping.remember(app.workspace, fact).words)
    else:
        _ask_for_fact(app, "", "")


def confirm_pasted(app: Console, fact: str) -> None:
    """The command may have come with the paste, and so be somebody else's."""
    _ask_for_fact(app, tr("This was pasted. Keep it as your own words?"), fact)


@flow
async def act_on_cue(app: Console, cue: cues.Cue, message: str) -> None:
    """A correction is a turn of the conversation as well, and is answered once it has landed."""
    if cue.kind == "remember":
        remember(app, cue.text)
        return
    kept = None
    with app.attempt():
        if kept := await asyncio.to_thread(cues.heed, app.workspace, cue):
            app.say(kept.words)
    if not kept or app.workspace.models_for("router"):
        with app.attempt():
            app.conversation.say(message)


def memory(app: Console, words: str = "") -> None:
    workspace, preview = app.workspace, partial(known.of_known, app.workspace)

    def rows() -> tuple[str, list[Row]]:
        found = [Row(it.text, term(it.kind), "muted", it) for it in known.listed(workspace)]
        return tr("What it knows about you: {n}", n=len(found)), found

    acts: Acts = {
        "open": lambda it: app.read(term(it.kind), preview(it)),
        ("edit", later("edit")): partial(_edit_known, app),
        "forget": partial(_forget, app),
    }
    empty = later("Nothing is remembered yet. Type “remember that …” in the chat.")
    app.push_screen(Listing(rows, preview, acts, empty=empty, query=words.strip()))


@flow
async def _edit_known(app: Console, it: known.Known) -> None:
    if isinstance(it.subject, Anchor):
        rules.word_anchor(app, it.subject)
    elif it.kind not in ("card", "belief"):
        app.edit(it.path, it.line)
    elif text := await app.answer_to(AskForText(later("What is true"), it.text, "", it.text)):
        app.change(partial(known.reword, app.workspace, it, text))


def _forget(app: Console, it: known.Known) -> None:
    if isinstance(it.subject, Anchor):
        rules.remove_anchor(app, it.subject)
    else:
        app.change(partial(known.forget, app.workspace, it))


def cards(app: Console) -> None:
    def rows() -> tuple[str, list[Row]]:
        found = in_force(app.workspace.layout)
        count = hits(app.workspace, found)
        listed = [Row(it.text, _tag(it, count[it.path]), "muted", it) for it in found]
        return tr("Cards: {n}", n=len(found)), listed

    def preview(card: Card) -> Iterator[Message]:
        yield Message("", card.text)
        if card.about:
            yield Message("", tr("You had asked: {question}", question=card.about), "aside")
        yield Message("", series(filter(None, (card.path, str(card.day or "")))), "aside")

    acts: Acts = {
        ("open", later("correct")): partial(_correct, app),
        "retire_card": lambda card: app.change(partial(keeping.retire, app.workspace, card)),
        "edit": lambda card: app.edit(card.path),
    }
    empty = later("Nothing is remembered yet. Type “remember that …” in the chat.")
    app.push_screen(Listing(rows, preview, acts, empty=empty))


def handoff(app: Console) -> None:
    conversation = app.conversation
    with app.attempt():
        request = conversations.context_of(conversation.runner.store, conversation.id).handoff()
        check_cast(app.workspace)
        conversation.start(request)


@flow
async def _ask_for_fact(app: Console, lead: str, fact: str) -> None:
    question = AskForText(later("Remember"), lead, later("One fact, in your own words"), fact)
    if answer := await app.answer_to(question):
        remember(app, answer)


@flow
async def _correct(app: Console, card: Card) -> None:
    question = AskForText(later("Correct this card"), card.text, later("What is true"), card.text)
    if right := await app.answer_to(question):
        app.change(lambda: keeping.replace(app.workspace, card, right).words)


def _tag(card: Card, count: int) -> str:
    kind = term("correction") if card.is_pitfall else term("fact")
    return f"{kind} ×{count}" if count > 1 else kind
