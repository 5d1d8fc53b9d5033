"""The library: one call for one PDF, and an object that keeps the browser warm for many."""

import asyncio
import atexit
import concurrent.futures
import os
import threading
from typing import Self

from pagekiln.local.background import Background
from pagekiln.local.files import StrPath, load_template
from pagekiln.model.documents import Pdf, Template
from pagekiln.model.options import Options
from pagekiln.model.settings import Settings
from pagekiln.model.signer import Signer


class Kiln:
    """Makes PDFs in warm browsers. Share one between threads and event loops, and close it when done.

    Nothing starts before the first document. Without `settings`, the `PAGEKILN_*` variables apply.
    """

    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = settings or Settings.from_env()
        self._lock = threading.Lock()
        self._background: Background | None = None

    def render(
        self,
        template: Template | StrPath,
        data: object = None,
        options: Options | None = None,
        signer: Signer | None = None,
    ) -> Pdf:
        """Returns a complete PDF or raises `PagekilnError`. A string is always the path of a template."""
        future = self._submit(template, data, options, signer)
        try:
            return future.result()
        finally:
            future.cancel()

    async def render_async(
        self,
        template: Template | StrPath,
        data: object = None,
        options: Options | None = None,
        signer: Signer | None = None,
    ) -> Pdf:
        """As `render`, without blocking the caller's event loop. Cancelling it stops the work."""
        return await asyncio.wrap_future(self._submit(template, data, options, signer))

    def close(self) -> None:
        """Cancels what is under way and ends the browsers and workers. A later document starts them again."""
        with self._lock:
            background, self._background = self._background, None
        atexit.unregister(self.close)
        if background and background.pid == os.getpid():
            background.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.close)

    def _submit(
        self, template: Template | StrPath, data: object, options: Options | None, signer: Signer | None
    ) -> concurrent.futures.Future[Pdf]:
        if not isinstance(template, Template):
            template = load_template(template)
        options = Options.model_validate(options or {})
        with self._lock:
            # A forked child has its parent's object, but not the thread behind it.
            if not self._background or self._background.pid != os.getpid():
                self._background = Background()
                atexit.register(self.close)
            return self._background.submit(self._settings, template, data, options, signer)


def render_pdf(
    template: Template | StrPath,
    data: object = None,
    options: Options | None = None,
    signer: Signer | None = None,
) -> Pdf:
    """Makes one PDF, and leaves nothing running. For more than a few, a `Kiln` is many times faster."""
    with Kiln() as kiln:
        return kiln.render(template, data, options, signer)
