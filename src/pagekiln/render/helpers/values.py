"""What helpers take and give, whichever engine calls them."""

from pagekiln.formats.decimals import plain, to_number


class Markup(str):
    """HTML, which an engine must not escape."""

    __slots__ = ()


class ScriptValue(Markup):
    """JavaScript that is also safe as HTML."""

    __slots__ = ()


def is_blank(value: object) -> bool:
    return value is None or value == ""


def to_text(value: object) -> str:
    if value is None or isinstance(value, str):
        return str(value or "")
    if isinstance(value, (dict, list)):
        raise ValueError("it takes text, and this is a list or an object")
    return str(value).lower() if isinstance(value, bool) else plain(to_number(value))
