"""An export is read once, onto disk. Previews and the import itself are then drawn from there."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import date, timedelta
from itertools import compress, groupby
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import ValidationError, msgpack, structs

from engine.memory.imports import chatgpt, claude, gemini, parts
from engine.memory.imports.conversation import ImportedConversation, Skipped, key_of
from engine.memory.imports.export import CutShortError, members_of
from engine.memory.imports.preview import Choices, Preview
from engine.workspace.errors import UserError
from engine.workspace.folders import made_private
from engine.workspace.text import one_line, printable, tr
from engine.workspace.workspace import Workspace
from vault.fields import caseless
from vault.locks import locked

LARGE_BYTES = 50_000_000
RECENT = timedelta(days=365)

Progress = Callable[[str, int, int], None]

# Each reader, by a field that only its records have.
_READERS = {"mapping": chatgpt.read, "chat_messages": claude.read, "time": gemini.read}
_TABLES = """
    CREATE TABLE held (key TEXT PRIMARY KEY, private INTEGER) WITHOUT ROWID;
    CREATE TABLE staged (at REAL, private INTEGER, conversation BLOB);
    CREATE INDEX in_order ON staged (at);
"""


class _Staged(NamedTuple):
    day: date
    private: bool
    conversation: ImportedConversation


class Import:
    def __init__(self, workspace: Workspace, path: Path, staging: sqlite3.Connection) -> None:
        self._workspace, self._path, self._staging = workspace, path, staging
        self._read = Preview()
        self._size, self._latest = 0, 0.0
        self._has_manifest = False

    @property
    def suggested_since(self) -> date | None:
        """Of a large export, the last twelve months."""
        latest = min(self._workspace.moment(self._latest).date(), self._workspace.today())
        return latest - RECENT if self._size > LARGE_BYTES else None

    def read(self, progress: Progress) -> None:
        doing, counts, done = tr("Reading {name}", name=self._name), self._read, 0

        def on_read(position: int) -> None:
            progress(doing, done + position, self._size)

        def on_other() -> None:
            counts.other_files += 1

        with members_of(self._path, on_other) as members, _on_disk():
            self._size = sum(member.size for member in members)
            on_read(0)
            self._staging.executescript(_TABLES)
            self._staging.executemany(
                "INSERT OR IGNORE INTO held VALUES (?, ?)", parts.held(self._workspace)
            )
            for member in members:
                try:
                    for record in member.records(on_read):
                        self._stage(record)
                except CutShortError:
                    counts.truncated.append(printable(member.name))
                done += member.size
        if not counts.services:
            raise self._nothing_read()

    def preview(self, choices: Choices) -> Preview:
        counts = structs.replace(self._read, since=choices.since, private=choices.private)
        skipped = Counter[Skipped]()
        for each in self._staged():
            if reason := _left_out(each, choices):
                setattr(counts, reason, getattr(counts, reason) + 1)
            else:
                counts.new += 1
                counts.continued += bool(each.conversation.earlier)
                counts.messages += len(each.conversation.turns)
                counts.first, counts.last = counts.first or each.day, each.day
                skipped.update(each.conversation.skipped)
        return structs.replace(counts, skipped=dict(skipped))

    def write(self, choices: Choices, progress: Progress) -> Preview:
        """Each part is whole or absent, so an import that was stopped is finished by the next."""
        counts, done = structs.replace(self.preview(choices), written=[]), 0
        # The same import, taken up again, is the same change to undo.
        run = f"import-{key_of(self._name, self._size, choices)}"
        writer = self._workspace.writer(label=tr("Import {name}", name=self._name), run=run)
        for private in (False, True):
            taken = (
                each
                for each in self._staged()
                if (each.private or choices.private) == private and not _left_out(each, choices)
            )
            for month, of_month in groupby(taken, lambda each: f"{each.day:%Y-%m}"):
                for text, messages in _packed(parts.opening(month, private=private), of_month):
                    progress(tr("Writing the notes"), done, counts.messages)
                    path = parts.next_path(self._workspace, month)
                    counts.written.append(writer.create(path, text))
                    done += messages
        return counts

    @property
    def _name(self) -> str:
        return printable(self._path.resolve().name)

    def _stage(self, record: object) -> None:
        counts = self._read
        if isinstance(record, dict) and "data_files" in record:
            self._has_manifest = True
            counts.other_files += 1
            return
        if not (conversation := _conversation(record)):
            counts.unreadable += 1
            return
        if conversation.service not in counts.services:
            counts.services.append(conversation.service)
        if not conversation.turns:
            is_unknown = "unknown" in conversation.skipped
            counts.unreadable += is_unknown
            counts.empty += not is_unknown
            return
        self._latest = max(self._latest, conversation.at)
        whole = self._held(parts.heading_key(conversation))
        held = [whole or self._held(turn.key) for turn in conversation.turns]
        new = tuple(turn for turn, row in zip(conversation.turns, held, strict=True) if not row)
        if not new:
            counts.already += 1
            counts.already_public += (False,) in held
            return
        if earlier := tuple(compress(conversation.turns, held)):
            at = new[0].at or conversation.at
            conversation = structs.replace(conversation, at=at, turns=new, earlier=earlier)
        # Held from now on, since an export's files can overlap. NULL: it is not in the vault yet.
        self._staging.executemany(
            "INSERT OR IGNORE INTO held VALUES (?, NULL)", ((turn.key,) for turn in new)
        )
        # What began in private goes on in private.
        row = (conversation.at, (True,) in held, msgpack.encode(conversation))
        self._staging.execute("INSERT INTO staged VALUES (?, ?, ?)", row)

    def _held(self, key: str) -> tuple[bool | None] | None:
        found = self._staging.execute("SELECT private FROM held WHERE key = ?", (key,))
        return next(found, None)

    def _staged(self) -> Iterator[_Staged]:
        rows = self._staging.execute("SELECT at, private, conversation FROM staged ORDER BY at")
        for at, private, data in rows:
            day = self._workspace.moment(at).date()
            yield _Staged(day, bool(private), msgpack.decode(data, type=ImportedConversation))

    def _nothing_read(self) -> UserError:
        if self._has_manifest and not self._read.truncated:
            # The links open the whole account's history, so none is shown.
            return UserError(
                tr("{name} has only Claude's manifest of download links.", name=self._name),
                hint=tr(
                    "In a browser that is signed in to Claude, open the `export_url` of each "
                    "conversations file that it lists. Then import that .zip, or a folder of them. "
                    "A link works once, for 24 hours: after that, export again."
                ),
            )
        said = (
            tr("{name} is cut short, or is not JSON in UTF-8.", name=self._read.truncated[0])
            if self._read.truncated
            else tr("No ChatGPT, Claude or Gemini conversation is in {name}.", name=self._name)
        )
        return UserError(
            said,
            hint=tr(
                "Give the export's .zip, its folder, or its JSON file. "
                "For Gemini, ask Takeout for My Activity as JSON, not HTML."
            ),
        )


@contextmanager
def importing(workspace: Workspace, path: Path) -> Iterator[Import]:
    """One at a time, or each would add what it did not see the other add."""
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(made_private(workspace.state) / "import.lock", 0))
        except TimeoutError:
            raise UserError(
                tr("Another import into this vault is under way."),
                hint=tr("Try again when it has finished."),
            ) from None
        # With no name, SQLite uses a temporary file that not even a kill leaves behind.
        staging = stack.enter_context(closing(sqlite3.connect("", check_same_thread=False)))
        yield Import(workspace, path, staging)


@contextmanager
def _on_disk() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise UserError(
            tr("The export could not be set aside to be sorted: {reason}.", reason=error),
            hint=tr("Free some space, or set TMPDIR to a folder that has it."),
        ) from None


def _conversation(record: object) -> ImportedConversation | None:
    fields = record if isinstance(record, dict) else {}
    try:
        return next((read(record) for field, read in _READERS.items() if field in fields), None)
    except (ValidationError, ValueError):
        return None


def _left_out(staged: _Staged, choices: Choices) -> Literal["outside_dates", "excluded", ""]:
    if not (choices.since or date.min) <= staged.day <= (choices.until or date.max):
        return "outside_dates"
    if words := [_folded(word) for word in choices.exclude if word.strip()]:
        whole = staged.conversation
        text = _folded(" ".join([whole.title, *(it.text for it in whole.earlier + whole.turns)]))
        if any(word in text for word in words):
            return "excluded"
    return ""


def _folded(text: str) -> str:
    return one_line(caseless(text))


def _packed(opening: str, month: Iterator[_Staged]) -> Iterator[tuple[str, int]]:
    """Each part's text, and how many messages it holds. No conversation is split."""
    text, messages = opening, 0
    for conversation in _sessions(month):
        session = parts.session(conversation)
        if messages and len(text) + len(session) > parts.PART_CHARS:
            yield text, messages
            text, messages = opening, 0
        text, messages = text + session, messages + len(conversation.turns)
    yield text, messages


def _sessions(month: Iterator[_Staged]) -> Iterator[ImportedConversation]:
    for (_, by_day), staged in groupby(month, lambda it: (it.day, it.conversation.by_day)):
        conversations = (each.conversation for each in staged)
        if by_day:
            first = next(conversations)
            later = (turn for each in conversations for turn in each.turns)
            yield structs.replace(first, turns=(*first.turns, *later))
        else:
            yield from conversations
