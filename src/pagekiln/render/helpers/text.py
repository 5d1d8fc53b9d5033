"""Text, and data for a page's scripts."""

import html
import re
import unicodedata
from json import dumps

from pagekiln.formats.decimals import fits_double, plain, to_number
from pagekiln.render.helpers.values import Markup, ScriptValue, to_text
from pagekiln.render.job import Job

# With these gone, no text can end a script or a comment, or give an element an attribute with a value.
_UNSAFE = {ord(character): f"\\u{ord(character):04x}" for character in "<>&'=`"}
_JOINER = "\N{ZERO WIDTH JOINER}"


def upper(job: Job, text: object) -> str:
    return (to_text(text).replace("i", "İ") if _dots_its_i(job) else to_text(text)).upper()


def lower(job: Job, text: object) -> str:
    return (to_text(text).replace("I", "ı").replace("İ", "i") if _dots_its_i(job) else to_text(text)).lower()


def truncate(_: Job, text: object, length: object, end: object = "…") -> str:
    """At most `length` characters, `end` included."""
    whole, ending, most = to_text(text), to_text(end), int(to_number(length))
    if most < len(ending):
        raise ValueError(f"the length must be at least {len(ending)}")
    if len(whole) <= most:
        return whole
    cut = most - len(ending)
    # A letter without its accent, or half of an emoji, would be another character.
    while cut and (unicodedata.category(whole[cut])[0] == "M" or _JOINER in whole[cut - 1 : cut + 1]):
        cut -= 1
    return whole[:cut].rstrip() + ending


def nl2br(_: Job, text: object) -> Markup:
    return Markup(
        re.sub(r"\r\n?|\n", "<br>", text if isinstance(text, Markup) else html.escape(to_text(text)))
    )


def json(_: Job, value: object) -> ScriptValue:
    return ScriptValue(dumps(_for_scripts(value), separators=(",", ":"), sort_keys=True).translate(_UNSAFE))


def _for_scripts(value: object) -> object:
    if isinstance(value, dict):
        return {to_text(key): _for_scripts(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_for_scripts(item) for item in value]
    if value is None or isinstance(value, (str, bool)):
        return value
    text = plain(to_number(value))
    if "." in text:
        return float(text) if to_number(repr(float(text))) == to_number(text) else text
    return int(text) if fits_double(text) else text


def _dots_its_i(job: Job) -> bool:
    return job.locale.partition("-")[0] in ("tr", "az")
