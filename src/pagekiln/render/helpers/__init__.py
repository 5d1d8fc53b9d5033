"""The helpers, written once for every engine. Each takes the job, then the template's arguments."""

import decimal
import importlib
import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, cast

from pagekiln.render.job import Job

# A module is imported when a template first calls into it.
_MODULES = {
    "localised": ("money", "number", "percent", "date"),
    "arithmetic": ("add", "sub", "mul", "div", "round", "sum"),
    "logic": ("eq", "ne", "lt", "le", "gt", "ge", "default"),
    "text": ("upper", "lower", "truncate", "nl2br", "json"),
    "codes": ("qr", "barcode"),
}
HELPERS = {name: module for module, names in _MODULES.items() for name in names}
TESTS = _MODULES["logic"]
"""To give one of these a missing field is to test for it, which strict mode allows."""


class HelperError(Exception):
    pass


def call_helper(job: Job, name: str, arguments: Sequence[Any], named: Mapping[str, Any]) -> object:
    helper = _helper(name)
    try:
        return helper(job, *arguments, **named)
    except ZeroDivisionError:
        raise HelperError(f"{name}: division by zero") from None
    except decimal.DecimalException, OverflowError:
        raise HelperError(f"{name}: the value is out of range") from None
    except ValueError as error:
        raise HelperError(f"{name}: {error}") from None
    except TypeError:
        _, *parameters = inspect.signature(helper).parameters.values()
        usage = ", ".join(str(parameter.replace(annotation=parameter.empty)) for parameter in parameters)
        raise HelperError(f"{name} takes ({usage})") from None


@cache
def _helper(name: str) -> Callable[..., object]:
    module = importlib.import_module(f"{__name__}.{HELPERS[name]}")
    return cast("Callable[..., object]", getattr(module, name, None) or getattr(module, name + "_"))
