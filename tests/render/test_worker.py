import pytest
from support import descendants, running

THOUSAND = {"l": list(range(1000)), "s": "x" * 100_000}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("engine", "source", "codes"),
    [
        (
            "jinja2",
            "{% for a in l %}{% for b in l %}{% for c in l %}{% endfor %}{% endfor %}{% endfor %}",
            "render_timeout",
        ),
        ("jinja2", "{{ 9 ** (9 ** 9) }}", "render_timeout"),
        ("jinja2", "{{ s * 100000 }}", "render_memory"),
        ("jinja2", "{{ s * 1500 }}", "too_large"),
        (
            "handlebars",
            "{{#each l}}{{#each @root.l}}{{#each @root.l}}{{/each}}{{/each}}{{/each}}",
            "render_timeout",
        ),
        ("handlebars", "{{#each l}}{{#each @root.l}}{{{@root.s}}}{{/each}}{{/each}}", "render_memory"),
        (
            "handlebars",
            "{{#each l}}{{#each @root.l}}{{#each @root.l}}{{@index}}{{/each}}{{/each}}{{/each}}",
            "render_",
        ),
        ("ejs", "<% while (true) {} %>", "render_timeout"),
        ("ejs", "<% /(x+)+y/.test(s) %>", "render_timeout"),
        (
            "ejs",
            "<% Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0) %>",
            ("render_timeout", "template_error"),
        ),
        ("ejs", "<% const kept = []; while (true) kept.push(new Array(1e7).fill(1.5)) %>", "render_memory"),
        ("ejs", "<% new Uint8Array(4e9).fill(1) %>", "render_memory"),
        ("ejs", "<%= s.repeat(1e5) %>", "render_memory"),
        ("ejs", "<% (function again() { again() })() %>", "template_error"),
        ("gotempl", "{{range 100000000000}}{{end}}", "render_timeout"),
        ("gotempl", "{{$s := .s}}{{range .l}}{{$s = print $s $s}}{{end}}", "render_memory"),
        ("mustache", "{{#l}}{{#l}}{{#l}}{{/l}}{{/l}}{{/l}}", "render_timeout"),
        ("mustache", "{{#l}}{{#l}}{{{s}}}{{/l}}{{/l}}", "render_memory"),
    ],
)
def test_a_runaway_ends_in_an_error_and_the_next_render_works(rendered, engine, source, codes):
    with pytest.raises(Exception, match="template") as caught:
        rendered(engine, source, THOUSAND)
    assert caught.value.code.startswith(codes)
    assert not caught.value.retryable
    assert rendered(engine, "ok") == "ok"


def test_a_worker_has_none_of_the_environment(rendered):
    rendered("jinja2", "a")
    for worker in running(descendants(), "pagekiln.render.worker"):
        assert set(worker.environ()) <= {"PYTHONPATH", "TZ", "LD_LIBRARY_PATH"}
