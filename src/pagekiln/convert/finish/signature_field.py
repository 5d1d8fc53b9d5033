"""The empty field that the sign stage fills. Its look is printed by Chromium, which can draw any name."""

from typing import Any

import pikepdf
from pikepdf import Array, Dictionary, Name, Rectangle

from pagekiln.convert.finish import layers, tags
from pagekiln.errors import PagekilnError
from pagekiln.model.signer import SIGNATURE_FIELD

# A link to this marks where the signature is shown.
_PLACEHOLDER = "pagekiln:signature"
_PRINTED_AND_LOCKED = 132


def add(pdf: pikepdf.Pdf, stamp: pikepdf.Pdf | None, places: list[tuple[pikepdf.Page, Rectangle]]) -> None:
    page, area = pdf.pages[-1], Rectangle(0, 0, 0, 0)
    widget = pdf.make_indirect(Dictionary(Type=Name.Annot, Subtype=Name.Widget, F=_PRINTED_AND_LOCKED))
    if stamp is not None:
        if not places:
            raise PagekilnError(
                "invalid_request",
                f"the signature has no place; give a link to {_PLACEHOLDER} a size, on a printed page",
            )
        page, area = places[-1]
        form = layers.as_form(pdf, stamp.pages[0])
        box = Rectangle(0, 0, area.width, area.height)
        look = pdf.make_stream(
            b"%s /Stamp Do" % layers.fitted(form, box), Type=Name.XObject, Subtype=Name.Form
        )
        look.BBox, look.Resources = box.as_array(), Dictionary(XObject=Dictionary(Stamp=form))
        widget.AP = Dictionary(N=look)
    widget.FT, widget.T, widget.TU = Name.Sig, SIGNATURE_FIELD, "Digital signature"
    widget.Rect, widget.P = area.as_array(), page.obj
    page.obj.Annots = Array([*page.obj.get("/Annots", ()), widget])
    pdf.Root.AcroForm = pdf.make_indirect(Dictionary(Fields=[widget], SigFlags=3))
    if "/StructTreeRoot" in pdf.Root:
        tags.tag_annotation(pdf, page, widget, Name.Form)


def take_placeholders(pdf: pikepdf.Pdf) -> list[tuple[pikepdf.Page, Rectangle]]:
    places = []
    for page in pdf.pages:
        links: list[Any] = list(page.obj.get("/Annots", ()))
        if found := [link for link in links if "/A" in link and link.A.get("/URI") == _PLACEHOLDER]:
            page.obj.Annots = Array(link for link in links if link not in found)
            places += [(page, Rectangle(link.Rect)) for link in found]
    return places
