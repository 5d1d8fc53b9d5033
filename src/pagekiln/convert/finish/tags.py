"""Mends Chromium's structure tree where HTML allows more than PDF does, and refuses what it cannot mend."""

import re
from collections.abc import Iterator
from typing import Any

import pikepdf
from pikepdf import Array, Dictionary, Name, NumberTree

from pagekiln.errors import PagekilnError
from pagekiln.model.finishing import LANGUAGE_TAG
from pagekiln.model.options import Options

_STANDARD = re.compile(
    "/(Document|Part|Art|Sect|Div|BlockQuote|Caption|TOCI?|Index|NonStruct|Private|P|H[1-6]?|LI?|Lbl|LBody|Table"
    "|T[RHD]|THead|TBody|TFoot|Span|Quote|Note|Reference|BibEntry|Code|Link|Annot|Ruby|R[BTP]|Figure|Formula|Form)"
)
_INLINE = ("/Strong", "/Em", "/Sub")
_PARENTS = {"/LI": ("/L",), "/TR": ("/Table", "/THead", "/TBody", "/TFoot"), "/TD": ("/TR",), "/TH": ("/TR",)}


def kids(element: Any) -> list[Any]:
    return _listed(element.get("/K"))


def _listed(found: Any) -> list[Any]:
    """PDF writes a list of one as that one."""
    return list(found.as_list()) if isinstance(found, Array) else [] if found is None else [found]


def elements(parent: Any) -> list[Any]:
    return [kid for kid in kids(parent) if isinstance(kid, Dictionary) and "/S" in kid]


def new_element(pdf: pikepdf.Pdf, role: Name, parent: Any, children: list[Any]) -> Any:
    return pdf.make_indirect(Dictionary(Type=Name.StructElem, S=role, P=parent, K=Array(children)))


def tag_annotation(pdf: pikepdf.Pdf, page: pikepdf.Page, annotation: Any, role: Name) -> None:
    root = pdf.Root.StructTreeRoot
    element = new_element(pdf, role, root.K, [Dictionary(Type=Name.OBJR, Obj=annotation, Pg=page.obj)])
    if not isinstance(root.K.get("/K"), Array):
        root.K.K = Array(kids(root.K))
    root.K.K.append(element)
    annotation.StructParent = key = int(root.ParentTreeNextKey)
    root.ParentTreeNextKey = key + 1
    NumberTree(root.ParentTree)[key] = element
    page.obj.Tabs = Name.S


def repair(pdf: pikepdf.Pdf, options: Options) -> None:
    if "/StructTreeRoot" not in pdf.Root:
        if options.is_accessible:
            raise PagekilnError("not_conformant", "the document has no content that can be tagged")
        return
    annotations = _describe_links(pdf)
    roles: dict[str, Name] = {}
    level = 0
    for element in _walk(pdf.Root.StructTreeRoot):
        role = str(element.S)
        if "/Lang" in element:
            language = str(element.Lang).strip().replace("_", "-")
            element.Lang = language if re.match(LANGUAGE_TAG, language) else "und"
        if role in _PARENTS and str(element.P.S) not in _PARENTS[role]:
            element.S = Name.Div
        elif re.fullmatch("/H[1-6]", role):
            # The heading above it may be hidden, or on a page that was left out.
            level = min(int(role[2]), level + 1)
            element.S = Name(f"/H{level}") if options.pdfua else element.S
        elif role == "/LI":
            _give_body(pdf, element)
        elif role == "/L":
            _keep_to_items(pdf, element)
        elif role == "/Table":
            _make_regular(pdf, element)
        elif role == "/Link":
            element.K = Array(kid for kid in kids(element) if not _is_dropped(kid, annotations))
        elif role == "/Figure" and not element.get("/Alt"):
            if elements(element):
                # <figure> groups a picture with its caption.
                element.S = Name.Div
            elif options.is_accessible:
                raise PagekilnError("not_conformant", "a picture has no alt text; give it alt or aria-label")
        elif not _STANDARD.fullmatch(role):
            roles[role] = Name.Span if role in _INLINE else Name.Div
    pdf.Root.StructTreeRoot.RoleMap = Dictionary(roles)


def _walk(root: Any) -> Iterator[Any]:
    """An element's children are read after it has been mended."""
    waiting = elements(root)[::-1]
    while waiting:
        yield (element := waiting.pop())
        waiting += elements(element)[::-1]


def _describe_links(pdf: pikepdf.Pdf) -> set[tuple[int, int]]:
    annotations = [(page, annotation) for page in pdf.pages for annotation in page.obj.get("/Annots", ())]
    owners = NumberTree(pdf.Root.StructTreeRoot.ParentTree)
    for page, link in annotations:
        owner = owners.get(int(link.StructParent)) if "/StructParent" in link else None
        # Chromium tags no link in a footer or a picture, and one with a role as that role.
        if link.Subtype == Name.Link and (owner is None or Name.Link != owner.S):
            if owner is not None:
                owner.K = Array(
                    kid
                    for kid in kids(owner)
                    if not (isinstance(kid, Dictionary) and kid.get("/Obj") == link)
                )
            tag_annotation(pdf, page, link, Name.Link)
        if link.Subtype == Name.Link and "/Contents" not in link:
            link.Contents = str(link.A.URI) if "/A" in link else "#" + str(link.get("/Dest", "")).lstrip("/")
    return {annotation.objgen for _, annotation in annotations}


def _is_dropped(kid: Any, annotations: set[tuple[int, int]]) -> bool:
    return isinstance(kid, Dictionary) and "/Obj" in kid and kid.Obj.objgen not in annotations


def _wrap(pdf: pikepdf.Pdf, role: Name, parent: Any, children: list[Any]) -> Any:
    wrapper = new_element(pdf, role, parent, children)
    for child in children:
        child.P = wrapper
    return wrapper


def _give_body(pdf: pikepdf.Pdf, item: Any) -> None:
    body = [child for child in elements(item) if child.S not in (Name.Lbl, Name.LBody)]
    if body:
        moved = {child.objgen for child in body}
        rest = [kid for kid in kids(item) if getattr(kid, "objgen", None) not in moved]
        item.K = Array([*rest, _wrap(pdf, Name.LBody, item, body)])


def _keep_to_items(pdf: pikepdf.Pdf, listing: Any) -> None:
    strays = {child.objgen for child in elements(listing) if child.S not in (Name.LI, Name.L)}
    if strays:
        listing.K = Array(
            _wrap(pdf, Name.LI, listing, [kid]) if getattr(kid, "objgen", None) in strays else kid
            for kid in kids(listing)
        )


def _make_regular(pdf: pikepdf.Pdf, table: Any) -> None:
    """HTML lets a row end early, and PDF/UA wants as many cells in each."""
    rows = [row for part in elements(table) for row in (part, *elements(part)) if row.S == Name.TR]
    widths = [0] * len(rows)
    for number, row in enumerate(rows):
        for cell in elements(row):
            spans = {name: owner for owner in _listed(cell.get("/A")) for name in owner.keys()}  # noqa: SIM118
            columns = int(spans["/ColSpan"].ColSpan) if "/ColSpan" in spans else 1
            down = int(spans["/RowSpan"].RowSpan) if "/RowSpan" in spans else 1
            if number + down > len(rows):
                down = spans["/RowSpan"].RowSpan = len(rows) - number
            for covered in range(number, number + down):
                widths[covered] += columns
    widest = max(widths, default=0)
    for row, width in zip(rows, widths, strict=True):
        if width < widest:
            row.K = Array([*kids(row), *(new_element(pdf, Name.TD, row, []) for _ in range(widest - width))])
