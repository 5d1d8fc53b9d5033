"""Locales and time zones by the names that users type. An unknown one is a `ValueError`."""

import re
import zoneinfo
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel import Locale


def locale_tag(text: str) -> str:
    """`de_de` as `de-DE`."""
    found = re.fullmatch(
        r"([a-z]{2,3})(?:-([a-z]{4}))?(?:-([a-z]{2}|[0-9]{3}))?", text.replace("_", "-").lower()
    )
    if not found:
        raise ValueError(f"{text[:40]!r} is not a locale such as de-DE")
    language, script, region = found.groups("")
    return "-".join(filter(None, [language, script.title(), region.upper()]))


@lru_cache(200)
def find_locale(text: str) -> Locale:
    # Most documents name no locale and call no helper, and need not wait for this.
    from babel import Locale, UnknownLocaleError

    tag = locale_tag(text)
    try:
        locale = Locale.parse(tag, sep="-")
    except UnknownLocaleError:
        locale = None
    # Babel takes "und", which means no language, for English.
    if locale is None or tag.startswith("und"):
        raise ValueError(f"the locale {tag!r} is unknown")
    return locale


def zone_name(text: str) -> str:
    if zone := "UTC" if text == "UTC" else _zones().get(text.lower()):
        return zone
    raise ValueError(f"{text[:40]!r} is not an IANA time zone such as Europe/Berlin")


@cache
def _zones() -> dict[str, str]:
    # "localtime" would be the host's own zone.
    return {zone.lower(): zone for zone in zoneinfo.available_timezones() - {"localtime", "Factory"}}
