import base64
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner
from serving import serving
from support import RED, ROOT, Printed, descendants, eventually, png, running

from pagekiln import Client
from pagekiln.cli import main

HELLO = {"engine": "handlebars", "template": "Hello {{name}}", "data": {"name": "Zoë"}}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server"), PAGEKILN_API_KEY="secret") as server:
        yield server


def test_health_needs_no_key(server):
    status, _, body = server.request(path="/health", method="GET", key=None)
    assert (status, json.loads(body)) == (200, {"status": "ok"})
    assert server.request(path="/health", method="HEAD", key=None)[0] == 200


def test_data_that_was_encoded_twice_is_refused(server):
    status, _, body = server.request(HELLO | {"data": json.dumps(HELLO["data"])})
    assert status == 422
    assert b"encoded twice" in body


def test_a_pushed_template_has_the_defaults_of_its_batches(server, monkeypatch):
    monkeypatch.setenv("PAGEKILN_API_KEY", "secret")
    folder = ROOT / "examples/statements"
    flags = ["--name", "monthly", "--batch-group-by", "account", "--batch-name", "{customer}", "--batch-zip"]
    CliRunner().invoke(main, ["templates", "push", str(folder), "--server", server.url, *flags])
    with Client(server.url) as client:
        (stored,) = [each for each in client.templates() if each.name == "monthly"]
        batch = client.wait_for_batch(client.start_batch(stored, folder / "rows.csv").batch_id)
        documents = client.call("GET", f"/batches/{batch.batch_id}/documents")["items"]
    assert {each["file"] for each in documents} == {"Café Größe.pdf", "Sample Harbour Ltd.pdf"}
    assert batch.zip_url


def test_a_client_that_leaves_frees_its_browser(tmp_path, site):
    flags = ["--concurrency", "1", "--allow-host", site.host]
    endless = {
        "template": f"<img src={site.add('/a.png', png(RED))}>",
        "options": {"wait_for": "#no", "timeout": 900},
    }
    body = json.dumps(HELLO | endless)
    with serving(tmp_path, *flags, PAGEKILN_API_KEY="secret") as server:
        with socket.create_connection(("127.0.0.1", server.port)) as client:
            head = f"POST /render/sync HTTP/1.1\r\nHost: localhost\r\nX-API-Key: secret\r\nContent-Length: {len(body)}\r\n\r\n"
            client.sendall((head + body).encode())
            eventually(lambda: site.hits)
        assert server.request(HELLO)[0] == 200


