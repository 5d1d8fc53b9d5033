"""Headers and footers, which Chromium prints in a page of their own that can load nothing."""

import base64
import html
import posixpath
import re
from typing import Any
from urllib.parse import urljoin

from pagekiln.convert.document import Document, shown
from pagekiln.convert.page_box import PageBox
from pagekiln.convert.tab import Tab
from pagekiln.errors import PagekilnError

_IMAGE = re.compile(
    r"""((?:<img\b[^<>]*?\ssrc|<image\b[^<>]*?[\s:]href)\s*=\s*)(?:"([^"]*)"|'([^']*)'|([^\s>]+))""",
    re.IGNORECASE,
)
_OTHER_FILE = re.compile(
    r"""<link\b[^<>]*>|<script\b[^<>]*>|@import[^;<]{0,200}|url\(\s*+(?:["']|&quot;)?+(?!data:|#)[^)<]{0,200}\)""",
    re.IGNORECASE,
)
_MOST_REDIRECTS = 20


async def running_text(tab: Tab, document: Document, box: PageBox) -> dict[str, Any]:
    """The parameters of the print that show the header and the footer."""
    parts = {"header": document.html.header, "footer": document.html.footer}
    if not any(parts.values()):
        return {}
    parameters: dict[str, Any] = {"displayHeaderFooter": True}
    # Chromium's own default is text one pixel high, at the very edge of the paper.
    padding = f"0 {box.margins.right}pt 0 {box.margins.left}pt"
    style = f"width:100%;box-sizing:border-box;font:9pt sans-serif;padding:{padding};print-color-adjust:exact"
    for name, part in parts.items():
        if found := _OTHER_FILE.search(part or ""):
            reason = "it can hold inline styles and <img> elements, but no other files or scripts"
            document.report("missing_asset", f"the {name} cannot load {found[0][:200]}: {reason}")
        parameters[f"{name}Template"] = (
            f'<div style="{style}">{await _with_images(part or "", tab, document)}</div>'
        )
    return parameters


async def _with_images(part: str, tab: Tab, document: Document) -> str:
    pieces, position = [], 0
    for image in _IMAGE.finditer(part):
        source = html.unescape(image[2] or image[3] or image[4] or "").strip()
        if source and not source.startswith("data:"):
            pieces += [
                part[position : image.start()],
                f'{image[1]}"{await _data_url(source, tab, document)}"',
            ]
            position = image.end()
    return "".join(pieces) + part[position:]


async def _data_url(source: str, tab: Tab, document: Document) -> str:
    address = urljoin(posixpath.join("/", document.template.name), re.sub("^//", "https://", source))
    try:
        for _ in range(_MOST_REDIRECTS):
            resource = await document.load(address)
            if resource.redirect is None:
                kind = "image/svg+xml" if "svg" in resource.content_type else "image/png"
                url = f"data:{kind};base64,{base64.b64encode(resource.body).decode()}"
                if not await tab.call("isImage", url):
                    raise PagekilnError("missing_asset", "it is not an image that Chromium can read")
                return url
            address = urljoin(address, resource.redirect)
        raise PagekilnError("missing_asset", "it redirects too often")
    except PagekilnError as error:
        document.report(error.code, f"{shown(address)} could not be loaded: {error.message}")
        return ""
