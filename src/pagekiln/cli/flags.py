"""A flag for each field of a model, so that the command, the library and HTTP share one table of defaults."""

import typing
from collections.abc import Callable
from typing import Any, TypeVar

import click
from pydantic import BaseModel

_Command = TypeVar("_Command", bound=Callable[..., Any])

# A flag that is repeated names one value.
_FLAG_NAMES = {"allow_hosts": "allow-host"}


def flags_for(model: type[BaseModel], skip: tuple[str, ...] = ()) -> Callable[[_Command], _Command]:
    def decorate(command: _Command) -> _Command:
        for name, field in reversed(model.model_fields.items()):
            if name in skip:
                continue
            flag = _FLAG_NAMES.get(name, name.replace("_", "-"))
            kinds = typing.get_args(field.annotation) or (field.annotation,)
            default = (
                field.default if isinstance(field.default, (str, int, float)) and field.default else None
            )
            shown = "on" if default is True else default
            details: dict[str, Any] = {
                "help": f"{field.description}{f'  [default: {shown}]' if shown else ''}"
            }
            if bool in kinds:
                declared = f"--{flag}/--no-{flag}"
            else:
                declared = f"--{flag}"
                choices = typing.get_args(kinds[0])
                details["type"] = click.Choice(choices) if choices else kinds[0]
                details["multiple"] = typing.get_origin(field.annotation) is tuple
            command = click.option(declared, name, default=None, **details)(command)
        return command

    return decorate


def given(model: type[BaseModel], flags: dict[str, Any]) -> dict[str, Any]:
    """The model's fields that were set on the command line."""
    return {
        name: value for name, value in flags.items() if name in model.model_fields and value not in (None, ())
    }
