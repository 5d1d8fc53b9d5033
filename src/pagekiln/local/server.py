"""The one-machine server: the API's routes, behind uvicorn."""

import os
import secrets
import socket
from collections.abc import Callable
from pathlib import Path

import uvicorn

from pagekiln.api.asgi import asgi_app
from pagekiln.errors import PagekilnError
from pagekiln.formats.data import dump_json, parse_json
from pagekiln.jobs.certificates import Certificates
from pagekiln.local.files import make_private_folder, read_text, write_whole
from pagekiln.local.machine import Machine
from pagekiln.model.settings import Settings

KEY_FILE = "api-keys.json"
_KEY_FORMAT = 1
# Each waiting request holds its body in memory.
_WAITING_PER_BROWSER = 64


def api_keys(data_dir: Path) -> dict[str, str]:
    """Keys by caller: the one in `PAGEKILN_API_KEY`, or else one that is made on the first start and kept."""
    if key := os.environ.get("PAGEKILN_API_KEY", "").strip():
        return {"default": key}
    file = data_dir / KEY_FILE
    if not file.exists():
        make_private_folder(data_dir)
        write_whole(
            file, dump_json({"format": _KEY_FORMAT, "keys": {"default": secrets.token_urlsafe(32)}}), 0o600
        )
    match parse_json(read_text(file), str(file), "file_error"):
        case {"format": 1, "keys": dict(keys)} if keys and all(
            key and isinstance(key, str) for key in keys.values()
        ):
            return keys
    raise PagekilnError("file_error", f"this is not a key file of format {_KEY_FORMAT}", str(file))


def serve(
    host: str,
    port: int,
    keys: dict[str, str],
    settings: Settings,
    certificates: Certificates,
    ready: Callable[[str], None],
) -> None:
    """Runs until a signal, then finishes the requests that it has accepted."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise PagekilnError("invalid_request", f"cannot listen on {host}:{port}: {error.strerror}") from None
    machine = Machine(settings)
    app = asgi_app(
        machine.pipeline, certificates, keys, settings.concurrency * _WAITING_PER_BROWSER, machine.close
    )
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        lifespan="on",
    )
    ready(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
    uvicorn.Server(config).run([listener])
