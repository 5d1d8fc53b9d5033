"""Go's real html/template, built to WebAssembly and run in V8."""

import json
import re
from importlib.resources import files

from pagekiln.errors import PagekilnError
from pagekiln.render.engines import CACHED_SOURCE_CHARACTERS, NO_DATA, bridge
from pagekiln.render.engines.v8 import V8, shipped
from pagekiln.render.helpers import HELPERS, TESTS
from pagekiln.render.job import Job, Source

_PLACE = re.compile(r"(?:html/)?template: ?(.*?):(?:(\d+):(?:\d+:)?)? (.*)", re.DOTALL)
_SETUP = json.dumps({"Helpers": list(HELPERS), "Tests": TESTS, "CacheLimit": CACHED_SOURCE_CHARACTERS})

_v8 = V8(shipped("engines/gotempl.js"))


def check(source: Source) -> None:
    render(source, NO_DATA, only_compile=True)


def render(source: Source, job: Job, only_compile: bool = False) -> str:
    result = b""

    def answer(question: bytes) -> bytes:
        """Besides the bridge's questions, a word asks for an input, and `=` brings the result."""
        nonlocal result
        match question:
            case b"program":
                return (files("pagekiln.render") / "vendor/gotempl.wasm").read_bytes()
            case b"setup":
                return _SETUP.encode()
            case b"template":
                return f"{2 if only_compile else int(job.strict)}{source.name}\0{source.text}".encode(
                    errors="replace"
                )
            case b"data":
                return job.data.encode()
        if question.startswith(b"="):
            result = question
            return b""
        return bridge.answer(job, question)

    if "tooDeep" in _v8.call(answer, "render"):
        raise PagekilnError("template_error", "the template nests or includes itself too deeply", source.name)
    text = result[2:].decode(errors="replace")
    if result.startswith(b"=h"):
        return text
    file, line, message = place.groups() if (place := _PLACE.match(text)) else (source.name, None, text)
    raise PagekilnError("template_error", message[:2000], file, int(line) if line else None)
