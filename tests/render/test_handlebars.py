from decimal import Decimal
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st


@pytest.fixture(scope="module")
def handlebars(rendered):
    return partial(rendered, "handlebars")


@pytest.mark.parametrize(
    ("source", "data", "html"),
    [
        ("{{a}} {{{a}}}", {"a": "<'>"}, "&lt;&#x27;&gt; <'>"),
        ("{{#if a}}A{{else if b}}B{{/if}}", {"b": 1}, "B"),
        ("{{#each this as |n i|}}{{i}}:{{n}}{{#unless @last}},{{/unless}}{{/each}}", [5, 6], "0:5,1:6"),
        ("a\n  {{#if a}}\n  b\n  {{/if}}\nc {{~a~}} d", {"a": 1}, "a\n  b\nc1d"),
        ("{{n}} {{m}}", {"n": 9007199254740993, "m": 10**21}, "9007199254740993 1000000000000000000000"),
        ("{{n}} {{#if z}}x{{/if}}", b'{"n": 0.1234567890123456789, "z": 0.00}', "0.1234567890123456789 "),
        ("{{p}}", {"p": Decimal("19.90")}, "19.9"),
        ("[{{constructor.name}}{{a.__proto__}}{{lookup a 'constructor'}}{{log a}}]", {"a": "x"}, "[]"),
    ],
)
@pytest.mark.parametrize("strict", [False, True])
def test_output(handlebars, source, data, html, strict):
    assert handlebars(source, data, strict=strict and "constructor" not in source) == html


@given(
    st.decimals(allow_nan=False, allow_infinity=False, min_value=-(10**30), max_value=10**30, places=25)
    | st.integers()
)
def test_no_number_changes_its_value(handlebars, number):
    assert Decimal(handlebars("{{n}}", {"n": number})) == number


def test_partials(handlebars):
    partials = {
        "lines": "a\nb\n",
        "layout.hbs": "<{{> @partial-block}}{{> slot}}>",
        "partials/row.hbs": "{{> ./cell}}",
        "partials/cell.hbs": "{{n}}",
    }
    assert handlebars("<pre>\n  {{> lines}}\n</pre>", {}, partials) == "<pre>\n  a\n  b\n</pre>"
    assert handlebars('{{#> layout}}{{#*inline "slot"}}s{{/inline}}b{{/layout}}', {}, partials) == "<bs>"
    assert handlebars("{{> row n=1}}{{> (lookup . 'which')}}", {"which": "cell", "n": 2}, partials) == "12"
    assert handlebars("{{#> none}}fallback{{/none}}", {}, partials) == "fallback"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("a\n{{#if a}}", "template, line 2: Parse error"),
        ("\n{{#if a}}{{/each}}", "template, line 2: if doesn't match each"),
        ("\n\n{{nope 1}}", 'template, line 3: Missing helper: "nope"'),
        ("\n{{> none}}", "template, line 2: The partial none could not be found"),
        ("{{> toString}}", "The partial toString could not be found"),
        ("{{> bad}}", 'bad.hbs, line 2: Missing helper: "nope"'),
        ("{{> unclosed}}", "unclosed.hbs, line 1: Parse error"),
        ("{{> itself}}", "too deeply"),
    ],
)
def test_errors(handlebars, fails, source, message):
    partials = {"bad.hbs": "\n{{nope 1}}", "unclosed.hbs": "{{#if a}}", "itself.hbs": "{{> itself}}"}
    assert message in fails("template_error", handlebars, source, {}, partials)


def test_strict(handlebars, fails):
    assert handlebars("{{#if a.b}}x{{/if}}{{#a}}x{{/a}}{{^a}}y{{/a}}{{n}}", {"n": None}, strict=True) == "y"
    assert handlebars("[{{a.b}}]") == "[]"
    message = fails(
        "template_error", handlebars, "\n{{#each l}}{{o.total}}{{/each}}", {"l": [{}]}, strict=True
    )
    assert message == 'template, line 2: the data has no field "o.total"'


def test_a_partial_belongs_to_its_request(handlebars, fails):
    assert handlebars('{{#*inline "q"}}i{{/inline}}{{> p}}{{> q}}', {}, {"p": "one"}) == "onei"
    assert handlebars("{{> p}}", {}, {"p": "two"}) == "two"
    for name in "pq":
        fails("template_error", handlebars, f"{{{{> {name}}}}}")


def test_a_fault_in_a_partial_block_names_the_file_that_holds_it(handlebars, fails):
    source, partials = "{{#> layout}}\n\n{{nope}}{{/layout}}", {"layout": "{{> @partial-block}}"}
    assert fails("template_error", handlebars, source, {}, partials, strict=True).startswith(
        "template, line 3"
    )
