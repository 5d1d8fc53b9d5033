"""Makes a frame for the screen only when a page waits for one. Chromium would make one after every change."""

import asyncio
import contextlib

from playwright.async_api import CDPSession, Error

# `clock.js` calls this, and takes it out of the page's sight.
BINDING = "pagekilnFrame"


class Frames:
    def __init__(self, session: CDPSession) -> None:
        self._session = session
        self._wanted = False
        self._making: asyncio.Task[None] | None = None
        session.on("Runtime.bindingCalled", self._on_wanted)

    async def done(self) -> None:
        """A frame that is under way when the page is left would never end."""
        if self._making:
            await self._making

    def cancel(self) -> None:
        if self._making:
            self._making.cancel()

    def _on_wanted(self, event: dict[str, object]) -> None:
        if event["name"] != BINDING:
            return
        self._wanted = True
        if not self._making or self._making.done():
            self._making = asyncio.create_task(self._make())

    async def _make(self) -> None:
        while self._wanted:
            self._wanted = False
            # Only the headless shell knows this command. The full browser makes its frames unasked.
            with contextlib.suppress(Error):
                await self._session.send("HeadlessExperimental.beginFrame")
