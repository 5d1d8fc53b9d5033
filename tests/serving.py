"""`pagekiln serve` as a process of its own."""

import contextlib
import http.client
import json
import os
import re
import subprocess

from support import COMMAND


class Server:
    def __init__(self, process):
        self.process = process
        self.port = int(re.search(r":(\d+)", process.stdout.readline())[1])

    def request(self, body=None, path="/render/sync", method="POST", key="secret", **headers):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=90)) as connection:
            content = json.dumps(body) if isinstance(body, (dict, list)) else body
            connection.request(method, path, content, ({"X-API-Key": key} if key else {}) | headers)
            response = connection.getresponse()
            return response.status, response.headers, response.read()


@contextlib.contextmanager
def serving(folder, *flags, **environment):
    command = [*COMMAND, "serve", "--port", "0", *flags]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, env=os.environ | environment, **options) as process:
        try:
            yield Server(process)
        finally:
            process.terminate()
        assert process.stderr.read() == ""
