"""The budget, importing a statement, and the forecast."""

from asyncio import to_thread
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from msgspec import structs

from engine.cabinet.decisions import tripwires
from engine.memory.budget import importing, journal, plan
from engine.memory.budget.books import Holding, Spent, has_books, read_books, words_for_a_rule
from engine.memory.budget.files import Transaction
from engine.memory.budget.importing import Choices, Preview
from engine.memory.budget.statements.statement import DoubtError
from engine.runs.transcript import Message
from engine.status.views import budget as views
from engine.workspace.errors import UserError
from engine.workspace.text import later, tr
from screens.dialogs.forms import AskForText, Blank, Form, Pick
from screens.pages.listing import Acts, Listing
from screens.widgets.rows import Row
from tui.app import Console
from tui.features.budget_cli import forecast_of
from tui.flows import flow, path_typed

LISTED = 5000  # of the latest transactions

_COLUMNS = {
    "date": later("Date"),
    "payee": later("Payee"),
    "amount": later("Amount"),
    "debit": later("Money out"),
    "credit": later("Money in"),
    "balance": later("Balance"),
}


def budget(app: Console, argument: str = "") -> None:
    verb, _, rest = argument.strip().partition(" ")
    if verb == "journal":
        app.change(
            partial(journal.point_at, app.workspace, None if rest == "none" else path_typed(rest))
        )
    elif verb == "balance":
        _correct(app, Holding(rest, "", "cash", None, app.workspace.today()))
    elif verb not in ("", "spending", "transactions", "rule", "allocate"):
        _import(app, rest if verb == "import" else argument)
    elif has_books(app.workspace):
        app.push_screen(_listing(app))
    else:
        _import(app, "")


@flow
async def forecast(app: Console, words: str = "") -> None:
    text = await to_thread(lambda: views.forecast(*forecast_of(app.workspace, words)))
    app.read(tr("Forecast"), [Message("", text, "verbatim")])


def _listing(app: Console) -> Listing:
    overview = [""]

    def rows() -> tuple[str, list[Row]]:
        overview[0] = views.overview(books := read_books(app.workspace))
        spent = books.spending(*views.month_of(books.latest_month))
        return tr("Budget"), [
            Row(tr("Overview"), "", "muted", "overview"),
            *(
                Row(it.name, views.money(it.balance, it.currency), "accent", it)
                for it in views.shown_holdings(books)
            ),
            *(
                Row(
                    f"{books.latest_month:%Y-%m} {it.category}",
                    views.money(it.spent, it.currency),
                    "warn" if it.allocated and it.spent > it.allocated else "good",
                    it,
                )
                for it in spent
            ),
            *(
                Row(f"{it.day} {it.payee}", f"{it.category} {views.money(it.amount)}", "muted", it)
                for it in books.rows[: -LISTED - 1 : -1]
            ),
        ]

    def preview(subject: object) -> Iterator[Message]:
        text = views.of_transaction(subject) if isinstance(subject, Transaction) else overview[0]
        yield Message("", text, "verbatim")

    acts: Acts = {
        "open": lambda it: app.read(tr("Budget"), preview(it)),
        ("edit", later("correct")): partial(_correct, app),
        ("add_thread", later("import")): lambda _: _import(app, ""),
    }
    return Listing(rows, preview, acts, empty="", rowless=["add_thread"])


@flow
async def _correct(app: Console, subject: object) -> None:
    workspace, amount = app.workspace, Blank(later("Amount"), "1234.50")
    if isinstance(subject, Transaction):
        words = Blank(later("Words"), "", words_for_a_rule(subject.payee))
        category = Blank(later("Category"), later("such as food, or transfer"))
        lead = tr("Every transaction with these words goes in this category.")
        form = Form(later("Rule"), partial(plan.make_rule, workspace), words, category, lead=lead)
    elif isinstance(subject, Spent):
        allocate = partial(plan.allocate, workspace, subject.category, currency=subject.currency)
        form = Form(later("A month's allocation"), allocate, amount, lead=subject.category)
    elif isinstance(subject, Holding):
        form = Form(
            later("Today's balance"),
            partial(plan.set_balance, workspace),
            Blank(later("Account"), "bank", subject.name),
            amount,
            Blank(later("Currency"), "EUR", subject.currency),
            Blank(
                later("Kind"), later("cash, card or loan"), subject.kind * bool(subject.currency)
            ),
        )
    else:
        app.edit(plan.PLAN)
        return
    if said := await app.answer_to(form):
        app.say(said)
        app.reread()


@flow
async def _import(app: Console, typed: str) -> None:
    asking = AskForText(
        later("Import a statement"),
        tr("A CSV, OFX, QFX or MT940 file from your bank."),
        "~/Downloads/statement.csv",
    )
    if not (typed := typed or await app.answer_to(asking) or ""):
        return
    file, choices, lead = path_typed(typed), Choices(), ""
    while True:
        try:
            shown = await to_thread(importing.preview, app.workspace, file, choices)
        except DoubtError as doubt:
            options = [(words, value) for value, words in doubt.answers.items()]
            if not (
                answer := await app.answer_to(
                    Pick(later("Import a statement"), options, lead=str(doubt))
                )
            ):
                return
            choices = replace(
                choices, reading=structs.replace(choices.reading, **{doubt.about: answer})
            )
            continue
        except UserError as error:
            if not file.is_file():
                raise
            shown, lead = None, f"{error} {error.hint}"
        if shown:
            reading = shown.batches[0].statement.reading
            ways = [
                (tr("Import it"), "import"),
                (tr("Change the account or the columns"), "change"),
            ]
            ways += [(tr("Swap money in and out"), "swap")] * bool(reading and reading.spending)
            match await app.answer_to(
                Pick(later("Import a statement"), ways, lead=views.of_preview(shown))
            ):
                case None:
                    return
                case "import":
                    app.change(partial(_write, app, shown))
                    return
                case "swap" if reading:
                    other = "positive" if reading.spending == "negative" else "negative"
                    choices = replace(
                        choices, reading=structs.replace(choices.reading, spending=other)
                    )
                    continue
            lead = tr(
                "The columns: {columns}", columns=", ".join(shown.batches[0].statement.headers)
            )
        if not (changed := await _changed(app, choices, shown, lead)):
            return
        choices = changed


def _write(app: Console, shown: Preview) -> str:
    return " ".join(
        [importing.write(app.workspace, shown), *tripwires.check_balances(app.workspace)]
    )


async def _changed(
    app: Console, choices: Choices, shown: Preview | None, lead: str
) -> Choices | None:
    batch = shown.batches[0] if shown else None
    columns = ((batch and batch.statement.reading) or choices.reading).columns
    answers: list[str] = []

    def keep(*typed: str) -> str:
        answers.extend(typed)
        return tr("Changed.")

    form = Form(
        later("Import a statement"),
        keep,
        Blank(later("Account"), "bank", batch.name if batch else choices.account),
        Blank(later("Currency"), "EUR", batch.account.currency if batch else choices.currency),
        *(
            Blank(label, later("a column's name or number"), columns.get(role, ""))
            for role, label in _COLUMNS.items()
        ),
        Blank(later("Code page"), later("such as cp1250, if names look wrong"), choices.encoding),
        lead=lead,
        editing=True,
    )
    if not await app.answer_to(form):
        return None
    account, currency, *names, encoding = answers
    named = {
        role: name for role, name in zip(_COLUMNS, names, strict=True) if name or role in columns
    }
    return replace(
        choices,
        account=account,
        currency=currency,
        encoding=encoding,
        reading=structs.replace(choices.reading, columns=named),
    )
