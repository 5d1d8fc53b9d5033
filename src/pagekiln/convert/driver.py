"""Playwright's driver: the Node process behind a pool's browsers. It closes them when this process ends."""

import asyncio
import contextlib

from playwright.async_api import Playwright, async_playwright

_ANSWER_SECONDS, _STOP_SECONDS = 2, 5


class Driver:
    def __init__(self) -> None:
        self._started: asyncio.Task[Playwright] | None = None

    def start(self) -> asyncio.Task[Playwright]:
        """Starts it, unless it runs or is starting."""
        self._started = self._started or asyncio.create_task(async_playwright().start())
        return self._started

    async def answers(self) -> bool:
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                playwright = await asyncio.shield(self.start())
                await (await playwright.request.new_context()).dispose()
        except Exception:
            return False
        return True

    async def close(self) -> None:
        started, self._started = self._started, None
        if started:
            with contextlib.suppress(Exception):
                async with asyncio.timeout(_STOP_SECONDS):
                    await (await started).stop()
