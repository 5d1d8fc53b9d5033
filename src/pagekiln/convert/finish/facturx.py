"""Checks an e-invoice against the schema of its own profile."""

import importlib.util
import re
import threading
from functools import cache
from pathlib import Path
from typing import Any

from lxml import etree

from pagekiln.errors import PagekilnError

# By the guideline's ID. The last one also takes national rules on top, such as XRechnung's.
_PROFILES = {
    "urn:factur-x.eu:1p0:minimum": "MINIMUM",
    "urn:factur-x.eu:1p0:basicwl": "BASIC WL",
    "urn:cen.eu:en16931:2017#compliant#urn:factur-x.eu:1p0:basic": "BASIC",
    "urn:cen.eu:en16931:2017#conformant#urn:factur-x.eu:1p0:extended": "EXTENDED",
    "urn:cen.eu:en16931:2017(#compliant#.+)?": "EN 16931",
}
_GUIDELINE = "{*}ExchangedDocumentContext/{*}GuidelineSpecifiedDocumentContextParameter/{*}ID"
_validating = threading.Lock()


def profile_of(xml: str) -> str:
    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    try:
        invoice = etree.fromstring(xml.encode(), parser)
    except etree.XMLSyntaxError as error:
        raise _invalid(f"it is not XML: {error.msg}", error.lineno) from None
    if invoice.getroottree().docinfo.internalDTD is not None:
        raise _invalid("an invoice has no DOCTYPE")
    guideline = (invoice.findtext(_GUIDELINE) or "").strip()
    profile = next((profile for sign, profile in _PROFILES.items() if re.fullmatch(sign, guideline)), None)
    if not profile:
        raise _invalid("it is not a CrossIndustryInvoice that names a Factur-X profile as its guideline")
    with _validating:
        schema = _schema(profile)
        if not schema.validate(invoice):
            log: Any = schema.error_log
            fault = log[0]
            message = re.sub(r"\{urn:[^}]*\}", "", fault.message)
            raise _invalid(f"it breaks the schema of {profile}: {message}", fault.line)
    return profile


@cache
def _schema(profile: str) -> etree.XMLSchema:
    # Only the package's schemas are used; importing it would load a second PDF library.
    package = importlib.util.find_spec("facturx")
    assert package
    assert package.origin
    name = profile.replace(" ", "")
    folder = Path(package.origin).parent / f"xsd_and_schematron/facturx-{name.lower()}"
    return etree.XMLSchema(file=str(folder / f"Factur-X_{name}.xsd"))


def _invalid(reason: str, line: int | None = None) -> PagekilnError:
    return PagekilnError("invalid_request", reason[:1000], "options.facturx", line)
