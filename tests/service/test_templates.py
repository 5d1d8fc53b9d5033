import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import RED, Printed, png

from pagekiln import Options, Template
from pagekiln.sign.verifying import verify

SCHEMA = {
    "type": "object",
    "required": ["number"],
    "properties": {"lines": {"items": {"$ref": "#/$defs/line"}}, "day": {"format": "date"}},
    "$defs": {"line": {"properties": {"count": {"type": "integer"}, "price": {"multipleOf": 0.01}}}},
}


def text(client, **request):
    return Printed(client.render(**request).content).text


def test_versions_count_up_and_never_change(api, client):
    name = secrets.token_hex(8)
    with ThreadPoolExecutor(5) as threads:
        stored = list(
            threads.map(lambda n: client.push(Template(f"text {n}", "jinja2"), name=name), range(5))
        )
    (template_id,) = {each.template_id for each in stored}
    assert sorted(each.version for each in stored) == [1, 2, 3, 4, 5]
    assert [text(client, template=each) for each in stored] == [f"text {n}" for n in range(5)]
    assert client.push(Template("newest", "raw"), template_id=template_id).version == 6
    assert text(client, template_id=template_id) == "newest"
    assert api.send("GET", f"/templates/{template_id}").json()["version"] == 6
    assert template_id in [each.template_id for each in client.templates()]
    api.problem(404, "GET", f"/templates/{template_id}?version=7")


def test_a_job_keeps_its_version_through_a_change_and_a_deletion(api, client, site):
    name, slow = secrets.token_hex(8), site.add("/slow.png", png(RED), delay=1)
    stored = client.push(
        Template(f"first<img src={slow}><img src=a.png>", "jinja2", assets={"a.png": png(RED)}), name=name
    )
    job = client.submit(template_id=stored.template_id)
    client.push(Template("second", "raw"), name=name)
    client.call("DELETE", f"/templates/{stored.template_id}")
    assert (job.template_version, Printed(client.result(job.job_id, 60).content).text) == (1, "first")
    assert stored.template_id not in [each.template_id for each in client.templates()]
    assert client.push(Template("third", "raw"), name=name).version == 3
    api.problem(404, "POST", "/render/sync", {"template_id": stored.template_id, "template_version": 1})


@pytest.mark.parametrize(
    ("engine", "good", "bad"),
    [
        ("jinja2", "{{ a.b.c }}", "{{ a | nope }}"),
        ("mustache", "{{a}}", "{{#a}}"),
        ("handlebars", "{{> gone}}", "{{#if a}}{{/each}}"),
        ("ejs", "<%= a.b.c %>", "<% if ( %>"),
        ("gotempl", '{{define "a"}}{{money .a "EUR"}}{{end}}', "{{nope}}"),
    ],
)
def test_a_template_that_does_not_compile_is_refused(client, fails, engine, good, bad):
    client.push(Template(good, engine))
    assert fails("template_error", client.push, Template("\n" + bad, engine)).startswith("template, line 2")
    assert fails("template_error", client.push, Template(good, engine, {"part": bad})).startswith("part")
    assert fails("template_error", client.push, Template(good, engine), Options(footer=bad)).startswith(
        "footer"
    )


def test_data_that_breaks_the_schema_makes_no_job(api, client):
    stored = client.push(Template("{{number}}", "mustache"), schema=SCHEMA)
    assert text(client, template=stored, data={"number": 1, "lines": [{"count": 3.0, "price": 19.99}]}) == "1"
    before = next(client.jobs(), None)
    data = {"lines": [{}, {"count": "3", "price": 0.001}], "day": "4.1."}
    detail = api.problem(422, "POST", "/render/async", {"template_id": stored.template_id, "data": data})[
        "detail"
    ]
    for field in [
        "data: 'number' is a required",
        "data.lines[1].count",
        "data.lines[1].price: 0.001",
        "data.day",
    ]:
        assert field in detail
    assert getattr(next(client.jobs(), None), "job_id", None) == getattr(before, "job_id", None)


def test_a_schema_never_fetches(client, site, fails):
    address = site.add("/schema.json", b"{}")
    assert "$ref" in fails(
        "invalid_request", client.push, Template("x", "raw"), schema={"items": {"$ref": address}}
    )
    assert "schema.type" in fails(
        "invalid_request", client.push, Template("x", "raw"), schema={"type": "text"}
    )
    assert not site.hits


def test_a_request_cannot_undo_what_the_template_fixes(api, client):
    options = Options(footer="Terms apply", paper="A5", metadata={"author": "Acme"})
    stored = client.push(Template("x", "jinja2"), options, signing_required=True)
    body = {
        "template_id": stored.template_id,
        "certificate_id": None,
        "options": {"footer": None, "landscape": True, "metadata": {"title": "T"}},
    }
    content = api.send("POST", "/render/sync", body, Accept="application/pdf").data
    assert verify(content, api.roots)[0].intact
    assert Printed(content).text == "x Terms apply"
    assert round(Printed(content).sizes[0][0]) == 595
    assert b"Acme" in content
    for change in [{"footer": "none"}, {"header": "mine"}, {"attachments": [{"name": "a", "content": ""}]}]:
        assert (
            "cannot change" in api.problem(422, "POST", "/render/sync", body | {"options": change})["detail"]
        )
    api.problem(422, "POST", "/render/sync", body | {"partials": {"a": "b"}})


def test_a_required_signature_covers_earlier_and_later_versions(api, client):
    name, page = secrets.token_hex(8), Template("x", "raw")
    versions = [client.push(page, name=name, signing_required=signs) for signs in (None, True, None)]
    assert all(verify(client.render(version).content, api.roots) for version in versions)
    assert not verify(client.render(client.push(page, name=name, signing_required=False)).content)
