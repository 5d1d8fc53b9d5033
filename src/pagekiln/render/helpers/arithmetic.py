"""Exact arithmetic. A missing operand is always an error: taken for zero, it would give a wrong total."""

import decimal
from collections.abc import Iterable
from decimal import Decimal
from functools import reduce

from pagekiln.formats.decimals import EXACT, rounded, to_number, to_places
from pagekiln.render.helpers.values import to_text
from pagekiln.render.job import Job

# A quotient may not end. This is the precision of IEEE's decimal128.
_QUOTIENTS = decimal.Context(prec=34, rounding=decimal.ROUND_HALF_UP)


def add(_: Job, a: object, b: object, *more: object) -> Decimal:
    return reduce(EXACT.add, map(to_number, (a, b, *more)))


def sub(_: Job, a: object, b: object, *more: object) -> Decimal:
    return reduce(EXACT.subtract, map(to_number, (a, b, *more)))


def mul(_: Job, a: object, b: object, *more: object) -> Decimal:
    return _product((a, b, *more))


def div(_: Job, a: object, b: object) -> Decimal:
    if not to_number(b):
        raise ZeroDivisionError
    return _QUOTIENTS.divide(to_number(a), to_number(b))


def round_(_: Job, value: object, digits: object = 0) -> Decimal:
    return rounded(to_number(value), to_places(digits))


def sum_(_: Job, items: object, *fields: object) -> Decimal:
    """The sum of a list, or of the product of these fields of each item."""
    if not isinstance(items, (list, tuple)):
        raise ValueError(
            "it takes a list, and this is " + ("missing or null" if items is None else "not one")
        )
    paths = [to_text(field).split(".") for field in fields] or [[]]
    total = Decimal(0)
    for position, item in enumerate(items, 1):
        try:
            total = EXACT.add(total, _product(_field(item, path) for path in paths))
        except ValueError as error:
            raise ValueError(f"in item {position}, {error}") from None
    return total


def _product(factors: Iterable[object]) -> Decimal:
    return reduce(EXACT.multiply, map(to_number, factors))


def _field(item: object, path: list[str]) -> object:
    for key in path:
        if not isinstance(item, dict) or key not in item:
            raise ValueError(f"there is no field {'.'.join(path)!r}")
        item = item[key]
    return item
