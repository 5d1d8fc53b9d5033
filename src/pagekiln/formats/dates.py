"""Dates as users write them, and as a locale prints them."""

import re
import warnings
from datetime import datetime
from zoneinfo import ZoneInfo

from babel import dates
from dateutil import parser

from pagekiln.model.locales import find_locale, zone_name

_STYLES = ("short", "medium", "long", "full")
# A part that the text lacks comes from these, and so shows as a difference.
_FILLERS = (datetime(2000, 1, 1), datetime(2004, 3, 3))


def format_date(text: str, style: str, locale: str, timezone: str) -> str:
    """Only a time with an offset is moved to `timezone`. Any other is taken to be there already."""
    moment, zone, known = parse_date(text.strip()), ZoneInfo(zone_name(timezone)), find_locale(locale)
    moment = moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
    if style in _STYLES:
        return dates.format_date(moment.date(), style, known)
    letters = re.sub("'[^']*'", "", style)
    # In other libraries these mean the year and the day. Here they would print a wrong date, and no error.
    foreign = re.search("[%DA]|ddd|^LL?$|^[^A-Za-z]*$", letters) or ("Y" in letters and "w" not in letters)
    if foreign or ("m" in letters and not re.search("[HhKks]", letters)):
        example = "yyyy-MM-dd HH:mm, or EEE d MMM h:mm a"
        raise ValueError(f"{style[:40]!r} is not a CLDR pattern; write the year as yyyy and so on: {example}")
    if re.search("[A-Za-z]", "".join(_literals(letters)).replace("T", "")):
        raise ValueError(f"{style[:40]!r} is neither {', '.join(_STYLES)} nor a pattern such as 'd MMM yyyy'")
    return dates.format_datetime(moment, style, locale=known)


def _literals(pattern: str) -> list[str]:
    return [str(value) for kind, value in dates.tokenize_pattern(pattern) if kind == "chars"]


def parse_date(text: str) -> datetime:
    if re.match(r"\d{4}-\d\d-\d\d(T|$)", text):
        return datetime.fromisoformat(text)
    orders = [False] if re.match(r"\d{4}", text) else [True] if re.match(r"\d+\.", text) else [False, True]
    try:
        with warnings.catch_warnings(action="error"):
            first, *others = (
                {parser.parse(text[:100], default=filler, dayfirst=order) for filler in _FILLERS}
                for order in orders
            )
    except ValueError, OverflowError, Warning:
        first = set()
    # dateutil reads "GMT+2" as POSIX does, two hours west, and guesses the order of 010203.
    if len(first) != 1 or not re.search(r"\d{4}", text) or re.search(r"[A-Z][-+]\d*[1-9]|^\d{6}(?!\d)", text):
        raise ValueError(f"{text[:40]!r} is not a date such as 2027-01-31 or 2027-01-31T09:30:00Z")
    if others and others[0] != first:
        raise ValueError(f"in {text[:40]!r} either number may be the month; write it as 2027-01-31")
    return first.pop()
