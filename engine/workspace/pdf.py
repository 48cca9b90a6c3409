"""The text of a PDF, as Markdown."""

import threading
from collections import Counter
from contextlib import closing
from typing import Any, NamedTuple

from engine.workspace.errors import UsageError
from engine.workspace.text import printable, series, tr

MAX_BYTES = 20_000_000
MAX_PAGES = 500
LARGER = 1.15  # times the height of the body's letters, for a line to be a heading
HEADING_CHARS = 80
SPARSE = 20  # characters. A scan may have its page number as text

_IMAGE = 3  # FPDF_PAGEOBJ_IMAGE
_ONE_AT_A_TIME = threading.Lock()  # PDFium is not thread-safe


class PdfText(NamedTuple):
    text: str
    unread: list[int]  # the pages that are pictures

    def warning(self, name: object) -> str:
        pages = series(map(str, self.unread))
        return pages and tr(
            "Scanned pages of {path} were not read: {pages}", path=name, pages=pages
        )


def is_pdf(data: bytes) -> bool:
    return data[:1024].lstrip().startswith(b"%PDF-")


def read_pdf(data: bytes, name: object) -> PdfText:
    import pypdfium2 as pdfium  # slow to load

    try:
        with _ONE_AT_A_TIME, closing(pdfium.PdfDocument(data)) as document:
            if len(document) > MAX_PAGES:
                raise UsageError(
                    tr("{path} has over {n} pages.", path=name, n=MAX_PAGES),
                    hint=tr("Save the pages that matter as a PDF of their own."),
                )
            pages = [_lines(page) for page in document]
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise UsageError(
                tr("{path} is locked with a password.", path=name),
                hint=tr("Save a copy without one, and give that."),
            ) from None
        raise UsageError(
            tr("{path} is damaged, or is not a PDF.", path=name), hint=tr("Save it again.")
        ) from None
    unread = [n for n, page in enumerate(pages, start=1) if page is None]
    if not any(pages):
        raise UsageError(
            tr("{path} is scanned: its pages hold no text.", path=name),
            hint=tr("Run it through OCR, such as ocrmypdf, and give the result."),
        )
    heights: Counter[int] = Counter()
    for text, height in (line for page in pages for line in page or ()):
        heights[round(height)] += len(text)
    tall = LARGER * heights.most_common(1)[0][0]

    def written(text: str, height: float) -> str:
        return f"\n## {text}\n" if height > tall and len(text) <= HEADING_CHARS else text

    texts = ("\n".join(written(*line) for line in page) for page in pages if page)
    return PdfText(printable("\n\n".join(texts)).strip(), unread)


def _lines(page: Any) -> list[tuple[str, float]] | None:
    """Each with the height of its first letter. None for a page that is a picture."""
    with closing(page), closing(page.get_textpage()) as letters:
        text, found, start = letters.get_text_range(), [], 0
        if len(text.strip()) < SPARSE and any(it.type == _IMAGE for it in page.get_objects()):
            return None
        for line in text.split("\r\n"):
            if line.strip():
                at = min(start, letters.count_chars() - 1)
                _, bottom, _, top = letters.get_charbox(at, loose=True)
                # PDFium puts this mark where a word was hyphenated at the end of a line.
                found.append((line.replace("\ufffe", "").strip(), top - bottom))
            start += len(line) + 2
        return found
