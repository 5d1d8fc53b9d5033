"""Answers what an engine in V8 asks for while it renders: a helper's result, or a partial.

A question is JSON: a helper's name or "partial", then the arguments. An answer is a letter for its kind,
then UTF-8. A template may have written the question itself, so nothing in it is trusted.
"""

import json
from decimal import Decimal

from pagekiln.formats.decimals import fits_double, plain
from pagekiln.render.engines import anchored
from pagekiln.render.helpers import HELPERS, TESTS, HelperError, call_helper
from pagekiln.render.helpers.values import Markup, ScriptValue
from pagekiln.render.job import Job

_decode = json.JSONDecoder(parse_float=Decimal).raw_decode


def answer(job: Job, question: bytes) -> bytes:
    try:
        reply = _reply(job, *_decode(question.decode())[0])
    except HelperError as error:
        reply = f"e{error}"
    except ValueError, TypeError, ArithmeticError, RecursionError:
        reply = "ea helper was given a value that it cannot read"
    return reply.encode(errors="replace")


def _reply(job: Job, name: str, *arguments: object) -> str:
    if name == "partial":
        found = job.partial(anchored(*map(str, arguments)))
        return f"s{found.name}\0{found.text}" if found else "s"
    if name not in HELPERS:
        raise ValueError
    # JavaScript has no named arguments, so a last object stands for them.
    named = arguments[-1] if len(arguments) > 1 and name not in TESTS else None
    if isinstance(named, dict):
        result = call_helper(job, name, arguments[:-1], named)
    else:
        result = call_helper(job, name, arguments, {})
    if name == "default":
        # The engine still has the value, and knows whether it is safe HTML.
        return f"a{0 if result is arguments[0] else 1}"
    match result:
        case ScriptValue():
            return f"j{result}"
        case Markup():
            return f"h{result}"
        case bool():
            return "t" if result else "f"
        case Decimal():
            text = plain(result)
            return f"{'n' if fits_double(text) else 'x'}{text}"
    return f"s{result}"
