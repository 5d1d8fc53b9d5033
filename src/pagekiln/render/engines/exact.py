"""The number that Python engines see for a JSON fraction."""

import decimal
from collections.abc import Callable
from typing import Any

# Money stays exact to 34 digits, as in IEEE's decimal128.
decimal.getcontext().prec = 34


def _operand(value: Any) -> Any:
    return decimal.Decimal(repr(value)) if isinstance(value, float) else value


def _with_floats(name: str) -> Callable[..., Any]:
    method = getattr(decimal.Decimal, name)

    def operate(self: decimal.Decimal, *others: Any) -> Any:
        result = method(self, *map(_operand, others))
        return Exact(result) if isinstance(result, decimal.Decimal) else result

    return operate


class Exact(decimal.Decimal):
    """A `Decimal` that prints as it was written, and mixes with a template's float literals."""

    __slots__ = ()

    def __str__(self) -> str:
        return format(self, "f")

    __repr__ = __str__

    def __hash__(self) -> int:
        return hash(float(self)) if self % 1 else super().__hash__()

    # Decimal rounds these towards zero, and Python's other numbers round down.
    def __floordiv__(self, other: Any) -> Exact:
        return Exact((self / other).to_integral_value(decimal.ROUND_FLOOR))

    def __mod__(self, other: Any) -> Exact:
        return Exact(self - self // other * other)

    def __round__(self, places: int | None = None) -> Any:
        """Rounds halves away from zero, as invoices do."""
        rounded = self.quantize(decimal.Decimal(1).scaleb(-(places or 0)), decimal.ROUND_HALF_UP)
        return int(rounded) if places is None else Exact(rounded)


for _name in ("add", "sub", "mul", "truediv", "pow"):
    setattr(Exact, f"__{_name}__", _with_floats(f"__{_name}__"))
    setattr(Exact, f"__r{_name}__", _with_floats(f"__r{_name}__"))
for _name in ("rfloordiv", "rmod", "neg", "pos", "abs", "eq", "ne", "lt", "le", "gt", "ge"):
    setattr(Exact, f"__{_name}__", _with_floats(f"__{_name}__"))
