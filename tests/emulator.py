"""ministack on loopback, in place of AWS."""

import contextlib
import os
import signal
import socket
import subprocess

from support import ROOT, eventually


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def emulator(folder, port=None, **settings):
    port = port or free_port()
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "TMPDIR": str(folder),
        "GATEWAY_PORT": str(port),
        # Its defaults listen on every address, and look for Docker.
        "BIND_HOST": "127.0.0.1",
        "SFTP_ENABLED": "0",
        "IOT_MTLS_ENABLED": "0",
        "DOCKER_HOST": "unix:///nonexistent",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    command = [ROOT / ".venv/emulator/bin/ministack"]
    with (
        (folder / "ministack.log").open("w") as log,
        subprocess.Popen(
            command, env=environment | settings, stdout=log, stderr=log, start_new_session=True
        ) as process,
    ):
        try:
            eventually(lambda: _listens(port))
            yield port
        finally:
            os.killpg(process.pid, signal.SIGKILL)
