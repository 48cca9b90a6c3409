"""Keeping a decision's tripwires, answering them, and how well their probabilities held."""

from collections.abc import Collection, Iterator

from engine.cabinet.decisions import decision as past
from engine.cabinet.decisions.decision import Decision
from engine.memory.budget.books import has_books, read_books
from engine.workspace.text import counted, one_line, term, tr
from engine.workspace.workspace import Workspace
from vault.document import Document
from vault.errors import ChangedError
from vault.history import Hand
from vault.threads.tripwires import Answers, Tripwire, TripwireState, set_state, tripwires_in


def of(decision: Decision) -> list[Tripwire]:
    return list(tripwires_in(decision.note))


def label(tripwire: Tripwire) -> str:
    return f"{tripwire.day} · {tripwire.chance}% · {tripwire.sign}"


def mark(
    decision: Decision, chosen: Collection[Tripwire], state: TripwireState, by: Hand = ""
) -> str:
    def change(document: Document) -> None:
        now = {(it.day, it.sign): it.line for it in tripwires_in(document.note)}
        for each in chosen:
            if (each.day, each.sign) not in now:
                raise ChangedError(decision.path)
            set_state(document, now[each.day, each.sign], state)
        document.set_field("tripwires", "kept")  # so that it is still read once it has an outcome

    if chosen:
        title = tr("Tripwires: {title}", title=one_line(decision.title, 60))
        decision.workspace.writer(label=title, by=by).edit(decision.path, change)
    return " ".join(tr("“{sign}”: {state}.", sign=it.sign, state=term(state)) for it in chosen)


def due(workspace: Workspace) -> Iterator[tuple[Decision, Tripwire]]:
    for decision in past.listed(workspace):
        yield from (
            (decision, it)
            for it in of(decision)
            if it.state == "kept" and it.day <= workspace.today()
        )


def check_balances(workspace: Workspace) -> list[str]:
    """Those on the cash are answered by code, once every account's figures reach their day."""
    if not has_books(workspace):
        return []
    waiting = [it for it in due(workspace) if it[1].cash_below is not None]
    if not waiting:
        return []
    books, said = read_books(workspace), []
    for decision, each in waiting:
        cash = (
            books.cash(each.currency, each.day) if books.reaches(each.currency, each.day) else None
        )
        if cash is not None and each.cash_below is not None:
            state: TripwireState = "happened" if cash < each.cash_below else "did-not-happen"
            said.append(mark(decision, [each], state, "unasked"))
    return said


def how_they_held(answers: Answers) -> str:
    if not answers.answered:
        return ""
    words = tr(
        "{tripwires} answered: {expected:.1f} were expected to happen, and {happened} did. "
        "Brier score {brier:.2f}, where 0 is perfect and always saying 50% gives 0.25.",
        tripwires=counted(answers.answered, "tripwire"),
        expected=answers.expected,
        happened=answers.happened,
        brier=answers.brier,
    )
    return words + f" {tr('That is too few to go by.')}" * (not answers.are_enough)
