"""Money, numbers and percentages by locale."""

import copy
import decimal
import re
from decimal import Decimal
from functools import lru_cache

from babel import numbers

from pagekiln.formats.decimals import EXACT, plain, rounded
from pagekiln.model.locales import find_locale

# CLDR keeps a letter apart from a digit, as in "CHF 5", and Babel leaves that rule out.
_LETTER_BY_DIGIT = re.compile(r"(?<=[^\W\d])(?=[0-9])|(?<=[0-9])(?=[^\W\d])")


def format_money(amount: Decimal, currency: str, places: int | None, locale: str) -> str:
    # Given the currency, Babel would also work out its plural name for every amount.
    symbol, usual_places = _currency(currency, locale)
    text = _format("money", amount, usual_places if places is None else places, locale).replace("¤", symbol)
    return _LETTER_BY_DIGIT.sub("\N{NO-BREAK SPACE}", text)


def format_number(number: Decimal, places: int | None, locale: str) -> str:
    return _format("number", number, _places_of(number) if places is None else places, locale)


def format_percent(share: Decimal, places: int | None, locale: str) -> str:
    return _format("percent", share, max(_places_of(share) - 2, 0) if places is None else places, locale)


def _format(kind: str, number: Decimal, places: int, locale: str) -> str:
    pattern = _pattern(kind, places, locale)
    number = rounded(number, places + pattern.scale)
    with decimal.localcontext(EXACT):
        return str(pattern.apply(number, find_locale(locale)))


def _places_of(number: Decimal) -> int:
    return len(plain(number).partition(".")[2])


@lru_cache(500)
def _pattern(kind: str, places: int, locale: str) -> numbers.NumberPattern:
    known = find_locale(locale)
    if kind == "money":
        usual = known.currency_formats["standard"]
    else:
        usual = (known.percent_formats if kind == "percent" else known.decimal_formats)[None]
    pattern: numbers.NumberPattern = copy.copy(usual)
    pattern.frac_prec = (places, places)
    return pattern


@lru_cache(500)
def _currency(text: str, locale: str) -> tuple[str, int]:
    code = text.strip().upper()
    if not numbers.is_currency(code):
        raise ValueError(f"{text[:40]!r} is not a currency code such as EUR")
    return numbers.get_currency_symbol(code, find_locale(locale)), numbers.get_currency_precision(code)
