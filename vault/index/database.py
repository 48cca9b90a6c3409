"""The index's SQLite file: its schema, and starting again when it cannot be trusted."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from vault.errors import VaultError
from vault.wording import tr

# Raise it when what is indexed changes. Each version has its own file, so none is ever migrated.
FORMAT = 3
BUSY_WAIT = 30  # seconds
CACHE_KIB = 64_000  # at most, and only while a connection is open
# Marks count as letters, since in the scripts of India they are the vowels.
TOKENIZER = '''tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"'''
TITLE_WEIGHT = 5

_SCHEMA = f"""
PRAGMA page_size = 16384;
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE, stamp INTEGER, modified REAL,
    name TEXT, title TEXT, problem TEXT, standing INTEGER, day TEXT, tags TEXT, is_project INTEGER
);
CREATE INDEX IF NOT EXISTS files_by_day ON files (day) WHERE day NOT NULL;
CREATE INDEX IF NOT EXISTS files_by_name ON files (name);
CREATE TABLE IF NOT EXISTS aliases (
    file INTEGER, alias TEXT, PRIMARY KEY (file, alias)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS aliases_by_alias ON aliases (alias);
CREATE TABLE IF NOT EXISTS links (
    file INTEGER, target TEXT, is_wiki INTEGER, name TEXT, PRIMARY KEY (file, target, is_wiki)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS links_by_name ON links (name);
CREATE INDEX IF NOT EXISTS projects ON files (path) WHERE is_project;
CREATE TABLE IF NOT EXISTS tasks (
    file INTEGER, line INTEGER, symbol TEXT, text TEXT, title TEXT, due TEXT, scheduled TEXT,
    start TEXT, created TEXT, completion TEXT, priority TEXT, repeat TEXT, unclear TEXT,
    PRIMARY KEY (file, line)
) WITHOUT ROWID;
-- A part's id is its row in words, and `start` is the number of its first piece.
CREATE TABLE IF NOT EXISTS parts (
    id INTEGER PRIMARY KEY, file INTEGER, start INTEGER, UNIQUE (file, start)
);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(title, body, {TOKENIZER});
-- `mark` names the model and the privacy rules under which a file's passages were embedded.
CREATE TABLE IF NOT EXISTS embedded (
    id INTEGER PRIMARY KEY AUTOINCREMENT, file INTEGER UNIQUE, mark TEXT
);
CREATE TABLE IF NOT EXISTS passages (
    file INTEGER, at INTEGER, digest BLOB, PRIMARY KEY (file, at)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS vectors (digest BLOB PRIMARY KEY, vector BLOB);
-- Merging is what makes a large index slower per note, so write large segments and merge late.
INSERT INTO words (words, rank) VALUES ('hashsize', 16000000);
INSERT INTO words (words, rank) VALUES ('automerge', 32), ('crisismerge', 64);
PRAGMA user_version = 1;
"""
# Anything else, such as a missing table or a bad page, means that the file is damaged.
_NOT_ITS_FAULT = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_READONLY,
)


class DamagedError(VaultError):
    def __init__(self, file: Path) -> None:
        super().__init__(
            tr("The search index was damaged, and is being built again."),
            hint=tr(
                "If this keeps happening, check the disk that holds {folder}.", folder=file.parent
            ),
        )


@contextmanager
def opened(folder: Path) -> Iterator[sqlite3.Connection]:
    """A connection for one piece of work. A damaged file is removed, and DamagedError raised."""
    file = folder / f"index-{FORMAT}.sqlite"
    try:
        with closing(sqlite3.connect(file, timeout=BUSY_WAIT)) as database:
            if not database.execute("PRAGMA user_version").fetchone()[0]:
                database.executescript(_SCHEMA)
                discard(folder, but=file)
            database.execute("PRAGMA synchronous = NORMAL")
            database.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
            yield database
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _NOT_ITS_FAULT:
            raise VaultError(
                tr("The search index cannot be used: {error}.", error=error),
                hint=tr("Check the free space and the permissions in {folder}.", folder=folder),
            ) from None
        discard(folder)
        raise DamagedError(file) from error


def is_whole(database: sqlite3.Connection) -> bool:
    """Whether the last refresh got through every note that had changed."""
    return bool(database.execute("PRAGMA application_id").fetchone()[0])


def mark_whole(database: sqlite3.Connection, whole: bool) -> None:
    if is_whole(database) != whole:
        database.execute(f"PRAGMA application_id = {int(whole)}")


def discard(folder: Path, but: Path | None = None) -> None:
    for file in folder.glob("index-*.sqlite*"):
        if not (but and file.name.startswith(but.name)):
            file.unlink(missing_ok=True)