def test_a_request_with_partials_assets_and_options(server):
    status, headers, body = server.request(
        {
            "engine": "handlebars",
            "template": '<h1>Order {{number}}</h1><img src="img/logo.png">{{> terms}}<img src="größe\r\n.png">',
            "data": {"number": 12345678901234567890},
            "partials": {"terms": "<p>Payable in 30 days</p>"},
            "assets": {"./img/logo.png": base64.encodebytes(png(RED)).decode()},
            "options": {"paper": "Letter", "scale": 1.0, "tolerate": ["missing_asset"]},
        }
    )
    pdf = Printed(body)
    assert (status, headers["Content-Type"], headers["X-Pagekiln-Pages"]) == (200, "application/pdf", "1")
    assert pdf.text == "Order 12345678901234567890 Payable in 30 days"
    assert (pdf.sizes, pdf.count(RED) >= 1600) == ([(612, 792)], True)
    assert "größe.png" in json.loads(headers["X-Pagekiln-Warnings"])[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_body_as_it_was_saved(server, encoding):
    assert (
        Printed(server.request(json.dumps(HELLO, ensure_ascii=False).encode(encoding))[2]).text == "Hello Zoë"
    )


@pytest.mark.parametrize(
    ("call", "status", "code", "detail"),
    [
        ({"body": HELLO, "key": None}, 401, "unauthorized", "X-API-Key"),
        ({"body": HELLO, "key": "sécret"}, 401, "unauthorized", "X-API-Key"),
        ({"path": "/nope"}, 404, "not_found", "POST /nope"),
        ({"body": "{\n,"}, 400, "invalid_json", "line 2"),
        ({"body": b"\xff\x00\x81\x8d\x00"}, 400, "invalid_json", "request"),
        ({}, 400, "invalid_json", "not JSON"),
        ({"Content-Length": str(2**30)}, 413, "too_large", "64 MiB"),
        ({"body": "[" * 100_000}, 413, "too_large", "nested"),
        ({"body": []}, 422, "invalid_request", "should be an object"),
        ({"body": {"template": "a"}}, 422, "invalid_request", "engine: Field required"),
        ({"body": HELLO | {"engine": "pug"}}, 422, "invalid_request", "'handlebars'"),
        ({"body": HELLO | {"partial": {}}}, 422, "invalid_request", "did you mean 'partials'"),
        ({"body": HELLO | {"options": {"margins": "0"}}}, 422, "invalid_request", "did you mean 'margin'"),
        ({"body": HELLO | {"assets": {"a.png": "é!"}}}, 422, "invalid_request", "a.png: this is not base64"),
        ({"body": HELLO | {"assets": {"../a": ""}}}, 422, "invalid_request", "'../a'"),
        ({"body": HELLO | {"template": "\ud800"}}, 422, "invalid_request", "template"),
        ({"body": HELLO | {"data": {"name": "\ud800"}}}, 422, "invalid_data", "half of a character"),
        ({"body": HELLO | {"engine": "raw"}}, 422, "invalid_request", "engine"),
        ({"body": HELLO | {"template": "\n{{#if}"}}, 422, "template_error", "line 2"),
        ({"body": HELLO | {"template": "<img src=a.png>"}}, 422, "missing_asset", "a.png"),
    ],
)
def test_problems(server, call, status, code, detail):
    got, headers, body = server.request(**call)
    problem = json.loads(body)
    assert (got, problem["status"], problem["code"]) == (status, status, code)
    assert headers["Content-Type"] == "application/problem+json"
    assert detail in problem["detail"]


def test_each_of_many_callers_gets_its_own_pdf(server):
    with ThreadPoolExecutor(8) as threads:
        replies = list(threads.map(lambda n: server.request(HELLO | {"data": {"name": n}}), range(40)))
    assert [Printed(body).text for _, _, body in replies] == [f"Hello {n}" for n in range(40)]


@pytest.mark.slow
def test_a_key_is_made_once_and_kept_private(tmp_path):
    file = tmp_path / ".pagekiln/api-keys.json"
    keys = []
    for _ in range(2):
        with serving(tmp_path) as server:
            keys.append(json.loads(file.read_text())["keys"]["default"])
            assert [server.request("", key=key)[0] for key in (keys[0], "", "secret")] == [400, 401, 401]
    assert keys[0] == keys[1]
    assert file.stat().st_mode & 0o077 == 0


@pytest.mark.slow
def test_overload_is_refused_and_a_stop_finishes_what_was_accepted(tmp_path, site):
    slow = {"engine": "raw", "template": f"slow<img src={site.add('/a.png', png(RED), delay=3)}>"}
    with (
        serving(
            tmp_path, "--concurrency", "1", "--allow-host", site.host, PAGEKILN_API_KEY="secret"
        ) as server,
        ThreadPoolExecutor(71) as threads,
    ):
        calls = [threads.submit(server.request, slow)]
        eventually(lambda: site.hits)
        calls += [threads.submit(server.request, HELLO) for _ in range(70)]
        eventually(lambda: sum(call.done() for call in calls) >= 7)
        children = descendants(server.process.pid)
        server.process.terminate()
        replies = [call.result() for call in calls]
        server.process.wait(20)
    assert sorted(status for status, _, _ in replies) == [200] * 64 + [429] * 7
    assert all(headers["Retry-After"] for status, headers, _ in replies if status == 429)
    eventually(lambda: not running(children))
