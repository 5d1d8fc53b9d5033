"""A bare V8, with no files, network or environment, for the engines that are JavaScript libraries."""

import asyncio
import json
from importlib.resources import files
from typing import Any

from py_mini_racer import MiniRacer

# Inside a running loop mini-racer calls V8 directly; outside, each call goes by way of another thread.
_loop = asyncio.new_event_loop()


class Script:
    def __init__(self, *paths: str) -> None:
        """Loads scripts by their paths under `render/`."""
        self._racer = _loop.run_until_complete(_new_racer())
        for path in paths:
            self._eval((files("pagekiln.render") / path).read_text("utf-8") + "\n;0")

    def call(self, function: str, *arguments: Any) -> Any:
        return json.loads(self._eval(f"JSON.stringify({function}(...{json.dumps(arguments)}))"))

    def _eval(self, code: str) -> Any:
        async def evaluate() -> Any:
            return self._racer.eval(code)

        return _loop.run_until_complete(evaluate())


async def _new_racer() -> MiniRacer:
    return MiniRacer()
