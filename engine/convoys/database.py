"""The tables. They share a database with DBOS's, so a change and what it queues commit together."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa
from sqlalchemy import Boolean, Column, Double, ForeignKey, Index, Integer, Table, Text
from sqlalchemy.dialects import postgresql, sqlite

from engine.convoys.location import CONNECT_PATIENCE, FORMAT, ConvoyLocation
from engine.workspace.errors import check_format
from engine.workspace.folders import made_private
from engine.workspace.text import tr
from vault.locks import locked

if TYPE_CHECKING:
    from dbos import DBOSClient

# DBOS finds stored work by these four. Its own default for the version is a hash of the source,
# with which every upgrade would strand every convoy.
APPLICATION = "lifeos-tui"
VERSION = "1"
QUEUE = "tasks"
WORKFLOW = "attempt"

LOCK_WAIT = 30  # seconds
SETUP_LOCK = 0x11FE05  # among Postgres's advisory locks

_GAINED = ("agent", "part")  # columns of `tasks` that an older database lacks

metadata = sa.MetaData()


def _of_convoy(*, key: bool = True) -> Column[int]:
    return Column("convoy", Integer, ForeignKey("convoys.id", ondelete="CASCADE"), primary_key=key)


convoys = Table(
    "convoys",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Text, unique=True),  # with it, creating twice makes one
    Column("title", Text, nullable=False),
    Column("description", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("source", Text),
    Column("locality", Text, nullable=False),
    Column("model", Text),
    Column("theme", Text, nullable=False),
    Column("created", Double, nullable=False),
    *(
        Column(name, Integer, nullable=False, default=0)
        for name in ("version", "total", "done", "failed", "cancelled")
    ),
    sqlite_autoincrement=True,  # DBOS remembers an id after its convoy is deleted
)
tasks = Table(
    "tasks",
    metadata,
    _of_convoy(),
    Column("id", Text, primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("kind", "text", "title", "origin", "status")),
    Column("after", sa.JSON, nullable=False),
    Column("timeout", Double),
    Column("repeatable", Boolean, nullable=False),
    # `unmet` counts prerequisites, and `changed` is the convoy's version at its last change.
    *(
        Column(name, Integer, nullable=False, default=0)
        for name in ("seq", "retries", "unmet", "attempts", "failures", "changed")
    ),
    *(Column(name, Text, nullable=False, default="") for name in ("hold", "error", "output")),
    Column("ticket", Text),  # the id of the one DBOS workflow that may act on it
    *(Column(name, Text) for name in ("cause", "worker", "run", "path")),
    *(Column(name, Double) for name in ("started", "ended")),
    *(Column(name, Text, nullable=False, server_default="") for name in _GAINED),
    Index("tasks_by_status", "convoy", "status", "seq"),
    Index("tasks_by_change", "convoy", "changed"),
    Index(
        "tasks_in_flight",
        "convoy",
        "ticket",
        sqlite_where=sa.text("ticket is not null"),
        postgresql_where=sa.text("ticket is not null"),
    ),
)
edges = Table(
    "edges",
    metadata,
    _of_convoy(),
    Column("prerequisite", Text, primary_key=True),
    Column("dependant", Text, primary_key=True),
)
receipts = Table(
    "receipts",
    metadata,
    _of_convoy(),
    Column("key", Text, primary_key=True),
    Column("task", Text, nullable=False),
    Column("event", Text, nullable=False),
    Column("at", Double, nullable=False),
)
workers = Table(
    "workers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("seen", Double, nullable=False),
)
messages = Table(
    "messages",
    metadata,
    Column("id", Integer, primary_key=True),
    *(
        Column(name, Text, nullable=False)
        for name in ("sender", "type", "form", "subject", "body", "origin", "locality")
    ),
    Column("convoy", Integer, ForeignKey("convoys.id", ondelete="SET NULL")),
    Column("key", Text),
    Column("sent", Double, nullable=False),
    Column("expires", Double),
    sa.UniqueConstraint("sender", "key"),
)
deliveries = Table(
    "deliveries",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("message", Integer, ForeignKey("messages.id"), nullable=False),
    *(Column(name, Text, nullable=False) for name in ("recipient", "status")),
    Column("failures", Integer, nullable=False, default=0),
    Column("reason", Text, nullable=False, default=""),
    Column("token", Text),
    Column("lease", Double),  # when a claim lapses
    Index("deliveries_by_status", "status", "recipient", "id"),
)
teams = Table(
    "teams",
    metadata,
    Column("id", Integer, primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("name", "leader", "status", "folder")),
    Column("convoy", Integer, ForeignKey("convoys.id", ondelete="SET NULL")),
    Column("seen", Double, nullable=False),
)
members = Table(
    "members",
    metadata,
    Column("team", Integer, ForeignKey("teams.id"), primary_key=True),
    Column("agent", Text, primary_key=True),
    Column("closed", Boolean, nullable=False, default=False),
)
# What came from a Homie database. The row outlives what it names, which is never brought back.
imported = Table(
    "imported",
    metadata,
    Column("key", Text, primary_key=True),
    Column("id", Integer, nullable=False),
)
_format = Table("format", metadata, Column("version", Integer, nullable=False))


class Database:
    def __init__(self, place: ConvoyLocation) -> None:
        self.place = place

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        with self._explained(), self.engine.begin() as connection:
            yield connection

    @property
    def now(self) -> sa.ColumnElement[float]:
        return sa.literal_column(f"({self.place.now})", sa.Double)

    def insert_once(self, table: Table) -> sa.Insert:
        """It inserts nothing, and returns nothing, where a unique key is taken."""
        insert = postgresql.insert(table) if self.place.url else sqlite.insert(table)
        return insert.on_conflict_do_nothing()

    @cached_property
    def engine(self) -> sa.Engine:
        with ExitStack() as setup:
            if self.place.url:
                engine = sa.create_engine(
                    self._url,
                    connect_args={"connect_timeout": CONNECT_PATIENCE},
                    execution_options={"schema_translate_map": {None: self.place.schema}},
                    pool_pre_ping=True,
                    max_overflow=-1,
                )
                connection = setup.enter_context(engine.begin())
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(SETUP_LOCK)))
                connection.execute(sa.schema.CreateSchema(self.place.schema, if_not_exists=True))
            else:
                setup.enter_context(locked(made_private(self.place.folder) / "lock", LOCK_WAIT))
                engine = sa.create_engine(
                    self._url,
                    connect_args={"timeout": LOCK_WAIT, "isolation_level": "IMMEDIATE"},
                    max_overflow=-1,
                )
                sa.event.listen(engine, "connect", _tune_sqlite)
                connection = setup.enter_context(engine.begin())
            _set_up(connection, self.place.schema if self.place.url else None)
        return engine

    @cached_property
    def client(self) -> "DBOSClient":
        """Have it before a transaction opens: making it may migrate DBOS's tables."""
        from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer  # reading does without

        with self._explained():
            engine = self.engine
            DBOS.migrate(self._url.render_as_string(hide_password=False), schema=self.place.schema)
            return DBOSClient(
                system_database_engine=engine,
                dbos_system_schema=self.place.schema,
                serializer=DBOSPortableJSONSerializer(),  # its default is pickle
                application_name=APPLICATION,
            )

    def close(self) -> None:
        if "engine" in vars(self):
            self.engine.dispose()

    @property
    def _url(self) -> sa.URL:
        if not self.place.url:
            return sa.URL.create("sqlite", database=str(self.place.file))
        try:
            return sa.make_url(self.place.url).set(drivername="postgresql+psycopg")
        except ValueError as error:
            raise self.place.unusable(error) from None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.DBAPIError as error:
            raise self.place.unusable(error.orig or error) from error


def _tune_sqlite(connection: Any, _: object) -> None:
    connection.execute("pragma journal_mode = wal")
    connection.execute("pragma foreign_keys = on")


def _set_up(connection: sa.Connection, schema: str | None) -> None:
    metadata.create_all(connection)
    if found := connection.scalar(sa.select(_format.c.version)):
        check_format(found, FORMAT, tr("The convoys' database"))
    else:
        connection.execute(_format.insert().values(version=FORMAT))
    has = {column["name"] for column in sa.inspect(connection).get_columns("tasks", schema)}
    table = f'"{schema}".tasks' if schema else "tasks"
    for name in (name for name in _GAINED if name not in has):
        connection.exec_driver_sql(f"alter table {table} add {name} text not null default ''")
