"""Checks data against a JSON Schema. It runs in the worker, since a pattern can run for ever."""

import itertools
import json
from decimal import Decimal
from functools import lru_cache
from typing import Any

from jsonschema import Draft202012Validator, exceptions, validators
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from pagekiln.errors import PagekilnError

_MOST_FAULTS_NAMED = 20


def check_schema(schema: str) -> None:
    _validator(schema)


def check_data(schema: str, data: str) -> None:
    try:
        faults = list(itertools.islice(_validator(schema).iter_errors(_parse(data)), _MOST_FAULTS_NAMED + 1))
    except Unresolvable, RecursionError, ArithmeticError:
        raise PagekilnError(
            "invalid_request", "schema: it refers to itself without end, or cannot be applied"
        ) from None
    if faults:
        named = [f"data{fault.json_path[1:]}: {_message(fault)}" for fault in faults[:_MOST_FAULTS_NAMED]]
        raise PagekilnError("invalid_data", "; ".join(named + ["and more"] * (len(faults) > len(named))))


@lru_cache(100)
def _validator(text: str) -> Any:
    schema = _parse(text)
    try:
        kind: Any = validators.validator_for(schema, Draft202012Validator)
        kind.check_schema(schema)
        # An empty registry fetches nothing.
        resource = DRAFT202012.create_resource(schema)
        _check_references(resource, Registry().resolver_with_root(resource))
    except exceptions.SchemaError as error:
        raise PagekilnError("invalid_request", f"schema{error.json_path[1:]}: {_message(error)}") from None
    except Unresolvable as error:
        raise PagekilnError("invalid_request", f"schema: the $ref {error.ref!r} is not within it") from None
    except TypeError, ValueError, AttributeError, RecursionError:
        raise PagekilnError("invalid_request", "schema: this is not a JSON Schema") from None
    return kind(schema, registry=Registry(), format_checker=kind.FORMAT_CHECKER)


def _check_references(resource: Any, resolver: Any) -> None:
    if isinstance(resource.contents, dict) and isinstance(reference := resource.contents.get("$ref"), str):
        resolver.lookup(reference)
    for inner in resource.subresources():
        if isinstance(inner.contents, dict):
            _check_references(inner, resolver.in_subresource(inner))


class _Fraction(Decimal):
    __slots__ = ()
    __repr__ = Decimal.__str__


def _parse(text: str) -> Any:
    def number(digits: str) -> object:
        # To a schema, 3.0 is an integer.
        value = _Fraction(digits)
        return int(value) if value == value.to_integral_value() else value

    return json.loads(text, parse_float=number)


def _message(fault: Any) -> str:
    return (
        str(fault.message) if len(fault.message) <= 200 else f"{fault.message[:90]} … {fault.message[-100:]}"
    )
