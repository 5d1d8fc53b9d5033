"""Draws a PDF's pages as pictures, each when it is asked for."""

import asyncio
import io
import math

import pypdfium2

from pagekiln.convert.pdfium import THREAD
from pagekiln.model.documents import Pdf

# A till roll can be metres long.
_MOST_PIXELS = 30_000_000


class Pages:
    def __init__(self) -> None:
        self._document: pypdfium2.PdfDocument | None = None

    async def show(self, pdf: Pdf, password: str | None) -> list[tuple[float, float]]:
        """Takes this PDF in place of the last, and gives each page's size in points."""
        return await asyncio.wrap_future(THREAD.submit(self._open, pdf.content, password))

    async def picture(self, number: int, width: int) -> bytes | None:
        """A PNG that is `width` pixels wide, if there is such a page."""
        return await asyncio.wrap_future(THREAD.submit(self._draw, number - 1, width))

    def close(self) -> None:
        if self._document is not None:
            THREAD.submit(self._document.close).result()

    def _open(self, content: bytes, password: str | None) -> list[tuple[float, float]]:
        last, document = self._document, pypdfium2.PdfDocument(content, password)
        # A visible signature is a form field.
        document.init_forms()
        self._document = document
        if last is not None:
            last.close()
        return [document.get_page_size(index) for index in range(len(document))]

    def _draw(self, index: int, width: int) -> bytes | None:
        if self._document is None or not 0 <= index < len(self._document):
            return None
        page = self._document[index]
        across, down = page.get_size()
        bitmap = page.render(scale=min(width / across, math.sqrt(_MOST_PIXELS / (across * down))))
        bitmap.to_pil().save(picture := io.BytesIO(), "PNG", compress_level=1)
        # Left to the garbage collector, these could be closed from another thread.
        bitmap.close()
        page.close()
        return picture.getvalue()
