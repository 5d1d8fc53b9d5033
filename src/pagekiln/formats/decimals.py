"""Any engine's number as an exact decimal, and back."""

import decimal
import re
from decimal import Decimal

from pagekiln.model import limits

EXACT = decimal.Context(prec=4 * limits.NUMBER_DIGITS, rounding=decimal.ROUND_HALF_UP)
"""Wide enough that a sum or product of the data's numbers is never rounded. Halves go away from zero."""

_NUMBER = re.compile(
    r"\s*[-+]?(?:[0-9]{1,1000}(?:\.[0-9]{0,1000})?|\.[0-9]{1,1000})(?:[eE][-+]?[0-9]{1,3})?\s*"
)
_MOST_PLACES = 30


def as_number(value: object) -> Decimal | None:
    """Text counts too: that is how JavaScript holds a long number, and how a CSV file holds any."""
    if isinstance(value, str):
        return Decimal(value) if _NUMBER.fullmatch(value) else None
    if isinstance(value, bool) or not isinstance(value, (int, float, Decimal)):
        return None
    # A float is a template's own arithmetic, in which 3 * 0.075 falls just short of 0.225.
    number = Decimal(f"{value:.15g}" if isinstance(value, float) else value)
    return number if number.is_finite() else None


def to_number(value: object) -> Decimal:
    number = as_number(value)
    if number is None:
        shown = "a missing or null value" if value is None else repr(value)[:60]
        raise ValueError(f"{shown} is not a number such as 1234.5")
    return number


def to_places(value: object) -> int:
    places = to_number(value)
    if not 0 <= places <= _MOST_PLACES or places % 1:
        raise ValueError(f"the digits must be a whole number from 0 to {_MOST_PLACES}, not {value!r}")
    return int(places)


def rounded(number: Decimal, places: int) -> Decimal:
    # Without the plus, a small debt would print as -0.00.
    return EXACT.plus(number.quantize(Decimal(1).scaleb(-places), context=EXACT))


def plain(number: Decimal) -> str:
    """Without an exponent or trailing zeros, which is all that JavaScript and Go know of a number."""
    return format(EXACT.normalize(EXACT.plus(number)), "f")


def fits_double(text: str) -> bool:
    """Whether JavaScript would print this `plain` number as it is."""
    if "." not in text:
        return len(text) <= 17 and abs(int(text)) < 2**53
    return not text.lstrip("-").startswith("0.000000") and Decimal(repr(float(text))) == Decimal(text)
