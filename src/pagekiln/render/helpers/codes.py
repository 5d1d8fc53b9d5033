"""QR codes and barcodes, as SVG with their quiet zones."""

import html
import re
from typing import Any

import zxingcpp

from pagekiln.model.paper import MM, parse_length
from pagekiln.render.helpers.values import Markup, to_text
from pagekiln.render.job import Job

_KINDS = {
    "code128": zxingcpp.BarcodeFormat.Code128,
    "ean13": zxingcpp.BarcodeFormat.EAN13,
    "datamatrix": zxingcpp.BarcodeFormat.DataMatrix,
}
# EAN's nominal module, which office and label printers all resolve.
_MODULE = 0.33 * MM


def qr(_: Job, text: object, size: object = "25mm", level: object = "M") -> Markup:
    correction = to_text(level).upper()
    if correction not in ("L", "M", "Q", "H"):
        raise ValueError("the level must be L, M, Q or H")
    rows = _modules(to_text(text), zxingcpp.BarcodeFormat.QRCode, ec_level=correction)
    return _svg(to_text(text), rows, _length(size), _length(size))


def barcode(
    _: Job, text: object, kind: object = "code128", width: object = None, height: object = "15mm"
) -> Markup:
    content, name = to_text(text), re.sub(r"[-_ ]", "", to_text(kind).lower())
    if name not in _KINDS:
        raise ValueError(f"the kind must be one of {', '.join(_KINDS)}")
    # The encoder would pad a short number with zeros, and so print another product's code.
    if name == "ean13" and content and not re.fullmatch("[0-9]{12,13}", content):
        raise ValueError(f"{content[:40]!r} is not an EAN-13, which has 12 digits and a check digit")
    if name == "datamatrix":
        side = _length(width or height)
        return _svg(content, _modules(content, _KINDS[name], force_square=True), side, side)
    rows = _modules(content, _KINDS[name])[:1]
    return _svg(content, rows, _length(width) if width else len(b"".join(rows)) * _MODULE, _length(height))


def _modules(content: str, kind: zxingcpp.BarcodeFormat, **options: object) -> list[bytes]:
    if not content:
        return []
    try:
        drawn: Any = zxingcpp.create_barcode(content, kind, **options).to_image(scale=1)
    except (ValueError, RuntimeError) as error:
        raise ValueError(f"{content[:40]!r} cannot be encoded: {error}") from None
    pixels, width = bytes(drawn), drawn.shape[1]
    return [pixels[start : start + width] for start in range(0, len(pixels), width)]


def _svg(label: str, rows: list[bytes], width: float, height: float) -> Markup:
    if not rows:
        return Markup()
    # One path, so that no viewer shows seams between the modules.
    path = "".join(
        f"M{run.start()} {y}h{len(run[0])}v1h-{len(run[0])}z"
        for y, row in enumerate(rows)
        for run in re.finditer(b"\0+", row)
    )
    columns = len(rows[0])
    return Markup(
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{_inert(label)}" '
        f'width="{width:.2f}pt" height="{height:.2f}pt" viewBox="0 0 {columns} {len(rows)}" '
        f'preserveAspectRatio="none" shape-rendering="crispEdges">'
        f'<path fill="#fff" d="M0 0h{columns}v{len(rows)}H0z"/><path fill="#000" d="{path}"/></svg>'
    )


def _inert(label: str) -> str:
    return html.escape(" ".join(label[:200].split()))


def _length(value: object) -> float:
    return parse_length(to_text(value).strip().lower())
