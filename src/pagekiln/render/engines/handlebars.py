"""The real Handlebars, in V8."""

from pagekiln.errors import PagekilnError
from pagekiln.render.engines import CACHED_SOURCE_CHARACTERS, Job, Source
from pagekiln.render.engines.v8 import Script

_script = Script("vendor/handlebars.js", "engines/data.js", "engines/handlebars.js")


def render(source: Source, job: Job) -> str:
    partials: list[tuple[str, Source | None]] = []
    while True:
        reply = _script.call("render", source, partials, job.data, job.strict, CACHED_SOURCE_CHARACTERS)
        if "html" in reply:
            return str(reply["html"])
        if "error" in reply:
            raise PagekilnError("template_error", *reply["error"])
        if "outOfMemory" in reply:
            raise MemoryError
        partials += [(name, job.partial(name)) for name in reply["wanted"]]
