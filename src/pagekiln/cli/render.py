"""pagekiln render"""

import sys
from pathlib import Path
from typing import Any

import click

from pagekiln.cli.document_flags import files_in, key_flags, option_flags, options_from, signer_from
from pagekiln.cli.flags import ENGINE, PATH, ROOT, flags_for, given
from pagekiln.errors import PagekilnError
from pagekiln.formats.data import parse_json
from pagekiln.formats.text import decode
from pagekiln.local.files import load_data, load_template, read_limited, write_whole
from pagekiln.model.documents import Engine
from pagekiln.model.settings import Settings

_STANDARD_STREAM = Path("-")


@click.command()
@click.argument("template", type=PATH)
@click.argument("data", type=PATH, required=False)
@click.option("-o", "--output", type=PATH, required=True, help="The PDF to write, or - for standard output.")
@ENGINE
@ROOT
@option_flags
@key_flags
@click.option("--server", metavar="URL", help="Have this server make it, with the key in PAGEKILN_API_KEY.")
@click.option("--certificate-id", help="With --server: the certificate to sign with.")
@flags_for(Settings, skip=("concurrency",))
def render(
    template: Path, data: Path | None, output: Path, engine: Engine | None, root: Path | None, **flags: Any
) -> None:
    """Make one PDF from TEMPLATE and DATA, which is a JSON or YAML file, or - for JSON on standard input.

    \b
    pagekiln render invoice.html.j2 data.json -o invoice.pdf
    pagekiln render label.hbs order.yaml -o label.pdf --paper '62mm 29mm' --margin 0
    """
    here = given(Settings, flags) or flags["sign"] is not None
    if flags["server"] is not None and here:
        raise click.UsageError("with --server, its own settings and certificates apply; see --certificate-id")
    if flags["certificate_id"] is not None and flags["server"] is None:
        raise click.UsageError("--certificate-id needs --server; here, use --sign")
    _check_output(output, [template, data, *files_in(flags)])
    options, signer = options_from(flags), signer_from(flags)
    loaded = load_template(template, engine, root)
    if data == _STANDARD_STREAM:
        name = "standard input"
        values = parse_json(decode(read_limited(sys.stdin.buffer, name), name), name)
    else:
        values = data and load_data(data)

    if flags["server"] is not None:
        from pagekiln.client import Client

        with Client(flags["server"]) as client:
            pdf = client.render(loaded, values, options, certificate_id=flags["certificate_id"])
    else:
        # Playwright takes a while to import, which --help should not wait for.
        from pagekiln.library import Kiln

        with Kiln(Settings.from_env(**given(Settings, flags))) as kiln:
            pdf = kiln.render(loaded, values, options, signer)
    for warning in pdf.warnings:
        click.echo(f"warning: {warning}", err=True)
    if output == _STANDARD_STREAM:
        click.echo(pdf.content, nl=False)
    else:
        write_whole(output, pdf.content)
        click.echo(f"{output}: {pdf.pages} page{'s' * (pdf.pages != 1)}", err=True)


def _check_output(output: Path, inputs: list[Path | None]) -> None:
    if output == _STANDARD_STREAM:
        return
    if output.is_dir():
        raise PagekilnError("file_error", "this is a folder; name the PDF to write", str(output))
    if not output.parent.is_dir():
        raise PagekilnError("file_error", f"the folder {output.parent} does not exist", str(output))
    if output.resolve() in [file.resolve() for file in inputs if file]:
        raise PagekilnError("file_error", "the PDF would overwrite its own input", str(output))
