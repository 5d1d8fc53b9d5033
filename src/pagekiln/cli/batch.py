"""pagekiln batch"""

import asyncio
import hashlib
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pagekiln.cli.document_flags import files_in, key_flags, option_flags, options_from, signer_from
from pagekiln.cli.flags import ENGINE, PATH, ROOT, flags_for, given
from pagekiln.errors import PagekilnError
from pagekiln.formats.data import dump_json
from pagekiln.local.files import load_schema, load_template, whole_file
from pagekiln.model.bundle import Bundle
from pagekiln.model.documents import Engine
from pagekiln.model.settings import Settings

if TYPE_CHECKING:
    from pagekiln.jobs.batch.manifest import Outcome
    from pagekiln.jobs.batch.plan import Plan, Planned
    from pagekiln.jobs.batch.printing import Printing
    from pagekiln.local.batch_folder import BatchFolder
    from pagekiln.local.machine import Machine

_SOME_ROWS_FAILED, _FAILURES_SHOWN = 4, 10


@click.command()
@click.argument("template", type=PATH)
@click.argument("rows", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, help="The folder for the PDFs and manifest.csv.")
@click.option(
    "--name", help="A pattern for file names, such as '{number}'. Else the group, or the row's number."
)
@click.option(
    "--group-by", metavar="FIELD", help="Rows that share this field are the `lines` of one document."
)
@click.option(
    "--schema", type=PATH, help="A JSON Schema that types the columns. Else schema.json beside TEMPLATE."
)
@click.option("--sheet", help="The sheet of a workbook.")
@click.option("--zip", "zip_file", type=PATH, help="Also put the PDFs and the manifest into this file.")
@click.option("--merge", type=PATH, help="Also join the PDFs into this one, if no row has failed.")
@ENGINE
@ROOT
@option_flags
@key_flags
@flags_for(Settings)
def batch(
    template: Path, rows: Path, output: Path, engine: Engine | None, root: Path | None, **flags: Any
) -> None:
    """Make a PDF for each row of ROWS: CSV, TSV, XLSX, JSON Lines or a JSON array.

    Run it again to go on after an interruption, or after mending rows: only what is missing or has changed is
    printed. The exit status is 4 if some rows failed.
    """
    from pagekiln.convert.merging import merge
    from pagekiln.formats.rows import read_rows
    from pagekiln.jobs.batch.fields import Fields
    from pagekiln.jobs.batch.names import NamePattern
    from pagekiln.jobs.batch.plan import Plan
    from pagekiln.jobs.batch.printing import Printing
    from pagekiln.local.batch_folder import MANIFEST, batch_folder
    from pagekiln.local.frozen import frozen
    from pagekiln.local.machine import Machine

    options, signer, group_by = options_from(flags), signer_from(flags), flags["group_by"]
    options = options.model_copy(update={"strict": options.strict is not False})
    _check_targets(flags, [template, rows, *files_in(flags)], output / MANIFEST)
    loaded, schema = frozen(load_template(template, engine, root)), load_schema(template, flags["schema"])
    settings = Settings.from_env(**given(Settings, flags))
    machine, pattern = Machine(settings), flags["name"] or f"{{{group_by or 'row'}}}"
    # What would fail every row, such as a raw template, fails here.
    machine.pipeline.admit(loaded, {"row": 1}, options, signer)
    fields = Fields(
        [
            loaded.source,
            *dict(loaded.partials.items()).values(),
            options.header or "",
            options.footer or "",
            pattern,
        ],
        schema,
    )
    design = [
        Bundle.of(loaded).model_dump(mode="json"),
        options.model_dump(mode="json"),
        schema,
        signer and signer.chain[0].hex(),
    ]
    with Plan(fields, NamePattern(pattern), group_by) as plan:
        plan.read(read_rows(rows, fields.expected, flags["sheet"]), str(rows))
        with batch_folder(output) as folder:
            printing = Printing(
                machine.pipeline,
                loaded,
                options,
                signer,
                None if schema is None else dump_json(schema).decode(),
                folder,
                hashlib.sha256(json.dumps(design, sort_keys=True, default=str).encode()).digest(),
            )
            asyncio.run(_print(printing, plan, folder, machine, 2 * settings.concurrency))
            folder.write_manifest()
            counts = f"{printing.made} made, {printing.kept} already there, {printing.failed} failed"
            click.echo(f"{counts}; see {output / MANIFEST}", err=True)
            if printing.stopped_by:
                raise printing.stopped_by
            if flags["zip_file"]:
                folder.write_zip(flags["zip_file"])
            if printing.failed:
                raise click.exceptions.Exit(_SOME_ROWS_FAILED)
            if flags["merge"]:
                with whole_file(flags["merge"]) as file:
                    merge(folder.files(), file)


async def _print(
    printing: "Printing", plan: "Plan", folder: "BatchFolder", machine: "Machine", width: int
) -> None:
    faults: list[str] = []

    def done(document: "Planned", outcome: "Outcome") -> None:
        folder.note(document.rows, outcome)
        bar.update(1)
        if outcome.code not in ("", "cancelled") and len(faults) < _FAILURES_SHOWN:
            faults.append(
                outcome.error
                if outcome.error.startswith("row ")
                else f"row {document.rows[0]}: {outcome.error}"
            )

    bar: Any = click.progressbar(
        length=plan.documents, file=sys.stderr, show_pos=True, hidden=not sys.stderr.isatty()
    )
    try:
        with bar:
            await printing.run(plan, width, done)
    finally:
        await machine.close()
    for fault in faults:
        click.echo(fault, err=True)


def _check_targets(flags: dict[str, Any], inputs: list[Path], manifest: Path) -> None:
    if flags["merge"] and (flags["sign"] or flags["password"]):
        raise click.UsageError("a merged PDF can keep neither signatures nor a password")
    for target in filter(None, [flags["zip_file"], flags["merge"], manifest]):
        if target.resolve() in [file.resolve() for file in inputs]:
            raise PagekilnError("file_error", "it would overwrite the batch's own input", str(target))
