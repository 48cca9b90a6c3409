"""The command line's two channels. Data goes to stdout; progress and errors go to stderr."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

import msgspec

from engine.runs.transcript import Message
from engine.workspace.text import one_line, printable

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID


def data(text: str = "") -> None:
    print(printable(text), flush=True)


def as_json(value: object) -> None:
    print(msgspec.json.encode(value).decode(), flush=True)


def aside(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def spoken(message: Message) -> str:
    gap = "\n" if message.is_block else ": "
    return f"{message.speaker}{gap}{message.plain}" if message.speaker else message.plain


def columns(rows: Iterable[Sequence[object]], indent: str = "") -> None:
    """The last column is not padded, so it may hold anything."""
    from rich.cells import cell_len  # not for JSON, which scripts want quickly

    from screens.widgets.cells import padded

    table = [[one_line(printable(str(cell))) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    for row in table:
        data(indent + "  ".join([*map(padded, row[:-1], widths), row[-1]]))


@contextmanager
def progress(*, in_bytes: bool = False) -> Iterator[Callable[[str, int, int], None]]:
    """A bar on a terminal, and elsewhere one line for each thing done. Unused, it shows nothing."""
    with ExitStack() as stack:
        said: set[str] = set()

        @cache
        def bar() -> "tuple[Progress, TaskID]":
            from rich import progress as parts  # slow to import, and usually not needed
            from rich.console import Console

            count = parts.DownloadColumn() if in_bytes else parts.MofNCompleteColumn()
            words = parts.TextColumn("{task.description}", markup=False)
            shown = parts.Progress(
                words, parts.BarColumn(), count, console=Console(stderr=True), transient=True
            )
            return stack.enter_context(shown), shown.add_task("", total=None)

        def report(doing: str, done: int, total: int) -> None:
            if sys.stderr.isatty():
                shown, task = bar()
                shown.update(
                    task, description=printable(doing), completed=done, total=total or None
                )
            elif doing not in said:
                said.add(doing)
                aside(doing)

        yield report
