"""The real EJS. Its templates are JavaScript, so each one runs in a V8 of its own."""

import html
import json
import re
from contextlib import closing
from functools import partial

from py_mini_racer import JSEvalException

from pagekiln.errors import PagekilnError
from pagekiln.render.engines import NO_DATA, bridge
from pagekiln.render.engines.v8 import V8, shipped
from pagekiln.render.helpers import HELPERS, TESTS
from pagekiln.render.job import Job, Source

# EJS puts one of these before the message for each template that the error passes through.
_PLACE = re.compile(r"([^\n]*):(\d+)\n(?:(?: >> |    )\d+\| [^\n]*\n)*\n")
_SCRIPT = "\n".join(
    [
        "const render = (() => {",
        f"const [HELPERS, TESTS] = {json.dumps([list(HELPERS), TESTS])};",
        *(
            f"function {name}(exports, require, module) {{{shipped(f'vendor/{file}')}\n}}"
            for name, file in {"defineUtils": "ejs-utils.js", "defineEjs": "ejs.js"}.items()
        ),
        *map(shipped, ("engines/data.js", "engines/intl.js", "engines/ejs.js")),
        "return render; })()",
    ]
)


def check(source: Source) -> None:
    render(source, NO_DATA, only_compile=True)


def render(source: Source, job: Job, only_compile: bool = False) -> str:
    with closing(V8(_SCRIPT)) as v8:
        reply = v8.call(
            partial(bridge.answer, job), "render", source, job.data, job.strict, job.locale, only_compile
        )
        if "html" in reply:
            return str(reply["html"])
        message, file, line = str(reply.get("error")), source.name, None
        position = 0
        while place := _PLACE.match(message, position):
            file, line, position = html.unescape(place[1]), int(place[2]), place.end()
        message = message[position:]
        match reply.get("uncompiled"):
            case [str(file), str(code)]:
                line = _line_of_syntax_error(v8, code)
                message = message.partition(f" in {file} while compiling")[0]
            case [str(file), int(line)]:
                pass
    raise PagekilnError("template_error", message[:2000], file, line)


def _line_of_syntax_error(v8: V8, code: str) -> int | None:
    """EJS names no line, but V8 does when it is given the same code as a script."""
    try:
        v8.run(f"throw 0; function template() {{{code}\n}}")
    except JSEvalException as error:
        if found := re.match(r"<anonymous>:(\d+): SyntaxError", str(error)):
            before = "\n".join(code.split("\n")[: int(found[1])])
            *_, last = ("1", *re.findall(r"; __line = (\d+)", before))
            return int(last)
    return None
