"""Runs templates in worker processes, and replaces a worker that passes a limit."""

import asyncio
import contextlib
import json
import os
import signal
import sys
from typing import Any

from pagekiln.errors import PagekilnError
from pagekiln.model.documents import Html, Template
from pagekiln.model.options import Options
from pagekiln.model.settings import Settings
from pagekiln.render import wire
from pagekiln.render.partials import find_partial

# Python and V8 seldom hand memory back, so a worker's is renewed now and then.
_RENDERS_PER_WORKER = 5000
# How V8 and the C library end a process that is refused memory.
_OUT_OF_MEMORY = {-signal.SIGABRT, -signal.SIGTRAP, -signal.SIGILL, -signal.SIGSEGV, -signal.SIGBUS}


class WorkerPool:
    """The `Renderer` of one machine. Workers start when they are first needed."""

    def __init__(self, settings: Settings) -> None:
        self._workers = [_Worker(settings) for _ in range(settings.concurrency)]
        self._free: asyncio.LifoQueue[_Worker] = asyncio.LifoQueue()
        for worker in self._workers:
            self._free.put_nowait(worker)

    async def render(self, template: Template, data: bytes, options: Options) -> Html:
        if template.engine == "raw":
            return Html(template.source, options.header, options.footer)
        settings = bool(options.strict), options.locale, options.timezone
        job = {
            "do": "render",
            "engine": template.engine,
            "parts": _parts(template, options),
            "options": settings,
        }
        zone = options.timezone if template.engine == "ejs" else None
        return Html(*await self._ask(job, data, template, zone))

    async def check(self, template: Template, options: Options, schema: str | None) -> None:
        parts = [] if template.engine == "raw" else [*_parts(template, options), *template.partials.items()]
        await self._ask(
            {"do": "check", "engine": template.engine, "parts": parts, "schema": schema}, b"", template
        )

    async def validate(self, schema: str, data: bytes) -> None:
        await self._ask({"do": "validate", "schema": schema}, data, Template("", "raw", name="schema"))

    async def _ask(
        self, job: dict[str, Any], data: bytes, template: Template, zone: str | None = None
    ) -> Any:
        worker = await self._free.get()
        try:
            return await worker.ask(wire.pack(job, data), template, zone)
        finally:
            self._free.put_nowait(worker)

    async def close(self) -> None:
        for worker in self._workers:
            await worker.stop()


class _Worker:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._process: asyncio.subprocess.Process | None = None
        self._renders = 0
        self._zone = "UTC"

    async def ask(self, message: bytes, template: Template, zone: str | None) -> Any:
        # JavaScript's Date takes its zone from the process, once.
        if zone and zone != self._zone:
            self._zone = zone
            await self.stop()
        if self._process and (self._process.returncode is not None or self._renders >= _RENDERS_PER_WORKER):
            await self.stop()
        process = self._process or await self._start()
        self._renders += 1
        try:
            async with asyncio.timeout(self._settings.render_seconds):
                reply = await _converse(process, message, template)
        except TimeoutError:
            await self.stop()
            raise self._too_slow(template) from None
        except asyncio.IncompleteReadError, ConnectionError:
            status = await process.wait()
            if status in _OUT_OF_MEMORY:
                raise self._too_big(template) from None
            if status == -signal.SIGALRM:
                raise self._too_slow(template) from None
            raise PagekilnError("worker_crashed", f"the template worker ended with status {status}") from None
        except BaseException:
            # The worker is in the middle of a conversation that nobody will finish.
            await self.stop()
            raise
        if "result" in reply:
            return reply["result"]
        if "error" in reply:
            raise PagekilnError(*reply["error"])
        await self.stop()
        raise self._too_big(template)

    async def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            await process.communicate()

    async def _start(self) -> asyncio.subprocess.Process:
        settings = self._settings
        environment = {"PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path)), "TZ": self._zone}
        if libraries := os.environ.get("LD_LIBRARY_PATH"):
            environment["LD_LIBRARY_PATH"] = libraries
        self._renders = 0
        self._process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-S", "-P", "-X", "utf8", "-m", "pagekiln.render.worker"),
            *(str(settings.render_seconds), str(settings.render_memory_mb)),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            env=environment,
            cwd="/",
            start_new_session=True,
        )
        return self._process

    def _too_slow(self, template: Template) -> PagekilnError:
        seconds = self._settings.render_seconds
        message = f"the template ran for more than {seconds:g} s; look for a loop that does not end"
        return PagekilnError("render_timeout", message, template.name)

    def _too_big(self, template: Template) -> PagekilnError:
        message = f"the template needs more than {self._settings.render_memory_mb} MB of memory"
        return PagekilnError("render_memory", message, template.name)


def _parts(template: Template, options: Options) -> list[tuple[str, str | None]]:
    return [(template.name, template.source), ("header", options.header), ("footer", options.footer)]


async def _converse(
    process: asyncio.subprocess.Process, message: bytes, template: Template
) -> dict[str, Any]:
    """Sends the job, then answers the worker's requests for partials until it has a result."""
    assert process.stdin
    assert process.stdout
    while True:
        process.stdin.write(message)
        size, _ = wire.SIZES.unpack(await process.stdout.readexactly(wire.SIZES.size))
        reply: dict[str, Any] = json.loads(await process.stdout.readexactly(size))
        if "partial" not in reply:
            return reply
        message = wire.pack(find_partial(template, reply["partial"]))
