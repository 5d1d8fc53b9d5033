"""A flag for each field of a model, so that the command, the library and HTTP share one table of defaults."""

import typing
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import click
from pydantic import BaseModel

from pagekiln.errors import PagekilnError
from pagekiln.model.documents import ENDINGS

type Command = Callable[..., Any]

PATH = click.Path(path_type=Path, readable=False)
DATA_DIR = click.option(
    "--data-dir",
    type=click.Path(path_type=Path, file_okay=False),
    default=".pagekiln",
    envvar="PAGEKILN_DATA_DIR",
    show_default=True,
    help="Where the server keeps its files. Or PAGEKILN_DATA_DIR.",
)
ENGINE = click.option(
    "--engine", type=click.Choice(list(ENDINGS)), help="Else the template's ending decides."
)
ROOT = click.option("--root", type=PATH, help="The folder of partials and assets. Else the template's own.")
STACK = click.option("--stack", help="The name of a stack on AWS, in place of --data-dir.")

# A flag that is repeated names one value.
_FLAG_NAMES = {"allow_hosts": "allow-host"}


def port_flag(default: int) -> Callable[[Command], Command]:
    return click.option(
        "--port",
        default=default,
        type=click.IntRange(0, 65535),
        show_default=True,
        help="0 picks a free one.",
    )


def check_folder_of(output: Path) -> None:
    """Before the work, which would be lost."""
    if not output.parent.is_dir():
        raise PagekilnError("file_error", f"the folder {output.parent} does not exist", str(output))


def stacked(command: Command, *decorators: Callable[[Command], Command]) -> Command:
    """As if the decorators stood above the command, in this order."""
    for decorate in reversed(decorators):
        command = decorate(command)
    return command


def flags_for(
    model: type[BaseModel], skip: tuple[str, ...] = (), prefix: str = ""
) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for name, field in reversed(model.model_fields.items()):
            if name in skip:
                continue
            flag = prefix + _FLAG_NAMES.get(name, name.replace("_", "-"))
            kinds = typing.get_args(field.annotation) or (field.annotation,)
            default = (
                field.default if isinstance(field.default, (str, int, float)) and field.default else None
            )
            shown = "on" if default is True else default
            repeated = typing.get_origin(field.annotation) is tuple
            text = f"{field.description}{' Can be repeated.' * repeated}"
            details: dict[str, Any] = {"help": f"{text}  [default: {shown}]" if shown else text}
            if bool in kinds:
                declared = f"--{flag}/--no-{flag}"
            else:
                declared = f"--{flag}"
                literal = next(
                    (kind for kind in (field.annotation, kinds[0]) if typing.get_origin(kind) is Literal),
                    None,
                )
                plain = kinds[0] if kinds[0] in (int, float) else str
                details["type"] = (
                    click.Choice(typing.get_args(literal), case_sensitive=False) if literal else plain
                )
                details["multiple"] = repeated
            command = click.option(declared, name, default=None, **details)(command)
        return command

    return decorate


def given(model: type[BaseModel], flags: dict[str, Any]) -> dict[str, Any]:
    """The model's fields that were set on the command line."""
    return {
        name: value for name, value in flags.items() if name in model.model_fields and value not in (None, ())
    }
