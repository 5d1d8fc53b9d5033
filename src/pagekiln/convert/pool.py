"""Hands each document to a free browser."""

import asyncio
import contextlib
import dataclasses

from pagekiln.convert.browser import Browser
from pagekiln.convert.document import Assistance, Document
from pagekiln.convert.driver import Driver
from pagekiln.convert.extras import ExtrasMaker
from pagekiln.convert.launch import Launcher
from pagekiln.convert.printing import assist, print_document
from pagekiln.model.documents import Html, Pdf, Template
from pagekiln.model.options import Options
from pagekiln.model.settings import Settings, cores
from pagekiln.net.fetcher import Fetcher

# About 20 pages of a table.
_LONG_TAGS = 10_000


class BrowserPool:
    """The `Converter` of one machine. A browser prints one document at a time, and starts when needed."""

    def __init__(self, settings: Settings, driver: Driver | None = None) -> None:
        self._settings = settings
        self._fetcher = Fetcher(settings)
        self._extras = ExtrasMaker(self._print_extra)
        self._driver = driver or Driver()
        launcher = Launcher(self._driver, settings.chromium, settings.single_process)
        self._browsers = [Browser(launcher, settings) for _ in range(settings.concurrency)]
        # Last in, first out: documents that come one at a time keep to one warm browser.
        self._free: asyncio.LifoQueue[Browser] = asyncio.LifoQueue()
        self._waiting = 0
        # A long document keeps a core busy by itself, so the spare browser would only add its memory.
        self._long_turns = asyncio.Semaphore(max(cores(), settings.concurrency - 1))
        for browser in self._browsers:
            self._free.put_nowait(browser)

    async def convert(
        self, html: Html, template: Template, options: Options, caller: str, signer: str | None = None
    ) -> Pdf:
        extras = await self._extras.make(options, signer)
        document = Document(
            html, template, options, caller, self._fetcher, self._settings, extras, self._lend
        )
        async with self._long_turns if html.body.count("<") > _LONG_TAGS else contextlib.nullcontext():
            return await self._print(document)

    async def _print(self, document: Document) -> Pdf:
        self._waiting += 1
        try:
            browser = await self._free.get()
        finally:
            self._waiting -= 1
        try:
            return await browser.run(document, lambda tabs: print_document(tabs, document))
        finally:
            self._free.put_nowait(browser)

    async def _lend(self, document: Document, work: Assistance) -> None:
        """A long document gets a browser only while no other document wants it, and a core is free."""
        if self._free.empty() or self._waiting or self.busy >= max(cores(), 2):
            return
        browser, twin = self._free.get_nowait(), dataclasses.replace(document, is_busy_elsewhere=False)
        try:
            await browser.run(twin, lambda tabs: assist(tabs, twin, work, lambda: not self._waiting))
        finally:
            self._free.put_nowait(browser)

    async def _print_extra(self, source: str, locale: str) -> bytes:
        template = Template(source, "raw", name="the watermark or signature")
        return (
            await self.convert(Html(source), template, Options(locale=locale, page_ranges="1"), "")
        ).content

    def start_early(self) -> None:
        """Starts the browser that the first document will get, so that it need not wait for the template."""
        self._browsers[-1].start_early()

    async def warm_up(self) -> None:
        await self._print_extra("<!doctype html>pagekiln", "en-US")

    @property
    def busy(self) -> int:
        return len(self._browsers) - self._free.qsize()

    def describe(self) -> str | None:
        """The version and sandbox of a running browser."""
        return next(filter(None, (browser.description for browser in self._browsers)), None)

    async def close(self) -> None:
        for browser in self._browsers:
            await browser.stop()
        await self._driver.close()
        await self._fetcher.close()
