from decimal import Decimal
from functools import partial

import pytest


@pytest.fixture
def jinja(rendered):
    return partial(rendered, "jinja2")


@pytest.mark.parametrize(
    ("source", "data", "html"),
    [
        ("{{ a }}", {"a": "<b>&'\""}, "&lt;b&gt;&amp;&#39;&#34;"),
        ("{{ a|safe }}", {"a": "<b>"}, "<b>"),
        ("{% for line in order.items %}{{ line }}{% endfor %}", {"order": {"items": [1, 2]}}, "12"),
        ("{% for k, v in order.items() %}{{ k }}{% endfor %}", {"order": {"items": 1}}, "items"),
        ("[{{ order.items }}{{ order['values'] }}]", {"order": {}}, "[]"),
        ("{% set l = [] %}{% do l.append(1) %}{{ l }}", {}, "[1]"),
        ("{{ data|sum }}", [1, 2], "3"),
        (
            "{{ n }} {{ n + 1 }}",
            {"n": 12345678901234567890123},
            "12345678901234567890123 12345678901234567890124",
        ),
        ("{{ n }}", b'{"n": 0.1234567890123456789012}', "0.1234567890123456789012"),
        (
            "{{ p }} {{ p * 3 }} {{ p * 1.1 }} {{ 0.1 + p }}",
            {"p": Decimal("19.90")},
            "19.90 59.70 21.890 20.00",
        ),
        ("{{ p == 0.19 }} {{ p in [0.19] }} {{ {0.19: 'a'}[p] }}", {"p": 0.19}, "True True a"),
        (
            "{{ p|round(2) }} {{ '%.1f'|format(p) }} {{ p|int }} {{ p|tojson }}",
            {"p": 2.675},
            "2.68 2.7 2 2.675",
        ),
        ("{{ p // 2 }} {{ p % 2 }} {{ p|abs }}", {"p": -3.5}, "-2 0.5 3.5"),
        ("{{ l|sum }} {{ e }}", b'{"l": [0.1, 0.2], "e": 1e3}', "0.3 1000"),
    ],
)
def test_output(jinja, source, data, html):
    assert jinja(source, data) == html


def test_partials_by_name_and_by_relative_path(jinja):
    partials = {
        "base.html.j2": "<{% block a %}{% endblock %}>",
        "partials/terms.j2": "{% include './deep/x.j2' %}",
        "partials/deep/x.j2": "{{ n }}",
        "macros.j2": "{% macro twice(x) %}{{ x }}{{ x }}{% endmacro %}",
    }
    source = """{% extends 'base' %}{% block a %}{% from '../macros.j2' import twice %}
        {%- include 'terms' %}{{ twice(2) }}{% include 'none' ignore missing %}{% endblock %}"""
    assert jinja(source, {"n": 1}, partials, name="letters/a.j2") == "<122>"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("a\n{% if %}", "template, line 2: Expected an expression"),
        ("\n\n{{ a|nope }}", "template, line 3: No filter named 'nope'"),
        ("\n{{ a.b.c }}", "template, line 2: 'a' is undefined"),
        ("\n{% include 'none' %}", "template, line 2: the partial 'none' could not be found"),
        ("{% include 'bad' %}", "bad.j2, line 2: division by zero"),
        ("{% include 'unclosed' %}", "unclosed.j2, line 1: Unexpected end of template"),
        ("{% include 'itself' %}", "too deeply"),
        ("{{ ''.__class__.__mro__ }}", "unsafe"),
        ("{{ cycler.__init__.__globals__ }}", "unsafe"),
        ("{{ '{0.__class__.__mro__}'.format(1) }}", "unsafe"),
    ],
)
def test_errors(jinja, fails, source, message):
    partials = {
        "bad.j2": "\n{{ 1 / (a or 0) }}",
        "unclosed.j2": "{% if a %}",
        "itself.j2": "{% include 'itself' %}",
    }
    assert message in fails("template_error", jinja, source, {}, partials)


def test_strict(jinja, fails):
    tests = (
        "{% if a %}x{% endif %}{% if a.b.c %}x{% endif %}{{ a|default('d') }}{{ a is defined }}{{ 1 if a }}"
    )
    assert jinja(tests, strict=True) == "dFalse"
    assert jinja("[{{ a }}]") == "[]"
    for source in ("{{ total }}", "{{ o.total }}", "{{ o.total|upper }}", "{{ 'a' ~ total }}"):
        assert "total" in fails("template_error", jinja, source, {"o": {}}, strict=True)


def test_an_import_keeps_nothing_for_the_next_document(jinja):
    partials = {"state": "{% set seen = namespace(last='none') %}"}
    source = "{% from 'state' import seen %}{{ seen.last }}{% set seen.last = name %}"
    assert [jinja(source, {"name": name}, partials) for name in "ab"] == ["none", "none"]


@pytest.mark.parametrize("source", ["{{ gone | sum }}", "{% set n = gone | length %}{{ n }}", "{{ [gone] }}"])
def test_strict_sees_a_missing_field_behind_a_filter(rendered, fails, source):
    assert "gone" in fails("template_error", rendered, "jinja2", source, strict=True)
    tests = (
        "{% if gone | length %}x{% endif %}{% for a in gone | sort %}x{% endfor %}{{ gone | d('-') | upper }}"
    )
    assert rendered("jinja2", tests, strict=True) == "-"
