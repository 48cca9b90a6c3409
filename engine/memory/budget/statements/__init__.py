"""Reading a bank's file. What could mean two things is asked about, and never guessed."""

from pathlib import Path
from typing import TYPE_CHECKING

from engine.memory.budget.statements.columns import accented_names_in
from engine.memory.budget.statements.statement import OwnMoney, Reading, Statement
from engine.workspace.errors import UserError
from engine.workspace.text import tr

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

MAX_BYTES = 50_000_000
# Left to choose among a hundred, the library takes a short statement for something rare.
CODE_PAGES = "utf_8 utf_16 cp1252 cp1250 cp1251 cp1253 cp1254 cp932 gb18030 cp949 big5"

USUAL = "cp1252"

_NOT_TEXT = (b"PK\x03\x04", b"%PDF", b"\xd0\xcf\x11\xe0")


def text_of(file: Path, encoding: str = "") -> tuple[str, str]:
    """With the name of its code page, if it has one."""
    from charset_normalizer import from_bytes

    if not file.is_file() or file.stat().st_size > MAX_BYTES:
        raise UserError(
            tr("{path} is not a file of up to {n} MB.", path=file, n=MAX_BYTES // 10**6),
            hint=tr("Download a statement as CSV, OFX or MT940."),
        )
    data = file.read_bytes()
    readings = from_bytes(data, cp_isolation=[encoding] if encoding else CODE_PAGES.split())
    if encoding and not readings:
        raise UserError(
            tr("{path} cannot be read as {name}.", path=file, name=encoding),
            hint=tr("Name a code page such as cp1250, or none."),
        )
    if not readings or data.startswith(_NOT_TEXT) or not data.strip():
        raise UserError(
            tr("{path} is empty, or is not text.", path=file),
            hint=tr("Download a statement as CSV, OFX or MT940."),
        )
    found = max(readings, key=_likelihood)
    name = USUAL if USUAL in found.could_be_from_charset else found.encoding
    is_unicode = data.isascii() or found.encoding.startswith("utf")
    return str(found).removeprefix("\ufeff"), "" if is_unicode else name


def _likelihood(reading: "CharsetMatch") -> tuple[bool, int, bool]:
    """A statement has too few words for statistics. Its headers show its language better."""
    headers = accented_names_in(str(reading)[:3000])
    return reading.encoding.startswith("utf"), headers, USUAL in reading.could_be_from_charset


def read(text: str, how: Reading, is_own_money: OwnMoney) -> list[Statement]:
    from engine.memory.budget.statements import formats, tables

    if formats.is_ofx(text):
        return formats.read_ofx(text)
    return (
        formats.read_mt940(text)
        if formats.is_mt940(text)
        else [tables.read_table(text, how, is_own_money)]
    )
