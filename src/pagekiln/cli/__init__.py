"""The command. Errors become messages here, and nowhere else."""

import logging
from typing import Any

import click

from pagekiln.cli.batch import batch
from pagekiln.cli.certificate import certificate
from pagekiln.cli.doctor import doctor
from pagekiln.cli.keys import keys
from pagekiln.cli.render import render
from pagekiln.cli.serve import serve
from pagekiln.cli.templates import templates
from pagekiln.cli.verify import verify
from pagekiln.errors import PagekilnError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except PagekilnError as error:
            click.echo(f"error: {error} [{error.code}]", err=True)
            ctx.exit(error.exit_status)


@click.group(
    cls=_Commands,
    commands=[render, batch, serve, templates, keys, verify, certificate, doctor],
    context_settings={"max_content_width": 110},
)
@click.version_option(package_name="pagekiln")
def main() -> None:
    """An HTML template and JSON become a complete PDF."""
    logging.basicConfig(format="%(levelname)s: %(message)s")
