"""The vectors of the notes' passages. This needs numpy, which comes with the extra."""

import sqlite3
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from hashlib import blake2b
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vault.index.ranking import Place
from vault.index.refresh import Progress
from vault.index.words import PART, WINDOW, passage, pieces
from vault.notes import Note

STEP = WINDOW  # pieces from one embedded passage to the next
SHORTLIST = 1000  # passages whose cosine is worked out, of those whose signs agree best

_BESIDE = ThreadPoolExecutor(thread_name_prefix="embedding")

Vector: TypeAlias = NDArray[np.float32]  # of length 1


class Embedder(Protocol):
    name: str

    def __call__(self, text: str) -> Vector: ...


def fill(
    db: sqlite3.Connection,
    embedder: Embedder,
    mark: str,
    pending: Mapping[int, str],
    read: Callable[[str], Note | None],
    progress: Progress,
) -> None:
    """Embed the `pending` files that `read` gives up. `progress` may raise: no work is lost."""
    for done, (file, path) in enumerate(pending.items()):
        progress(done, len(pending))
        rows, cut = [], pieces(note.text) if (note := read(path)) else []
        for at in range(0, len(cut), STEP):
            text = passage(cut, at)
            digest = blake2b(f"{embedder.name}\n{text}".encode(), digest_size=16).digest()
            # Kept by their text, so a note that grows or moves costs only what is new in it.
            if not db.execute("SELECT 1 FROM vectors WHERE digest = ?", (digest,)).fetchone():
                data = embedder(text).astype(np.float16).tobytes()
                with db:
                    db.execute("INSERT OR IGNORE INTO vectors VALUES (?, ?)", (digest, data))
                progress(done, len(pending))
            rows.append((file, at, digest))
        with db:
            # The file has another id by now if it was indexed anew meanwhile.
            claim = "INSERT OR REPLACE INTO embedded SELECT NULL, id, ? FROM files WHERE id = ?"
            if db.execute(claim, (mark, file)).rowcount:
                db.execute("DELETE FROM passages WHERE file = ?", (file,))
                db.executemany("INSERT INTO passages VALUES (?, ?, ?)", rows)
    with db:
        db.execute("DELETE FROM vectors WHERE digest NOT IN (SELECT digest FROM passages)")


@dataclass(frozen=True)
class Space:
    """Every vector, in memory: reading them takes far longer than searching them."""

    version: object
    matrix: NDArray[np.float16]
    signs: NDArray[np.uint64]  # a bit for each number of the matrix, a column for each passage
    starts: list[int]  # the piece that each row's passage starts at
    rows: dict[Place, range]
    places: list[Place]  # of each row

    @classmethod
    def read(cls, db: sqlite3.Connection, mark: str, earlier: "Space | None") -> "Space":
        # Ids are never used twice, so any change alters one of these.
        version = (mark, *db.execute("SELECT count(*), max(id) FROM embedded").fetchone())
        if earlier and earlier.version == version:
            return earlier
        found = db.execute(
            """SELECT file, at, vector FROM passages JOIN embedded USING (file)
               JOIN vectors USING (digest) WHERE mark = ? ORDER BY file, at""",
            (mark,),
        ).fetchall()
        places = [(file, at - at % PART) for file, at, _ in found]
        rows: dict[Place, range] = {}
        for n, place in enumerate(places):
            rows[place] = range(rows[place].start if place in rows else n, n + 1)
        stored = np.frombuffer(b"".join(row[2] for row in found), np.float16)
        matrix = stored.reshape(len(found) or 1, -1)
        return cls(version, matrix, _signs(matrix), [row[1] for row in found], rows, places)


class Cosines:
    """The `Nearness` of one vector to a space that is not empty."""

    def __init__(self, space: Space, embed: Callable[[], Vector]) -> None:
        """It begins at once, in a thread, while the index looks for the question's words."""
        self._space = space
        self._ranked = _BESIDE.submit(self._rank, embed)

    def _rank(self, embed: Callable[[], Vector]) -> list[Place]:
        """Comparing signs reads a sixteenth of the bytes, and seldom loses a near passage."""
        self._vector = embed()
        bits = np.bitwise_count(self._space.signs ^ _signs(self._vector[None]))
        differing = bits.sum(axis=0, dtype=np.uint16)
        rows = np.argpartition(differing, min(SHORTLIST, len(differing)) - 1)[:SHORTLIST]
        ranked = rows[np.argsort(-self._cosines(rows))].tolist()
        return list(dict.fromkeys(map(self._space.places.__getitem__, ranked)))

    def nearest(self, limit: int) -> list[Place]:
        return self._ranked.result()[:limit]

    def of(self, place: Place) -> tuple[float, int] | None:
        """Only after `nearest`."""
        if not (rows := self._space.rows.get(place)):
            return None
        cosines = self._cosines(rows)
        return float(cosines.max()), self._space.starts[rows[cosines.argmax()]]

    def _cosines(self, rows: range | NDArray[np.intp]) -> NDArray[np.float32]:
        # Not `@`: the threads that BLAS starts for it cost more than they save.
        matrix = self._space.matrix[rows].astype(np.float32)
        return np.asarray(np.einsum("ij,j->i", matrix, self._vector))


def _signs(matrix: NDArray[np.floating]) -> NDArray[np.uint64]:
    padded = np.pad(matrix > 0, ((0, 0), (0, -matrix.shape[1] % 64)))
    return np.ascontiguousarray(np.packbits(padded, axis=1).view(np.uint64).T)
