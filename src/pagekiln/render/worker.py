"""The process in which templates run. It has no environment, and asks its parent for each partial."""

import ctypes
import functools
import resource
import signal
import sys
from typing import Any

from pagekiln.errors import PagekilnError
from pagekiln.model import limits
from pagekiln.render import wire
from pagekiln.render.engines import load_engine
from pagekiln.render.job import Job, Source

# V8 reserves this much before it runs anything, and the limit counts reservations.
_V8_AT_REST_MB = 600
_PR_SET_PDEATHSIG = 1


def main(seconds: float, memory_mb: int) -> None:
    _confine(memory_mb)
    while True:
        try:
            request, data = wire.read(sys.stdin.buffer)
            # The parent kills at the deadline; this ends a runaway whose parent is gone or stopped.
            signal.setitimer(signal.ITIMER_REAL, seconds + 1)
            _send(
                {
                    "result": {"render": _render, "check": _check, "validate": _validate}[request["do"]](
                        request, data
                    )
                }
            )
        except EOFError:
            return
        except PagekilnError as error:
            _send({"error": error.args})
        except MemoryError:
            _send({"out_of_memory": True})
        signal.setitimer(signal.ITIMER_REAL, 0)


def _confine(memory_mb: int) -> None:
    memory = (memory_mb + _V8_AT_REST_MB) * limits.MIB
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _render(request: dict[str, Any], data: bytes) -> list[str | None]:
    render = load_engine(request["engine"]).render
    job = Job(data.decode(), functools.cache(_ask_for_partial), *request["options"])
    parts: list[str | None] = []
    for name, text in request["parts"]:
        html = None if text is None else render(Source(name, text), job)
        if html and len(html) > limits.HTML_BYTES:
            message = f"the template makes more than {limits.mib(limits.HTML_BYTES)} of HTML"
            raise PagekilnError("too_large", message, name)
        parts.append(html)
    return parts


def _check(request: dict[str, Any], _: bytes) -> None:
    for name, text in request["parts"]:
        if text is not None:
            load_engine(request["engine"]).check(Source(name, text))
    if request["schema"]:
        from pagekiln.render.schema import check_schema

        check_schema(request["schema"])


def _validate(request: dict[str, Any], data: bytes) -> None:
    from pagekiln.render.schema import check_data

    check_data(request["schema"], data.decode())


def _ask_for_partial(name: str) -> Source | None:
    _send({"partial": name})
    found, _ = wire.read(sys.stdin.buffer)
    return Source(*found) if found else None


def _send(message: dict[str, Any]) -> None:
    sys.stdout.buffer.write(wire.pack(message))
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(float(sys.argv[1]), int(sys.argv[2]))
