"""A bare V8, with no files, network or environment, that can call Python in the middle of a script."""

import asyncio
import contextlib
import ctypes
import json
import struct
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any, cast

from py_mini_racer import JSEvalException, JSOOMException, MiniRacer, init_mini_racer

from pagekiln.errors import PagekilnError

# mini-racer's default is one thread, for the sake of forks. Then hot WebAssembly is hardly ever optimised.
init_mini_racer(flags=())
# Inside a running loop mini-racer calls V8 directly; outside, each call goes by way of another thread.
_loop = asyncio.new_event_loop()
_HEADER = struct.Struct("ii")
_LAST_QUESTION, _MORE_ANSWER = 1, 2
# mini-racer counts its own callbacks up from zero.
_RING = 2**30


@cache
def shipped(path: str) -> str:
    """A file's text, by its path under `render/`."""
    return (files("pagekiln.render") / path).read_text("utf-8")


class V8:
    def __init__(self, *scripts: str) -> None:
        self._racer = _in_loop(MiniRacer)
        self._question = bytearray()
        self._unsent = memoryview(b"")
        self._answer: Callable[[bytes], bytes] | None = None
        self._failure: BaseException | None = None
        self._thread_state: int | None = None
        self._closing = False
        self._mailbox = cast("memoryview", self.run(shipped("engines/bridge.js") + ";mailbox"))
        _in_loop(self._install_ring)
        self.run("\n;".join(scripts) + "\n;0")

    def call(self, answer: Callable[[bytes], bytes], function: str, *arguments: Any) -> dict[str, Any]:
        """Calls a function that returns an object. Until it does, `answer` takes its questions."""
        self._answer, self._failure = answer, None
        self._question.clear()
        try:
            result = self.run(f"JSON.stringify({function}(...{json.dumps(arguments)}))")
        except JSOOMException:
            raise MemoryError from None
        except JSEvalException:
            result = None
        finally:
            self._answer = None
        if self._failure:
            raise self._failure
        if not isinstance(result, str) or not result.startswith("{"):
            raise PagekilnError("template_error", "the template broke its engine")
        reply: dict[str, Any] = json.loads(result)
        if "outOfMemory" in reply:
            raise MemoryError
        return reply

    def run(self, code: str) -> Any:
        return _in_loop(lambda: self._racer.eval(code))

    def close(self) -> None:
        self._closing = True
        if self._thread_state is not None:
            with contextlib.suppress(JSEvalException):
                self.run("ring()")
        _in_loop(self._racer.close)

    def _install_ring(self) -> None:
        """mini-racer's public callbacks are asynchronous, and a template cannot wait for one.

        Beneath them V8 calls Python directly, which takes 10 µs. That is private, hence the narrow pin.
        """
        context: Any = self._racer._ctx
        usual = context.handle_callback_from_v8

        def dispatch(callback: int, arguments: Any) -> None:
            if callback != _RING:
                usual(callback, arguments)
                return
            context._free(arguments)
            self._keep_thread_state()
            self._ring()

        object.__setattr__(context, "handle_callback_from_v8", dispatch)
        handle = context._wrap_raw_handle(context._dll.mr_make_js_callback(context._ctx, _RING))
        context.eval("(ring) => { globalThis.ring = ring }")(context._value_handle_to_python(handle))

    def _keep_thread_state(self) -> None:
        """Python would make and drop a state for V8's thread at each call, which is most of its time."""
        if self._thread_state is None and not self._closing:
            self._thread_state = ctypes.pythonapi.PyGILState_Ensure()
        elif self._thread_state is not None and self._closing:
            ctypes.pythonapi.PyGILState_Release(self._thread_state)
            self._thread_state = None

    def _ring(self) -> None:
        """Runs on V8's thread while the script waits, so it must not call into V8."""
        step, length = _HEADER.unpack_from(self._mailbox)
        chunk = self._mailbox[_HEADER.size :]
        try:
            if step != _MORE_ANSWER:
                self._question += chunk[:length]
                if step != _LAST_QUESTION or not self._answer:
                    return
                self._unsent = memoryview(self._answer(bytes(self._question)))
        except Exception as error:
            self._failure, self._unsent = error, memoryview(b"efailed")
        self._question.clear()
        _HEADER.pack_into(self._mailbox, 0, step, len(self._unsent))
        part, self._unsent = self._unsent[: len(chunk)], self._unsent[len(chunk) :]
        chunk[: len(part)] = part


def _in_loop(action: Callable[[], Any]) -> Any:
    async def act() -> Any:
        return action()

    return _loop.run_until_complete(act())
