"""Finding the conversation files of an export, and reading them a record at a time."""

import codecs
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile, is_zipfile

import ijson

from engine.workspace.errors import UsageError, UserError
from engine.workspace.text import printable, tr

CHUNK_CHARS = 256_000
HEAD_BYTES = 4096
MAX_DEPTH = 200

_CONVERSATIONS = re.compile(r"conversations.*\.(json|zip)", re.IGNORECASE)
# Takeout translates the names of its folders and files, but not that of the product.
_GEMINI = re.compile(rb'"header"\s*:\s*"[^"]*(Gemini|Bard)')
_MANIFEST = re.compile(rb'"data_files"\s*:.*"export_url"', re.DOTALL)
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_LONE_SURROGATE = re.compile(r"(?i)(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w")
_BRACKET = re.compile(r"[\[\]{}]")
_STEPS = {"[": 1, "{": 1, "]": -1, "}": -1}
_UNZIPPING = (BadZipFile, zlib.error, EOFError)


class CutShortError(Exception):
    """The rest of a file cannot be read."""


class _Depth:
    """The parser's time and memory grow with the square of the nesting, so that is limited."""

    def __init__(self, name: str) -> None:
        self._name, self._depth, self._in_string = name, 0, False

    def follow(self, chunk: str) -> None:
        pieces = chunk.replace("\\\\", "").replace('\\"', "").split('"')
        brackets = _BRACKET.findall("".join(pieces[self._in_string :: 2]))
        depths = list(accumulate(map(_STEPS.__getitem__, brackets), initial=self._depth))
        self._depth, self._in_string = depths[-1], self._in_string == len(pieces) % 2
        if max(depths) > MAX_DEPTH:
            raise UserError(
                tr("{path} is nested over {limit} levels deep.", path=self._name, limit=MAX_DEPTH),
                hint=tr("No export is. Give the export's .zip, its folder, or its JSON file."),
            )


@dataclass(frozen=True)
class ExportFile:
    name: str
    size: int
    open: Callable[[], IO[bytes]]

    def records(self, on_read: Callable[[int], None]) -> Iterator[object]:
        """`on_read` is told the bytes read so far. Every record before a flaw is given."""
        is_empty = True
        for record in self._parsed(on_read, "conversations.item"):
            is_empty = False
            yield record
        # Only now is an object known to wrap no list, and so to be a record itself.
        if is_empty:
            yield from self._parsed(on_read, "")

    def _parsed(self, on_read: Callable[[int], None], in_object: str) -> Iterator[object]:
        """The items of a list, or else what is at the place `in_object`."""
        found = ijson.sendable_list()
        try:
            with self.open() as file:
                parser, depth = None, _Depth(self.name)
                # Unlike TextIOWrapper, this reads a file that is cut inside a character up to it.
                for chunk in _chunks(codecs.getreader("utf-8-sig")(file)):
                    depth.follow(chunk)
                    prefix = in_object if chunk.lstrip().startswith("{") else "item"
                    parser = parser or ijson.items_coro(found, prefix)
                    parser.send(chunk.encode())
                    yield from found
                    found.clear()
                    on_read(file.tell())
                if parser is None:
                    raise CutShortError
                parser.close()
        except UnicodeDecodeError:
            raise UserError(
                tr("{path} is not UTF-8 text.", path=printable(self.name)),
                hint=tr("Import the export as it was downloaded, or save this file as UTF-8."),
            ) from None
        except (ijson.JSONError, *_UNZIPPING):
            yield from found
            raise CutShortError from None


@contextmanager
def members_of(
    path: Path, on_other: Callable[[], None] = lambda: None
) -> Iterator[list[ExportFile]]:
    """`path` is an archive, its folder or one JSON file. `on_other` hears of each other file."""
    if not (path.is_file() or path.is_dir()):
        raise UsageError(
            tr("There is no export at {path}.", path=path),
            hint=tr("Give the export's .zip, its folder, or its JSON file."),
        )
    with ExitStack() as archives:
        try:
            if path.is_dir():
                files = (_on_disk(it) for it in sorted(path.rglob("*")) if it.is_file())
                members = list(_wanted(files, archives, on_other))
            elif path.suffix.lower() == ".zip" or is_zipfile(path):
                members = list(_wanted(_zipped(_on_disk(path), archives), archives, on_other))
            else:
                members = [_on_disk(path)]
        # zipfile raises RuntimeError for a password, and for a compression that it lacks.
        except (*_UNZIPPING, RuntimeError):
            raise UserError(
                tr("{path} is cut short, damaged or locked, and cannot be unzipped.", path=path),
                hint=tr("Download it again, or unpack what you can and import that folder."),
            ) from None
        yield members


def _wanted(
    files: Iterator[ExportFile], archives: ExitStack, on_other: Callable[[], None]
) -> Iterator[ExportFile]:
    for file in files:
        name = PurePosixPath(file.name).name.lower()
        is_archive = _CONVERSATIONS.fullmatch(name) and name.endswith(".zip")
        for member in _zipped(file, archives) if is_archive else [file]:
            if _is_wanted(member):
                yield member
            else:
                on_other()


def _is_wanted(member: ExportFile) -> bool:
    name = PurePosixPath(member.name).name.lower()
    if not name.endswith(".json"):
        return False
    with member.open() as file:
        head = file.read(HEAD_BYTES)
    return bool(_CONVERSATIONS.fullmatch(name) or _GEMINI.search(head) or _MANIFEST.search(head))


def _on_disk(file: Path) -> ExportFile:
    return ExportFile(file.name, file.stat().st_size, lambda: file.open("rb"))


def _zipped(member: ExportFile, archives: ExitStack) -> Iterator[ExportFile]:
    archive = archives.enter_context(ZipFile(archives.enter_context(member.open())))
    for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
        if not entry.is_dir():
            yield ExportFile(entry.filename, entry.file_size, partial(archive.open, entry))


def _chunks(text: codecs.StreamReader) -> Iterator[str]:
    """Without the halves of emoji that a cut-off title leaves, at which the parser would stop."""
    while chunk := text.read(CHUNK_CHARS):
        while "\\" in chunk[-12:] and (more := text.read(64)):  # never between two halves
            chunk += more
        if _SURROGATE.search(chunk):
            chunk = _LONE_SURROGATE.sub(lambda escape: escape[1] or "\ufffd", chunk)
        yield chunk
