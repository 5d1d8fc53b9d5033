"""Playwright and Chromium with nothing around them: no HTTP, template, isolation or checks.

It prints as a shared tab does, and so shows what the rest of the service costs.
"""

import asyncio
import base64
import json
import sys
import tempfile
import time
from pathlib import Path

from playwright.async_api import Playwright, async_playwright

from bench.weasy import rendered
from bench.workloads import Workload
from pagekiln import Settings
from pagekiln.convert.launch import SWITCHES, find_chromium

_DOCUMENTS = 400
_STYLE = "<style>@page{size:A4;margin:15mm} @media (height:1px){:root{display:none}}</style>"
_ONCE = """
import sys
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    playwright.chromium.launch(executable_path=sys.argv[1]).new_page().pdf()
"""


def once_command() -> list[str]:
    """Starts, prints an empty page, and exits."""
    return [sys.executable, "-c", _ONCE, find_chromium() or ""]


def rate(workload: Workload) -> float:
    documents = rendered(workload, _DOCUMENTS)
    with tempfile.TemporaryDirectory() as folder:
        for name, content in {**workload.assets, "index.html": (documents[0] + _STYLE).encode()}.items():
            Path(folder, name).write_bytes(content)
        printed, seconds = asyncio.run(_print(Path(folder, "index.html"), documents))
    assert all(workload.is_right(seed, pdf) for seed, pdf in printed.items())
    return len(printed) / seconds


async def _print(first: Path, documents: list[str]) -> tuple[dict[int, bytes], float]:
    printed: dict[int, bytes] = {}

    async def tab(playwright: Playwright):
        browser = await playwright.chromium.launch(executable_path=find_chromium(), args=SWITCHES)
        page = await browser.new_page()
        await page.goto(first.as_uri())
        await page.evaluate(
            "document.head.append(document.querySelector('body style')), document.fonts.ready"
        )
        await page.set_viewport_size({"width": 680, "height": 1})
        return await page.context.new_cdp_session(page)

    async def work(session, waiting) -> None:
        for seed, html in waiting:
            fill = f"document.body.innerHTML = {json.dumps(html.partition('<body>')[2])}; 0"
            await session.send("Runtime.evaluate", {"expression": fill})
            how = {"preferCSSPageSize": True, "printBackground": True, "generateTaggedPDF": False}
            printed[seed] = base64.b64decode((await session.send("Page.printToPDF", how))["data"])

    async with async_playwright() as playwright:
        sessions = [await tab(playwright) for _ in range(Settings().concurrency)]
        # The first round warms them.
        for _ in range(2):
            start, waiting = time.perf_counter(), enumerate(documents)
            await asyncio.gather(*(work(session, waiting) for session in sessions))
        return printed, time.perf_counter() - start
