"""What finishing needs beside the document: checked inputs, and small pages that Chromium prints."""

import asyncio
import html
from collections.abc import Awaitable, Callable

from cachetools import LRUCache

from pagekiln.convert.finish import Extras
from pagekiln.model import limits
from pagekiln.model.options import Options

_WATERMARK = """<!doctype html><style>@page{size:1000px 1000px;margin:0}</style>
<body style="margin:0;height:1000px;display:grid;place-items:center;overflow:hidden">
<div dir=auto style="width:940px;rotate:-45deg;text-align:center;overflow-wrap:anywhere;color:#0002;
font:bold %dpx/1.1 'Noto Sans',sans-serif">%s</div>"""
_STAMP = """<!doctype html><style>@page{size:70mm 20mm;margin:0}</style>
<body style="margin:0;box-sizing:border-box;height:20mm;padding:0 2.5mm;display:grid;align-content:center;
border:0.2mm solid #567;border-radius:1mm;font:%.1fpt/1.25 'Noto Sans',sans-serif;color:#345;
overflow-wrap:anywhere">
<div>Digitally signed by</div><b dir=auto style="font-size:1.35em;color:#000">%s</b><div dir=auto>%s</div>"""


class ExtrasMaker:
    def __init__(self, print_html: Callable[[str, str], Awaitable[bytes]]) -> None:
        self._print = print_html
        self._printed: LRUCache[tuple[str, str], bytes] = LRUCache(16 * limits.MIB, len)

    async def make(self, options: Options, signer: str | None) -> Extras:
        stationery = watermark = stamp = profile = None
        if options.facturx:
            from pagekiln.convert.finish.facturx import profile_of

            profile = await asyncio.to_thread(profile_of, options.facturx)
        if options.stationery:
            from pagekiln.convert.finish.stationery import prepared

            strictness = options.is_pdfa or options.pdfua, options.needs_unicode
            stationery = await asyncio.to_thread(prepared, options.stationery, *strictness)
        if text := options.watermark:
            size = min(max(1150 // len(text), 60), 220)
            watermark = await self._page(_WATERMARK % (size, html.escape(text)), options)
        if signer and options.signature and options.signature.visible:
            detail = ", ".join(filter(None, [options.signature.reason, options.signature.location]))
            size = 9 * min(1, (75 / (2 * len(signer) + len(detail))) ** 0.5)
            stamp = await self._page(_STAMP % (size, html.escape(signer), html.escape(detail)), options)
        return Extras(stationery, watermark, stamp, profile)

    async def _page(self, source: str, options: Options) -> bytes:
        key = source, options.locale
        if (printed := self._printed.get(key)) is None:
            printed = self._printed[key] = await self._print(*key)
        return printed
