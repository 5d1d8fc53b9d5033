"""Refuses a document that would claim to be accessible and is not."""

import re

from pagekiln.convert.document import Document
from pagekiln.convert.tab import Tab
from pagekiln.errors import PagekilnError
from pagekiln.model.finishing import LANGUAGE_TAG, Metadata


async def audit(tab: Tab, document: Document) -> str:
    """Gives the document's language."""
    options = document.options
    found, given = await tab.call("audit", options.pdfua), options.metadata or Metadata()
    faults, language = found["faults"], given.language or found["language"].strip().replace("_", "-")
    if not re.match(LANGUAGE_TAG, language):
        faults.append('it names no language; write <html lang="en">, or set metadata.language')
    if options.pdfua and not (found["title"] if given.title is None else given.title):
        faults.append("it has no title; write a <title>, or set metadata.title")
    if faults:
        standard = "PDF/UA" if options.pdfua else f"PDF/A-{options.pdfa}"
        raise PagekilnError("not_conformant", f"for {standard}, {'; '.join(faults)}", document.template.name)
    return str(language)
