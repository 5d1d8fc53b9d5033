"""One Chromium: started late, watched while it prints, and replaced when it is old, dead or stuck."""

import asyncio
import contextlib
import logging
import os
import signal
import time
from collections.abc import Callable, Coroutine
from typing import Any

import psutil
from playwright.async_api import Browser as Chromium
from playwright.async_api import CDPSession, Error

from pagekiln.convert.document import Document
from pagekiln.convert.launch import Launcher
from pagekiln.convert.tabs import OnlyTab, Tabs
from pagekiln.errors import PagekilnError
from pagekiln.model import limits
from pagekiln.model.settings import Settings

log = logging.getLogger(__name__)

# A start costs as much as fifty small documents, and this bounds whatever Chromium leaks.
_DOCUMENTS_PER_BROWSER = 2000
# Most documents are done before the first look.
_LOOK_EVERY_SECONDS = 0.25
HANG_SECONDS = 10.0


class Browser:
    def __init__(self, launcher: Launcher, settings: Settings) -> None:
        self._launcher = launcher
        self._memory_mb = settings.browser_memory_mb
        self._running: _Running | None = None
        self._starting: asyncio.Task[_Running] | None = None

    @property
    def description(self) -> str | None:
        return self._running.description if self._running else None

    def start_early(self) -> None:
        if not (self._running or self._starting):
            self._starting = asyncio.create_task(_Running.start(self._launcher))

    async def run[Result](
        self, document: Document, job: Callable[[Tabs], Coroutine[Any, Any, Result]]
    ) -> Result:
        if self._running and not (self._running.fit and await self._running.tabs.can_go_on()):
            await self.stop()
        starting, self._starting = self._starting, None
        try:
            running = self._running = self._running or await (starting or _Running.start(self._launcher))
        except Error, TimeoutError:
            raise _crashed("ended as it started") from None
        running.documents += 1
        work = asyncio.create_task(job(running.tabs))
        try:
            await self._watch(running, work, document)
            return work.result()
        except PagekilnError:
            raise
        except Exception as error:
            # When its driver dies, Playwright raises a bare Exception.
            if not isinstance(error, Error) and type(error) is not Exception:
                raise
            log.warning("Chromium failed: %s", str(error).partition("\n")[0])
            await self.stop()
            raise _crashed("crashed") from None
        finally:
            if not work.done():
                work.cancel()
                await asyncio.gather(work, return_exceptions=True)
                await self.stop()
            elif not work.cancelled():
                # It may have failed together with the watch, and asyncio would log that.
                work.exception()

    async def stop(self) -> None:
        starting, self._starting = self._starting, None
        if starting:
            with contextlib.suppress(Exception):
                self._running = await starting
        running, self._running = self._running, None
        if running:
            await running.kill()

    async def _watch(self, running: _Running, work: asyncio.Task[Any], document: Document) -> None:
        """Returns when the work is done, and raises when it will not be."""
        started = progressed = time.monotonic()
        last_cpu = 0.0
        timeout = document.options.timeout
        while not (await asyncio.wait([work], timeout=min(_LOOK_EVERY_SECONDS, timeout)))[0]:
            if running.tabs.crashed or not running.chromium.is_connected():
                raise _crashed("crashed")
            cpu, memory_mb = await running.measure()
            if work.done():
                return
            now = time.monotonic()
            if cpu != last_cpu or document.awaits_server or document.is_busy_elsewhere:
                last_cpu, progressed = cpu, now
            if now - progressed > HANG_SECONDS:
                raise _crashed("hung")
            if memory_mb > self._memory_mb:
                raise document.too_large()
            if now - started - document.uncounted_seconds > timeout:
                message = f"the page was not done within its timeout of {timeout:g} s: {document.holdup()}"
                raise PagekilnError("page_timeout", message)
            # A page keeps the memory of its largest document.
            running.bloated |= memory_mb > self._memory_mb / 2


class _Running:
    def __init__(
        self, chromium: Chromium, session: CDPSession, process_group: int, sandboxed: bool, alone: bool
    ) -> None:
        self.chromium = chromium
        self.tabs = OnlyTab(chromium) if alone else Tabs(chromium)
        self._pages_run_in = "browser" if alone else "renderer"
        self.description = f"Chromium {chromium.version}, sandbox {'on' if sandboxed else 'off'}"
        self.documents = 0
        self.bloated = False
        self._session = session
        self._process_group = process_group
        self._driver = psutil.Process(process_group).parent()

    @classmethod
    async def start(cls, launcher: Launcher) -> _Running:
        chromium, sandboxed = await launcher.launch()
        try:
            async with asyncio.timeout(HANG_SECONDS):
                session = await chromium.new_browser_cdp_session()
                (main,) = await _processes(session, "browser")
            # Playwright starts each browser in a group of its own.
            return cls(chromium, session, os.getpgid(main["id"]), sandboxed, launcher.single_process)
        except ProcessLookupError, psutil.NoSuchProcess:
            raise _crashed("ended as it started") from None

    @property
    def fit(self) -> bool:
        worn = self.bloated or self.documents >= _DOCUMENTS_PER_BROWSER
        return self.chromium.is_connected() and not self.tabs.crashed and not worn

    async def measure(self) -> tuple[float, float]:
        """The CPU seconds and the megabytes of the processes that hold pages."""
        try:
            renderers = await asyncio.wait_for(_processes(self._session, self._pages_run_in), HANG_SECONDS)
        except TimeoutError:
            raise _crashed("hung") from None
        memory = 0
        for renderer in renderers:
            with contextlib.suppress(psutil.Error):
                info = psutil.Process(renderer["id"]).memory_info()
                memory += info.rss - getattr(info, "shared", 0)
        return sum(renderer["cpuTime"] for renderer in renderers), memory / limits.MIB

    async def kill(self) -> None:
        """Nothing in a browser is worth saving, and a stuck one would not close."""
        await self.tabs.abandon()
        with contextlib.suppress(ProcessLookupError, PermissionError):
            if self.chromium.is_connected() and self._process_group != os.getpgrp():
                os.killpg(self._process_group, signal.SIGKILL)
        with contextlib.suppress(Exception):
            try:
                await asyncio.wait_for(self.chromium.close(), HANG_SECONDS)
            except TimeoutError:
                # The browser is dead, so it is the driver that hangs. The launcher starts another.
                if self._driver and self._driver.ppid() == os.getpid():
                    self._driver.kill()


async def _processes(session: CDPSession, kind: str) -> list[dict[str, Any]]:
    found = await session.send("SystemInfo.getProcessInfo")
    return [process for process in found["processInfo"] if process["type"] == kind]


def _crashed(what: str) -> PagekilnError:
    return PagekilnError("browser_crashed", f"Chromium {what} while printing the document")
