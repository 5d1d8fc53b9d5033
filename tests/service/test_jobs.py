import json
import secrets
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from calling import fetch
from standardwebhooks import Webhook
from support import COMMAND, RED, ROOT, Printed, eventually, png

from pagekiln import Options, Template, load_data
from pagekiln.sign.verifying import verify

HELLO = Template("<h1>Hello {{name}}</h1>", "handlebars")
BODY = {"engine": "handlebars", "template": HELLO.source, "data": {"name": "Zoë"}}


def waiting_for(site, seconds=3):
    return Template(f"<img src={site.add('/slow.png', png(RED), delay=seconds)}>", "raw")


@pytest.mark.parametrize("ending", ["j2", "mustache", "hbs", "ejs", "gohtml"])
def test_every_engine_with_its_folder(client, ending):
    folder = ROOT / "examples/engines"
    pdf = client.render(folder / f"invoice.{ending}", load_data(folder / "data.json"))
    assert "Account 4000123456789012345" in Printed(pdf.content).text


def test_a_job_from_start_to_deletion(api, client):
    response = api.send("POST", "/render/async", BODY | {"options": {"footer": "for {{name}}"}})
    assert (response.status, response.json()["status"]) == (202, "queued")
    job = client.wait(response.json()["job_id"], 60)
    assert (job.status, job.pages, job.error) == ("completed", 1, None)
    assert job.created_at <= job.started_at <= job.completed_at
    assert abs(job.expires_at - job.completed_at - timedelta(30)) < timedelta(seconds=1)
    assert Printed(fetch(job.download_url).data).text == "Hello Zoë for Zoë"
    staged = fetch(job.html_url)
    assert staged.data.decode() == "<h1>Hello Zoë</h1>"
    assert "html" not in staged.headers["Content-Type"]
    assert staged.headers["Content-Disposition"].startswith("attachment")
    assert client.call("POST", f"/jobs/{job.job_id}/cancel")["status"] == "completed"
    assert client.call("DELETE", f"/jobs/{job.job_id}") is None
    assert api.problem(404, "GET", f"/jobs/{job.job_id}")["code"] == "not_found"
    assert fetch(job.download_url).status in (403, 404)


def test_a_template_error_fails_at_once(client, fails):
    job = client.wait(client.submit(Template("\n{{#if}", "handlebars")).job_id, 60)
    assert (job.status, job.error.code, job.error.line, job.download_url) == (
        "failed",
        "template_error",
        2,
        None,
    )
    assert fails("template_error", client.result, job.job_id).startswith("template, line 2: Parse")


def test_a_signed_job_and_a_signed_call(api, client):
    job = client.submit(HELLO, {"name": "a"}, certificate_id="default")
    for pdf in [client.result(job.job_id, 60), client.render(HELLO, {"name": "a"}, certificate_id="default")]:
        (verdict,) = verify(pdf.content, api.roots)
        assert (verdict.intact, verdict.trusted, verdict.changed_since) == (True, True, False)
    assert [each["certificate_id"] for each in client.call("GET", "/certificates")["items"]] == ["default"]


def test_a_job_with_a_password_offers_no_html(client):
    job = client.wait(client.submit(HELLO, {}, Options(password="secret")).job_id, 60)
    assert (job.status, job.html_url) == ("completed", None)


def test_one_key_gives_one_job(api):
    key = secrets.token_hex(8)
    with ThreadPoolExecutor(4) as threads:
        answers = list(
            threads.map(lambda _: api.send("POST", "/render/async", BODY, Idempotency_Key=key), range(4))
        )
    respaced = json.dumps(dict(reversed(BODY.items())), indent=2).encode()
    answers.append(api.send("POST", "/render/async", respaced, Idempotency_Key=key))
    (job_id,) = {answer.json()["job_id"] for answer in answers}
    other = api.problem(422, "POST", "/render/async", BODY | {"data": {}}, Idempotency_Key=key)
    assert other["code"] == "idempotency_conflict"
    assert api.send("POST", "/render/async", BODY, "other", Idempotency_Key=key).json()["job_id"] != job_id


def test_a_repeat_does_not_bring_a_deleted_job_back(client, fails):
    key = f"Заказ-{secrets.token_hex(8)}"
    client.call("DELETE", f"/jobs/{client.submit(HELLO, idempotency_key=key).job_id}")
    assert "deleted" in fails("not_found", client.submit, HELLO, idempotency_key=key)


def test_a_cancelled_job_stays_failed(client, site):
    job_id = client.submit(waiting_for(site, 2)).job_id
    eventually(lambda: site.hits, 60)
    cancelled = client.call("POST", f"/jobs/{job_id}/cancel")
    assert (cancelled["status"], cancelled["error"]["code"]) == ("failed", "cancelled")
    client.result(client.submit(waiting_for(site, 3)).job_id, 60)
    assert (client.job(job_id).status, client.job(job_id).download_url) == ("failed", None)


