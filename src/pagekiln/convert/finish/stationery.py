"""Makes a caller's stationery fit to be drawn into a document, or says why it is not."""

import io
import threading
from typing import Any

import pikepdf
from cachetools import LRUCache, cached
from pikepdf import Dictionary, Stream

from pagekiln.convert.finish import layers
from pagekiln.errors import PagekilnError
from pagekiln.model import limits

_MARKING = {"BMC", "BDC", "EMC", "MP", "DP"}


@cached(LRUCache(2 * limits.INPUT_BYTES, len), lock=threading.Lock())
def prepared(content: bytes, archival: bool, unicode: bool) -> bytes:
    """Only the drawing of its pages, without the tags that belonged to its own file."""
    try:
        with pikepdf.open(io.BytesIO(content)) as given, pikepdf.new() as plain:
            if not 1 <= len(given.pages) <= 2:
                raise _unfit(f"it has {len(given.pages)} pages; give one, or a first and a following one")
            given.flatten_annotations("print")
            for page in given.pages:
                form = layers.as_form(plain, page)
                box = layers.extent(form)
                sheet = plain.add_blank_page(page_size=(box.width, box.height))
                sheet.obj.Contents = plain.make_stream(layers.drawing(sheet, form, "/Page"))
            for each in plain.objects:
                if isinstance(each, Stream) and each.get("/Subtype") in ("/Form", "/Image"):
                    _untag(each)
                elif unicode and isinstance(each, Dictionary):
                    _check_font(each)
            output = io.BytesIO()
            (_save_archival if archival else pikepdf.Pdf.save)(plain, output)
            return output.getvalue()
    except pikepdf.PasswordError:
        raise _unfit("it has a password") from None
    except pikepdf.PdfError, ValueError, TypeError, ZeroDivisionError:
        raise _unfit("it is not a PDF that can be read") from None


def _untag(drawn: Any) -> None:
    for key in {"/StructParent", "/StructParents", "/Metadata", "/PieceInfo"} & set(drawn.keys()):
        del drawn[key]
    if drawn.Subtype == "/Form" and b"/MCID" in drawn.read_bytes():
        kept = [step for step in pikepdf.parse_content_stream(drawn) if str(step.operator) not in _MARKING]
        drawn.write(pikepdf.unparse_content_stream(kept))


def _check_font(font: Any) -> None:
    is_font = font.get("/Subtype") in ("/Type0", "/Type1", "/TrueType", "/Type3")
    if is_font and "/ToUnicode" not in font and font.get("/Encoding") != "/WinAnsiEncoding":
        message = f"the stationery's font {font.get('/BaseFont', '')} does not say which characters it draws"
        raise PagekilnError("not_conformant", message)


def _save_archival(plain: pikepdf.Pdf, output: io.BytesIO) -> None:
    from pikepdf import pdfa

    try:
        pdfa.save(plain, output, "2b")
    except pdfa.PdfaError as error:
        causes = "; ".join(list(dict.fromkeys(finding.message for finding in error.report.findings))[:3])
        message = f"the stationery does not conform: {causes}. Export it as PDF/A, in RGB"
        raise PagekilnError("not_conformant", message) from None


def _unfit(reason: str) -> PagekilnError:
    return PagekilnError("invalid_request", f"options.stationery: {reason}")
