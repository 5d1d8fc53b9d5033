"""Files inside the PDF, each tied to the document as PDF/A-3 asks."""

import mimetypes

import pikepdf
from pikepdf import AttachedFileSpec, Name

from pagekiln.model.finishing import Attachment
from pagekiln.model.options import INVOICE_FILE, Options

# Python's own table, and not the host's, so that every machine answers alike.
_TYPES = mimetypes.MimeTypes()


def add(pdf: pikepdf.Pdf, options: Options, invoice_profile: str | None) -> None:
    files = list(options.attachments)
    if options.facturx:
        # The two smallest profiles hold less than the page shows.
        relationship = "Data" if invoice_profile in ("MINIMUM", "BASIC WL") else "Alternative"
        fields = {"description": "Factur-X invoice", "media_type": "text/xml", "relationship": relationship}
        files.insert(
            0,
            Attachment.model_validate({"name": INVOICE_FILE, "content": options.facturx.encode(), **fields}),
        )
    for file in files:
        pdf.attachments[file.name] = AttachedFileSpec(
            pdf,
            file.content,
            description=file.description or file.name,
            filename=file.name,
            mime_type=file.media_type or _TYPES.guess_type("/" + file.name)[0] or "application/octet-stream",
            creation_date=str(pdf.docinfo.ModDate),
            mod_date=str(pdf.docinfo.ModDate),
            relationship=Name("/" + file.relationship),
        )
    if files:
        pdf.Root.AF = [pdf.attachments[file.name].obj for file in files]
