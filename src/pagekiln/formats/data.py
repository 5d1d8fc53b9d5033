"""A template's data as JSON, with every digit of every number kept."""

import dataclasses
import datetime
import enum
import json
import uuid
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, NoReturn

import simplejson

from pagekiln.errors import Code, PagekilnError
from pagekiln.model import limits


def parse_json(text: str, name: str, code: Code = "invalid_data") -> Any:
    """Reads JSON, with a `Decimal` for each number that has a fraction."""
    try:
        return json.loads(
            text.removeprefix("\ufeff"),
            parse_float=exact_decimal,
            parse_constant=_refuse_constant,
            object_pairs_hook=_without_repeats,
        )
    except json.JSONDecodeError as error:
        raise PagekilnError(
            code, f"not JSON: {error.msg} (column {error.colno})", name, error.lineno
        ) from None
    except RecursionError:
        raise too_deep(name) from None
    except ValueError as error:
        raise PagekilnError(code, str(error).partition(";")[0], name) from None


def dump_json(data: object) -> bytes:
    try:
        check_shape(data)
        return _ENCODER.encode(data).encode()
    except UnicodeEncodeError as error:
        near = ascii(error.object[max(0, error.start - 40) : error.end])
        raise PagekilnError(
            "invalid_data", f"the data holds half of a character, at the end of {near}"
        ) from None
    except RecursionError:
        raise too_deep() from None
    except (TypeError, ValueError) as error:
        raise PagekilnError("invalid_data", f"the data cannot be written as JSON: {error}") from None


def exact_decimal(text: str) -> Decimal:
    # Printed in full, 1e999999999 would fill the memory.
    if (
        len(text) > limits.NUMBER_DIGITS
        or abs(int(text.lower().partition("e")[2] or 0)) > limits.NUMBER_DIGITS
    ):
        raise ValueError(f"the number {text[:40]} has more than {limits.NUMBER_DIGITS} digits")
    return Decimal(text)


def too_deep(name: str | None = None) -> PagekilnError:
    return PagekilnError("too_large", f"the data is nested more than {limits.NESTING} levels deep", name)


def check_shape(data: object) -> None:
    """Counts before it expands, since YAML's aliases let a small file stand for billions of values."""
    level = [data]
    count = 0
    for _ in range(limits.NESTING + 1):
        nested = [value for value in level if isinstance(value, (dict, list, tuple))]
        if not nested:
            return
        count += sum(map(len, nested))
        if count > limits.DATA_VALUES:
            raise PagekilnError("too_large", f"the data has more than {limits.DATA_VALUES:,} values")
        level = [item for value in nested for item in (value.values() if isinstance(value, dict) else value)]
    raise too_deep()


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        seen = set()
        for key, _ in pairs:
            if key in seen:
                raise ValueError(f"the field {key[:80]!r} appears twice in one object")
            seen.add(key)
    return fields


def _refuse_constant(text: str) -> NoReturn:
    raise ValueError(f"not JSON: {text} is not a number that JSON allows")


def _plain(value: Any) -> object:
    match value:
        case datetime.date() | datetime.time():
            return value.isoformat()
        case uuid.UUID():
            return str(value)
        case enum.Enum():
            return value.value
        case Mapping():
            return dict(value)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(value, "model_dump"):
        return value.model_dump()
    raise TypeError(f"it holds a {type(value).__name__}")


# The standard encoder cannot write a Decimal as a number.
_ENCODER = simplejson.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_plain, allow_nan=False)
