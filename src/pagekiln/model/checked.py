"""A base for input from users: a fault becomes one error that names each field."""

import base64
import difflib
from typing import Annotated, Any, ClassVar, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainSerializer,
    ValidationError,
    ValidatorFunctionWrapHandler,
    model_validator,
)
from pydantic_core import ErrorDetails

from pagekiln.errors import PagekilnError

_MOST_FAULTS_NAMED = 10


def _from_base64(value: object) -> object:
    try:
        return base64.b64decode("".join(value.split()), validate=True) if isinstance(value, str) else value
    except ValueError:
        raise ValueError("this is not base64") from None


Content = Annotated[
    bytes,
    BeforeValidator(_from_base64),
    PlainSerializer(lambda content: base64.b64encode(content).decode(), when_used="json"),
]
"""A file's bytes, which are base64 in JSON."""


class Checked(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    place: ClassVar[tuple[str, ...]] = ()
    """What stands before a field's name in a message."""

    @model_validator(mode="wrap")
    @classmethod
    def _explain(cls, value: Any, validate: ValidatorFunctionWrapHandler) -> Self:
        try:
            checked: Self = validate(value)
        except ValidationError as error:
            faults = map(cls._describe, error.errors()[:_MOST_FAULTS_NAMED])
            raise PagekilnError("invalid_request", "; ".join(faults)) from None
        return checked

    @classmethod
    def _describe(cls, fault: ErrorDetails) -> str:
        path = ".".join(str(part)[:80] for part in (*cls.place, *fault["loc"])) or "the request"
        if fault["type"] == "extra_forbidden":
            near = difflib.get_close_matches(str(fault["loc"][-1])[:80].lower(), cls.model_fields, 1)
            return f"{path}: unknown field" + (f", did you mean {near[0]!r}?" if near else "")
        if fault["type"] == "model_type":
            return f"{path}: should be an object"
        return f"{path}: {fault['msg'].removeprefix('Value error, ')}"
