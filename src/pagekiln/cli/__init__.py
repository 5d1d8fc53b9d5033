"""The command. Errors become messages here, and nowhere else."""

import atexit
import gc
import importlib
import logging
from typing import Any

import click

from pagekiln.errors import PagekilnError

# Each is the function of that name in the module of that name.
_NAMES = (
    "new",
    "preview",
    "render",
    "batch",
    "serve",
    "templates",
    "keys",
    "certificate",
    "verify",
    "doctor",
)
_PRINTS_NOTHING_HERE = {"-h", "--help", "--server"}


class _Commands(click.Group):
    """Imports only the command that is run, since most of a short run is spent on starting."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_NAMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _NAMES:
            return None
        command: click.Command = getattr(importlib.import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        flags = {word.partition("=")[0] for word in args[1:]}
        if args[0] == "render" and flags and not (ctx.resilient_parsing or _PRINTS_NOTHING_HERE & flags):
            from pagekiln.cli.head_start import background_of

            background_of(ctx)
        if args[0] not in _NAMES:
            # Click suggests the nearest of the commands that it holds.
            self.commands = {name: found for name in _NAMES if (found := self.get_command(ctx, name))}
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except PagekilnError as error:
            click.echo(f"error: {error} [{error.code}]", err=True)
            ctx.exit(error.exit_status)


@click.group(
    cls=_Commands, context_settings={"max_content_width": 110, "help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="pagekiln")
def main() -> None:
    """An HTML template and JSON become a complete PDF.

    The exit status is 1 for a fault in the input, 2 for wrong usage, and 3 where trying again may help.

    \b
    pagekiln new invoice my-invoice
    pagekiln preview my-invoice/invoice.html.j2 my-invoice/data.json
    pagekiln render my-invoice/invoice.html.j2 my-invoice/data.json -o invoice.pdf
    pagekiln render --help
    """
    logging.basicConfig(format="%(levelname)s: %(message)s")
    # Spares the collections that Python makes as it exits, which go through every module.
    atexit.register(gc.freeze)
