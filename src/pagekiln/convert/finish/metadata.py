"""The document's properties, and the XMP in which it claims its standards."""

import re
from datetime import UTC, datetime
from xml.sax.saxutils import escape

import pikepdf
from pikepdf import Dictionary, Name

from pagekiln.model.options import INVOICE_FILE, Options

_NAMESPACES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "pdf": "http://ns.adobe.com/pdf/1.3/",
    "pdfaid": "http://www.aiim.org/pdfa/ns/id/",
    "pdfuaid": "http://www.aiim.org/pdfua/ns/id/",
    "fx": "urn:factur-x:pdfa:CrossIndustryDocument:invoice:1p0#",
    "pdfaExtension": "http://www.aiim.org/pdfa/ns/extension/",
    "pdfaSchema": "http://www.aiim.org/pdfa/ns/schema#",
    "pdfaProperty": "http://www.aiim.org/pdfa/ns/property#",
}
_IN_ANY_LANGUAGE = '<rdf:Alt><rdf:li xml:lang="x-default">{}</rdf:li></rdf:Alt>'
_FROM_INFO = {
    "/Title": ("dc:title", _IN_ANY_LANGUAGE),
    "/Subject": ("dc:description", _IN_ANY_LANGUAGE),
    "/Author": ("dc:creator", "<rdf:Seq><rdf:li>{}</rdf:li></rdf:Seq>"),
    "/Keywords": ("pdf:Keywords", "{}"),
    "/Creator": ("xmp:CreatorTool", "{}"),
    "/Producer": ("pdf:Producer", "{}"),
}
_NOT_IN_XML = re.compile("[\0-\x1f\ufffe\uffff]")


def write(pdf: pikepdf.Pdf, options: Options, invoice_profile: str | None, language: str) -> None:
    info = pdf.docinfo
    given = options.metadata.model_dump(exclude_none=True) if options.metadata else {}
    if language := given.pop("language", language):
        pdf.Root.Lang = language
        if "/StructTreeRoot" in pdf.Root:
            pdf.Root.StructTreeRoot.K.Lang = language
    for name, value in given.items():
        info["/" + name.title()] = value
    if not (options.is_pdfa or options.pdfua):
        return
    properties = {}
    for key, (name, form) in _FROM_INFO.items():
        if key in info:
            info[key] = text = _NOT_IN_XML.sub(" ", str(info[key])[:4000])
            properties[name] = form.format(escape(text))
    now = datetime.now(UTC).replace(microsecond=0)
    info.CreationDate = info.ModDate = now.strftime("D:%Y%m%d%H%M%S+00'00'")
    properties |= dict.fromkeys(("xmp:CreateDate", "xmp:ModifyDate"), now.isoformat())
    if options.pdfua:
        pdf.Root.ViewerPreferences = Dictionary(DisplayDocTitle=True)
    packet = _packet(properties | _claims(options, invoice_profile))
    pdf.Root.Metadata = pdf.make_stream(packet, Type=Name.Metadata, Subtype=Name.XML)


def _claims(options: Options, invoice_profile: str | None) -> dict[str, str]:
    added = {"pdfuaid": {"part": "1"}} if options.pdfua else {}
    if invoice_profile:
        about = {"DocumentType": "INVOICE", "DocumentFileName": INVOICE_FILE, "Version": "1.0"}
        added["fx"] = about | {"ConformanceLevel": invoice_profile}
    claims = {f"{prefix}:{name}": value for prefix, fields in added.items() for name, value in fields.items()}
    if options.is_pdfa:
        claims |= {"pdfaid:part": options.pdfa[0], "pdfaid:conformance": options.pdfa[1].upper()}
        if added:
            # PDF/A wants each namespace that it does not know described in the file.
            schemas = "".join(_schema(prefix, list(fields)) for prefix, fields in added.items())
            claims["pdfaExtension:schemas"] = f"<rdf:Bag>{schemas}</rdf:Bag>"
    return claims


def _schema(prefix: str, names: list[str]) -> str:
    kind, category = ("Integer", "internal") if prefix == "pdfuaid" else ("Text", "external")
    properties = "".join(
        _resource("pdfaProperty", name=name, valueType=kind, category=category, description=name)
        for name in names
    )
    title = "PDF/UA identification" if prefix == "pdfuaid" else "Factur-X PDFA Extension Schema"
    listed = f"<rdf:Seq>{properties}</rdf:Seq>"
    return _resource(
        "pdfaSchema", schema=title, namespaceURI=_NAMESPACES[prefix], prefix=prefix, property=listed
    )


def _resource(namespace: str, **fields: str) -> str:
    inside = _elements({f"{namespace}:{name}": value for name, value in fields.items()})
    return f'<rdf:li rdf:parseType="Resource">{inside}</rdf:li>'


def _elements(properties: dict[str, str]) -> str:
    return "".join(f"<{name}>{value}</{name}>" for name, value in properties.items())


def _packet(properties: dict[str, str]) -> bytes:
    namespaces = " ".join(f'xmlns:{prefix}="{address}"' for prefix, address in _NAMESPACES.items())
    return (
        '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>\n<x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f'<rdf:Description rdf:about="" {namespaces}>{_elements(properties)}</rdf:Description>'
        '</rdf:RDF></x:xmpmeta>\n<?xpacket end="w"?>'
    ).encode()