def test_callers_are_apart(api, client):
    job_id, stored = client.submit(HELLO).job_id, client.push(HELLO)
    for method, path in [("GET", f"/jobs/{job_id}"), ("POST", f"/jobs/{job_id}/cancel"), ("DELETE", f"/jobs/{job_id}"), ("GET", f"/templates/{stored.template_id}"), ("DELETE", f"/templates/{stored.template_id}")]:  # fmt: skip
        api.problem(404, method, path, caller="other")
        api.problem(401, method, path, caller="no such key")
    api.problem(404, "POST", "/render/sync", {"template_id": stored.template_id}, "other")
    api.problem(422, "POST", "/render/sync", BODY | {"certificate_id": "default"}, "other")
    with api.client("other") as other:
        assert job_id not in [job.job_id for job in other.jobs()]
        assert other.call("GET", "/certificates")["items"] == []
        assert other.call("GET", "/webhook-secret") != client.call("GET", "/webhook-secret")


def test_lists_come_in_pages_newest_first(client):
    newest_first = [client.submit(HELLO).job_id for _ in range(3)][::-1]
    first = client.call("GET", "/jobs?limit=2")
    second = client.call("GET", f"/jobs?limit=1&after={first['next']}")
    assert [job["job_id"] for job in first["items"] + second["items"]] == newest_first
    assert "caller" not in first["items"][0]


def test_usage_counts_each_document_once(api):
    with api.client("other") as client:

        def totals():
            days = client.call("GET", "/usage")["items"]
            return sum(day["documents"] for day in days), sum(day["pages"] for day in days)

        for job in list(client.jobs()):
            client.wait(job.job_id, 60)
        documents, pages = totals()
        two_pages = Template("a<p style=break-before:page>b", "raw")
        client.render(two_pages)
        for _ in range(2):
            client.result(client.submit(two_pages, idempotency_key="usage").job_id, 60)
        client.wait(client.submit(Template("<img src=gone.png>", "raw")).job_id, 60)
        assert totals() == (documents + 2, pages + 4)


def test_a_large_request_is_uploaded_and_a_large_pdf_comes_back(api, client):
    noise = secrets.token_bytes(6_000_000)
    options = Options(attachments=[{"name": "noise", "content": noise}])
    assert len(client.render(HELLO, {}, options).content) > len(noise)
    assert len(client.result(client.submit(HELLO, {}, options).job_id, 60).content) > len(noise)
    upload = client.call("POST", "/uploads")
    assert (
        "nothing has been uploaded"
        in api.problem(422, "POST", "/render/sync", {"upload_id": upload["upload_id"]})["detail"]
    )
    assert fetch(upload["upload_url"], "PUT", json.dumps(BODY)).status == 200
    api.problem(422, "POST", "/render/sync", {"upload_id": upload["upload_id"]}, "other")
    reference = {"upload_id": upload["upload_id"]}
    answers = [
        api.send("POST", "/render/async", reference, Idempotency_Key=upload["upload_id"]) for _ in range(2)
    ]
    assert answers[0].json()["job_id"] == answers[1].json()["job_id"]
    assert api.problem(422, "POST", "/render/sync", reference)["code"] == "upload_missing"


def test_a_webhook_is_signed(api, client, site):
    job_id = client.submit(HELLO, {"name": "private"}, webhook_url=site.add("/hook")).job_id
    ((headers, body),) = eventually(lambda: site.posts, 60)
    message = Webhook(client.call("GET", "/webhook-secret")["secret"]).verify(body, headers)
    assert (message["type"], message["data"]["job_id"], message["data"]["pages"]) == (
        "job.completed",
        job_id,
        1,
    )
    assert b"http" not in body
    eventually(lambda: client.job(job_id).webhook == "delivered")


def test_a_webhook_follows_the_address_rules(api, unlisted_site):
    for url in [unlisted_site.add("/hook"), "ftp://example.invalid/", "http://["]:
        assert (
            "webhook_url" in api.problem(422, "POST", "/render/async", BODY | {"webhook_url": url})["detail"]
        )
    assert not unlisted_site.connections


def test_the_command_can_use_a_server(api, tmp_path, monkeypatch):
    monkeypatch.setenv("PAGEKILN_API_KEY", api.keys["default"])
    files = [ROOT / "examples/packing-slip/slip.hbs", ROOT / "examples/packing-slip/data.yaml"]
    subprocess.run([*COMMAND, "render", *files, "-o", tmp_path / "a.pdf", "--server", api.url], check=True)
    assert "00127" in Printed((tmp_path / "a.pdf").read_bytes()).text
    push = [
        *COMMAND,
        "templates",
        "push",
        ROOT / "examples/packing-slip",
        "--server",
        api.url,
        "--paper",
        "A5",
    ]
    (template_id,) = {subprocess.check_output(push, text=True).strip() for _ in range(2)}
    with api.client() as client:
        pdf = Printed(client.render(template_id=template_id, data=load_data(files[1])).content)
    assert "00127" in pdf.text
    assert pdf.sizes[0][0] < 500
