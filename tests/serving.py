"""`pagekiln serve` as a process of its own."""

import contextlib
import http.client
import json
import os
import re
import subprocess

from support import COMMAND


class Server:
    def __init__(self, process, log):
        self.process, self.log = process, log
        self.port = int(re.search(r":(\d+)", process.stdout.readline())[1])
        self.url = f"http://127.0.0.1:{self.port}"

    @staticmethod
    def lines_of(log):
        return [json.loads(line) for line in log.read_text().splitlines()]

    def request(self, body=None, path="/render/sync", method="POST", key="secret", **headers):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=90)) as connection:
            content = json.dumps(body) if isinstance(body, (dict, list)) else body
            connection.request(method, path, content, ({"X-API-Key": key} if key else {}) | headers)
            response = connection.getresponse()
            return response.status, response.headers, response.read()


@contextlib.contextmanager
def serving(folder, *flags, **environment):
    command = [*COMMAND, "serve", "--port", "0", *flags]
    log = folder / "server.log"
    with log.open("a") as file:
        options = {"stdout": subprocess.PIPE, "stderr": file, "text": True}
        with subprocess.Popen(command, cwd=folder, env=os.environ | environment, **options) as process:
            try:
                yield Server(process, log)
            finally:
                process.terminate()
    assert not [line for line in Server.lines_of(log) if line["level"] == "ERROR"]
