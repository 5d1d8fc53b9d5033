"""pagekiln render"""

from typing import Any

import click

from pagekiln.cli.flags import PATH
from pagekiln.cli.one_document import STANDARD_STREAM, OneDocument, document_arguments
from pagekiln.local.files import write_whole


@click.command()
@click.option("-o", "--output", type=PATH, required=True, help="The PDF to write, or - for standard output.")
@document_arguments
def render(**flags: Any) -> None:
    """Make one PDF.

    DATA is a JSON or YAML file, or - for JSON on standard input.

    \b
    pagekiln render invoice.html.j2 data.json -o invoice.pdf
    pagekiln render label.hbs order.yaml -o label.pdf --paper '62mm 29mm' --margin 0
    pagekiln render invoice.html.j2 data.json -o signed.pdf --sign key.p12
    """
    document, output = OneDocument(flags), flags["output"]
    inputs = document.read()
    if document.server is not None:
        pdf = document.print_on_server(*inputs)
    else:
        # Playwright takes a while to import, which --help should not wait for.
        from pagekiln.cli.head_start import background_of

        background = background_of(click.get_current_context())
        pdf = background.submit(document.settings(), *inputs, document.signer).result()
    for warning in pdf.warnings:
        click.echo(f"warning: {warning}", err=True)
    if output == STANDARD_STREAM:
        click.echo(pdf.content, nl=False)
    else:
        write_whole(output, pdf.content)
        click.echo(f"{output}: {pdf.pages} page{'s' * (pdf.pages != 1)}", err=True)
