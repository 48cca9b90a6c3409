"""Reading a bank's file. What could mean two things is asked about, and never guessed."""

from pathlib import Path

from engine.memory.budget.statements.statement import Reading, Statement
from engine.workspace.errors import UserError
from engine.workspace.text import tr

MAX_BYTES = 50_000_000
# Left to choose among a hundred, the library takes a short statement for something rare.
CODE_PAGES = "utf_8 utf_16 cp1252 cp1250 cp1251 cp1253 cp1254 cp932 gb18030 cp949 big5"

_NOT_TEXT = (b"PK\x03\x04", b"%PDF", b"\xd0\xcf\x11\xe0")


def text_of(file: Path, encoding: str = "") -> tuple[str, str]:
    """With the name of its encoding."""
    from charset_normalizer import from_bytes

    if not file.is_file() or file.stat().st_size > MAX_BYTES:
        raise UserError(
            tr("{path} is not a file of up to {n} MB.", path=file, n=MAX_BYTES // 10**6),
            hint=tr("Download a statement as CSV, OFX or MT940."),
        )
    data = file.read_bytes()
    found = from_bytes(data, cp_isolation=[encoding] if encoding else CODE_PAGES.split()).best()
    if found is None or data.startswith(_NOT_TEXT) or not data.strip():
        raise UserError(
            tr("{path} is empty, or is not text.", path=file),
            hint=tr("Download a statement as CSV, OFX or MT940."),
        )
    return str(found).removeprefix("\ufeff"), found.encoding


def read(text: str, how: Reading) -> list[Statement]:
    from engine.memory.budget.statements import formats, tables

    if formats.is_ofx(text):
        return formats.read_ofx(text)
    return formats.read_mt940(text) if formats.is_mt940(text) else [tables.read_table(text, how)]
