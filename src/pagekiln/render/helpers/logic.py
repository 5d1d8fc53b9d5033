"""Comparisons and defaults."""

import operator
from collections.abc import Callable
from typing import Any

from pagekiln.formats.decimals import as_number, to_number
from pagekiln.render.helpers.values import is_blank
from pagekiln.render.job import Job


def eq(_: Job, a: object, b: object) -> bool:
    # Two texts are equal only letter for letter: "007" is not "7".
    if isinstance(a, str) and isinstance(b, str):
        return a == b
    first, second = as_number(a), as_number(b)
    return a == b if first is None and second is None else first == second


def ne(job: Job, a: object, b: object) -> bool:
    return not eq(job, a, b)


def _ordering(holds: Callable[[Any, Any], bool]) -> Callable[[Job, object, object], bool]:
    def compare(_: Job, a: object, b: object) -> bool:
        if is_blank(a) or is_blank(b):
            return False
        if isinstance(a, str) and isinstance(b, str) and None in (as_number(a), as_number(b)):
            return holds(a, b)
        return holds(to_number(a), to_number(b))

    return compare


lt, le, gt, ge = map(_ordering, (operator.lt, operator.le, operator.gt, operator.ge))


def default(_: Job, value: object, fallback: object) -> object:
    return fallback if is_blank(value) else value
