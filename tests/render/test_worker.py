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
    ],
)
def test_a_runaway_ends_in_an_error_and_the_next_render_works(rendered, engine, source, codes):
    with pytest.raises(Exception, match="template") as caught:
        rendered(engine, source, THOUSAND)
    assert caught.value.code.startswith(codes)
    assert not caught.value.retryable
    assert rendered(engine, "{{a}}", {"a": 1}) == "1"


def test_a_worker_has_none_of_the_environment(rendered):
    rendered("jinja2", "a")
    for worker in running(descendants(), "pagekiln.render.worker"):
        assert set(worker.environ()) <= {"PYTHONPATH", "TZ", "LD_LIBRARY_PATH"}
