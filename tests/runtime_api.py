"""Lambda's runtime API on loopback, for a function that runs under awslambdaric."""

import json
import queue
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class RuntimeApi(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"127.0.0.1:{self.server_port}"
        self.events, self.answers = queue.Queue(), queue.Queue()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request, client_address):
        """A function that is killed leaves its request for the next event behind."""

    def invoke(self, event):
        self.events.put(json.dumps(event).encode())
        path, body = self.answers.get(timeout=120)
        assert path.endswith("/response"), body
        return json.loads(body)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        event = self.server.events.get()
        self.send_response(200)
        self.send_header("Lambda-Runtime-Aws-Request-Id", str(time.time_ns()))
        self.send_header("Lambda-Runtime-Deadline-Ms", str(int(time.time() * 1000) + 900_000))
        self.send_header(
            "Lambda-Runtime-Invoked-Function-Arn", "arn:aws:lambda:us-east-1:000000000000:function:f"
        )
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(event)))
        self.end_headers()
        self.wfile.write(event)

    def do_POST(self):
        self.server.answers.put((self.path, self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(202)
        self.end_headers()

    def log_message(self, *args):
        pass


def convert_event(template, html, **options):
    from pagekiln.model.bundle import Bundle

    bundle = Bundle.of(template).model_dump(mode="json")
    return {
        "request": {
            "html": {"body": html},
            "bundle": bundle,
            "options": options,
            "caller": "c",
            "signer": None,
        }
    }
