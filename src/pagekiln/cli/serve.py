"""pagekiln serve"""

import os
from pathlib import Path
from typing import Any

import click

from pagekiln.cli.flags import DATA_DIR, flags_for, given
from pagekiln.model.settings import Settings


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", default=8080, type=click.IntRange(0, 65535), show_default=True, help="0 picks a free one."
)
@DATA_DIR
@flags_for(Settings)
def serve(host: str, port: int, data_dir: Path, **flags: Any) -> None:
    """Serve the HTTP API. The key is PAGEKILN_API_KEY, or one that is made on the first start."""
    from pagekiln.jobs.certificates import Certificates
    from pagekiln.local import server
    from pagekiln.local.records import SqliteRecords
    from pagekiln.signers import open_key

    settings = Settings.from_env(**given(Settings, flags))
    keys = server.api_keys(data_dir)
    # The key itself stays out of the output, which often ends up in a log.
    where = (
        "PAGEKILN_API_KEY" if os.environ.get("PAGEKILN_API_KEY", "").strip() else data_dir / server.KEY_FILE
    )
    with SqliteRecords(data_dir) as records:
        certificates = Certificates(records, open_key)
        server.serve(
            host,
            port,
            keys,
            settings,
            certificates,
            lambda url: click.echo(f"Serving on {url} with the key in {where}"),
        )
