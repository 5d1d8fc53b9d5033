"""The real Handlebars, in V8."""

import json
from functools import partial

from pagekiln.errors import PagekilnError
from pagekiln.render.engines import CACHED_SOURCE_CHARACTERS, NO_DATA, bridge
from pagekiln.render.engines.v8 import V8, shipped
from pagekiln.render.helpers import HELPERS, TESTS
from pagekiln.render.job import Job, Source

_v8 = V8(
    f"const [HELPERS, TESTS, CACHE_LIMIT] = {json.dumps([list(HELPERS), TESTS, CACHED_SOURCE_CHARACTERS])}",
    *map(shipped, ("vendor/handlebars.js", "engines/data.js", "engines/handlebars.js")),
)


def check(source: Source) -> None:
    render(source, NO_DATA, only_compile=True)


def render(source: Source, job: Job, only_compile: bool = False) -> str:
    reply = _v8.call(partial(bridge.answer, job), "render", source, job.data, job.strict, only_compile)
    if "error" in reply:
        raise PagekilnError("template_error", *reply["error"])
    return str(reply["html"])
