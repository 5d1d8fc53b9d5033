"""An event loop in a thread of its own, so that it does not matter what the caller's thread runs.

This imports little, and starts Playwright's driver at once: the rest of pagekiln loads while Node does.
"""

from __future__ import annotations

import asyncio
import concurrent.futures
import os
import threading
from typing import TYPE_CHECKING

from pagekiln.convert.driver import Driver

if TYPE_CHECKING:
    from pagekiln.local.machine import Machine
    from pagekiln.model.documents import Pdf, Template
    from pagekiln.model.options import Options
    from pagekiln.model.settings import Settings
    from pagekiln.model.signer import Signer


class Background:
    def __init__(self) -> None:
        self.pid = os.getpid()
        self._loop = asyncio.new_event_loop()
        self._driver = Driver()
        self._machine: Machine | None = None
        self._documents: set[asyncio.Task[object]] = set()
        self._thread = threading.Thread(target=self._loop.run_forever, name="pagekiln", daemon=True)
        self._loop.call_soon(self._driver.start)
        self._thread.start()

    def submit(
        self, settings: Settings, template: Template, data: object, options: Options, signer: Signer | None
    ) -> concurrent.futures.Future[Pdf]:
        """The first document's settings stay. One thread at a time may call this."""
        if not self._machine:
            from pagekiln.local.machine import Machine

            self._machine = Machine(settings, driver=self._driver)
            self._loop.call_soon_threadsafe(self._machine.browsers.start_early)
        pipeline = self._machine.pipeline

        async def run() -> Pdf:
            task = asyncio.current_task()
            assert task
            self._documents.add(task)
            task.add_done_callback(self._documents.discard)
            return await pipeline.run(pipeline.admit(template, data, options, signer))

        return asyncio.run_coroutine_threadsafe(run(), self._loop)

    def stop(self) -> None:
        """Cancels what is under way, and ends the browsers and workers."""
        asyncio.run_coroutine_threadsafe(self._wind_up(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _wind_up(self) -> None:
        for task in self._documents:
            task.cancel()
        await asyncio.gather(*self._documents, return_exceptions=True)
        await (self._machine or self._driver).close()
        # Playwright leaves a few of its own behind when a browser dies.
        leftovers = asyncio.all_tasks() - {asyncio.current_task()}
        for task in leftovers:
            task.cancel()
        await asyncio.gather(*leftovers, return_exceptions=True)
