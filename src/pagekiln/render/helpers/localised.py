"""Money, numbers and dates. A blank value prints nothing, as an optional field should."""

from pagekiln.formats.decimals import to_number, to_places
from pagekiln.formats.numbers import format_money, format_number, format_percent
from pagekiln.render.helpers.values import is_blank, to_text
from pagekiln.render.job import Job


def money(job: Job, amount: object, currency: object, digits: object = None, locale: object = None) -> str:
    if is_blank(amount):
        return ""
    return format_money(to_number(amount), to_text(currency), _places(digits), to_text(locale or job.locale))


def number(job: Job, value: object, digits: object = None, locale: object = None) -> str:
    if is_blank(value):
        return ""
    return format_number(to_number(value), _places(digits), to_text(locale or job.locale))


def percent(job: Job, share: object, digits: object = None, locale: object = None) -> str:
    if is_blank(share):
        return ""
    return format_percent(to_number(share), _places(digits), to_text(locale or job.locale))


def date(
    job: Job, value: object, style: object = "medium", locale: object = None, timezone: object = None
) -> str:
    from pagekiln.formats.dates import format_date

    if is_blank(value):
        return ""
    place = to_text(locale or job.locale), to_text(timezone or job.timezone)
    return format_date(to_text(value), to_text(style or "medium"), *place)


def _places(digits: object) -> int | None:
    return None if is_blank(digits) else to_places(digits)
