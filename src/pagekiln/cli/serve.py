"""pagekiln serve"""

import os
from pathlib import Path
from typing import Any

import click

from pagekiln.cli.flags import flags_for, given
from pagekiln.model.settings import Settings


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", default=8080, type=click.IntRange(0, 65535), show_default=True, help="0 picks a free one."
)
@click.option(
    "--data-dir",
    type=click.Path(path_type=Path, file_okay=False),
    default=".pagekiln",
    envvar="PAGEKILN_DATA_DIR",
    show_default=True,
    help="Where the server keeps its files.",
)
@flags_for(Settings)
def serve(host: str, port: int, data_dir: Path, **flags: Any) -> None:
    """Serve the HTTP API. The key is PAGEKILN_API_KEY, or one that is made on the first start."""
    from pagekiln.local import server

    settings = Settings.from_env(**given(Settings, flags))
    keys = server.api_keys(data_dir)
    # The key itself stays out of the output, which often ends up in a log.
    where = (
        "PAGEKILN_API_KEY" if os.environ.get("PAGEKILN_API_KEY", "").strip() else data_dir / server.KEY_FILE
    )
    server.serve(
        host, port, keys, settings, lambda url: click.echo(f"Serving on {url} with the key in {where}")
    )
